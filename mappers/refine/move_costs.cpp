#include "mappers/refine/move_costs.hpp"

namespace topomgr {
Factors::Factors(const Sites& sites, int widest) {
    const auto blocks_for = [](std::size_t values) { return static_cast<int>((values + 7) / 8); };
    std::vector<std::vector<float>> values(sites.grid.axes.size());
    int grid_width = 0;
    for (int axis = 0; axis < std::ssize(values); ++axis) {
        std::vector<float>& used = values[axis];
        for (int site = 0; site < sites.count; ++site) {
            used.push_back(sites.grid.coordinate(site, axis));
        }
        std::sort(used.begin(), used.end());
        used.erase(std::unique(used.begin(), used.end()), used.end());
        grid_width += blocks_for(used.size());
    }
    const bool by_axis = sites.kind == Sites::Kind::grid && grid_width < blocks_for(sites.count);
    const int needed = by_axis ? grid_width : blocks_for(sites.count);
    if (needed > widest) {
        return;
    }
    width = needed;
    count = by_axis ? static_cast<int>(values.size()) : 1;
    rows.resize(8 * std::size_t(width) * width);
    columns.resize(std::size_t(sites.count) * count);
    for (int factor = 0; factor < count; ++factor) {
        const int first = 8 * first_block.back();
        const int size = by_axis ? static_cast<int>(values[factor].size()) : sites.count;
        first_block.push_back(first_block.back() + blocks_for(size));
        for (int a = 0; a < size; ++a) {
            for (int b = 0; b < size; ++b) {
                rows[std::size_t(first + a) * width + (first + b) / 8][b % 8] =
                    by_axis ? sites.grid.along(factor, values[factor][a], values[factor][b])
                            : sites.distance(a, b);
            }
        }
        for (int site = 0; site < sites.count; ++site) {
            const auto index_on_axis = [&](const std::vector<float>& used) {
                return std::lower_bound(used.begin(), used.end(), sites.grid.coordinate(site, factor)) -
                       used.begin();
            };
            columns[site * count + factor] =
                first + (by_axis ? static_cast<int>(index_on_axis(values[factor])) : site);
        }
    }
}
} // namespace topomgr
