#include "mappers/grid/fold.hpp"
#include "mappers/grid/jagged.hpp"
#include "tests/mappers/graphs.hpp"

#include <algorithm>

namespace topomgr::test {
namespace {
TaskGrid open_grid(const std::vector<int>& extents) {
    TaskGrid grid;
    int cells = 1;
    for (const int extent : extents) {
        grid.axes.push_back({.extent = extent, .weight = 1});
        cells *= extent;
    }
    grid.task_of_cell = count_up(cells);
    return grid;
}
} // namespace

TEST(JaggedTiles, StepWhereACutFallsWithinALayer) {
    EXPECT_THAT(label_by_jagged_tile(open_grid({4, 3}), {{0, 1}, {0, 10}}),
                testing::ElementsAre(0, 0, 1, 1, 0, 10, 1, 11, 10, 10, 11, 11));
}

TEST(JaggedTiles, NeverHoldMoreThanANode) {
    Random random(1);
    int jagged = 0;
    for (int trial = 0; trial < 200; ++trial) {
        const TaskGrid grid = open_grid({2 + random.below(12), 2 + random.below(12), 2 + random.below(12)});
        const int largest = 2 + random.below(30);
        const int nodes = (static_cast<int>(grid.task_of_cell.size()) - 1) / largest + 1 + random.below(3);
        for (const Tiling& tiling : find_jagged_tilings(grid, largest, nodes, INFINITY)) {
            ++jagged;
            Labels held(nodes, 0);
            for (const int tile : tile_grid(grid, tiling).tile_of_task) {
                ++held.at(tile);
            }
            EXPECT_LE(std::ranges::max(held), largest);
        }
    }
    EXPECT_GT(jagged, 100);
}

// Halving across the 6 cuts 4 x 75 edges. Each half makes 30 tiles of 2 1/2 layers, which cuts 29 x 24 in
// all. Each of the 15 steps adds at most 5 edges in either half, and a second hop to 4 between the halves.
TEST(JaggedTiles, FoldWhereBoxesWouldBeSlivers) {
    const TaskGraph graph = parse_stencil("4x6x75,wrap=0");
    const Sites ladder(allocate("mesh:2x30", "", 30).metric(), count_up(60), false);
    const Labels site_of =
        fold_grid(recognise_grid(graph).value_or(TaskGrid{}), ladder, std::vector<Load>(60, 30))
            .value_or(Folding{})
            .site_of;
    float hops = 0;
    for (const Edge& edge : edges_of(graph)) {
        hops += ladder.distance(site_of.at(edge.from), site_of.at(edge.to));
    }
    EXPECT_LE(hops, 4 * 75 + 29 * 24 + 15 * 14);
}
} // namespace topomgr::test
