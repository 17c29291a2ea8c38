#include "platforms/fabric/fabric.hpp"

#include "platforms/class_metric.hpp"
#include "platforms/fabric/hierarchy.hpp"
#include "platforms/host_index.hpp"
#include "platforms/node_listing.hpp"
#include "topomgr/detail/checked.hpp"
#include "topomgr/limits.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace topomgr {
namespace {
using Arc = SwitchGraph::Arc;

/// Part `index` of `bytes` cut into `parts`. The odd bytes go to the parts from `turn` on.
std::int64_t share(std::int64_t bytes, std::int64_t parts, std::int64_t index, std::int64_t turn) {
    return bytes / parts + ((index + parts - turn % parts) % parts < bytes % parts ? 1 : 0);
}

/// Gives the same number to equal keys, counting from 0.
class Numbering {
public:
    int operator()(std::vector<int> key) {
        return numbers_.try_emplace(std::move(key), static_cast<int>(numbers_.size())).first->second;
    }

private:
    std::map<std::vector<int>, int> numbers_;
};

/// After the links of the cables between switches come those of the adapters, host by host: up, then down.
class Fabric final : public Network {
public:
    explicit Fabric(Wiring wiring)
        : wiring_(std::move(wiring)), graph_(wiring_), levels_(switch_levels(wiring_, graph_)),
          is_tree_(wiring_.axes.empty()) {
        if (is_tree_) {
            assign_tree_coordinates(wiring_, levels_);
        }
        index_hosts();
        within_limit(2 * (std::ssize(wiring_.cables) + std::ssize(host_of_adapter_)), limits::links, "links");
        if (std::ranges::any_of(wiring_.switches, [](const auto& at) { return !at.forwarding.empty(); })) {
            index_ports();
        }
    }

