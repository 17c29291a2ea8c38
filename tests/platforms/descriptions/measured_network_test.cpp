// Rates come from a tree whose links are shared equally, with noise on top.
#include "platforms/descriptions/measured/measured_network.hpp"

#include <gmock/gmock.h>

#include <functional>
#include <map>
#include <random>

namespace topomgr {
namespace {
constexpr double host_rate = 1e10;

/// Hosts are dealt to the groups in turn.
struct Tier {
    int groups;
    std::function<double(int)> uplink;
};

std::optional<Wiring> measure_tree(int hosts, const std::vector<Tier>& tiers, double worst_luck = 0.85) {
    const Tournament tournament(hosts);
    std::mt19937 random(1);
    std::vector<float> rates(std::size_t(hosts) * tournament.rounds());
    for (int round = 0; round < tournament.rounds(); ++round) {
        std::vector<double> own(hosts, host_rate);
        for (const Tier& tier : tiers) {
            const auto far_group = [&](int host) {
                return tournament.partner(round, host).value_or(host) % tier.groups;
            };
            std::map<int, int> leaving;
            for (int host = 0; host < hosts; ++host) {
                leaving[host % tier.groups] += int{far_group(host) != host % tier.groups};
            }
            for (int host = 0; host < hosts; ++host) {
                for (const int group : {host % tier.groups, far_group(host)}) {
                    const bool crosses = far_group(host) != host % tier.groups;
                    own[host] =
                        crosses ? std::min(own[host], tier.uplink(group) / leaving[group]) : own[host];
                }
            }
        }
        for (int host = 0; host < hosts; ++host) {
            rates[std::size_t(host) * tournament.rounds() + round] =
                float(own[host] * std::uniform_real_distribution(worst_luck, 1.0)(random));
        }
    }
    std::vector<std::string> names;
    for (int host = 0; host < hosts; ++host) {
        names.push_back("n" + std::to_string(host));
    }
    return infer_wiring(names, rates);
}

void expect_leaves(const Wiring& wiring, int leaves) {
    for (int host = 0; host < std::ssize(wiring.hosts); ++host) {
        EXPECT_EQ(wiring.hosts[host].adapters.at(0).at_switch, host % leaves) << host;
    }
}

TEST(Tournament, EveryTwoHostsMeetTwiceInRoundsThatFollowTheHosts) {
    for (const int hosts : {3, 8, 51}) {
        const Tournament tournament(hosts);
        std::map<std::pair<int, int>, int> meetings;
        for (int round = 0; round < tournament.rounds(); ++round) {
            for (int host = 0; host < hosts; ++host) {
                if (const std::optional<int> other = tournament.partner(round, host)) {
                    ASSERT_EQ(tournament.partner(round, *other), host);
                    ++meetings[{host, *other}];
                }
            }
        }
        EXPECT_LE(tournament.rounds(), 2 * hosts);
        EXPECT_THAT(meetings, testing::AllOf(testing::SizeIs(hosts * (hosts - 1)),
                                             testing::Each(testing::Pair(testing::_, 2))));
    }
}

TEST(MeasuredNetwork, OneSwitchHasNoGroups) {
    EXPECT_FALSE(measure_tree(32, {}));
    EXPECT_FALSE(measure_tree(32, {{4, [](int) { return 8 * host_rate; }}}));
}

TEST(MeasuredNetwork, NoiseMakesNoGroupsAndHidesNoSlowLink) {
    for (int hosts = 6; hosts < 30; hosts += 2) {
        EXPECT_FALSE(measure_tree(hosts, {}, 0.1)) << hosts;
        expect_leaves(measure_tree(hosts, {{2, [](int) { return host_rate / 50; }}}, 0.1).value(), 2);
    }
}

TEST(MeasuredNetwork, FindsUplinksThatNoSinglePairCanFill) {
    const Wiring wiring = measure_tree(127, {{8, [](int) { return 4 * host_rate; }}}).value();
    expect_leaves(wiring, 8);
    ASSERT_EQ(wiring.cables.size(), 8U);
    for (const Wiring::Cable& cable : wiring.cables) {
        EXPECT_NEAR(cable.speed.bandwidth, 4 * host_rate, 0.6 * host_rate);
    }
}

TEST(MeasuredNetwork, FindsTwoLevels) {
    const Wiring wiring =
        measure_tree(48, {{6, [](int) { return 2 * host_rate; }}, {2, [](int) { return host_rate / 2; }}})
            .value();
    expect_leaves(wiring, 6);
    ASSERT_EQ(wiring.cables.size(), 6U + 2U);
    for (int leaf = 0; leaf < 6; ++leaf) {
        EXPECT_EQ(wiring.cables[leaf].to, 6 + leaf % 2);
    }
    EXPECT_NEAR(wiring.cables.back().speed.bandwidth, host_rate / 2, host_rate / 10);
}

TEST(MeasuredNetwork, AnUplinkOfAnotherRateIsAnotherClass) {
    const Wiring wiring =
        measure_tree(32, {{4, [](int leaf) { return leaf == 2 ? host_rate / 10 : host_rate; }}}).value();
    expect_leaves(wiring, 4);
    EXPECT_NEAR(wiring.cables[2].speed.bandwidth, host_rate / 10, host_rate / 50);
    EXPECT_NE(wiring.cables[2].speed.medium, wiring.cables[0].speed.medium);
}
} // namespace
} // namespace topomgr
