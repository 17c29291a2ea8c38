#include "platforms/networks/fat_tree/fat_tree.hpp"

#include "platforms/networks/base/host_index.hpp"
#include "platforms/networks/base/spec_names.hpp"
#include "platforms/networks/base/spec_speeds.hpp"
#include "platforms/networks/base/tally.hpp"
#include "topomgr/support/checked.hpp"
#include "topomgr/support/limits.hpp"
#include "topomgr/support/spec.hpp"

#include <algorithm>
#include <unordered_set>

namespace topomgr {
namespace {
/// Joins the elements of one level to the switches above them.
struct Level {
    /// Of a switch above.
    int children = 1;
    /// Of an element below.
    int parents = 1;
    /// Between a child and each parent.
    int cables = 1;
    double bandwidth = default_gigabytes_per_second * gigabytes_per_second;
    double latency = default_nanoseconds * nanoseconds;
    /// The metric between nodes whose routes turn here.
    int distance = 2;
    /// Under adaptive routing, an element's up-ports are one link of so many cables, and all switches that
    /// they lead to act as one. Otherwise 0.
    int pooled = 0;
};

struct TreeOptions {
    /// Of the last hosts' places, those from this on are empty.
    int nodes = INT32_MAX;
    /// Consecutive hosts whose GPUs share NVLink switches.
    int domain = 1;
};

/// A parallel-port generalised fat-tree, routed D-mod-k. Hosts are level 0.
///
/// An element of level l is the pair (subtree, copy): which of the level's subtrees it tops, and which of
/// that subtree's equivalent tops it is. Its index is subtree * copies(l) + copy. Each of its up-ports owns a
/// link upwards and, with the next id, the link back down.
class FatTree final : public Network {
public:
    FatTree(std::string kind, std::vector<Level> levels, TreeOptions options = {},
            std::vector<std::string> host_names = {})
        : kind_(std::move(kind)), levels_(std::move(levels)), options_(options),
          host_names_(std::move(host_names)) {
        for (const Level& level : levels_) {
            axes_.push_back({axis_name(axes_.size(), levels_.size()), level.children, false});
            hosts_below_.push_back(
                within_limit(std::int64_t{hosts_below_.back()} * level.children, limits::nodes, "nodes"));
            const std::int64_t copies = level.pooled > 0 ? 1 : std::int64_t{copies_.back()} * level.parents;
            copies_.push_back(within_limit(copies, limits::nodes, "switches"));
        }
        for (std::size_t level = 0; level < levels_.size(); ++level) {
            const int ports = within_limit(std::int64_t{levels_[level].parents} * levels_[level].cables,
                                           limits::nodes, "ports");
            first_link_.push_back(
                within_limit(first_link_.back() + 2 * elements(level) * ports, limits::links, "links"));
            first_router_.push_back(
                within_limit(first_router_.back() + elements(level + 1), limits::nodes, "switches"));
        }
        for (int node = 0; node < std::ssize(host_names_); ++node) {
            index_.add(host_names_[node], NodeId{node});
        }
    }

    [[nodiscard]] std::string kind() const override { return kind_; }
    [[nodiscard]] NetworkShape shape() const override { return NetworkShape::tree; }
    [[nodiscard]] const std::vector<Axis>& axes() const override { return axes_; }
    [[nodiscard]] std::vector<std::string> assumptions() const override {
        if (host_names_.empty()) {
            return {};
        }
        return {
            "no network is known, so the hosts are taken to share one switch (--machine or TOPOMGR_MACHINE)"};
    }

