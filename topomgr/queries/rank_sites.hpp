#pragma once
#include "topomgr/topo_manager.hpp"

#include <span>
#include <vector>

namespace topomgr {
/// A node with some of the ranks in question.
struct RankSite {
    /// On a hierarchy the highest level comes first. The last is the port.
    std::vector<int> at;
    /// Positions in the list of ranks, ascending.
    std::vector<int> members;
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

    [[nodiscard]] bool is_grid() const { return is_grid_; }
    /// In order of first mention.
    [[nodiscard]] std::vector<SitePiece> whole_sites() const { return pieces(false); }
    [[nodiscard]] std::vector<SitePiece> each_member() const { return pieces(true); }

    /// Sorts along the axis of a grid that they spread out on most, or down a hierarchy, and returns the axis
    /// that decides.
    std::size_t line_up(SitePieces pieces) const;
    /// Appends `parts` runs of the reordered pieces. They are of equal size if `exact`, and otherwise end at
    /// a nearby boundary of planes, routers or groups.
    void divide(SitePieces pieces, int parts, bool exact, std::vector<SitePieces>& runs) const;

private:
    [[nodiscard]] std::vector<SitePiece> pieces(bool one_per_member) const;
    void close_gaps();

    const Network& network_;
    bool is_grid_;
    std::vector<RankSite> sites_;
};

/// All the ranks on these sites, site by site.
std::vector<int> ranks_of(std::span<const SitePiece> whole_sites, std::span<const int> ranks);
} // namespace topomgr
