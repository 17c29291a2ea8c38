#include "platforms/networks/fabric/fabric.hpp"

#include "platforms/networks/base/host_index.hpp"
#include "platforms/networks/base/node_listing.hpp"
#include "platforms/networks/fabric/fabric_metric.hpp"
#include "platforms/networks/fabric/hierarchy.hpp"
#include "topomgr/support/checked.hpp"
#include "topomgr/support/names.hpp"

#include <algorithm>

namespace topomgr {
namespace {
class Fabric final : public Network {
public:
    explicit Fabric(std::shared_ptr<const Wiring> wiring)
        : owner_(std::move(wiring)), wiring_(*owner_), routing_(wiring_),
          levels_(switch_levels(wiring_, routing_.graph())), is_tree_(wiring_.axes.empty()) {
        if (is_tree_) {
            tree_ = tree_coordinates(wiring_, levels_);
        }
        index_hosts();
    }

    [[nodiscard]] std::string kind() const override { return wiring_.kind; }
    [[nodiscard]] NetworkShape shape() const override {
        return wiring_.kind == "dragonfly" ? NetworkShape::dragonfly : NetworkShape::irregular;
    }
    [[nodiscard]] const std::vector<Axis>& axes() const override {
        return is_tree_ ? tree_.axes : wiring_.axes;
    }
    [[nodiscard]] std::vector<std::string> assumptions() const override {
        std::vector<std::string> all = wiring_.assumptions;
        if (wiring_.spreads_traffic) {
            all.emplace_back("link loads assume minimal routes, with traffic spread evenly over them");
        } else if (!routing_.follows_tables()) {
            all.emplace_back("routes are shortest ones, picked by destination where there are several");
        }
        if (ids().adapter_count() > node_count()) {
            all.emplace_back(
                "a rank without an adapter of its own uses the nearest ones, in equal shares (--rails)");
        }
        return all;
    }
    [[nodiscard]] std::vector<Fact> facts() const override { return wiring_.facts; }

    [[nodiscard]] int node_count() const override { return static_cast<int>(wiring_.hosts.size()); }
    [[nodiscard]] std::string node_name(NodeId node) const override { return host(node).name; }
    [[nodiscard]] std::string node_location(NodeId node) const override { return host(node).location; }
    [[nodiscard]] std::optional<NodeId> find_node(std::string_view name) const override {
        if (const auto found = index_.find(name); found || wiring_.counts_host_links) {
            return found;
        }
        const auto on_router = first_host_on_.find(name);
        return on_router == first_host_on_.end() ? std::nullopt : std::optional(on_router->second);
    }
    [[nodiscard]] bool is_compute(NodeId node) const override { return host(node).compute; }
    [[nodiscard]] std::vector<int> coordinates(NodeId node) const override {
        return is_tree_ ? tree_.of_host[int(node)] : host(node).coordinates;
    }
    [[nodiscard]] int port(NodeId node) const override { return is_tree_ ? 0 : port_of_host_[int(node)]; }
    [[nodiscard]] int port_count() const override { return ports_; }
    [[nodiscard]] RouterId router_of(NodeId node) const override {
        return RouterId{host(node).adapters[0].at_switch};
    }
    [[nodiscard]] int island_of(NodeId node) const override {
        return routing_.graph().island_of(int(router_of(node)));
    }

    [[nodiscard]] int adapter_count(NodeId node) const override { return int(host(node).adapters.size()); }
    [[nodiscard]] std::string adapter_name(Port port) const override {
        return host(port.node).adapters[port.adapter].name;
    }
    [[nodiscard]] bool joins_rails() const override { return joins_rails_; }
    [[nodiscard]] std::vector<Link> injection_links() const override {
        const bool sits_on_routers = !wiring_.counts_host_links && !wiring_.cables.empty();
        return sits_on_routers ? std::vector(2, *link(LinkId{0})) : std::vector<Link>();
    }

    [[nodiscard]] int router_count() const override { return static_cast<int>(wiring_.switches.size()); }
    [[nodiscard]] std::string router_name(RouterId id) const override {
        return wiring_.switches[int(id)].name;
    }
    [[nodiscard]] bool is_assumed(RouterId id) const override { return wiring_.switches[int(id)].assumed; }

    [[nodiscard]] int link_count() const override {
        return int(ids().uplink(wiring_.counts_host_links ? ids().adapter_count() : 0));
    }
    [[nodiscard]] std::optional<Link> link(LinkId id) const override {
        const bool back = LinkIds::runs_back(id);
        const auto describe = [&](LinkEnd a, LinkEnd b, int port_a, int port_b, int level) {
            const Wiring::Speed& its = speed(id);
            return Link{back ? b : a,
                        back ? a : b,
                        its.bandwidth,
                        its.latency,
                        is_tree_ ? fmt::format("level{}", level + 1) : its.medium,
                        its.medium,
                        back ? port_b : port_a};
        };
        if (ids().joins_switches(id)) {
            const Wiring::Cable& cable = ids().cable_of(id);
            return describe(RouterId{cable.from}, RouterId{cable.to}, cable.from_port, cable.to_port,
                            std::max({levels_[cable.from], levels_[cable.to], 1}));
        }
        const int adapter = ids().adapter_of(id);
        const Wiring::Adapter& end = ids().adapter(adapter);
        return describe(ids().host_of(adapter), RouterId{end.at_switch}, end.port, end.switch_port, 0);
    }
    [[nodiscard]] double bandwidth(LinkId id) const override { return speed(id).bandwidth; }

