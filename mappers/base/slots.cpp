#include "mappers/base/slots.hpp"

#include "mappers/multilevel/split_sites.hpp"

#include <algorithm>
#include <queue>
#include <set>

namespace topomgr {
namespace {
class Packer {
public:
    Packer(const Room& room, const Graph& graph, const Labels& site_of, const Labels& wishes)
        : room_(room), graph_(graph), site_of_(site_of), wishes_(wishes),
          nodes_of_site_(room.sites.site_of_used, room.sites.count) {}

    std::optional<Labels> run() {
        if (grant_wishes(false) && (fill_nodes(), place_leftovers())) {
            return std::move(slot_of_);
        }
        return grant_wishes(true) && pack_by_size() ? std::optional(std::move(slot_of_)) : std::nullopt;
    }

private:
    void put(int task, int slot) {
        slot_of_[task] = slot;
        free_[slot] -= graph_.loads[task];
    }

    void heaviest_first(Labels& tasks) const {
        const auto heavier = [&](int a, int b) { return graph_.loads[a] > graph_.loads[b]; };
        if (!std::is_sorted(tasks.begin(), tasks.end(), heavier)) {
            std::stable_sort(tasks.begin(), tasks.end(), heavier);
        }
    }

    [[nodiscard]] Labels slots_of(std::span<const std::int32_t> node_indices) const {
        Labels slots;
        for (const int index : node_indices) {
            room_.append_slots(index, slots);
        }
        return slots;
    }

    /// Starts afresh. False if the pinned tasks alone overfill a slot.
    bool grant_wishes(bool pins_only) {
        slot_of_.assign(graph_.size(), -1);
        free_.assign(room_.allocation.slot_count(), room_.slot_capacity);
        for (int task = 0; task < std::ssize(wishes_); ++task) {
            if (graph_.is_pinned(task)) {
                put(task, wishes_[task]);
            }
        }
        for (int task = 0; task < std::ssize(wishes_) && !pins_only; ++task) {
            const int slot = wishes_[task];
            if (slot_of_[task] < 0 && slot >= 0 && room_.site_of_slot(slot) == site_of_[task] &&
                free_[slot] >= graph_.loads[task]) {
                put(task, slot);
            }
        }
        return wishes_.empty() || *std::min_element(free_.begin(), free_.end()) >= 0;
    }

    /// Within each node, the heaviest task left goes to the emptiest slot.
    void fill_nodes() {
        std::vector<Load> capacities;
        for (const int places : room_.places) {
            capacities.push_back(places * room_.slot_capacity);
        }
        Random random(1);
        const int nodes = static_cast<int>(room_.nodes.size());
        const Buckets tasks_on(
            split_sites(graph_, site_of_, room_.sites.count, nodes_of_site_, capacities, random), nodes);
        Labels tasks;
        Labels slots;
        const auto fuller = [&](int a, int b) { return std::pair(free_[a], b) < std::pair(free_[b], a); };
        for (int node = 0; node < nodes; ++node) {
            tasks.clear();
            std::copy_if(tasks_on[node].begin(), tasks_on[node].end(), std::back_inserter(tasks),
                         [&](int task) { return slot_of_[task] < 0; });
            slots.clear();
            room_.append_slots(node, slots);
            if (room_.slot_capacity == 1 && wishes_.empty() && tasks.size() <= slots.size() &&
                std::all_of(tasks.begin(), tasks.end(), [&](int task) { return graph_.loads[task] <= 1; })) {
                for (std::size_t i = 0; i < tasks.size(); ++i) {
                    put(tasks[i], slots[i]);
                }
                continue;
            }
            heaviest_first(tasks);
            std::make_heap(slots.begin(), slots.end(), fuller);
            for (const int task : tasks) {
                if (free_[slots.front()] < graph_.loads[task]) {
                    leftovers_.emplace(graph_.loads[task], task);
                    continue;
                }
                std::pop_heap(slots.begin(), slots.end(), fuller);
                put(task, slots.back());
                std::push_heap(slots.begin(), slots.end(), fuller);
            }
        }
    }

