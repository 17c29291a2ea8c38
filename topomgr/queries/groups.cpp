#include "topomgr/groups.hpp"

#include "topomgr/queries/rank_sites.hpp"
#include "topomgr/support/fail.hpp"
#include "topomgr/support/plural.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace topomgr {
namespace {
std::optional<int> die_or_package(const BoundNode& inside, int place, Level level) {
    const auto of_core = [&](int core) {
        const int die = inside.layout->cores[core].die;
        return level == Level::die ? die : inside.layout->dies[die].package;
    };
    const std::vector<int>& cores = inside.bindings[place].cores;
    const int first = of_core(cores.front());
    const bool is_one =
        std::all_of(cores.begin(), cores.end(), [&](int core) { return of_core(core) == first; });
    return is_one ? std::optional(first) : std::nullopt;
}

int network_group(const Network& network, NodeId node) {
    if (network.shape() == NetworkShape::grid) {
        fail("a {} has no groups; split by router, or into compact partitions", network.kind());
    }
    const std::vector<int> at = network.coordinates(node);
    if (network.shape() == NetworkShape::dragonfly) {
        return at.front();
    }
    int pod = 0;
    for (std::size_t axis = at.size(); axis-- > 2;) {
        pod = pod * network.axes()[axis].extent + at[axis];
    }
    return pod;
}

std::vector<int> equal_sizes(std::size_t total, int parts) {
    std::vector<int> sizes(parts, static_cast<int>(total / parts));
    std::fill_n(sizes.begin(), total % parts, sizes.front() + 1);
    return sizes;
}

/// `sizes` count whole sites, or else ranks.
std::vector<std::vector<int>> partitions_of(const RankSites& sites, std::span<const int> ranks,
                                            std::span<const int> sizes, bool of_whole_sites) {
    std::vector<SitePiece> pieces = of_whole_sites ? sites.whole_sites() : sites.each_member();
    sites.divide(pieces, sizes);
    std::vector<std::vector<int>> parts;
    for (SitePieces rest = pieces; const int size : sizes) {
        const SitePieces run = rest.first(size);
        rest = rest.subspan(size);
        std::vector<int>& part =
            parts.emplace_back(of_whole_sites ? ranks_of(run, ranks) : std::vector<int>{});
        for (const SitePiece& piece : of_whole_sites ? SitePieces{} : run) {
            part.push_back(ranks[piece.member]);
        }
    }
    return parts;
}
} // namespace

std::optional<int> group_of(const TopoManager& job, int rank, Level level) {
    const Allocation& allocation = job.allocation();
    const Location at = job.locate(rank);
    switch (level) {
    case Level::node:
        return at.node;
    case Level::router:
        return static_cast<int>(allocation.network().router_of(allocation.nodes()[at.node]));
    case Level::group:
        return network_group(allocation.network(), allocation.nodes()[at.node]);
    case Level::die:
    case Level::package:
        break;
    default:
        fail("there is no level {}", static_cast<int>(level));
    }
    const BoundNode* inside = allocation.inside(at.node);
    if (inside == nullptr) {
        fail("the layout of {} is not known; give --node-layout", quoted(allocation.host(at.node)));
    }
    const std::optional<int> own = die_or_package(*inside, at.place, level);
    for (const int other : own ? job.ranks_on(at.node) : std::vector<int>{}) {
        if (die_or_package(*inside, job.locate(other).place, level) == own) {
            return other;
        }
    }
    return std::nullopt;
}

std::vector<std::vector<int>> compact_partitions(const TopoManager& job, std::span<const int> ranks,
                                                 int parts, Cut cut) {
    if (parts < 1 || parts > std::ssize(ranks)) {
        fail("cannot divide {} into {}", counted(std::ssize(ranks), "rank"), counted(parts, "part"));
    }
    const RankSites sites(job, ranks);
    const std::size_t nodes = sites.whole_sites().size();
    const bool whole_nodes = cut == Cut::whole_nodes && std::cmp_greater_equal(nodes, parts);
    return partitions_of(sites, ranks, equal_sizes(whole_nodes ? nodes : ranks.size(), parts), whole_nodes);
}

std::vector<std::vector<int>> compact_partitions(const TopoManager& job, std::span<const int> ranks,
                                                 std::span<const int> sizes) {
    if (std::ranges::any_of(sizes, [](int size) { return size < 1; }) ||
        std::reduce(sizes.begin(), sizes.end(), std::int64_t{0}) != std::ssize(ranks)) {
        fail("the sizes of the parts must be at least 1, and add up to {}",
             counted(std::ssize(ranks), "rank"));
    }
    return partitions_of(RankSites(job, ranks), ranks, sizes, false);
}
} // namespace topomgr