    [[nodiscard]] int hops(NodeId from, NodeId to) const override { return routing_.hops(from, to); }
    void append_route(NodeId from, NodeId to, std::vector<LinkId>& links) const override {
        routing_.append_route({from}, {to}, links);
    }
    void append_port_route(Port from, Port to, std::vector<LinkId>& links) const override {
        routing_.append_route(from, to, links);
    }
    void append_shares(Port from, Port to, std::vector<LinkShare>& shares) const override {
        routing_.append_shares(from, to, shares);
    }
    void append_all_pairs(std::span<const PortRanks> senders, std::span<const PortRanks> receivers,
                          std::vector<LinkShare>& shares) const override {
        routing_.append_all_pairs(senders, receivers, shares);
    }
    [[nodiscard]] Metric compile_metric(std::span<const NodeId> nodes) const override {
        return compile_fabric_metric(*this, routing_, nodes, is_tree_ || shape() == NetworkShape::dragonfly);
    }

private:
    [[nodiscard]] const Wiring::Host& host(NodeId node) const { return wiring_.hosts[int(node)]; }
    [[nodiscard]] const LinkIds& ids() const { return routing_.ids(); }
    [[nodiscard]] const Wiring::Speed& speed(LinkId id) const {
        return ids().joins_switches(id) ? ids().cable_of(id).speed
                                        : ids().adapter(ids().adapter_of(id)).speed;
    }

    void index_hosts() {
        std::unordered_map<std::size_t, int> hosts_in_cell;
        index_.reserve(wiring_.hosts.size());
        for (int node = 0; node < node_count(); ++node) {
            const Wiring::Host& each = wiring_.hosts[node];
            index_.add(each.name, NodeId{node});
            for (const Wiring::Adapter& adapter : each.adapters) {
                joins_rails_ &= routing_.graph().island_of(adapter.at_switch) == island_of(NodeId{node});
            }
            if (!each.location.empty()) {
                index_.add(each.location, NodeId{node});
            }
            if (!wiring_.counts_host_links) {
                first_host_on_.emplace(wiring_.switches[each.adapters[0].at_switch].name, NodeId{node});
            }
            if (!is_tree_) {
                port_of_host_.push_back(hosts_in_cell[cell_of(axes(), each.coordinates, each.name)]++);
                ports_ = std::max(ports_, port_of_host_.back() + 1);
            }
        }
    }

    std::shared_ptr<const Wiring> owner_;
    const Wiring& wiring_;
    Routing routing_;
    std::vector<int> levels_;
    /// Its coordinates come from the hierarchy of switches.
    bool is_tree_;
    TreeCoordinates tree_;
    HostIndex index_;
    /// Where hosts sit on routers, a router's name stands for its first host.
    std::unordered_map<std::string_view, NodeId> first_host_on_;
    std::vector<int> port_of_host_;
    int ports_ = 1;
    bool joins_rails_ = true;
};

void require_sound(const Wiring& wiring) {
    std::int64_t places = 1;
    for (const Axis& axis : wiring.axes) {
        places = within_limit(places * axis.extent, INT32_MAX, "places on the axes");
    }
    if (wiring.hosts.empty()) {
        fail("no host is attached to a switch");
    }
    within_limit(std::ssize(wiring.switches), fabric_limits::switches, "switches");
    within_limit(std::ssize(wiring.cables), fabric_limits::cables, "cables");
    for (const Wiring::Switch& each : wiring.switches) {
        require_plain_name(each.name);
    }
    std::int64_t adapters = 0;
    for (const Wiring::Host& host : wiring.hosts) {
        if (std::ssize(host.adapters) > fabric_limits::adapters_per_host) {
            fail("too many adapters on {}: the limit is {}", quoted(host.name),
                 fabric_limits::adapters_per_host);
        }
        adapters = within_limit(adapters + std::ssize(host.adapters), fabric_limits::adapters, "hosts");
        for (const Wiring::Adapter& adapter : host.adapters) {
            require_plain_name(adapter.name);
        }
    }
}
} // namespace

std::shared_ptr<const Network> make_fabric(std::shared_ptr<const Wiring> wiring) {
    require_sound(*wiring);
    return std::make_shared<Fabric>(std::move(wiring));
}
} // namespace topomgr
