#include "topomgr/groups.hpp"
#include "topomgr/queries/rank_sites.hpp"
#include "topomgr/support/fail.hpp"

#include <algorithm>
#include <unordered_map>

namespace topomgr {
namespace {
/// The site with the fewest hops to its parent and its likely children, for which a sample of the run stands.
std::size_t best_root(const TopoManager& job, int parent, SitePieces run, int fan_out) {
    const std::size_t sample = std::min<std::size_t>(run.size(), 16);
    const double children = std::min<double>(fan_out, run.size() - 1.0);
    std::vector<double> costs;
    for (const SitePiece& root : run) {
        int hops = 0;
        for (std::size_t other = 0; other < sample; ++other) {
            hops += job.hops(root.site->first_rank, run[other * run.size() / sample].site->first_rank);
        }
        costs.push_back(job.hops(parent, root.site->first_rank) + children * hops / double(sample));
    }
    return std::min_element(costs.begin(), costs.end()) - costs.begin();
}

void grow_tree(const TopoManager& job, const RankSites& sites, int parent, SitePieces below, int fan_out,
               std::vector<int>& parents) {
    if (below.empty()) {
        return;
    }
    std::vector<SitePieces> runs;
    sites.divide(below, std::min(fan_out, static_cast<int>(below.size())), false, runs);
    for (const SitePieces run : runs) {
        std::swap(run.front(), run[best_root(job, parent, run, fan_out)]);
        parents[run.front().member] = parent;
        grow_tree(job, sites, run.front().site->first_rank, run.subspan(1), fan_out, parents);
    }
}
} // namespace

std::vector<int> spanning_tree(const TopoManager& job, std::span<const int> ranks, int fan_out) {
    if (fan_out < 1) {
        fail("a tree needs a fan-out of at least 1, got {}", fan_out);
    }
    const RankSites sites(job, ranks);
    std::vector<SitePiece> pieces = sites.whole_sites();
    std::vector<int> parents(ranks.size(), -1);
    for (const SitePiece& piece : pieces) {
        const std::vector<int>& members = piece.site->members;
        for (std::size_t child = 1; child < members.size(); ++child) {
            parents[members[child]] = ranks[members[(child - 1) / fan_out]];
        }
    }
    if (fan_out > 1) {
        grow_tree(job, sites, ranks.front(), SitePieces(pieces).subspan(1), fan_out, parents);
        return parents;
    }
    // A chain would recurse once per node, so it follows the ring.
    std::vector<int> heads;
    std::unordered_map<int, int> member_of;
    for (const SitePiece& piece : pieces) {
        heads.push_back(piece.site->first_rank);
        member_of[heads.back()] = piece.member;
    }
    const std::vector<int> chain = ring_order(job, heads);
    for (std::size_t next = 1; next < chain.size(); ++next) {
        parents[member_of[chain[next]]] = chain[next - 1];
    }
    return parents;
}
} // namespace topomgr
