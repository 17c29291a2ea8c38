#include "topomgr/groups.hpp"
#include "topomgr/queries/rank_sites.hpp"
#include "topomgr/queries/tree_steps.hpp"
#include "topomgr/support/fail.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

namespace topomgr {
namespace {
void require_fan_out(int fan_out) {
    if (fan_out < 1) {
        fail("a tree needs a fan-out of at least 1, got {}", fan_out);
    }
}

/// The levels of a tree that lie between two sites.
int levels_apart(const RankSite& a, const RankSite& b) {
    return static_cast<int>(a.at.end() - 1 - std::mismatch(a.at.begin(), a.at.end() - 1, b.at.begin()).first);
}

/// The site nearest to its parent and its likely children. Samples of the run stand for both.
std::size_t best_root(const TopoManager& job, const RankSites& sites, const RankSite& parent, SitePieces run,
                      int fan_out) {
    constexpr std::size_t most_candidates = 64, most_children = 16;
    const std::size_t count = std::min(run.size(), most_candidates);
    const std::size_t sample = std::min(run.size(), most_children);
    std::array<const RankSite*, most_candidates> candidates{};
    std::array<int, most_candidates> ranks{}, hops{}, to_sample{};
    for (std::size_t index = 0; index < count; ++index) {
        candidates[index] = run[index * run.size() / count].site;
        ranks[index] = candidates[index]->first_rank;
    }
    // Asking a cabled network for hops would take most of the time.
    const auto measure_from = [&](const RankSite& site) {
        if (sites.is_tree()) {
            std::transform(candidates.begin(), candidates.begin() + count, hops.begin(),
                           [&](const RankSite* other) { return levels_apart(site, *other); });
        } else {
            job.hops(site.first_rank, std::span(ranks).first(count), std::span(hops).first(count));
        }
    };
    for (std::size_t other = 0; other < sample; ++other) {
        measure_from(*run[other * run.size() / sample].site);
        std::transform(hops.begin(), hops.begin() + count, to_sample.begin(), to_sample.begin(), std::plus());
    }
    measure_from(parent);
    const auto children = std::min<std::int64_t>(fan_out, std::ssize(run) - 1);
    const auto cost = [&](std::size_t index) {
        return hops[index] * std::int64_t(sample) + children * to_sample[index];
    };
    std::size_t best = 0;
    for (std::size_t index = 1; index < count; ++index) {
        best = cost(index) < cost(best) ? index : best;
    }
    return best * run.size() / count;
}

/// The part of a tree that joins nodes.
class NodeTree {
public:
    NodeTree(const TopoManager& job, std::span<const int> ranks, int fan_out)
        : job_(job), ranks_(ranks), fan_out_(fan_out), sites_(job, ranks), pieces_(sites_.whole_sites()) {
        require_fan_out(fan_out);
    }

    /// A subtree is a run of sites, whose first is its root.
    [[nodiscard]] SitePieces whole() { return pieces_; }

    /// The subtrees below the root of `tree`, each still without its own root.
    [[nodiscard]] std::vector<SitePieces> branches(SitePieces tree) const {
        std::vector<SitePieces> runs;
        if (const int below = static_cast<int>(tree.size()) - 1; below > 0) {
            runs.reserve(std::min(fan_out_, below));
            sites_.divide_at_boundaries(tree.subspan(1), std::min(fan_out_, below), runs);
        }
        return runs;
    }

    void choose_root(SitePieces branch, const SitePiece& parent) const {
        if (branch.size() > 1) {
            const auto best = branch.begin() + best_root(job_, sites_, *parent.site, branch, fan_out_);
            std::rotate(branch.begin(), best, best + 1);
        }
    }

    /// The rank by which the tree enters a node: the root, or else the lowest.
    [[nodiscard]] int entry_of(const SitePiece& piece) const {
        int lowest = piece.site->first_rank;
        for (const int member : piece.member == 0 ? std::span<const int>() : piece.site->members) {
            lowest = std::min(lowest, ranks_[member]);
        }
        return lowest;
    }

    /// The entry, and then the others in ascending order.
    void append_ranks(const SitePiece& piece, std::vector<int>& list) const {
        const auto start = std::ssize(list) + (piece.member == 0 ? 1 : 0);
        for (const int member : piece.site->members) {
            list.push_back(ranks_[member]);
        }
        if (!std::is_sorted(list.begin() + start, list.end())) {
            std::sort(list.begin() + start, list.end());
        }
    }

    /// With a fan-out of 1 the steps would be as many as the nodes, so the tree follows the ring.
    void order_as_chain() {
        std::vector<int> firsts;
        std::unordered_map<int, SitePiece> piece_of;
        for (const SitePiece& piece : pieces_) {
            firsts.push_back(piece.site->first_rank);
            piece_of[firsts.back()] = piece;
        }
        std::ranges::transform(ring_order(job_, firsts), pieces_.begin(),
                               [&](int first) { return piece_of[first]; });
    }

