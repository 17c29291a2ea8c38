#include "mappers/base/sites.hpp"

#include "topomgr/support/buckets.hpp"

#include <algorithm>
#include <utility>

namespace topomgr {
namespace {
/// Numbers the distinct rows of a table in lexicographic order. Returns one row of each.
Labels number_rows(const Labels& table, int width, Labels& number_of_row) {
    const int rows = static_cast<int>(number_of_row.size());
    const auto less = [&](int a, int b) {
        const auto* row_a = table.data() + std::size_t(a) * width;
        const auto* row_b = table.data() + std::size_t(b) * width;
        return std::lexicographical_compare(row_a, row_a + width, row_b, row_b + width);
    };
    Labels order = count_up(rows);
    if (!std::is_sorted(order.begin(), order.end(), less)) {
        std::sort(order.begin(), order.end(), less);
    }
    Labels examples;
    for (const int row : order) {
        if (examples.empty() || less(examples.back(), row)) {
            examples.push_back(row);
        }
        number_of_row[row] = static_cast<std::int32_t>(examples.size()) - 1;
    }
    return examples;
}

/// The coordinate that follows the largest gap round a ring.
int start_after_gap(Labels used, int extent) {
    std::sort(used.begin(), used.end());
    int start = used.front();
    int widest = used.front() + extent - used.back();
    for (std::size_t i = 1; i < used.size(); ++i) {
        if (used[i] - used[i - 1] > widest) {
            widest = used[i] - used[i - 1];
            start = used[i];
        }
    }
    return start;
}

/// Each site's neighbours along every axis, then those next to it in the numbering; the nearest are kept.
void find_near_on_grid(Sites& sites) {
    const GridDistances& grid = sites.grid;
    const int axes = static_cast<int>(grid.axes.size());
    std::vector<std::array<std::int32_t, 2>> along(std::size_t(sites.count) * axes, {-1, -1});
    std::vector<std::pair<std::int64_t, int>> by_line(sites.count);
    for (int axis = 0; axis < axes; ++axis) {
        for (int site = 0; site < sites.count; ++site) {
            std::int64_t line = 0;
            for (int other = 0; other < axes; ++other) {
                line =
                    other == axis ? line : line * grid.axes[other].extent + int(grid.coordinate(site, other));
            }
            by_line[site] = {line, site};
        }
        std::sort(by_line.begin(), by_line.end());
        for (int begin = 0, at = 0; at < sites.count; ++at) {
            const bool is_last = at + 1 == sites.count || by_line[at + 1].first != by_line[at].first;
            if (!is_last || (grid.axes[axis].wraps && at > begin + 1)) {
                const int next = by_line[is_last ? begin : at + 1].second;
                along[std::size_t(by_line[at].second) * axes + axis][0] = next;
                along[std::size_t(next) * axes + axis][1] = by_line[at].second;
            }
            begin = is_last ? at + 1 : begin;
        }
    }
    Labels found;
    for (int site = 0; site < sites.count; ++site) {
        found.clear();
        for (int axis = 0; axis < axes; ++axis) {
            for (const int other : along[std::size_t(site) * axes + axis]) {
                if (other >= 0) {
                    found.push_back(other);
                }
            }
        }
        if (found.size() < 3) {
            found.push_back((site + 1) % sites.count);
            found.push_back((site + sites.count - 1) % sites.count);
        }
        for (int i = 0; i < Sites::near_count; ++i) {
            sites.near[site][i] = found[(site + i) % found.size()];
        }
    }
}

void build(const GridMetric& metric, std::span<const std::int32_t> used, bool /*one_task_per_node*/,
           Sites& sites) {
    sites.kind = Sites::Kind::grid;
    GridDistances& grid = sites.grid;
    std::vector<Labels> columns;
    for (std::size_t axis = 0; axis < metric.axes.size(); ++axis) {
        Labels column;
        for (const int node : used) {
            column.push_back(metric.coordinates[node * metric.axes.size() + axis]);
        }
        const int extent = metric.axes[axis].extent;
        if (std::count(column.begin(), column.end(), column.front()) == std::ssize(column)) {
            continue;
        }
        const int start = metric.axes[axis].wraps ? start_after_gap(column, extent) : 0;
        for (int& coordinate : column) {
            coordinate += coordinate < start ? extent - start : -start;
        }
        grid.axes.push_back(metric.axes[axis]);
        columns.push_back(std::move(column));
    }
    const int axes = static_cast<int>(columns.size());
    Labels table;
    for (std::size_t node = 0; node < used.size(); ++node) {
        for (int axis = axes; axis-- > 0;) {
            table.push_back(columns[axis][node]);
        }
    }
    const Labels examples = number_rows(table, axes, sites.site_of_used);
    sites.count = static_cast<int>(examples.size());
    grid.blocks = std::max(1, (axes + 3) / 4);
    grid.positions.resize(std::size_t(sites.count) * grid.blocks);
    grid.rings.resize(grid.blocks);
    for (int axis = 0; axis < 4 * grid.blocks; ++axis) {
        for (const int lane : {axis % 4, axis % 4 + 4}) {
            const bool wraps = axis < axes && grid.axes[axis].wraps;
            grid.rings[axis / 4][lane] = wraps ? float(grid.axes[axis].extent) : INFINITY;
            for (int site = 0; site < sites.count && axis < axes; ++site) {
                grid.positions[site * grid.blocks + axis / 4][lane] = float(columns[axis][examples[site]]);
            }
        }
    }
    sites.near.resize(sites.count);
    find_near_on_grid(sites);
}

/// Numbers sites by a table of their groups, highest first, and keeps the levels that tell anything apart.
/// Returns an example row of each site, and sets the column of each level kept.
Labels build_levels(const Labels& table, int width, Sites& sites, Labels& columns) {
    const Labels examples = number_rows(table, width, sites.site_of_used);
    sites.count = static_cast<int>(examples.size());
    Labels groups(sites.count, 0);
    for (int column = 0; column < width; ++column) {
        Labels finer(sites.count, 0);
        for (int site = 1; site < sites.count; ++site) {
            const bool same = groups[site] == groups[site - 1] &&
                              table[std::size_t(examples[site]) * width + column] ==
                                  table[std::size_t(examples[site - 1]) * width + column];
            finer[site] = finer[site - 1] + (same ? 0 : 1);
        }
        if (finer.back() > groups.back()) {
            sites.levels.push_back(groups = finer);
            columns.push_back(column);
        }
    }
    return examples;
}

/// Other sites of the lowest group that has any, spread over it.
void find_near_in_levels(Sites& sites) {
    sites.near.resize(sites.count);
    std::vector<Buckets> members{Buckets(Labels(sites.count, 0), 1)};
    for (const Labels& level : sites.levels) {
        members.emplace_back(level, level.back() + 1);
    }
    for (int site = 0; site < sites.count; ++site) {
        std::span<const std::int32_t> group = members[0][0];
        for (std::size_t level = 0; level < sites.levels.size(); ++level) {
            const auto finer = members[level + 1][sites.levels[level][site]];
            group = finer.size() > 1 ? finer : group;
        }
        const int others = std::max(1, static_cast<int>(group.size()) - 1);
        for (int i = 0; i < Sites::near_count; ++i) {
            sites.near[site][i] =
                group[(site - group.front() + 1 + i * others / Sites::near_count) % group.size()];
        }
    }
}

void encode_tree(Sites& sites, const std::vector<float>& level_distances) {
    sites.tree.codes.assign(sites.count, 0);
    int width = 0;
    for (std::size_t level = sites.levels.size(); level-- > 0;) {
        const Labels& groups = sites.levels[level];
        std::vector<std::uint64_t> child(sites.count, 0);
        for (int site = 1; site < sites.count; ++site) {
            const bool new_parent =
                level > 0 && sites.levels[level - 1][site] != sites.levels[level - 1][site - 1];
            child[site] = new_parent ? 0 : child[site - 1] + (groups[site] - groups[site - 1]);
        }
        // A tree too lopsided for 64 bits loses distinctions, which only the search sees.
        const int bits = static_cast<int>(std::bit_width(*std::max_element(child.begin(), child.end())));
        const int shift = std::min(width, 64 - bits);
        for (int site = 0; site < sites.count; ++site) {
            sites.tree.codes[site] ^= child[site] << shift;
        }
        width = shift + bits;
        std::fill_n(sites.tree.by_width.begin() + shift + 1, bits, level_distances[level]);
    }
}

void build(const TreeMetric& metric, std::span<const std::int32_t> used, bool one_task_per_node,
           Sites& sites) {
    const int levels = static_cast<int>(metric.level_distances.size());
    const auto& distances = metric.level_distances;
    const bool joins_nodes = levels > 0 && (one_task_per_node || distances[0] == 0);
    const int lowest = joins_nodes && std::is_sorted(distances.begin(), distances.end()) ? 1 : 0;
    Labels table;
    for (const int node : used) {
        for (int level = levels; level-- > lowest;) {
            table.push_back(metric.groups[std::size_t(node) * levels + level]);
        }
    }
    Labels columns;
    build_levels(table, levels - lowest, sites, columns);
    std::vector<float> level_distances;
    for (const int column : columns) {
        level_distances.push_back(float(distances[levels - 1 - column] - lowest * distances[0]));
    }
    encode_tree(sites, level_distances);
    find_near_in_levels(sites);
}

void build(const TableMetric& metric, std::span<const std::int32_t> used, bool one_task_per_node,
           Sites& sites) {
    sites.kind = Sites::Kind::table;
    const auto between = [&](int a, int b) {
        return metric.distances[std::size_t(a) * metric.class_count + b];
    };
    // Classes are sites if two nodes of one are always equally far apart, and no other pair is nearer.
    const int within = between(0, 0);
    bool by_class = one_task_per_node || within == 0;
    for (int a = 0; a < metric.class_count; ++a) {
        by_class &= between(a, a) == within;
    }
    by_class &= *std::min_element(metric.distances.begin(), metric.distances.end()) == within;
    Labels table;
    for (const int node : used) {
        const int own = metric.class_of_node[node];
        for (auto grouping = metric.groupings.rbegin(); grouping != metric.groupings.rend(); ++grouping) {
            table.push_back((*grouping)[own]);
        }
        table.push_back(own);
        table.push_back(by_class ? 0 : node);
    }
    Labels columns;
    const Labels examples =
        build_levels(table, static_cast<int>(metric.groupings.size()) + 2, sites, columns);
    Labels classes;
    for (const int example : examples) {
        const int own = metric.class_of_node[used[example]];
        if (classes.empty() || classes.back() != own) {
            classes.push_back(own);
        }
        sites.table.class_of.push_back(static_cast<std::int32_t>(classes.size()) - 1);
    }
    sites.table.classes = static_cast<int>(classes.size());
    sites.table.table.reserve(classes.size() * classes.size());
    for (const int a : classes) {
        for (const int b : classes) {
            sites.table.table.push_back(float(between(a, b) - (by_class ? within : 0)));
        }
    }
    find_near_in_levels(sites);
}
} // namespace

Sites::Sites(const Metric& metric, std::span<const std::int32_t> used, bool one_task_per_node)
    : site_of_used(used.size()) {
    std::visit([&](const auto& concrete) { build(concrete, used, one_task_per_node, *this); }, metric);
}

Sites::Sites(int site_count) : count(site_count), site_of_used(count_up(site_count)) {
    levels.push_back(site_of_used);
    encode_tree(*this, {1});
    find_near_in_levels(*this);
}

Sites::Sites(const Sites& fine, const Labels& part_of, int parts)
    : kind(Kind::grid), count(parts), grid{fine.grid.axes, fine.grid.blocks, {}, fine.grid.rings},
      near(parts) {
    const Buckets members(part_of, parts);
    for (int part = 0; part < parts; ++part) {
        for (int block = 0; block < grid.blocks; ++block) {
            LaneRegister sum{};
            for (const int site : members[part]) {
                LaneRegister position;
                load(position, fine.grid.positions[site * grid.blocks + block]);
                sum += position;
            }
            store(grid.positions.emplace_back(), sum / static_cast<float>(members[part].size()));
        }
    }
    Labels last_seen_from(parts, -1);
    std::vector<std::pair<float, int>> bordering;
    for (int part = 0; part < parts; ++part) {
        bordering.clear();
        for (const int site : members[part]) {
            for (const int beside : fine.near[site]) {
                const int other = part_of[beside];
                if (other != part && std::exchange(last_seen_from[other], part) != part) {
                    bordering.emplace_back(grid(part, other), other);
                }
            }
        }
        std::ranges::sort(bordering);
        for (int i = 0; i < near_count; ++i) {
            near[part][i] = bordering.empty() ? (part + 1) % parts : bordering[i % bordering.size()].second;
        }
    }
}
} // namespace topomgr
