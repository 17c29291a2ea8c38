#include "topomgr/scoring/path_ends.hpp"

#include "topomgr/support/fail.hpp"
#include "topomgr/support/strings.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace topomgr {
namespace {
/// By the network's name for it, or else the launcher's.
NodeId node_named(const Allocation& allocation, std::string_view host) {
    if (!allocation.network().find_host(host)) {
        for (int node = 0; node < allocation.node_count(); ++node) {
            if (allocation.host(node) == host) {
                return allocation.nodes()[node];
            }
        }
    }
    return allocation.network().node(host);
}

std::optional<int> to_rank(std::string_view text) {
    const auto rank = to_integer(text);
    return rank && *rank == static_cast<int>(*rank) ? std::optional(static_cast<int>(*rank)) : std::nullopt;
}

/// `part` is "cpu", "gpu" or "nic".
PathEnd part_of_rank(const TopoManager& job, int rank, std::string_view part) {
    PathEnd end = rank_end(job, rank, part == "cpu" ? Memory::host : Memory::gpu_if_any);
    if (part == "gpu" && !end.spot.device) {
        fail("rank {} has no GPU; give --node-layout and --gpus-per-rank", rank);
    }
    if (part == "nic") {
        const Location location = job.locate(rank);
        const BoundNode* inside = job.allocation().inside(location.node);
        const auto nic = end.nic || inside == nullptr ? end.nic : inside->bindings[location.place].nic;
        return {{end.node, nic ? inside->layout.get() : nullptr, {nic}, nic}, end.host};
    }
    return end;
}

/// The device or CPU of that name on one of the job's nodes.
std::optional<PathEnd> find_part(const Allocation& allocation, int node, std::string_view name) {
    const BoundNode* inside = allocation.inside(node);
    if (inside == nullptr) {
        return std::nullopt;
    }
    PathEnd end{{allocation.nodes()[node], inside->layout.get()}, allocation.host(node)};
    end.spot.device = end.layout->find_device(name);
    if (!end.spot.device) {
        const std::int64_t cpu = name.starts_with("cpu") ? to_integer(name.substr(3)).value_or(-1) : -1;
        const std::vector<Core>& cores = end.layout->cores;
        const auto core = std::find_if(cores.begin(), cores.end(), [&](const Core& candidate) {
            return std::count(candidate.cpus.begin(), candidate.cpus.end(), cpu) > 0;
        });
        if (core == cores.end()) {
            return std::nullopt;
        }
        end.cpu = static_cast<int>(cpu);
        end.spot.die = core->die;
    }
    end.nic = nearest_nic(*end.layout, end.spot);
    return end;
}

PathEnd part_end(const Allocation& allocation, NodeId node, std::string_view name) {
    const std::span<const NodeId> nodes = allocation.nodes();
    const auto position = static_cast<int>(std::find(nodes.begin(), nodes.end(), node) - nodes.begin());
    const std::string host = allocation.network().node_name(node);
    if (position == allocation.node_count() || allocation.inside(position) == nullptr) {
        fail("the inside of {} is not known; put it in the job and give --node-layout", quoted(host));
    }
    if (auto end = find_part(allocation, position, name)) {
        return *end;
    }
    std::vector<std::string> names;
    for (const Device& device : allocation.inside(position)->layout->devices) {
        names.push_back(device.name);
    }
    fail("{} has no device or CPU {}; its devices are: {}", quoted(host), quoted(name),
         fmt::join(names, " "));
}
} // namespace

PathEnd rank_end(const TopoManager& job, int rank, Memory memory) {
    const Location location = job.locate(rank);
    const Allocation& allocation = job.allocation();
    PathEnd end{terminal_of(allocation, allocation.slot_at(location.node, location.place), memory),
                allocation.host(location.node)};
    end.cpu = end.is_core() ? allocation.inside(location.node)->bindings[location.place].cpus.front() : 0;
    return end;
}

PathEnd named_end(const TopoManager& job, std::string_view name) {
    if (const auto rank = to_rank(name)) {
        return rank_end(job, *rank, Memory::gpu_if_any);
    }
    const std::size_t slash = name.rfind('/');
    std::string_view host = name.substr(0, slash);
    const std::string_view part = slash == std::string_view::npos ? "" : name.substr(slash + 1);
    if (const auto rank = to_rank(host); rank && (part == "cpu" || part == "gpu" || part == "nic")) {
        return part_of_rank(job, *rank, part);
    }
    constexpr std::string_view host_prefix = "host:";
    const Network& network = job.allocation().network();
    if (host.starts_with(host_prefix)) {
        host.remove_prefix(host_prefix.size());
    } else if (const auto end =
                   network.find_node(name) ? std::nullopt : find_part(job.allocation(), 0, name)) {
        return *end;
    }
    const NodeId node = node_named(job.allocation(), host);
    return part.empty() ? PathEnd{{node}, network.node_name(node)} : part_end(job.allocation(), node, part);
}
} // namespace topomgr
