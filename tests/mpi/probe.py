"""The mpi4py form of probe.F90."""

from mpi4py import MPI


def peers(k: int) -> list[int]:
    return [(k + 4) % 8, (k + 4) % 8, k // 4 * 4 + (k + 3) % 4, k // 4 * 4 + (k + 1) % 4]


def report(grid: MPI.Topocomm) -> None:
    host = MPI.Get_processor_name()
    heard = grid.neighbor_allgather((grid.rank, host))
    wrong = grid.allreduce(int(sorted(rank for rank, _ in heard) != sorted(peers(grid.rank))))
    crossings = grid.allreduce(sum(other != host for _, other in heard))
    if MPI.COMM_WORLD.rank == 0:
        print(f"{wrong} wrong, {crossings // 2} off-node")


world = MPI.COMM_WORLD
own = peers(world.rank)
report(world.Create_cart([2, 4], [True, True], reorder=True))
report(world.Create_dist_graph_adjacent(own, own, reorder=True))
report(world.Create_dist_graph([world.rank], [4], own, reorder=True))
