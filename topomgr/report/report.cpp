#include "topomgr/report/report.hpp"

#include "topomgr/error.hpp"
#include "topomgr/model/device_names.hpp"
#include "topomgr/report/picture.hpp"
#include "topomgr/report/route_table.hpp"
#include "topomgr/scoring/prediction.hpp"
#include "topomgr/scoring/resource_graph.hpp"
#include "topomgr/support/json.hpp"

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <zlib.h>

#include <cmath>

namespace topomgr {
/// With the word TOPOMGR_DATA where the data goes.
const char* report_page();

namespace {

/// Deflated and in base 64, which also keeps users' text from ever being read as markup.
std::string pack(std::string_view bytes) {
    uLongf size = compressBound(bytes.size());
    std::string deflated(size, '\0');
    constexpr int quick = 3;
    if (compress2(reinterpret_cast<Bytef*>(deflated.data()), &size,
                  reinterpret_cast<const Bytef*>(bytes.data()), bytes.size(), quick) != Z_OK) {
        throw Error("cannot compress the report's data");
    }
    namespace iterators = boost::archive::iterators;
    using Base64 = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
    return {Base64(deflated.data()), Base64(deflated.data() + size)};
}

/// In hundredths, as whole numbers pack better.
void append_point(Point point, Json& numbers) {
    numbers.push_back(std::lround(100 * point.x));
    numbers.push_back(std::lround(100 * point.y));
}

Json describe_step(const Step& step) {
    return {{"kind", step.kind}, {"from", step.from},     {"to", step.to},
            {"axis", step.axis}, {"medium", step.medium}, {"bandwidth", step.bandwidth}};
}

Json describe_machine(const Network& network, const LinkGraph& graph, const TimeModel& model) {
    const MachineDrawing drawing = draw_machine(network);
    Json machine{{"kind", network.kind()},
                 {"style", drawing.style},
                 {"routers", graph.routers},
                 {"hasHostLinks", graph.has_host_links},
                 {"from", graph.from},
                 {"to", graph.to},
                 {"linkKind", graph.kind},
                 {"nodeSize", 100 * drawing.node_size},
                 {"assumptions", network.assumptions()}};
    for (const char* list : {"axes", "names", "points", "segments", "labels", "linkKinds"}) {
        machine[list] = Json::array();
    }
    for (const Axis& axis : network.axes()) {
        machine["axes"].push_back({{"name", axis.name}, {"extent", axis.extent}, {"wraps", axis.wraps}});
    }
    for (int vertex = 0; vertex < graph.vertices; ++vertex) {
        const int node = vertex - graph.routers;
        machine["names"].push_back(node < 0 ? network.router_name(RouterId{vertex})
                                            : network.node_name(NodeId{node}));
        append_point(node < 0 ? drawing.routers[vertex] : drawing.nodes[node], machine["points"]);
    }
    Json& segments = machine["segments"];
    for (const auto& [start, end] : drawing.links) {
        append_point(start, segments);
        append_point({end.x - start.x, end.y - start.y}, segments);
    }
    for (const auto& [at, text] : drawing.labels) {
        machine["labels"].push_back({{"x", 100 * at.x}, {"y", 100 * at.y}, {"text", text}});
    }
    for (const Link& link : graph.kinds) {
        machine["linkKinds"].push_back({{"axis", link.axis},
                                        {"medium", link.medium},
                                        {"bandwidth", link.bandwidth},
                                        {"payload", model.bandwidth(link)}});
    }
    return machine;
}

Json describe_layout(const NodeLayout& layout) {
    Json result{{"name", layout.name}, {"medium", layout.link_medium}, {"assumptions", layout.assumptions}};
    for (const char* list : {"dies", "cores", "dieLinks", "devices"}) {
        result[list] = Json::array();
    }
    for (const Die& die : layout.dies) {
        result["dies"].push_back({{"package", die.package}, {"numa", die.numa}});
    }
    for (const Core& core : layout.cores) {
        result["cores"].push_back({{"die", core.die}, {"cpus", core.cpus}});
    }
    for (const DieLink& link : layout.die_links) {
        result["dieLinks"].push_back({{"a", link.a}, {"b", link.b}, {"bandwidth", link.bandwidth}});
    }
    for (const Device& device : layout.devices) {
        result["devices"].push_back({{"name", device.name},
                                     {"kind", name_of(device.kind)},
                                     {"model", device.model},
                                     {"die", device.dies.empty() ? -1 : device.dies.front()}});
    }
    result["nicDie"] = layout.nic_die.value_or(-1);
    return result;
}

Json describe_inside(const Allocation& allocation, int node, const TimeModel& model) {
    const BoundNode& inside = *allocation.inside(node);
    ResourceGraph graph(allocation.network(), model);
    // The whole node stands for the network, and comes before the sites.
    graph.endpoint({allocation.nodes()[node]});
    Json result = describe_layout(*inside.layout);
    for (int place = 0; place < allocation.slots_on(node); ++place) {
        const Binding& binding = inside.bindings[place];
        const Terminal terminal =
            terminal_of(allocation, allocation.slot_at(node, place), Memory::gpu_if_any);
        std::vector<int> devices = binding.gpus;
        if (binding.nic) {
            devices.push_back(*binding.nic);
        }
        result["places"].push_back({{"cores", binding.cores},
                                    {"devices", devices},
                                    {"cpu", inside.is_bound(place) ? Json(binding.cpus.front()) : Json()},
                                    {"die", inside.die_of(place)},
                                    {"onGpu", terminal.spot.device.has_value()},
                                    {"site", int(graph.endpoint(terminal)) - 1}});
        for (const Hop& hop :
             terminal.spot.device ? way_to_gpu_switch(*inside.layout, *terminal.spot.device) : Way()) {
            result["places"].back()["toGpuSwitch"] =
                describe_step({std::string(hop.kind), name_of(*inside.layout, hop.from), "", "",
                               std::string(hop.medium), hop.bandwidth});
        }
    }
    for (int from = 0; from < graph.endpoint_count(); ++from) {
        Json& row = result["ways"].emplace_back();
        for (int to = 0; to < graph.endpoint_count(); ++to) {
            row.push_back(graph.steps(Endpoint{from}, Endpoint{to}));
        }
    }
    for (ResourceId id = 0; id < graph.size(); ++id) {
        result["steps"].push_back(describe_step(graph.describe(id, [](NodeId) { return ""; })));
    }
    return result;
}

Json describe_job(const Allocation& allocation, const TimeModel& model) {
    Json job{{"insides", Json::array()}};
    std::map<const BoundNode*, int> index_of{{nullptr, -1}};
    for (int node = 0; node < allocation.node_count(); ++node) {
        const NodeId id = allocation.nodes()[node];
        const auto [entry, is_new] =
            index_of.try_emplace(allocation.inside(node), static_cast<int>(job["insides"].size()));
        if (is_new) {
            job["insides"].push_back(describe_inside(allocation, node, model));
        }
        job["insideOf"].push_back(entry->second);
        job["nodes"].push_back(int(id));
        job["domainOf"].push_back(allocation.network().domain_of(id));
        job["hosts"].push_back(allocation.host(node));
        job["routerOf"].push_back(int(allocation.network().router_of(id)));
    }
    for (int slot = 0; slot < allocation.slot_count(); ++slot) {
        job["nodeOfSlot"].push_back(allocation.node_of(slot));
        job["placeOfSlot"].push_back(allocation.place_of(slot));
    }
    return job;
}

Json describe_image(const TaskGraph& graph, std::span<const std::int32_t> positions, int extent) {
    constexpr int most_cells = 256;
    const int cells = std::min(most_cells, extent);
    return {{"cells", cells}, {"extent", extent}, {"bytes", traffic_image(graph, positions, extent, cells)}};
}

Json describe_placement(const char* title, const Pattern& traffic, const Job& job) {
    const Allocation& allocation = job.allocation();
    const Mapping mapping = job.placement_of(traffic);
    const TaskGraph& graph = traffic.guide();
    const Score score = job.evaluate(traffic, Detail::time);
    const HopCost& cost = score.hops;
    const Prediction& prediction = *score.time;
    Json phases = Json::array();
    for (const PhaseTime& phase : prediction.phases) {
        phases.push_back({{"name", phase.name},
                          {"seconds", phase.seconds},
                          {"limitedBy", limit_names[int(phase.limited_by)]}});
    }
    Json bottleneck;
    if (prediction.bottleneck) {
        constexpr std::size_t most_listed = 6;
        const std::vector<Edge>& messages = prediction.bottleneck->messages;
        bottleneck = describe_step(prediction.bottleneck->step);
        bottleneck["count"] = prediction.bottleneck->message_count;
        bottleneck["messages"] = Json::array();
        for (const Edge& message : std::span(messages).first(std::min(most_listed, messages.size()))) {
            bottleneck["messages"].push_back({message.from, message.to});
        }
    }
    return {{"title", title},
            {"slots", std::vector(mapping.slots().begin(), mapping.slots().end())},
            {"loads", link_loads(traffic, allocation, mapping, job.model())},
            {"hopBytes", cost.hop_bytes},
            {"offNodeBytes", cost.off_node_bytes},
            {"seconds", prediction.seconds},
            {"leastSeconds", job.bounds(traffic, score).seconds},
            {"limitedBy", limit_names[int(prediction.limited_by)]},
            {"phases", phases},
            {"bottleneck", bottleneck},
            {"bytesByHops", bytes_by_hops(graph, {allocation, mapping})},
            {"matrix", describe_image(graph, mapping.slots(), mapping.slot_count())}};
}
} // namespace

std::string format_report(const Job& job, const std::optional<Pattern>& given,
                          const std::optional<Job>& mapped) {
    const Allocation& allocation = job.allocation();
    const TimeModel& model = job.model();
    const Pattern traffic = given ? *given : TaskGraph::from_edges(job.placement().task_count(), {});
    const Network& network = allocation.network();
    const LinkGraph graph(network);
    const RouteTable routes(allocation, graph, model);
    Json data;
    data["machine"] = describe_machine(network, graph, model);
    for (const std::string& doubt : job.doubts()) {
        data["machine"]["assumptions"].push_back(doubt);
    }
    data["job"] = describe_job(allocation, model);
    data["routes"] = {{"method", routes.method},
                      {"ties", routes.ties},
                      {"endOfSlot", routes.end_of_slot},
                      {"rowOfEnd", routes.row_of_end}};
    data["placements"].push_back(describe_placement(mapped ? "Before" : "Placement", traffic, job));
    if (mapped) {
        data["placements"].push_back(
            describe_placement("After", traffic, job.placed(mapped->placement_of(traffic))));
    }
    for (const Parameter& parameter : model.describe(network)) {
        data["parameters"].push_back({{"name", parameter.name},
                                      {"value", parameter.value},
                                      {"unit", parameter.unit()},
                                      {"origin", parameter.origin},
                                      {"source", parameter.source}});
    }
    const std::string text = data.dump(-1, ' ', false, Json::error_handler_t::replace);
    std::string page = report_page();
    constexpr std::string_view marker = "TOPOMGR_DATA";
    return page.replace(page.find(marker), marker.size(), pack(text + '\0' + routes.ports));
}
} // namespace topomgr
