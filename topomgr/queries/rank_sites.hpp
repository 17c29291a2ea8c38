#pragma once
#include "topomgr/support/buckets.hpp"
#include "topomgr/topo_manager.hpp"

#include <span>
#include <vector>

namespace topomgr {
/// A node with some of the ranks in question.
struct RankSite {
    /// On a hierarchy the highest level comes first. The last is the port.
    std::span<int> at;
    /// Positions in the list of ranks, ascending.
    std::span<const int> members;
    int first_rank = 0;
};

/// What is cut into parts: a site, or one of its members.
struct SitePiece {
    const RankSite* site;
    int member;
};
using SitePieces = std::span<SitePiece>;

/// Where a list of ranks lies in the machine. Each ring is turned so that its largest unused gap lies outside
/// the job.
class RankSites {
public:
    /// Throws InputError unless there is a rank, and none comes twice. The job must outlive it.
    RankSites(const TopoManager& job, std::span<const int> ranks);
    RankSites(const RankSites&) = delete;
    RankSites& operator=(const RankSites&) = delete;

    [[nodiscard]] bool is_grid() const { return is_grid_; }
    /// Neither a grid nor a dragonfly, so the coordinates tell how far up a route goes.
    [[nodiscard]] bool is_tree() const { return is_tree_; }
    /// In order of first mention.
    [[nodiscard]] std::vector<SitePiece> whole_sites() const { return pieces(false); }
    [[nodiscard]] std::vector<SitePiece> each_member() const { return pieces(true); }

    /// Sorts along the axis of a grid that they spread out on most, or down a hierarchy, and returns the axis
    /// that decides.
    std::size_t line_up(SitePieces pieces) const;
    /// Appends `parts` runs of the reordered pieces, which end at boundaries of planes, routers or groups
    /// near to where equal ones would.
    void divide_at_boundaries(SitePieces pieces, int parts, std::vector<SitePieces>& runs) const;
    /// Reorders the pieces into runs of these sizes, which add up to their number.
    void divide(SitePieces pieces, std::span<const int> sizes) const;

private:
    [[nodiscard]] std::vector<SitePiece> pieces(bool one_per_member) const;
    Buckets find_sites(const TopoManager& job, std::span<const int> ranks);
    void close_gaps();

    const Network& network_;
    bool is_grid_;
    bool is_tree_;
    std::vector<RankSite> sites_;
    /// What the sites point into.
    std::vector<int> places_;
    Buckets members_;
};

/// All the ranks on these sites, site by site.
std::vector<int> ranks_of(std::span<const SitePiece> whole_sites, std::span<const int> ranks);
} // namespace topomgr
