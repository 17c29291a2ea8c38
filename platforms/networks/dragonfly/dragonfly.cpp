#include "platforms/networks/dragonfly/dragonfly.hpp"

#include "platforms/networks/base/class_metric.hpp"
#include "platforms/networks/base/regular_network.hpp"
#include "platforms/networks/base/spec_names.hpp"
#include "platforms/networks/base/spec_speeds.hpp"
#include "platforms/networks/base/tally.hpp"
#include "topomgr/support/checked.hpp"
#include "topomgr/support/limits.hpp"
#include "topomgr/support/spec.hpp"

#include <unordered_map>

namespace topomgr {
namespace {
struct Place {
    int group;
    int chassis;
    int slot;
};

/// The routers of a chassis are all joined, and so are those in the same slot of a group's chassis.
///
/// Which routers hold the global links is not known, so each group has an assumed *gateway* that stands for
/// them. A route between groups has three links: to the gateway, across, and on to the router.
/// Each router owns a link to every slot, one to every chassis, one up to the gateway and one back down. The
/// links between gateways come last.
///
/// In a Dragonfly+ the routers are leaves with no links to each other, and the gateway stands for the spines.
class Dragonfly final : public RegularNetwork {
public:
    Dragonfly(const std::vector<int>& extents, Spec& spec)
        : groups_(extents[0]), chassis_(extents[1]), slots_(extents[2]), ports_(extents[3]),
          nodes_(product_within_limit(extents, limits::nodes, "nodes")),
          routers_(nodes_ / ports_), axes_{{"group", groups_, false},
                                           {"chassis", chassis_, false},
                                           {"router", slots_, false}},
          bandwidth_(read_bandwidths(spec, 3, default_gigabytes_per_second)),
          latency_(spec.per_axis("latency", 3, default_nanoseconds)),
          global_links_(spec.positive_per_axis("global", 1, 1)[0]),
          cables_(spec.positive_per_axis("cables", 1, 1)[0]), spines_(int(spec.count("spines", 0))),
          adapters_(int(spec.count("adapters", 1, limits::adapters))),
          is_adaptive_(read_routing(spec, "minimal").value_or(true)) {
        if (spines_ > 0 && chassis_ > 1) {
            fail("with spines, a group has one chassis of leaves, as in dragonfly:20x1x18x10,spines=18");
        }
        within_limit(std::int64_t{routers_} * links_per_router() + std::int64_t{groups_} * groups_,
                     limits::links, "links");
    }

    [[nodiscard]] std::string kind() const override { return "dragonfly"; }
    [[nodiscard]] NetworkShape shape() const override { return NetworkShape::dragonfly; }
    [[nodiscard]] const std::vector<Axis>& axes() const override { return axes_; }
    [[nodiscard]] std::vector<std::string> assumptions() const override {
        std::vector<std::string> all{
            is_adaptive_
                ? "traffic is spread over the shortest routes, and takes longer ones where those are full"
                : "link loads assume minimal routes, with traffic spread evenly over them"};
        if (groups_ > 1) {
            all.emplace_back("the global links are not known, so the 3 hops between groups are an estimate");
        }
        return all;
    }

    [[nodiscard]] int node_count() const override { return nodes_; }
    [[nodiscard]] std::string node_name(NodeId node) const override { return std::to_string(int(node)); }
    [[nodiscard]] std::optional<NodeId> find_node(std::string_view name) const override {
        const auto index = parse_index(name, nodes_);
        return index ? std::optional(NodeId{*index}) : std::nullopt;
    }
    [[nodiscard]] std::vector<int> coordinates(NodeId node) const override {
        const Place at = place(router_of(node));
        return {at.group, at.chassis, at.slot};
    }
    [[nodiscard]] NodeId first_node_at(std::span<const int> at) const override {
        return NodeId{int(router({at[0], at[1], at[2]})) * ports_};
    }
    [[nodiscard]] int port(NodeId node) const override { return int(node) % ports_; }
    [[nodiscard]] int port_count() const override { return ports_; }
    [[nodiscard]] RouterId router_of(NodeId node) const override { return RouterId{int(node) / ports_}; }

    [[nodiscard]] int router_count() const override { return routers_ + (has_gateways() ? groups_ : 0); }
    [[nodiscard]] bool is_assumed(RouterId id) const override { return int(id) >= routers_; }
    [[nodiscard]] std::string router_name(RouterId id) const override {
        const Place at = place(id);
        return is_assumed(id)
                   ? fmt::format("group{}-{}", int(id) - routers_, spines_ > 0 ? "spines" : "gateway")
                   : fmt::format("({},{},{})", at.group, at.chassis, at.slot);
    }

