#include "topomgr/groups.hpp"
#include "topomgr/queries/rank_sites.hpp"
#include "topomgr/support/hilbert_curve.hpp"

#include <algorithm>
#include <bit>

namespace topomgr {
namespace {
template <class Key>
void sort_by(std::vector<SitePiece>& pieces, const Key& key_of) {
    std::vector<std::pair<std::vector<int>, SitePiece>> keyed;
    keyed.reserve(pieces.size());
    for (const SitePiece& piece : pieces) {
        keyed.emplace_back(key_of({piece.site->at.begin(), piece.site->at.end()}), piece);
    }
    std::stable_sort(keyed.begin(), keyed.end(),
                     [](const auto& a, const auto& b) { return a.first < b.first; });
    std::transform(keyed.begin(), keyed.end(), pieces.begin(),
                   [](const auto& entry) { return entry.second; });
}

/// Sorts as a plough goes: each row the other way from the one before.
std::vector<int> snake_key(std::vector<int> at) {
    bool backwards = false;
    for (int& coordinate : at) {
        const bool is_odd = coordinate % 2 == 1;
        coordinate = backwards ? -coordinate : coordinate;
        backwards ^= is_odd;
    }
    return at;
}

/// Sorts along the curve through a cube of side 2^bits, and then by port.
std::vector<int> hilbert_key(const std::vector<int>& at, int bits) {
    std::vector<std::uint32_t> cell(at.begin(), at.end() - 1);
    std::vector<int> key;
    for_each_hilbert_digit(cell, bits, [&](int digit) { key.push_back(digit); });
    key.push_back(at.back());
    return key;
}

/// Reverses stretches of the cycle while that shortens it. The bounds keep the work linear in the nodes.
void uncross(const TopoManager& job, std::vector<SitePiece>& cycle) {
    constexpr int longest_stretch = 128, most_passes = 4;
    const int count = static_cast<int>(cycle.size());
    const auto hops = [&](int a, int b) {
        return job.hops(cycle[a].site->first_rank, cycle[b == count ? 0 : b].site->first_rank);
    };
    bool improved = true;
    for (int pass = 0; improved && pass < most_passes; ++pass) {
        improved = false;
        for (int before = 0; before + 2 < count; ++before) {
            for (int last = before + 2; last < std::min(count, before + longest_stretch); ++last) {
                if (hops(before, last) + hops(before + 1, last + 1) <
                    hops(before, before + 1) + hops(last, last + 1)) {
                    std::reverse(cycle.begin() + before + 1, cycle.begin() + last + 1);
                    improved = true;
                }
            }
        }
    }
}
} // namespace

std::vector<int> ring_order(const TopoManager& job, std::span<const int> ranks) {
    const RankSites sites(job, ranks);
    std::vector<SitePiece> cycle = sites.whole_sites();
    if (sites.is_grid()) {
        sort_by(cycle, snake_key);
        uncross(job, cycle);
    } else {
        sites.line_up(cycle);
    }
    const auto start =
        std::find_if(cycle.begin(), cycle.end(), [](SitePiece piece) { return piece.member == 0; });
    std::rotate(cycle.begin(), start, cycle.end());
    return ranks_of(cycle, ranks);
}

std::vector<int> curve_order(const TopoManager& job, std::span<const int> ranks) {
    const RankSites sites(job, ranks);
    std::vector<SitePiece> pieces = sites.whole_sites();
    if (sites.is_grid()) {
        unsigned largest = 0;
        for (const SitePiece& piece : pieces) {
            largest =
                std::max<unsigned>(largest, *std::max_element(piece.site->at.begin(), piece.site->at.end()));
        }
        sort_by(pieces, [&](const std::vector<int>& at) { return hilbert_key(at, std::bit_width(largest)); });
    } else {
        sites.line_up(pieces);
    }
    return ranks_of(pieces, ranks);
}
} // namespace topomgr
