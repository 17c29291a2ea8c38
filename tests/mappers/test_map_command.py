"""The map command, scored by the benchmark's independent scorer."""

import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest

BENCH = Path(__file__).resolve().parents[1] / "benchmarks/bench.py"


def run_benchmark(topomgr, *words):
    command = [sys.executable, BENCH, "run", "--topomgr", topomgr.program, *words]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    rows = (line.split() for line in done.stdout.splitlines()[1:-1])
    return {row[0]: row[1:] for row in rows if not row[0].startswith("[")}


def test_stencils_reach_their_lower_bounds(topomgr):
    bounds = {"grid3d-shuffled": 12288, "grid2d-folded": 4096, "grid3d-ppn16": 40960}
    rows = run_benchmark(topomgr, *(f"--only={name}" for name in bounds))
    assert {name: int(row[0]) for name, row in rows.items()} == bounds


def test_every_family_is_valid_and_close_to_the_best_peer_or_better(topomgr, data):
    families = ("gemini", "fattree", "tree", "real", "over", "qaplib")
    rows = run_benchmark(topomgr, *(f"--only={family}" for family in families))
    assert len(rows) == 31
    for name, (_, peer, _, identity, *_) in rows.items():
        assert float(peer) <= 1.08 and float(identity) <= 1, name


@pytest.mark.parametrize("job", [["torus:20x20x20"], ["fattree:10x20x10", "--ppn", 32]])
def test_a_large_grid_maps_to_the_same_bytes_at_any_thread_count(topomgr, job):
    words = ["map", "--stencil", "40x40x40", "--effort", "fast", "--machine", *job]
    assert len({topomgr(*words, "--threads", threads).stdout for threads in (1, 2) * 3}) == 1


def test_a_master_with_many_workers_is_no_harder_than_other_traffic(topomgr, tmp_path):
    tasks = 64000
    rows = (f"{task} {tasks - 1} 1\n{task} {task ^ 1} 50\n" for task in range(tasks - 1))
    (tmp_path / "star.edges").write_text("".join(rows))
    job = ["--machine", "torus:20x20x20", "--ppn", 8, "--graph", "star.edges"]
    scores = topomgr.json("map", *job, "--effort", "fast", "-o", "out")
    # Pairs share nodes, and a ring of 20 is 5 hops across on average.
    assert scores["after"]["hop_bytes"] == tasks * 3 * 5


def test_pins_and_migration_come_from_the_command_line(topomgr, tmp_path):
    job = ["--machine", "mesh:4", "--stencil", "4,wrap=0"]
    assert topomgr("map", *job, "--pin", "0=3,3=0").stdout.split() == ["3", "2", "1", "0"]
    assert "TASK=SLOT" in topomgr("map", *job, "--pin", "0:3", status=2).stderr
    (tmp_path / "now").write_text("0\n2\n1\n3\n")
    remap = ["map", *job, "--mapping", "now", "--migration-cost"]
    assert topomgr(*remap, 5).stdout.split() == ["0", "2", "1", "3"]
    assert "--mapping" in topomgr("map", *job, "--migration-cost", 5, status=1).stderr


@pytest.mark.parametrize(
    "job",
    [
        "mesh:8x8 --pattern tree:64,bytes=1000000",
        "gemini:2x2x2 --ppn 4 --pattern pencils:8x8,bytes=1000000",
        "torus:2 --hosts 0 --ppn 8 --node-layout xe6-interlagos --binding spread"
        " --graph t.edges --tasks 8",
    ],
)
def test_mapping_for_time_is_never_slower_than_the_launchers_order(topomgr, tmp_path, job):
    (tmp_path / "t.edges").write_text("3 0 2e7\n0 1 1e8\n0 6 1e7\n2 6 1e7\n5 1 1e7\n1 2 1e7\n")
    search = "--objective", "time", "--effort", "fast", "-o", "out"
    scores = topomgr.json("map", "--machine", *job.split(), *search)
    assert scores["after"]["seconds"] <= scores["before"]["seconds"]


def test_a_time_limit_that_has_passed_leaves_the_inside_of_nodes_alone(topomgr, tmp_path):
    (tmp_path / "t.edges").write_text("0 2 9\n1 3 9\n")
    job = "--hosts", "a", "--ppn", 4, "--node-layout", "pack:2 core:2 pu:1", "--graph", "t.edges"
    packages = [int(slot) // 2 for slot in topomgr("map", *job).stdout.split()[-4:]]
    assert packages[0] == packages[2]
    assert topomgr("map", *job, "--time-limit", 1e-9).stdout.split()[-4:] == ["0", "1", "2", "3"]


def test_long_work_shows_progress_on_a_terminal_and_erases_it(topomgr, tmp_path):
    words = ["map", "--machine", "gemini:25x16x24", "--hosts", "[0-2999]", "--ppn", "16"]
    words += ["--stencil", "40x40x30", "--effort", "strong", "--time-limit", "4", "-o", "out"]
    ours, theirs = pty.openpty()
    with subprocess.Popen([topomgr.program, *words], cwd=tmp_path, stderr=theirs) as child:
        os.close(theirs)
        shown = b""
        with pytest.raises(OSError):
            while True:
                shown += os.read(ours, 4096)
    os.close(ours)
    assert child.returncode == 0
    progress, _, summary = shown.rpartition(b"\r\x1b[K")
    assert b"%" in progress and summary.startswith(b"48,000 tasks")


@pytest.mark.parametrize("machine", ["torus:1", "torus:2", "fattree:1x2"])
def test_tasks_without_load_can_share_a_slot(topomgr, tmp_path, machine):
    (tmp_path / "chain.graph").write_text("3 2 010\n0 2\n0 1 3\n0 2\n")
    job = ("--machine", machine, "--ppn", 1, "--graph", "chain.graph")
    assert topomgr.json("map", *job, "-o", "slots")["after"]["hop_bytes"] == 0
