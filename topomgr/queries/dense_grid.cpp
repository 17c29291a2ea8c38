#include "topomgr/queries/dense_grid.hpp"

#include "topomgr/queries/rank_sites.hpp"

#include <algorithm>
#include <numeric>

namespace topomgr {
namespace {
/// The largest number that divides the ranks of every group whose sites agree in their first `depth`
/// coordinates.
int common_group_size(SitePieces lined_up, std::size_t depth) {
    int common = 0, size = 0;
    const RankSite* previous = lined_up.front().site;
    for (const SitePiece& piece : lined_up) {
        if (!std::ranges::equal(previous->at.first(depth), piece.site->at.first(depth))) {
            common = std::gcd(common, size);
            size = 0;
        }
        size += static_cast<int>(piece.site->members.size());
        previous = piece.site;
    }
    return std::gcd(common, size);
}
} // namespace

DenseGrid dense_grid(const TopoManager& job) {
    std::vector<int> ranks(job.rank_count());
    std::iota(ranks.begin(), ranks.end(), 0);
    const RankSites sites(job, ranks);
    std::vector<SitePiece> pieces = sites.whole_sites();
    sites.line_up(pieces);

    int cell_size = 0;
    for (const SitePiece& piece : pieces) {
        cell_size = std::gcd(cell_size, static_cast<int>(piece.site->members.size()));
    }
    DenseGrid grid;
    std::size_t axis = 0;
    for (int depth = static_cast<int>(pieces.front().site->at.size()), below = cell_size; depth-- > 0;) {
        if (const int size = common_group_size(pieces, depth); size > below) {
            grid.extents[std::min(axis++, grid.extents.size() - 1)] *= size / below;
            below = size;
        }
    }
    grid.cell_of_rank.resize(ranks.size());
    for (int position = 0; const int rank : ranks_of(pieces, ranks)) {
        grid.cell_of_rank[rank] = position++ / cell_size;
    }
    return grid;
}
} // namespace topomgr
