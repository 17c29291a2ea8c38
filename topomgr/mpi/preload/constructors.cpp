// MPI's topology constructors, with a `reorder` that works.
#include "topomgr/io/recordings/recording_format.hpp"
#include "topomgr/mpi/detail/arguments.hpp"
#include "topomgr/mpi/interpose/interpose.hpp"
#include "topomgr/mpi/preload/misuse.hpp"
#include "topomgr/mpi/preload/settings.hpp"
#include "topomgr/mpi/start_up.hpp"

namespace topomgr::preload {
namespace {
using interpose::say;

/// Collective: the reordered communicator, unless the settings keep the ranks in their order.
template <class Convert, class Reorder>
std::optional<MPI_Comm> reordered(const char* call, MPI_Comm comm, const Convert& convert,
                                  const Reorder& reorder) {
    const Settings settings = agreed_settings(comm);
    if (settings.mode == Mode::off) {
        return std::nullopt;
    }
    mpi::collectively(comm, convert);
    MapOptions options;
    options.effort = settings.effort;
    // Programs count on the highest ranks being the ones that a smaller grid leaves out.
    options.launcher_slots_only = true;
    const TopoManager job = mpi::job_of(comm);
    mpi::Reordered result = reorder(options);
    if (mpi::rank_in(comm) == 0) {
        tell_user(settings, call, comm, job, result);
    }
    if (settings.mode == Mode::apply) {
        mpi::collectively(comm, [&] {
            if (result.moved > 0 && result.comm != MPI_COMM_NULL) {
                watch_renumbered(call, comm, result.comm, job);
            }
        });
        return result.comm;
    }
    if (result.comm != MPI_COMM_NULL) {
        TOPOMGR_MPI(MPI_Comm_free, &result.comm);
    }
    return std::nullopt;
}

/// `convert` checks this rank's arguments for `reorder`. `plain` is MPI's own constructor without reordering.
/// It also serves when ours fails, and then reports bad arguments as the program expects.
template <class Convert, class Reorder, class Plain>
int construct(const char* call, MPI_Comm comm, int wants_reorder, MPI_Comm* made, const Convert& convert,
              const Reorder& reorder, const Plain& plain) {
    if (mpi::why_unusable(comm) != nullptr) {
        return plain();
    }
    note_new_topology(comm);
    int rank = 0;
    MPI_Comm_rank(comm, &rank);
    if (wants_reorder == 0) {
        if (rank == 0 && is_verbose()) {
            say({call, " keeps the ranks in their order: the program passed reorder=0"});
        }
        return plain();
    }
    const auto convert_all = [&] {
        c::required(made);
        convert();
    };
    try {
        if (const std::optional<MPI_Comm> result = reordered(call, comm, convert_all, reorder)) {
            *made = *result;
            return MPI_SUCCESS;
        }
    } catch (const std::exception& error) {
        if (rank == 0) {
            say({call, " keeps the ranks in their order: ", error.what()});
        }
    }
    return plain();
}

/// Calls `create` on a new split of `comm`, with errors and error handlers as if on `comm` itself.
///
/// Open MPI's MPI_Dist_graph_create sends its edges with tags that the parent's non-blocking collectives
/// reach too, and can hang once a certain number of communicators have been made from that parent
/// (github.com/open-mpi/ompi/pull/13931). Our own splits count among them. A duplicate would not do, as it
/// runs the program's attribute callbacks.
template <class Create>
int create_on_fresh_communicator(MPI_Comm comm, MPI_Comm* made, const Create& create) {
    if (mpi::why_unusable(comm) != nullptr) {
        return create(comm);
    }
    MPI_Comm fresh = MPI_COMM_NULL;
    if (const int status = MPI_Comm_split(comm, 0, 0, &fresh); status != MPI_SUCCESS) {
        return status;
    }
    // A handler of the program's own expects the program's communicator. The fatal one names the call.
    const mpi::ErrorHandler handler(comm);
    MPI_Comm_set_errhandler(fresh,
                            handler == MPI_ERRORS_ARE_FATAL ? MPI_ERRORS_ARE_FATAL : MPI_ERRORS_RETURN);
    const int status = create(fresh);
    MPI_Comm_free(&fresh);
    if (status != MPI_SUCCESS) {
        MPI_Comm_call_errhandler(comm, status);
        return status;
    }
    return MPI_Comm_set_errhandler(*made, handler);
}

/// MPI takes null for the weights of no edges, and not for MPI_UNWEIGHTED.
mpi::Neighbours neighbours(int count, const int* ranks, const int* weights) {
    return mpi::neighbours(count, ranks, weights != nullptr ? weights : MPI_WEIGHTS_EMPTY);
}

constexpr auto cart = [](auto* next, MPI_Comm comm, int axes, const int* dims, const int* periods,
                         int reorder, MPI_Comm* made) {
    std::span<const int> extents, wraps;
    const auto convert = [&] {
        extents = c::array(dims, axes);
        wraps = c::array(periods, axes);
    };
    return construct(
        "MPI_Cart_create", comm, reorder, made, convert,
        [&](const MapOptions& options) { return mpi::cart_create(comm, extents, wraps, {}, options); },
        [&] { return next(comm, axes, dims, periods, 0, made); });
};

constexpr auto graph = [](auto* next, MPI_Comm comm, int count, const int* index, const int* edges,
                          int reorder, MPI_Comm* made) {
    std::span<const int> ends, targets;
    const auto convert = [&] {
        ends = c::array(index, count);
        targets = c::array(edges, ends.empty() ? 0 : ends.back());
    };
    return construct(
        "MPI_Graph_create", comm, reorder, made, convert,
        [&](const MapOptions& options) { return mpi::graph_create(comm, ends, targets, options); },
        [&] { return next(comm, count, index, edges, 0, made); });
};

constexpr auto adjacent = [](auto* next, MPI_Comm comm, int in, const int* sources, const int* in_weights,
                             int out, const int* destinations, const int* out_weights, MPI_Info info,
                             int reorder, MPI_Comm* made) {
    mpi::Neighbours from, to;
    const auto convert = [&] {
        from = neighbours(in, sources, in_weights);
        to = neighbours(out, destinations, out_weights);
    };
    return construct(
        "MPI_Dist_graph_create_adjacent", comm, reorder, made, convert,
        [&](const MapOptions& options) {
            return mpi::dist_graph_create_adjacent(comm, from, to, info, options);
        },
        [&] { return next(comm, in, sources, in_weights, out, destinations, out_weights, info, 0, made); });
};

constexpr auto distributed = [](auto* next, MPI_Comm comm, int count, const int* sources, const int* degrees,
                                const int* destinations, const int* weights, MPI_Info info, int reorder,
                                MPI_Comm* made) {
    std::span<const int> from, counts;
    mpi::Neighbours to;
    const auto convert = [&] {
        from = c::array(sources, count);
        counts = c::array(degrees, count);
        to = neighbours(mpi::total_of(counts), destinations, weights);
    };
    const auto plain = [&](MPI_Comm parent) {
        return next(parent, count, sources, degrees, destinations, weights, info, 0, made);
    };
    return construct(
        "MPI_Dist_graph_create", comm, reorder, made, convert,
        [&](const MapOptions& options) {
            return mpi::dist_graph_create(comm, from, counts, to, info, options);
        },
        [&] { return create_on_fresh_communicator(comm, made, plain); });
};

constexpr auto init = [](auto* next, auto... arguments) {
    interpose::require_own_mpi();
    if (!interpose::setting(recording_format::folder_variable).empty() &&
        dlopen("libtopomgr-record.so.1", RTLD_LAZY | RTLD_NOLOAD) == nullptr) {
        interpose::say_once({"nothing is recorded, since ", recording_format::folder_variable,
                             " needs libtopomgr-record.so"});
    }
    return next(arguments...);
};
} // namespace
} // namespace topomgr::preload

// clang-format off
TOPOMGR_INTERPOSE(Cart_create, 6, topomgr::preload::cart)
TOPOMGR_INTERPOSE(Graph_create, 6, topomgr::preload::graph)
TOPOMGR_INTERPOSE(Dist_graph_create_adjacent, 10, topomgr::preload::adjacent)
TOPOMGR_INTERPOSE(Dist_graph_create, 9, topomgr::preload::distributed)
TOPOMGR_INTERPOSE(Init, 2, topomgr::preload::init)
TOPOMGR_INTERPOSE(Init_thread, 4, topomgr::preload::init)
#ifdef TOPOMGR_HAS_SESSIONS
TOPOMGR_INTERPOSE(Session_init, 3, topomgr::preload::init)
#endif
// clang-format on
