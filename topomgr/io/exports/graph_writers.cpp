#include "topomgr/io/exports/exporters.hpp"

#include <fmt/format.h>

#include <array>

namespace topomgr {
namespace {
using Attributes = std::vector<std::pair<std::string_view, std::string>>;

struct Writer {
    void (*vertex)(std::string& out, const std::string& id, const Attributes&);
    void (*edge)(std::string& out, const std::string& from, const std::string& to, const Attributes&);
};

std::string id_of(LinkEnd end) {
    return std::visit([&](auto id) { return fmt::format("{}{}", end.index() == 0 ? 'r' : 'n', int(id)); },
                      end);
}

void write_vertices(const TopoManager& job, const Writer& writer, std::string& out) {
    const Allocation& allocation = job.allocation();
    const Network& network = allocation.network();
    for (int router = 0; router < network.router_count(); ++router) {
        writer.vertex(out, id_of(RouterId{router}),
                      {{"label", network.router_name(RouterId{router})}, {"kind", "router"}});
    }
    std::vector<int> position(network.node_count(), -1);
    for (int node = 0; node < allocation.node_count(); ++node) {
        position[int(allocation.nodes()[node])] = node;
    }
    for (int index = 0; index < network.node_count(); ++index) {
        const NodeId id{index};
        const int node = position[index];
        Attributes attributes{{"label", node >= 0 ? allocation.host(node) : network.node_name(id)},
                              {"kind", "node"},
                              {"coordinates", fmt::format("{}", fmt::join(network.coordinates(id), ","))},
                              {"in_job", node >= 0 ? "true" : "false"}};
        if (node >= 0) {
            attributes.emplace_back("ranks", fmt::format("{}", fmt::join(job.ranks_on(node), ",")));
        }
        writer.vertex(out, id_of(id), attributes);
    }
}

std::string write_graph(const TopoManager& job, const TimeModel& model, std::span<const std::int64_t> loads,
                        const Writer& writer) {
    const Network& network = job.allocation().network();
    std::string out;
    write_vertices(job, writer, out);
    std::vector<bool> linked(network.node_count(), false);
    for (int id = 0; id < network.link_count(); ++id) {
        if (const auto link = network.link(LinkId{id})) {
            Attributes attributes{{"kind", "link"},
                                  {"axis", link->axis},
                                  {"medium", link->medium},
                                  {"bandwidth", fmt::format("{}", model.bandwidth(*link))},
                                  {"latency", fmt::format("{}", model.latency(*link))}};
            if (!loads.empty()) {
                attributes.emplace_back("bytes", std::to_string(loads[id]));
            }
            writer.edge(out, id_of(link->from), id_of(link->to), attributes);
            if (const auto* node = std::get_if<NodeId>(&link->from)) {
                linked[int(*node)] = true;
            }
        }
    }
    for (int node = 0; node < network.node_count(); ++node) {
        if (!linked[node]) {
            const std::string host = id_of(NodeId{node});
            const std::string router = id_of(network.router_of(NodeId{node}));
            writer.edge(out, host, router, {{"kind", "injection"}});
            writer.edge(out, router, host, {{"kind", "injection"}});
        }
    }
    return out;
}

/// A node's and an edge's keys differ in their first letter.
std::string graphml_data(char owner, const Attributes& attributes) {
    std::string text;
    for (const auto& [key, value] : attributes) {
        text += fmt::format("<data key=\"{}_{}\">{}</data>", owner, key, xml_text(value));
    }
    return text;
}

/// A label reads backslashes and entities, so both are escaped along with the quotes.
std::string dot_attributes(const Attributes& attributes) {
    std::string text;
    for (const auto& [key, value] : attributes) {
        text += fmt::format("{}{}=\"", text.empty() ? "" : ", ", key);
        for (const char c : without_controls(value)) {
            text += c == '&' ? "&amp;" : c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
        }
        text += '"';
        if (key == "kind" && value == "node") {
            text += ", shape=box";
        } else if (key == "in_job" && value == "true") {
            text += R"(, style=filled, fillcolor="#56b4e9")";
        }
    }
    return text;
}
} // namespace

std::string format_graphml(const TopoManager& job, const TimeModel& model,
                           std::span<const std::int64_t> loads) {
    constexpr std::array<std::array<std::string_view, 3>, 11> keys{{{"node", "label", "string"},
                                                                    {"node", "kind", "string"},
                                                                    {"node", "coordinates", "string"},
                                                                    {"node", "in_job", "boolean"},
                                                                    {"node", "ranks", "string"},
                                                                    {"edge", "kind", "string"},
                                                                    {"edge", "axis", "string"},
                                                                    {"edge", "medium", "string"},
                                                                    {"edge", "bandwidth", "double"},
                                                                    {"edge", "latency", "double"},
                                                                    {"edge", "bytes", "long"}}};
    std::string text = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                       "<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n";
    for (const auto& [owner, name, type] : keys) {
        text += fmt::format(" <key id=\"{0}_{1}\" for=\"{2}\" attr.name=\"{1}\" attr.type=\"{3}\"/>\n",
                            owner[0], name, owner, type);
    }
    const Writer writer{
        [](std::string& out, const std::string& id, const Attributes& attributes) {
            out += fmt::format("  <node id=\"{}\">{}</node>\n", id, graphml_data('n', attributes));
        },
        [](std::string& out, const std::string& from, const std::string& to, const Attributes& attributes) {
            out += fmt::format("  <edge source=\"{}\" target=\"{}\">{}</edge>\n", from, to,
                               graphml_data('e', attributes));
        }};
    return text + " <graph edgedefault=\"directed\">\n" + write_graph(job, model, loads, writer) +
           " </graph>\n</graphml>\n";
}

std::string format_dot(const TopoManager& job, const TimeModel& model, std::span<const std::int64_t> loads) {
    const Writer writer{
        [](std::string& out, const std::string& id, const Attributes& attributes) {
            out += fmt::format("  {} [{}];\n", id, dot_attributes(attributes));
        },
        [](std::string& out, const std::string& from, const std::string& to, const Attributes& attributes) {
            out += fmt::format("  {} -> {} [{}];\n", from, to, dot_attributes(attributes));
        }};
    return "digraph machine {\n" + write_graph(job, model, loads, writer) + "}\n";
}
} // namespace topomgr