    [[nodiscard]] int node_count() const override { return std::min(hosts_below_.back(), options_.nodes); }
    [[nodiscard]] std::string node_name(NodeId node) const override {
        return host_names_.empty() ? std::to_string(int(node)) : host_names_[int(node)];
    }
    [[nodiscard]] std::optional<NodeId> find_node(std::string_view name) const override {
        if (!host_names_.empty()) {
            return index_.find(name);
        }
        const auto index = parse_index(name, node_count());
        return index ? std::optional(NodeId{*index}) : std::nullopt;
    }
    [[nodiscard]] std::vector<int> coordinates(NodeId node) const override {
        std::vector<int> digits(levels_.size());
        for (std::size_t level = 0; level < levels_.size(); ++level) {
            digits[level] = int(node) / hosts_below_[level] % levels_[level].children;
        }
        return digits;
    }
    [[nodiscard]] RouterId router_of(NodeId node) const override {
        return RouterId{int(node) / hosts_below_[1] * copies_[1]};
    }

    [[nodiscard]] int adapter_count(NodeId /*node*/) const override { return ports(0); }
    [[nodiscard]] bool joins_rails() const override { return copies_[1] == 1 || is_adaptive(); }
    [[nodiscard]] int domain_of(NodeId node) const override { return int(node) / options_.domain; }

    [[nodiscard]] int router_count() const override { return first_router_.back(); }
    [[nodiscard]] std::string router_name(RouterId router) const override {
        const std::size_t level = range_of(first_router_, int(router));
        return fmt::format("switch{}.{}", level + 1, int(router) - first_router_[level]);
    }

    [[nodiscard]] int link_count() const override { return first_link_.back(); }
    [[nodiscard]] std::optional<Link> link(LinkId id) const override {
        const std::size_t index = range_of(first_link_, int(id));
        const Level& level = levels_[index];
        const int cable = (int(id) - first_link_[index]) / 2;
        const int element = cable / (level.parents * level.cables);
        const int subtree = element / copies_[index];
        if (std::int64_t{subtree} * hosts_below_[index] >= node_count()) {
            return std::nullopt;
        }
        const int copy = copy_above(index, element % copies_[index], cable);
        LinkEnd from = index == 0 ? LinkEnd(NodeId{element}) : RouterId{first_router_[index - 1] + element};
        LinkEnd to = RouterId{first_router_[index] + subtree / level.children * copies_[index + 1] + copy};
        if (int(id) % 2 == 1) {
            std::swap(from, to);
        }
        Link link{from, to, bandwidth(id), level.latency, fmt::format("level{}", index + 1), "cable"};
        link.cables = std::max(level.pooled, 1);
        return link;
    }
    [[nodiscard]] double bandwidth(LinkId id) const override {
        const Level& level = levels_[range_of(first_link_, int(id))];
        return level.bandwidth * std::max(level.pooled, 1);
    }

    [[nodiscard]] int hops(NodeId from, NodeId to) const override {
        int level = 0;
        while (int(from) / hosts_below_[level] != int(to) / hosts_below_[level]) {
            ++level;
        }
        return 2 * level;
    }

    void append_route(NodeId from, NodeId to, std::vector<LinkId>& links) const override {
        append_port_route({from}, {to}, links);
    }
    void append_port_route(Port from, Port to, std::vector<LinkId>& links) const override {
        if (from.node == to.node) {
            return;
        }
        Climb up = climb_from(from, to.node);
        Climb down = climb_from(joins_rails() ? to : Port{to.node, from.adapter}, to.node);
        const auto first = std::ssize(links);
        for (std::size_t level = 0; level < levels_.size() && up.element != down.element; ++level) {
            const LinkId descent{int(step_up(level, down)) + 1};
            links.insert(links.begin() + first + std::ptrdiff_t(level), {step_up(level, up), descent});
        }
    }
    /// A climb depends on the other end only through the destination's choices, and below the level at which
    /// they meet, all others are outside. So each link's load is a product of two counts.
    void append_all_pairs(std::span<const PortRanks> senders, std::span<const PortRanks> receivers,
                          std::vector<LinkShare>& shares) const override {
        if (ports(0) > 1 && !(is_adaptive() && ports(0) == copies_[1] && are_on_rails(senders, receivers))) {
            Network::append_all_pairs(senders, receivers, shares);
            return;
        }
        is_adaptive() ? append_pooled_pairs(senders, receivers, shares)
                      : append_routed_pairs(senders, receivers, shares);
    }

