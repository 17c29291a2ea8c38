#include "topomgr/queries/rank_sites.hpp"

#include "topomgr/support/fail.hpp"

#include <algorithm>
#include <tuple>
#include <unordered_map>

namespace topomgr {
namespace {
std::vector<int> highest_level_first(const Network& network, std::vector<int> coordinates) {
    if (network.shape() != NetworkShape::dragonfly) {
        std::reverse(coordinates.begin(), coordinates.end());
    }
    return coordinates;
}

int highest_boundary(SitePieces pieces, std::size_t axis, int ideal, int first, int last) {
    const auto badness = [&](int cut) {
        const std::vector<int>& before = pieces[cut - 1].site->at;
        const auto level = std::mismatch(before.begin(), before.end(), pieces[cut].site->at.begin()).first;
        return std::tuple(before[axis] == pieces[cut].site->at[axis], level - before.begin(),
                          std::abs(cut - ideal));
    };
    int best = ideal;
    for (int cut = first; cut <= last; ++cut) {
        best = badness(cut) < badness(best) ? cut : best;
    }
    return best;
}
} // namespace

RankSites::RankSites(const TopoManager& job, std::span<const int> ranks)
    : network_(job.allocation().network()), is_grid_(network_.shape() == NetworkShape::grid) {
    if (ranks.empty()) {
        fail("the list of ranks is empty");
    }
    std::unordered_map<int, int> site_of_node;
    std::vector<bool> seen(job.rank_count());
    for (int member = 0; member < std::ssize(ranks); ++member) {
        const int node = job.node_of(ranks[member]);
        if (seen[ranks[member]]) {
            fail("rank {} is listed twice", ranks[member]);
        }
        seen[ranks[member]] = true;
        const auto [entry, is_new] = site_of_node.try_emplace(node, sites_.size());
        if (is_new) {
            const NodeId id = job.allocation().nodes()[node];
            std::vector<int> at = network_.coordinates(id);
            sites_.push_back({is_grid_ ? at : highest_level_first(network_, at), {}, ranks[member]});
            sites_.back().at.push_back(network_.port(id));
        }
        sites_[entry->second].members.push_back(member);
    }
    close_gaps();
}

std::vector<SitePiece> RankSites::pieces(bool one_per_member) const {
    std::vector<SitePiece> result;
    for (const RankSite& site : sites_) {
        for (const int member : std::span(site.members).first(one_per_member ? site.members.size() : 1)) {
            result.push_back({&site, member});
        }
    }
    return result;
}

void RankSites::close_gaps() {
    for (std::size_t axis = 0; is_grid_ && axis < network_.axes().size(); ++axis) {
        const int extent = network_.axes()[axis].extent;
        std::vector<int> used;
        for (const RankSite& site : sites_) {
            used.push_back(site.at[axis]);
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
            site.at[axis] = (site.at[axis] - origin + extent) % extent;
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
    std::sort(pieces.begin(), pieces.end(), [&](const SitePiece& a, const SitePiece& b) {
        return std::tie(a.site->at[longest], a.site->at, a.site, a.member) <
               std::tie(b.site->at[longest], b.site->at, b.site, b.member);
    });
    return longest;
}

void RankSites::divide(SitePieces pieces, int parts, bool exact, std::vector<SitePieces>& runs) const {
    if (parts == 1) {
        runs.push_back(pieces);
        return;
    }
    const std::size_t axis = line_up(pieces);
    const int count = static_cast<int>(pieces.size());
    const int left = parts % 3 == 0 ? parts / 3 : parts / 2;
    int cut = count / parts * left + std::min(left, count % parts);
    if (!exact) {
        cut = highest_boundary(pieces, axis, cut, std::max(left, cut - count / 4),
                               std::min(count - (parts - left), cut + count / 4));
    }
    divide(pieces.first(cut), left, exact, runs);
    divide(pieces.subspan(cut), parts - left, exact, runs);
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
