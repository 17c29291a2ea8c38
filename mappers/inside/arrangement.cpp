#include "mappers/inside/arrangement.hpp"

#include <algorithm>

namespace topomgr::inside {
namespace {
class Arranger {
public:
    Arranger(const std::vector<Item>& items, const Zones& zones, const Arrangement& given)
        : items_(items), zones_(zones), given_(given), room_(zones.count()), gain_(items.size()) {
        for (int item = 0; item < std::ssize(items); ++item) {
            if (!items[item].fixed) {
                movable_.push_back(item);
                ++room_[given[item]];
            }
        }
        best_ = given;
        best_cost_ = cost(given);
        noise_ = best_cost_ * 1e-12;
    }

    [[nodiscard]] const Arrangement& best() const { return best_; }

    [[nodiscard]] double arrangement_count() const {
        double count = 1;
        int placed = 0;
        for (const int size : room_) {
            for (int taken = 1; taken <= size; ++taken) {
                count = count * ++placed / taken;
            }
        }
        return count;
    }

    /// Improves the given arrangement and a few grown ones.
    void search_locally() {
        improve(given_);
        std::vector<int> seeds = movable_;
        std::stable_sort(seeds.begin(), seeds.end(),
                         [&](int a, int b) { return items_[a].off_node_bytes > items_[b].off_node_bytes; });
        for (const std::size_t seed : {std::size_t{0}, seeds.size() / 2, seeds.size() - 1}) {
            improve(grown(seeds[seed], [](int, int) { return true; }));
        }
    }

    /// Keeps each item in the package that `coarse` gives it, to begin with.
    void refine(const Arrangement& coarse, const std::vector<int>& package_of_zone) {
        improve(grown(movable_.front(),
                      [&](int item, int zone) { return coarse[item] == package_of_zone[zone]; }));
    }

    void search_exhaustively() {
        Arrangement partial = given_;
        for (const int item : movable_) {
            partial[item] = unplaced;
        }
        place_from(0, cost(partial), partial);
    }

private:
    static constexpr int unplaced = -1;

    /// Of the item in that zone, with the items that are placed.
    [[nodiscard]] double cost_in(int item, int zone, const Arrangement& at) const {
        double sum = items_[item].off_node_bytes * zones_.exit_costs[zone];
        for (const Item::Tie& tie : items_[item].ties) {
            sum += at[tie.item] == unplaced ? 0 : tie.bytes * zones_.distance(zone, at[tie.item]);
        }
        return sum;
    }

    [[nodiscard]] double cost(const Arrangement& at) const {
        double twice = 0;
        for (int item = 0; item < std::ssize(items_); ++item) {
            if (at[item] != unplaced) {
                twice +=
                    cost_in(item, at[item], at) + items_[item].off_node_bytes * zones_.exit_costs[at[item]];
            }
        }
        return twice / 2;
    }

    void offer(const Arrangement& at, double its_cost) {
        if (its_cost < best_cost_ - noise_) {
            best_ = at;
            best_cost_ = its_cost;
        }
    }

    void place_from(std::size_t next, double so_far, Arrangement& at) {
        if (next == movable_.size()) {
            offer(at, so_far);
            return;
        }
        const int item = movable_[next];
        for (int zone = 0; zone < zones_.count(); ++zone) {
            const double total = room_[zone] > 0 ? so_far + cost_in(item, zone, at) : best_cost_;
            if (total < best_cost_ - noise_) {
                --room_[zone];
                at[item] = zone;
                place_from(next + 1, total, at);
                at[item] = unplaced;
                ++room_[zone];
            }
        }
    }

    /// Fills zone after zone, each time with the item most tied to those already there, of those that suit
    /// it.
    template <class Suits>
    [[nodiscard]] Arrangement grown(int seed, const Suits& suits) const {
        Arrangement at = given_;
        std::vector<int> waiting = movable_;
        std::vector<double> pull(items_.size());
        pull[seed] = 1;
        for (int zone = 0; zone < zones_.count(); ++zone) {
            const auto appeal = [&](int item) { return suits(item, zone) ? pull[item] : -1; };
            for (int taken = 0; taken < room_[zone]; ++taken) {
                const auto next = std::max_element(waiting.begin(), waiting.end(),
                                                   [&](int a, int b) { return appeal(a) < appeal(b); });
                at[*next] = zone;
                for (const Item::Tie& tie : items_[*next].ties) {
                    pull[tie.item] += tie.bytes;
                }
                waiting.erase(next);
            }
            // Earlier zones only say where the next one starts.
            for (double& bytes : pull) {
                bytes /= 1024;
            }
        }
        return at;
    }

