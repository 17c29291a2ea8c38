#pragma once
#include "mappers/base/graph.hpp"
#include "mappers/base/simd.hpp"
#include "topomgr/metric.hpp"

#include <array>
#include <bit>
#include <cmath>

namespace topomgr {
/// Distances in a grid, four axes at a time. A block holds its four coordinates twice, so that one operation
/// measures from a neighbour to both the old and the new site of a move.
struct GridDistances {
    std::vector<Axis> axes;
    int blocks = 0;
    /// `blocks` entries per site. A wrapping axis is rotated so that its largest unused gap lies outside.
    std::vector<Lanes> positions;
    /// Per block: the length of each ring, or infinity for an axis that does not wrap.
    std::vector<Lanes> rings;

    [[nodiscard]] float coordinate(int site, int axis) const {
        return positions[site * blocks + axis / 4][axis % 4];
    }
    [[nodiscard]] float along(int axis, float a, float b) const {
        return std::min(std::abs(a - b), rings[axis / 4][axis % 4] - std::abs(a - b));
    }
    [[nodiscard]] float operator()(int a, int b) const {
        using FourBits = std::int32_t __attribute__((vector_size(16)));
        const auto first_four = [](const Lanes& lanes) {
            return Four{lanes[0], lanes[1], lanes[2], lanes[3]};
        };
        Four sums{};
        for (int block = 0; block < blocks; ++block) {
            const Four apart =
                first_four(positions[a * blocks + block]) - first_four(positions[b * blocks + block]);
            const auto gap = Four(FourBits(apart) & 0x7fffffff);
            const Four round_the_back = first_four(rings[block]) - gap;
            sums += gap < round_the_back ? gap : round_the_back;
        }
        return (sums[0] + sums[2]) + (sums[1] + sums[3]);
    }
};

/// A site's code spells its path from the root, so the highest differing bit of two codes gives their
/// distance.
struct TreeDistances {
    std::vector<std::uint64_t> codes;
    /// By the width in bits of the codes' difference.
    std::array<float, 65> by_width{};

    [[nodiscard]] float operator()(int a, int b) const {
        return by_width[std::bit_width(codes[a] ^ codes[b])];
    }
};

struct TableDistances {
    int classes = 0;
    Labels class_of;
    std::vector<float> table;

    [[nodiscard]] float operator()(int a, int b) const {
        return a == b ? 0 : table[std::size_t(class_of[a]) * classes + class_of[b]];
    }
};

/// The places that the search tells apart: groups of nodes within which a task's position costs nothing.
struct Sites {
    enum class Kind { grid, tree, table };
    static constexpr int near_count = 8;

    /// Groups the `used` nodes of the metric. With `one_task_per_node`, nodes that differ only in the lowest
    /// level are one site too, since every pair then pays that level's distance wherever it is.
    Sites(const Metric& metric, std::span<const std::int32_t> used, bool one_task_per_node);
    /// Sites that are all 1 apart.
    explicit Sites(int count);
    /// A site at the centre of each part of a grid. No part may be empty.
    Sites(const Sites& fine, const Labels& part_of, int parts);

    [[nodiscard]] float distance(int a, int b) const {
        return kind == Kind::grid ? grid(a, b) : kind == Kind::tree ? tree(a, b) : table(a, b);
    }

    Kind kind = Kind::tree;
    int count = 0;
    /// Parallel to `used`.
    Labels site_of_used;
    GridDistances grid;
    TreeDistances tree;
    TableDistances table;
    /// Nested groupings of the sites, highest first; each numbers its groups from 0. Empty for a grid.
    std::vector<Labels> levels;
    /// A few sites close to each, with repeats.
    std::vector<std::array<std::int32_t, near_count>> near;
};

} // namespace topomgr
