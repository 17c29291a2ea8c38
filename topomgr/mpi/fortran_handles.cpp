// The C calls with Fortran's integer handles, for topomgr/fortran/topomgr_mpi.f90.
#include "topomgr/mpi/topomgr_mpi.h"

namespace {
template <class Call>
topomgr_status giving(MPI_Fint* handle, const Call& call) {
    MPI_Comm comm = MPI_COMM_NULL;
    const topomgr_status status = call(&comm);
    *handle = MPI_Comm_c2f(comm);
    return status;
}
} // namespace

extern "C" {
TOPOMGR_API topomgr_status topomgr_mpi_start_up_f(MPI_Fint comm, const topomgr_options* options,
                                                  topomgr_job** job) {
    return topomgr_mpi_start_up(MPI_Comm_f2c(comm), options, job);
}

TOPOMGR_API topomgr_status topomgr_mpi_release_f(MPI_Fint comm) {
    return topomgr_mpi_release(MPI_Comm_f2c(comm));
}

TOPOMGR_API topomgr_status topomgr_mpi_split_f(MPI_Fint comm, int level, MPI_Fint* part) {
    return giving(part, [&](MPI_Comm* out) { return topomgr_mpi_split(MPI_Comm_f2c(comm), level, out); });
}

TOPOMGR_API topomgr_status topomgr_mpi_split_compact_f(MPI_Fint comm, int parts, MPI_Fint* part) {
    return giving(part,
                  [&](MPI_Comm* out) { return topomgr_mpi_split_compact(MPI_Comm_f2c(comm), parts, out); });
}

TOPOMGR_API topomgr_status topomgr_mpi_dims_create_f(MPI_Fint comm, int axes, const double* weights,
                                                     const int* periods, int* dims) {
    return topomgr_mpi_dims_create(MPI_Comm_f2c(comm), axes, weights, periods, dims);
}

TOPOMGR_API topomgr_status topomgr_mpi_cart_create_f(MPI_Fint comm, int axes, const int* dims,
                                                     const int* periods, const int64_t* weights, int effort,
                                                     MPI_Fint* reordered, topomgr_reordering* report) {
    return giving(reordered, [&](MPI_Comm* out) {
        return topomgr_mpi_cart_create(MPI_Comm_f2c(comm), axes, dims, periods, weights, effort, out, report);
    });
}

TOPOMGR_API topomgr_status topomgr_mpi_dist_graph_create_adjacent_f(
    MPI_Fint comm, int in_degree, const int* sources, const int* source_weights, int out_degree,
    const int* destinations, const int* destination_weights, MPI_Fint info, int effort, MPI_Fint* reordered,
    topomgr_reordering* report) {
    return giving(reordered, [&](MPI_Comm* out) {
        return topomgr_mpi_dist_graph_create_adjacent(MPI_Comm_f2c(comm), in_degree, sources, source_weights,
                                                      out_degree, destinations, destination_weights,
                                                      MPI_Info_f2c(info), effort, out, report);
    });
}

TOPOMGR_API topomgr_status topomgr_mpi_dist_graph_create_f(MPI_Fint comm, int count, const int* sources,
                                                           const int* degrees, const int* destinations,
                                                           const int* weights, MPI_Fint info, int effort,
                                                           MPI_Fint* reordered, topomgr_reordering* report) {
    return giving(reordered, [&](MPI_Comm* out) {
        return topomgr_mpi_dist_graph_create(MPI_Comm_f2c(comm), count, sources, degrees, destinations,
                                             weights, MPI_Info_f2c(info), effort, out, report);
    });
}

TOPOMGR_API topomgr_status topomgr_mpi_reorder_f(MPI_Fint comm, int count, const int* destinations,
                                                 const int64_t* bytes, int effort, MPI_Fint* reordered,
                                                 topomgr_reordering* report) {
    return giving(reordered, [&](MPI_Comm* out) {
        return topomgr_mpi_reorder(MPI_Comm_f2c(comm), count, destinations, bytes, effort, out, report);
    });
}
}
