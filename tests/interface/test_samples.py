"""Files that a release wrote must always open. They are never written again: add new ones.

The usual job has two slots on each of the nodes 0, 3 and 10 of a torus, at (0, 0), (3, 0) and
(2, 2) in a plane of 4 x 4. Node 0 is then 1 hop from node 3 and 4 from node 10, which are 3 apart.
"""

import json
import re
import subprocess
from pathlib import Path

import pytest

SAMPLES = Path(__file__).resolve().parent / "samples"
JOB = ("--machine", "torus:4x4x2x2x2", "--hosts", "0,3,10", "--ppn", 2)
LAYOUT = ("--node-layout", "pack:1 core:2 pu:1")
PLACEMENT_FORMATS = ["slots", "hostfile", "rankfile", "cray", "bgq", "lammps"]
SLOTS = [4, 0, 2, 5, 1, 3]
NAMES_BOTH_VERSIONS = r"version\D{1,6}99\b.*\b[12]\b"


@pytest.mark.parametrize(
    "sample, hosts, hop_bytes",
    [
        ("spec.json", ["0", "3", "10"], 1 + 3 + 4),
        ("model.json", ["0", "3", "10"], 1 + 3 + 4),
        # The same places in a mesh, which does not wrap.
        ("site-table.json", ["a", "b", "c"], 3 + 3 + 4),
        # n0 is on one leaf switch, and the others on another. A third switch joins the two.
        ("slurm.json", ["n0", "n2", "n3"], 4 + 2 + 4),
        # Likewise, but cables join the two.
        ("infiniband.json", ["n0", "n2", "n3"], 3 + 2 + 3),
    ],
)
def test_saved_machines(topomgr, sample, hosts, hop_bytes):
    machine = ("--machine", SAMPLES / sample)
    assert [rank["host"] for rank in topomgr.json("ranks", *machine)] == sorted(
        2 * hosts, key=hosts.index
    )
    assert topomgr.json("eval", *machine, "--stencil", 6)["hop_bytes"] == hop_bytes


def test_saved_forwarding_tables(topomgr):
    """The way to n2 is over the SDR cable, of 8 Gbit/s, and that to n3 over the QDR one."""
    for host, bandwidths in (("n2", [4e9, 1e9, 4e9]), ("n3", [4e9, 4e9, 4e9])):
        path = topomgr.json("path", "n0", host, "--machine", SAMPLES / "infiniband.json")
        assert [step["bandwidth"] for step in path["steps"]] == bandwidths


@pytest.mark.parametrize("words", [("--machine",), (*JOB, "--model")])
def test_model(topomgr, words):
    rows = topomgr.json("model", *words, SAMPLES / "model.json")
    values = {row["name"]: row["value"] for row in rows}
    assert (values["overhead"], values["bandwidth.A"]) == (2e-6, 1e9)


@pytest.mark.parametrize("name", PLACEMENT_FORMATS)
def test_placements_are_read(topomgr, name):
    job = (*JOB, *LAYOUT, "--mapping", SAMPLES / f"placement.{name}")
    ranks = topomgr.json("ranks", *job)
    assert [rank["host"] for rank in ranks] == 2 * ["10", "0", "3"]
    assert [rank["cpus"] for rank in ranks] == 3 * [[0]] + 3 * [[1]]
    assert topomgr.json("eval", *job, "--stencil", 6)["hop_bytes"] == 2 * (4 + 1 + 3)


@pytest.mark.parametrize("name", PLACEMENT_FORMATS)
def test_placements_are_written_as_before(topomgr, name):
    def rows(text):
        return [line for line in text.splitlines() if not line.startswith("#")]

    pins = ",".join(f"{task}={slot}" for task, slot in enumerate(SLOTS))
    written = topomgr("map", *JOB, *LAYOUT, "--stencil", 6, "--pin", pins, "--format", name).stdout
    assert rows(written) == rows((SAMPLES / f"placement.{name}").read_text())


