#include "mappers/base/slots.hpp"

#include "mappers/base/overflow.hpp"
#include "mappers/base/split_sites.hpp"
#include "topomgr/model/slot_capacity.hpp"

#include <algorithm>
#include <set>

namespace topomgr {
namespace {
class Packer {
public:
    Packer(const Room& room, const Graph& graph, const Labels& site_of, const Labels& wishes)
        : room_(room), graph_(graph), site_of_(site_of), wishes_(wishes),
          nodes_of_site_(room.sites.site_of_used, room.sites.count) {}

    std::optional<Labels> run() {
        // The last two are blind to traffic.
        for (const auto pack : {&Packer::fill_nodes, &Packer::spread_everywhere, &Packer::fit_tightly}) {
            grant_wishes(pack != &Packer::fill_nodes);
            (this->*pack)();
            if (*std::min_element(free_.begin(), free_.end()) >= 0 ||
                remove_overflow(room_, graph_, slot_of_)) {
                return std::move(slot_of_);
            }
        }
        return std::nullopt;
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

    /// Starts afresh.
    void grant_wishes(bool pins_only) {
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
    }

    /// The heaviest task left goes to the emptiest slot, even if that overfills it.
    void spread(Labels& tasks, Labels& slots) {
        const auto fuller = [&](int a, int b) { return std::pair(free_[a], b) < std::pair(free_[b], a); };
        heaviest_first(tasks);
        std::make_heap(slots.begin(), slots.end(), fuller);
        for (const int task : tasks) {
            std::pop_heap(slots.begin(), slots.end(), fuller);
            put(task, slots.back());
            std::push_heap(slots.begin(), slots.end(), fuller);
        }
    }

    [[nodiscard]] Load free_on(int node) const {
        if (wishes_.empty()) {
            return room_.places[node] * room_.slot_capacity;
        }
        Load sum = 0;
        for (int place = 0; place < room_.places[node]; ++place) {
            sum += free_[room_.allocation.slot_at(room_.nodes[node], place)];
        }
        return sum;
    }

    void fill_nodes() {
        const int nodes = static_cast<int>(room_.nodes.size());
        std::vector<Load> capacities(nodes);
        for (int node = 0; node < nodes; ++node) {
            capacities[node] = free_on(node);
        }
        // Tasks that have their slot stay out of the split, or newcomers would push them off their nodes.
        Labels site_if_unplaced = site_of_;
        for (int task = 0; task < graph_.size(); ++task) {
            site_if_unplaced[task] = slot_of_[task] < 0 ? site_of_[task] : room_.sites.count;
        }
        Random random(1);
        const Buckets tasks_on(
            split_sites(graph_, site_if_unplaced, room_.sites.count, nodes_of_site_, capacities, random),
            nodes);
        Labels tasks;
        Labels slots;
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
            spread(tasks, slots);
        }
    }

    [[nodiscard]] Labels unplaced() const {
        Labels tasks = count_up(graph_.size());
        std::erase_if(tasks, [&](int task) { return slot_of_[task] >= 0; });
        return tasks;
    }

    void spread_everywhere() {
        Labels tasks = unplaced();
        Labels slots = room_.slots();
        spread(tasks, slots);
    }

    /// Best fit, heaviest first.
    void fit_tightly() {
        std::set<std::pair<Load, int>> by_free;
        for (const int slot : room_.slots()) {
            by_free.emplace(free_[slot], slot);
        }
        Labels tasks = unplaced();
        heaviest_first(tasks);
        for (const int task : tasks) {
            const auto tightest = by_free.lower_bound({graph_.loads[task], 0});
            const int slot =
                by_free.extract(tightest == by_free.end() ? std::prev(tightest) : tightest).value().second;
            put(task, slot);
            by_free.emplace(free_[slot], slot);
        }
    }

    const Room& room_;
    const Graph& graph_;
    const Labels& site_of_;
    const Labels& wishes_;
    Buckets nodes_of_site_;
    Labels slot_of_;
    std::vector<Load> free_;
};
} // namespace

std::optional<Labels> assign_slots(const Room& room, const Graph& graph, const Labels& site_of,
                                   const Labels& wishes) {
    return Packer(room, graph, site_of, wishes).run();
}
} // namespace topomgr
