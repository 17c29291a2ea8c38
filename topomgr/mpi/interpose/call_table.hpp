// Takes over every call that communicates, or that makes something from a communicator. One source of a
// library includes this, after it has named its `Observer`, which has
//
//     static int watch(call, describe)              call() is MPI's own, and describe(sink) is from calls.hpp
//     static int post(call, describe)               likewise, for a call that neither sends nor waits
//     static int prepare(call, describe, request)   likewise, for a call that makes a persistent request
#pragma once
#include "topomgr/mpi/interpose/calls.hpp"
#include "topomgr/mpi/interpose/interpose.hpp"

#include <boost/preprocessor/arithmetic/inc.hpp>

namespace topomgr::interpose {
constexpr auto watched(auto description) {
    return [=](auto* next, auto... arguments) {
        return Observer::watch([&] { return next(arguments...); },
                               [&](auto& sink) { description(sink, arguments...); });
    };
}

constexpr auto posted(auto description) {
    return [=](auto* next, auto... arguments) {
        return Observer::post([&] { return next(arguments...); },
                              [&](auto& sink) { description(sink, arguments...); });
    };
}

constexpr auto prepared(auto description) {
    return [=](auto* next, auto... arguments) {
        return Observer::prepare([&] { return next(arguments...); },
                                 [&](auto& sink) { description(sink, arguments...); },
                                 std::get<sizeof...(arguments) - 1>(std::tuple(arguments...)));
    };
}
} // namespace topomgr::interpose

#define TOPOMGR_ONE(name, arity, kind, description)                                                          \
    TOPOMGR_INTERPOSE(name, arity, topomgr::interpose::kind(topomgr::interpose::calls::description))
#if MPI_VERSION >= 4
/// With its form for large counts.
#define TOPOMGR_BOTH(name, ...) TOPOMGR_ONE(name, __VA_ARGS__) TOPOMGR_ONE(name##_c, __VA_ARGS__)
#else
#define TOPOMGR_BOTH TOPOMGR_ONE
#endif
#ifdef TOPOMGR_HAS_SESSIONS
#define TOPOMGR_NEWER(DEFINE, ...) DEFINE(__VA_ARGS__)
#else
#define TOPOMGR_NEWER(...)
#endif

