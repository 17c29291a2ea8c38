#include "platforms/networks/torus/torus.hpp"

#include "platforms/networks/base/spec_names.hpp"
#include "platforms/networks/base/spec_speeds.hpp"
#include "topomgr/support/checked.hpp"
#include "topomgr/support/limits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace topomgr {
namespace {
/// One node on every router, named by its index.
class IndexedNodes final : public NodeDirectory {
public:
    explicit IndexedNodes(const std::vector<Axis>& axes) : axes_(axes) {
        for (const Axis& axis : axes) {
            count_ *= axis.extent;
        }
    }
    [[nodiscard]] int count() const override { return count_; }
    [[nodiscard]] std::string name(int node) const override { return std::to_string(node); }
    [[nodiscard]] std::optional<int> find(std::string_view name) const override {
        return parse_index(name, count_);
    }
    [[nodiscard]] int router(int node) const override { return node; }
    [[nodiscard]] int first_node_at(std::span<const int> coordinates) const override {
        return router_at(axes_, coordinates);
    }

private:
    std::vector<Axis> axes_;
    int count_ = 1;
};

std::shared_ptr<const Network> make_grid(std::string kind, bool wraps, std::string_view text) {
    Spec spec(text);
    TorusShape shape = parse_torus_shape(std::move(kind), spec, wraps);
    const std::size_t axes = shape.axes.size();
    const std::vector<double> bandwidth = read_bandwidths(spec, axes, default_gigabytes_per_second);
    const std::vector<double> latency = spec.per_axis("latency", axes, default_nanoseconds);
    spec.require_all_read();
    for (std::size_t axis = 0; axis < axes; ++axis) {
        shape.cables.push_back(
            {{bandwidth[axis] * gigabytes_per_second, latency[axis] * nanoseconds, "cable"}});
    }
    auto nodes = std::make_unique<IndexedNodes>(shape.axes);
    return std::make_shared<Torus>(std::move(shape), std::move(nodes));
}
} // namespace

Torus::Torus(TorusShape shape, std::unique_ptr<const NodeDirectory> nodes)
    : shape_(std::move(shape)), nodes_(std::move(nodes)) {
    for (const Axis& axis : shape_.axes) {
        strides_.push_back(routers_);
        routers_ *= axis.extent;
    }
}

std::vector<std::string> Torus::assumptions() const {
    std::vector<std::string> all = shape_.assumptions;
    std::ranges::move(nodes_->assumptions(), std::back_inserter(all));
    return all;
}

std::optional<NodeId> Torus::find_node(std::string_view name) const {
    const auto node = nodes_->find(name);
    return node ? std::optional(NodeId{*node}) : std::nullopt;
}

std::vector<int> Torus::positions(int router) const {
    std::vector<int> result(shape_.axes.size());
    for (std::size_t axis = 0; axis < result.size(); ++axis) {
        result[axis] = position(router, axis);
    }
    return result;
}

std::vector<int> Torus::coordinates(NodeId node) const {
    return positions(nodes_->router(int(node)));
}

std::string Torus::router_name(RouterId router) const {
    return fmt::format("router({})", fmt::join(positions(int(router)), ","));
}

Torus::Hop Torus::decode(LinkId id) const {
    const int router = int(id) / links_per_router();
    const int axis = int(id) % links_per_router() / 2;
    const bool down = int(id) % 2 == 1;
    const int extent = shape_.axes[axis].extent;
    const int from = position(router, axis);
    const int next = from + (down ? -1 : 1);
    const int wrapped = (next + extent) % extent;
    const std::vector<Cable>& pattern = shape_.cables[axis];
    const int lower_end = down ? wrapped : from;
    const bool closes_ring = lower_end == extent - 1 && !shape_.closing_cables.empty();
    return {router, axis, from, shape_.axes[axis].wraps && extent > 1 ? wrapped : next,
            closes_ring ? &shape_.closing_cables[axis] : &pattern[lower_end % pattern.size()]};
}

std::optional<Link> Torus::link(LinkId id) const {
    const Hop hop = decode(id);
    const Axis& axis = shape_.axes[hop.axis];
    if (hop.to < 0 || hop.to >= axis.extent) {
        return std::nullopt;
    }
    const RouterId to{hop.router + (hop.to - hop.from) * strides_[hop.axis]};
    return Link{RouterId{hop.router}, to, hop.cable->bandwidth,        hop.cable->latency,       axis.name,
                hop.cable->medium,    0,  hop.cable->bandwidth_source, hop.cable->latency_source};
}

double Torus::bandwidth(LinkId id) const {
    return decode(id).cable->bandwidth;
}

int Torus::offset(std::size_t axis, int from, int to) const {
    if (!shape_.axes[axis].wraps) {
        return to - from;
    }
    const int extent = shape_.axes[axis].extent;
    const int up = to >= from ? to - from : to - from + extent;
    const bool tie_goes_up = shape_.tie == Tie::up || (shape_.tie == Tie::simgrid && to != 0);
    return 2 * up < extent || (2 * up == extent && tie_goes_up) ? up : up - extent;
}

int Torus::hops(NodeId from, NodeId to) const {
    const int start = nodes_->router(int(from));
    const int goal = nodes_->router(int(to));
    int total = 0;
    for (std::size_t axis = 0; axis < shape_.axes.size(); ++axis) {
        total += std::abs(offset(axis, position(start, axis), position(goal, axis)));
    }
    return total;
}

