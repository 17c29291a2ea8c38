#include "mappers/geometry/hilbert.hpp"

#include "topomgr/support/hilbert_curve.hpp"

#include <algorithm>
#include <cmath>

namespace topomgr {
Labels hilbert_order(const Points& points) {
    const int bits = std::min(24, 64 / static_cast<int>(points.size()));
    std::vector<float> lowest;
    double longest = 1e-30;
    for (const std::vector<float>& column : points) {
        const auto [low, high] = std::minmax_element(column.begin(), column.end());
        lowest.push_back(*low);
        longest = std::max<double>(longest, *high - *low);
    }
    // A power of two keeps whole-number coordinates on the curve's own lattice.
    const double scale = std::ldexp(1.0, bits - std::ilogb(longest) - 1);
    std::vector<std::pair<std::uint64_t, std::int32_t>> keyed;
    std::vector<std::uint32_t> cell(points.size());
    for (int point = 0; point < std::ssize(points[0]); ++point) {
        for (std::size_t axis = 0; axis < points.size(); ++axis) {
            cell[axis] = static_cast<std::uint32_t>((points[axis][point] - lowest[axis]) * scale);
        }
        std::uint64_t index = 0;
        for_each_hilbert_digit(cell, bits, [&](int digit) { index = 2 * index + digit; });
        keyed.emplace_back(index, point);
    }
    std::sort(keyed.begin(), keyed.end());
    Labels order(keyed.size());
    std::transform(keyed.begin(), keyed.end(), order.begin(), [](const auto& entry) { return entry.second; });
    return order;
}
} // namespace topomgr
