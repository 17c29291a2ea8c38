#include "topomgr/queries/rank_sites.hpp"

#include "topomgr/support/fail.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace topomgr {
namespace {
/// Counting beats comparing from about this many pieces on, and four times as many values.
constexpr std::size_t fewest_to_count = 64;

/// By `first_axis`, then by all axes in turn.
void sort_pieces(SitePieces pieces, std::size_t first_axis) {
    const auto precedes = [&](const SitePiece& a, const SitePiece& b) {
        const std::span<const int> p = a.site->at, q = b.site->at;
        if (p[first_axis] != q[first_axis]) {
            return p[first_axis] < q[first_axis];
        }
        const auto [left, right] = std::mismatch(p.begin(), p.end(), q.begin());
        return left != p.end() ? *left < *right : a.member < b.member;
    };
    if (std::is_sorted(pieces.begin(), pieces.end(), precedes)) {
        return;
    }
    if (pieces.size() < fewest_to_count) {
        std::sort(pieces.begin(), pieces.end(), precedes);
        return;
    }
    std::vector<std::int32_t> keys(pieces.size());
    std::vector<SitePiece> before(pieces.size());
    const auto sort_stably_by = [&](std::size_t axis) {
        std::ranges::transform(pieces, keys.begin(), [&](SitePiece piece) { return piece.site->at[axis]; });
        const int highest = std::ranges::max(keys);
        if (highest > 4 * std::ssize(pieces)) {
            std::ranges::stable_sort(pieces, {}, [&](SitePiece piece) { return piece.site->at[axis]; });
        } else if (!std::ranges::is_sorted(keys)) {
            std::ranges::copy(pieces, before.begin());
            std::ranges::transform(Buckets(keys, highest + 1).all(), pieces.begin(),
                                   [&](int index) { return before[index]; });
        }
    };
    for (std::size_t axis = pieces.front().site->at.size(); axis-- > 0;) {
        if (axis != first_axis) {
            sort_stably_by(axis);
        }
    }
    sort_stably_by(first_axis);
}

/// Thirds where the parts divide by three, and otherwise halves.
int parts_on_the_left(int parts) {
    return parts % 3 == 0 ? parts / 3 : parts / 2;
}

int highest_boundary(SitePieces pieces, std::size_t axis, int ideal, int first, int last) {
    const auto badness = [&](int cut) {
        const std::span<const int> before = pieces[cut - 1].site->at;
        const auto level = std::mismatch(before.begin(), before.end(), pieces[cut].site->at.begin()).first;
        return std::tuple(before[axis] == pieces[cut].site->at[axis], level - before.begin(),
                          std::abs(cut - ideal));
    };
    int best = ideal;
    auto least = badness(best);
    for (int cut = first; cut <= last; ++cut) {
        if (const auto own = badness(cut); own < least) {
            least = own;
            best = cut;
        }
    }
    return best;
}
} // namespace

RankSites::RankSites(const TopoManager& job, std::span<const int> ranks)
    : network_(job.allocation().network()), is_grid_(network_.shape() == NetworkShape::grid),
      is_tree_(!is_grid_ && network_.shape() != NetworkShape::dragonfly), members_(find_sites(job, ranks)) {
    const std::size_t width = network_.axes().size() + 1;
    const int ranks_per_node = job.ranks_per_node();
    places_.resize(sites_.size() * width);
    for (int index = 0; RankSite & site : sites_) {
        site.at = std::span(places_).subspan(index * width, width);
        site.members = members_[index++];
        job.coordinates(site.first_rank, site.at);
        // From T to the port.
        site.at.back() /= ranks_per_node;
        if (is_tree_) {
            std::reverse(site.at.begin(), site.at.end() - 1);
        }
    }
    close_gaps();
}

