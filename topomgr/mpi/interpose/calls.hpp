#pragma once
#include "topomgr/io/recordings/recording_format.hpp"

#include <mpi.h>

#include <numeric>
#include <tuple>
#include <type_traits>
#include <vector>

/// What each of MPI's calls sends. A description takes a sink and then the call's own arguments, and reads
/// only those that MPI reads on this rank. A sink has:
///
///     uses(channel)                              the call works on it
///     names(channel, peer)                       the program has picked this peer by its number
///     moves(channel, act, peer, count, type)     data goes to the peer, or is fetched from it
///     joins(comm, act, root, count, type)        a collective call, whose size is as in Collective
///
/// A peer may be MPI_PROC_NULL or MPI_ANY_SOURCE.
namespace topomgr::interpose {
using recording_format::Act;

/// What a peer is a rank of. MPICH's handles are all integers, so their types cannot tell the two apart.
struct Channel {
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Win window = MPI_WIN_NULL;

    bool operator==(const Channel&) const = default;
};

/// A communicator, as one of its ranks sees it.
struct Shape {
    explicit Shape(MPI_Comm comm) {
        PMPI_Comm_rank(comm, &rank);
        PMPI_Comm_size(comm, &size);
        PMPI_Comm_test_inter(comm, &is_inter);
        peers = size;
        if (is_inter != 0) {
            PMPI_Comm_remote_size(comm, &peers);
        }
    }

    /// Whether this rank sends to or receives from the root of a call.
    [[nodiscard]] bool faces(int root) const { return root >= 0 && (is_inter != 0 || root != rank); }

