// The C calls with Fortran's integer handles, for topomgr/fortran/topomgr_mpi.f90.
#include "topomgr/mpi/detail/communicator.hpp"
#include "topomgr/mpi/topomgr_mpi.h"

namespace {
// Open MPI ends a program that converts a handle while MPI is not running. These let the call refuse instead.
MPI_Comm to_comm(MPI_Fint handle) {
    return topomgr::mpi::world_is_running() ? MPI_Comm_f2c(handle) : MPI_COMM_NULL;
}

MPI_Info to_info(MPI_Fint handle) {
    return topomgr::mpi::world_is_running() ? MPI_Info_f2c(handle) : MPI_INFO_NULL;
}

template <class Call>
topomgr_status giving(MPI_Fint* handle, const Call& call) {
    MPI_Comm comm = MPI_COMM_NULL;
    const topomgr_status status = call(handle != nullptr ? &comm : nullptr);
    if (handle != nullptr && topomgr::mpi::world_is_running()) {
        *handle = MPI_Comm_c2f(comm);
    }
    return status;
}
} // namespace

extern "C" {
TOPOMGR_API topomgr_status topomgr_mpi_start_up_f(MPI_Fint comm, const topomgr_options* options,
                                                  topomgr_job** job) {
    return topomgr_mpi_start_up(to_comm(comm), options, job);
}

TOPOMGR_API topomgr_status topomgr_mpi_release_f(MPI_Fint comm) {
    return topomgr_mpi_release(to_comm(comm));
}

TOPOMGR_API topomgr_status topomgr_mpi_split_f(MPI_Fint comm, int level, MPI_Fint* part) {
    return giving(part, [&](MPI_Comm* out) { return topomgr_mpi_split(to_comm(comm), level, out); });
}

TOPOMGR_API topomgr_status topomgr_mpi_split_compact_f(MPI_Fint comm, int parts, MPI_Fint* part) {
    return giving(part, [&](MPI_Comm* out) { return topomgr_mpi_split_compact(to_comm(comm), parts, out); });
}

TOPOMGR_API topomgr_status topomgr_mpi_dims_create_f(MPI_Fint comm, int axes, const double* weights,
                                                     const int* periods, int* dims) {
    return topomgr_mpi_dims_create(to_comm(comm), axes, weights, periods, dims);
}

TOPOMGR_API topomgr_status topomgr_mpi_cart_create_f(MPI_Fint comm, int axes, const int* dims,
                                                     const int* periods, const int64_t* weights, int effort,
                                                     MPI_Fint* reordered, topomgr_reordering* report) {
    return giving(reordered, [&](MPI_Comm* out) {
        return topomgr_mpi_cart_create(to_comm(comm), axes, dims, periods, weights, effort, out, report);
    });
}

TOPOMGR_API topomgr_status topomgr_mpi_dist_graph_create_adjacent_f(
    MPI_Fint comm, int in_degree, const int* sources, const int* source_weights, int out_degree,
    const int* destinations, const int* destination_weights, MPI_Fint info, int effort, MPI_Fint* reordered,
    topomgr_reordering* report) {
    return giving(reordered, [&](MPI_Comm* out) {
        return topomgr_mpi_dist_graph_create_adjacent(to_comm(comm), in_degree, sources, source_weights,
                                                      out_degree, destinations, destination_weights,
                                                      to_info(info), effort, out, report);
    });
}

TOPOMGR_API topomgr_status topomgr_mpi_dist_graph_create_f(MPI_Fint comm, int count, const int* sources,
                                                           const int* degrees, const int* destinations,
                                                           const int* weights, MPI_Fint info, int effort,
                                                           MPI_Fint* reordered, topomgr_reordering* report) {
    return giving(reordered, [&](MPI_Comm* out) {
        return topomgr_mpi_dist_graph_create(to_comm(comm), count, sources, degrees, destinations, weights,
                                             to_info(info), effort, out, report);
    });
}

TOPOMGR_API topomgr_status topomgr_mpi_reorder_f(MPI_Fint comm, int count, const int* destinations,
                                                 const int64_t* bytes, int effort, MPI_Fint* reordered,
                                                 topomgr_reordering* report) {
    return giving(reordered, [&](MPI_Comm* out) {
        return topomgr_mpi_reorder(to_comm(comm), count, destinations, bytes, effort, out, report);
    });
}
}
