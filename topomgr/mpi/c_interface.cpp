#include "topomgr/c/bridge.hpp"
#include "topomgr/mpi/detail/communicator.hpp"
#include "topomgr/mpi/reorder.hpp"
#include "topomgr/mpi/start_up.hpp"
#include "topomgr/mpi/topomgr_mpi.h"

#include <algorithm>
#include <numeric>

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

template <class Convert, class Call>
topomgr_status construct(MPI_Comm comm, int effort, MPI_Comm* reordered, topomgr_reordering* report,
                         const Convert& convert, const Call& call) {
    MapOptions options;
    const auto convert_all = [&] {
        required(reordered) = MPI_COMM_NULL;
        options = with_effort(effort);
        convert();
    };
    return together(comm, convert_all, [&] {
        const mpi::Reordered result = call(options);
        *reordered = result.comm;
        if (report != nullptr) {
            *report = {result.rank,
                       result.send_to,
                       result.moved,
                       result.before.hop_bytes,
                       result.after.hop_bytes,
                       result.before.off_node_bytes,
                       result.after.off_node_bytes};
        }
    });
}

mpi::Neighbours neighbours(int count, const int* ranks, const int* weights) {
    return {array(ranks, count), array(weights, weights == nullptr || weights == MPI_UNWEIGHTED ? 0 : count)};
}
} // namespace

topomgr_status topomgr_mpi_start_up(MPI_Comm comm, const topomgr_options* options, topomgr_job** job) {
    return create_job(job, [&] { return mpi::start_up(comm, options_or_environment(options)); });
}

topomgr_status topomgr_mpi_release(MPI_Comm comm) {
    return guarded([&] { mpi::release(comm); });
}

topomgr_status topomgr_mpi_split(MPI_Comm comm, int level, MPI_Comm* part) {
    return together(
        comm, [&] { required(part) = MPI_COMM_NULL; },
        [&] { *part = mpi::split(comm, static_cast<Level>(level)); });
}

topomgr_status topomgr_mpi_split_compact(MPI_Comm comm, int parts, MPI_Comm* part) {
    return together(
        comm, [&] { required(part) = MPI_COMM_NULL; }, [&] { *part = mpi::split_compact(comm, parts); });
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
        from = neighbours(in_degree, sources, source_weights);
        to = neighbours(out_degree, destinations, destination_weights);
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
        to = neighbours(std::accumulate(counts.begin(), counts.end(), 0), destinations, weights);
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
