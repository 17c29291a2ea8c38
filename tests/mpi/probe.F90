! A periodic 2 x 4 grid with reorder set, through the binding that BINDING picks: 1 mpif.h, 2 mpi, 3 mpi_f08.
! Prints for each constructor how many ranks hear from the wrong neighbours, and how many edges join two hosts.
program probe
#if BINDING == 3
    use mpi_f08
    implicit none
#define HANDLE type(MPI_Comm)
#elif BINDING == 2
    use mpi
    implicit none
#define HANDLE integer
#else
    implicit none
    include "mpif.h"
#define HANDLE integer
#endif
    HANDLE :: grid
    integer :: rank, error
    integer, parameter :: weights(4) = 9

    call MPI_Init(error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    call MPI_Cart_create(MPI_COMM_WORLD, 2, [2, 4], [.true., .true.], .true., grid, error)
    call report()
    call MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 4, peers(rank), weights, 4, peers(rank), weights, &
                                        MPI_INFO_NULL, .true., grid, error)
    call report()
    call MPI_Dist_graph_create(MPI_COMM_WORLD, 1, [rank], [4], peers(rank), weights, MPI_INFO_NULL, .true., &
                               grid, error)
    call report()
    call MPI_Finalize(error)

contains

    function peers(k)
        integer :: k, peers(4)
        peers = [mod(k + 4, 8), mod(k + 4, 8), k / 4 * 4 + mod(k + 3, 4), k / 4 * 4 + mod(k + 1, 4)]
    end function

    subroutine report()
        character(MPI_MAX_PROCESSOR_NAME) :: host
        integer :: own(2), heard(2, 4), counts(2), totals(2), length
        call MPI_Comm_rank(grid, own(1), error)
        call MPI_Get_processor_name(host, length, error)
        own(2) = ichar(host(1:1))
        call MPI_Neighbor_allgather(own, 2, MPI_INTEGER, heard, 2, MPI_INTEGER, grid, error)
        counts = [merge(0, 1, sum(2**heard(1, :)) == sum(2**peers(own(1)))), count(heard(2, :) /= own(2))]
        call MPI_Allreduce(counts, totals, 2, MPI_INTEGER, MPI_SUM, grid, error)
        if (rank == 0) print "(i0, a, i0, a)", totals(1), " wrong, ", totals(2) / 2, " off-node"
    end subroutine
end program
