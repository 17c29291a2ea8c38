"""The examples that need a live job."""

import pytest


def test_runtime_start_up(launch, program, two_leaves):
    lines = launch(
        "n0 n4 n0 n1", program("example-runtime-start-up"), env=two_leaves
    ).stdout.splitlines()
    assert [line for line in lines if line.startswith("rank")] == [
        "rank 0 on n0: parent -1, steals from 2 3 1",
        "rank 1 on n4: parent 0, steals from 0 2 3",
        "rank 2 on n0: parent 0, steals from 0 3 1",
        "rank 3 on n1: parent 0, steals from 0 2 1",
    ]


def test_halo_reorder(launch, program):
    assert "off-node bytes 4 -> 2" in launch("a b a b", program("example-halo-reorder")).stdout


def test_fortran_caller(launch, program):
    if not program("example-fortran-caller").exists():
        pytest.skip("built without Fortran")
    output = launch("a b c d b c d a", program("example-fortran-caller")).stdout
    assert "rank 7 is on a, 0 hops from rank 0" in output and "grid 4 x 2: off-node bytes" in output


def test_charm_on_a_live_job(launch, program):
    env = {"TOPOMGR_MACHINE": "gemini:4x2x8"}
    output = launch("nid00001 nid00000 nid00001", program("charm-live"), env=env).stdout
    assert sorted(output.splitlines()) == [
        "PE 0: t 0 of 3, host 0, parent -1",
        "PE 1: t 1 of 3, host 1, parent 0",
        "PE 2: t 2 of 3, host 0, parent 0",
    ]


def test_charm_prints_a_live_allocation_as_recorded(launch, program, data, tmp_path):
    launch(" ".join(f"h{rank % 5}" for rank in range(18)), program("charm-live"), "allocation.txt")
    recorded = data / "facts/charm-golden/flat-5hosts-cyclic/allocation.txt"
    assert (tmp_path / "allocation.txt").read_bytes() == recorded.read_bytes()
