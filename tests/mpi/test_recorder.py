"""Unmodified programs under libtopomgr-record, and under topomgr run --record."""

import os
import signal
import subprocess
import sys
import time
from collections import Counter

import pytest

RING = {(rank, (rank + 1) % 4): 1000 for rank in range(4)}
BACK = {(b, a): size for (a, b), size in RING.items()}
UNEVEN = {(a, b): 1000 * (a + 1) for a in range(4) for b in range(4) if a != b}
# What every-call.c sends: by pair, or else in all and as hop-bytes on a line of four nodes.
PAIRS = {
    "put": RING,
    "get": BACK,
    "accumulate": RING,
    "get-accumulate": RING | BACK,
    "fetch-only": dict.fromkeys(BACK, 4),
    "gather": {(0, 3): 1000, (1, 3): 1000, (2, 3): 1000},
    "gatherv": {(1, 0): 2000, (2, 0): 3000, (3, 0): 4000},
    "scatter": {(1, 0): 1000, (1, 2): 1000, (1, 3): 1000},
    "scatterv": {(0, 1): 2000, (0, 2): 3000, (0, 3): 4000},
    "scan": {(0, 1): 1000, (1, 2): 1000, (2, 3): 1000},
    "alltoallv": UNEVEN,
    "alltoallw": UNEVEN,
    "between-groups": {(1, 2): 1000, (1, 3): 1000},
    "neighbours-on-a-line": {(a + 1, a): 1000 for a in range(3)}
    | {(a, a + 1): 2000 for a in range(3)},
    "neighbours-in-a-graph": RING,
}
TOTALS = {
    "broadcast": (3000, None),
    "reduce": (3000, None),
    "allreduce": (2 * 3 * 16000, None),
    "allgather": (3 * 4000, None),
    "allgatherv": (3 * 10000, None),
    "reduce-scatter": (3 * 4000, None),
    "odd-and-even": (4000, 8000),
    "low-and-high": (4000, 4000),
    "persistent-collective": (2 * 12000, 2 * 20000),
}


def rows_of(folder):
    (path,) = folder.iterdir()
    return [line.split() for line in path.read_text().splitlines()]


def pairs_in(rows):
    """The bytes from each rank to each other one, by docs/formats.md. A later part replaces."""
    parts = {}
    for word, *fields in rows:
        if word == "topomgr-recording":
            rank = int(fields[1])
            part = parts[rank] = Counter()
        elif word in ("send", "fetch") and int(fields[1]) != rank:
            part[(rank, int(fields[1]))[:: 1 if word == "send" else -1]] += int(fields[3])
    return dict(sum(parts.values(), Counter()))


def test_every_form_of_send(launch, program, recorder, tmp_path):
    newer = launch("a b b", program("plain-every-send"), env=recorder).stdout
    assert pairs_in(rows_of(tmp_path / "traffic")) == {(0, 1): 2047} | (
        {(1, 0): int(newer)} if newer else {}
    )


def test_every_other_call_in_its_phase(launch, program, recorder, topomgr, tmp_path):
    # Debian switches off the one-sided component that works over TCP.
    env = recorder | {"OMPI_MCA_osc": "^ucx"}
    names = launch("a b c d", program("plain-every-call"), env=env).stdout.split()
    assert set(names) | {"persistent-collective"} == PAIRS.keys() | TOTALS.keys()
    rows = rows_of(tmp_path / "traffic")
    for phase, name in enumerate(names, 1):
        framing = ("topomgr-recording", "member", "end")
        own = [row for row in rows if row[0] in framing or row[1] == str(phase)]
        (tmp_path / name).write_text("".join(" ".join(row) + "\n" for row in own))
        cost = topomgr.json("eval", "--machine", "mesh:4", "--graph", name)
        total, hop_bytes = TOTALS.get(name) or (sum(PAIRS[name].values()), None)
        assert (name, pairs_in(own), cost["off_node_bytes"]) == (name, PAIRS.get(name, {}), total)
        assert hop_bytes in (None, cost["hop_bytes"])


@pytest.mark.parametrize(
    "mode, size", [("threads", 1000 + 2 * 3 * 50 * 10), ("survive", 1500), ("shared", 1000)]
)
def test_programs_that_live_to_the_end(launch, program, recorder, topomgr, tmp_path, mode, size):
    launch("a a b", program("plain-lives"), mode, env=recorder)
    rows = rows_of(tmp_path / "traffic")
    assert pairs_in(rows) == {(0, 1): size, (1, 2): size, (2, 0): size}
    assert "allreduce" not in {row[0] for row in rows}  # the barrier, in a pause
    assert topomgr("eval", "--machine", "mesh:3", "--graph", "traffic").stderr == ""