#define TOPOMGR_SEND(blocking, immediate)                                                                    \
    TOPOMGR_BOTH(blocking, 6, watched, send)                                                                 \
    TOPOMGR_BOTH(immediate, 7, watched, send)                                                                \
    TOPOMGR_BOTH(blocking##_init, 7, prepared, send)
#define TOPOMGR_FORMS(DEFINE, blocking, immediate, arity, description)                                       \
    DEFINE(blocking, arity, watched, description)                                                            \
    DEFINE(immediate, BOOST_PP_INC(arity), watched, description)                                             \
    TOPOMGR_NEWER(DEFINE, blocking##_init, BOOST_PP_INC(BOOST_PP_INC(arity)), prepared, description)
#define TOPOMGR_COLLECTIVE(...) TOPOMGR_FORMS(TOPOMGR_BOTH, __VA_ARGS__)
#define TOPOMGR_ACCESS(blocking, immediate, arity, description)                                              \
    TOPOMGR_BOTH(blocking, arity, watched, description)                                                      \
    TOPOMGR_BOTH(immediate, BOOST_PP_INC(arity), watched, description)

// NOLINTBEGIN(misc-definitions-in-headers): each library includes this once
// clang-format off
TOPOMGR_SEND(Send, Isend)
TOPOMGR_SEND(Bsend, Ibsend)
TOPOMGR_SEND(Ssend, Issend)
TOPOMGR_SEND(Rsend, Irsend)
TOPOMGR_BOTH(Sendrecv, 12, watched, send_and_receive)
TOPOMGR_BOTH(Sendrecv_replace, 9, watched, swap)
TOPOMGR_NEWER(TOPOMGR_BOTH, Isendrecv, 12, watched, send_and_receive)
TOPOMGR_NEWER(TOPOMGR_BOTH, Isendrecv_replace, 9, watched, swap)
TOPOMGR_NEWER(TOPOMGR_ONE, Psend_init, 9, prepared, send_parts)
TOPOMGR_NEWER(TOPOMGR_ONE, Precv_init, 9, posted, receive_parts)
TOPOMGR_BOTH(Recv, 7, watched, receive)
TOPOMGR_BOTH(Irecv, 7, posted, receive)
TOPOMGR_BOTH(Recv_init, 7, posted, receive)
TOPOMGR_ONE(Probe, 4, watched, probe)
TOPOMGR_ONE(Iprobe, 5, watched, probe)
TOPOMGR_ONE(Mprobe, 5, watched, probe)
TOPOMGR_ONE(Improbe, 6, watched, probe)

TOPOMGR_ACCESS(Put, Rput, 8, access<topomgr::interpose::Act::send>)
TOPOMGR_ACCESS(Get, Rget, 8, access<topomgr::interpose::Act::fetch>)
TOPOMGR_ACCESS(Accumulate, Raccumulate, 9, accumulate)
TOPOMGR_ACCESS(Get_accumulate, Rget_accumulate, 12, get_accumulate)
TOPOMGR_ONE(Fetch_and_op, 7, watched, fetch_and_op)
TOPOMGR_ONE(Compare_and_swap, 7, watched, compare_and_swap)

TOPOMGR_FORMS(TOPOMGR_ONE, Barrier, Ibarrier, 1, barrier)
TOPOMGR_COLLECTIVE(Bcast, Ibcast, 5, broadcast)
TOPOMGR_COLLECTIVE(Reduce, Ireduce, 7, reduce)
TOPOMGR_COLLECTIVE(Allreduce, Iallreduce, 6, allreduce)
TOPOMGR_COLLECTIVE(Reduce_scatter, Ireduce_scatter, 6, reduce_scatter)
TOPOMGR_COLLECTIVE(Reduce_scatter_block, Ireduce_scatter_block, 6, reduce_scatter)
TOPOMGR_COLLECTIVE(Scan, Iscan, 6, scan)
TOPOMGR_COLLECTIVE(Exscan, Iexscan, 6, scan)
TOPOMGR_COLLECTIVE(Gather, Igather, 8, gather)
TOPOMGR_COLLECTIVE(Gatherv, Igatherv, 9, gatherv)
TOPOMGR_COLLECTIVE(Scatter, Iscatter, 8, scatter)
TOPOMGR_COLLECTIVE(Scatterv, Iscatterv, 9, scatterv)
TOPOMGR_COLLECTIVE(Allgather, Iallgather, 7, allgather)
TOPOMGR_COLLECTIVE(Allgatherv, Iallgatherv, 8, allgatherv)
TOPOMGR_COLLECTIVE(Alltoall, Ialltoall, 7, alltoall)
TOPOMGR_COLLECTIVE(Alltoallv, Ialltoallv, 9, alltoallv)
TOPOMGR_COLLECTIVE(Alltoallw, Ialltoallw, 9, alltoallv)
TOPOMGR_COLLECTIVE(Neighbor_allgather, Ineighbor_allgather, 7, neighbours)
TOPOMGR_COLLECTIVE(Neighbor_allgatherv, Ineighbor_allgatherv, 8, neighbours_gatherv)
TOPOMGR_COLLECTIVE(Neighbor_alltoall, Ineighbor_alltoall, 7, neighbours)
TOPOMGR_COLLECTIVE(Neighbor_alltoallv, Ineighbor_alltoallv, 9, neighbours_alltoallv)
TOPOMGR_COLLECTIVE(Neighbor_alltoallw, Ineighbor_alltoallw, 9, neighbours_alltoallv)

TOPOMGR_ONE(Comm_dup, 2, watched, uses<0>)
TOPOMGR_ONE(Comm_idup, 3, watched, uses<0>)
TOPOMGR_ONE(Comm_dup_with_info, 3, watched, uses<0>)
TOPOMGR_NEWER(TOPOMGR_ONE, Comm_idup_with_info, 4, watched, uses<0>)
TOPOMGR_ONE(Comm_split, 4, watched, uses<0>)
TOPOMGR_ONE(Comm_split_type, 5, watched, uses<0>)
TOPOMGR_ONE(Comm_create, 3, watched, uses<0>)
TOPOMGR_ONE(Comm_create_group, 4, watched, uses<0>)
TOPOMGR_ONE(Comm_group, 2, posted, uses<0>)
TOPOMGR_ONE(Cart_sub, 3, watched, uses<0>)
TOPOMGR_ONE(Intercomm_create, 6, watched, uses<0>)
TOPOMGR_BOTH(Win_create, 6, watched, uses<4>)
TOPOMGR_BOTH(Win_allocate, 6, watched, uses<3>)
TOPOMGR_BOTH(Win_allocate_shared, 6, watched, uses<3>)
TOPOMGR_ONE(Win_create_dynamic, 3, watched, uses<1>)
// clang-format on
// NOLINTEND(misc-definitions-in-headers)
