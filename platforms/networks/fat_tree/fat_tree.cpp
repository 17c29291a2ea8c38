#include "platforms/networks/fat_tree/fat_tree.hpp"

#include "platforms/networks/base/host_index.hpp"
#include "platforms/networks/base/spec_names.hpp"
#include "platforms/networks/base/spec_speeds.hpp"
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
};

/// A parallel-port generalised fat-tree, routed D-mod-k. Hosts are level 0.
///
/// An element of level l is the pair (subtree, copy): which of the level's subtrees it tops, and which of
/// that subtree's equivalent tops it is. Its index is subtree * copies(l) + copy. Each of its up-ports owns a
/// link upwards and, with the next id, the link back down.
class FatTree final : public Network {
public:
    FatTree(std::string kind, std::vector<Level> levels, std::vector<std::string> host_names = {})
        : kind_(std::move(kind)), levels_(std::move(levels)), host_names_(std::move(host_names)) {
        for (const Level& level : levels_) {
            axes_.push_back({axis_name(axes_.size(), levels_.size()), level.children, false});
            hosts_below_.push_back(
                within_limit(std::int64_t{hosts_below_.back()} * level.children, limits::nodes, "nodes"));
            copies_.push_back(
                within_limit(std::int64_t{copies_.back()} * level.parents, limits::nodes, "switches"));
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

    [[nodiscard]] int node_count() const override { return hosts_below_.back(); }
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
        const int copy = element % copies_[index] + copies_[index] * (cable % level.parents);
        LinkEnd from = index == 0 ? LinkEnd(NodeId{element}) : RouterId{first_router_[index - 1] + element};
        LinkEnd to = RouterId{first_router_[index] + subtree / level.children * copies_[index + 1] + copy};
        if (int(id) % 2 == 1) {
            std::swap(from, to);
        }
        return Link{from, to, level.bandwidth, level.latency, fmt::format("level{}", index + 1), "cable"};
    }
    [[nodiscard]] double bandwidth(LinkId id) const override {
        return levels_[range_of(first_link_, int(id))].bandwidth;
    }

    [[nodiscard]] int hops(NodeId from, NodeId to) const override {
        int level = 0;
        while (int(from) / hosts_below_[level] != int(to) / hosts_below_[level]) {
            ++level;
        }
        return 2 * level;
    }

    /// The destination picks each up-port. The way down mirrors the climb that it would make to itself.
    void append_route(NodeId from, NodeId to, std::vector<LinkId>& links) const override {
        const std::size_t first = links.size();
        const int height = hops(from, to) / 2;
        links.resize(first + 2 * std::size_t(height));
        for (int level = 0, copy = 0, choices = int(to); level < height; ++level) {
            const int ports = levels_[level].parents * levels_[level].cables;
            const int port = choices % ports;
            const auto uplink = [&](NodeId below) {
                const int element = int(below) / hosts_below_[level] * copies_[level] + copy;
                return first_link_[level] + 2 * (element * ports + port);
            };
            links[first + level] = LinkId{uplink(from)};
            links[links.size() - 1 - level] = LinkId{uplink(to) + 1};
            copy += copies_[level] * (port % levels_[level].parents);
            choices /= ports;
        }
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
    static std::size_t range_of(const std::vector<int>& firsts, int id) {
        return std::upper_bound(firsts.begin(), firsts.end(), id) - firsts.begin() - 1;
    }
    [[nodiscard]] std::int64_t elements(std::size_t level) const {
        return std::int64_t{node_count() / hosts_below_[level]} * copies_[level];
    }

    std::string kind_;
    std::vector<Level> levels_;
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
} // namespace

std::shared_ptr<const Network> make_fat_tree(std::string_view text) {
    Spec spec(text);
    std::vector<Level> levels =
        spec.shape().find(';') != std::string::npos ? read_simgrid_form(spec) : read_short_form(spec);
    spec.require_all_read();
    return std::make_shared<FatTree>("fattree", std::move(levels));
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
    return std::make_shared<FatTree>("switch", std::move(levels), std::move(distinct));
}
} // namespace topomgr
