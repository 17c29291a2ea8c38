#include "topomgr/groups.hpp"

#include "topomgr/detail/fail.hpp"
#include "topomgr/detail/network_shape.hpp"

#include <algorithm>
#include <bit>
#include <tuple>
#include <unordered_map>

namespace topomgr {
namespace {
/// A node with some of the ranks in question.
struct Site {
    /// On a hierarchy the highest level comes first. The last is the port.
    std::vector<int> at;
    /// Positions in the list of ranks, ascending.
    std::vector<int> members;
    int first_rank = 0;
};

/// What is cut into parts: a site, or one of its members.
struct Piece {
    const Site* site;
    int member;
};
using Pieces = std::span<Piece>;

std::vector<int> highest_level_first(const Network& network, std::vector<int> coordinates) {
    if (!is_dragonfly(network)) {
        std::reverse(coordinates.begin(), coordinates.end());
    }
    return coordinates;
}

class Sites {
public:
    Sites(const TopoManager& job, std::span<const int> ranks)
        : network_(job.allocation().network()),
          is_grid_(topomgr::is_grid(network_, job.allocation().nodes()[0])) {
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
    }

    [[nodiscard]] bool is_grid() const { return is_grid_; }

    /// In order of first mention.
    [[nodiscard]] std::vector<Piece> pieces(bool one_per_member) const {
        std::vector<Piece> result;
        for (const Site& site : sites_) {
            for (const int member : std::span(site.members).first(one_per_member ? site.members.size() : 1)) {
                result.push_back({&site, member});
            }
        }
        return result;
    }