    /// Takes the tightest slot that fits or, if `evicting`, that would once lighter tasks had left it.
    bool place_among(int task, const Labels& slots, bool evicting, std::vector<Labels>& tasks_in) {
        const Load load = graph_.loads[task];
        const auto may_leave = [&](int other) {
            return evicting && graph_.loads[other] < load && !graph_.is_pinned(other);
        };
        std::pair<Load, int> best{INT64_MAX, -1};
        for (const int slot : slots) {
            Load available = free_[slot];
            for (const int other : evicting ? std::span(tasks_in[slot]) : std::span<std::int32_t>{}) {
                available += may_leave(other) ? graph_.loads[other] : 0;
            }
            best = available >= load ? std::min(best, {std::abs(free_[slot] - load), slot}) : best;
        }
        const int slot = best.second;
        if (slot < 0) {
            return false;
        }
        Labels& residents = tasks_in[slot];
        heaviest_first(residents);
        for (std::size_t i = residents.size(); free_[slot] < load;) {
            if (const int other = residents[--i]; may_leave(other)) {
                free_[slot] += graph_.loads[other];
                leftovers_.emplace(graph_.loads[other], other);
                residents.erase(residents.begin() + std::ptrdiff_t(i));
            }
        }
        residents.push_back(task);
        put(task, slot);
        return true;
    }

    /// Each tries its own site, then those near it, then all. Only lighter tasks are evicted, so this ends.
    bool place_leftovers() {
        if (leftovers_.empty()) {
            return true;
        }
        std::vector<Labels> tasks_in(free_.size());
        for (int task = 0; task < graph_.size(); ++task) {
            if (slot_of_[task] >= 0) {
                tasks_in[slot_of_[task]].push_back(task);
            }
        }
        const Labels everywhere = slots_of(nodes_of_site_.all());
        for (std::int64_t scans_left = 10 + 100'000'000 / (graph_.size() + std::ssize(free_));
             !leftovers_.empty();) {
            const int task = leftovers_.top().second;
            leftovers_.pop();
            const auto place = [&](const Labels& slots) {
                return place_among(task, slots, false, tasks_in) || place_among(task, slots, true, tasks_in);
            };
            const auto& near = room_.sites.near[site_of_[task]];
            const auto place_at = [&](int site) { return place(slots_of(nodes_of_site_[site])); };
            if (!place_at(site_of_[task]) && std::none_of(near.begin(), near.end(), place_at) &&
                (--scans_left < 0 || !place(everywhere))) {
                return false;
            }
        }
        return true;
    }

    /// The last resort, blind to traffic: best fit, heaviest first.
    bool pack_by_size() {
        std::set<std::pair<Load, int>> by_free;
        for (const int slot : slots_of(nodes_of_site_.all())) {
            by_free.emplace(free_[slot], slot);
        }
        Labels tasks(graph_.size());
        std::iota(tasks.begin(), tasks.end(), 0);
        std::erase_if(tasks, [&](int task) { return slot_of_[task] >= 0; });
        heaviest_first(tasks);
        for (const int task : tasks) {
            const auto tightest = by_free.lower_bound({graph_.loads[task], 0});
            if (tightest == by_free.end()) {
                return false;
            }
            const int slot = by_free.extract(tightest).value().second;
            put(task, slot);
            by_free.emplace(free_[slot], slot);
        }
        return true;
    }

    const Room& room_;
    const Graph& graph_;
    const Labels& site_of_;
    const Labels& wishes_;
    Buckets nodes_of_site_;
    Labels slot_of_;
    std::vector<Load> free_;
    std::priority_queue<std::pair<Load, int>> leftovers_;
};
} // namespace

std::optional<Labels> assign_slots(const Room& room, const Graph& graph, const Labels& site_of,
                                   const Labels& wishes) {
    return Packer(room, graph, site_of, wishes).run();
}
} // namespace topomgr
