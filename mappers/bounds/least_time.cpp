#include "mappers/map_tasks.hpp"
#include "topomgr/error.hpp"
#include "topomgr/model/slot_capacity.hpp"
#include "topomgr/scoring/software.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace topomgr {
namespace {
/// What the best placement could hope for, with buffers in one kind of memory.
class BestCase {
public:
    BestCase(const Pattern& pattern, const Allocation& allocation, const TimeModel& model, Memory memory)
        : allocation_(allocation), graph_(allocation.network(), model), tasks_(pattern.task_count()) {
        std::map<int, std::int64_t> slots_in;
        for (int node = 0; node < allocation.node_count(); ++node) {
            const Terminal first = terminal_of(allocation, allocation.slot_at(node, 0), memory);
            const Endpoint end = graph_.endpoint(first);
            is_on_gpus_ |= first.spot.device.has_value();
            unit_tasks_ = std::max(unit_tasks_, slots_in[graph_.unit(end)] += allocation.slots_on(node));
            node_rate_ = std::max(node_rate_, std::min(graph_.injection_limit(end), host_link_rate(node)));
        }
        // Tasks that share slots may all be together, for all that is known of their loads.
        if (tasks_ > allocation.slot_count()) {
            const std::int64_t in_slot = slot_capacity(tasks_, allocation.slot_count());
            unit_tasks_ = pattern.tasks().loads().empty() ? unit_tasks_ * in_slot : tasks_;
        }
    }

    [[nodiscard]] double seconds(const TaskGraph& graph, double unit_bytes) const {
        const Software software(graph_.model(), is_on_gpus_ ? Transport::gpu : Transport::host);
        const Adjacency& rows = graph.adjacency();
        std::int64_t most_messages = 0;
        for (int task = 0; task < graph.task_count(); ++task) {
            std::int64_t messages = 0;
            for (int arc = rows.offsets[task]; arc < rows.offsets[task + 1]; ++arc) {
                messages +=
                    graph.message_counts().empty() ? int{graph.sent()[arc] > 0} : graph.message_counts()[arc];
            }
            most_messages = std::max(most_messages, messages);
        }
        return std::max(overheads(software, static_cast<double>(most_messages)),
                        leaving(software, unit_bytes * least_bytes_between(graph, unit_tasks_)));
    }

    [[nodiscard]] double seconds(const Collective& call, double /*unit_bytes*/) const {
        const bool is_nccl = call.library == Library::nccl;
        Software software(graph_.model(), is_nccl       ? Transport::nccl
                                          : is_on_gpus_ ? Transport::gpu
                                                        : Transport::host);
        const double size = call.groups.size;
        const auto bytes = static_cast<double>(call.bytes);
        const auto unit = static_cast<double>(unit_tasks_);
        const double start = call.library && size > 1 ? software.call_overhead : 0;
        if (call.operation == Operation::alltoall) {
            software.network_efficiency = call.library ? software.alltoall_efficiency : 1;
            const double messages = call.library && !is_nccl ? std::min(size - 1, 1.0) : size - 1;
            return start + std::max(overheads(software, messages),
                                    leaving(software,
                                            call.groups.member_count() * std::max(size - unit, 0.0) * bytes));
        }
        // All of the vector reaches, or comes from, every unit but one.
        const double laps = call.operation == Operation::allreduce ? 2 : 1;
        software.overhead = is_nccl ? 0 : software.overhead;
        return start +
               std::max(overheads(software, std::min(size - 1, 1.0)),
                        leaving(software, call.groups.count() * laps * (std::ceil(size / unit) - 1) * bytes));
    }

    [[nodiscard]] static double seconds(const Computation& work, double /*unit_bytes*/) {
        return work.seconds;
    }

private:
    /// Of the links that leave the node, if it has any.
    double host_link_rate(int node) try {
        const Network& network = allocation_.network();
        const NodeId own = allocation_.nodes()[node];
        const NodeId other = allocation_.nodes()[(node + 1) % allocation_.node_count()];
        double sum = 0;
        for (int adapter = 0; adapter < network.adapter_count(own); ++adapter) {
            links_.clear();
            network.append_port_route({own, adapter}, {other}, links_);
            if (links_.empty() || graph_[graph_.link(links_.front())].limit != Limit::adapter) {
                return unlimited;
            }
            sum += graph_[graph_.link(links_.front())].bandwidth;
        }
        return sum;
    } catch (const InputError&) { // they have no route
        return unlimited;
    }

    /// Of one rank's messages.
    [[nodiscard]] double overheads(const Software& software, double messages) const {
        const double each =
            unit_tasks_ > 1 ? std::min(software.overhead, software.local_overhead) : software.overhead;
        return messages > 0 ? each * (1 + (messages - 1) * software.overhead_share) : 0;
    }

    /// For bytes that cross the network, if all nodes that can have a task send alike.
    [[nodiscard]] double leaving(const Software& software, double bytes) const {
        const double rate =
            std::min(allocation_.node_count(), tasks_) * node_rate_ * software.network_efficiency;
        return bytes > 0 ? software.overhead + bytes / rate : 0;
    }

    const Allocation& allocation_;
    ResourceGraph graph_;
    int tasks_;
    bool is_on_gpus_ = false;
    /// The most in one node or NVLink domain.
    std::int64_t unit_tasks_ = 1;
    /// Bytes per second that the best node can inject.
    double node_rate_ = 0;
    std::vector<LinkId> links_;
};

} // namespace

bool is_the_same_in_any_order(const Phase& phase, const Allocation& allocation, int tasks) {
    const auto* call = std::get_if<Collective>(&phase.work);
    return call != nullptr && call->operation == Operation::alltoall &&
           call->library.value_or(Library::nccl) == Library::nccl &&
           call->groups.size == allocation.slot_count() && tasks == allocation.slot_count();
}

double least_seconds(const Pattern& pattern, const Allocation& allocation, const TimeModel& model,
                     const Prediction& known) {
    std::map<bool, BestCase> cases;
    std::vector<double> seconds;
    for (const Phase& phase : pattern.phases()) {
        if (is_the_same_in_any_order(phase, allocation, pattern.task_count())) {
            seconds.push_back(known.phases[seconds.size()].seconds);
            continue;
        }
        const bool is_on_host = phase.memory == Memory::host;
        const BestCase& best = cases
                                   .try_emplace(is_on_host, pattern, allocation, model,
                                                is_on_host ? Memory::host : Memory::gpu_if_any)
                                   .first->second;
        // The same sum in another order may differ in its last digit.
        constexpr double rounded_down = 1 - 1e-12;
        seconds.push_back(
            rounded_down * static_cast<double>(phase.repeats) *
            std::visit(
                [&](const auto& work) { return best.seconds(work, static_cast<double>(phase.unit_bytes)); },
                phase.work));
    }
    return seconds_in_order(pattern, seconds);
}
} // namespace topomgr