    void set_parents(SitePieces tree, std::vector<int>& parents) const {
        for (const SitePieces branch : branches(tree)) {
            choose_root(branch, tree.front());
            parents[branch.front().member] = tree.front().site->first_rank;
            set_parents(branch, parents);
        }
    }

private:
    const TopoManager& job_;
    std::span<const int> ranks_;
    int fan_out_;
    RankSites sites_;
    std::vector<SitePiece> pieces_;
};

/// As divide_into_subtrees(), for ranks of one node that ascend after the root.
std::vector<int> divide_node(std::span<int> ranks, TreeShape shape) {
    const auto process_of = [&](int rank) { return rank / shape.ranks_per_process; };
    const auto [own_first, own_end] =
        std::equal_range(ranks.begin() + 1, ranks.end(), ranks.front(),
                         [&](int a, int b) { return process_of(a) < process_of(b); });
    const auto own_count = static_cast<int>(own_end - own_first);
    std::rotate(ranks.begin() + 1, own_first, own_end);
    std::vector<int> starts;
    const auto deal = [&](std::int64_t units, const auto& start_of) {
        const std::int64_t runs = std::min<std::int64_t>(units, shape.fan_out);
        for (std::int64_t run = 0; run < runs; ++run) {
            starts.push_back(start_of(static_cast<int>(run * units / runs)));
        }
    };
    deal(own_count, [](int unit) { return 1 + unit; });
    std::vector<int> process_starts;
    for (int index = 1 + own_count; index < std::ssize(ranks); ++index) {
        if (process_of(ranks[index]) != process_of(ranks[index - 1])) {
            process_starts.push_back(index);
        }
    }
    deal(std::ssize(process_starts), [&](int unit) { return process_starts[unit]; });
    starts.push_back(static_cast<int>(ranks.size()));
    return starts;
}

/// Adds the edges of `rank` that stay on its node, whose ranks these are.
void add_edges_on_node(std::span<int> ranks, int rank, TreeShape shape, TreeEdges& edges) {
    while (ranks.size() > 1) {
        const std::vector<int> starts = divide_node(ranks, shape);
        if (ranks.front() == rank) {
            std::transform(starts.begin(), starts.end() - 1, std::back_inserter(edges.children),
                           [&](int start) { return ranks[start]; });
            return;
        }
        const auto end = std::ranges::upper_bound(starts, std::ranges::find(ranks, rank) - ranks.begin());
        edges.parent = ranks.front();
        ranks = ranks.subspan(end[-1], end[0] - end[-1]);
    }
}
} // namespace

std::vector<int> spanning_tree(const TopoManager& job, std::span<const int> ranks, int fan_out) {
    NodeTree tree(job, ranks, fan_out);
    const SitePieces pieces = tree.whole();
    std::vector<int> parents(ranks.size(), -1);
    for (const SitePiece& piece : pieces) {
        const std::span<const int> members = piece.site->members;
        for (std::size_t child = 1; child < members.size(); ++child) {
            parents[members[child]] = ranks[members[(child - 1) / fan_out]];
        }
    }
    if (fan_out > 1) {
        tree.set_parents(pieces, parents);
        return parents;
    }
    tree.order_as_chain();
    for (std::size_t next = 1; next < pieces.size(); ++next) {
        parents[pieces[next].member] = pieces[next - 1].site->first_rank;
    }
    return parents;
}

TreeEdges tree_edges(const TopoManager& job, std::span<const int> ranks, int rank, TreeShape shape) {
    NodeTree tree(job, ranks, shape.fan_out);
    SitePieces subtree = tree.whole();
    const int node = job.node_of(rank);
    const auto found = std::ranges::find(
        subtree, node, [&](SitePiece piece) { return job.node_of(piece.site->first_rank); });
    std::vector<int> on_node;
    if (found != subtree.end()) {
        tree.append_ranks(*found, on_node);
    }
    if (std::ranges::count(on_node, rank) == 0) {
        fail("rank {} is not a member of the tree", rank);
    }
    TreeEdges edges;
    const auto find_own = [own = found->site](SitePieces run) {
        return std::ranges::find(run, own, &SitePiece::site);
    };
    if (rank == on_node.front() && shape.fan_out == 1) {
        tree.order_as_chain();
        const auto own = find_own(subtree);
        edges.parent = own == subtree.begin() ? -1 : tree.entry_of(own[-1]);
        if (own + 1 != subtree.end()) {
            edges.children.push_back(tree.entry_of(own[1]));
        }
    } else if (rank == on_node.front()) {
        while (find_own(subtree) != subtree.begin()) {
            const SitePiece parent = subtree.front();
            const std::vector<SitePieces> branches = tree.branches(subtree);
            subtree =
                *std::ranges::find_if(branches, [&](SitePieces run) { return find_own(run) != run.end(); });
            tree.choose_root(subtree, parent);
            edges.parent = tree.entry_of(parent);
        }
        for (const SitePieces branch : tree.branches(subtree)) {
            tree.choose_root(branch, subtree.front());
            edges.children.push_back(tree.entry_of(branch.front()));
        }
    }
    add_edges_on_node(on_node, rank, shape, edges);
    return edges;
}

std::vector<int> divide_into_subtrees(const TopoManager& job, std::span<int> ranks, TreeShape shape) {
    NodeTree tree(job, ranks, shape.fan_out);
    const SitePieces pieces = tree.whole();
    std::vector<int> ordered;
    ordered.reserve(ranks.size());
    tree.append_ranks(pieces.front(), ordered);
    std::vector<int> starts = divide_node(ordered, shape);
    for (const SitePieces branch : tree.branches(pieces)) {
        tree.choose_root(branch, pieces.front());
        for (const SitePiece& piece : branch) {
            tree.append_ranks(piece, ordered);
        }
        starts.push_back(static_cast<int>(ordered.size()));
    }
    std::ranges::copy(ordered, ranks.begin());
    return starts;
}
} // namespace topomgr
