#pragma once
#include "platforms/networks/base/regular_network.hpp"
#include "platforms/networks/base/tally.hpp"
#include "platforms/networks/torus/node_directory.hpp"
#include "topomgr/support/spec.hpp"

#include <memory>

namespace topomgr {
/// Which way a message goes when both ways round a ring are equally long.
enum class Tie {
    up,
    down,
    /// Up, except from the middle of the ring to position 0.
    simgrid
};

/// What joins position p to the next along an axis.
struct Cable {
    double bandwidth;
    double latency;
    const char* medium;
    /// As in Link.
    std::string_view bandwidth_source = {};
    std::string_view latency_source = {};
};

struct TorusShape {
    std::string kind;
    std::vector<Axis> axes;
    /// For each axis, a pattern that repeats along it.
    std::vector<std::vector<Cable>> cables;
    Tie tie = Tie::up;
    std::vector<std::string> assumptions;
    /// For each axis, what joins its last position to its first; empty if the patterns simply go on.
    std::vector<Cable> closing_cables{};
    std::vector<Parameter> parameters{};
};

/// A grid of routers whose axes wrap or not. Messages finish one axis before the next, first axis first, each
/// the shorter way. Router r owns link 2 * (r * axes + axis) upwards, and the next id downwards.
class Torus final : public RegularNetwork {
public:
    Torus(TorusShape shape, std::unique_ptr<const NodeDirectory> nodes);

    [[nodiscard]] std::string kind() const override { return shape_.kind; }
    [[nodiscard]] NetworkShape shape() const override { return NetworkShape::grid; }
    [[nodiscard]] const std::vector<Axis>& axes() const override { return shape_.axes; }
    [[nodiscard]] std::vector<std::string> assumptions() const override;
    [[nodiscard]] std::vector<Parameter> known_parameters() const override { return shape_.parameters; }
    [[nodiscard]] std::vector<std::string> wiring_assumptions() const override { return shape_.assumptions; }

    [[nodiscard]] int node_count() const override { return nodes_->count(); }
    [[nodiscard]] std::string node_name(NodeId node) const override { return nodes_->name(int(node)); }
    [[nodiscard]] std::string node_location(NodeId node) const override {
        return nodes_->location(int(node));
    }
    [[nodiscard]] std::optional<NodeId> find_node(std::string_view name) const override;
    [[nodiscard]] bool is_compute(NodeId node) const override { return nodes_->is_compute(int(node)); }
    [[nodiscard]] std::vector<int> coordinates(NodeId node) const override;
    [[nodiscard]] NodeId first_node_at(std::span<const int> coordinates) const override {
        return NodeId{nodes_->first_node_at(coordinates)};
    }
    [[nodiscard]] int port(NodeId node) const override { return nodes_->port(int(node)); }
    [[nodiscard]] int port_count() const override { return nodes_->port_count(); }
    [[nodiscard]] RouterId router_of(NodeId node) const override {
        return RouterId{nodes_->router(int(node))};
    }

    [[nodiscard]] int router_count() const override { return routers_; }
    [[nodiscard]] std::string router_name(RouterId router) const override;
    [[nodiscard]] int link_count() const override { return routers_ * links_per_router(); }
    [[nodiscard]] std::optional<Link> link(LinkId id) const override;
    [[nodiscard]] double bandwidth(LinkId id) const override;

    [[nodiscard]] int hops(NodeId from, NodeId to) const override;
    void append_route(NodeId from, NodeId to, std::vector<LinkId>& links) const override;
    void append_all_pairs(std::span<const PortRanks> senders, std::span<const PortRanks> receivers,
                          std::vector<LinkShare>& shares) const override;
    [[nodiscard]] std::vector<Link> injection_links() const override;
    [[nodiscard]] Metric compile_metric(std::span<const NodeId> nodes) const override;

private:
    /// A link id taken apart.
    struct Hop {
        int router;
        int axis;
        int from;
        /// Outside the axis for a link off a mesh's edge.
        int to;
        const Cable* cable;
    };

    [[nodiscard]] int links_per_router() const { return 2 * static_cast<int>(shape_.axes.size()); }
    [[nodiscard]] int position(int router, std::size_t axis) const {
        return router / strides_[axis] % shape_.axes[axis].extent;
    }
    [[nodiscard]] std::vector<int> positions(int router) const;
    /// Signed steps along an axis.
    [[nodiscard]] int offset(std::size_t axis, int from, int to) const;
    [[nodiscard]] Hop decode(LinkId id) const;
    /// The all-to-all traffic along the line through `origin`. The tallies' keys are positions on it, modulo
    /// its extent.
    void append_line(std::size_t axis, int origin, std::span<const Tally> starts,
                     std::span<const Tally> goals, std::vector<LinkShare>& shares) const;

    TorusShape shape_;
    std::unique_ptr<const NodeDirectory> nodes_;
    std::vector<int> strides_;
    int routers_ = 1;
};

/// Reads a spec's extents, `wrap` and `tie`, and leaves the cables to the caller.
TorusShape parse_torus_shape(std::string kind, Spec& spec, bool wraps);

/// "AxBxC...[,wrap=][,bandwidth=][,latency=][,tie=]"
std::shared_ptr<const Network> make_torus(std::string_view text);
/// The same, but that no axis wraps unless the spec says so.
std::shared_ptr<const Network> make_mesh(std::string_view text);
} // namespace topomgr
