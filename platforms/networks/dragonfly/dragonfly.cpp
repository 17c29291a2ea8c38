#include "platforms/networks/dragonfly/dragonfly.hpp"

#include "platforms/networks/base/class_metric.hpp"
#include "platforms/networks/base/regular_network.hpp"
#include "platforms/networks/base/spec_names.hpp"
#include "platforms/networks/base/spec_speeds.hpp"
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
          global_links_(spec.positive_per_axis("global", 1, 1)[0]) {
        within_limit(std::int64_t{routers_} * links_per_router() + std::int64_t{groups_} * groups_,
                     limits::links, "links");
    }

    [[nodiscard]] std::string kind() const override { return "dragonfly"; }
    [[nodiscard]] NetworkShape shape() const override { return NetworkShape::dragonfly; }
    [[nodiscard]] const std::vector<Axis>& axes() const override { return axes_; }
    [[nodiscard]] std::vector<std::string> assumptions() const override {
        std::vector<std::string> all{
            "link loads assume minimal routes, with traffic spread evenly over them",
            "nodes sit on their routers with no link to limit them (--model injection_bandwidth=)"};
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

    [[nodiscard]] int router_count() const override { return routers_ + (groups_ > 1 ? groups_ : 0); }
    [[nodiscard]] bool is_assumed(RouterId id) const override { return int(id) >= routers_; }
    [[nodiscard]] std::string router_name(RouterId id) const override {
        const Place at = place(id);
        return is_assumed(id) ? fmt::format("group{}-gateway", int(id) - routers_)
                              : fmt::format("({},{},{})", at.group, at.chassis, at.slot);
    }

    [[nodiscard]] int link_count() const override { return int(global_link(groups_, 0)); }
    [[nodiscard]] std::optional<Link> link(LinkId id) const override {
        const auto join = [&](RouterId from, RouterId to, int rank, double links, const char* medium) {
            const double speed = links * bandwidth_[rank] * gigabytes_per_second;
            return from == to ? std::nullopt
                              : std::optional(Link{from, to, speed, latency_[rank] * nanoseconds,
                                                   axes_[2 - rank].name, medium});
        };
        if (const int pair = int(id) - int(global_link(0, 0)); pair >= 0) {
            const double links = global_links_ * chassis_ * slots_ / std::max(groups_ - 1, 1);
            return join(gateway(pair / groups_), gateway(pair % groups_), 2, links, "global");
        }
        const RouterId owner{int(id) / links_per_router()};
        const int index = int(id) % links_per_router();
        const Place at = place(owner);
        if (index < slots_) {
            return join(owner, router({at.group, at.chassis, index}), 0, 1, "backplane");
        }
        if (index < slots_ + chassis_) {
            return join(owner, router({at.group, index - slots_, at.slot}), 1, 1, "cable");
        }
        // Every local link of the router leads to some of the group's global links.
        const RouterId far = groups_ > 1 ? gateway(at.group) : owner;
        const double links = std::max(slots_ - 1 + (chassis_ - 1) * bandwidth_[1] / bandwidth_[0], 1.0);
        return index == slots_ + chassis_ ? join(owner, far, 0, links, "local")
                                          : join(far, owner, 0, links, "local");
    }

    [[nodiscard]] int hops(NodeId from, NodeId to) const override {
        return distance(place(router_of(from)), place(router_of(to)));
    }

    void append_route(NodeId from, NodeId to, std::vector<LinkId>& links) const override {
        const Place a = place(router_of(from));
        const Place b = place(router_of(to));
        if (a.group != b.group) {
            links.insert(links.end(), {owned_link(a, slots_ + chassis_), global_link(a.group, b.group),
                                       owned_link(b, slots_ + chassis_ + 1)});
            return;
        }
        if (a.slot != b.slot) {
            links.push_back(owned_link(a, b.slot));
        }
        if (a.chassis != b.chassis) {
            links.push_back(owned_link({a.group, a.chassis, b.slot}, slots_ + b.chassis));
        }
    }

    void append_loads(NodeId from, NodeId to, std::int64_t bytes,
                      std::vector<LinkBytes>& loads) const override {
        const Place a = place(router_of(from));
        const Place b = place(router_of(to));
        const std::int64_t chassis_first = distance(a, b) == 2 ? bytes / 2 : 0;
        Network::append_loads(from, to, bytes - chassis_first, loads);
        if (chassis_first > 0) {
            loads.push_back({owned_link(a, slots_ + b.chassis), chassis_first});
            loads.push_back({owned_link({a.group, b.chassis, a.slot}, b.slot), chassis_first});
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
    static int distance(Place a, Place b) {
        return a.group != b.group ? 3 : int(a.chassis != b.chassis) + int(a.slot != b.slot);
    }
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