    /// Turns each ring so that its largest unused gap lies outside the job.
    void close_gaps() {
        for (std::size_t axis = 0; is_grid_ && axis < network_.axes().size(); ++axis) {
            const int extent = network_.axes()[axis].extent;
            std::vector<int> used;
            for (const Site& site : sites_) {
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
            for (Site& site : sites_) {
                site.at[axis] = (site.at[axis] - origin + extent) % extent;
            }
        }
    }

    /// Sorts along the axis of a grid that they spread out on most, or down a hierarchy, and returns the axis
    /// that decides.
    std::size_t line_up(Pieces pieces) const {
        std::size_t longest = 0;
        double widest = 0;
        for (std::size_t axis = 0; is_grid_ && axis < network_.axes().size(); ++axis) {
            double sum = 0, squares = 0;
            for (const Piece& piece : pieces) {
                sum += piece.site->at[axis];
                squares += double(piece.site->at[axis]) * piece.site->at[axis];
            }
            if (const double spread = squares * double(pieces.size()) - sum * sum; spread > widest) {
                widest = spread;
                longest = axis;
            }
        }
        std::sort(pieces.begin(), pieces.end(), [&](const Piece& a, const Piece& b) {
            return std::tie(a.site->at[longest], a.site->at, a.site, a.member) <
                   std::tie(b.site->at[longest], b.site->at, b.site, b.member);
        });
        return longest;
    }

    /// Appends `parts` runs of the reordered pieces. They are of equal size if `exact`, and otherwise end at
    /// a nearby boundary of planes, routers or groups.
    void divide(Pieces pieces, int parts, bool exact, std::vector<Pieces>& runs) const {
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

private:
    static int highest_boundary(Pieces pieces, std::size_t axis, int ideal, int first, int last) {
        const auto badness = [&](int cut) {
            const std::vector<int>& before = pieces[cut - 1].site->at;
            const auto level =
                std::mismatch(before.begin(), before.end(), pieces[cut].site->at.begin()).first;
            return std::tuple(before[axis] == pieces[cut].site->at[axis], level - before.begin(),
                              std::abs(cut - ideal));
        };
        int best = ideal;
        for (int cut = first; cut <= last; ++cut) {
            best = badness(cut) < badness(best) ? cut : best;
        }
        return best;
    }

    const Network& network_;
    bool is_grid_;
    std::vector<Site> sites_;
};

std::vector<int> ranks_of(std::span<const Piece> whole_sites, std::span<const int> ranks) {
    std::vector<int> result;
    for (const Piece& piece : whole_sites) {
        for (const int member : piece.site->members) {
            result.push_back(ranks[member]);
        }
    }
    return result;
}

template <class Key>
void sort_by(std::vector<Piece>& pieces, const Key& key_of) {
    std::vector<std::pair<std::vector<int>, Piece>> keyed;
    keyed.reserve(pieces.size());
    for (const Piece& piece : pieces) {
        keyed.emplace_back(key_of(piece.site->at), piece);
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

/// The digits of a point's position on the curve through a cube of 2^bits, by Skilling's transposition.
std::vector<int> hilbert_key(std::vector<int> at, int bits) {
    const int port = at.back();
    at.pop_back();
    for (int bit = 1 << bits >> 1; bit > 1; bit >>= 1) {
        for (int& coordinate : at) {
            const int swapped = (at[0] ^ coordinate) & (bit - 1);
            if ((coordinate & bit) != 0) {
                at[0] ^= bit - 1;
            } else {
                at[0] ^= swapped;
                coordinate ^= swapped;
            }
        }
    }
    std::vector<int> digits;
    int parity = 0;
    for (int bit = bits - 1; bit >= 0; --bit) {
        for (const int coordinate : at) {
            digits.push_back(parity ^= coordinate >> bit & 1);
        }
    }
    digits.push_back(port);
    return digits;
}

/// Reverses stretches of the cycle while that shortens it. The bounds keep the work linear in the nodes.
void uncross(const TopoManager& job, std::vector<Piece>& cycle) {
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

/// The site with the fewest hops to its parent and its likely children, for which a sample of the run stands.
std::size_t best_root(const TopoManager& job, int parent, Pieces run, int fan_out) {
    const std::size_t sample = std::min<std::size_t>(run.size(), 16);
    const double children = std::min<double>(fan_out, run.size() - 1.0);
    std::vector<double> costs;
    for (const Piece& root : run) {
        int hops = 0;
        for (std::size_t other = 0; other < sample; ++other) {
            hops += job.hops(root.site->first_rank, run[other * run.size() / sample].site->first_rank);
        }
        costs.push_back(job.hops(parent, root.site->first_rank) + children * hops / double(sample));
    }
    return std::min_element(costs.begin(), costs.end()) - costs.begin();
}

void grow_tree(const TopoManager& job, const Sites& sites, int parent, Pieces below, int fan_out,
               std::vector<int>& parents) {
    if (below.empty()) {
        return;
    }
    std::vector<Pieces> runs;
    sites.divide(below, std::min(fan_out, static_cast<int>(below.size())), false, runs);
    for (const Pieces run : runs) {
        std::swap(run.front(), run[best_root(job, parent, run, fan_out)]);
        parents[run.front().member] = parent;
        grow_tree(job, sites, run.front().site->first_rank, run.subspan(1), fan_out, parents);
    }
}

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
    if (is_grid(network, node)) {
        fail("a {} has no groups; split by router, or into compact partitions", network.kind());
    }
    const std::vector<int> at = network.coordinates(node);
    if (is_dragonfly(network)) {
        return at.front();
    }
    int pod = 0;
    for (std::size_t axis = at.size(); axis-- > 2;) {
        pod = pod * network.axes()[axis].extent + at[axis];
    }
    return pod;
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
        fail("{} ranks make 1 to {} parts, not {}", ranks.size(), ranks.size(), parts);
    }
    Sites sites(job, ranks);
    sites.close_gaps();
    const bool whole_nodes = cut == Cut::whole_nodes && std::ssize(sites.pieces(false)) >= parts;
    std::vector<Piece> pieces = sites.pieces(!whole_nodes);
    std::vector<Pieces> runs;
    sites.divide(pieces, parts, true, runs);
    std::vector<std::vector<int>> result;
    for (const Pieces run : runs) {
        std::vector<int>& part = result.emplace_back(whole_nodes ? ranks_of(run, ranks) : std::vector<int>{});
        for (const Piece& piece : whole_nodes ? Pieces{} : run) {
            part.push_back(ranks[piece.member]);
        }
    }
    return result;
}

std::vector<int> spanning_tree(const TopoManager& job, std::span<const int> ranks, int fan_out) {
    if (fan_out < 1) {
        fail("a tree needs a fan-out of at least 1, got {}", fan_out);
    }
    Sites sites(job, ranks);
    sites.close_gaps();
    std::vector<Piece> pieces = sites.pieces(false);
    std::vector<int> parents(ranks.size(), -1);
    for (const Piece& piece : pieces) {
        const std::vector<int>& members = piece.site->members;
        for (std::size_t child = 1; child < members.size(); ++child) {
            parents[members[child]] = ranks[members[(child - 1) / fan_out]];
        }
    }
    if (fan_out > 1) {
        grow_tree(job, sites, ranks.front(), Pieces(pieces).subspan(1), fan_out, parents);
        return parents;
    }
    // A chain would recurse once per node, so it follows the ring.
    std::vector<int> heads;
    std::unordered_map<int, int> member_of;
    for (const Piece& piece : pieces) {
        heads.push_back(piece.site->first_rank);
        member_of[heads.back()] = piece.member;
    }
    const std::vector<int> chain = ring_order(job, heads);
    for (std::size_t next = 1; next < chain.size(); ++next) {
        parents[member_of[chain[next]]] = chain[next - 1];
    }
    return parents;
}

std::vector<int> ring_order(const TopoManager& job, std::span<const int> ranks) {
    Sites sites(job, ranks);
    sites.close_gaps();
    std::vector<Piece> cycle = sites.pieces(false);
    if (sites.is_grid()) {
        sort_by(cycle, snake_key);
        uncross(job, cycle);
    } else {
        sites.line_up(cycle);
    }
    const auto start =
        std::find_if(cycle.begin(), cycle.end(), [](Piece piece) { return piece.member == 0; });
    std::rotate(cycle.begin(), start, cycle.end());
    return ranks_of(cycle, ranks);
}

std::vector<int> curve_order(const TopoManager& job, std::span<const int> ranks) {
    Sites sites(job, ranks);
    sites.close_gaps();
    std::vector<Piece> pieces = sites.pieces(false);
    if (sites.is_grid()) {
        unsigned largest = 0;
        for (const Piece& piece : pieces) {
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
