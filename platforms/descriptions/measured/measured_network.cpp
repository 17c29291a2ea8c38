#include "platforms/descriptions/measured/measured_network.hpp"

#include "topomgr/support/checked.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <random>
#include <utility>

namespace topomgr {
namespace {
/// Rates that differ by less are taken for the same. A 2:1 taper over four leaves shows as 1.5.
constexpr double clear_step = 1.3;

/// Two clusters, each named by one of its hosts, and the mean of log(1 / rate) between them.
struct Merge {
    float height;
    int first;
    int second;
};

/// By average linkage, following chains of nearest neighbours, which takes quadratic time. Lowest first.
std::vector<Merge> cluster_hosts(int hosts, std::vector<float> distances) {
    const auto between = [&](int a, int b) -> float& { return distances[std::size_t(a) * hosts + b]; };
    std::vector<int> sizes(hosts, 1);
    std::vector<Merge> merges;
    // Host 0 names whichever cluster it is in.
    for (std::vector<int> chain; std::ssize(merges) < hosts - 1;) {
        const int tip = chain.empty() ? chain.emplace_back(0) : chain.back();
        const int previous = chain.size() > 1 ? chain.end()[-2] : -1;
        int nearest = previous;
        for (int other = 0; other < hosts; ++other) {
            if (other != tip && sizes[other] > 0 &&
                (nearest < 0 || between(tip, other) < between(tip, nearest))) {
                nearest = other;
            }
        }
        if (nearest != previous) {
            chain.push_back(nearest);
            continue;
        }
        const auto [kept, gone] = std::minmax(tip, nearest);
        merges.push_back({between(kept, gone), kept, gone});
        const float part = float(sizes[gone]) / float(sizes[kept] + sizes[gone]);
        for (int other = 0; other < hosts; ++other) {
            between(other, kept) = between(kept, other) =
                std::lerp(between(kept, other), between(gone, other), part);
        }
        sizes[kept] += std::exchange(sizes[gone], 0);
        chain.resize(chain.size() - 2);
    }
    std::ranges::stable_sort(merges, {}, &Merge::height);
    return merges;
}

/// Each host's group, numbered from 0, wherever the next merge is a clear step slower than the last.
std::vector<std::vector<int>> levels_of(int hosts, const std::vector<Merge>& merges) {
    std::vector<std::vector<int>> levels;
    std::vector<int> label(hosts);
    std::iota(label.begin(), label.end(), 0);
    for (std::size_t index = 0; index + 1 < merges.size(); ++index) {
        std::ranges::replace(label, int{label[merges[index].second]}, int{label[merges[index].first]});
        if (merges[index + 1].height - merges[index].height >= std::log(clear_step)) {
            std::map<int, int> numbers;
            std::vector<int>& level = levels.emplace_back();
            for (const int own : label) {
                level.push_back(numbers.try_emplace(own, numbers.size()).first->second);
            }
        }
    }
    return levels;
}

struct Sample {
    double count = 0;
    double sum = 0;
    double squares = 0;

