#include "topomgr/mapping.hpp"

#include "tests/helpers/support.hpp"
#include "topomgr/cost.hpp"
#include "topomgr/model/slot_capacity.hpp"
#include "topomgr/scoring/prediction.hpp"
#include "topomgr/stencil.hpp"

namespace topomgr::test {
namespace {
using testing::ElementsAre;
using testing::Pair;
using testing::UnorderedElementsAre;
using Edges = std::vector<Edge>;

std::vector<int> slots_of(const Mapping& mapping) {
    return {mapping.slots().begin(), mapping.slots().end()};
}

Mapping in_order(const TaskGraph& graph, const Allocation& allocation) {
    return Mapping::launcher_order(graph.task_count(), allocation.slot_count());
}

/// The loaded links, as "from>to" and bytes.
std::vector<std::pair<std::string, std::int64_t>> loaded(const TaskGraph& graph,
                                                         const Allocation& allocation) {
    const Network& network = allocation.network();
    const std::vector<std::int64_t> loads =
        link_loads(graph, allocation, in_order(graph, allocation), TimeModel(allocation.network()));
    std::vector<std::pair<std::string, std::int64_t>> result;
    for (int id = 0; id < network.link_count(); ++id) {
        if (loads[id] != 0) {
            const Link link = *network.link(LinkId{id});
            result.emplace_back(network.name_of(link.from) + ">" + network.name_of(link.to), loads[id]);
        }
    }
    return result;
}

std::vector<int> t_of_ranks(const TopoManager& job) {
    std::vector<int> result(job.rank_count());
    for (int rank = 0; rank < job.rank_count(); ++rank) {
        result[rank] = job.locate(rank).t;
    }
    return result;
}
} // namespace

TEST(Allocation, GivesEachMentionASlotInRankOrder) {
    const Allocation job = allocate("torus:8", "5,2,5,7,5");
    EXPECT_EQ(job.node_count(), 3);
    EXPECT_EQ(job.slot_count(), 5);
    EXPECT_EQ(job.host(1), "2");
    EXPECT_EQ(job.slots_on(0), 3);
    EXPECT_EQ(job.node_of(3), 2);
    EXPECT_EQ(job.place_of(4), 2);
    EXPECT_EQ(job.slot_at(0, 1), 2);
}

TEST(Allocation, CountsANodeOnceUnderAnyOfItsNamesWhenPpnIsGiven) {
    const Allocation job = allocate("gemini:25x16x24", "10202,4,c23-5c1s2n2,nid10202", 4);
    EXPECT_EQ(job.slot_count(), 8);
    EXPECT_EQ(job.node_of(5), 1);
    EXPECT_EQ(job.place_of(5), 1);
    EXPECT_EQ(job.slot_at(1, 3), 7);
}

TEST(Allocation, RefusesWhatCannotBe) {
    EXPECT_THAT([] { return allocate("torus:8", "8"); }, Refuses("no node '8'"));
    EXPECT_THAT([] { return allocate("torus:8", "", 1 << 27); }, Refuses("too many slots"));
    const auto network = allocate("torus:8").shared_network();
    EXPECT_THAT([&] { return Allocation(network, std::vector{NodeId{8}}); }, Refuses("no node 8"));
    EXPECT_THAT([&] { return Allocation(network, {}); }, Refuses("at least one node"));
}

TEST(T, IsPortTimesTheMostRanksOnANodePlusThePositionOnIt) {
    const TopoManager job(allocate("gemini:11x6x8", "1,0,1,7,1"));
    EXPECT_EQ(job.t_size(), 2 * 3);
    EXPECT_THAT(t_of_ranks(job), ElementsAre(3, 0, 4, 3, 5));
    EXPECT_THAT(job.coordinates(3), ElementsAre(0, 0, 3, 3));
}

TEST(T, DoesNotDependOnOwningTheRoutersOtherNode) {
    EXPECT_THAT(t_of_ranks(TopoManager(allocate("gemini:11x6x8", "1", 2))), ElementsAre(2, 3));
    EXPECT_THAT(t_of_ranks(TopoManager(allocate("gemini:11x6x8", "1,0", 2))), ElementsAre(2, 3, 0, 1));
}

TEST(T, FollowsTheSlotAndThenTheRank) {
    const Allocation node = allocate("torus:1", "", 2);
    EXPECT_THAT(t_of_ranks(TopoManager(node, Mapping({1, 0, 1, 0}, 2))), ElementsAre(2, 0, 3, 1));
}

TEST(T, LeadsToNoRankWhereTheJobHasNone) {
    const TopoManager job(allocate("gemini:11x6x8", "1,1,2"));
    EXPECT_EQ(job.rank_at(std::array{0, 0, 0, 3}), 1);
    for (const auto& empty : {std::array{0, 0, 0, 0}, std::array{0, 0, 1, 1}, std::array{0, 0, 0, 4},
                              std::array{0, 0, 0, -1}, std::array{11, 0, 0, 2}}) {
        EXPECT_FALSE(job.rank_at(empty)) << testing::PrintToString(empty);
    }
    EXPECT_THAT([&] { return job.locate(3); }, Refuses("no rank 3"));
}

TEST(Mapping, RefusesTwoTasksInOneSlotAndNamesThem) {
    EXPECT_THAT([] { return Mapping({0, 2, 0}, 4); }, Refuses("tasks 0 and 2 are both in slot 0"));
}

TEST(Mapping, RefusesASlotThatTheJobLacks) {
    EXPECT_THAT([] { return Mapping({0, 4}, 4); }, Refuses("task 1 is in slot 4"));
    EXPECT_THAT([] { return Mapping({-1}, 4); }, Refuses("task 0 is in slot -1"));
}

TEST(Mapping, AllowsThreePercentAboveTheMeanLoad) {
    EXPECT_EQ(slot_capacity(4, 4, std::vector<std::int64_t>{9, 9, 9, 9}), 1);
    EXPECT_EQ(slot_capacity(200, 2), 103);
    EXPECT_EQ(slot_capacity(7, 2), 4);
    const std::vector<std::int64_t> loads{100, 3, 97};
    EXPECT_EQ(Mapping({0, 0, 1}, 2, loads).slot_of(1), 0);
    EXPECT_THAT(
        [&] {
            return Mapping({0, 1, 0}, 2, loads);
        },
        Refuses("load of 197, above its capacity of 103"));
}

TEST(Mapping, LauncherFillsSlotsInOrderOrInBlocks) {
    EXPECT_THAT(slots_of(Mapping::launcher_order(2, 4)), ElementsAre(0, 1));
    EXPECT_THAT(slots_of(Mapping::launcher_order(5, 2)), ElementsAre(0, 0, 0, 1, 1));
}

TEST(Cost, CountsEachPairOnceAndNothingWithinARouter) {
    // Nids 0 and 1 share a router, and nid 6 is three routers along Z.
    const Allocation job = allocate("gemini:11x6x8", "0,0,1,6");
    const TaskGraph graph = TaskGraph::from_edges(4, Edges{{0, 1, 1000}, {1, 2, 100}, {2, 3, 10}, {3, 0, 1}});
    const HopCost cost = hop_cost(graph, job, in_order(graph, job));
    EXPECT_EQ(cost.hop_bytes, 3 * 11);
    EXPECT_EQ(cost.off_node_bytes, 111);
}

TEST(Cost, OfAStencilOnItsOwnTorusIsOneHopPerEdge) {
    const TaskGraph graph = parse_stencil("8x8x8");
    EXPECT_EQ(hop_cost(graph, allocate("torus:8x8x8"), Mapping::launcher_order(512, 512)).hop_bytes, 1536);
}

TEST(Cost, KeepsAllSixtyThreeBitsAndRefusesMore) {
    const Allocation job = allocate("torus:2", "", 2);
    const TaskGraph path =
        TaskGraph::from_edges(4, Edges{{0, 1, 4294967297}, {1, 2, 10}, {2, 3, 4294967297}});
    EXPECT_EQ(hop_cost(path, job, Mapping({0, 1, 2, 3}, 4)).hop_bytes, 10);
    EXPECT_EQ(hop_cost(path, job, Mapping({0, 2, 1, 3}, 4)).hop_bytes, 8589934604);
    const TaskGraph huge = TaskGraph::from_edges(2, Edges{{0, 1, INT64_MAX / 2 + 1}});
    EXPECT_THAT([&] { return hop_cost(huge, allocate("mesh:3"), Mapping({0, 2}, 3)); }, Refuses("63 bits"));
}

TEST(Cost, RefusesAMappingOfAnotherJob) {
    EXPECT_THAT(
        [] {
            return hop_cost(parse_stencil("3"), allocate("mesh:3"), Mapping({0, 2}, 3));
        },
        Refuses("places 2 tasks"));
}

TEST(LinkLoads, FollowDirectedTrafficAsSent) {
    const TaskGraph graph = TaskGraph::from_sends(3, Edges{{0, 2, 5}, {1, 2, 3}, {1, 0, 1}});
    EXPECT_THAT(loaded(graph, allocate("mesh:3")),
                UnorderedElementsAre(Pair("router(0)>router(1)", 5), Pair("router(1)>router(2)", 8),
                                     Pair("router(1)>router(0)", 1)));
}

TEST(LinkLoads, CarryAnUndirectedEdgeBothWaysEachByItsOwnRoute) {
    EXPECT_THAT(loaded(TaskGraph::from_edges(4, Edges{{0, 3, 7}}), allocate("mesh:2x2")),
                UnorderedElementsAre(Pair("router(0,0)>router(1,0)", 7), Pair("router(1,0)>router(1,1)", 7),
                                     Pair("router(1,1)>router(0,1)", 7), Pair("router(0,1)>router(0,0)", 7)));
}

TEST(LinkLoads, AreCongestedWhereLoadOverBandwidthIsLargest) {
    const Allocation job = allocate("mesh:2x2,bandwidth=10x1");
    const TaskGraph graph = TaskGraph::from_sends(4, Edges{{0, 1, 5000}, {0, 2, 1000}});
    const LinkCost cost = link_cost(graph, job, in_order(graph, job));
    EXPECT_EQ(cost.max_link_load, 5000);
    EXPECT_DOUBLE_EQ(cost.congestion, 1e-6);
    ASSERT_EQ(cost.hottest.size(), 2);
    EXPECT_EQ(cost.hottest[0].bytes, 1000);
}
} // namespace topomgr::test
