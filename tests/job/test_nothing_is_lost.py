"""What one command writes means the same to the next."""

import subprocess

import pytest

JOB = "--machine", "torus:4", "--hosts", "0,2", "--ppn", 2
LAYOUT = "--node-layout", "pack:2 [numa] l3:2 core:2 pu:1"


def test_a_saved_job_keeps_its_layouts_and_binding(topomgr):
    job = *JOB, *LAYOUT, "--cores-per-rank", 2
    topomgr("save", *job, "-o", "saved")
    ranks = topomgr.json("ranks", "--machine", "saved")
    assert [rank["cpus"] for rank in ranks] == [[0, 1], [4, 5]] * 2
    assert ranks == topomgr.json("ranks", *job)
    other = topomgr.json("ranks", "--machine", "saved", "--binding", "packed")
    assert [rank["cpus"] for rank in other] == [[0], [1]] * 2


def test_a_saved_job_lacks_the_cpus_that_it_may_not_use(topomgr, tmp_path):
    words = ["lstopo-no-graphics", "-i", "[numa] core:4 pu:1", "--of", "xml"]
    text = subprocess.check_output(words, text=True)
    (tmp_path / "node.xml").write_text(text.replace('allowed_cpuset="0x0000000f"', 'allowed_cpuset="0x0000000c"'))
    topomgr("save", *JOB, "--node-layout", "node.xml", "-o", "saved")
    (tmp_path / "node.xml").unlink()
    assert [rank["cpus"] for rank in topomgr.json("ranks", "--machine", "saved")] == [[2], [3]] * 2


def test_a_rank_that_is_not_bound_is_on_no_core(topomgr):
    job = "--hosts", "a,b", *LAYOUT, "--cores-per-rank", "all"
    rank, _ = topomgr.json("ranks", *job)
    assert (rank["package"], rank["die"], rank["numa"], len(rank["cpus"])) == (None, None, None, 8)
    assert "core" not in [step["kind"] for step in topomgr.json("path", 0, 1, *job)["steps"]]


@pytest.mark.parametrize("full", ["stdout", "stderr"])
@pytest.mark.parametrize("words", [["map", "--pattern", "ring:4"], ["select", "--nodes", "1"]])
def test_a_command_that_fails_leaves_the_old_file(topomgr, tmp_path, words, full):
    (tmp_path / "out").write_text("old")
    words = [topomgr.program, *words, *map(str, JOB), "-o", "out"] + ["--json"] * (full == "stdout")
    with open("/dev/full", "w") as device:
        assert subprocess.run(words, cwd=tmp_path, **{full: device}).returncode == 1
    assert (tmp_path / "out").read_text() == "old"
