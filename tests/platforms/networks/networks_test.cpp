#include "tests/helpers/network_of.hpp"
#include "tests/helpers/support.hpp"
#include "topomgr/plugin.hpp"

#include <set>

namespace topomgr::test {
namespace {
using testing::ElementsAre;
using testing::IsEmpty;
using Words = std::vector<std::string>;

std::vector<LinkId> route(const Network& machine, const std::string& from, const std::string& to) {
    std::vector<LinkId> links;
    machine.append_route(machine.node(from), machine.node(to), links);
    return links;
}

/// Where each link of the route ends.
Words stops(const std::string& spec, const std::string& from, const std::string& to) {
    const auto machine = network_of(spec);
    Words names;
    for (const LinkId id : route(*machine, from, to)) {
        names.push_back(machine->name_of(machine->link(id)->to));
    }
    return names;
}

int hops(const Network& machine, const std::string& from, const std::string& to) {
    return machine.hops(machine.node(from), machine.node(to));
}

std::vector<int> place(const Network& machine, const std::string& name) {
    return machine.coordinates(machine.node(name));
}

/// The axis, medium and GB/s of the one link between two routers.
std::tuple<std::string, std::string, double> cable(const Network& machine, const std::string& from,
                                                   const std::string& to) {
    for (int id = 0; id < machine.link_count(); ++id) {
        const auto link = machine.link(LinkId{id});
        if (link && machine.name_of(link->from) == "router(" + from + ")" &&
            machine.name_of(link->to) == "router(" + to + ")") {
            return {link->axis, link->medium, link->bandwidth / 1e9};
        }
    }
    return {};
}

int links_in_use(const Network& machine) {
    int count = 0;
    for (int id = 0; id < machine.link_count(); ++id) {
        count += machine.link(LinkId{id}) ? 1 : 0;
    }
    return count;
}
} // namespace

TEST(Torus, NumbersNodesWithTheFirstAxisFastest) {
    EXPECT_THAT(place(*network_of("torus:4x3x2"), "21"), ElementsAre(1, 2, 1)); // 1 + 4 x 2 + 12 x 1
}

TEST(Torus, FinishesOneAxisBeforeTheNextAndWrapsWhenThatIsShorter) {
    EXPECT_EQ(stops("torus:5x5", "0", "13"),
              (Words{"router(4,0)", "router(3,0)", "router(3,1)", "router(3,2)"}));
}

TEST(Torus, BreaksTiesByItsRule) {
    EXPECT_EQ(stops("torus:4", "2", "0"), (Words{"router(3)", "router(0)"}));
    EXPECT_EQ(stops("torus:4,tie=down", "0", "2"), (Words{"router(3)", "router(2)"}));
    EXPECT_EQ(stops("torus:4,tie=simgrid", "2", "0"), (Words{"router(1)", "router(0)"}));
    EXPECT_EQ(stops("torus:4,tie=simgrid", "3", "1"), (Words{"router(0)", "router(1)"}));
}

TEST(Torus, TakesLengthAndWrapFromTheMachineAndNotFromTheJob) {
    EXPECT_EQ(TopoManager(allocate("torus:8", "0,1,7")).hops(0, 2), 1);
    EXPECT_EQ(TopoManager(allocate("mesh:8", "0,1,7")).hops(0, 2), 7);
    EXPECT_EQ(TopoManager(allocate("torus:8", "0,1,2")).hops(0, 2), 2);
    EXPECT_EQ(hops(*network_of("torus:8x8,wrap=1x0"), "0", "63"), 1 + 7);
}

TEST(Torus, HasNoLinksOffAMeshOrAlongAnAxisOfOne) {
    EXPECT_EQ(links_in_use(*network_of("mesh:3x2")), 2 * (2 * 2 + 3 * 1));
    EXPECT_EQ(links_in_use(*network_of("torus:3x1")), 2 * 3);
}

TEST(Torus, HasBandwidthAndLatencyPerAxis) {
    const auto machine = network_of("Torus: 4x4, bandwidth=2x6.8, latency=40x90");
    const Link link = *machine->link(route(*machine, "0", "4").at(0));
    EXPECT_EQ(link.axis, "Y");
    EXPECT_DOUBLE_EQ(link.bandwidth, 6.8e9);
    EXPECT_DOUBLE_EQ(link.latency, 90e-9);
}

TEST(Torus, ModelsMiraAndFugaku) {
    const auto mira = network_of("torus:8x12x16x16x2");
    EXPECT_EQ(mira->axes().back().name, "E");
    EXPECT_EQ(hops(*mira, "0", std::to_string(4 + 8 * (6 + 12 * (8 + 16 * (8 + 16))))), 4 + 6 + 8 + 8 + 1);
    EXPECT_EQ(network_of("torus:24x23x24x2x3x2,wrap=1x0x1x0x1x0")->node_count(), 158976);
}

TEST(Specs, AreRefusedWithTheCause) {
    for (const auto& fault : std::vector<std::pair<std::string, std::string>>{
             {"torus:4x0", "expected sizes from 1"},
             {"torus:", "expected sizes from 1"},
             {"torus:4x4,wrap=1x1x1", "wrap takes one value or 2, found 3"},
             {"torus:4,wrap=2", "0 or 1"},
             {"torus:4,warp=1", "unknown key 'warp'"},
             {"torus:4,tie=up,tie=down", "'tie' is given twice"},
             {"torus:4,tie=left", "up, down or simgrid"},
             {"torus:4,bandwidth=0", "above 0"},
             {"torus:4,bandwidth=1e300", "bandwidth takes numbers from 0 to"},
             {"torus:4,latency=nan", "latency takes numbers from 0 to"},
             {"torus:65536x65536", "too many routers"},
             {"torus:1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1", "too many dimensions"},
             {"gemini:4x4", "3 axes"},
             {"gemini:2x2x8,service=64", "no node '64'"},
             {"fattree:4x4,parents=1", "2 levels need 2 parent counts"},
             {"fattree:3;4,4;1,2;1,2", "levels;children;parents;cables"},
             {"fattree:4096x4096x4096", "too many nodes"},
             {"tree:4x4@1", "2 levels need 2 distances"}}) {
        EXPECT_THAT([&] { return network_of(fault.first); }, Refuses(fault.second)) << fault.first;
    }
}

TEST(Gemini, PutsTwoNodesOnARouter) {
    const auto machine = network_of("gemini:11x6x8");
    EXPECT_EQ(machine->router_count(), 528);
    EXPECT_EQ(machine->node_count(), 1056);
    EXPECT_EQ(machine->port(machine->node("413")), 1);
    EXPECT_EQ(hops(*machine, "412", "nid00413"), 0);
    EXPECT_THAT(route(*machine, "412", "413"), IsEmpty());
}

TEST(Gemini, AnswersToNidsAndCnamesInAnyCase) {
    const auto titan = network_of("gemini:25x16x24");
    for (const char* name : {"10202", "nid10202", "NID10202", "c23-5c1s2n2", "C23-5C1S2N2"}) {
        EXPECT_THAT(place(*titan, name), ElementsAre(12, 11, 13)) << name;
    }
    for (const char* name : {"19200", "-1", "nid", "c25-0c0s0n0", "c0-8c0s0n0", "c0-0c3s0n0", "c0-0c0s8n0",
                             "c0-0c0s0n4", "c0-0c0s0g0", "c0--1c0s0n0"}) {
        EXPECT_FALSE(titan->find_node(name)) << name;
    }
}

TEST(Gemini, RoutesXThenYThenZ) {
    // Nid 114 is router 57: plane 1, line 7, so x = 10, y = 6 - 1 - 1 and z = 8 - 1 - 1.
    EXPECT_EQ(stops("gemini:11x6x8", "0", "114"), (Words{"router(10,0,0)", "router(10,5,0)", "router(10,4,0)",
                                                         "router(10,4,7)", "router(10,4,6)"}));
}

TEST(Gemini, HasSlowYCablesAndFastZBackplanesBothWays) {
    const auto machine = network_of("gemini:3x4x24");
    using Row = std::tuple<const char*, const char*, std::tuple<std::string, std::string, double>>;
    for (const auto& [a, b, expected] :
         {Row{"0,0,0", "1,0,0", {"X", "cable", 9.375}}, Row{"0,0,0", "0,1,0", {"Y", "mezzanine", 9.375}},
          Row{"0,1,0", "0,2,0", {"Y", "cable", 4.6875}}, Row{"0,3,0", "0,0,0", {"Y", "cable", 4.6875}},
          Row{"0,0,6", "0,0,7", {"Z", "backplane", 15}}, Row{"0,0,7", "0,0,8", {"Z", "cable", 9.375}},
          Row{"0,0,15", "0,0,16", {"Z", "cable", 9.375}}, Row{"0,0,23", "0,0,0", {"Z", "cable", 9.375}}}) {
        EXPECT_EQ(cable(*machine, a, b), expected) << a << " to " << b;
        EXPECT_EQ(cable(*machine, b, a), expected) << b << " to " << a;
    }
}

TEST(Gemini, ClosesARingOfAnyLengthWithACable) {
    const auto machine = network_of("gemini:1x3x4");
    EXPECT_EQ(cable(*machine, "0,2,0", "0,0,0"), std::tuple("Y", "cable", 4.6875));
    EXPECT_EQ(cable(*machine, "0,0,0", "0,0,3"), std::tuple("Z", "cable", 9.375));
}

TEST(Gemini, LeavesServiceNodesOutOfJobsButRoutesThroughThem) {
    const std::string spec = "gemini:1x2x8,service=nid[00002-00003],5";
    const Allocation all = allocate(spec);
    EXPECT_EQ(all.node_count(), 32 - 3);
    EXPECT_EQ(all.host(2), "nid00004");
    EXPECT_EQ(stops(spec, "0", "4"), (Words{"router(0,0,1)", "router(0,0,2)"}));
    EXPECT_THAT([&] { return allocate(spec, "0,3"); }, Refuses("is a service node"));
}

TEST(Gemini, RulesAloneGiveEveryRowOfTitansMap) {
    SKIP_WITHOUT_TEST_DATA();
    const auto titan = network_of("gemini:25x16x24");
    std::ifstream map(test_data() / "corpus/cray-torus/titan-xk7-nid-cname-xyz.map");
    std::string nid;
    std::string cname;
    std::string type;
    std::vector<int> at(3);
    int rows = 0;
    for (; map >> nid >> cname >> type >> at[0] >> at[1] >> at[2]; ++rows) {
        ASSERT_EQ(place(*titan, nid), at) << nid;
        ASSERT_EQ(place(*titan, cname), at) << cname;
        ASSERT_EQ(titan->node(cname), titan->node(nid)) << cname;
        ASSERT_EQ(titan->node_location(titan->node(nid)), cname) << nid;
    }
    EXPECT_EQ(rows, 19200);
}

TEST(FatTree, CountsSwitchesAndLinksAsAPgft) {
    const auto tree = network_of("fattree:2;4,4;1,2;1,2");
    EXPECT_EQ(tree->node_count(), 16);
    EXPECT_EQ(tree->router_count(), 4 + 2);
    EXPECT_EQ(tree->link_count(), 2 * (16 + 4 * 2 * 2));
    EXPECT_EQ(network_of("fattree:8x8x8,parents=1x4x4")->router_count(), 64 + 4 * 8 + 4 * 4);
}

TEST(FatTree, CountsTwoHopsForEachLevelClimbed) {
    const auto tree = network_of("fattree:4x3x2");
    EXPECT_THAT(place(*tree, "21"), ElementsAre(1, 2, 1));
    EXPECT_EQ(hops(*tree, "5", "5"), 0);
    EXPECT_EQ(hops(*tree, "4", "7"), 2);
    EXPECT_EQ(hops(*tree, "3", "4"), 4);
    EXPECT_EQ(hops(*tree, "11", "12"), 6);
}

TEST(FatTree, PicksUpPortsByDestination) {
    // Towards 13 the port is 13 mod 4 = 1, which is parent 1; towards 14 and 12 it is parent 0, by two
    // cables.
    const std::string spec = "fattree:2;4,4;1,2;1,2";
    EXPECT_EQ(stops(spec, "0", "13"), (Words{"switch1.0", "switch2.1", "switch1.3", "13"}));
    EXPECT_EQ(stops(spec, "0", "14"), (Words{"switch1.0", "switch2.0", "switch1.3", "14"}));
    EXPECT_EQ(stops(spec, "0", "12"), (Words{"switch1.0", "switch2.0", "switch1.3", "12"}));
    EXPECT_NE(route(*network_of(spec), "0", "12")[1], route(*network_of(spec), "0", "14")[1]);
}

TEST(FatTree, TakesTheSwitchesThatSimGridTakes) {
    EXPECT_EQ(stops("fattree:3;8,8,8;1,4,4;1,1,1", "9", "77"),
              (Words{"switch1.1", "switch2.1", "switch3.13", "switch2.5", "switch1.9", "77"}));
}

TEST(FatTree, CarriesAnyShiftWithoutSharingALinkAtFullBisection) {
    const auto tree = network_of("fattree:4x2x3");
    for (int shift = 1; shift < 24; ++shift) {
        std::vector<LinkId> links;
        for (int from = 0; from < 24; ++from) {
            tree->append_route(NodeId{from}, NodeId{(from + shift) % 24}, links);
        }
        EXPECT_EQ(std::set(links.begin(), links.end()).size(), links.size()) << shift;
    }
}

TEST(WeightedTree, GivesTheFigureOfTheHighestLevelThatDiffers) {
    const auto distance = std::get<TreeMetric>(allocate("tree:4x16x8@1,10,100", "0,3,4,64").metric());
    EXPECT_THAT((std::array{distance(0, 0), distance(0, 1), distance(0, 2), distance(2, 3)}),
                ElementsAre(0, 1, 10, 100));
}

TEST(SingleSwitch, JoinsHostsWhenNoMachineIsNamed) {
    const TopoManager job(allocate("", "a,b,a"));
    EXPECT_EQ(job.hops(0, 1), 2);
    EXPECT_EQ(job.hops(0, 2), 0);
}

TEST(RegisteredNetwork, StartsASpecAndReplacesOnlyItsOwnKind) {
    const auto lines_of = [](const std::string& kind) {
        return [kind](std::string_view length) { return network_of(kind + std::string(length)); };
    };
    register_network("line", lines_of("torus:"));
    register_network("line", lines_of("mesh:"));
    EXPECT_EQ(TopoManager(allocate("Line:8", "0,7")).hops(0, 1), 7);
    for (const char* name : {"torus", "switch", "preset", "", "a:b"}) {
        EXPECT_THAT([&] { register_network(name, lines_of("mesh:")); }, Refuses("cannot register"));
    }
    register_network("void", [](std::string_view) { return nullptr; });
    EXPECT_THAT([] { allocate("void:", ""); }, Refuses("needs a node"));
}
} // namespace topomgr::test
