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
    /// Appends what each link carries of a transfer. By default all of it follows the route; a network that
    /// spreads traffic over several routes divides it.
    virtual void append_loads(NodeId from, NodeId to, std::int64_t bytes,
                              std::vector<LinkBytes>& loads) const;
    /// The distances that hop-bytes are counted in, among these nodes.
    [[nodiscard]] virtual Metric compile_metric(std::span<const NodeId> nodes) const = 0;

    /// find_node() of the name, or else of the name without its domain.
    [[nodiscard]] std::optional<NodeId> find_host(std::string_view name) const;
    /// find_host(), or an InputError that names the host and shows a name that would work.
    [[nodiscard]] NodeId node(std::string_view name) const;
    [[nodiscard]] std::string name_of(LinkEnd end) const;
};
} // namespace topomgr
