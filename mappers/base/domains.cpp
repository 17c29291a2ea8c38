#include "mappers/base/domains.hpp"

#include <algorithm>

namespace topomgr {
Domains::Domains(const Sites& sites, std::span<const Load> capacities, Random& random)
    : sites_(sites), capacities_(capacities), order_(count_up(sites.count)) {
    std::vector<double> axis_bias(sites.grid.axes.size());
    for (double& bias : axis_bias) {
        bias = 1 + random.below(1000) * 1e-4;
    }
    domains_.reserve(2 * std::size_t(sites.count));
    add(0, sites.count);
    for (int index = 0; index < size(); ++index) {
        Domain& domain = domains_[index];
        if (domain.end - domain.begin > 1) {
            const int middle =
                sites.kind == Sites::Kind::grid ? split_grid(domain, axis_bias) : split_levels(domain);
            domain.halves = size();
            add(domain.begin, middle);
            add(middle, domain.end);
        }
    }
}

void Domains::add(int begin, int end) {
    Domain& domain = domains_.emplace_back(Domain{begin, end});
    for (int at = begin; at < end; ++at) {
        domain.capacity += capacities_[order_[at]];
    }
    for (int axis = 0; axis < std::ssize(sites_.grid.axes); ++axis) {
        double sum = 0;
        for (int at = begin; at < end; ++at) {
            sum += sites_.grid.coordinate(order_[at], axis);
        }
        centres_.push_back(static_cast<float>(sum / (end - begin)));
    }
}

/// Takes the plane that puts the halves' means furthest apart for their sizes, which favours gaps.
int Domains::split_grid(Domain& domain, const std::vector<double>& axis_bias) {
    const auto begin = order_.begin() + domain.begin;
    const auto end = order_.begin() + domain.end;
    double best = -1;
    int threshold = 0;
    for (int axis = 0; axis < std::ssize(axis_bias); ++axis) {
        const auto position = [&](int site) { return static_cast<int>(sites_.grid.coordinate(site, axis)); };
        const auto [lowest, highest] =
            std::minmax_element(begin, end, [&](int a, int b) { return position(a) < position(b); });
        const int low = position(*lowest);
        histogram_.assign(position(*highest) - low + 1, 0);
        double total = 0;
        double moment = 0;
        for (auto site = begin; site != end; ++site) {
            const double weight = static_cast<double>(capacities_[*site]) + 1e-3;
            histogram_[position(*site) - low] += weight;
            total += weight;
            moment += weight * (position(*site) - low);
        }
        double below = 0;
        double moment_below = 0;
        for (int last = 0; last + 1 < std::ssize(histogram_); ++last) {
            below += histogram_[last];
            moment_below += histogram_[last] * last;
            const double apart = (moment - moment_below) / (total - below) - moment_below / below;
            const double score = below * (total - below) * apart * apart * axis_bias[axis];
            if (score > best) {
                best = score;
                threshold = low + last;
                domain.axis = axis;
            }
        }
    }
    const auto is_low = [&](int site) {
        return sites_.grid.coordinate(site, domain.axis) <= float(threshold);
    };
    return static_cast<int>(std::stable_partition(begin, end, is_low) - order_.begin());
}

/// Cuts between groups of the highest level that has more than one in the domain.
int Domains::split_levels(const Domain& domain) {
    const auto level = std::find_if(sites_.levels.begin(), sites_.levels.end(), [&](const Labels& groups) {
        return groups[order_[domain.begin]] != groups[order_[domain.end - 1]];
    });
    if (sites_.kind == Sites::Kind::table) {
        gather_by_distance(domain, *level);
    }
    return balanced_boundary(domain, *level);
}

/// Orders whole groups from one end of the domain to the other.
void Domains::gather_by_distance(const Domain& domain, const Labels& groups) {
    const auto begin = order_.begin() + domain.begin;
    const auto end = order_.begin() + domain.end;
    const auto furthest_from = [&](int from) {
        return *std::max_element(begin, end,
                                 [&](int a, int b) { return sites_.table(from, a) < sites_.table(from, b); });
    };
    const int one_end = furthest_from(*begin);
    const int other_end = furthest_from(one_end);
    std::vector<std::pair<float, int>> keyed;
    for (auto first = begin; first != end;) {
        const auto last = std::find_if(first, end, [&](int site) { return groups[site] != groups[*first]; });
        float lean = 0;
        for (auto site = first; site != last; ++site) {
            lean += sites_.table(one_end, *site) - sites_.table(other_end, *site);
        }
        lean /= static_cast<float>(last - first);
        for (; first != last; ++first) {
            keyed.emplace_back(lean, *first);
        }
    }
    std::sort(keyed.begin(), keyed.end());
    std::transform(keyed.begin(), keyed.end(), begin, [](const auto& entry) { return entry.second; });
}

int Domains::balanced_boundary(const Domain& domain, const Labels& groups) const {
    int best = 0;
    Load best_gap = std::numeric_limits<Load>::max();
    Load below = 0;
    for (int at = domain.begin + 1; at < domain.end; ++at) {
        below += capacities_[order_[at - 1]];
        const Load gap = std::abs(domain.capacity - below - below);
        if (groups[order_[at]] != groups[order_[at - 1]] && gap < best_gap) {
            best = at;
            best_gap = gap;
        }
    }
    return best;
}

Labels Domains::first_sites(Labels domains) const {
    for (std::int32_t& domain : domains) {
        domain = order_[domains_[domain].begin];
    }
    return domains;
}

float Domains::distance(int a, int b, bool wrap) const {
    const Domain& one = domains_[a];
    const Domain& other = domains_[b];
    if (sites_.kind == Sites::Kind::tree) {
        return sites_.tree(order_[one.begin], order_[other.begin]);
    }
    float total = 0;
    if (sites_.kind == Sites::Kind::grid) {
        const int axes = static_cast<int>(sites_.grid.axes.size());
        for (int axis = 0; axis < axes; ++axis) {
            const float from = centres_[a * axes + axis];
            const float to = centres_[b * axes + axis];
            total += wrap ? sites_.grid.along(axis, from, to) : std::abs(from - to);
        }
        return total;
    }
    const int rows = std::min(one.end - one.begin, 6);
    const int columns = std::min(other.end - other.begin, 6);
    for (int row = 0; row < rows; ++row) {
        for (int column = 0; column < columns; ++column) {
            total += sites_.table(order_[one.begin + row * (one.end - one.begin) / rows],
                                  order_[other.begin + column * (other.end - other.begin) / columns]);
        }
    }
    return total / static_cast<float>(rows * columns);
}
} // namespace topomgr
