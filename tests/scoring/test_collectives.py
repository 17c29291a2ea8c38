"""What each algorithm sends, from the textbooks, and libraries' times worked out by hand."""

import pytest
from pytest import approx

N = 1 << 20
# Every node is on one switch, with 5 GB/s and two links of 100 ns to any other.
SWITCH = ("--machine", "fattree:64", "--model", "reduce_bandwidth=unlimited")
STEP = 1.2e-6


@pytest.mark.parametrize(
    "pattern, rounds, off_node",
    [
        (f"allreduce:8,bytes={N},algorithm=doubling", 3, 8 * 3 * N),
        (f"allreduce:8,bytes={N},algorithm=halving", 6, 14 * N),
        (f"allreduce:8,bytes={N},algorithm=ring", 14, 14 * N),
        (f"allreduce:8,bytes={N},algorithm=tree", 6, 14 * N),
        # Two of six hand in, four double twice, and two get the result.
        (f"allreduce:6,bytes={N},algorithm=doubling", 4, (2 + 8 + 2) * N),
        (f"allgather:8,bytes={N},algorithm=doubling", 3, 7 * N),
        (f"allgather:8,bytes={N},algorithm=neighbours", 4, 7 * N),
        (f"allgather:6,bytes={6 * N},algorithm=bruck", 3, 30 * N),
        (f"reduce-scatter:8,bytes={N},algorithm=halving", 3, 7 * N),
        (f"reduce-scatter:8,bytes={N},algorithm=pairwise", 7, 7 * N),
        (f"alltoall:8,bytes={N},algorithm=bruck", 3, 8 * 3 * 4 * N),
        (f"alltoall:8,bytes={N},algorithm=pairwise", 7, 56 * N),
        (f"broadcast:8,bytes={N},algorithm=tree", 3, 7 * N),
        # Halves, quarters and eighths go down, and then the eighths go round.
        (f"broadcast:8,bytes={N},algorithm=ring", 3 + 7, 3 * N // 2 + 7 * N),
        (f"allreduce:4x8,along=y,bytes={N},algorithm=ring", 14, 4 * 14 * N),
    ],
)
def test_algorithms_have_their_textbook_rounds_and_bytes(topomgr, pattern, rounds, off_node):
    instant = SWITCH[3] + ",bandwidth.link=unlimited"
    result = topomgr.json("eval", *SWITCH[:3], instant, "--pattern", pattern)
    assert (result["seconds"], result["off_node_bytes"]) == (approx(rounds * STEP), off_node)


def test_groups_lie_along_the_axis_that_is_named(topomgr):
    job = ("--machine", "fattree:4", "--ppn", 8)
    for along, off_node in (("x", 8 * 6 * 400), (0, 8 * 6 * 400), ("y", 0)):
        result = topomgr.json("eval", *job, "--pattern", f"ring:4x8,along={along},bytes=400")
        assert result["off_node_bytes"] == off_node


@pytest.mark.parametrize(
    "call, algorithm",
    [
        ("allreduce:64,bytes=262143,library=openmpi", "doubling"),
        ("allreduce:64,bytes=262144,library=openmpi", "halving"),
        ("allreduce:32,bytes=128,library=openmpi", "halving"),
        ("allgather:32,bytes=32768,library=openmpi", "neighbours"),
        ("alltoall:32,bytes=511,library=openmpi", "bruck"),
        ("alltoall:64,bytes=262144,library=openmpi", "pairwise"),
        ("broadcast:16,bytes=1048576,library=openmpi", "scatter"),
        ("allreduce:64,bytes=8,library=mpich", "doubling"),
        ("allreduce:64,bytes=4096,library=mpich", "halving"),
        ("alltoall:64,bytes=256,library=mpich", "bruck"),
        ("alltoall:64,bytes=257,library=mpich", "linear"),
        ("alltoall:64,bytes=32769,library=mpich", "pairwise"),
        ("allgather:48,bytes=96000,library=mpich", "ring"),
    ],
)
def test_libraries_switch_where_their_sources_say(topomgr, call, algorithm):
    chosen, named = (
        topomgr.json("eval", *SWITCH, "--pattern", call + more)
        for more in ("", f",algorithm={algorithm}")
    )
    assert chosen == named


def test_mpich_reduces_within_a_node_first_and_open_mpi_does_not(topomgr):
    def off_node(library):
        pattern = f"allreduce:64,bytes=8,library={library}"
        return topomgr.json("eval", *SWITCH, "--ppn", 8, "--pattern", pattern)["off_node_bytes"]

    assert (off_node("mpich"), off_node("openmpi")) == (8 * 3 * 8, 64 * 3 * 8)


def nccl(topomgr, machine, ppn, pattern, model=""):
    job = ("--machine", f"preset:{machine}", "--ppn", ppn, "--gpus-per-rank", 1, "--model", model)
    return topomgr.json("eval", *job, "--pattern", pattern + ",library=nccl")


def test_nccls_rings_use_every_adapter_and_keep_to_their_rails(topomgr):
    size = 1 << 36
    result = nccl(topomgr, "dgx-h100,nodes=4", 8, f"allreduce:32,bytes={size},algorithm=ring")
    on_each = 2 * size * 31 / 32 / 8
    assert result["max_link_load"] == approx(on_each)
    assert (result["seconds"], result["limited_by"]) == (approx(on_each / 49e9, 0.01), "adapter")
    assert {link["axis"] for link in result["hottest_links"]} == {"level1"}


def test_nccl_takes_trees_for_small_vectors_on_many_nodes(topomgr):
    # Up and down 6 levels, at 5 us and two links each. A ring has 126 steps.
    result = nccl(topomgr, "dgx-h100,nodes=64", 1, "allreduce:64,bytes=8", "latency.link=0")
    assert result["seconds"] == approx(6.6e-6 + 12 * 5e-6, rel=0.01)
    # Each of two trees has 63 edges, which carry half the vector each way.
    assert result["off_node_bytes"] == 2 * 63 * 2 * 4


def test_a_rack_of_nvlink_needs_no_network(topomgr):
    inside = nccl(topomgr, "nvl72,racks=2", 4, "alltoall:72,bytes=100000000")
    assert (inside["max_link_load"], inside["limited_by"]) == (0, "node")
    assert inside["seconds"] == approx(71e8 / (0.95 * 900e9), rel=0.01)
    across = nccl(topomgr, "nvl72,racks=2", 4, "alltoall:144,bytes=100000000")
    assert across["seconds"] == approx(72e8 / 49e9, rel=0.01)


def test_a_training_step_sends_what_megatrons_groups_do(topomgr):
    sizes = "hidden=64,sequence=32,layers=8,microbatches=3,library=mpich"
    pattern = f"training:16,tp=2,pp=4,{sizes}"
    job = ("--machine", "fattree:8", "--ppn", 2, "--pattern", pattern)
    result = topomgr.json("eval", *job)
    assert [phase["name"] for phase in result["phases"]] == ["tensor", "pipeline", "data", "data"]
    # Tensor pairs share a node. Three boundaries have 4 ranks on each side, and each rank holds
    # 2 layers' half of 12 squares, of which it sends half as gradients and half as weights.
    activation, weights = 32 * 64 * 2, 2 * 12 * 64 * 64 // 2
    assert result["off_node_bytes"] == 3 * 4 * 2 * 3 * activation + 16 * weights * (4 + 2) // 2


def test_an_all_to_all_of_any_size_is_evaluated(topomgr):
    result = topomgr.json("eval", "--machine", "fattree:100x300", "--pattern", "alltoall:30000")
    assert result["hop_bytes"] == 30000 * (99 * 2 + 29900 * 4)
    assert result["seconds"] == approx(29999e-6, rel=1e-3) == result["least_seconds"]
