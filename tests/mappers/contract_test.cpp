#include "mappers/map_tasks.hpp"
#include "tests/mappers/graphs.hpp"
#include "topomgr/model/slot_capacity.hpp"
#include "topomgr/timing.hpp"
#include "topomgr/traffic/stencil_axes.hpp"

#include <rapidcheck.h>

#include <barrier>
#include <map>
#include <set>
#include <thread>

namespace topomgr::test {
namespace {
int pick(int low, int high) {
    return *rc::gen::resize(100, rc::gen::inRange(low, high + 1));
}

/// Scattered nodes with uneven slots, mentioned in any order.
Allocation any_allocation() {
    const std::vector<std::string> machines{
        "torus:5x4x3",         "mesh:8x8",          "gemini:3x2x8",     "fattree:4x4x4",
        "tree:3x4x5@1,10,100", "torus:2x2x2x2x2x2", "dragonfly:4x2x2x4"};
    const std::string& machine = machines[pick(0, static_cast<int>(machines.size()) - 1)];
    const int spread = pick(0, 59);
    std::string hosts;
    for (int slots = pick(1, 60); slots > 0; --slots) {
        hosts += std::to_string(pick(0, spread)) + ",";
    }
    return allocate(machine, hosts, pick(0, 1) * pick(1, 5));
}

/// One-way, repeated, zero and self edges and silent tasks; or a stencil. Sometimes with loads.
TaskGraph any_graph() {
    if (pick(0, 3) == 0) {
        return make_stencil({{pick(1, 6), pick(0, 1) == 1, pick(1, 9)},
                             {pick(1, 6), pick(0, 1) == 1, 1},
                             {pick(1, 4), true, 1}});
    }
    const int tasks = pick(1, 150);
    std::vector<Edge> sends(pick(0, 4 * tasks));
    for (Edge& send : sends) {
        send = {pick(0, tasks - 1), pick(0, tasks - 1),
                std::int64_t{pick(0, 9)} << (pick(0, 9) == 0 ? 36 : 0)};
    }
    std::vector<std::int64_t> loads(tasks, 1);
    for (int heavier = pick(0, 1) * tasks / 4; heavier > 0; --heavier) {
        loads[pick(0, tasks - 1)] = pick(0, 2);
    }
    return TaskGraph::from_sends(tasks, sends).with_loads(loads);
}

/// The rule in the benchmark's scorer, written out again.
bool within_capacity(const TaskGraph& graph, const Mapping& mapping) {
    const bool shared = graph.task_count() > mapping.slot_count();
    std::map<int, std::int64_t> held;
    std::int64_t total = 0;
    for (int task = 0; task < graph.task_count(); ++task) {
        const std::int64_t load = shared && !graph.loads().empty() ? graph.loads()[task] : 1;
        held[mapping.slot_of(task)] += load;
        total += load;
    }
    const std::int64_t capacity =
        shared ? (total + mapping.slot_count() - 1) / mapping.slot_count() * 103 / 100 : 1;
    return std::all_of(held.begin(), held.end(), [&](const auto& slot) {
        return slot.first >= 0 && slot.first < mapping.slot_count() && slot.second <= capacity;
    });
}

/// Loads of 0, 1 and 2 always fit if the twos do.
bool can_be_packed(const TaskGraph& graph, int slots) {
    const auto twos = std::count(graph.loads().begin(), graph.loads().end(), 2);
    return graph.task_count() <= slots ||
           twos <= slot_capacity(graph.task_count(), slots, graph.loads()) / 2 * slots;
}

int moved_tasks(const Allocation& allocation, const Mapping& before, const Mapping& after) {
    int moved = 0;
    for (int task = 0; task < before.task_count(); ++task) {
        moved += allocation.node_of(before.slot_of(task)) != allocation.node_of(after.slot_of(task)) ? 1 : 0;
    }
    return moved;
}
} // namespace

TEST(EveryMapper, KeepsToCapacityAndPinsAndRepeatsItself) {
    EXPECT_TRUE(rc::check([] {
        const Allocation allocation = any_allocation();
        const TaskGraph graph = any_graph();
        RC_PRE(can_be_packed(graph, allocation.slot_count()));
        MapOptions options = with_effort(pick(0, 1) == 0 ? Effort::fast : Effort::normal);
        options.objective = static_cast<Objective>(std::max(0, pick(-3, 2)));
        options.launcher_slots_only = pick(0, 3) == 0;
        const int usable =
            std::min(allocation.slot_count(), options.launcher_slots_only ? graph.task_count() : INT32_MAX);
        if (pick(0, 2) == 0 && graph.loads().empty()) {
            options.pins = {{pick(0, graph.task_count() - 1), pick(0, usable - 1)}};
        }
        for (const std::string& name : mapper_names()) {
            if (name == "grid" ||
                (name == "multisection" &&
                 (!options.pins.empty() || std::holds_alternative<GridMetric>(allocation.metric())))) {
                continue;
            }
            RC_LOG() << name << " on " << allocation.network().kind() << '\n';
            options.mapper = name;
            options.threads = 1;
            const Mapping mapping = map_tasks(graph, allocation, options);
            RC_ASSERT(within_capacity(graph, mapping));
            RC_ASSERT(*std::max_element(mapping.slots().begin(), mapping.slots().end()) < usable);
            for (const Pin& pin : options.pins) {
                RC_ASSERT(mapping.slot_of(pin.task) == pin.slot);
            }
            options.threads = 2;
            if (name == "auto") {
                RC_ASSERT(slots_of(map_tasks(graph, allocation, options)) == slots_of(mapping));
            }
            options.objective = Objective::hops;
        }
    }));
}

TEST(AutoMapper, LiesBetweenTheLowerBoundAndTheLaunchersOrder) {
    EXPECT_TRUE(rc::check([] {
        const Allocation allocation = any_allocation();
        const TaskGraph graph = any_graph();
        const Mapping launched = Mapping::launcher_order(graph.task_count(), allocation.slot_count());
        RC_PRE(within_capacity(graph, launched));
        const std::int64_t cost = mapped_cost(graph, allocation);
        RC_ASSERT(cost <= hop_cost(graph, allocation, launched).hop_bytes);
        RC_ASSERT(cost >= hop_bytes_lower_bound(graph, allocation));
    }));
}

TEST(AutoMapper, LeavesAnIdealOrderAlone) {
    for (const auto& [stencil, machine] : {std::pair("8x8x8", "torus:8x8x8"), {"12x6x10", "torus:10x6x12"}}) {
        const TaskGraph graph = parse_stencil(stencil);
        EXPECT_EQ(slots_of(map_tasks(graph, allocate(machine))),
                  slots_of(Mapping::launcher_order(graph.task_count(), graph.task_count())));
    }
}

TEST(AutoMapper, UsesEachSlotOnceOnARingOfUnevenWeights) {
    const std::vector<Edge> ring{{0, 1, 9}, {1, 2, 1}, {2, 3, 9}, {3, 0, 1}};
    EXPECT_THAT(slots_of(map_tasks(TaskGraph::from_edges(4, ring), allocate("mesh:4"))),
                testing::UnorderedElementsAre(0, 1, 2, 3));
}

TEST(AutoMapper, GivesTheSameMappingAtAnyThreadCountAndAnotherForAnotherSeed) {
    const TaskGraph graph = shuffled(irregular(3000));
    for (const Allocation& allocation :
         {allocate("torus:15x10x10", "", 2), allocate("fattree:8x5x5", "", 15)}) {
        MapOptions options;
        const std::vector<int> alone = slots_of(map_tasks(graph, allocation, options));
        for (const int threads : {2, 0, 7}) {
            options.threads = threads;
            EXPECT_EQ(slots_of(map_tasks(graph, allocation, options)), alone);
        }
        options.seed = 2;
        EXPECT_NE(slots_of(map_tasks(graph, allocation, options)), alone);
    }
}

TEST(Team, FindsWhatOneProcessFinds) {
    const TaskGraph graph = shuffled(irregular(400));
    const Allocation allocation = allocate("torus:5x5x4", "", 4);
    constexpr int size = 3;
    std::vector<Proposal> proposals(size);
    std::vector<std::vector<int>> results(size);
    std::barrier meeting(size);
    std::vector<std::thread> members;
    for (int member = 0; member < size; ++member) {
        members.emplace_back([&, member] {
            MapOptions options;
            options.team = {member, size, [&](Proposal& own) {
                                proposals[member] = own;
                                meeting.arrive_and_wait();
                                own = *std::min_element(proposals.begin(), proposals.end(),
                                                        [](const auto& a, const auto& b) {
                                                            return std::pair(a.cost, a.candidate) <
                                                                   std::pair(b.cost, b.candidate);
                                                        });
                                meeting.arrive_and_wait();
                            }};
            results[member] = slots_of(map_tasks(graph, allocation, options));
        });
    }
    for (std::thread& member : members) {
        member.join();
    }
    EXPECT_THAT(results, testing::Each(slots_of(map_tasks(graph, allocation))));
}

TEST(SpareSlots, TasksGatherOnTheNodesThatAreCloseTogether) {
    const Allocation allocation = allocate("torus:64", "0,20,40,41,42,55", 4);
    const Mapping mapping = map_tasks(irregular(12), allocation);
    std::set<std::string> hosts;
    for (const int slot : mapping.slots()) {
        hosts.insert(allocation.host(allocation.node_of(slot)));
    }
    EXPECT_THAT(hosts, testing::ElementsAre("40", "41", "42"));
}

// Two cliques of 6 and 4 need a slot that holds 6, which is 20% above the mean.
TEST(Imbalance, BuysFewerHopsWhenAllowed) {
    std::vector<Edge> edges;
    for (int a = 0; a < 10; ++a) {
        for (int b = a + 1; b < (a < 6 ? 6 : 10); ++b) {
            edges.push_back({a, b, 1});
        }
    }
    MapOptions options;
    EXPECT_EQ(mapped_cost(TaskGraph::from_edges(10, edges), allocate("mesh:2"), options), 5);
    options.imbalance = 0.2;
    EXPECT_EQ(mapped_cost(TaskGraph::from_edges(10, edges), allocate("mesh:2"), options), 0);
}

TEST(Loads, ThatFitOnlyOneWayArePacked) {
    const TaskGraph graph = parse_stencil("6").with_loads({7, 6, 5, 5, 4, 3});
    EXPECT_TRUE(within_capacity(graph, map_tasks(graph, allocate("mesh:3"))));
}

// Blind packing would cost about 3 hops on each of the 12,288 edges, and the launcher's order costs 6,144.
TEST(Loads, ThatAreLumpyStillGetAGoodPlacement) {
    std::vector<std::int64_t> loads(4096);
    std::generate(loads.begin(), loads.end(),
                  [random = Random(3)]() mutable { return 50 + random.below(101); });
    const TaskGraph graph = parse_stencil("16x16x16").with_loads(loads);
    MapOptions options;
    EXPECT_LT(mapped_cost(graph, allocate("torus:4x4x4", "", 16), options), 6144);
    options.imbalance = 0.01;
    EXPECT_LT(mapped_cost(graph, allocate("torus:4x4x4", "", 8), options), 6144);
}

TEST(Pins, CanSplitAGridThatWouldFitOneNode) {
    MapOptions options;
    options.pins = {{0, 0}, {1, 64}};
    EXPECT_EQ(mapped_cost(parse_stencil("4x4x4"), allocate("torus:4x4", "", 64), options), 6);
    EXPECT_EQ(mapped_cost(parse_stencil("4x4x4"), allocate("fattree:4x4", "", 64), options), 12);
}

TEST(Migration, LeavesScatteredNodesWhenThatIsCheap) {
    MapOptions options;
    options.current = Mapping({0, 20, 40, 60}, 100);
    options.migration_cost = 1;
    EXPECT_EQ(mapped_cost(parse_stencil("4,wrap=0"), allocate("mesh:100"), options), 3);
    options.objective = Objective::congestion;
    EXPECT_THAT([&] { return map_tasks(parse_stencil("4"), allocate("mesh:100"), options); },
                Refuses("needs the hops objective"));
}

TEST(Loads, ThatCannotFitAreRefusedWithTheRemedy) {
    EXPECT_THAT(
        [] {
            return map_tasks(parse_stencil("3").with_loads({1, 10, 1}), allocate("mesh:2"));
        },
        Refuses("task 1 has a load of 10, but a slot holds at most 6; allow more imbalance: 0.67 fits"));
    EXPECT_THAT(
        [] {
            return map_tasks(parse_stencil("3").with_loads({4, 4, 4}), allocate("mesh:2"));
        },
        Refuses("no way to pack the loads into 2 slots of capacity 6; allow more imbalance: 0.34 fits"));
    MapOptions advised;
    advised.imbalance = 0.34;
    EXPECT_EQ(mapped_cost(parse_stencil("3").with_loads({4, 4, 4}), allocate("mesh:2"), advised), 2);
}

TEST(Pins, DrawTheirNeighboursAlong) {
    MapOptions options;
    options.pins = {{0, 29}};
    EXPECT_EQ(mapped_cost(parse_stencil("30,wrap=0"), allocate("mesh:30"), options), 29);
}

TEST(Pins, ThatContradictEachOtherAreRefused) {
    const auto pinning = [](const std::vector<Pin>& pins) {
        return [pins] {
            MapOptions options;
            options.pins = pins;
            return map_tasks(parse_stencil("4"), allocate("mesh:4"), options);
        };
    };
    EXPECT_THAT(pinning({{0, 1}, {0, 2}}), Refuses("task 0 is pinned to both slot 1 and slot 2"));
    EXPECT_THAT(pinning({{0, 1}, {3, 1}}), Refuses("pinned to slot 1 pass its capacity of 1"));
    EXPECT_THAT(pinning({{0, 4}}), Refuses("cannot pin task 0 to slot 4"));
}

// Joining the pairs saves 2 x 10 hop-bytes and moves 2 tasks.
TEST(Migration, HappensOnlyWhereItPays) {
    const TaskGraph graph = TaskGraph::from_edges(4, std::vector<Edge>{{0, 2, 10}, {1, 3, 10}});
    const Allocation allocation = allocate("mesh:2", "", 2);
    MapOptions options;
    options.current = Mapping::launcher_order(4, 4);
    options.migration_cost = 9;
    EXPECT_EQ(moved_tasks(allocation, *options.current, map_tasks(graph, allocation, options)), 2);
    options.migration_cost = 11;
    EXPECT_EQ(moved_tasks(allocation, *options.current, map_tasks(graph, allocation, options)), 0);
}

TEST(Migration, MendsALocalFaultAndMovesNothingElse) {
    const TaskGraph graph = parse_stencil("8x8x8,weights=10");
    const Allocation allocation = allocate("torus:8x8x8");
    std::vector<std::int32_t> slots = slots_of(Mapping::launcher_order(512, 512));
    std::rotate(slots.begin(), slots.begin() + 192, slots.end());
    std::swap(slots[5], slots[300]);
    MapOptions options;
    options.current = Mapping(slots, 512);
    options.migration_cost = 3;
    const Mapping mended = map_tasks(graph, allocation, options);
    EXPECT_EQ(hop_cost(graph, allocation, mended).hop_bytes, 3 * 512 * 10);
    EXPECT_EQ(moved_tasks(allocation, *options.current, mended), 2);
}

TEST(Migration, PushesNoResidentToAnotherNodeOfItsLeaf) {
    std::vector<Edge> two_rings;
    for (int task = 0; task < 8; ++task) {
        two_rings.push_back({task, task / 4 * 4 + (task + 1) % 4, 1000});
    }
    const Allocation allocation = allocate("fattree:4x2x1");
    MapOptions options;
    // Tasks 2 and 4 are each on the other ring's leaf.
    options.current = Mapping({1, 2, 4, 0, 3, 6, 7, 5}, 8);
    options.migration_cost = 100;
    EXPECT_THAT(slots_of(map_tasks(TaskGraph::from_edges(8, two_rings), allocation, options)),
                testing::ElementsAre(1, 2, 3, 0, 4, 6, 7, 5));
}

TEST(Pins, CarryAFoldingWithThem) {
    MapOptions options;
    options.pins = {{0, 36}};
    EXPECT_EQ(mapped_cost(parse_stencil("8x8"), allocate("torus:8x8"), options), 2 * 64);
    options.pins = {{0, 7 + 8 * 2 + 64 * 6}};
    EXPECT_EQ(mapped_cost(parse_stencil("4x4x4,wrap=0x0x0"), allocate("mesh:8x8x8"), options), 3 * 48);
}

TEST(Refine, KeepsToTheLaunchersNodes) {
    const Mapping mapping = map_tasks(parse_stencil("4x4"), allocate("torus:8x8"), with_mapper("refine"));
    EXPECT_THAT(slots_of(mapping), testing::Each(testing::Lt(16)));
}

TEST(OwnMapper, CompetesAndIsRefined) {
    const TaskGraph chain = parse_stencil("300,wrap=0");
    std::vector<std::int32_t> backwards(300);
    std::iota(backwards.rbegin(), backwards.rend(), 0);
    std::vector<std::int32_t> scattered(300);
    std::generate(scattered.begin(), scattered.end(), [next = 0]() mutable { return next++ * 7 % 300; });
    MapOptions options = with_mapper("refine");
    options.current = Mapping(scattered, 300);
    options.extra_mappers = {[&](auto&&...) {
        std::vector<std::int32_t> flawed = backwards;
        std::swap(flawed[100], flawed[101]);
        return Mapping(flawed, 300);
    }};
    EXPECT_EQ(slots_of(map_tasks(chain, allocate("mesh:300"), options)), backwards);
    options.extra_mappers = {[](auto&&...) { return Mapping({0}, 300); }};
    EXPECT_THAT([&] { return map_tasks(chain, allocate("mesh:300"), options); },
                Refuses("a mapper's result: the mapping places 1 task,"));
}

TEST(TimeLimit, ThatHasAlreadyPassedStillGivesAValidMapping) {
    const TaskGraph graph = shuffled(irregular(2000));
    MapOptions options = with_effort(Effort::strong);
    options.time_limit = 1e-9;
    int reports = 0;
    options.progress = [&](std::string_view, double) { ++reports; };
    EXPECT_TRUE(within_capacity(graph, map_tasks(graph, allocate("torus:5x5x5", "", 16), options)));
    // A full search reports tens of thousands of times.
    EXPECT_LT(reports, 500);
}

TEST(Progress, CanCancelByThrowing) {
    MapOptions options = with_effort(Effort::strong);
    options.threads = 2;
    options.progress = [calls = 0](std::string_view, double) mutable {
        if (++calls > 20) {
            throw std::out_of_range("interrupted");
        }
    };
    EXPECT_THROW(static_cast<void>(map_tasks(irregular(2000), allocate("torus:5x5x5", "", 16), options)),
                 std::out_of_range);
}

TEST(TimeObjective, IsNeverSlowerThanTheOtherTwo) {
    const TaskGraph graph = shuffled(irregular(128));
    const Allocation allocation = allocate("gemini:11x6x8", "[0-7,100-103,500-503]", 8);
    const auto seconds = [&](Objective objective) {
        MapOptions options;
        options.objective = objective;
        return predict_seconds(graph, allocation, map_tasks(graph, allocation, options),
                               TimeModel(allocation.network()));
    };
    EXPECT_LE(seconds(Objective::time), std::min(seconds(Objective::hops), seconds(Objective::congestion)));
}

TEST(MapperNames, ThatDoNotFitAreRefused) {
    const auto by = [](const char* name) {
        return [name] { return map_tasks(shuffled(irregular(61)), allocate("torus:61"), with_mapper(name)); };
    };
    EXPECT_THAT(by("best"), Refuses("there is no mapper 'best'; the mappers are auto, grid,"));
    EXPECT_THAT(by("grid"), Refuses("found no grid"));
    EXPECT_THAT(by("multisection"), Refuses("needs a hierarchical machine"));
}
} // namespace topomgr::test