@pytest.mark.parametrize("binding", [1, 2, 3])
def test_fortran(launch, recorder, fortran, tmp_path, binding):
    """Three times, each rank of a 2 x 4 torus sends two integers to its four neighbours."""
    launch("a b a b a b a b", fortran(binding), env=recorder)
    pairs = pairs_in(rows_of(tmp_path / "traffic"))
    assert (pairs[0, 1], pairs[0, 3], pairs[0, 4], sum(pairs.values())) == (24, 24, 48, 8 * 96)


def test_mpi4py(launch, recorder, system_mpi, tmp_path):
    script = "from mpi4py.MPI import COMM_WORLD as c; c.Sendrecv_replace(bytearray(77), 1 - c.rank)"
    launch("a b", sys.executable, "-c", script, env=recorder)
    assert pairs_in(rows_of(tmp_path / "traffic")) == {(0, 1): 77, (1, 0): 77}


def test_a_program_with_a_session_and_no_world(launch, program, recorder, tmp_path):
    if not launch("a b a b", program("plain-session"), env=recorder).stdout:
        pytest.skip("this MPI has no sessions")
    rows = rows_of(tmp_path / "traffic")
    assert pairs_in(rows) == {(rank, rank ^ 1): 4 for rank in range(4)}
    assert rows.count(["end", "finished"]) == 4


def test_a_second_run_leaves_the_first_recording_alone(launch, program, recorder, tmp_path):
    launch("a b", program("plain-lives"), "end", env=recorder)
    first = rows_of(tmp_path / "traffic")
    done = launch("a b", program("plain-lives"), "survive", env=recorder)
    assert done.stderr.count("already holds a recording") == 1
    assert rows_of(tmp_path / "traffic") == first


@pytest.fixture
def record(topomgr, testbed, program, tmp_path):
    def start(*words):
        job = ["--launcher", testbed / "fake-hosts-mpirun", "--hosts", "a,b,c", "--hosts-only"]
        command = [topomgr.program, "run", *job, "--record", "traffic", *words]
        clean = {k: v for k, v in os.environ.items() if not k.startswith(("TOPOMGR_", "SLURM_"))}
        return subprocess.Popen(
            command,
            cwd=tmp_path,
            env=clean,
            stdin=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )

    return start


def outcome(process):
    message = process.communicate(timeout=120)[1]
    return process.returncode, message


def test_a_window_of_time(record, program, tmp_path):
    status, message = outcome(
        record("--record-window", "2.5:", "--", program("plain-lives"), "late")
    )
    assert status == 0 and "recorded 3 ranks" in message
    rows = rows_of(tmp_path / "traffic")
    assert pairs_in(rows) == {(0, 1): 500, (1, 2): 500, (2, 0): 500}
    # It sleeps until its third second at least, and that is no time in MPI.
    assert all(int(row[2]) - int(row[3]) > 0.4e9 for row in rows if row[0] == "time")


def test_a_time_limit_leaves_a_partial_recording(record, program, tmp_path):
    process = record("--", program("plain-lives"), "hang")
    (tmp_path / "hanging").touch()
    while len(ranks := (tmp_path / "hanging").read_text().split()) < 3:
        assert process.poll() is None
        time.sleep(0.05)
    for pid in ranks:
        os.kill(int(pid), signal.SIGTERM)
    status, message = outcome(process)
    assert (
        status != 0 and "partial: a signal, such as that of a time limit, ended 3 ranks" in message
    )
    assert pairs_in(rows_of(tmp_path / "traffic")) == {(0, 1): 1000, (1, 2): 1000, (2, 0): 1000}


@pytest.mark.parametrize(
    "words, status, causes",
    [
        (["die"], None, ["rank 1 left nothing", "every rank died"]),
        (["abort"], 7, ["MPI_Abort ended rank 1"]),
        (["full"], 3, ["cannot write its traffic"]),
        (["--record-window", "50:", "end"], 0, ["sent each other nothing within --record-window"]),
    ],
)
def test_what_went_wrong_is_named_and_the_status_kept(record, program, words, status, causes):
    """Open MPI gives the other ranks time to write when one dies, and MPICH does not."""
    found, message = outcome(record(*words[:-1], "--", program("plain-lives"), words[-1]))
    assert found == status if status is not None else found != 0
    assert any(cause in message for cause in causes), message


def test_a_program_without_mpi(record):
    status, message = outcome(record("--", "sh", "-c", "exit 5"))
    assert status == 5 and "no traffic was recorded in traffic: no rank started the MPI" in message
