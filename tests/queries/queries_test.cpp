#include "tests/helpers/support.hpp"
#include "topomgr/queries/hop_table.hpp"

#include <numeric>
#include <random>

namespace topomgr {
namespace {
using test::allocate;
using test::Refuses;
using testing::ElementsAre;

/// Up to 23 scattered nodes with 3 slots each on average, in block, cyclic, plane, uneven and shuffled order.
std::vector<std::vector<NodeId>> launches(const Network& network) {
    std::mt19937 random(7);
    std::vector<int> nodes(network.node_count());
    std::iota(nodes.begin(), nodes.end(), 0);
    std::shuffle(nodes.begin(), nodes.end(), random);
    const int count = std::min(23, network.node_count());
    std::vector<std::vector<NodeId>> result(5);
    for (int slot = 0; slot < 3 * count - 1; ++slot) {
        result[0].push_back(NodeId{nodes[slot / 3]});
        result[1].push_back(NodeId{nodes[slot % count]});
        result[2].push_back(NodeId{nodes[slot / 2 % count]});
        result[3].push_back(NodeId{nodes[slot * slot / (9 * count)]});
        result[4].push_back(NodeId{nodes[random() % count]});
    }
    return result;
}

class EveryMachine : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(Queries, EveryMachine,
                         testing::Values("torus:1", "torus:256x3", "mesh:256x200", "torus:300x2",
                                         "gemini:11x6x8", "torus:5x4x3x7,wrap=1x0x1x0", "torus:4x4x3x5x2",
                                         "fattree:3x1x5x2", "tree:4x6x2@1,10,100"));

TEST_P(EveryMachine, TablesAgreeWithTheNetworkInEveryLaunchOrder) {
    const auto network = allocate(GetParam()).shared_network();
    for (const std::vector<NodeId>& nodes : launches(*network)) {
        const Allocation allocation(network, nodes);
        const TopoManager job(allocation);
        std::vector<int> a, b, expected;
        for (int rank = 0; rank < job.rank_count(); ++rank) {
            const int place = static_cast<int>(std::count(nodes.begin(), nodes.begin() + rank, nodes[rank]));
            const int node = allocation.node_of(rank);
            ASSERT_EQ(allocation.nodes()[node], nodes[rank]);
            ASSERT_EQ(allocation.place_of(rank), place);
            ASSERT_EQ(allocation.slot_at(node, place), rank);
            ASSERT_EQ(allocation.slots_on(node), std::count(nodes.begin(), nodes.end(), nodes[rank]));
            std::vector<int> at = network->coordinates(nodes[rank]);
            at.push_back(network->port(nodes[rank]) * job.ranks_per_node() + place);
            ASSERT_EQ(job.coordinates(rank), at);
            ASSERT_EQ(job.rank_at(at), rank);
            for (int other = 0; other < job.rank_count(); ++other) {
                a.push_back(rank);
                b.push_back(other);
                expected.push_back(network->hops(nodes[rank], nodes[other]));
                ASSERT_EQ(job.hops(rank, other), expected.back());
            }
        }
        std::vector<int> found(a.size());
        job.hops(a, b, found);
        EXPECT_EQ(found, expected);
        job.hops(0, b, found);
        for (std::size_t i = 0; i < b.size(); ++i) {
            ASSERT_EQ(found[i], expected[b[i]]);
        }
    }
}

TEST(HopTable, EveryInstructionSetGivesTheRingsDistances) {
    const Allocation ring = allocate("torus:200");
    std::vector<std::int32_t> places;
    std::vector<int> ranks, expected;
    for (int rank = 0; rank < 600; ++rank) {
        if (rank % 3 == 0) {
            places.insert(places.end(), {rank / 3, 0});
        }
        ranks.push_back(rank);
        expected.push_back(std::min(rank / 3, 200 - rank / 3));
    }
    const HopTable table(ring.network(), FlatTable(places), Grouping(600, 200, 3));
    for (int set = 0; set <= static_cast<int>(best_instructions()); ++set) {
        std::vector<int> found(600);
        ASSERT_TRUE(table.between_ranks(Grouping(600, 200, 3), std::vector(600, 1), ranks, found,
                                        static_cast<Instructions>(set)));
        EXPECT_EQ(found, expected);
    }
}

TEST(HopTable, ALargeShuffledJobGetsTheNetworksHopsWhetherOrNotItsKeysFitSixteenBits) {
    for (const char* spec :
         {"torus:24x24x24", "torus:5x16x3x9,wrap=1x0x1x0", "mesh:256x200", "torus:33x33x33"}) {
        const auto network = allocate(spec).shared_network();
        std::vector<std::int32_t> places, node_of(70'001);
        for (int node = 0; node < network->node_count(); ++node) {
            std::ranges::copy(network->coordinates(NodeId{node}), std::back_inserter(places));
            places.push_back(0);
        }
        std::mt19937 random(7);
        std::ranges::generate(node_of, [&] { return random() % network->node_count(); });
        const Grouping ranks(node_of, network->node_count());
        const HopTable table(*network, FlatTable(places), ranks);
        std::vector<int> a, b, expected, from_last;
        for (int pair = 0; pair < 1000; ++pair) {
            a.push_back(static_cast<int>(random() % node_of.size()));
            b.push_back(70'000 - pair);
            expected.push_back(network->hops(NodeId{node_of[a.back()]}, NodeId{node_of[b.back()]}));
            from_last.push_back(network->hops(NodeId{node_of.back()}, NodeId{node_of[a.back()]}));
        }
        for (int set = 0; set <= static_cast<int>(best_instructions()); ++set) {
            std::vector<int> found(a.size());
            ASSERT_TRUE(table.between_ranks(ranks, a, b, found, static_cast<Instructions>(set)));
            EXPECT_EQ(found, expected) << spec;
            ASSERT_TRUE(table.between_ranks(ranks, {b.data(), 1}, a, found, static_cast<Instructions>(set)));
            EXPECT_EQ(found, from_last) << spec;
        }
    }
}

TEST(Queries, AJobTooLargeForAWordPerRankGivesTheSameHops) {
    const auto network = allocate("torus:50").shared_network();
    for (const auto node_of : {+[](int r) { return r / 1400; }, +[](int r) { return r % 50; },
                               +[](int r) { return r % 997 % 50; }}) {
        std::vector<NodeId> nodes;
        std::vector<int> ranks, expected;
        for (int rank = 0; rank < 70'000; ++rank) {
            nodes.push_back(NodeId{node_of(rank)});
            ranks.push_back(rank);
            expected.push_back(std::min(node_of(rank), 50 - node_of(rank)));
        }
        const TopoManager job{Allocation(network, nodes)};
        std::vector<int> found(ranks.size());
        job.hops(ranks, std::vector(ranks.size(), 0), found);
        EXPECT_EQ(found, expected);
        EXPECT_EQ(job.hops(0, 69'999), expected.back());
    }
}

TEST(Divisor, FloatsAreExactAtEveryStepUpToTheirLimit) {
    for (int divisor = 1; divisor <= Divisor::largest_for_floats; divisor += 1 + divisor / 50) {
        const Divisor by(divisor);
        for (int quotient = Divisor::largest_for_floats / divisor, left = 500; quotient > 0 && left-- > 0;
             --quotient) {
            ASSERT_EQ(by.divide_as_float(quotient * divisor), quotient);
            ASSERT_EQ(by.divide_as_float(quotient * divisor - 1), quotient - 1);
        }
    }
}

TEST(Divisor, IsExactUpToTheLimitOnRanks) {
    constexpr std::uint32_t top = limits::ranks - 1;
    for (const std::uint32_t divisor : {1U, 3U, 7U, 24U, 25'000U, 65'537U, top, top + 1}) {
        for (const std::uint32_t number : {0U, divisor - 1, top / divisor * divisor, top - 1, top}) {
            EXPECT_EQ(Divisor(divisor).divide(number), number / divisor);
            EXPECT_EQ(Divisor(divisor).divide(number - (number > 0)), (number - (number > 0)) / divisor);
        }
    }
}

TEST(Queries, NearestAndSortedKeepTheOrderOfTies) {
    const TopoManager job(allocate("torus:8", "", 2));
    const std::vector<int> candidates{8, 15, 5, 2, 12};
    EXPECT_EQ(job.nearest(0, candidates), 1);
    EXPECT_THAT(job.order_by_distance(0, candidates), ElementsAre(1, 3, 2, 4, 0));
    EXPECT_THAT(job.ranks_within(0, 1), ElementsAre(0, 1, 2, 3, 14, 15));
    EXPECT_EQ(job.route(0, 12).size(), 2);
    EXPECT_THAT(TopoManager(allocate("mesh:999")).order_by_distance(0, std::vector{998, 5}),
                ElementsAre(1, 0));
}

TEST(Queries, BadRanksAndLengthsAreNamed) {
    const TopoManager job(allocate("torus:8"));
    std::vector<int> out(2);
    EXPECT_THAT([&] { job.hops(std::vector{0, 1}, std::vector{2, -1}, out); }, Refuses("no rank -1"));
    EXPECT_THAT([&] { job.hops(8, std::vector{2, 1}, out); }, Refuses("no rank 8"));
    EXPECT_THAT([&] { job.hops(0, std::vector{2}, out); }, Refuses("places for the hops must be 1"));
    EXPECT_THAT([&] { return job.nearest(0, {}); }, Refuses("no ranks"));
    EXPECT_THAT([&] { return job.subset(std::vector{1, 1}); }, Refuses("rank 1 is listed twice"));
}

TEST(Queries, TFollowsCoresAndMappingsNotRankOrder) {
    const Allocation plain = allocate("torus:2", "", 3, "xk7");
    auto inside = std::make_shared<BoundNode>(*plain.inside(0));
    std::swap(inside->bindings[0], inside->bindings[2]);
    const TopoManager job(plain.with_insides({inside, inside}));
    EXPECT_THAT(job.ranks_on(1), ElementsAre(5, 4, 3));
    EXPECT_THAT(job.coordinates(3), ElementsAre(1, 2));
    EXPECT_EQ(job.rank_at(std::vector{0, 0}), 2);

    const TopoManager mapped(plain, Mapping({5, 0, 3}, 6));
    EXPECT_THAT(mapped.ranks_at(std::vector{1}), ElementsAre(2, 0));
    EXPECT_EQ(mapped.locate(0).place, 2);
    EXPECT_EQ(mapped.locate(0).t, 1);
}

TEST(Queries, ASubsetKeepsItsRanksCoordinatesAndBindings) {
    const TopoManager job(allocate("gemini:4x2x8", "0,1,7", 4, "xk7"));
    const std::vector<int> ranks{7, 2, 5, 11};
    const TopoManager part = job.subset(ranks);
    EXPECT_EQ(part.t_size(), 8);
    for (int rank = 0; rank < 4; ++rank) {
        EXPECT_EQ(part.coordinates(rank), job.coordinates(ranks[rank]));
        EXPECT_EQ(part.rank_at(job.coordinates(ranks[rank])), rank);
    }
    EXPECT_EQ(part.rank_at(job.coordinates(6)), std::nullopt);
    EXPECT_EQ(part.rank_at(job.coordinates(4)), std::nullopt);
    EXPECT_THAT(part.allocation().inside(0)->bindings[0].cores, ElementsAre(12));
    EXPECT_EQ(part.allocation().host(2), "nid00007");
}
} // namespace
} // namespace topomgr