    [[nodiscard]] int link_count() const override { return int(global_link(groups_, 0)); }
    [[nodiscard]] std::optional<Link> link(LinkId id) const override {
        if (const int pair = int(id) - int(global_link(0, 0)); pair >= 0) {
            const double cables = global_links_ * chassis_ * slots_ / std::max(groups_ - 1, 1);
            return if_real(join(gateway(pair / groups_), gateway(pair % groups_), 2, cables, "global"));
        }
        const RouterId owner{int(id) / links_per_router()};
        const int index = int(id) % links_per_router();
        const Place at = place(owner);
        if (index >= slots_ + chassis_) {
            const RouterId far = has_gateways() ? gateway(at.group) : owner;
            return if_real(index == slots_ + chassis_ ? gateway_link(owner, far) : gateway_link(far, owner));
        }
        if (spines_ > 0) {
            return std::nullopt;
        }
        return if_real(index < slots_
                           ? join(owner, router({at.group, at.chassis, index}), 0, cables_, "backplane")
                           : join(owner, router({at.group, index - slots_, at.slot}), 1, cables_, "cable"));
    }
    [[nodiscard]] std::optional<Clique> clique_of(LinkId id) const override {
        const Place at = place(RouterId{int(id) / links_per_router()});
        const int index = int(id) % links_per_router();
        if (!is_adaptive_) {
            return std::nullopt;
        }
        if (id >= global_link(0, 0)) {
            return Clique{groups_, global_link(0, 0), groups_};
        }
        if (index < slots_) {
            return Clique{slots_, owned_link({at.group, at.chassis, 0}, 0), links_per_router()};
        }
        if (index < slots_ + chassis_) {
            return Clique{chassis_, owned_link({at.group, 0, at.slot}, slots_), slots_ * links_per_router()};
        }
        return std::nullopt;
    }
    [[nodiscard]] int adapter_count(NodeId /*node*/) const override { return adapters_; }
    [[nodiscard]] std::vector<Link> injection_links() const override {
        return {std::size_t(adapters_),
                join(RouterId{0}, RouterId{0}, 0, 1, spines_ > 0 ? "local" : "backplane")};
    }

    [[nodiscard]] int hops(NodeId from, NodeId to) const override {
        return distance(place(router_of(from)), place(router_of(to)));
    }
    void append_route(NodeId from, NodeId to, std::vector<LinkId>& links) const override {
        const Place a = place(router_of(from));
        const Place b = place(router_of(to));
        if (a.group != b.group) {
            links.insert(links.end(), {uplink(a), global_link(a.group, b.group), downlink(b)});
        } else if (spines_ > 0 && a.slot != b.slot) {
            links.insert(links.end(), {uplink(a), downlink(b)});
        } else {
            if (a.slot != b.slot) {
                links.push_back(owned_link(a, b.slot));
            }
            if (a.chassis != b.chassis) {
                links.push_back(owned_link({a.group, a.chassis, b.slot}, slots_ + b.chassis));
            }
        }
    }
    void append_shares(Port from, Port to, std::vector<LinkShare>& shares) const override {
        append_between(place(router_of(from.node)), place(router_of(to.node)), 1, shares);
    }
    void append_all_pairs(std::span<const PortRanks> senders, std::span<const PortRanks> receivers,
                          std::vector<LinkShare>& shares) const override {
        const auto routers = tally(senders, receivers, [&](Port port) { return int(router_of(port.node)); });
        const Tally all = total_of(routers);
        std::vector<Tally> groups;
        for_each_run(routers, std::int64_t{chassis_} * slots_, [&](std::span<const Tally> run, Tally group) {
            groups.push_back(group);
            for (const Tally& from : run) {
                const Place a = place(RouterId(from.key));
                append_if_used(uplink(a), from.senders * (all.receivers - group.receivers), shares);
                append_if_used(downlink(a), from.receivers * (all.senders - group.senders), shares);
                for (const Tally& to : run) {
                    append_between(a, place(RouterId(to.key)), from.senders * to.receivers, shares);
                }
            }
        });
        for (const Tally& from : groups) {
            for (const Tally& to : groups) {
                append_if_used(global_link(int(from.key), int(to.key)),
                               from.key != to.key ? from.senders * to.receivers : 0, shares);
            }
        }
    }

