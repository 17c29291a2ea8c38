#pragma once
#include "topomgr/export.hpp"
#include "topomgr/metric.hpp"
#include "topomgr/parameter.hpp"

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace topomgr {
enum class NodeId : std::int32_t {};
enum class RouterId : std::int32_t {};
enum class LinkId : std::int32_t {};

/// A link starts or ends at a node only on a switched fabric, where host links count as hops.
using LinkEnd = std::variant<RouterId, NodeId>;

/// One direction of a connection.
struct Link {
    LinkEnd from;
    LinkEnd to;
    /// Bytes per second.
    double bandwidth = 0;
    /// Seconds.
    double latency = 0;
    /// The axis it runs along ("X"), or its level in a tree.
    std::string axis;
    /// "cable", "backplane", "mezzanine", ...
    std::string medium;
    /// The number of the port that it leaves by; 0 where ports have none.
    int port = 0;
    /// Where each figure was published, as text that lasts as long as the program; empty if it was not.
    std::string_view bandwidth_source = {};
    std::string_view latency_source = {};
    /// The parallel cables that it stands for. `bandwidth` is theirs together, and one message uses one.
    double cables = 1;
};

/// Something that a machine's description says beyond its shape: "cables", 4168.
struct Fact {
    std::string name;
    std::variant<std::int64_t, std::string> value;
};

struct LinkBytes {
    LinkId link;
    std::int64_t bytes;
};

/// That `share` of a transfer crosses a link.
struct LinkShare {
    LinkId link;
    double share;
};

/// Where traffic enters or leaves the network.
struct Port {
    /// Leaves the choice to the network, which may use several.
    static constexpr int any_adapter = -1;

    NodeId node;
    int adapter = any_adapter;
};

/// So many ranks behind one port.
struct PortRanks {
    Port port;
    double ranks;
};

/// Routers that all have links to each other, so that traffic can avoid a busy one by way of a third router.
struct Clique {
    int size;
    /// The link from the first router to itself, which is unused.
    LinkId origin;
    int row_stride;

    [[nodiscard]] LinkId link(int from, int to) const { return LinkId{int(origin) + from * row_stride + to}; }
};

/// What may be concluded from nodes' coordinates.
enum class NetworkShape {
    /// Coordinates grow coarser towards the last, and only the network knows the hops.
    irregular,
    /// Hops are the sum of the distances along the axes.
    grid,
    /// A route turns at the last axis on which two nodes differ, crossing two links per level.
    tree,
    /// The axes are group, chassis and router.
    dragonfly
};

/// A machine's nodes, routers and directed links. Immutable, so threads may share one.
/// Ids run from 0 to below their count; Allocation checks node ids once, on construction.
class TOPOMGR_API Network {
public:
    virtual ~Network() = default;

    /// The family: "torus", "gemini", "fattree", ...
    [[nodiscard]] virtual std::string kind() const = 0;
    [[nodiscard]] virtual NetworkShape shape() const { return NetworkShape::irregular; }
    [[nodiscard]] virtual const std::vector<Axis>& axes() const = 0;
    /// What this model takes for granted without knowing it, one sentence each.
    [[nodiscard]] virtual std::vector<std::string> assumptions() const { return {}; }
    [[nodiscard]] virtual std::vector<Fact> facts() const { return {}; }
    /// Those of the time model's parameters that are known for this kind of machine.
    [[nodiscard]] virtual std::vector<Parameter> known_parameters() const { return {}; }

    [[nodiscard]] virtual int node_count() const = 0;
    /// The host name that a launcher knows.
    [[nodiscard]] virtual std::string node_name(NodeId node) const = 0;
    /// The name of the node's place in the machine room (a Cray cname), or empty.
    [[nodiscard]] virtual std::string node_location(NodeId /*node*/) const { return {}; }
    /// Accepts every name that the node answers to.
    [[nodiscard]] virtual std::optional<NodeId> find_node(std::string_view name) const = 0;
    /// False for a service node, which has a place in the network but in no job.
    [[nodiscard]] virtual bool is_compute(NodeId /*node*/) const { return true; }
    /// One per axis.
    [[nodiscard]] virtual std::vector<int> coordinates(NodeId node) const = 0;
    /// Tells apart nodes with the same coordinates; below port_count().
    [[nodiscard]] virtual int port(NodeId /*node*/) const { return 0; }
    [[nodiscard]] virtual int port_count() const { return 1; }
    /// The router or leaf switch of the node's first attachment.
    [[nodiscard]] virtual RouterId router_of(NodeId node) const = 0;
    /// Nodes of one island have routes to each other. Asking for a route that does not exist is an
    /// InputError.
    [[nodiscard]] virtual int island_of(NodeId /*node*/) const { return 0; }

    [[nodiscard]] virtual int adapter_count(NodeId /*node*/) const { return 1; }
    /// What the host calls it, if that is known: "mlx5_0".
    [[nodiscard]] virtual std::string adapter_name(Port /*port*/) const { return {}; }
    /// False where an adapter reaches only those of its own number on other nodes.
    [[nodiscard]] virtual bool joins_rails() const { return true; }
    /// Where nodes sit on their routers: a node is assumed to inject what one cable of each of these carries.
    /// Empty where they have links of their own.
    [[nodiscard]] virtual std::vector<Link> injection_links() const { return {}; }
    /// The same for nodes whose GPUs share one set of NVLink switches.
    [[nodiscard]] virtual int domain_of(NodeId node) const { return int(node); }

    [[nodiscard]] virtual int router_count() const = 0;
    [[nodiscard]] virtual std::string router_name(RouterId router) const = 0;
    /// True for a router that stands in for wiring which the machine's description leaves out.
    [[nodiscard]] virtual bool is_assumed(RouterId /*router*/) const { return false; }

    /// A bound on link ids. A regular network leaves some unused, such as those off a mesh's edge.
    [[nodiscard]] virtual int link_count() const = 0;
    /// Empty for an unused id.
    [[nodiscard]] virtual std::optional<Link> link(LinkId id) const = 0;
    /// link(id)->bandwidth for a link that exists, without building its description.
    [[nodiscard]] virtual double bandwidth(LinkId id) const { return link(id)->bandwidth; }

    /// Router-to-router links on a torus, mesh or dragonfly; host-to-host links on a switched fabric.
    [[nodiscard]] virtual int hops(NodeId from, NodeId to) const = 0;
    /// Appends hops(from, to) links in travel order, so one buffer serves many queries.
    virtual void append_route(NodeId from, NodeId to, std::vector<LinkId>& links) const = 0;
    /// The same between given adapters, which may be farther apart than their nodes.
    virtual void append_port_route(Port from, Port to, std::vector<LinkId>& links) const;
    /// Appends what each link carries of a transfer. By default all of it follows the route; a network that
    /// spreads traffic over several shortest routes divides it.
    virtual void append_shares(Port from, Port to, std::vector<LinkShare>& shares) const;
    /// The same, added up over one transfer from each sending rank to each receiving rank of another node. A
    /// link may appear several times, in parts of either sign. The default follows every route.
    virtual void append_all_pairs(std::span<const PortRanks> senders, std::span<const PortRanks> receivers,
                                  std::vector<LinkShare>& shares) const;
    /// Where routing is adaptive, the routers among which the link's traffic may take a longer way.
    [[nodiscard]] virtual std::optional<Clique> clique_of(LinkId /*id*/) const { return std::nullopt; }
    /// The distances that hop-bytes are counted in, among these nodes.
    [[nodiscard]] virtual Metric compile_metric(std::span<const NodeId> nodes) const = 0;

    /// find_node() of the name, or else of the name without its domain.
    [[nodiscard]] std::optional<NodeId> find_host(std::string_view name) const;
    /// find_host(), or an InputError that names the host and shows a name that would work.
    [[nodiscard]] NodeId node(std::string_view name) const;
    [[nodiscard]] std::string name_of(LinkEnd end) const;
};
} // namespace topomgr
