"""Real Open MPI over TCP, on a two-leaf tree whose uplink is shaped to 100 Mbit/s."""

import json
import subprocess

import pytest

TOPOLOGY = "SwitchName=a Nodes=n[0-3]\nSwitchName=b Nodes=n[4-7]\nSwitchName=top Switches=a,b\n"
PLACEMENTS = {"good": range(8), "bad": [0, 4, 1, 5, 2, 6, 3, 7]}


pytestmark = pytest.mark.usefixtures("needs_mpi")


@pytest.fixture
def launch(testbed, tmp_path):
    def run(placement, *words, fails=False):
        (tmp_path / "hosts").write_text("".join(f"n{host}\n" for host in PLACEMENTS[placement]))
        mpirun = [testbed / "shaped-network", "--hostfile", "hosts", "--map-by", "seq", "-np", "8"]
        done = subprocess.run(
            [*mpirun, *words], cwd=tmp_path, capture_output=True, text=True, timeout=300
        )
        assert (done.returncode != 0) == fails, done.stderr
        return done

    return run


def test_after_calibration_the_model_knows_what_a_bad_placement_costs(topomgr, launch, tmp_path):
    (tmp_path / "topology.conf").write_text(TOPOLOGY)
    words = ("calibrate", "--machine", "topology.conf", "-o", "fitted.json", "--json")
    fit = json.loads(launch("good", topomgr.program, *words).stdout)
    assert {row["hops"] for row in fit["measurements"]} == {2, 4}
    assert 0 < fit["median_error"] <= fit["worst_error"]
    saved = {row["name"]: row for row in topomgr.json("model", "--machine", "fitted.json")}
    uplink = saved["bandwidth.level2.cable"]
    assert (uplink["value"], uplink["origin"]) == (pytest.approx(12.5e6, rel=0.4), "measured")

    assert "scratch_bytes" in fit["not_measured"] and "overhead_share" not in fit["not_measured"]

    # A ring crosses the uplink at 2 places or at all 8, with one message each way at each. An
    # all-to-all has 16 pairs that cross it each way.
    for name, pattern, crossings in (
        ("good", "halo", 2),
        ("bad", "halo", 8),
        ("bad", "alltoall", 16),
    ):
        (tmp_path / "hosts").write_text("".join(f"n{host}\n" for host in PLACEMENTS[name]))
        job = ("--machine", "fitted.json", "--allocation", "hosts")
        predicted = topomgr.json("eval", *job, "--pattern", f"{pattern}:8,bytes=262144")["seconds"]
        # TCP loses some of the rate when both directions are full, and a busy machine loses more.
        assert 0.9 < predicted / (crossings * 262144 / 12.5e6) < 2.5


def test_without_a_topology_file_it_finds_the_leaves_for_later_jobs(topomgr, launch):
    done = launch("bad", topomgr.program, "calibrate", "-o", "fitted.json")
    assert "near each other: n[0-3]" in done.stderr and "near each other: n[4-7]" in done.stderr
    later = {
        "SLURM_JOB_ID": "2",
        "SLURM_JOB_NODELIST": "n[2,6,3,7]",
        "SLURM_TASKS_PER_NODE": "1(x4)",
    }
    words = ["map", "--machine", "fitted.json", "--pattern", "halo:4,bytes=1000000"]
    result = topomgr.json(*words, "--format", "hostfile", "-o", "hosts", env=later)
    # The ring crosses the uplink at 4 places, and then at 2.
    assert result["verdict"]["worthwhile"]
    assert 0.9 < result["verdict"]["saved_seconds"] / (2 * 1e6 / 12.5e6) < 2.5
    assert sorted((topomgr.folder / "hosts").read_text().split()) == ["n2", "n3", "n6", "n7"]


def test_a_machine_that_does_not_fit_is_not_saved(topomgr, launch, tmp_path):
    words = ("calibrate", "--machine", "switch:", "--bytes", "400000", "-o", "fitted.json")
    assert "does not fit" in launch("bad", topomgr.program, *words, fails=True).stderr
    assert not (tmp_path / "fitted.json").exists()


def test_one_rank_cannot_calibrate(topomgr, testbed, tmp_path):
    mpirun = [testbed / "fake-hosts-mpirun", "--host", "a", "-np", "1"]
    command = [*mpirun, topomgr.program, "calibrate", "-o", tmp_path / "fitted.json"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 1 and "at least 2 ranks" in done.stderr
    assert not (tmp_path / "fitted.json").exists()