    [[nodiscard]] Metric compile_metric(std::span<const NodeId> nodes) const override {
        TreeMetric metric;
        for (const Level& level : levels_) {
            metric.level_distances.push_back(level.distance);
        }
        metric.groups.reserve(nodes.size() * levels_.size());
        for (const NodeId node : nodes) {
            for (std::size_t level = 0; level < levels_.size(); ++level) {
                metric.groups.push_back(int(node) / hosts_below_[level]);
            }
        }
        return metric;
    }

private:
    /// A route's way up from one of its ends. The way down mirrors the destination's.
    struct Climb {
        int element;
        /// The up-ports still to take, as digits, lowest level first.
        std::int64_t choices;
    };

    [[nodiscard]] int ports(std::size_t level) const {
        return levels_[level].parents * levels_[level].cables;
    }
    [[nodiscard]] bool is_adaptive() const { return levels_.back().pooled > 0; }
    [[nodiscard]] int copy_above(std::size_t level, int copy, int port) const {
        return levels_[level].pooled > 0 ? 0 : copy + copies_[level] * (port % levels_[level].parents);
    }
    /// The destination picks each up-port but a given adapter.
    [[nodiscard]] Climb climb_from(Port end, NodeId destination) const {
        const int picked = int(destination) % ports(0);
        return {int(end.node),
                int(destination) + (end.adapter == Port::any_adapter ? 0 : end.adapter - picked)};
    }
    LinkId step_up(std::size_t level, Climb& climb) const {
        const int port = static_cast<int>(climb.choices % ports(level));
        const LinkId link{first_link_[level] + 2 * (climb.element * ports(level) + port)};
        climb = {climb.element / copies_[level] / levels_[level].children * copies_[level + 1] +
                     copy_above(level, climb.element % copies_[level], port),
                 climb.choices / ports(level)};
        return link;
    }

    static bool are_on_rails(std::span<const PortRanks> senders, std::span<const PortRanks> receivers) {
        const auto has_adapter = [](const PortRanks& end) { return end.port.adapter != Port::any_adapter; };
        return std::ranges::all_of(senders, has_adapter) && std::ranges::all_of(receivers, has_adapter);
    }
    /// Each port has one way up, and a link carries what passes between those below it and all others.
    void append_pooled_pairs(std::span<const PortRanks> senders, std::span<const PortRanks> receivers,
                             std::vector<LinkShare>& shares) const {
        const int rails = ports(0);
        std::vector<Tally> below = tally(senders, receivers, [&](Port port) {
            return std::int64_t{int(port.node)} * rails + std::max(port.adapter, 0);
        });
        const Tally all = total_of(below);
        std::vector<Tally> above;
        // Pairs on one node use no link, whatever their rails.
        for_each_run(below, rails, [&](std::span<const Tally> run, const Tally& node) {
            for (const Tally& each : run) {
                Climb climb{int(node.key), each.key % rails};
                const LinkId up = step_up(0, climb);
                append_both(up, each.senders * (all.receivers - node.receivers),
                            each.receivers * (all.senders - node.senders), shares);
                if (levels_.size() > 1) {
                    above.push_back({climb.element, each.senders, each.receivers});
                    const LinkId next = step_up(1, climb);
                    shares.push_back({next, -each.senders * (node.receivers - each.receivers)});
                    shares.push_back(
                        {LinkId{int(next) + 1}, -each.receivers * (node.senders - each.senders)});
                }
            }
        });
        for (std::size_t level = 1; level < levels_.size(); ++level) {
            merge_tallies(above);
            for (Tally& each : above) {
                Climb climb{int(each.key), 0};
                append_both(step_up(level, climb), each.senders * (all.receivers - each.receivers),
                            each.receivers * (all.senders - each.senders), shares);
                each.key = climb.element;
            }
        }
    }
    /// For hosts with one port.
    void append_routed_pairs(std::span<const PortRanks> senders, std::span<const PortRanks> receivers,
                             std::vector<LinkShare>& shares) const {
        std::int64_t ways = 1;
        for (std::size_t level = 0; level < levels_.size(); ++level) {
            ways = std::min<std::int64_t>(ways * ports(level), hosts_below_.back());
            const auto way_of = [&](Port port) { return int(port.node) % ways; };
            const std::vector<Tally> everywhere = tally({}, receivers, way_of);
            const std::vector<Tally> by_subtree = tally(senders, receivers, [&](Port port) {
                return int(port.node) / hosts_below_[level] * ways + way_of(port);
            });
            const double all_senders = total_of(by_subtree).senders;
            for_each_run(by_subtree, ways, [&](std::span<const Tally> run, const Tally& subtree) {
                auto own = run.begin();
                for (const Tally& way : everywhere) {
                    own = std::find_if(own, run.end(),
                                       [&](const Tally& each) { return each.key % ways >= way.key; });
                    const double inside = own != run.end() && own->key % ways == way.key ? own->receivers : 0;
                    Climb climb{int(subtree.key) * hosts_below_[level], way.key};
                    for (std::size_t lower = 0; lower < level; ++lower) {
                        step_up(lower, climb);
                    }
                    append_both(step_up(level, climb), subtree.senders * (way.receivers - inside),
                                inside * (all_senders - subtree.senders), shares);
                }
            });
        }
    }
    static void append_both(LinkId uplink, double up, double down, std::vector<LinkShare>& shares) {
        append_if_used(uplink, up, shares);
        append_if_used(LinkId{int(uplink) + 1}, down, shares);
    }

