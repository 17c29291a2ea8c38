#include "topomgr/mpi/detail/arguments.hpp"
#include "topomgr/mpi/detail/communicator.hpp"
#include "topomgr/mpi/reorder.hpp"
#include "topomgr/mpi/start_up.hpp"
#include "topomgr/mpi/topomgr_mpi.h"

#include <algorithm>
#include <memory>
#include <type_traits>

using namespace topomgr;
using namespace topomgr::c;

namespace {
/// Runs `convert` so that one rank's bad argument fails on all, and then the collective `call`.
template <class Convert, class Call>
topomgr_status together(MPI_Comm comm, const Convert& convert, const Call& call) {
    return guarded([&] {
        mpi::require_usable(comm);
        mpi::collectively(comm, convert);
        call();
    });
}

/// The same, for a call that makes a handle. `*result` is `none` if it fails.
template <class Handle, class Convert, class Call>
topomgr_status give(MPI_Comm comm, Handle* result, std::type_identity_t<Handle> none, const Convert& convert,
                    const Call& call) {
    if (result != nullptr) {
        *result = none;
    }
    const auto convert_all = [&] {
        required(result);
        convert();
    };
    return together(comm, convert_all, [&] { *result = call(); });
}

template <class Convert, class Call>
topomgr_status construct(MPI_Comm comm, int effort, MPI_Comm* reordered, topomgr_reordering* report,
                         const Convert& convert, const Call& call) {
    MapOptions options;
    const auto convert_all = [&] {
        options = with_effort(effort);
        convert();
    };
    return give(comm, reordered, MPI_COMM_NULL, convert_all, [&] {
        const mpi::Reordered result = call(options);
        if (report != nullptr) {
            *report = {result.rank,
                       result.send_to,
                       result.moved,
                       result.before.hop_bytes,
                       result.after.hop_bytes,
                       result.before.off_node_bytes,
                       result.after.off_node_bytes};
        }
        return result.comm;
    });
}
} // namespace

topomgr_status topomgr_mpi_start_up(MPI_Comm comm, const topomgr_options* options, topomgr_job** job) {
    JobOptions given;
    const auto convert = [&] { given = options_or_environment(options); };
    return give(comm, job, nullptr, convert, [&] {
        const TopoManager live = mpi::start_up(comm, given);
        std::unique_ptr<topomgr_job> handle;
        mpi::collectively(comm, [&] { handle = std::make_unique<topomgr_job>(topomgr_job{live, given}); });
        return handle.release();
    });
}

topomgr_status topomgr_mpi_release(MPI_Comm comm) {
    return guarded([&] { mpi::release(comm); });
}

topomgr_status topomgr_mpi_split(MPI_Comm comm, int level, MPI_Comm* part) {
    return give(
        comm, part, MPI_COMM_NULL, [] {}, [&] { return mpi::split(comm, static_cast<Level>(level)); });
}

topomgr_status topomgr_mpi_split_compact(MPI_Comm comm, int parts, MPI_Comm* part) {
    return give(
        comm, part, MPI_COMM_NULL, [] {}, [&] { return mpi::split_compact(comm, parts); });
}

topomgr_status topomgr_mpi_dims_create(MPI_Comm comm, int axes, const double* weights, const int* periods,
                                       int* dims) {
    std::vector<DomainAxis> domain;
    const auto convert = [&] {
        for (const int ranks : array(dims, axes)) {
            const std::size_t axis = domain.size();
            domain.push_back(
                {ranks, weights != nullptr ? weights[axis] : 1, periods == nullptr || periods[axis] != 0});
        }
    };
    return together(comm, convert, [&] {
        const std::vector<int> chosen = mpi::dims_create(comm, domain);
        std::copy_n(chosen.begin(), std::min(chosen.size(), domain.size()), dims);
    });
}

topomgr_status topomgr_mpi_cart_create(MPI_Comm comm, int axes, const int* dims, const int* periods,
                                       const int64_t* weights, int effort, MPI_Comm* reordered,
                                       topomgr_reordering* report) {
    std::span<const int> extents, wraps;
    const auto convert = [&] {
        extents = array(dims, axes);
        wraps = array(periods, axes);
    };
    return construct(comm, effort, reordered, report, convert, [&](const MapOptions& options) {
        return mpi::cart_create(comm, extents, wraps, array(weights, weights != nullptr ? axes : 0), options);
    });
}

topomgr_status topomgr_mpi_dist_graph_create_adjacent(MPI_Comm comm, int in_degree, const int* sources,
                                                      const int* source_weights, int out_degree,
                                                      const int* destinations, const int* destination_weights,
                                                      MPI_Info info, int effort, MPI_Comm* reordered,
                                                      topomgr_reordering* report) {
    mpi::Neighbours from, to;
    const auto convert = [&] {
        from = mpi::neighbours(in_degree, sources, source_weights);
        to = mpi::neighbours(out_degree, destinations, destination_weights);
    };
    return construct(comm, effort, reordered, report, convert, [&](const MapOptions& options) {
        return mpi::dist_graph_create_adjacent(comm, from, to, info, options);
    });
}

topomgr_status topomgr_mpi_dist_graph_create(MPI_Comm comm, int count, const int* sources, const int* degrees,
                                             const int* destinations, const int* weights, MPI_Info info,
                                             int effort, MPI_Comm* reordered, topomgr_reordering* report) {
    std::span<const int> from, counts;
    mpi::Neighbours to;
    const auto convert = [&] {
        from = array(sources, count);
        counts = array(degrees, count);
        to = mpi::neighbours(mpi::total_of(counts), destinations, weights);
    };
    return construct(comm, effort, reordered, report, convert, [&](const MapOptions& options) {
        return mpi::dist_graph_create(comm, from, counts, to, info, options);
    });
}

topomgr_status topomgr_mpi_reorder(MPI_Comm comm, int count, const int* destinations, const int64_t* bytes,
                                   int effort, MPI_Comm* reordered, topomgr_reordering* report) {
    std::vector<Edge> sends;
    const auto convert = [&] {
        for (const int destination : array(destinations, count)) {
            sends.push_back({mpi::rank_in(comm), destination, array(bytes, count)[sends.size()]});
        }
    };
    return construct(comm, effort, reordered, report, convert,
                     [&](const MapOptions& options) { return mpi::reorder(comm, sends, options); });
}
