#include "mappers/base/overflow.hpp"

#include "mappers/base/members.hpp"
#include "topomgr/model/slot_capacity.hpp"
#include "topomgr/support/buckets.hpp"

#include <algorithm>

namespace topomgr {
namespace {
class Overflow {
public:
    Overflow(const Room& room, const Graph& graph, Labels& slot_of)
        : room_(room), graph_(graph), slot_of_(slot_of),
          members_(graph, room.allocation.slot_count(), slot_of), slots_at_(room.sites.count),
          seen_(room.sites.count, -1), work_left_(50'000'000 + 5000 * std::int64_t{graph.size()}) {
        for (int index = 0; index < std::ssize(room.nodes); ++index) {
            room.append_slots(index, slots_at_[room.sites.site_of_used[index]]);
        }
    }

    /// Every trade lowers the total excess, so this ends.
    bool run() {
        bool overfull = false;
        for (bool traded = true; std::exchange(traded, false);) {
            overfull = false;
            for (int slot = 0; slot < room_.allocation.slot_count(); ++slot) {
                while (room(slot) < 0 && relieve(slot)) {
                    traded = true;
                }
                overfull |= room(slot) < 0;
            }
        }
        return !overfull;
    }

private:
    struct Trade {
        /// In the total excess.
        Load change = 0;
        float rise = 0;
        int task = -1;
        int to = -1;
        /// The task that comes back, or -1.
        int other = -1;
    };

    [[nodiscard]] Load room(int slot) const { return room_.slot_capacity - members_.held(slot); }

    [[nodiscard]] float rise(int task, int to_slot) const {
        const int from = room_.site_of_slot(slot_of_[task]);
        const int to = room_.site_of_slot(to_slot);
        float total = from == to ? 0 : graph_.anchor_change(task, from, to);
        for (const Arc& arc : from == to || graph_.is_hub(task) ? std::span<const Arc>{} : graph_[task]) {
            const int site = room_.site_of_slot(slot_of_[arc.to]);
            total += arc.weight * (room_.sites.distance(to, site) - room_.sites.distance(from, site));
        }
        return total;
    }

    /// So many of a slot's tasks are enough to choose from.
    [[nodiscard]] std::span<const std::int32_t> some_tasks(int slot) const {
        return std::span(members_[slot]).first(std::min<std::size_t>(members_[slot].size(), 48));
    }

    void consider(int from, int to, Trade& best) {
        const auto weigh = [&](int task, int other) {
            const Load flow = graph_.loads[task] - (other < 0 ? 0 : graph_.loads[other]);
            const Load change = std::max<Load>(flow - room(to), 0) - std::min(flow, -room(from));
            if (change < 0 && change <= best.change && !graph_.is_pinned(task) &&
                (other < 0 || !graph_.is_pinned(other))) {
                const Trade trade{change, rise(task, to) + (other < 0 ? 0 : rise(other, from)), task, to,
                                  other};
                best = change < best.change || trade.rise < best.rise ? trade : best;
            }
        };
        for (const int task : members_[from]) {
            weigh(task, -1);
            for (const int other : some_tasks(to)) {
                weigh(task, other);
            }
            work_left_ -= 1 + std::ssize(some_tasks(to));
        }
    }

    /// Makes the best trade within the nearest ring of sites that offers any.
    bool relieve(int slot) {
        ++search_;
        Labels ring{room_.site_of_slot(slot)};
        seen_[ring[0]] = search_;
        Trade best;
        for (int unseen = 0; best.task < 0 && !ring.empty() && work_left_ > 0;) {
            Labels next;
            const auto reach = [&](int site) {
                if (std::exchange(seen_[site], search_) != search_) {
                    next.push_back(site);
                }
            };
            for (const int site : ring) {
                work_left_ -= std::ssize(slots_at_[site]);
                for (const int to : slots_at_[site]) {
                    if (room(to) > 0) {
                        consider(slot, to, best);
                    }
                }
                std::for_each(room_.sites.near[site].begin(), room_.sites.near[site].end(), reach);
            }
            // Near sites do not connect all groups of a tree; the next in number are the closest.
            for (; next.empty() && unseen < room_.sites.count; ++unseen) {
                reach((room_.site_of_slot(slot) + unseen) % room_.sites.count);
            }
            ring = std::move(next);
        }
        if (best.task >= 0) {
            best.other < 0 ? members_.move(best.task, best.to) : members_.swap(best.task, best.other);
        }
        return best.task >= 0;
    }

    const Room& room_;
    const Graph& graph_;
    const Labels& slot_of_;
    Members members_;
    std::vector<Labels> slots_at_;
    std::vector<std::int64_t> seen_;
    std::int64_t search_ = 0;
    std::int64_t work_left_;
};
} // namespace

bool remove_overflow(const Room& room, const Graph& graph, Labels& slot_of) {
    return Overflow(room, graph, slot_of).run();
}
} // namespace topomgr
