#pragma once
#include "topomgr/network.hpp"

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace topomgr {
/// The ranks that send from one part of a network, and those that receive in it.
struct Tally {
    std::int64_t key = 0;
    double senders = 0;
    double receivers = 0;
};

/// Sorts them, and leaves one for each key.
inline void merge_tallies(std::vector<Tally>& tallies) {
    std::ranges::sort(tallies, {}, &Tally::key);
    std::size_t kept = 0;
    for (const Tally each : tallies) {
        if (kept > 0 && tallies[kept - 1].key == each.key) {
            tallies[kept - 1].senders += each.senders;
            tallies[kept - 1].receivers += each.receivers;
        } else {
            tallies[kept++] = each;
        }
    }
    tallies.resize(kept);
}

/// One for each value of key_of(port), ascending.
template <class KeyOf>
std::vector<Tally> tally(std::span<const PortRanks> senders, std::span<const PortRanks> receivers,
                         const KeyOf& key_of) {
    std::vector<Tally> tallies;
    tallies.reserve(senders.size() + receivers.size());
    for (const auto& [port, ranks] : senders) {
        tallies.push_back({key_of(port), ranks, 0});
    }
    for (const auto& [port, ranks] : receivers) {
        tallies.push_back({key_of(port), 0, ranks});
    }
    merge_tallies(tallies);
    return tallies;
}

/// Calls visit(run, total) for each run of tallies with the same key / divisor, which is the total's key.
template <class Visit>
void for_each_run(std::span<const Tally> tallies, std::int64_t divisor, const Visit& visit) {
    for (std::size_t first = 0, last = 0; first < tallies.size(); first = last) {
        Tally total{tallies[first].key / divisor};
        for (; last < tallies.size() && tallies[last].key / divisor == total.key; ++last) {
            total.senders += tallies[last].senders;
            total.receivers += tallies[last].receivers;
        }
        visit(tallies.subspan(first, last - first), total);
    }
}

inline Tally total_of(std::span<const Tally> tallies) {
    Tally all;
    for_each_run(tallies, INT64_MAX, [&](std::span<const Tally>, const Tally& total) { all = total; });
    return all;
}

inline void append_if_used(LinkId link, double share, std::vector<LinkShare>& shares) {
    if (share > 0) {
        shares.push_back({link, share});
    }
}
} // namespace topomgr
