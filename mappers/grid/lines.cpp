#include "mappers/grid/lines.hpp"

#include "mappers/base/domains.hpp"
#include "topomgr/support/buckets.hpp"
#include "topomgr/traffic/phase.hpp"

#include <algorithm>
#include <numeric>
#include <set>

namespace topomgr {
namespace {
/// The room's slots in one order, and the lengths of its nested runs: a node, a row of nodes, and so on.
struct SlotOrder {
    Labels slots;
    Labels runs;
};

struct LineDigit {
    int radix;
    int axis;
    auto operator<=>(const LineDigit&) const = default;
};

struct Deal {
    int order = 0;
    /// Lowest first.
    std::vector<LineDigit> digits;
    auto operator<=>(const Deal&) const = default;
};

/// Compact halves and, on a grid, rows along each of its axes in turn.
std::vector<SlotOrder> slot_orders(const Room& room, Random& random) {
    const Sites& sites = room.sites;
    const Buckets nodes_at(sites.site_of_used, sites.count);
    const auto in_order = [&](const Labels& site_order) {
        SlotOrder order{{}, {room.places[0], static_cast<int>(nodes_at[0].size())}};
        for (const int site : site_order) {
            for (const int index : nodes_at[site]) {
                room.append_slots(index, order.slots);
            }
        }
        return order;
    };
    std::vector<SlotOrder> orders{in_order(Domains(sites, room.capacities, random).order())};
    constexpr int most_row_orders = 3;
    const int axes = static_cast<int>(sites.grid.axes.size());
    for (int fastest = 0; fastest < std::min(axes, most_row_orders); ++fastest) {
        Labels site_order = count_up(sites.count);
        Labels lengths;
        for (int step = 0; step < axes; ++step) {
            const auto position = [&](int site) {
                return sites.grid.coordinate(site, (fastest + step) % axes);
            };
            std::ranges::stable_sort(site_order, {}, position);
            lengths.push_back(static_cast<int>(position(site_order.back()) - position(site_order[0])) + 1);
        }
        std::ranges::copy(lengths, std::back_inserter(orders.emplace_back(in_order(site_order)).runs));
    }
    return orders;
}

/// The lowest digits go to axis `first`, then to those after it. Their radices follow the runs where they
/// can.
std::vector<LineDigit> digits_from(int first, Labels extents, Labels runs) {
    const int axes = static_cast<int>(extents.size());
    for (int step = 0; step < axes; ++step) {
        runs.push_back(extents[(first + step) % axes]);
    }
    std::vector<LineDigit> digits;
    for (int run : runs) {
        for (int step = 0; step < axes; ++step) {
            const int axis = (first + step) % axes;
            for (int radix = 2; std::gcd(run, extents[axis]) > 1; ++radix) {
                for (; run % radix == 0 && extents[axis] % radix == 0; run /= radix) {
                    digits.push_back({radix, axis});
                    extents[axis] /= radix;
                }
            }
        }
    }
    return digits;
}

Labels slots_dealt(const Labels& extents, const std::vector<LineDigit>& digits, const Labels& slots) {
    Labels strides(extents.size());
    std::exclusive_scan(extents.begin(), extents.end(), strides.begin(), 1, std::multiplies());
    Labels tasks{0};
    for (const auto& [radix, axis] : digits) {
        const std::size_t count = tasks.size();
        for (std::size_t at = count; at < count * radix; ++at) {
            tasks.push_back(tasks[at - count] + strides[axis]);
        }
        strides[axis] *= radix;
    }
    Labels slot_of(tasks.size());
    for (std::size_t at = 0; at < tasks.size(); ++at) {
        slot_of[tasks[at]] = slots[at];
    }
    return slot_of;
}
} // namespace

Labels grid_of_lines(const Pattern& pattern) {
    std::set<int> strides{1, pattern.task_count()};
    for (const Phase& phase : pattern.phases()) {
        const auto* call = std::get_if<Collective>(&phase.work);
        if (call != nullptr && call->operation == Operation::alltoall && !call->groups.listed &&
            call->groups.tasks == pattern.task_count()) {
            strides.insert({call->groups.stride, call->groups.stride * call->groups.size});
        } else if (!std::holds_alternative<Computation>(phase.work)) {
            return {};
        }
    }
    Labels extents;
    for (auto low = strides.begin(), high = std::next(low); high != strides.end(); low = high++) {
        if (*high % *low != 0) {
            return {};
        }
        extents.push_back(*high / *low);
    }
    return is_plain(pattern) ? Labels() : extents;
}

Labels deal_lines(const Labels& extents, const Room& room, int tries,
                  const std::function<double(const Labels&)>& measure, Random random, Runner& runner) {
    const std::vector<SlotOrder> orders = slot_orders(room, random);
    std::set<Deal> tried;
    Deal best;
    double least = INFINITY;
    const auto slots_of = [&](const Deal& deal) {
        return slots_dealt(extents, deal.digits, orders[deal.order].slots);
    };
    const auto offer = [&](const Deal& deal) {
        if ((tried.empty() || !runner.out_of_time()) && tried.insert(deal).second) {
            if (const double value = measure(slots_of(deal)); value < least || tried.size() == 1) {
                least = value;
                best = deal;
            }
        }
    };
    for (int order = 0; order < std::ssize(orders); ++order) {
        for (int first = 0; first < std::ssize(extents); ++first) {
            offer({order, digits_from(first, extents, orders[order].runs)});
        }
    }
    // Most draws repeat an earlier one once the neighbours run out.
    for (int draw = 0; draw < 20 * tries && std::ssize(tried) < tries && !best.digits.empty(); ++draw) {
        Deal deal = best;
        LineDigit& one = deal.digits[random.below(deal.digits.size())];
        LineDigit& other = deal.digits[random.below(deal.digits.size())];
        if (one.axis != other.axis) {
            std::swap(one, other);
            offer(deal);
        }
    }
    return slots_of(best);
}
} // namespace topomgr
