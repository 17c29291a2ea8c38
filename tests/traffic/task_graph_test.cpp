#include "topomgr/task_graph.hpp"

#include "tests/helpers/graph_text.hpp"
#include "tests/helpers/support.hpp"
#include "topomgr/cost.hpp"
#include "topomgr/pattern.hpp"
#include "topomgr/scoring/prediction.hpp"
#include "topomgr/stencil.hpp"
#include "topomgr/support/strings.hpp"
#include "topomgr/traffic/phase.hpp"

#include <rapidcheck/gtest.h>

#include <numeric>

namespace topomgr::test {
namespace {
using testing::ElementsAre;
using Edges = std::vector<Edge>;

Edges any_sends(int tasks) {
    Edges sends(*rc::gen::inRange(0, 60));
    const auto any_task = rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, tasks));
    for (Edge& send : sends) {
        send = {*any_task, *any_task, *rc::gen::element<std::int64_t>(0, 1, 7, std::int64_t{1} << 40)};
    }
    return sends;
}
} // namespace

TEST(TaskGraph, AddsUpOneWayAndRepeatedSendsAndDropsSelfEdges) {
    const TaskGraph graph =
        TaskGraph::from_sends(5, Edges{{0, 1, 5}, {0, 1, 2}, {1, 0, 1}, {2, 2, 9}, {2, 3, 4}, {0, 4, 0}});
    EXPECT_EQ(graph_text(graph), "5: 0>1=7 1>0=1 2>3=4");
    EXPECT_THAT(graph.adjacency().weights, ElementsAre(8, 8, 4, 4));
    EXPECT_EQ(graph.edge_count(), 2);
    EXPECT_EQ(graph.total_weight(), 12);
}

TEST(TaskGraph, TakesRowsThatListAnEdgeFromOneEndOrBoth) {
    EXPECT_EQ(graph_text(TaskGraph::from_adjacency({{0, 2, 3, 3}, {2, 1, 0}, {9, 4, 4}})), "3: 0-1=4 0-2=9");
    EXPECT_THAT(
        [] {
            return TaskGraph::from_adjacency({{0, 1, 2}, {1, 0}, {4, 5}});
        },
        Refuses("weighs 4 at one end and 5 at the other"));
}

TEST(TaskGraph, RefusesWhatCannotBeTraffic) {
    EXPECT_THAT([] { return TaskGraph::from_edges(0, {}); }, Refuses("at least 1 task"));
    EXPECT_THAT([] { return TaskGraph::from_edges(2, Edges{{0, 2, 1}}); }, Refuses("leaves the tasks 0..1"));
    EXPECT_THAT([] { return TaskGraph::from_sends(2, Edges{{0, 1, -1}}); }, Refuses("negative weight"));
    EXPECT_THAT(
        [] {
            return TaskGraph::from_sends(2, Edges{{0, 1, INT64_MAX}, {1, 0, 1}});
        },
        Refuses("63 bits"));
    EXPECT_THAT(
        [] {
            return TaskGraph::from_edges(3, Edges{{0, 1, INT64_MAX}, {1, 2, 1}});
        },
        Refuses("63 bits"));
    EXPECT_THAT([] { return TaskGraph::from_adjacency({{0, 2}, {0}, {1}}); }, Refuses("row offsets"));
    EXPECT_THAT([] { return TaskGraph::from_adjacency({{0, 1}, {-1}, {1}}); }, Refuses("leaves the tasks"));
    EXPECT_THAT([] { return parse_stencil("2").with_loads({1, -1}); }, Refuses("negative load"));
    EXPECT_THAT([] { return parse_stencil("2").with_coordinates(2, {0, 1}); }, Refuses("2 coordinates"));
}

TEST(TaskGraph, GrowsBySilentTasks) {
    const TaskGraph graph = TaskGraph::from_sends(2, Edges{{1, 0, 3}}).with_loads({5, 6}).with_task_count(3);
    EXPECT_EQ(graph_text(graph), "3: 1>0=3");
    EXPECT_THAT(std::vector(graph.loads().begin(), graph.loads().end()), ElementsAre(5, 6, 1));
    EXPECT_THAT([&] { return graph.with_task_count(2); }, Refuses("has 3 tasks"));
}

