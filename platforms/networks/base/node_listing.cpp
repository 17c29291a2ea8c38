#include "platforms/networks/base/node_listing.hpp"

#include "platforms/networks/base/host_index.hpp"
#include "platforms/networks/base/regular_network.hpp"
#include "topomgr/support/fail.hpp"
#include "topomgr/support/limits.hpp"

#include <algorithm>

namespace topomgr {
namespace {
class ListedNetwork final : public Network {
public:
    ListedNetwork(std::shared_ptr<const RegularNetwork> routers, std::shared_ptr<const NodeListing> listing)
        : inner_(std::move(routers)), listing_(std::move(listing)), ports_(inner_->port_count()),
          is_listed_(inner_->router_count(), inner_->shape() == NetworkShape::grid) {
        std::unordered_map<std::int64_t, std::string_view> holders;
        index_.reserve(listing_->nodes.size());
        for (const SiteNode& node : listing_->nodes) {
            const NodeId id{static_cast<int>(inner_of_.size())};
            const auto cell = static_cast<std::int64_t>(cell_of(axes(), node.coordinates, node.name));
            inner_of_.push_back(inner_->first_node_at(node.coordinates));
            for (const std::string& name :
                 {node.name, node.location, node.nid ? std::to_string(*node.nid) : ""}) {
                if (!name.empty()) {
                    index_.add(name, id);
                }
            }
            if (const auto [held, is_free] = holders.try_emplace(node.port * limits::nodes + cell, node.name);
                !is_free) {
                fail("{} and {} are in the same place", quoted(held->second), quoted(node.name));
            }
            ports_ = std::max(ports_, node.port + 1);
            is_listed_[int(inner_->router_of(inner_of_.back()))] = true;
        }
    }

    [[nodiscard]] std::string kind() const override { return inner_->kind(); }
    [[nodiscard]] NetworkShape shape() const override { return inner_->shape(); }
    [[nodiscard]] const std::vector<Axis>& axes() const override { return inner_->axes(); }
    [[nodiscard]] std::vector<std::string> assumptions() const override {
        std::vector<std::string> all = listing_->assumptions;
        std::ranges::move(inner_->wiring_assumptions(), std::back_inserter(all));
        return all;
    }

    [[nodiscard]] std::vector<Parameter> known_parameters() const override {
        return inner_->known_parameters();
    }
    [[nodiscard]] std::vector<Fact> facts() const override { return listing_->facts; }

    [[nodiscard]] int node_count() const override { return static_cast<int>(inner_of_.size()); }
    [[nodiscard]] std::string node_name(NodeId node) const override { return listed(node).name; }
    [[nodiscard]] std::string node_location(NodeId node) const override { return listed(node).location; }
    [[nodiscard]] std::optional<NodeId> find_node(std::string_view name) const override {
        return index_.find(name);
    }
    [[nodiscard]] bool is_compute(NodeId node) const override { return listed(node).compute; }
    [[nodiscard]] std::vector<int> coordinates(NodeId node) const override {
        return listed(node).coordinates;
    }
    [[nodiscard]] int port(NodeId node) const override { return listed(node).port; }
    [[nodiscard]] int port_count() const override { return ports_; }
    [[nodiscard]] RouterId router_of(NodeId node) const override { return inner_->router_of(inner(node)); }

    [[nodiscard]] int router_count() const override { return inner_->router_count(); }
    [[nodiscard]] std::string router_name(RouterId id) const override { return inner_->router_name(id); }
    [[nodiscard]] bool is_assumed(RouterId id) const override { return !is_listed_[int(id)]; }
    [[nodiscard]] int link_count() const override { return inner_->link_count(); }
    [[nodiscard]] std::optional<Link> link(LinkId id) const override { return inner_->link(id); }
    [[nodiscard]] double bandwidth(LinkId id) const override { return inner_->bandwidth(id); }

    [[nodiscard]] int hops(NodeId from, NodeId to) const override {
        return inner_->hops(inner(from), inner(to));
    }
    void append_route(NodeId from, NodeId to, std::vector<LinkId>& links) const override {
        inner_->append_route(inner(from), inner(to), links);
    }
    void append_shares(Port from, Port to, std::vector<LinkShare>& shares) const override {
        inner_->append_shares({inner(from.node)}, {inner(to.node)}, shares);
    }
    void append_all_pairs(std::span<const PortRanks> senders, std::span<const PortRanks> receivers,
                          std::vector<LinkShare>& shares) const override {
        const auto on_inner = [&](std::span<const PortRanks> ends) {
            std::vector<PortRanks> moved(ends.begin(), ends.end());
            for (PortRanks& end : moved) {
                end.port.node = inner(end.port.node);
            }
            return moved;
        };
        inner_->append_all_pairs(on_inner(senders), on_inner(receivers), shares);
    }
    [[nodiscard]] std::optional<Clique> clique_of(LinkId id) const override { return inner_->clique_of(id); }
    [[nodiscard]] int adapter_count(NodeId node) const override { return inner_->adapter_count(inner(node)); }
    [[nodiscard]] std::vector<Link> injection_links() const override { return inner_->injection_links(); }
    [[nodiscard]] Metric compile_metric(std::span<const NodeId> nodes) const override {
        std::vector<NodeId> inside(nodes.size());
        std::ranges::transform(nodes, inside.begin(), [&](NodeId node) { return inner(node); });
        return inner_->compile_metric(inside);
    }

private:
    [[nodiscard]] const SiteNode& listed(NodeId node) const { return listing_->nodes[int(node)]; }
    [[nodiscard]] NodeId inner(NodeId node) const { return inner_of_[int(node)]; }

    std::shared_ptr<const RegularNetwork> inner_;
    std::shared_ptr<const NodeListing> listing_;
    int ports_;
    /// A torus has all its routers. Of a dragonfly, only those with a listed node are known to exist.
    std::vector<bool> is_listed_;
    std::vector<NodeId> inner_of_;
    HostIndex index_;
};
} // namespace

std::size_t cell_of(const std::vector<Axis>& axes, const std::vector<int>& coordinates,
                    std::string_view node) {
    if (coordinates.size() != axes.size()) {
        fail("{} has {} coordinates, but the machine has {} axes", quoted(node), coordinates.size(),
             axes.size());
    }
    std::size_t cell = 0;
    for (std::size_t axis = axes.size(); axis-- > 0;) {
        if (coordinates[axis] < 0 || coordinates[axis] >= axes[axis].extent) {
            fail("{} has {}={}, but the machine spans 0..{}", quoted(node), axes[axis].name,
                 coordinates[axis], axes[axis].extent - 1);
        }
        cell = cell * axes[axis].extent + coordinates[axis];
    }
    return cell;
}

std::shared_ptr<const Network> with_listed_nodes(const std::shared_ptr<const Network>& routers,
                                                 std::shared_ptr<const NodeListing> listing) {
    auto regular = std::dynamic_pointer_cast<const RegularNetwork>(routers);
    if (!regular) {
        fail("nodes can be listed only on a torus, mesh, Gemini or dragonfly");
    }
    return std::make_shared<ListedNetwork>(std::move(regular), std::move(listing));
}
} // namespace topomgr