Buckets RankSites::find_sites(const TopoManager& job, std::span<const int> ranks) {
    if (ranks.empty()) {
        fail("the list of ranks is empty");
    }
    std::vector<std::int32_t> site_of_node(job.allocation().node_count(), -1), site_of_member(ranks.size());
    std::vector<bool> seen(job.rank_count());
    sites_.reserve(std::min(site_of_node.size(), ranks.size()));
    for (std::size_t member = 0; member < ranks.size(); ++member) {
        const int rank = ranks[member];
        std::int32_t& site = site_of_node[job.node_of(rank)];
        if (seen[rank]) {
            fail("rank {} is listed twice", rank);
        }
        seen[rank] = true;
        if (site < 0) {
            site = static_cast<std::int32_t>(sites_.size());
            sites_.push_back({{}, {}, rank});
        }
        site_of_member[member] = site;
    }
    return {site_of_member, static_cast<int>(sites_.size())};
}

std::vector<SitePiece> RankSites::pieces(bool one_per_member) const {
    std::vector<SitePiece> result;
    result.reserve(one_per_member ? members_.all().size() : sites_.size());
    for (const RankSite& site : sites_) {
        for (const int member : site.members.first(one_per_member ? site.members.size() : 1)) {
            result.push_back({&site, member});
        }
    }
    return result;
}

void RankSites::close_gaps() {
    for (std::size_t axis = 0; is_grid_ && axis < network_.axes().size(); ++axis) {
        const int extent = network_.axes()[axis].extent;
        std::vector<bool> is_used(extent);
        std::vector<int> used;
        for (const RankSite& site : sites_) {
            if (!is_used[site.at[axis]]) {
                is_used[site.at[axis]] = true;
                used.push_back(site.at[axis]);
            }
        }
        std::sort(used.begin(), used.end());
        int origin = used.front();
        int widest = used.front() + extent - used.back();
        for (std::size_t next = 1; network_.axes()[axis].wraps && next < used.size(); ++next) {
            if (used[next] - used[next - 1] > widest) {
                widest = used[next] - used[next - 1];
                origin = used[next];
            }
        }
        for (RankSite& site : sites_) {
            site.at[axis] += (site.at[axis] < origin ? extent : 0) - origin;
        }
    }
}

std::size_t RankSites::line_up(SitePieces pieces) const {
    std::size_t longest = 0;
    double widest = 0;
    for (std::size_t axis = 0; is_grid_ && axis < network_.axes().size(); ++axis) {
        double sum = 0, squares = 0;
        for (const SitePiece& piece : pieces) {
            sum += piece.site->at[axis];
            squares += double(piece.site->at[axis]) * piece.site->at[axis];
        }
        if (const double spread = squares * double(pieces.size()) - sum * sum; spread > widest) {
            widest = spread;
            longest = axis;
        }
    }
    sort_pieces(pieces, longest);
    return longest;
}

void RankSites::divide_at_boundaries(SitePieces pieces, int parts, std::vector<SitePieces>& runs) const {
    if (parts == 1) {
        runs.push_back(pieces);
        return;
    }
    const std::size_t axis = line_up(pieces);
    const int count = static_cast<int>(pieces.size());
    const int left = parts_on_the_left(parts);
    const int ideal = count / parts * left + std::min(left, count % parts);
    const int cut = highest_boundary(pieces, axis, ideal, std::max(left, ideal - count / 4),
                                     std::min(count - (parts - left), ideal + count / 4));
    divide_at_boundaries(pieces.first(cut), left, runs);
    divide_at_boundaries(pieces.subspan(cut), parts - left, runs);
}

void RankSites::divide(SitePieces pieces, std::span<const int> sizes) const {
    if (sizes.size() > 1) {
        line_up(pieces);
        const std::span<const int> left = sizes.first(parts_on_the_left(static_cast<int>(sizes.size())));
        const int cut = std::reduce(left.begin(), left.end());
        divide(pieces.first(cut), left);
        divide(pieces.subspan(cut), sizes.subspan(left.size()));
    }
}

std::vector<int> ranks_of(std::span<const SitePiece> whole_sites, std::span<const int> ranks) {
    std::vector<int> result;
    for (const SitePiece& piece : whole_sites) {
        for (const int member : piece.site->members) {
            result.push_back(ranks[member]);
        }
    }
    return result;
}
} // namespace topomgr
