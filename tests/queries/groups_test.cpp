#include "mappers/renumbering/renumbering.hpp"
#include "tests/helpers/support.hpp"
#include "topomgr/groups.hpp"

#include <map>
#include <numeric>
#include <random>
#include <set>

namespace topomgr {
namespace {
using test::allocate;
using test::Refuses;
using testing::ElementsAre;
using testing::UnorderedElementsAre;
using testing::UnorderedElementsAreArray;

std::vector<int> shuffled_ranks(const TopoManager& job) {
    std::vector<int> ranks(job.rank_count());
    std::iota(ranks.begin(), ranks.end(), 0);
    std::shuffle(ranks.begin(), ranks.end(), std::mt19937(3));
    return ranks;
}

int cycle_hops(const TopoManager& job, const std::vector<int>& cycle) {
    int hops = 0;
    for (std::size_t i = 0; i < cycle.size(); ++i) {
        hops += job.hops(cycle[i], cycle[(i + 1) % cycle.size()]);
    }
    return hops;
}

class Groups : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(EveryFamily, Groups,
                         testing::Values("torus:1", "torus:40x2", "mesh:3x5", "gemini:2x2x8", "fattree:3x2x4",
                                         "dragonfly:3x2x2x2"));

TEST_P(Groups, ATreeReachesEveryRankAndEntersEachNodeOnce) {
    const TopoManager job(allocate(GetParam(), "", 3));
    const std::vector<int> ranks = shuffled_ranks(job);
    for (const int fan_out : {1, 2, 3, 4}) {
        const std::vector<int> parents = spanning_tree(job, ranks, fan_out);
        std::map<int, int> parent_of;
        std::map<std::pair<int, bool>, int> children;
        int crossings = 0;
        for (std::size_t i = 1; i < ranks.size(); ++i) {
            const bool crosses = job.node_of(parents[i]) != job.node_of(ranks[i]);
            parent_of[ranks[i]] = parents[i];
            crossings += crosses ? 1 : 0;
            EXPECT_LE((++children[{parents[i], crosses}]), fan_out);
        }
        EXPECT_EQ(parents[0], -1);
        EXPECT_EQ(crossings, job.allocation().node_count() - 1);
        for (int rank : ranks) {
            for (int steps = 0; rank != ranks[0]; rank = parent_of.at(rank)) {
                ASSERT_LT(++steps, job.rank_count());
            }
        }
    }
}

TEST_P(Groups, OrdersAndPartitionsHoldEveryRankOnce) {
    const TopoManager job(allocate(GetParam(), "", 3));
    const std::vector<int> ranks = shuffled_ranks(job);
    for (const std::vector<int>& order : {ring_order(job, ranks), curve_order(job, ranks)}) {
        EXPECT_EQ(std::multiset(order.begin(), order.end()), std::multiset(ranks.begin(), ranks.end()));
        for (std::size_t i = 0; i < order.size(); ++i) {
            EXPECT_EQ(job.node_of(order[i]), job.node_of(order[i / 3 * 3]));
        }
    }
    for (int parts = 1; parts <= std::min(7, job.rank_count()); ++parts) {
        std::multiset<int> all;
        int index = 0;
        for (const std::vector<int>& part : compact_partitions(job, ranks, parts)) {
            EXPECT_EQ(part.size(), ranks.size() / parts + (index++ < job.rank_count() % parts ? 1 : 0));
            all.insert(part.begin(), part.end());
        }
        EXPECT_EQ(all, std::multiset(ranks.begin(), ranks.end()));
    }
}

TEST(Partitions, OfGivenSizesAreStretchesOfALine) {
    JobOptions options;
    options.machine = "mesh:7";
    const TopoManager job = make_topo_manager(options);
    const std::vector ranks{4, 0, 6, 2, 5, 1, 3};
    const std::vector<std::vector<int>> expected{{0}, {1, 2, 3, 4}, {5, 6}};
    EXPECT_EQ(compact_partitions(job, ranks, std::vector{1, 4, 2}), expected);
    for (const auto& sizes : {std::vector{1, 4, 1}, std::vector{8, -1}, std::vector<int>{}}) {
        EXPECT_THAT([&] { compact_partitions(job, ranks, sizes); }, test::Refuses("add up to 7 ranks"));
    }
}

TEST(Rings, AreTheShortestWhereThatIsKnown) {
    for (const auto& [machine, shortest] :
         {std::pair("torus:4x4x4", 64), {"fattree:4x2x2", 12 * 2 + 2 * 4 + 2 * 6}}) {
        const TopoManager job(allocate(machine, "", 2));
        EXPECT_EQ(cycle_hops(job, ring_order(job, shuffled_ranks(job))), shortest) << machine;
    }
}

TEST(Curves, StepToANeighbourEachTime) {
    const TopoManager job(allocate("mesh:8x8x8"));
    const std::vector<int> order = curve_order(job, shuffled_ranks(job));
    EXPECT_EQ(cycle_hops(job, order) - job.hops(order.back(), order.front()), 511);
}

TEST(Partitions, FollowARingAcrossItsSeamAndKeepNodesWhole) {
    const TopoManager job(allocate("torus:16", "0,1,2,15"));
    EXPECT_THAT(compact_partitions(job, shuffled_ranks(job), 2),
                ElementsAre(ElementsAre(3, 0), ElementsAre(1, 2)));
    const TopoManager uneven(allocate("torus:16", "0,0,0,1"));
    EXPECT_THAT(compact_partitions(uneven, shuffled_ranks(uneven), 2, Cut::whole_nodes),
                ElementsAre(UnorderedElementsAre(0, 1, 2), ElementsAre(3)));
    EXPECT_THAT(
        [&] {
            compact_partitions(job, std::vector{0, 1}, 3);
        },
        Refuses("cannot divide 2 ranks into 3 parts"));
    EXPECT_THAT([&] { spanning_tree(job, std::vector{0, 0}); }, Refuses("listed twice"));
}

TEST(Levels, GroupTheRanksThatShareEach) {
    const TopoManager job(allocate("fattree:2x2x2", "", 4, "pack:2 numa:2 core:1 pu:1"));
    const auto with_rank_5 = [&](Level level) {
        const std::vector<int> ranks = shuffled_ranks(job);
        return std::count_if(ranks.begin(), ranks.end(),
                             [&](int rank) { return group_of(job, rank, level) == group_of(job, 5, level); });
    };
    EXPECT_EQ(with_rank_5(Level::die), 1);
    EXPECT_EQ(with_rank_5(Level::package), 2);
    EXPECT_EQ(with_rank_5(Level::node), 4);
    EXPECT_EQ(with_rank_5(Level::leaf_switch), 8);
    EXPECT_EQ(with_rank_5(Level::group), 16);
    EXPECT_EQ(group_of(TopoManager(allocate("dragonfly:3x2x2x2")), 17, Level::group), 2);
    const TopoManager torus(allocate("torus:4"));
    EXPECT_THAT([&] { group_of(torus, 0, Level::group); }, Refuses("a torus has no groups"));
    EXPECT_THAT([&] { group_of(torus, 0, Level::die); }, Refuses("--node-layout"));
}

TEST(Islands, OnlyTheQueryWithoutARouteFails) {
    const test::ScratchFolder folder;
    const TopoManager job(
        allocate(folder.write("topology.conf", "SwitchName=s1 Nodes=a,b\nSwitchName=s2 Nodes=c,d\n")));
    EXPECT_EQ(job.hops(2, 3), 2);
    EXPECT_THAT(job.ranks_within(0, 99), ElementsAre(0, 1));
    EXPECT_THAT([&] { return job.hops(0, 2); }, Refuses("no route"));
}

TEST(Renumbering, MovesRanksWithinANodeOnlyForAGain) {
    const Allocation node = allocate("torus:1", "", 4, "pack:2 numa:1 core:2 pu:1");
    const Mapping crossed =
        renumber_ranks(TaskGraph::from_edges(4, std::vector<Edge>{{0, 2}, {1, 3}}), node).placement;
    EXPECT_EQ(crossed.slot_of(0) / 2, crossed.slot_of(2) / 2);
    EXPECT_TRUE(renumber_ranks(TaskGraph::from_edges(4, std::vector<Edge>{{0, 1}, {2, 3}}), node)
                    .placement.is_identity());
}

TEST(ChooseGrid, CutsTheAxisWithTheLeastTrafficMost) {
    const Allocation one_node = allocate("torus:1", "", 12);
    EXPECT_THAT(choose_grid(std::vector<DomainAxis>(2), one_node), ElementsAre(4, 3));
    // A box of 100 by 300 cells: 2 cuts of 300 and 6 of 100 is the least.
    const std::vector<DomainAxis> box{{0, 1.0 / 100, false}, {0, 1.0 / 300, false}};
    EXPECT_THAT(choose_grid(box, one_node), ElementsAre(2, 6));
    EXPECT_THAT(choose_grid(std::vector<DomainAxis>{{}, {6}}, one_node), ElementsAre(2, 6));
    EXPECT_THAT([&] { choose_grid(std::vector<DomainAxis>{{}, {5}}, one_node); }, Refuses("has 12 ranks"));
    EXPECT_THAT([&] { choose_grid(std::vector<DomainAxis>{{0, 0}}, one_node); }, Refuses("weight above 0"));
}

TEST(ChooseGrid, PrefersAGridThatTheNodesTileSquarely) {
    // 25 nodes of 24. MPI's 25 x 24 can only be cut into 25 strips; 30 x 20 is 5 x 5 tiles of 6 x 4.
    EXPECT_THAT(choose_grid(std::vector<DomainAxis>(2), allocate("torus:5x5", "", 24)),
                UnorderedElementsAreArray({30, 20}));
}
} // namespace
} // namespace topomgr