def test_recorded_traffic(topomgr):
    """Of six ranks, 0 sent 100 bytes to 2, which sent 10 back and 1 to 4."""
    score = topomgr.json("eval", *JOB, "--graph", SAMPLES / "traffic.mtx")
    assert (score["tasks"], score["hop_bytes"], score["max_link_load"]) == (6, 110 * 1 + 1 * 3, 100)


def test_recording(topomgr):
    """The same, and in a second phase an all-to-all of 1,000 bytes between the ranks 1 and 5."""
    score = topomgr.json("eval", *JOB, "--graph", SAMPLES / "recording")
    assert (score["tasks"], len(score["phases"])) == (6, 2)
    assert score["hop_bytes"] == 110 * 1 + 1 * 3 + 2 * 1000 * 4


def describe_layout(build_dir, text):
    program = build_dir / "bin/describe-layout"
    return subprocess.run([program], input=text, capture_output=True, text=True)


def test_serialized_layout(build_dir):
    """That of node.xml."""
    assert describe_layout(
        build_dir, (SAMPLES / "layout.json").read_text()
    ).stdout.splitlines() == [
        "cpu 0 in package 0",
        "cpu 1 in package 1",
        "nvidia gpu 0000:01:00.0 on node 0 with 1 links",
        "nvidia gpu 0000:02:00.0 on node 0 with 1 links",
        "intel coprocessor 0000:81:00.0 on node 1 with 0 links",
        "intel coprocessor 0000:82:00.0 on node 1 with 0 links",
        "other nic 0000:03:00.0 on node 0 with 0 links",
    ]


def test_pickles(python):
    """The job is placed in SLOTS, on nodes of two packages. The traffic is the recorded one."""
    script = f"""
import pickle
job = pickle.load(open("{SAMPLES}/job.pickle", "rb"))
traffic = pickle.load(open("{SAMPLES}/traffic.pickle", "rb"))
print(job.slots.tolist())
print(job.ranks()["package"].tolist())
print(dict(zip(*(job.parameters()[column] for column in ("name", "value"))))["overhead"])
print(job.evaluate(traffic).hop_bytes)
"""
    # Tasks 0, 2 and 4 are on the nodes 10, 3 and 0.
    hop_bytes = 110 * 3 + 1 * 1
    assert python("-c", script) == [str(SLOTS), "[0, 0, 0, 1, 1, 1]", "2e-06", str(hop_bytes)]


@pytest.mark.parametrize(
    "sample, member, words",
    [
        ("spec.json", None, ("--machine",)),
        ("slurm.json", None, ("--machine",)),
        ("model.json", "model", ("--machine",)),
        ("model.json", "model", (*JOB, "--model")),
    ],
)
def test_a_newer_file_is_refused(topomgr, tmp_path, sample, member, words):
    document = json.loads((SAMPLES / sample).read_text())
    (document[member] if member else document).update(version=99, invented_later=True)
    (tmp_path / "newer.json").write_text(json.dumps(document))
    message = topomgr("model", *words, "newer.json", status=1).stderr
    assert "newer.json" in message and re.search(NAMES_BOTH_VERSIONS, message)


def test_newer_slots_are_refused(topomgr, tmp_path):
    """Version 1 has no mark, and a later one is to start with this line."""
    (tmp_path / "newer").write_text("# topomgr slots version 99\n0\n")
    message = topomgr("ranks", *JOB, "--mapping", "newer", status=1).stderr
    assert re.search(NAMES_BOTH_VERSIONS, message)


def test_a_newer_layout_is_refused(build_dir):
    done = describe_layout(build_dir, '{"topomgr_node_layout": 99}')
    assert done.returncode == 1 and re.search(NAMES_BOTH_VERSIONS, done.stderr)


def test_newer_pickles_are_refused(python):
    script = """
import topomgr
for kind in (topomgr.TopoManager, topomgr.Traffic):
    try:
        kind.__new__(kind).__setstate__({"version": 99})
    except topomgr.InputError as error:
        print(error)
"""
    assert [bool(re.search(NAMES_BOTH_VERSIONS, line)) for line in python("-c", script)] == [
        True
    ] * 2
