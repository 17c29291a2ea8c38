#include "topomgr/scoring/path.hpp"

#include "topomgr/scoring/path_ends.hpp"
#include "topomgr/support/fail.hpp"
#include "topomgr/support/strings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace topomgr {
namespace {
int scif_node(const PathEnd& end) {
    if (!end.is_xeon_phi()) {
        return 0;
    }
    return static_cast<int>(to_integer(end.layout->devices[*end.spot.device].selector).value_or(0)) + 1;
}

Step core_step(const PathEnd& end, bool leaves) {
    const std::string core = fmt::format("{}/cpu{}", end.host, end.cpu);
    const std::string die =
        fmt::format("{}/{}", end.host, name_of(*end.layout, {Part::Type::die, end.spot.die}));
    return {"core", leaves ? core : die, leaves ? die : core, "", ""};
}

void count_hops(const PathEnd& from, const PathEnd& to, Path& path) {
    for (const Step& step : path.steps) {
        const bool around_device = (from.spot.device || to.spot.device) && step.kind != "core" &&
                                   step.kind != "smpt" && step.kind != "link" && step.kind != "injection";
        path.hops += step.kind == "link" ? 1 : 0;
        path.inside_hops += step.kind == "die" || around_device ? 1 : 0;
    }
}
} // namespace

Paths::Paths(const TopoManager& job, const TimeModel& model)
    : job_(job), graph_(job.allocation().network(), model), host_(model, Transport::host),
      gpu_(model, Transport::gpu) {}

const Software& Paths::software_between(Endpoint from, Endpoint to) const {
    const auto is_gpu = [&](Endpoint end) {
        const Terminal& at = graph_.terminal(end);
        return at.spot.device && at.layout->devices[*at.spot.device].is_accelerator();
    };
    return is_gpu(from) || is_gpu(to) ? gpu_ : host_;
}

MessageTime Paths::time(Endpoint from, Endpoint to, std::int64_t bytes) {
    if (bytes < 0) {
        fail("a message cannot have {} bytes", bytes);
    }
    const Software& software = software_between(from, to);
    const Route& route = graph_.route(from, to);
    const double overhead = software.overhead_of(static_cast<double>(bytes), route.is_local);
    const double rate = software.top_rate(graph_, route);
    const double transfer = static_cast<double>(bytes) / rate;
    return {overhead + route.latency + transfer, overhead, route.latency, transfer, rate};
}

Path trace_steps(ResourceGraph& graph, const PathEnd& from, const PathEnd& to) {
    const Endpoint source = graph.endpoint(from);
    const Endpoint target = graph.endpoint(to);
    Path path;
    const auto add = [&](Step step, std::optional<ResourceId> id = std::nullopt) -> Step& {
        path.resources.push_back(id);
        return path.steps.emplace_back(std::move(step));
    };
    const std::vector<ResourceId> ids = graph.steps(source, target);
    const bool is_same_core = from.node == to.node && from.is_core() && to.is_core() && from.cpu == to.cpu;
    if (from.is_xeon_phi() && !ids.empty()) {
        const std::string card =
            fmt::format("{}/{}", from.host, from.layout->devices[*from.spot.device].name);
        add({"smpt", card, card + "/smpt", "", ""});
    } else if (from.is_core() && !is_same_core) {
        add(core_step(from, true));
    }

    const auto nic_name = [&](const PathEnd& end, std::optional<int> nic) {
        return fmt::format("{}/{}", end.host, nic ? end.layout->devices[*nic].name : "nic");
    };
    const std::string nic_out = nic_name(from, from.nic);
    const std::string nic_in =
        nic_name(to, graph.nic_on(target, graph.arrival(graph.port(source).adapter, target)));
    // A node with a link of its own has no step of injection besides.
    const auto is_host_link = [&](ResourceId id) {
        return graph[id].kind == Resource::Kind::link && graph[id].limit == Limit::adapter;
    };
    const bool has_host_links = std::ranges::any_of(ids, is_host_link);
    bool has_left = false;
    for (const ResourceId id : ids) {
        const bool is_lane =
            graph[id].kind == Resource::Kind::injection || graph[id].kind == Resource::Kind::ejection;
        if (is_lane && has_host_links) {
            continue;
        }
        Step& step =
            add(graph.describe(id, [&](NodeId node) { return node == from.node ? from.host : to.host; }), id);
        if (is_lane || is_host_link(id)) {
            (has_left ? step.to : step.from) = has_left ? nic_in : nic_out;
            has_left = true;
        }
    }
    if (to.is_core() && !is_same_core) {
        add(core_step(to, false));
    }

    if (from.is_xeon_phi() && !ids.empty()) {
        path.steps[1].from = path.steps[0].to;
    }
    if (from.node == to.node && from.spot.device && to.spot.device) {
        path.connection = connection_name(*from.layout, *from.spot.device, *to.spot.device);
    }
    if (from.node == to.node && from.layout != nullptr && to.layout != nullptr &&
        (from.is_xeon_phi() || to.is_xeon_phi())) {
        path.scif = {scif_node(from), scif_node(to)};
    }
    count_hops(from, to, path);
    return path;
}

Path Paths::trace(const PathEnd& from, const PathEnd& to, std::int64_t bytes) {
    const Endpoint source = graph_.endpoint(from);
    const Endpoint target = graph_.endpoint(to);
    Path path = trace_steps(graph_, from, to);
    path.time = time(source, target, bytes);
    // A resource that is no step of its own counts as the next one.
    int step = !path.resources.empty() && !path.resources.front() ? 1 : 0;
    for (const ResourceId id : graph_.steps(source, target)) {
        const double rate = graph_[id].top_rate * software_between(source, target).efficiency_on(graph_[id]);
        if (rate < unlimited && rate <= path.time.bandwidth) {
            path.limiting_step = step;
            break;
        }
        step += step < std::ssize(path.resources) && path.resources[step] == id ? 1 : 0;
    }
    return path;
}

double Path::bottleneck() const {
    double narrowest = 0;
    for (const Step& step : steps) {
        if (step.bandwidth > 0 && (narrowest == 0 || step.bandwidth < narrowest)) {
            narrowest = step.bandwidth;
        }
    }
    return narrowest;
}

std::int64_t Path::smpt_entries(std::int64_t bytes) const {
    constexpr int page_bits = 34;
    const bool translated = !steps.empty() && steps.front().kind == "smpt";
    return translated ? ((std::max<std::int64_t>(bytes, 1) - 1) >> page_bits) + 1 : 0;
}

Path Paths::between(int from, int to, std::int64_t bytes, Memory memory) {
    return trace(rank_end(job_, from, memory), rank_end(job_, to, memory), bytes);
}

Path Paths::between(std::string_view from, std::string_view to, std::int64_t bytes) {
    return trace(named_end(job_, from), named_end(job_, to), bytes);
}

MessageTime Paths::time(int from, int to, std::int64_t bytes, Memory memory) {
    return time(graph_.endpoint(rank_end(job_, from, memory)), graph_.endpoint(rank_end(job_, to, memory)),
                bytes);
}

std::string connection_name(const NodeLayout& layout, int a, int b) {
    const Connection connection = connection_between(layout, a, b);
    if (const DeviceLink* link = connection.link) {
        return link->medium == "nvlink" ? fmt::format("NV{}", link->lanes)
               : link->medium == "xgmi" ? "XGMI"
                                        : "XE";
    }
    return std::array{"X", "CARD", "", "PIX", "PXB", "PHB", "NODE", "SYS"}.at(
        static_cast<int>(connection.reach));
}
} // namespace topomgr
