#include "mappers/geometry/hilbert.hpp"
#include "mappers/grid/grid.hpp"
#include "mappers/map_tasks.hpp"
#include "tests/mappers/graphs.hpp"

#include <algorithm>

namespace topomgr::test {
namespace {
using testing::ElementsAre;
using testing::UnorderedElementsAre;

/// "8p" is a periodic axis of 8.
std::vector<std::string> axes_found(const TaskGraph& graph) {
    std::vector<std::string> axes;
    for (const GridAxis& axis : recognise_grid(graph).value_or(TaskGrid{}).axes) {
        axes.push_back(std::to_string(axis.extent) + (axis.periodic ? "p" : ""));
    }
    return axes;
}

/// An open 2-dimensional grid in which each task also talks to its diagonal neighbours.
TaskGraph with_diagonals(int width, int height, std::int64_t straight, std::int64_t diagonal) {
    std::vector<Edge> edges;
    for (int a = 0; a < width * height; ++a) {
        for (int b = a + 1; b < width * height; ++b) {
            const int dx = std::abs(a % width - b % width);
            const int dy = b / width - a / width;
            if (dx <= 1 && dy <= 1) {
                edges.push_back({a, b, dx + dy == 1 ? straight : diagonal});
            }
        }
    }
    return TaskGraph::from_edges(width * height, edges);
}

std::int64_t exhaustive_optimum(const TaskGraph& graph, const Allocation& allocation) {
    std::vector<std::int32_t> slots(allocation.slot_count());
    std::iota(slots.begin(), slots.end(), 0);
    std::int64_t best = INT64_MAX;
    do {
        const Mapping mapping({slots.begin(), slots.begin() + graph.task_count()}, allocation.slot_count());
        best = std::min(best, hop_cost(graph, allocation, mapping).hop_bytes);
    } while (std::next_permutation(slots.begin(), slots.end()));
    return best;
}
} // namespace

TEST(GridRecognition, SeesThroughShufflingUnequalWeightsAndOpenBoundaries) {
    EXPECT_THAT(axes_found(shuffled(parse_stencil("7x5x6,wrap=1x0x1,weights=1x10x100"))),
                UnorderedElementsAre("7p", "5", "6p"));
    EXPECT_THAT(axes_found(shuffled(parse_stencil("3x9"))), UnorderedElementsAre("3p", "9p"));
    EXPECT_THAT(axes_found(shuffled(parse_stencil("4x4x6"))), UnorderedElementsAre("4p", "4p", "6p"));
    EXPECT_THAT(axes_found(shuffled(parse_stencil("11,wrap=0"))), ElementsAre("11"));
}

TEST(GridRecognition, SeesThroughDiagonalsOfLessOrEqualWeight) {
    EXPECT_THAT(axes_found(shuffled(with_diagonals(9, 7, 8, 1))), UnorderedElementsAre("9", "7"));
    EXPECT_THAT(axes_found(shuffled(with_diagonals(9, 7, 5, 5))), UnorderedElementsAre("9", "7"));
}

TEST(GridRecognition, SeesThroughLightTrafficToOneRank) {
    std::vector<Edge> edges = edges_of(parse_stencil("12x10,weights=1000"));
    for (int task = 1; task < 120; ++task) {
        edges.push_back({0, task, 1});
    }
    EXPECT_THAT(axes_found(shuffled(TaskGraph::from_edges(120, edges))), UnorderedElementsAre("12p", "10p"));
}

TEST(GridRecognition, FindsNoneInAnIrregularGraph) {
    EXPECT_FALSE(recognise_grid(shuffled(irregular(360))));
}

// With one task per node every edge costs at least a hop, so the number of edges is the optimum.
TEST(Folding, PutsEveryEdgeOnOneLink) {
    EXPECT_EQ(mapped_cost(shuffled(parse_stencil("12x6x10")), allocate("torus:10x12x6")), 3 * 720);
    EXPECT_EQ(mapped_cost(shuffled(parse_stencil("30x7")), allocate("torus:5x7x6")), 2 * 210);
    EXPECT_EQ(mapped_cost(shuffled(parse_stencil("120")), allocate("mesh:5x6x4")), 120);
    EXPECT_EQ(mapped_cost(shuffled(parse_stencil("35x3,wrap=0")), allocate("mesh:5x3x7")), 34 * 3 + 35 * 2);
}

TEST(Folding, TakesItsOwnBoxFromALargerMachine) {
    EXPECT_EQ(mapped_cost(shuffled(parse_stencil("12x3,wrap=0")), allocate("torus:16x16")), 11 * 3 + 12 * 2);
}

// A 2x2x2 tile has 24 edges out, and each is shared by two tiles.
TEST(Folding, GivesEachNodeTheBestTileAndMeetsTheLowerBound) {
    const TaskGraph graph = shuffled(parse_stencil("12x12x12"));
    const Allocation allocation = allocate("torus:6x6x6", "", 8);
    EXPECT_EQ(mapped_cost(graph, allocation), 216 * 12);
    EXPECT_EQ(hop_bytes_lower_bound(graph, allocation), 216 * 12);
}

// Whole heavy rings stay within nodes, and 8 x 8 light edges remain.
TEST(Folding, KeepsTheHeavyAxisInsideNodes) {
    EXPECT_EQ(mapped_cost(shuffled(parse_stencil("8x8,weights=1x100")), allocate("torus:8", "", 8)), 64);
}

// 16 tiles of 2x2 have 64 edges between them, at 2 hops; 32 of those also leave a 4x4 leaf, for 2 more.
TEST(Tiles, NestDownAFatTree) {
    EXPECT_EQ(mapped_cost(shuffled(parse_stencil("8x8")), allocate("fattree:4x4", "", 4)), 64 * 2 + 32 * 2);
}

TEST(Multilevel, FindsPlantedCommunities) {
    std::vector<Edge> edges;
    for (int a = 0; a < 128; ++a) {
        for (int b = a + 1; b < 128 && b / 16 == a / 16; ++b) {
            edges.push_back({a, b, 5 + (a * b) % 7});
        }
    }
    for (int community = 0; community < 8; ++community) {
        edges.push_back({16 * community, (16 * community + 17) % 128, 1});
    }
    const TaskGraph graph = shuffled(TaskGraph::from_edges(128, edges));
    EXPECT_EQ(mapped_cost(graph, allocate("torus:8", "", 16), with_mapper("multilevel")), 8);
    EXPECT_EQ(mapped_cost(graph, allocate("tree:4x2@1,10", "", 16), with_mapper("multisection")), 6 + 2 * 10);
}

// The chain has uneven weights, and only its order along the mesh puts every edge on one link.
TEST(Geometry, FollowsTheUsersCoordinates) {
    std::vector<Edge> edges;
    std::vector<double> positions(200);
    for (int link = 0; link < 200; ++link) {
        positions[link * 37 % 200] = 1e9 + link;
        edges.push_back({link * 37 % 200, (link + 1) * 37 % 200, link < 199 ? 1 + link % 3 : 0});
    }
    const TaskGraph graph = TaskGraph::from_edges(200, edges).with_coordinates(1, positions);
    EXPECT_EQ(mapped_cost(graph, allocate("mesh:200"), with_mapper("hilbert")), graph.total_weight());
    EXPECT_EQ(mapped_cost(graph, allocate("mesh:200"), with_mapper("geometry")), graph.total_weight());
}

TEST(Hilbert, EveryStepIsToAnAdjacentCell) {
    Points cube(3);
    for (int cell = 0; cell < 512; ++cell) {
        for (int axis = 0; axis < 3; ++axis) {
            cube[axis].push_back(static_cast<float>((cell >> (3 * axis)) % 8));
        }
    }
    const Labels order = hilbert_order(cube);
    for (std::size_t i = 1; i < order.size(); ++i) {
        float distance = 0;
        for (const std::vector<float>& column : cube) {
            distance += std::abs(column[order[i]] - column[order[i - 1]]);
        }
        ASSERT_EQ(distance, 1) << "at step " << i;
    }
}

TEST(Baselines, BlockFillsNodesAndRoundRobinDealsToThem) {
    const TaskGraph ring = parse_stencil("6");
    const Allocation allocation = allocate("torus:3", "", 2);
    EXPECT_THAT(slots_of(map_tasks(ring, allocation, with_mapper("block"))), ElementsAre(0, 1, 2, 3, 4, 5));
    EXPECT_THAT(slots_of(map_tasks(ring, allocation, with_mapper("round-robin"))),
                ElementsAre(0, 2, 4, 1, 3, 5));
}

TEST(Baselines, CuthillMcKeeStraightensAShuffledChain) {
    EXPECT_EQ(mapped_cost(shuffled(parse_stencil("50,wrap=0")), allocate("mesh:50"), with_mapper("rcm")), 49);
}

TEST(Baselines, GreedyPutsHeavyPairsOnOneNode) {
    const std::vector<Edge> edges{{0, 3, 100}, {1, 2, 100}, {0, 1, 1}};
    EXPECT_EQ(mapped_cost(TaskGraph::from_edges(4, edges), allocate("mesh:2", "", 2), with_mapper("greedy")),
              1);
}

TEST(Optimum, SmallCasesEqualExhaustiveSearchAndRespectTheLowerBound) {
    const std::vector<Allocation> allocations{
        allocate("mesh:3x2"), allocate("torus:7"), allocate("tree:2x3@1,10"),
        allocate("gemini:3x2x8", "0,1,1,7,40,40,90"), allocate("fattree:2x2", "0,1,1,2,3,3")};
    for (const Allocation& allocation : allocations) {
        for (const TaskGraph& graph : {irregular(6, 1), irregular(6, 2), parse_stencil("3x2")}) {
            const std::int64_t optimum = exhaustive_optimum(graph, allocation);
            EXPECT_LE(hop_bytes_lower_bound(graph, allocation), optimum) << allocation.network().kind();
            if (allocation.slot_count() == graph.task_count()) {
                EXPECT_EQ(mapped_cost(graph, allocation), optimum) << allocation.network().kind();
            }
        }
    }
}

TEST(Weights, BeyondThirtyTwoBitsStillDecide) {
    const std::vector<Edge> path{{0, 2, 4294967297}, {2, 1, 10}, {1, 3, 4294967297}};
    EXPECT_EQ(mapped_cost(TaskGraph::from_edges(4, path), allocate("mesh:2", "", 2)), 10);
}

// On a 2x2 Gemini slab two pairs can go along X at 9.375 GB/s, or over Y cables at half that, for equal hops.
TEST(Congestion, AvoidsTheSlowCables) {
    const TaskGraph pairs = TaskGraph::from_edges(4, std::vector<Edge>{{0, 1, 9375}, {2, 3, 9375}});
    const Allocation allocation = allocate("gemini:4x6x8", "c0-0c0s0n2,c0-0c1s0n0,c1-0c0s0n2,c1-0c1s0n0");
    MapOptions options;
    options.objective = Objective::congestion;
    EXPECT_DOUBLE_EQ(link_cost(pairs, allocation, Mapping::launcher_order(4, 4)).congestion, 2e-6);
    EXPECT_DOUBLE_EQ(link_cost(pairs, allocation, map_tasks(pairs, allocation, options)).congestion, 1e-6);
}

TEST(Congestion, CopesWithOneEdgeFarHeavierThanTheRest) {
    std::vector<Edge> edges = edges_of(parse_stencil("64"));
    edges.push_back({0, 1, 499'999});
    const TaskGraph graph = TaskGraph::from_edges(64, edges);
    MapOptions options;
    options.objective = Objective::congestion;
    const Allocation allocation = allocate("torus:4x4x4");
    EXPECT_EQ(link_cost(graph, allocation, map_tasks(graph, allocation, options)).max_link_load, 500'000);
}

// In the halo's own tiles the transposed pairs alone would be 3 hops apart on average.
TEST(Folding, DoesNotIgnoreTrafficOffTheGrid) {
    std::vector<Edge> edges = edges_of(parse_stencil("32x32"));
    for (int task = 0; task < 1024; ++task) {
        edges.push_back({task, task % 32 * 32 + task / 32, 3});
    }
    EXPECT_LT(mapped_cost(TaskGraph::from_edges(1024, edges), allocate("torus:4x4x4", "", 16)), 3 * 1024 * 2);
}

TEST(Congestion, IsLowerThanWhatFewestHopsGives) {
    const TaskGraph graph = shuffled(irregular(256));
    MapOptions options;
    options.objective = Objective::congestion;
    MapOptions by_hops;
    by_hops.objective = Objective::hops;
    for (const Allocation& allocation : {allocate("gemini:11x6x8", "[0-15,100-107,500-507]", 8),
                                         allocate("fattree:4x8,parents=1x2", "", 8)}) {
        EXPECT_LT(link_cost(graph, allocation, map_tasks(graph, allocation, options)).congestion,
                  link_cost(graph, allocation, map_tasks(graph, allocation, by_hops)).congestion);
    }
}
} // namespace topomgr::test