    static std::size_t range_of(const std::vector<int>& firsts, int id) {
        return std::upper_bound(firsts.begin(), firsts.end(), id) - firsts.begin() - 1;
    }
    [[nodiscard]] std::int64_t elements(std::size_t level) const {
        return std::int64_t{hosts_below_.back() / hosts_below_[level]} * copies_[level];
    }

    std::string kind_;
    std::vector<Level> levels_;
    TreeOptions options_;
    std::vector<std::string> host_names_;
    HostIndex index_;
    std::vector<Axis> axes_;
    std::vector<int> hosts_below_{1};
    std::vector<int> copies_{1};
    std::vector<int> first_link_{0};
    /// Entry l is the first switch of level l + 1.
    std::vector<int> first_router_{0};
};

std::vector<Level> read_levels(const std::vector<int>& children, Spec& spec) {
    const std::size_t count = children.size();
    const std::vector<double> bandwidth = read_bandwidths(spec, count, default_gigabytes_per_second);
    const std::vector<double> latency = spec.per_axis("latency", count, default_nanoseconds);
    std::vector<Level> levels(count);
    for (std::size_t level = 0; level < count; ++level) {
        levels[level].children = children[level];
        levels[level].bandwidth = bandwidth[level] * gigabytes_per_second;
        levels[level].latency = latency[level] * nanoseconds;
        levels[level].distance = 2 * static_cast<int>(level + 1);
    }
    return levels;
}

void assign(std::vector<Level>& levels, int Level::*field, const std::vector<int>& values, const char* what) {
    if (values.size() != levels.size()) {
        fail("{} levels need {} {}, found {}", levels.size(), levels.size(), what, values.size());
    }
    for (std::size_t level = 0; level < levels.size(); ++level) {
        levels[level].*field = values[level];
    }
}

std::vector<Level> read_simgrid_form(Spec& spec) {
    const std::vector<std::string_view> parts = split(spec.shape(), ';');
    const std::vector<int> children = parts.size() == 4 ? parse_extents(parts[1], ',') : std::vector<int>{};
    if (children.empty() || to_integer(parts[0]) != std::ssize(children)) {
        fail("expected levels;children;parents;cables, as in 2;4,4;1,2;1,2");
    }
    std::vector<Level> levels = read_levels(children, spec);
    assign(levels, &Level::parents, parse_extents(parts[2], ','), "parent counts");
    assign(levels, &Level::cables, parse_extents(parts[3], ','), "cable counts");
    return levels;
}

std::vector<Level> read_short_form(Spec& spec) {
    std::vector<Level> levels = read_levels(parse_extents(spec.shape()), spec);
    for (std::size_t level = 1; level < levels.size(); ++level) {
        levels[level].parents = levels[level - 1].children;
    }
    if (const auto parents = spec.text("parents")) {
        assign(levels, &Level::parents, parse_extents(*parents), "parent counts");
    }
    if (const auto cables = spec.text("cables")) {
        assign(levels, &Level::cables, parse_extents(*cables), "cable counts");
    }
    return levels;
}

/// `nodes` and `racks` give the top level as many children as they need.
TreeOptions read_options(std::vector<Level>& levels, Spec& spec) {
    TreeOptions options;
    options.domain = static_cast<int>(spec.count("nvlink", 1));
    const std::int64_t in_racks = spec.count("racks", 0) * levels.front().children;
    if (const std::int64_t nodes = spec.count("nodes", in_racks); nodes > 0) {
        options.nodes = within_limit(nodes, limits::nodes, "nodes");
        levels.back().children = options.nodes;
        for (const Level& level : std::span(levels).first(levels.size() - 1)) {
            levels.back().children = (levels.back().children - 1) / level.children + 1;
        }
    }
    if (read_routing(spec, "fixed").value_or(false)) {
        // A pooled switch has the ports of all those that it stands for.
        std::int64_t switches = 1;
        for (Level& level : std::span(levels).subspan(1)) {
            const int ports =
                within_limit(std::int64_t{level.parents} * level.cables, limits::nodes, "ports");
            level.pooled = within_limit(switches * ports, limits::nodes, "ports");
            switches *= std::int64_t{level.parents} * (&level == &levels[1] ? levels[0].parents : 1);
            within_limit(switches, limits::nodes, "switches");
            level.parents = level.cables = 1;
        }
    }
    return options;
}
} // namespace

std::shared_ptr<const Network> make_fat_tree(std::string_view text) {
    Spec spec(text);
    std::vector<Level> levels =
        spec.shape().find(';') != std::string::npos ? read_simgrid_form(spec) : read_short_form(spec);
    const TreeOptions options = read_options(levels, spec);
    spec.require_all_read();
    return std::make_shared<FatTree>("fattree", std::move(levels), options);
}

std::shared_ptr<const Network> make_weighted_tree(std::string_view text) {
    Spec spec(text);
    const std::vector<std::string_view> parts = split(spec.shape(), '@');
    if (parts.size() > 2) {
        fail("expected sizes, '@' and a distance per level, as in 4x16x8@1,10,100");
    }
    std::vector<Level> levels = read_levels(parse_extents(parts[0]), spec);
    if (parts.size() == 2) {
        assign(levels, &Level::distance, parse_extents(parts[1], ','), "distances");
    }
    spec.require_all_read();
    return std::make_shared<FatTree>("tree", std::move(levels));
}

std::shared_ptr<const Network> make_single_switch(std::span<const std::string> hosts) {
    std::vector<std::string> distinct;
    std::unordered_set<std::string> seen;
    for (const std::string& host : hosts) {
        if (seen.insert(lower_case(host)).second) {
            distinct.push_back(host);
        }
    }
    if (distinct.empty()) {
        fail("name the machine with --machine, or at least its hosts with --hosts");
    }
    std::vector<Level> levels(1);
    levels[0].children = static_cast<int>(distinct.size());
    return std::make_shared<FatTree>("switch", std::move(levels), TreeOptions{}, std::move(distinct));
}
} // namespace topomgr