    int rank = 0;
    int size = 0;
    int peers = 0;
    int is_inter = 0;
};

/// Those that a neighbourhood collective sends to, in the order of its blocks.
inline std::vector<int> destinations_in(MPI_Comm comm) {
    int topology = MPI_UNDEFINED;
    int count = 0;
    std::vector<int> ranks;
    PMPI_Topo_test(comm, &topology);
    if (topology == MPI_CART) {
        PMPI_Cartdim_get(comm, &count);
        ranks.resize(std::size_t{2} * count);
        for (std::size_t side = 0; side < ranks.size(); side += 2) {
            PMPI_Cart_shift(comm, int(side / 2), 1, &ranks[side], &ranks[side + 1]);
        }
    } else if (topology == MPI_GRAPH) {
        const int rank = Shape(comm).rank;
        PMPI_Graph_neighbors_count(comm, rank, &count);
        ranks.resize(count + 1);
        PMPI_Graph_neighbors(comm, rank, count, ranks.data());
        ranks.pop_back();
    } else if (topology == MPI_DIST_GRAPH) {
        int sources = 0;
        int is_weighted = 0;
        PMPI_Dist_graph_neighbors_count(comm, &sources, &count, &is_weighted);
        std::vector<int> unwanted(sources + count + 1);
        ranks.resize(count + 1);
        PMPI_Dist_graph_neighbors(comm, sources, unwanted.data(), unwanted.data(), count, ranks.data(),
                                  unwanted.data());
        ranks.pop_back();
    }
    return ranks;
}

/// An argument that is one for all peers, or else an array with one for each.
template <class One, class Given>
One for_peer(Given given, int peer) {
    if constexpr (std::is_convertible_v<Given, One>) {
        return given;
    } else {
        return given[peer];
    }
}

template <class Counts>
MPI_Count total_of(Counts counts, int peers) {
    if constexpr (std::is_pointer_v<Counts>) {
        return std::accumulate(counts, counts + peers, MPI_Count{0});
    } else {
        return MPI_Count{counts} * peers;
    }
}

namespace calls {
inline void transfer(auto& sink, Channel channel, Act act, int peer, MPI_Count count, MPI_Datatype type) {
    sink.names(channel, peer);
    sink.moves(channel, act, peer, count, type);
}

/// For a call whose argument at this position is a communicator.
template <int position>
inline constexpr auto uses =
    [](auto& sink, auto... arguments) { sink.uses({std::get<position>(std::tuple(arguments...))}); };

inline constexpr auto send = [](auto& sink, auto*, MPI_Count count, MPI_Datatype type, int to, int,
                                MPI_Comm comm,
                                auto...) { transfer(sink, {comm}, Act::send, to, count, type); };
inline constexpr auto send_parts = [](auto& sink, auto* data, int parts, MPI_Count count, auto... rest) {
    send(sink, data, parts * count, rest...);
};
inline constexpr auto probe = [](auto& sink, int from, int, MPI_Comm comm, auto...) {
    sink.names({comm}, from);
};
inline constexpr auto receive = [](auto& sink, auto*, auto, auto, auto... rest) { probe(sink, rest...); };
inline constexpr auto receive_parts = [](auto& sink, auto* data, int, auto... rest) {
    receive(sink, data, rest...);
};
inline constexpr auto swap = [](auto& sink, auto*, MPI_Count count, MPI_Datatype type, int to, int, int from,
                                int, MPI_Comm comm, auto) {
    transfer(sink, {comm}, Act::send, to, count, type);
    sink.names({comm}, from);
};
inline constexpr auto send_and_receive = [](auto& sink, auto* data, auto count, auto type, int to, int tag,
                                            auto*, auto, auto, auto... rest) {
    swap(sink, data, count, type, to, tag, rest...);
};

template <Act act>
inline constexpr auto access = [](auto& sink, auto*, MPI_Count count, MPI_Datatype type, int peer, auto, auto,
                                  auto, MPI_Win window,
                                  auto...) { transfer(sink, {.window = window}, act, peer, count, type); };
inline constexpr auto accumulate = [](auto& sink, auto*, MPI_Count count, MPI_Datatype type, int peer, auto,
                                      auto, auto, auto, MPI_Win window, auto...) {
    transfer(sink, {.window = window}, Act::send, peer, count, type);
};
inline void update(auto& sink, MPI_Win window, int peer, MPI_Count sent, MPI_Count fetched,
                   MPI_Datatype type) {
    if (sent > 0) {
        sink.moves({.window = window}, Act::send, peer, sent, type);
    }
    transfer(sink, {.window = window}, Act::fetch, peer, fetched, type);
}
inline constexpr auto get_accumulate = [](auto& sink, auto*, auto, auto, auto*, auto, auto, int peer, auto,
                                          MPI_Count count, MPI_Datatype type, MPI_Op operation,
                                          MPI_Win window, auto...) {
    update(sink, window, peer, operation == MPI_NO_OP ? 0 : count, count, type);
};
inline constexpr auto fetch_and_op = [](auto& sink, auto*, auto*, MPI_Datatype type, int peer, auto,
                                        MPI_Op operation, MPI_Win window) {
    update(sink, window, peer, operation == MPI_NO_OP ? 0 : 1, 1, type);
};
inline constexpr auto compare_and_swap = [](auto& sink, auto*, auto*, auto*, MPI_Datatype type, int peer,
                                            auto, MPI_Win window) { update(sink, window, peer, 2, 1, type); };

inline constexpr auto barrier = [](auto& sink, MPI_Comm comm, auto...) {
    sink.joins(comm, Act::allreduce, 0, 0, MPI_BYTE);
};
inline constexpr auto broadcast = [](auto& sink, auto*, MPI_Count count, MPI_Datatype type, int root,
                                     MPI_Comm comm,
                                     auto...) { sink.joins(comm, Act::broadcast, root, count, type); };
inline constexpr auto reduce = [](auto& sink, auto*, auto*, MPI_Count count, MPI_Datatype type, auto,
                                  int root, MPI_Comm comm,
                                  auto...) { sink.joins(comm, Act::reduce, root, count, type); };
inline constexpr auto allreduce = [](auto& sink, auto*, auto*, MPI_Count count, MPI_Datatype type, auto,
                                     MPI_Comm comm,
                                     auto...) { sink.joins(comm, Act::allreduce, 0, count, type); };
inline constexpr auto reduce_scatter = [](auto& sink, auto*, auto*, auto counts, MPI_Datatype type, auto,
                                          MPI_Comm comm, auto...) {
    sink.joins(comm, Act::reduce_scatter, 0, total_of(counts, Shape(comm).size), type);
};
inline constexpr auto allgather = [](auto& sink, auto*, auto, auto, auto*, auto counts, MPI_Datatype type,
                                     MPI_Comm comm, auto...) {
    sink.joins(comm, Act::allgather, 0, total_of(counts, Shape(comm).peers), type);
};
inline constexpr auto allgatherv = [](auto& sink, auto* data, auto count, auto type, auto* all, auto counts,
                                      auto, auto... rest) {
    allgather(sink, data, count, type, all, counts, rest...);
};
inline constexpr auto alltoall = [](auto& sink, auto*, auto, auto, auto*, MPI_Count count, MPI_Datatype type,
                                    MPI_Comm comm,
                                    auto...) { sink.joins(comm, Act::alltoall, 0, count, type); };
/// By what is received, which is stated even for MPI_IN_PLACE.
inline constexpr auto alltoallv = [](auto& sink, auto*, auto, auto, auto, auto*, auto counts, auto,
                                     auto types, MPI_Comm comm, auto...) {
    sink.uses({comm});
    for (int peer = 0, peers = Shape(comm).peers; peer < peers; ++peer) {
        if (counts[peer] > 0) {
            transfer(sink, {comm}, Act::fetch, peer, counts[peer], for_peer<MPI_Datatype>(types, peer));
        }
    }
};
/// As a chain.
inline constexpr auto scan = [](auto& sink, auto*, auto*, MPI_Count count, MPI_Datatype type, auto,
                                MPI_Comm comm, auto...) {
    const Shape shape(comm);
    sink.moves({comm}, Act::send, shape.rank + 1 < shape.size ? shape.rank + 1 : MPI_PROC_NULL, count, type);
};

/// The other end keeps count, so that a root's memory does not grow with the job.
inline void with_root(auto& sink, MPI_Comm comm, Act act, int root, MPI_Count count, MPI_Datatype type) {
    sink.moves({comm}, act, Shape(comm).faces(root) ? root : MPI_PROC_NULL, count, type);
}
inline constexpr auto gather = [](auto& sink, auto*, MPI_Count count, MPI_Datatype type, auto*, auto, auto,
                                  int root, MPI_Comm comm,
                                  auto...) { with_root(sink, comm, Act::send, root, count, type); };
inline constexpr auto gatherv = [](auto& sink, auto* data, auto count, auto type, auto* all, auto,
                                   auto... rest) { gather(sink, data, count, type, all, rest...); };
inline constexpr auto scatter = [](auto& sink, auto*, auto, auto, auto*, MPI_Count count, MPI_Datatype type,
                                   int root, MPI_Comm comm,
                                   auto...) { with_root(sink, comm, Act::fetch, root, count, type); };
inline constexpr auto scatterv = [](auto& sink, auto* data, auto, auto... rest) {
    scatter(sink, data, rest...);
};

inline void to_neighbours(auto& sink, MPI_Comm comm, auto counts, auto types) {
    sink.uses({comm});
    const std::vector<int> peers = destinations_in(comm);
    for (int index = 0; index < std::ssize(peers); ++index) {
        if (const auto count = for_peer<MPI_Count>(counts, index); count > 0) {
            sink.moves({comm}, Act::send, peers[index], count, for_peer<MPI_Datatype>(types, index));
        }
    }
}
inline constexpr auto neighbours = [](auto& sink, auto*, auto count, auto type, auto*, auto, auto,
                                      MPI_Comm comm, auto...) { to_neighbours(sink, comm, count, type); };
inline constexpr auto neighbours_gatherv = [](auto& sink, auto*, auto count, auto type, auto*, auto, auto,
                                              auto, MPI_Comm comm,
                                              auto...) { to_neighbours(sink, comm, count, type); };
inline constexpr auto neighbours_alltoallv = [](auto& sink, auto*, auto counts, auto, auto types, auto*, auto,
                                                auto, auto, MPI_Comm comm,
                                                auto...) { to_neighbours(sink, comm, counts, types); };
} // namespace calls
} // namespace topomgr::interpose