    [[nodiscard]] double mean() const { return sum / count; }
    [[nodiscard]] double scatter() const { return squares - sum * mean(); }
};

/// Noise alone makes some pairs look near. So in each half on its own, pairs within a group must be quicker
/// than the others within its parent, by a clear step and by three standard errors.
bool is_borne_out(const Tournament& tournament, const std::vector<int>& group_of,
                  const std::vector<int>& parent_of, std::span<const float> rates) {
    std::array<std::array<Sample, 2>, Tournament::halves> samples;
    for (int host = 0; host < std::ssize(group_of); ++host) {
        for (int round = 0; round < tournament.rounds(); ++round) {
            if (const int other = tournament.partner(round, host).value_or(host);
                other > host && parent_of[other] == parent_of[host]) {
                const double value = std::log(rates[std::size_t(host) * tournament.rounds() + round]);
                Sample& sample = samples[tournament.half_of(round)][int{group_of[other] != group_of[host]}];
                sample = {sample.count + 1, sample.sum + value, sample.squares + value * value};
            }
        }
    }
    return std::ranges::all_of(samples, [](const std::array<Sample, 2>& half) {
        const auto& [within, across] = half;
        const double variance =
            std::max(0.0, within.scatter() + across.scatter()) / (within.count + across.count - 2);
        const double error = std::sqrt(variance * (1 / within.count + 1 / across.count));
        return within.mean() - across.mean() >= std::max(std::log(clear_step), 3 * error);
    });
}

/// What leaves each group in a busy round: the upper quartile of those in which anything does.
std::vector<double> uplink_rates(const Tournament& tournament, const std::vector<int>& group_of,
                                 std::span<const float> rates) {
    const int rounds = tournament.rounds();
    std::vector<std::vector<double>> leaving(std::ranges::max(group_of) + 1, std::vector<double>(rounds));
    for (int host = 0; host < std::ssize(group_of); ++host) {
        for (int round = 0; round < rounds; ++round) {
            if (group_of[tournament.partner(round, host).value_or(host)] != group_of[host]) {
                leaving[group_of[host]][round] += rates[std::size_t(host) * rounds + round];
            }
        }
    }
    std::vector<double> found;
    for (std::vector<double>& sums : leaving) {
        std::erase(sums, 0);
        std::ranges::sort(sums);
        found.push_back(sums[sums.size() * 3 / 4]);
    }
    return found;
}

/// Links of about one rate get their median, and a medium of their own.
std::vector<Wiring::Speed> in_classes(const std::vector<double>& rates) {
    std::vector<double> sorted = rates;
    std::ranges::sort(sorted);
    std::map<double, Wiring::Speed> by_fastest;
    for (auto first = sorted.begin(); first != sorted.end();) {
        const auto end = std::upper_bound(first, sorted.end(), clear_step * *first);
        const std::string medium =
            by_fastest.empty() ? "uplink" : fmt::format("uplink{}", by_fastest.size() + 1);
        by_fastest[end[-1]] = {.bandwidth = first[(end - first) / 2], .medium = medium};
        first = end;
    }
    std::vector<Wiring::Speed> speeds;
    for (const double rate : rates) {
        speeds.push_back(by_fastest.lower_bound(rate)->second);
    }
    return speeds;
}

/// Of each pair's better meeting, since a disturbance only ever slows one down.
std::vector<float> distances_of(const Tournament& tournament, std::span<const std::string> hosts,
                                std::span<const float> rates) {
    const std::size_t count = hosts.size();
    std::vector<float> distances(count * count, std::numeric_limits<float>::max());
    for (std::size_t host = 0; host < count; ++host) {
        for (int round = 0; round < tournament.rounds(); ++round) {
            const float rate = rates[host * tournament.rounds() + round];
            if (const std::optional<int> other = tournament.partner(round, int(host))) {
                if (!(rate > 0 && std::isfinite(rate))) {
                    fail("{} cannot have sent {} bytes per second", quoted(hosts[host]), rate);
                }
                float& distance = distances[host * count + *other];
                distances[*other * count + host] = distance = std::min(distance, -std::log(rate));
            }
        }
    }
    return distances;
}
} // namespace

Tournament::Tournament(int hosts) : hosts_(within_limit(hosts, most_hosts, "hosts to find a network among")) {
    std::mt19937 random(hosts);
    for (int half = 0; half < halves; ++half) {
        std::vector<int>& order = host_at_[half] = seat_of_[half] = std::vector<int>(hosts + hosts % 2);
        std::iota(order.begin(), order.end(), 0);
        std::shuffle(order.begin(), order.end(), random);
        for (int seat = 0; seat < std::ssize(order); ++seat) {
            seat_of_[half][order[seat]] = seat;
        }
    }
}

std::optional<int> Tournament::partner(int round, int host) const {
    // The last seat stays put. Two others meet when their numbers add up to twice the round's.
    const int last = rounds() / halves;
    const int pivot = round % last;
    const int seat = seat_of_[half_of(round)][host];
    const int facing = seat == last ? pivot : seat == pivot ? last : (2 * pivot + last - seat) % last;
    const int other = host_at_[half_of(round)][facing];
    return other < hosts_ ? std::optional(other) : std::nullopt;
}

std::optional<Wiring> infer_wiring(std::span<const std::string> hosts, std::span<const float> rates) {
    const auto count = static_cast<int>(hosts.size());
    const Tournament tournament(count);
    const auto candidates = levels_of(count, cluster_hosts(count, distances_of(tournament, hosts, rates)));
    std::vector<std::vector<int>> levels{std::vector<int>(count, 0)};
    for (auto level = candidates.rbegin(); level != candidates.rend(); ++level) {
        if (is_borne_out(tournament, *level, levels.front(), rates)) {
            levels.insert(levels.begin(), *level);
        }
    }
    if (levels.size() == 1) {
        return std::nullopt;
    }
    Wiring wiring;
    wiring.kind = "measured";
    wiring.assumptions = {"the switches are groups of hosts that were measured to be near each other"};
    for (std::size_t level = 0; level < levels.size(); ++level) {
        const auto first = static_cast<int>(wiring.switches.size());
        const int groups = std::ranges::max(levels[level]) + 1;
        for (int group = 0; group < groups; ++group) {
            wiring.switches.push_back({fmt::format("group{}.{}", level + 1, group), int(level)});
        }
        if (level + 1 < levels.size()) {
            const std::vector<Wiring::Speed> speeds =
                in_classes(uplink_rates(tournament, levels[level], rates));
            for (int group = 0; group < groups; ++group) {
                const auto member = std::ranges::find(levels[level], group) - levels[level].begin();
                wiring.cables.push_back(
                    {first + group, first + groups + levels[level + 1][member], speeds[group]});
            }
        }
    }
    const Wiring::Speed host_link{.bandwidth = std::ranges::max(rates)};
    for (int host = 0; host < count; ++host) {
        wiring.hosts.push_back({hosts[host], {{levels[0][host], host_link}}});
    }
    return wiring;
}
} // namespace topomgr
