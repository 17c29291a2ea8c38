#include "mappers/inside/inside_node.hpp"

#include "mappers/inside/arrangement.hpp"
#include "topomgr/support/buckets.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace topomgr {
namespace {
using inside::Arrangement;
using inside::Item;
using inside::Zones;

/// The placement as it is given, which all nodes read at once.
struct Placement {
    const TaskGraph& graph;
    const Allocation& allocation;
    std::span<const char> pinned;
    bool launcher_slots_only;
    Buckets tasks_in;
    std::vector<std::int32_t> node_of_task;
    std::vector<std::int32_t> place_of_task;

    [[nodiscard]] std::vector<Item> items_on(int node) const {
        const Adjacency& rows = graph.adjacency();
        std::vector<Item> items(allocation.slots_on(node));
        std::vector<double> bytes_to(items.size());
        for (int place = 0; place < std::ssize(items); ++place) {
            Item& item = items[place];
            const auto tasks = tasks_in[allocation.slot_at(node, place)];
            item.fixed = tasks.empty() && launcher_slots_only;
            for (const int task : tasks) {
                item.fixed = item.fixed || (!pinned.empty() && pinned[task] != 0);
                for (int arc = rows.offsets[task]; arc < rows.offsets[task + 1]; ++arc) {
                    const int other = rows.neighbours[arc];
                    const auto bytes = static_cast<double>(rows.weights[arc]);
                    if (node_of_task[other] != node) {
                        item.off_node_bytes += bytes;
                    } else if (const int there = place_of_task[other]; there != place) {
                        if (bytes_to[there] == 0) {
                            item.ties.push_back({there, 0});
                        }
                        bytes_to[there] += bytes;
                    }
                }
            }
            for (Item::Tie& tie : item.ties) {
                tie.bytes = std::exchange(bytes_to[tie.item], 0);
            }
        }
        return items;
    }

    /// Where slots share GPUs, packing tasks would save traffic and idle a GPU. So this deals a node's empty
    /// slots evenly to the GPUs, and fixes them there.
    void even_out_gpus(int node, std::vector<Item>& items, Arrangement& at) const {
        const std::vector<Binding>& bindings = allocation.inside(node)->bindings;
        struct Share {
            int load = 0;
            std::vector<int> movable;
            std::vector<int> empty;
        };
        std::map<std::vector<int>, Share> shares;
        for (int place = 0; place < std::ssize(items); ++place) {
            Share& share = shares[bindings[place].gpus];
            const bool is_empty = tasks_in[allocation.slot_at(node, place)].empty();
            share.load += is_empty ? 0 : 1;
            if (!items[place].fixed) {
                (is_empty ? share.empty : share.movable).push_back(place);
            }
        }
        if (shares.size() == 1 || shares.size() == items.size()) {
            return;
        }
        for (const auto& [gpus, share] : shares) {
            for (const int place : share.empty) {
                items[place].fixed = true;
            }
        }
        const auto by_surplus = [](const auto& a, const auto& b) {
            return std::pair(!a.second.movable.empty(), a.second.load) <
                   std::pair(!b.second.movable.empty(), b.second.load);
        };
        const auto by_need = [](const auto& a, const auto& b) {
            return std::pair(a.second.empty.empty(), a.second.load) <
                   std::pair(b.second.empty.empty(), b.second.load);
        };
        while (true) {
            Share& from = std::max_element(shares.begin(), shares.end(), by_surplus)->second;
            Share& to = std::min_element(shares.begin(), shares.end(), by_need)->second;
            if (from.movable.empty() || to.empty.empty() || from.load <= to.load + 1) {
                return;
            }
            std::swap(at[from.movable.back()], at[to.empty.back()]);
            from.movable.pop_back();
            to.empty.pop_back();
            --from.load;
            ++to.load;
        }
    }

    /// Items that stay in their zone stay in their slot.
    void rearrange(int node, const Zones& zones, double exhaustive_limit, Runner& runner,
                   std::vector<std::int32_t>& slot_of_task) const {
        const Arrangement& before = zones.zone_of_member;
        std::vector<Item> items = items_on(node);
        Arrangement start = before;
        even_out_gpus(node, items, start);
        const Arrangement after =
            runner.out_of_time() ? start : inside::arrange(items, zones, start, exhaustive_limit);
        std::vector<std::vector<int>> vacated(zones.count());
        for (int place = static_cast<int>(before.size()) - 1; place >= 0; --place) {
            if (after[place] != before[place]) {
                vacated[before[place]].push_back(place);
            }
        }
        for (int place = 0; place < std::ssize(before); ++place) {
            if (after[place] != before[place]) {
                for (const int task : tasks_in[allocation.slot_at(node, place)]) {
                    slot_of_task[task] = allocation.slot_at(node, vacated[after[place]].back());
                }
                vacated[after[place]].pop_back();
            }
        }
    }
};
} // namespace

void arrange_inside_nodes(const TaskGraph& graph, const Allocation& allocation, std::span<const char> pinned,
                          bool launcher_slots_only, Runner& runner, std::vector<std::int32_t>& slot_of_task) {
    std::map<const BoundNode*, Zones> zones;
    std::vector<int> nodes;
    for (int node = 0; node < allocation.node_count(); ++node) {
        if (const BoundNode* bound = allocation.inside(node)) {
            if (!zones.contains(bound)) {
                zones[bound] = inside::zones_of(*bound);
            }
            if (zones[bound].count() > 1) {
                nodes.push_back(node);
            }
        }
    }
    if (nodes.empty()) {
        return;
    }
    Placement placement{
        graph, allocation, pinned, launcher_slots_only, {slot_of_task, allocation.slot_count()}, {}, {}};
    for (const int slot : slot_of_task) {
        placement.node_of_task.push_back(allocation.node_of(slot));
        placement.place_of_task.push_back(allocation.place_of(slot));
    }
    // The whole job may try about this many arrangements, which covers the 8! of 8 GPUs on 100 nodes.
    const double exhaustive_limit = std::clamp(4.1e6 / static_cast<double>(nodes.size()), 100.0, 4e5);
    runner.begin("arranging nodes", static_cast<int>(nodes.size()));
    runner.for_each(static_cast<int>(nodes.size()), [&](int index) {
        const int node = nodes[index];
        placement.rearrange(node, zones.at(allocation.inside(node)), exhaustive_limit, runner, slot_of_task);
        runner.finish_step();
    });
}
} // namespace topomgr
