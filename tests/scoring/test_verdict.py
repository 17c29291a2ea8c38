"""The verdict, for traffic with and without a recorded run."""

import pytest

TAPERED = ["--machine", "fattree:4x4,parents=1x1", "--ppn", 4]
# Two leaves of two hosts, whose uplinks carry 1 MB/s. Nothing else takes any time to speak of.
LEAVES = ["--machine", "fattree:2x2,parents=1x1", "--model", "bandwidth.level2=1MB/s"]


def verdict_on(topomgr, *words):
    return topomgr.json("map", *words, "-o", "slots")["verdict"]


@pytest.mark.parametrize(
    "pattern, is_worthwhile",
    [("shift:64,by=32,bytes=10000000", True), ("alltoall:64,bytes=1000000", False)],
)
def test_a_shift_gains_and_an_all_to_all_cannot(topomgr, pattern, is_worthwhile):
    verdict = verdict_on(topomgr, *TAPERED, "--pattern", pattern)
    assert (verdict["worthwhile"], verdict["recorded_seconds"]) == (is_worthwhile, None)
    assert ("what could help" in verdict["reason"]) != is_worthwhile
    assert "calibrate" in verdict["reason"]


@pytest.mark.parametrize(
    "length, in_mpi, saved, words",
    [
        (10, 9, 2, "saves 2 s of the recorded run's 10 s, or 20%"),
        (100, 90, 2, "no placement can save 5%, since all its traffic takes only 2 s"),
        (10, 1, 1, "saves 1 s of the recorded run's 10 s, or 10%"),
        (10, 0, 0, "no placement can save 5%"),
    ],
)
def test_seconds_saved_are_the_traffics_and_not_the_waiting(
    topomgr, tmp_path, length, in_mpi, saved, words
):
    """Ranks 0 and 1 send 1 MB each across the uplink, which takes 2 s, and need not cross it."""
    with open(tmp_path / "run.traffic", "w") as file:
        for rank in range(4):
            print("topomgr-recording 1", rank, "4 1 openmpi", file=file)
            print(
                "time 1", length * 10**9, (in_mpi if rank == 3 else length) * 10**9, file=file
            )
            print(f"send 1 {rank + 2} 10 1000000\n" * (rank < 2) + "end finished", file=file)
    verdict = verdict_on(topomgr, *LEAVES, "--graph", "run.traffic")
    assert verdict["saved_seconds"] == pytest.approx(saved, rel=1e-3)
    assert verdict["saved_seconds"] <= verdict["most_saved_seconds"] <= min(in_mpi, 2.01)
    assert (verdict["worthwhile"], verdict["recorded_seconds"]) == (saved / length > 0.05, length)
    assert words in verdict["reason"]


def test_it_claims_nothing_of_a_network_that_is_not_known(topomgr, tmp_path):
    words = ["map", "--hosts", "a,b,c,d", "--pattern", "halo:4,bytes=1000000", "-o", "slots"]
    reason = topomgr.json(*words, env={"TOPOMGR_SYSTEM_ROOT": tmp_path})["verdict"]["reason"]
    assert reason.startswith("if all hosts are equally near") and "calibrate" in reason