void Torus::append_route(NodeId from, NodeId to, std::vector<LinkId>& links) const {
    int router = nodes_->router(int(from));
    const int goal = nodes_->router(int(to));
    for (std::size_t axis = 0; router != goal; ++axis) {
        const int last = shape_.axes[axis].extent - 1;
        int here = position(router, axis);
        const int steps = offset(axis, here, position(goal, axis));
        const bool down = steps < 0;
        for (int step = std::abs(steps); step > 0; --step) {
            links.push_back(
                LinkId{router * links_per_router() + 2 * static_cast<int>(axis) + (down ? 1 : 0)});
            const int next = down ? (here == 0 ? last : here - 1) : (here == last ? 0 : here + 1);
            router += (next - here) * strides_[axis];
            here = next;
        }
    }
}

void Torus::append_line(std::size_t axis, int origin, std::span<const Tally> starts,
                        std::span<const Tally> goals, std::vector<LinkShare>& shares) const {
    const int extent = shape_.axes[axis].extent;
    // Upwards and downwards: how much more leaves each position than the one before, over two laps.
    thread_local std::vector<std::array<double, 2>> rises;
    rises.assign(2 * std::size_t(extent) + 1, {});
    for (const Tally& start : starts) {
        for (const Tally& goal : goals) {
            const int from = static_cast<int>(start.key % extent);
            const int steps = offset(axis, from, static_cast<int>(goal.key % extent));
            const int first = steps < 0 ? (from + steps + 1 + extent) % extent : from;
            rises[first][steps < 0 ? 1 : 0] += start.senders * goal.receivers;
            rises[first + std::abs(steps)][steps < 0 ? 1 : 0] -= start.senders * goal.receivers;
        }
    }
    for (int way = 0; way < 2; ++way) {
        for (int at = 1; at < 2 * extent; ++at) {
            rises[at][way] += rises[at - 1][way];
        }
        for (int at = 0; at < extent; ++at) {
            const LinkId id{(origin + at * strides_[axis]) * links_per_router() + 2 * int(axis) + way};
            append_if_used(id, rises[at][way] + rises[at + extent][way], shares);
        }
    }
}

/// Along an axis, a message is at its goal on the earlier axes and at its start on the later ones.
void Torus::append_all_pairs(std::span<const PortRanks> senders, std::span<const PortRanks> receivers,
                             std::vector<LinkShare>& shares) const {
    if (std::ssize(senders) * std::ssize(receivers) <
        std::ranges::max(shape_.axes, {}, &Axis::extent).extent) {
        Network::append_all_pairs(senders, receivers, shares);
        return;
    }
    for (std::size_t axis = 0; axis < shape_.axes.size(); ++axis) {
        const int extent = shape_.axes[axis].extent;
        const int stride = strides_[axis];
        const auto starts = tally(senders, {}, [&](Port port) { return int(router_of(port.node)) / stride; });
        const auto goals = tally({}, receivers, [&](Port port) {
            const int router = int(router_of(port.node));
            return router % stride * extent + position(router, axis);
        });
        for_each_run(starts, extent, [&](std::span<const Tally> from, const Tally& later) {
            for_each_run(goals, extent, [&](std::span<const Tally> to, const Tally& earlier) {
                append_line(axis, static_cast<int>(later.key * extent * stride + earlier.key), from, to,
                            shares);
            });
        });
    }
}

/// Half of a router's links.
std::vector<Link> Torus::injection_links() const {
    std::vector<Link> links;
    for (std::size_t axis = 0; axis < shape_.axes.size(); ++axis) {
        if (const auto upwards = link(LinkId{2 * static_cast<int>(axis)})) {
            links.push_back(*upwards);
        }
    }
    return links;
}

Metric Torus::compile_metric(std::span<const NodeId> nodes) const {
    GridMetric metric{shape_.axes, {}};
    metric.coordinates.reserve(nodes.size() * shape_.axes.size());
    for (const NodeId node : nodes) {
        const int router = nodes_->router(int(node));
        for (std::size_t axis = 0; axis < shape_.axes.size(); ++axis) {
            metric.coordinates.push_back(position(router, axis));
        }
    }
    return metric;
}

TorusShape parse_torus_shape(std::string kind, Spec& spec, bool wraps) {
    const std::vector<int> extents = parse_extents(spec.shape());
    product_within_limit(extents, limits::nodes, "routers");
    const std::vector<bool> wrap = spec.flags("wrap", extents.size(), wraps);
    TorusShape shape;
    shape.kind = std::move(kind);
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
        shape.axes.push_back({axis_name(axis, extents.size()), extents[axis], wrap[axis]});
    }
    const std::string tie = lower_case(spec.text("tie").value_or("up"));
    if (tie != "up" && tie != "down" && tie != "simgrid") {
        fail("tie is up, down or simgrid, found {}", quoted(tie));
    }
    shape.tie = tie == "up" ? Tie::up : tie == "down" ? Tie::down : Tie::simgrid;
    return shape;
}

std::shared_ptr<const Network> make_torus(std::string_view text) {
    return make_grid("torus", true, text);
}

std::shared_ptr<const Network> make_mesh(std::string_view text) {
    return make_grid("mesh", false, text);
}
} // namespace topomgr