    [[nodiscard]] std::string kind() const override { return wiring_.kind; }
    [[nodiscard]] const std::vector<Axis>& axes() const override { return wiring_.axes; }
    [[nodiscard]] std::vector<std::string> assumptions() const override {
        std::vector<std::string> all = wiring_.assumptions;
        if (wiring_.spreads_traffic) {
            all.emplace_back("link loads assume minimal routes, with traffic spread evenly over them");
        } else if (link_at_port_.empty()) {
            all.emplace_back("routes are shortest ones, picked by destination where there are several");
        }
        if (host_of_adapter_.size() > wiring_.hosts.size()) {
            all.emplace_back("hosts with several adapters use the nearest ones, in equal shares (--rails)");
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
        const auto on_that_router = std::ranges::find(wiring_.hosts, name, [&](const Wiring::Host& each) {
            return std::string_view(wiring_.switches[each.adapters[0].at_switch].name);
        });
        return on_that_router == wiring_.hosts.end()
                   ? std::nullopt
                   : std::optional(NodeId{static_cast<int>(on_that_router - wiring_.hosts.begin())});
    }
    [[nodiscard]] bool is_compute(NodeId node) const override { return host(node).compute; }
    [[nodiscard]] std::vector<int> coordinates(NodeId node) const override { return host(node).coordinates; }
    [[nodiscard]] int port(NodeId node) const override { return is_tree_ ? 0 : port_of_host_[int(node)]; }
    [[nodiscard]] int port_count() const override { return ports_; }
    [[nodiscard]] RouterId router_of(NodeId node) const override {
        return RouterId{host(node).adapters[0].at_switch};
    }
    [[nodiscard]] int island_of(NodeId node) const override { return graph_.island_of(int(router_of(node))); }

    [[nodiscard]] int router_count() const override { return static_cast<int>(wiring_.switches.size()); }
    [[nodiscard]] std::string router_name(RouterId id) const override {
        return wiring_.switches[int(id)].name;
    }
    [[nodiscard]] bool is_assumed(RouterId id) const override { return wiring_.switches[int(id)].assumed; }

    [[nodiscard]] int link_count() const override {
        return wiring_.counts_host_links ? int(uplink(first_adapter_.back())) : int(uplink(0));
    }
    [[nodiscard]] std::optional<Link> link(LinkId id) const override {
        const bool back = int(id) % 2 == 1;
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
        if (id < uplink(0)) {
            const Wiring::Cable& cable = wiring_.cables[int(id) / 2];
            return describe(RouterId{cable.from}, RouterId{cable.to}, cable.from_port, cable.to_port,
                            std::max({levels_[cable.from], levels_[cable.to], 1}));
        }
        const Wiring::Adapter& end = adapter(adapter_of(id));
        return describe(host_of_adapter_[adapter_of(id)], RouterId{end.at_switch}, end.port, end.switch_port,
                        0);
    }
    [[nodiscard]] double bandwidth(LinkId id) const override { return speed(id).bandwidth; }

    [[nodiscard]] int hops(NodeId from, NodeId to) const override {
        if (from == to || link_at_port_.empty()) {
            return from == to ? 0 : switch_distance(from, to) + host_hops();
        }
        thread_local std::vector<LinkId> route;
        route.clear();
        append_route(from, to, route);
        return static_cast<int>(route.size());
    }

    void append_route(NodeId from, NodeId to, std::vector<LinkId>& links) const override {
        if (from != to) {
            const auto [out, in] = nearest_adapters(from, to).front();
            follow(out, in, [&](LinkId id) { links.push_back(id); });
        }
    }

    void append_loads(NodeId from, NodeId to, std::int64_t bytes,
                      std::vector<LinkBytes>& loads) const override {
        if (from == to) {
            return;
        }
        const auto& rails = nearest_adapters(from, to);
        for (int rail = 0; rail < std::ssize(rails); ++rail) {
            const auto [out, in] = rails[rail];
            const std::int64_t part = share(bytes, std::ssize(rails), rail, 0);
            if (wiring_.spreads_traffic && link_at_port_.empty()) {
                spread(out, in, part, loads);
            } else if (part > 0) {
                follow(out, in, [&](LinkId id) { loads.push_back({id, part}); });
            }
        }
    }

    [[nodiscard]] Metric compile_metric(std::span<const NodeId> nodes) const override {
        NodeClasses classes;
        std::vector<NodeId> members;
        const auto classify = [&](const auto& key_of) {
            Numbering number;
            std::vector<std::int32_t> class_of(nodes.size());
            std::vector<NodeId> firsts;
            for (std::size_t node = 0; node < nodes.size(); ++node) {
                class_of[node] = number(key_of(node));
                if (class_of[node] == std::ssize(firsts)) {
                    firsts.push_back(nodes[node]);
                }
            }
            classes.class_of_node = std::move(class_of);
            members = std::move(firsts);
        };
        classify([&](std::size_t node) { return switches_of(nodes[node]); });
        if (link_at_port_.empty()) {
            classes.family = families(members);
            classes.distance = [&](int a, int b) { return hops(members[a], members[b]); };
        } else {
            // Tables may send the hosts of one leaf over routes of different lengths.
            classify([&](std::size_t node) {
                std::vector<int> key{classes.class_of_node[node]};
                for (const NodeId sender : members) {
                    key.push_back(std::max(hops(sender, nodes[node]), host_hops()));
                }
                return key;
            });
            classes.distance = [&](int a, int b) {
                return std::max(hops(members[a], members[b]), hops(members[b], members[a]));
            };
        }
        classes.count = static_cast<int>(members.size());
        classes.within = host_hops();
        classes.groupings = groupings(members);
        return compile_classes(std::move(classes));
    }

private:
    [[nodiscard]] const Wiring::Host& host(NodeId node) const { return wiring_.hosts[int(node)]; }
    [[nodiscard]] int host_hops() const { return wiring_.counts_host_links ? 2 : 0; }
    [[nodiscard]] const Wiring::Adapter& adapter(int id) const {
        const NodeId owner = host_of_adapter_[id];
        return host(owner).adapters[id - first_adapter_[int(owner)]];
    }
    [[nodiscard]] LinkId uplink(int id) const { return LinkId{2 * (int(wiring_.cables.size()) + id)}; }
    [[nodiscard]] LinkId downlink(int id) const { return LinkId{int(uplink(id)) + 1}; }
    [[nodiscard]] int adapter_of(LinkId id) const { return int(id) / 2 - int(wiring_.cables.size()); }
    [[nodiscard]] const Wiring::Speed& speed(LinkId id) const {
        return id < uplink(0) ? wiring_.cables[int(id) / 2].speed : adapter(adapter_of(id)).speed;
    }

    void index_hosts() {
        std::unordered_map<std::size_t, int> hosts_in_cell;
        index_.reserve(wiring_.hosts.size());
        for (int node = 0; node < node_count(); ++node) {
            const Wiring::Host& each = wiring_.hosts[node];
            index_.add(each.name, NodeId{node});
            if (!each.location.empty()) {
                index_.add(each.location, NodeId{node});
            }
            for (const Wiring::Adapter& end : each.adapters) {
                host_of_adapter_.push_back(NodeId{node});
                switch_of_adapter_.push_back(end.at_switch);
            }
            first_adapter_.push_back(static_cast<int>(host_of_adapter_.size()));
            if (!is_tree_) {
                port_of_host_.push_back(hosts_in_cell[cell_of(axes(), each.coordinates, each.name)]++);
                ports_ = std::max(ports_, port_of_host_.back() + 1);
            }
        }
    }

    void index_ports() {
        link_at_port_.resize(wiring_.switches.size());
        const auto plug = [&](int at, int number, LinkId id) {
            std::vector<int>& links = link_at_port_[at];
            links.resize(std::max<std::size_t>(links.size(), number + 1), -1);
            links[number] = int(id);
        };
        for (int id = 0; id < std::ssize(wiring_.cables); ++id) {
            plug(wiring_.cables[id].from, wiring_.cables[id].from_port, LinkId{2 * id});
            plug(wiring_.cables[id].to, wiring_.cables[id].to_port, LinkId{2 * id + 1});
        }
        for (int id = 0; id < first_adapter_.back(); ++id) {
            plug(adapter(id).at_switch, adapter(id).switch_port, downlink(id));
        }
    }

    [[noreturn]] void refuse_route(NodeId from, NodeId to, const std::string& cause) const {
        fail("no route from {} to {}: {}", quoted(node_name(from)), quoted(node_name(to)), cause);
    }

    /// Cables between the switches of their nearest adapters.
    [[nodiscard]] int switch_distance(NodeId from, NodeId to) const {
        int best = SwitchGraph::unreachable;
        for (int in = first_adapter_[int(to)]; in < first_adapter_[int(to) + 1]; ++in) {
            const auto distance = graph_.distance_to(switch_of_adapter_[in]);
            for (int out = first_adapter_[int(from)]; out < first_adapter_[int(from) + 1]; ++out) {
                best = std::min(best, distance(switch_of_adapter_[out]));
            }
        }
        if (best == SwitchGraph::unreachable) {
            refuse_route(from, to,
                         fmt::format("nothing joins their switches, {} and {}",
                                     quoted(router_name(router_of(from))),
                                     quoted(router_name(router_of(to)))));
        }
        return best;
    }

    /// Each of the sender's adapters that is nearest to the receiver, with the receiver's adapter for it: the
    /// one in the same position if that is as near. Valid until this thread's next call.
    [[nodiscard]] const std::vector<std::pair<int, int>>& nearest_adapters(NodeId from, NodeId to) const {
        thread_local std::vector<std::pair<int, int>> pairs;
        pairs.clear();
        const int best = switch_distance(from, to);
        const int choices = static_cast<int>(host(to).adapters.size());
        for (int position = 0; position < std::ssize(host(from).adapters); ++position) {
            const int out = first_adapter_[int(from)] + position;
            for (int step = 0; step < choices; ++step) {
                const int in = first_adapter_[int(to)] + (position + step) % choices;
                if (graph_.distance_to(switch_of_adapter_[in])(switch_of_adapter_[out]) == best) {
                    pairs.emplace_back(out, in);
                    break;
                }
            }
        }
        return pairs;
    }

    /// The arcs that lead one cable nearer. Valid until this thread's next call.
    [[nodiscard]] std::span<const Arc> arcs_towards(const SwitchGraph::DistanceTo& distance, int at) const {
        thread_local std::vector<Arc> nearer;
        const std::span<const Arc> all = graph_.arcs(at);
        nearer.resize(std::max(nearer.size(), all.size()));
        const int here = distance(at);
        std::size_t count = 0;
        for (const Arc arc : all) {
            nearer[count] = arc;
            count += distance(arc.to) < here ? 1 : 0;
        }
        return {nearer.data(), count};
    }

    template <class Visit>
    void follow(int out, int in, Visit visit) const {
        if (wiring_.counts_host_links) {
            visit(uplink(out));
        }
        const int goal = switch_of_adapter_[in];
        if (link_at_port_.empty()) {
            const auto distance = graph_.distance_to(goal);
            std::size_t choice = int(host_of_adapter_[in]);
            for (int at = switch_of_adapter_[out]; at != goal;) {
                const std::span<const Arc> nearer = arcs_towards(distance, at);
                visit(nearer[choice % nearer.size()].link);
                at = nearer[choice % nearer.size()].to;
                choice /= nearer.size();
            }
        } else {
            follow_tables(out, in, visit);
        }
        if (wiring_.counts_host_links) {
            visit(downlink(in));
        }
    }

    template <class Visit>
    void follow_tables(int out, int in, Visit& visit) const {
        const std::size_t address = adapter(in).address;
        int at = switch_of_adapter_[out];
        const auto refuse = [&](const std::string& cause) {
            refuse_route(host_of_adapter_[out], host_of_adapter_[in],
                         fmt::format("switch {} {}", quoted(wiring_.switches[at].name), cause));
        };
        for (std::size_t steps = 0; steps <= wiring_.switches.size(); ++steps) {
            const std::vector<std::uint8_t>& table = wiring_.switches[at].forwarding;
            if (address >= table.size() || table[address] == Wiring::no_port) {
                refuse(table.empty() ? "has no forwarding table"
                                     : fmt::format("has no entry for LID {}", address));
            }
            const std::size_t number = table[address];
            const int id = number < link_at_port_[at].size() ? link_at_port_[at][number] : -1;
            if (LinkId{id} == downlink(in)) {
                return;
            }
            if (id < 0 || LinkId{id} >= uplink(0)) {
                refuse(fmt::format("sends LID {} out of port {}, which does not lead there; are the tables "
                                   "and the topology from the same time?",
                                   address, number));
            }
            visit(LinkId{id});
            at = id % 2 == 0 ? wiring_.cables[id / 2].to : wiring_.cables[id / 2].from;
        }
        refuse(fmt::format("sends LID {} round a loop", address));
    }

    /// Every switch divides what reaches it evenly among its links that lead nearer.
    void spread(int out, int in, std::int64_t bytes, std::vector<LinkBytes>& loads) const {
        thread_local std::vector<std::int64_t> arriving;
        thread_local std::vector<int> reached;
        if (bytes <= 0) {
            return;
        }
        arriving.resize(std::max(arriving.size(), wiring_.switches.size()));
        reached.assign(1, switch_of_adapter_[out]);
        const auto distance = graph_.distance_to(switch_of_adapter_[in]);
        arriving[reached[0]] = bytes;
        for (std::size_t next = 0; next < reached.size(); ++next) {
            const std::int64_t held = std::exchange(arriving[reached[next]], 0);
            const std::span<const Arc> nearer = arcs_towards(distance, reached[next]);
            for (int index = 0; index < std::ssize(nearer); ++index) {
                if (const std::int64_t part = share(held, std::ssize(nearer), index, out + in); part > 0) {
                    if (arriving[nearer[index].to] == 0) {
                        reached.push_back(nearer[index].to);
                    }
                    arriving[nearer[index].to] += part;
                    loads.push_back({nearer[index].link, part});
                }
            }
        }
        if (wiring_.counts_host_links) {
            loads.insert(loads.end(), {{uplink(out), bytes}, {downlink(in), bytes}});
        }
    }

    [[nodiscard]] std::vector<int> switches_of(NodeId node) const {
        std::vector<int> found(switch_of_adapter_.begin() + first_adapter_[int(node)],
                               switch_of_adapter_.begin() + first_adapter_[int(node) + 1]);
        std::ranges::sort(found);
        found.erase(std::unique(found.begin(), found.end()), found.end());
        return found;
    }

    /// Classes are interchangeable if their switches are twins, and no other class has any of them.
    [[nodiscard]] std::vector<std::int32_t> families(const std::vector<NodeId>& members) const {
        std::vector<int> classes_on(wiring_.switches.size(), 0);
        for (const NodeId member : members) {
            for (const int at : switches_of(member)) {
                ++classes_on[at];
            }
        }
        Numbering number;
        std::vector<std::int32_t> family;
        for (const NodeId member : members) {
            std::vector<int> key = switches_of(member);
            for (int& at : key) {
                at = classes_on[at] == 1 ? graph_.twins_of(at) : -1 - int(member);
            }
            std::ranges::sort(key);
            family.push_back(number(std::move(key)));
        }
        return family;
    }

    /// A tree's coordinates grow coarser towards the last, and a dragonfly's towards the first.
    [[nodiscard]] std::vector<std::vector<std::int32_t>> groupings(const std::vector<NodeId>& members) const {
        std::vector<std::vector<std::int32_t>> all;
        for (std::ptrdiff_t fine = 1; fine < std::ssize(axes()) && (is_tree_ || kind() == "dragonfly");
             ++fine) {
            Numbering number;
            std::vector<std::int32_t>& grouping = all.emplace_back();
            for (const NodeId member : members) {
                const std::vector<int>& at = host(member).coordinates;
                grouping.push_back(
                    number({at.begin() + (is_tree_ ? fine : 0), at.end() - (is_tree_ ? 0 : fine)}));
            }
        }
        return all;
    }

    Wiring wiring_;
    SwitchGraph graph_;
    std::vector<int> levels_;
    /// Its coordinates come from the hierarchy of switches.
    bool is_tree_;
    HostIndex index_;
    std::vector<int> first_adapter_{0};
    std::vector<NodeId> host_of_adapter_;
    std::vector<int> switch_of_adapter_;
    std::vector<int> port_of_host_;
    int ports_ = 1;
    /// By switch and port, or -1. Empty without forwarding tables.
    std::vector<std::vector<int>> link_at_port_;
};
} // namespace

std::shared_ptr<const Network> make_fabric(Wiring wiring) {
    if (wiring.hosts.empty()) {
        fail("no host is attached to a switch");
    }
    return std::make_shared<Fabric>(std::move(wiring));
}
} // namespace topomgr
