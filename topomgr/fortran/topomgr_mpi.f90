! The collective calls of topomgr/mpi/topomgr_mpi.h. Communicators and info objects are MPI's integer handles:
! with mpi_f08, pass comm%MPI_VAL. Periods are 0 or 1. For no weights, leave the argument out:
! Fortran's MPI_UNWEIGHTED is an address that only MPI's own bindings recognise.
module topomgr_mpi
    use topomgr
    implicit none

    type, bind(c) :: topomgr_reordering
        integer(c_int) :: rank, send_to, moved
        integer(c_int64_t) :: hop_bytes_before, hop_bytes_after, off_node_bytes_before, off_node_bytes_after
    end type

    interface
        integer(c_int) function topomgr_mpi_start_up(comm, options, job) &
                bind(c, name="topomgr_mpi_start_up_f")
            import
            integer(c_int), value :: comm
            type(c_ptr), value :: options
            type(c_ptr), intent(out) :: job
        end function

        integer(c_int) function topomgr_mpi_release(comm) bind(c, name="topomgr_mpi_release_f")
            import
            integer(c_int), value :: comm
        end function

        integer(c_int) function topomgr_mpi_split(comm, level, part) bind(c, name="topomgr_mpi_split_f")
            import
            integer(c_int), value :: comm, level
            integer(c_int), intent(out) :: part
        end function

        integer(c_int) function topomgr_mpi_split_compact(comm, parts, part) &
                bind(c, name="topomgr_mpi_split_compact_f")
            import
            integer(c_int), value :: comm, parts
            integer(c_int), intent(out) :: part
        end function

        integer(c_int) function topomgr_mpi_dims_create(comm, axes, weights, periods, dims) &
                bind(c, name="topomgr_mpi_dims_create_f")
            import
            integer(c_int), value :: comm, axes
            real(c_double), intent(in), optional :: weights(*)
            integer(c_int), intent(in), optional :: periods(*)
            integer(c_int), intent(inout) :: dims(*)
        end function

        integer(c_int) function topomgr_mpi_cart_create(comm, axes, dims, periods, weights, effort, &
                reordered, report) bind(c, name="topomgr_mpi_cart_create_f")
            import
            integer(c_int), value :: comm, axes, effort
            integer(c_int), intent(in) :: dims(*), periods(*)
            integer(c_int64_t), intent(in), optional :: weights(*)
            integer(c_int), intent(out) :: reordered
            type(topomgr_reordering), intent(out), optional :: report
        end function

        integer(c_int) function topomgr_mpi_dist_graph_create_adjacent(comm, in_degree, sources, &
                source_weights, out_degree, destinations, destination_weights, info, effort, reordered, report) &
                bind(c, name="topomgr_mpi_dist_graph_create_adjacent_f")
            import
            integer(c_int), value :: comm, in_degree, out_degree, info, effort
            integer(c_int), intent(in) :: sources(*), destinations(*)
            integer(c_int), intent(in), optional :: source_weights(*), destination_weights(*)
            integer(c_int), intent(out) :: reordered
            type(topomgr_reordering), intent(out), optional :: report
        end function

        integer(c_int) function topomgr_mpi_dist_graph_create(comm, count, sources, degrees, &
                destinations, weights, info, effort, reordered, report) &
                bind(c, name="topomgr_mpi_dist_graph_create_f")
            import
            integer(c_int), value :: comm, count, info, effort
            integer(c_int), intent(in) :: sources(*), degrees(*), destinations(*)
            integer(c_int), intent(in), optional :: weights(*)
            integer(c_int), intent(out) :: reordered
            type(topomgr_reordering), intent(out), optional :: report
        end function

        integer(c_int) function topomgr_mpi_reorder(comm, count, destinations, bytes, effort, reordered, &
                report) bind(c, name="topomgr_mpi_reorder_f")
            import
            integer(c_int), value :: comm, count, effort
            integer(c_int), intent(in) :: destinations(*)
            integer(c_int64_t), intent(in) :: bytes(*)
            integer(c_int), intent(out) :: reordered
            type(topomgr_reordering), intent(out), optional :: report
        end function
    end interface
end module