    void improve(Arrangement at) {
        constexpr int most_sweeps = 12;
        members_.assign(zones_.count(), {});
        for (const int item : movable_) {
            members_[at[item]].push_back(item);
        }
        bool improved = true;
        for (int sweep = 0; improved && sweep < most_sweeps; ++sweep) {
            improved = false;
            for (int a = 0; a < zones_.count(); ++a) {
                for (int b = a + 1; b < zones_.count(); ++b) {
                    improved = exchange(a, b, at) || improved;
                }
            }
        }
        offer(at, cost(at));
    }

    /// Moves the best of the side's items from `first` on to the other zone, and returns the gain.
    double move_best(int from, int to, std::size_t first, Arrangement& at) {
        std::vector<int>& side = members_[from];
        std::swap(side[first],
                  *std::max_element(side.begin() + static_cast<std::ptrdiff_t>(first), side.end(),
                                    [&](int a, int b) { return gain_[a] < gain_[b]; }));
        const int item = side[first];
        at[item] = to;
        const double twice_across = 2 * zones_.distance(from, to);
        for (const Item::Tie& tie : items_[item].ties) {
            gain_[tie.item] += (at[tie.item] == from ? twice_across : -twice_across) * tie.bytes;
        }
        return gain_[item];
    }

    /// One Kernighan-Lin pass between two zones. Run to its end, it also tries trading them whole.
    bool exchange(int a, int b, Arrangement& at) {
        for (const auto& [from, to] : {std::pair(a, b), std::pair(b, a)}) {
            for (const int item : members_[from]) {
                gain_[item] = cost_in(item, from, at) - cost_in(item, to, at);
            }
        }
        const std::size_t swaps = std::min(members_[a].size(), members_[b].size());
        std::size_t kept = 0;
        double gained = 0;
        double most_gained = 0;
        for (std::size_t swap = 0; swap < swaps; ++swap) {
            gained += move_best(a, b, swap, at);
            gained += move_best(b, a, swap, at);
            if (gained > most_gained + noise_) {
                most_gained = gained;
                kept = swap + 1;
            }
        }
        for (std::size_t swap = 0; swap < swaps; ++swap) {
            if (swap < kept) {
                std::swap(members_[a][swap], members_[b][swap]);
            }
            at[members_[a][swap]] = a;
            at[members_[b][swap]] = b;
        }
        return kept > 0;
    }

    const std::vector<Item>& items_;
    const Zones& zones_;
    const Arrangement& given_;
    std::vector<int> movable_;
    /// How many movable items each zone takes.
    std::vector<int> room_;
    Arrangement best_;
    double best_cost_ = 0;
    /// Smaller gains are rounding errors.
    double noise_ = 0;
    std::vector<std::vector<int>> members_;
    /// Of moving to the other zone of an exchange; meaningless for items elsewhere.
    std::vector<double> gain_;
};
} // namespace

Arrangement arrange(const std::vector<Item>& items, const Zones& zones, const Arrangement& given,
                    double exhaustive_limit) {
    Arranger arranger(items, zones, given);
    const double count = arranger.arrangement_count();
    if (count < 2) {
        return given;
    }
    arranger.search_locally();
    if (count <= exhaustive_limit) {
        arranger.search_exhaustively();
    } else if (const Zones packages = merged_by_package(zones);
               packages.count() > 1 && packages.count() < zones.count()) {
        Arrangement coarse = given;
        for (int& zone : coarse) {
            zone = packages.zone_of_member[zone];
        }
        arranger.refine(arrange(items, packages, coarse, exhaustive_limit), packages.zone_of_member);
    }
    return arranger.best();
}
} // namespace topomgr::inside
