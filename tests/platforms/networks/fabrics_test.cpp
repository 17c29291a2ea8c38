#include "platforms/discovery/machine.hpp"
#include "platforms/networks/fabric/fabric.hpp"
#include "tests/helpers/network_checks.hpp"
#include "topomgr/job/engine.hpp"
#include "topomgr/queries/selection.hpp"

#include <bit>
#include <map>

namespace topomgr::test {
namespace {
std::shared_ptr<const Network> load(const std::string& machine, const std::string& routes = "") {
    JobOptions options;
    options.machine = machine;
    options.routes = routes;
    return find_machine(settings_from(options)).network;
}

/// Connected, with parallel cables, loops, twins and hosts on several switches.
Wiring random_wiring(unsigned seed) {
    std::mt19937 random(seed);
    const auto below = [&](std::size_t bound) { return static_cast<int>(random() % bound); };
    Wiring wiring;
    const int inner = 1 + below(4);
    const int switches = inner + below(9);
    for (int at = 0; at < switches; ++at) {
        wiring.switches.push_back({"s" + std::to_string(at)});
        if (at > 0) {
            wiring.cables.push_back({at, below(std::min(at, inner))});
        }
    }
    for (int extra = below(4); extra > 0; --extra) {
        wiring.cables.push_back({below(switches), below(switches)});
    }
    for (int host = 2 + below(11); host > 0; --host) {
        wiring.hosts.push_back({"h" + std::to_string(host), {{switches - 1 - below(switches - inner + 1)}}});
        if (below(seed % 3 == 0 ? 2 : 20) == 0) {
            wiring.hosts.back().adapters.push_back({below(switches)});
        }
    }
    return wiring;
}

/// Every node but the two ends passes on all that it receives, over routes of the stated length.
testing::AssertionResult loads_are_a_flow(const Network& network, NodeId from, NodeId to) {
    std::vector<LinkShare> shares;
    network.append_shares({from}, {to}, shares);
    const LinkGraph graph(network);
    std::map<LinkEnd, double> held{{graph.terminal(from), 1}};
    held[graph.terminal(to)] -= 1;
    double total = 0;
    for (const auto& [link, share] : shares) {
        held[network.link(link)->from] -= share;
        held[network.link(link)->to] += share;
        total += share;
    }
    const bool balanced =
        std::ranges::all_of(held, [](const auto& entry) { return std::abs(entry.second) < 1e-9; });
    return balanced && std::abs(total - network.hops(from, to)) < 1e-9
               ? testing::AssertionSuccess()
               : fault_between(network, from, to) << "bytes are lost";
}

TEST(Fabric, AnyWiringIsSound) {
    int trees = 0;
    for (unsigned seed = 0; seed < 300; ++seed) {
        Wiring wiring = random_wiring(seed);
        wiring.spreads_traffic = seed % 2 == 0;
        const auto network = make_fabric(wiring);
        ASSERT_TRUE(is_sound(network)) << seed;
        ASSERT_TRUE(loads_are_a_flow(*network, NodeId{0}, NodeId{1})) << seed;

        const std::vector<NodeId> nodes = sample_nodes(*network, 99);
        bool is_hierarchy = true;
        for (const NodeId a : nodes) {
            for (const NodeId b : nodes) {
                for (const NodeId c : nodes) {
                    is_hierarchy &= network->hops(a, c) <= std::max(network->hops(a, b), network->hops(b, c));
                }
            }
        }
        ASSERT_EQ(std::holds_alternative<TreeMetric>(network->compile_metric(nodes)), is_hierarchy) << seed;
        trees += is_hierarchy ? 1 : 0;
    }
    EXPECT_THAT(trees, testing::AllOf(testing::Gt(30), testing::Lt(270)));
}

TEST(Dragonfly, SpecsAreSound) {
    for (const char* shape :
         {"3x2x4x2", "4x1x5x3", "1x3x3x1", "2x4x1x2", "2x1x1x1", "3x1x4x2,spines=2,adapters=2",
          "1x1x3x2,spines=1", "aries,groups=2,columns=4"}) {
        const auto network = load(std::string("dragonfly:") + shape);
        EXPECT_TRUE(is_sound(network)) << shape;
        for (const NodeId to : sample_nodes(*network, 8)) {
            EXPECT_TRUE(loads_are_a_flow(*network, NodeId{0}, to)) << shape;
        }
    }
}

TEST(Fabric, RealMachinesAreSound) {
    SKIP_WITHOUT_TEST_DATA();
    for (const char* file :
         {"infiniband/janus-qdr-2014.ibnetdiscover", "infiniband/dgx-ndr-2025.ibnetdiscover",
          "infiniband/voltaire-2007.ibnetdiscover", "infiniband/edr-error-line-self-loop.ibnetdiscover",
          "slurm/schedmd-4-level-tree.conf", "slurm/topograph-blocks.conf",
          "dragonfly/theta-xc40-rtr-interconnect.txt", "dragonfly/edison-xtdb2proc-part.gz"}) {
        const auto network = load(test_data() / "corpus" / file);
        EXPECT_TRUE(is_sound(network)) << file;
        const std::vector<NodeId> ends = sample_nodes(*network, 2);
        EXPECT_TRUE(loads_are_a_flow(*network, ends[0], ends[1])) << file;
    }
}

TEST(InfiniBand, RoutesLeaveByTheTracedPortsAndAreNotSymmetric) {
    SKIP_WITHOUT_TEST_DATA();
    const std::filesystem::path folder = test_data() / "testbed/ib";
    const auto network = load(folder / "ibnetdiscover.txt", folder / "dump_fts.txt.gz");
    EXPECT_TRUE(is_sound(network));
    const auto route = [&](NodeId from, NodeId to) {
        std::vector<LinkId> links;
        network->append_route(from, to, links);
        return links;
    };
    std::ifstream traces(folder / "ibtracert.txt");
    NodeId from{};
    std::vector<std::pair<int, std::string>> traced;
    int count = 0;
    for (std::string line; std::getline(traces, line);) {
        const std::size_t quote = line.find('"') + 1;
        const std::string name = line.substr(quote, line.find_first_of(" \"", quote) - quote);
        if (line.starts_with("From")) {
            from = network->node(name);
            traced.clear();
        } else if (line.starts_with('[')) {
            traced.emplace_back(std::stoi(line.substr(1)), name);
        } else if (line.starts_with("To")) {
            std::vector<std::pair<int, std::string>> ours;
            for (const LinkId id : route(from, network->node(name))) {
                ours.emplace_back(network->link(id)->port, network->name_of(network->link(id)->to));
            }
            EXPECT_EQ(ours, traced);
            ++count;
        }
    }
    EXPECT_EQ(count, 24);

    int come_back_another_way = 0;
    for (int a = 0; a < network->node_count(); ++a) {
        for (int b = 0; b < a; ++b) {
            const std::vector<LinkId> back = route(NodeId{b}, NodeId{a});
            const std::vector<LinkId> out = route(NodeId{a}, NodeId{b});
            come_back_another_way +=
                !std::equal(out.begin(), out.end(), back.rbegin(), [&](LinkId x, LinkId y) {
                    return network->link(x)->to == network->link(y)->from;
                });
        }
    }
    EXPECT_EQ(come_back_another_way, 7296);
}

TEST(Discovery, BuildsTheNetworkFromEveryHostsOwnAddress) {
    const ScratchFolder empty;
    Environment environment;
    environment.set("TOPOMGR_SYSTEM_ROOT", empty.path());
    const Settings settings = settings_from(environment);
    const std::vector<std::string> hosts{"a", "b", "c", "d"};
    const auto hops_from_a = [&](const std::vector<std::string>& addresses) {
        const auto network =
            make_live_machine(settings, hosts, describe_live_network(settings, hosts, addresses)).network;
        std::vector<int> hops;
        for (const std::string& host : hosts) {
            hops.push_back(network->hops(network->node("a"), network->node(host)));
        }
        return hops;
    };
    const std::string three = " pattern=switch.switch.switch.node";
    EXPECT_THAT(hops_from_a({"slurm=top[0-1].p0.l0.a" + three, "slurm=top[0-1].p0.l0.b" + three,
                             "slurm=top[0-1].p0.l1.c" + three, "slurm=top[0-1]..l2.d" + three}),
                testing::ElementsAre(0, 2, 4, 5));
    const std::string two = " pattern=switch.switch.node";
    EXPECT_THAT(hops_from_a({"slurm=sw.2.sw.0.a" + two, "slurm=sw.2.sw.0.b" + two, "slurm=sw.2.sw.1.c" + two,
                             "slurm=sw.2.sw.1.d" + two}),
                testing::ElementsAre(0, 2, 4, 4));
    EXPECT_THAT(hops_from_a({"xname=x1000c0s0b0n0", "xname=x1000c0s7b0n1", "xname=x1000c0s0b1n0",
                             "xname=x1001c0s0b0n0"}),
                testing::ElementsAre(0, 0, 1, 3));
    EXPECT_THAT(hops_from_a({"xname=x1000c0s0b0n0", "", "", ""}), testing::ElementsAre(0, 2, 2, 2));
    unsetenv("TOPOMGR_SYSTEM_ROOT");
}

TEST(Selection, IsTheBestOfAllChoicesWhereItSaysSo) {
    int proven = 0;
    for (unsigned seed = 0; seed < 100; ++seed) {
        const auto network = make_fabric(random_wiring(seed));
        const std::vector<NodeId> nodes = sample_nodes(*network, 10);
        const auto cost_of = [&](unsigned set) {
            int cost = 0;
            for (std::size_t a = 0; a < nodes.size(); ++a) {
                for (std::size_t b = 0; b < a; ++b) {
                    cost += (set >> a & set >> b & 1) != 0 ? network->hops(nodes[a], nodes[b]) : 0;
                }
            }
            return cost;
        };
        const int count = 2 + static_cast<int>(seed % (nodes.size() - 1));
        int least = INT32_MAX;
        for (unsigned set = 0; set < 1U << nodes.size(); ++set) {
            least = std::popcount(set) == count ? std::min(least, cost_of(set)) : least;
        }
        const Selection selection = select_compact_nodes(Allocation(network, nodes), count);
        unsigned chosen = 0;
        for (const int node : selection.nodes) {
            chosen |= 1U << node;
        }
        ASSERT_EQ(std::popcount(chosen), count) << seed;
        EXPECT_DOUBLE_EQ(selection.mean_hops, cost_of(chosen) / (count * (count - 1) / 2.0)) << seed;
        EXPECT_LE(cost_of(chosen), selection.is_optimal ? least : cost_of((1U << count) - 1)) << seed;
        proven += selection.is_optimal ? 1 : 0;
    }
    EXPECT_GT(proven, 20);
}
} // namespace
} // namespace topomgr::test