    [[nodiscard]] Metric compile_metric(std::span<const NodeId> nodes) const override {
        NodeClasses classes;
        classes.groupings.resize(2);
        std::unordered_map<RouterId, std::int32_t> class_of_router;
        std::vector<Place> places;
        const bool has_families = chassis_ == 1 || slots_ == 1;
        for (const NodeId node : nodes) {
            const auto [entry, is_new] = class_of_router.try_emplace(router_of(node), classes.count);
            classes.class_of_node.push_back(entry->second);
            if (is_new) {
                const Place& at = places.emplace_back(place(router_of(node)));
                classes.groupings[0].push_back(at.group * chassis_ + at.chassis);
                classes.groupings[1].push_back(at.group);
                ++classes.count;
                require_room_in_table(has_families ? 0 : places.size());
            }
        }
        if (has_families) {
            classes.family = classes.groupings[1];
        }
        classes.distance = [&](int a, int b) { return distance(places[a], places[b]); };
        return compile_classes(std::move(classes));
    }

private:
    static std::optional<Link> if_real(Link link) {
        return link.from == link.to ? std::nullopt : std::optional(std::move(link));
    }
    /// `rank` picks the speed: within a chassis, between chassis, or between groups.
    [[nodiscard]] Link join(RouterId from, RouterId to, int rank, double cables, const char* medium) const {
        Link link{from,
                  to,
                  cables * bandwidth_[rank] * gigabytes_per_second,
                  latency_[rank] * nanoseconds,
                  axes_[2 - rank].name,
                  medium};
        link.cables = cables;
        return link;
    }
    /// Every local link of a router leads to some of the group's global links. A message between groups may
    /// cross either kind, so it is never quicker than one within a group.
    [[nodiscard]] Link gateway_link(RouterId from, RouterId to) const {
        const double local = std::max(slots_ - 1 + (chassis_ - 1) * bandwidth_[1] / bandwidth_[0], 1.0);
        Link link = join(from, to, 0, cables_ * (spines_ > 0 ? spines_ : local), "local");
        if (chassis_ > 1) {
            link.cables *= std::max(bandwidth_[0] / bandwidth_[1], 1.0);
            link.latency = (latency_[0] + latency_[1]) / 2 * nanoseconds;
        }
        return link;
    }
    void append_between(Place a, Place b, double share, std::vector<LinkShare>& shares) const {
        if (a.group != b.group || (spines_ > 0 && a.slot != b.slot)) {
            append_if_used(uplink(a), share, shares);
            append_if_used(global_link(a.group, b.group), a.group != b.group ? share : 0, shares);
            append_if_used(downlink(b), share, shares);
        } else if (a.slot != b.slot && a.chassis != b.chassis) {
            for (const LinkId id : {owned_link(a, b.slot), owned_link(a, slots_ + b.chassis),
                                    owned_link({a.group, a.chassis, b.slot}, slots_ + b.chassis),
                                    owned_link({a.group, b.chassis, a.slot}, b.slot)}) {
                append_if_used(id, share / 2, shares);
            }
        } else if (a.slot != b.slot || a.chassis != b.chassis) {
            append_if_used(owned_link(a, a.slot != b.slot ? b.slot : slots_ + b.chassis), share, shares);
        }
    }
    [[nodiscard]] int distance(Place a, Place b) const {
        const int within = int(a.chassis != b.chassis) + int(a.slot != b.slot);
        return a.group != b.group ? 3 : spines_ > 0 ? 2 * within : within;
    }
    [[nodiscard]] bool has_gateways() const { return groups_ > 1 || spines_ > 0; }
    [[nodiscard]] LinkId uplink(Place at) const { return owned_link(at, slots_ + chassis_); }
    [[nodiscard]] LinkId downlink(Place at) const { return owned_link(at, slots_ + chassis_ + 1); }
    [[nodiscard]] Place place(RouterId id) const {
        return {int(id) / slots_ / chassis_, int(id) / slots_ % chassis_, int(id) % slots_};
    }
    [[nodiscard]] RouterId router(Place at) const {
        return RouterId{(at.group * chassis_ + at.chassis) * slots_ + at.slot};
    }
    [[nodiscard]] RouterId gateway(int group) const { return RouterId{routers_ + group}; }
    [[nodiscard]] int links_per_router() const { return slots_ + chassis_ + 2; }
    [[nodiscard]] LinkId owned_link(Place owner, int index) const {
        return LinkId{int(router(owner)) * links_per_router() + index};
    }
    [[nodiscard]] LinkId global_link(int from, int to) const {
        return LinkId{routers_ * links_per_router() + from * groups_ + to};
    }

    int groups_;
    int chassis_;
    int slots_;
    int ports_;
    int nodes_;
    int routers_;
    std::vector<Axis> axes_;
    std::vector<double> bandwidth_;
    std::vector<double> latency_;
    double global_links_;
    double cables_;
    int spines_;
    int adapters_;
    bool is_adaptive_;
};
} // namespace

std::shared_ptr<const Network> make_dragonfly(std::string_view text) {
    Spec spec(text);
    std::vector<int> extents = parse_extents(spec.shape());
    if (extents.size() == 3) {
        extents.push_back(1);
    }
    if (extents.size() != 4) {
        fail("expected groups x chassis x routers x nodes, as in dragonfly:9x6x16x4, or else "
             "dragonfly:aries or dragonfly:slingshot");
    }
    auto network = std::make_shared<Dragonfly>(extents, spec);
    spec.require_all_read();
    return network;
}
} // namespace topomgr
