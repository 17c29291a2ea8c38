! Asks where the last rank is, then picks a process grid for a box of 600 x 300 cells and orders the ranks for it.
program fortran_caller
    use mpi_f08
    use topomgr_mpi
    implicit none
    type(c_ptr) :: job
    type(MPI_Comm) :: grid
    type(topomgr_reordering) :: plan
    character(:), allocatable :: host
    integer, parameter :: cells(2) = [600, 300], periods(2) = 0
    integer :: rank, ranks, hops, dims(2) = 0

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks)
    call check(topomgr_mpi_start_up(MPI_COMM_WORLD%MPI_VAL, c_null_ptr, job))
    call check(topomgr_host(job, ranks - 1, host))
    call check(topomgr_hops(job, 0, ranks - 1, hops))
    if (rank == 0) print "(a, i0, 3a, i0, a)", "rank ", ranks - 1, " is on ", host, ", ", hops, " hops from rank 0"

    call check(topomgr_mpi_dims_create(MPI_COMM_WORLD%MPI_VAL, 2, 1d0 / cells, periods, dims))
    ! A face across one axis is as long as a tile is along the other, at 8 bytes a cell.
    call check(topomgr_mpi_cart_create(MPI_COMM_WORLD%MPI_VAL, 2, dims, periods, &
                                       8_c_int64_t * [cells(2) / dims(2), cells(1) / dims(1)], &
                                       TOPOMGR_EFFORT_DEFAULT, grid%MPI_VAL, plan))
    if (rank == 0) print "(4(a, i0))", "grid ", dims(1), " x ", dims(2), ": off-node bytes ", &
        plan%off_node_bytes_before, " -> ", plan%off_node_bytes_after

    call MPI_Comm_free(grid)
    call topomgr_job_free(job)
    call MPI_Finalize()

contains

    subroutine check(status)
        integer(c_int), intent(in) :: status
        if (status /= TOPOMGR_OK) error stop topomgr_last_error()
    end subroutine
end program