RC_GTEST_PROP(AnyTraffic, CostsTheSumOverItsSendsAndLoadsLinksByAsMuch, ()) {
    const Allocation job =
        allocate(*rc::gen::element("gemini:2x2x3", "mesh:4x3", "fattree:2x3x2"), "[0-11]", 2);
    const Edges sends = any_sends(24);
    std::vector<std::int32_t> slots(24);
    const int shift = *rc::gen::inRange(0, 24);
    for (int task = 0; task < 24; ++task) {
        slots[task] = (7 * task + shift) % 24;
    }
    const TopoManager ranks(job, Mapping(slots, 24));
    std::int64_t expected = 0;
    for (const Edge& send : sends) {
        expected += send.weight * ranks.hops(send.from, send.to);
    }
    for (const bool directed : {true, false}) {
        const TaskGraph graph =
            directed ? TaskGraph::from_sends(24, sends) : TaskGraph::from_edges(24, sends);
        RC_ASSERT(hop_cost(graph, job, ranks.mapping()).hop_bytes == expected);
        const std::vector<std::int64_t> loads =
            link_loads(graph, job, ranks.mapping(), TimeModel(job.network()));
        RC_ASSERT(std::reduce(loads.begin(), loads.end()) == expected * (directed ? 1 : 2));
    }
}

RC_GTEST_PROP(AnyGraph, IsRebuiltFromItsOwnRows, ()) {
    const TaskGraph graph = TaskGraph::from_edges(12, any_sends(12));
    RC_ASSERT(graph_text(TaskGraph::from_adjacency(graph.adjacency())) == graph_text(graph));
}

TEST(Stencil, NumbersTasksWithTheLastAxisFastest) {
    EXPECT_EQ(graph_text(parse_stencil("2x3,wrap=0,weights=5x1")),
              "6: 0-1=1 0-3=5 1-2=1 1-4=5 2-5=5 3-4=1 4-5=1");
}

TEST(Stencil, IsPeriodicUnlessToldOtherwise) {
    EXPECT_EQ(graph_text(parse_stencil("3")), "3: 0-1=1 0-2=1 1-2=1");
    EXPECT_EQ(graph_text(parse_stencil("2x1")), "2: 0-1=2");
    EXPECT_EQ(parse_stencil("4x4x4,wrap=1x1x0").edge_count(), 64 + 64 + 48);
}

TEST(Stencil, IsRefusedWithTheCause) {
    EXPECT_THAT([] { return parse_stencil("4x"); }, Refuses("stencil '4x': expected sizes"));
    EXPECT_THAT([] { return parse_stencil("4,weights=1.5"); }, Refuses("whole numbers"));
    EXPECT_THAT([] { return parse_stencil("4096x4096x4096"); }, Refuses("too many tasks"));
}

TEST(WholeNumbers, AreExactInAnySpelling) {
    EXPECT_EQ(to_whole_number("9223372036854775807"), INT64_MAX);
    EXPECT_EQ(to_whole_number("9.007199254740993e15"), 9007199254740993);
    EXPECT_EQ(to_whole_number("+1500E-2"), 15);
    EXPECT_EQ(to_whole_number("0.000e+00"), 0);
    for (const char* text : {"9223372036854775808", "1e19", "1.5", "", "0x10", "nan", "1 2", "+-1"}) {
        EXPECT_FALSE(to_whole_number(text)) << text;
    }
}

TEST(MessageCounts, AddUpByArcAndOverPhases) {
    // The arcs are 0>1, 1>0, 1>2 and 2>1. No bytes go from 0 to 2, and some must carry those from 2 to 1.
    const TaskGraph plain = TaskGraph::from_sends(3, std::vector<Edge>{{0, 1, 40}, {2, 1, 10}});
    const TaskGraph counted = plain.with_message_counts(std::vector<Edge>{{0, 1, 3}, {0, 2, 9}, {0, 1, 2}});
    const auto counts = [](const TaskGraph& graph) {
        return std::vector(graph.message_counts().begin(), graph.message_counts().end());
    };
    EXPECT_THAT(counts(plain), testing::IsEmpty());
    EXPECT_THAT(counts(counted.with_task_count(5)), testing::ElementsAre(5, 0, 0, 1));
    EXPECT_THAT(counts(Pattern({{counted, 2}, {plain, 3}}).total()), testing::ElementsAre(13, 0, 0, 5));
    EXPECT_THAT(counts(Pattern({{plain, 2}, {plain, 3}}).total()), testing::IsEmpty());
}
} // namespace topomgr::test
