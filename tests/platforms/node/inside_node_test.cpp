#include "mappers/inside/inside_node.hpp"
#include "platforms/node/binding/affinity.hpp"
#include "platforms/node/binding/bound_nodes.hpp"
#include "tests/helpers/support.hpp"

#include <algorithm>
#include <numeric>
#include <random>

namespace topomgr {
namespace {
using testing::ElementsAre;
using Slots = std::vector<std::int32_t>;

Allocation job(const std::string& hosts, int ppn, const std::string& layout,
               const std::string& nic_die = "") {
    JobOptions options;
    options.hosts = hosts;
    options.ppn = std::to_string(ppn);
    options.node_layout = layout;
    options.nic_die = nic_die;
    return make_allocation(options);
}

Slots in_order(int tasks) {
    Slots slots(tasks);
    std::iota(slots.begin(), slots.end(), 0);
    return slots;
}

Slots arranged(const Allocation& allocation, const std::vector<Edge>& edges, Slots slots,
               const std::vector<char>& pinned = {}, bool launcher_slots_only = false, int threads = 1) {
    const TaskGraph graph = TaskGraph::from_edges(static_cast<int>(slots.size()), edges);
    MapOptions options;
    options.threads = threads;
    Runner runner(options);
    arrange_inside_nodes(graph, allocation, pinned, launcher_slots_only, runner, slots);
    return slots;
}

/// The weight between different runs of `width` slots.
std::int64_t cut(const std::vector<Edge>& edges, const Slots& slots, int width) {
    std::int64_t sum = 0;
    for (const Edge& edge : edges) {
        sum += slots[edge.from] / width != slots[edge.to] / width ? edge.weight : 0;
    }
    return sum;
}

std::vector<Edge> random_edges(int tasks, int count, std::mt19937& random) {
    std::vector<Edge> edges(count);
    for (Edge& edge : edges) {
        edge = {static_cast<int>(random() % tasks), static_cast<int>(random() % tasks),
                static_cast<int>(random() % 100)};
    }
    return edges;
}

const std::string two_dies = "pack:2 [numa] core:2 pu:1";

TEST(InsideNodes, HeavyPairsShareADie) {
    const std::vector<Edge> edges{{0, 2, 4294967297}, {1, 3, 4294967297}, {0, 1, 10}};
    EXPECT_EQ(cut(edges, arranged(job("a", 4, two_dies), edges, in_order(4)), 2), 10);
}

TEST(InsideNodes, OffNodeTrafficSitsNextToTheNic) {
    const Slots slots =
        arranged(job("a,b", 4, two_dies, "1"), {{0, 4, 9}, {1, 5, 9}, {2, 6, 1}}, in_order(8));
    EXPECT_THAT(slots, ElementsAre(2, 3, 0, 1, 6, 7, 4, 5));
}

TEST(InsideNodes, PinnedTasksStayAndSlotsMoveWhole) {
    const Slots slots = arranged(job("a", 4, two_dies), {{0, 2, 9}}, {0, 1, 2, 2, 3}, {1, 0, 0, 0, 0});
    EXPECT_THAT(slots, ElementsAre(0, 2, 1, 1, 3));
}

TEST(InsideNodes, EmptySlotsAreUsedUnlessOnlyTheLaunchersMayBe) {
    const Allocation allocation = job("a", 4, two_dies);
    const std::vector<Edge> edges{{0, 1, 9}};
    EXPECT_EQ(cut(edges, arranged(allocation, edges, {0, 2}), 2), 0);
    EXPECT_THAT(arranged(allocation, edges, {0, 2}, {}, true), ElementsAre(0, 2));
}

TEST(InsideNodes, NothingMovesWithoutALayoutOrAGain) {
    EXPECT_EQ(arranged(job("a", 4, ""), {{0, 2, 9}}, in_order(4)), in_order(4));
    EXPECT_EQ(arranged(job("a", 4, two_dies), {{0, 1, 9}}, in_order(4)), in_order(4));
}

TEST(InsideNodes, SmallCasesEqualExhaustiveSearch) {
    const Allocation allocation = job("a", 7, "pack:3 [numa] core:3 pu:1");
    // The packages have three, two and two of the slots.
    const auto cut_by_package = [](const std::vector<Edge>& edges, Slots slots) {
        std::ranges::transform(slots, slots.begin(), [](int slot) { return slot < 5 ? slot : slot + 1; });
        return cut(edges, slots, 3);
    };
    std::mt19937 random(1);
    for (int trial = 0; trial < 20; ++trial) {
        const std::vector<Edge> edges = random_edges(7, 14, random);
        Slots slots = in_order(7);
        std::int64_t least = INT64_MAX;
        do {
            least = std::min(least, cut_by_package(edges, slots));
        } while (std::next_permutation(slots.begin(), slots.end()));
        EXPECT_EQ(cut_by_package(edges, arranged(allocation, edges, slots)), least);
    }
}

TEST(InsideNodes, AShuffledBlockIsCutIntoCubes) {
    // A 4x4x2 block: one cut of 8 edges between the packages, and one of 4 within each.
    std::vector<Edge> edges;
    for (int task = 0; task < 32; ++task) {
        for (const auto& [stride, extent] : {std::pair(1, 4), std::pair(4, 4), std::pair(16, 2)}) {
            if (task / stride % extent + 1 < extent) {
                edges.push_back({task, task + stride});
            }
        }
    }
    std::mt19937 random(2);
    for (int trial = 0; trial < 20; ++trial) {
        Slots slots = in_order(32);
        std::shuffle(slots.begin(), slots.end(), random);
        slots = arranged(job("a", 32, "xe6-interlagos"), edges, slots);
        EXPECT_EQ(cut(edges, slots, 16), 8);
        EXPECT_EQ(cut(edges, slots, 8), 16);
    }
}

TEST(InsideNodes, TasksKeepTheirNodesAtAnyThreadCount) {
    std::mt19937 random(3);
    const Allocation allocation = job("n[1-20]", 24, "xe6-magnycours");
    const std::vector<Edge> edges = random_edges(480, 20000, random);
    const Slots slots = arranged(allocation, edges, in_order(480));
    EXPECT_EQ(slots, arranged(allocation, edges, in_order(480), {}, false, 2));
    EXPECT_THAT(slots, testing::UnorderedElementsAreArray(in_order(480)));
    for (int task = 0; task < 480; ++task) {
        EXPECT_EQ(slots[task] / 24, task / 24);
    }
}

TEST(NodeLayouts, SurviveSerialization) {
    const Allocation allocation = job("a", 1, "xk7");
    const std::string text = serialize(*allocation.inside(0)->layout);
    const NodeLayout copy = deserialize_node_layout(text);
    EXPECT_EQ(copy.cores.size(), 16U);
    EXPECT_EQ(copy.devices.at(0).model, "Kepler GK110");
    EXPECT_EQ(serialize(copy), text);
    EXPECT_THAT([&] { deserialize_node_layout(text.substr(0, text.size() / 2)); }, test::Refuses("damaged"));
    NodeLayout broken = copy;
    broken.cores[3].die = 2;
    EXPECT_THAT([&] { deserialize_node_layout(serialize(broken)); }, test::Refuses("that it lacks"));
    EXPECT_THAT([] { deserialize_node_layout(R"({"topomgr_node_layout": 3})"); }, test::Refuses("version 3"));
    const std::string nested = std::string(100000, '[') + std::string(100000, ']');
    EXPECT_THAT([&] { deserialize_node_layout(R"({"topomgr_node_layout": 2, "name": )" + nested + "}"); },
                test::Refuses("nesting"));
    EXPECT_THAT([] { deserialize_node_layout(std::string(1 << 20, '[')); }, test::Refuses("too many"));
}

TEST(NodeLayouts, CpusFindTheirCores) {
    const Allocation allocation = job("a", 1, "pack:1 core:2 pu:2(indexes=0,2,1,3)");
    const NodeLayout& layout = *allocation.inside(0)->layout;
    const Binding binding = binding_of_cpus(layout, std::vector{3, 1, 9});
    EXPECT_THAT(binding.cores, ElementsAre(1));
    EXPECT_THAT(binding.cpus, ElementsAre(1, 3));
    EXPECT_THAT([&] { binding_of_cpus(layout, std::vector{9}); }, test::Refuses("none of the CPUs 9"));
}

TEST(NodeLayouts, ThisThreadRunsOnThisNode) {
    EXPECT_EQ(binding_of_cpus(*local_node_layout(true), local_cpu_binding()).cpus, local_cpu_binding());
}
} // namespace
} // namespace topomgr
