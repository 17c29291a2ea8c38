#include "topomgr/mpi/reorder.hpp"

#include "mappers/renumbering/renumbering.hpp"
#include "topomgr/mpi/detail/communicator.hpp"
#include "topomgr/mpi/detail/team_mapping.hpp"
#include "topomgr/mpi/start_up.hpp"
#include "topomgr/stencil.hpp"
#include "topomgr/traffic/stencil_axes.hpp"

#include <algorithm>
#include <array>

namespace topomgr::mpi {
namespace {
void require(bool holds, const char* otherwise) {
    if (!holds) {
        throw InputError(otherwise);
    }
}

/// Collective, and cheaper than gathering what each rank passed.
template <class Value>
void require_same_everywhere(MPI_Comm comm, std::span<const Value> own, const char* otherwise) {
    std::vector<Value> first;
    collectively(comm, [&] { first.assign(own.begin(), own.end()); });
    broadcast(comm, 0, first);
    collectively(comm, [&] { require(std::ranges::equal(own, first), otherwise); });
}

void require_valid(std::span<const Edge> sends, int ranks) {
    for (const Edge& send : sends) {
        if (std::min(send.from, send.to) < 0 || std::max(send.from, send.to) >= ranks || send.weight < 0) {
            throw InputError("it passed an edge from " + std::to_string(send.from) + " to " +
                             std::to_string(send.to) + " of weight " + std::to_string(send.weight) +
                             ", but ranks run from 0 to " + std::to_string(ranks - 1) +
                             " and no weight is negative");
        }
    }
}

std::span<const int> weights_of(const Neighbours& list) {
    return list.weights.value_or(std::span<const int>());
}

std::int64_t weight_of(const Neighbours& list, std::size_t index) {
    return weights_of(list).empty() ? 1 : weights_of(list)[index];
}

/// Collective. MPI wants a graph weighted on all ranks or on none. Lists without edges decide only where
/// there are no others.
bool is_weighted(MPI_Comm comm, std::initializer_list<Neighbours> lists) {
    enum Evidence { none, empty_weights, unweighted_edges, weights };
    int evidence = none;
    for (const Neighbours& list : lists) {
        evidence = std::max<int>(evidence, !weights_of(list).empty() ? weights
                                           : !list.ranks.empty()     ? unweighted_edges
                                           : list.weights            ? empty_weights
                                                                     : none);
    }
    TOPOMGR_MPI(MPI_Allreduce, MPI_IN_PLACE, &evidence, 1, MPI_INT, MPI_MAX, comm);
    collectively(comm, [&] {
        for (const Neighbours& list : lists) {
            as_count(std::ssize(list.ranks));
            require(evidence != weights || weights_of(list).size() == list.ranks.size(),
                    "expected one weight per edge on every rank, or none at all");
        }
    });
    return evidence == weights || evidence == empty_weights;
}

const int* weights_for_mpi(std::span<const int> weights, bool weighted) {
    return !weighted ? MPI_UNWEIGHTED : weights.empty() ? MPI_WEIGHTS_EMPTY : weights.data();
}

/// The edges from `rank` to each of its neighbours.
std::vector<Edge> edges_to(const Neighbours& list, int rank) {
    std::vector<Edge> edges;
    for (std::size_t index = 0; index < list.ranks.size(); ++index) {
        if (list.ranks[index] != MPI_PROC_NULL) {
            edges.push_back({rank, list.ranks[index], weight_of(list, index)});
        }
    }
    return edges;
}

Reordered map_sends(MPI_Comm comm, std::span<const Edge> sends, const MapOptions& options) {
    const int ranks = size_of(comm);
    collectively(comm, [&] { require_valid(sends, ranks); });
    const auto make_graph = [&](std::span<const Edge> all) { return TaskGraph::from_sends(ranks, all); };
    return map_as_team(comm, sends, std::cref(make_graph), options);
}

/// A rank's sources, their weights, its destinations and their weights.
using AdjacentLists = std::array<std::vector<int>, 4>;

/// Gives the lists to the process that takes the caller's old rank, and returns those of the caller's new
/// rank.
AdjacentLists hand_over(MPI_Comm renumbered, int old_rank, const std::array<std::span<const int>, 4>& lists) {
    std::array<int, 4> lengths{}, incoming{};
    std::ranges::transform(lists, lengths.begin(), [](auto list) { return as_count(std::ssize(list)); });
    // Only one process sends to this one, and its new rank is not yet known here.
    MPI_Status giver;
    TOPOMGR_MPI(MPI_Sendrecv, lengths.data(), 4, MPI_INT, old_rank, 0, incoming.data(), 4, MPI_INT,
                MPI_ANY_SOURCE, 0, renumbered, &giver);
    AdjacentLists received;
    collectively(renumbered, [&] {
        std::ranges::transform(incoming, received.begin(),
                               [](int length) { return std::vector<int>(length); });
    });
    for (std::size_t list = 0; list < lists.size(); ++list) {
        TOPOMGR_MPI(MPI_Sendrecv, lists[list].data(), lengths[list], MPI_INT, old_rank, 1,
                    received[list].data(), incoming[list], MPI_INT, giver.MPI_SOURCE, 1, renumbered,
                    MPI_STATUS_IGNORE);
    }
    return received;
}

/// Collective: the far ends and weights of the edges whose `near` end is the caller. Rank 0 has all edges.
std::array<std::vector<int>, 2> deal_edges(MPI_Comm comm, std::vector<Edge>& all, int Edge::*near,
                                           int Edge::*far) {
    std::vector<int> counts;
    collectively(comm, [&] {
        std::ranges::stable_sort(all, {}, near);
        counts.resize(rank_in(comm) == 0 ? size_of(comm) : 0);
        for (const Edge& edge : all) {
            ++counts[edge.*near];
        }
    });
    const std::vector<Edge> own = scatter<Edge>(comm, all, counts);
    std::array<std::vector<int>, 2> lists;
    collectively(comm, [&] {
        for (const Edge& edge : own) {
            lists[0].push_back(edge.*far);
            lists[1].push_back(static_cast<int>(edge.weight));
        }
    });
    return lists;
}

MPI_Comm create_adjacent(MPI_Comm comm, const AdjacentLists& lists, bool weighted, MPI_Info info) {
    const auto& [from, from_weights, to, to_weights] = lists;
    MPI_Comm graph = MPI_COMM_NULL;
    TOPOMGR_MPI(MPI_Dist_graph_create_adjacent, comm, static_cast<int>(from.size()), from.data(),
                weights_for_mpi(from_weights, weighted), static_cast<int>(to.size()), to.data(),
                weights_for_mpi(to_weights, weighted), info, 0, &graph);
    return graph;
}
} // namespace

Reordered cart_create(MPI_Comm comm, std::span<const int> dims, std::span<const int> periods,
                      std::span<const std::int64_t> weights, const MapOptions& options) {
    require_usable(comm);
    std::vector<StencilAxis> axes;
    std::vector<std::int64_t> description;
    collectively(comm, [&] {
        require(periods.size() == dims.size() && (weights.empty() || weights.size() == dims.size()),
                "expected one period for each axis, and one weight or none");
        std::int64_t tasks = 1;
        for (std::size_t axis = 0; axis < dims.size(); ++axis) {
            axes.push_back({dims[axis], periods[axis] != 0, weights.empty() ? 1 : weights[axis]});
            description.insert(description.end(), {dims[axis], axes.back().periodic, axes.back().weight});
            tasks *= dims[axis];
            if (tasks < 1 || tasks > size_of(comm)) {
                throw InputError("the grid must have from 1 to " + std::to_string(size_of(comm)) +
                                 " ranks, as the communicator has");
            }
        }
    });
    require_same_everywhere<std::int64_t>(comm, description,
                                          "its dimensions, periods or weights differ from those of rank 0");
    const auto make_graph = [&](std::span<const Edge>) { return make_stencil(axes); };
    Reordered result = map_as_team(comm, {}, std::cref(make_graph), options);
    TOPOMGR_MPI(MPI_Cart_create, Split(comm, 0, result.rank), static_cast<int>(dims.size()), dims.data(),
                periods.data(), 0, &result.comm);
    return result;
}

Reordered dist_graph_create_adjacent(MPI_Comm comm, Neighbours sources, Neighbours destinations,
                                     MPI_Info info, const MapOptions& options) {
    require_usable(comm);
    const int rank = rank_in(comm);
    const bool weighted = is_weighted(comm, {sources, destinations});
    std::vector<Edge> sends;
    collectively(comm, [&] {
        std::vector<Edge> receives = edges_to(sources, rank);
        for (Edge& receive : receives) {
            std::swap(receive.from, receive.to);
        }
        require_valid(receives, size_of(comm));
        sends = edges_to(destinations, rank);
    });
    Reordered result = map_sends(comm, sends, options);

    const Split renumbered(comm, 0, result.rank);
    const AdjacentLists lists = hand_over(
        renumbered, rank, {sources.ranks, weights_of(sources), destinations.ranks, weights_of(destinations)});
    result.comm = create_adjacent(renumbered, lists, weighted, info);
    return result;
}

Reordered dist_graph_create(MPI_Comm comm, std::span<const int> sources, std::span<const int> degrees,
                            Neighbours destinations, MPI_Info info, const MapOptions& options) {
    require_usable(comm);
    const bool weighted = is_weighted(comm, {destinations});
    std::vector<Edge> sends;
    collectively(comm, [&] {
        const char* const mismatch =
            "expected one degree for each source, adding up to the number of destinations";
        require(degrees.size() == sources.size(), mismatch);
        for (std::size_t source = 0; source < sources.size(); ++source) {
            require(degrees[source] >= 0 && sends.size() + degrees[source] <= destinations.ranks.size(),
                    mismatch);
            for (int edge = 0; edge < degrees[source]; ++edge) {
                sends.push_back({sources[source], destinations.ranks[sends.size()],
                                 weight_of(destinations, sends.size())});
            }
        }
        require(sends.size() == destinations.ranks.size(), mismatch);
    });
    Reordered result = map_sends(comm, sends, options);

    // MPI_Dist_graph_create itself is not safe. Open MPI's can hang, and MPICH's invents edges where a rank's
    // neighbours are described both on its node and elsewhere, as they are once the ranks are well placed.
    const Split renumbered(comm, 0, result.rank);
    std::vector<Edge> all = gather<Edge>(renumbered, sends);
    auto [from, from_weights] = deal_edges(renumbered, all, &Edge::to, &Edge::from);
    auto [to, to_weights] = deal_edges(renumbered, all, &Edge::from, &Edge::to);
    result.comm = create_adjacent(
        renumbered, {std::move(from), std::move(from_weights), std::move(to), std::move(to_weights)},
        weighted, info);
    return result;
}

Reordered graph_create(MPI_Comm comm, std::span<const int> index, std::span<const int> edges,
                       const MapOptions& options) {
    require_usable(comm);
    require_same_everywhere(comm, index, "its indices differ from those of rank 0");
    require_same_everywhere(comm, edges, "its edges differ from those of rank 0");
    const int tasks = static_cast<int>(index.size());
    const auto make_graph = [&](std::span<const Edge>) {
        require(tasks == 0 ? edges.empty()
                           : index.front() >= 0 && std::ranges::is_sorted(index) &&
                                 index.back() == std::ssize(edges),
                "expected indices that ascend to the number of edges");
        std::vector<Edge> sends;
        for (int task = 0; task < tasks; ++task) {
            while (std::ssize(sends) < index[task]) {
                sends.push_back({task, edges[sends.size()]});
            }
        }
        // MPI allows an empty graph, which leaves out every process.
        return TaskGraph::from_sends(std::max(tasks, 1), sends);
    };
    Reordered result = map_as_team(comm, {}, std::cref(make_graph), options);
    TOPOMGR_MPI(MPI_Graph_create, Split(comm, 0, result.rank), tasks, index.data(), edges.data(), 0,
                &result.comm);
    return result;
}

Reordered reorder(MPI_Comm comm, std::span<const Edge> sends, const MapOptions& options) {
    require_usable(comm);
    Reordered result = map_sends(comm, sends, options);
    result.comm = Split(comm, 0, result.rank).release();
    return result;
}

std::vector<int> dims_create(MPI_Comm comm, std::span<const DomainAxis> axes) {
    const TopoManager job = job_of(comm);
    std::vector<int> dims;
    collectively(comm, [&] {
        if (rank_in(comm) == 0) {
            dims = choose_grid(axes, job.allocation());
        }
    });
    broadcast(comm, 0, dims);
    return dims;
}
} // namespace topomgr::mpi
