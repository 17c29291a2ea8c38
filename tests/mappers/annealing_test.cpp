#include "mappers/base/problem.hpp"
#include "mappers/multilevel/zoom.hpp"
#include "mappers/refine/refine.hpp"
#include "tests/mappers/graphs.hpp"

#include <algorithm>

namespace topomgr::test {
namespace {
/// A problem, with what it refers to.
struct Posed {
    TaskGraph tasks;
    Allocation allocation;
    Metric metric = allocation.metric();
    MapOptions options{};
    Problem problem{tasks, allocation, metric, options, Problem::Extent::everything};
    Runner runner{options};
};
} // namespace

// Each task on the node at 40 would pay at least 30 less on any other.
TEST(Annealing, KeepsARemoteNodeFilled) {
    Posed posed{parse_stencil("12x12"), allocate("mesh:41", "0,1,2,3,4,5,6,7,40", 16)};
    const Instance instance = posed.problem.instance();
    for (const int seed : {1, 2, 3}) {
        Labels site_of = count_up(144);
        std::ranges::for_each(site_of, [](int& task) { task /= 16; });
        Random random(seed);
        anneal_moves(instance, {.sweeps = 200, .heat = 0.1, .ratio = 0.25}, site_of, random, posed.runner);
        EXPECT_GE(std::ranges::min(site_loads(instance, site_of)), 12);
    }
}

// Tiles of 4x4 leave 7 cuts of 32 edges each way. Nothing here knows that the graph is a grid.
TEST(Zooming, FindsTheLayoutOfAShuffledSheet) {
    Posed posed{shuffled(parse_stencil("32x32,wrap=0")), allocate("mesh:8x8", "", 16)};
    const Instance instance = posed.problem.instance();
    ASSERT_TRUE(can_zoom(instance));
    for (const int seed : {1, 2, 3}) {
        Random random(seed);
        const Labels rough = zoom(instance, 100, false, random, posed.runner);
        EXPECT_LE(anneal(instance, rough, 200, 0, random, posed.runner).cost, 1.25 * 2 * 7 * 32);
    }
}
} // namespace topomgr::test
