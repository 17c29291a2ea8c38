"""--mapping reads the files of every launcher."""

import csv

import pytest

JOB = ["--machine", "switch:", "--hosts", "a,b", "--ppn", 3]
LAYOUT = ["--node-layout", "pack:2 [numa] core:2 pu:2(indexes=0,4,1,5,2,6,3,7)"]


def places(topomgr, *job):
    return [(rank["host"], rank["t"]) for rank in topomgr.json("ranks", *job)]


@pytest.mark.parametrize("format", ["slots", "hostfile", "rankfile", "cray", "bgq", "lammps"])
@pytest.mark.parametrize(
    "nodes",
    [
        ["--hosts", "9,3,30,17", "--ppn", 6],
        ["--hosts", ",".join(str(7 * i % 24) for i in range(24))],
        ["--hosts", "5,2,2,7,5,5,9,2,7,7,9,9,1,1,1,5,2,7,9,1,4,4,4,4,4,3"],
    ],
    ids=["blocks", "hosts-like-slots", "uneven"],
)
def test_every_format_reads_back(topomgr, format, nodes):
    job = ["--machine", "torus:2x2x2x2x2", *nodes, "--stencil", "4x3x2,weights=100x10x1"]
    scores = topomgr.json("map", *job, "--format", format, "-o", "out")
    assert scores["after"]["hop_bytes"] < scores["before"]["hop_bytes"]
    for name in ("out", f"{format}:out"):
        again = topomgr.json("eval", *job, "--mapping", name)
        assert all(again[key] == scores["after"][key] for key in ("hop_bytes", "max_link_load"))


@pytest.mark.parametrize(
    "text",
    [
        "3\n0\n4\n1\n",
        "Slot\n3\n0\n4\n1\n",
        "b\na\nb\na.example.org\n",
        "rank 1=a slot=0\nRank 0 = b  slot=0 # first\nrank 3=+n0 slot=1\nrank 2=b slot=1\n",
        "rank 0=b slot=0:4-7\nrank 1=a slot=p8\nrank 2=b slot=1:*\nrank 3=a slot=p9\n",
    ],
)
def test_hand_written_placements(topomgr, tmp_path, text):
    (tmp_path / "placed").write_text(text)
    assert places(topomgr, *JOB, "--mapping", "placed") == [("b", 0), ("a", 0), ("b", 1), ("a", 1)]


@pytest.mark.parametrize(
    "text", ["5,3-4\n0-2\n", "0 5\n1 3\n2 4\n3 0\n4 1\n5 2\n"], ids=["cray", "lammps"]
)
def test_renumberings_list_the_rank_in_each_slot(topomgr, tmp_path, text):
    (tmp_path / "placed").write_text(text)
    assert places(topomgr, *JOB, "--mapping", "placed") == [
        ("b", 0),
        ("b", 1),
        ("b", 2),
        ("a", 1),
        ("a", 2),
        ("a", 0),
    ]


@pytest.mark.parametrize(
    "text, message",
    [
        ("", "placed:1: no tasks"),
        ("a\nc\n", "placed:2: this switch machine has no node 'c'"),
        ("a\na\na\na\n", "placed:4: 'a' has more ranks than its 3 slots"),
        ("slot\n#N/A\n1\n2\n", "placed:2: "),
        ("1\n1\n", "both in slot 1"),
        ("rank 0=a slot=0\nrank 2=a slot=1\n", "placed:2: there is a rank 2, but no rank 1"),
        ("rank 0=a slot=0\nrank 0=b slot=1\n", "placed:2: rank 0 is on line 1 too"),
        ("rank 0=a slot=0\nrank 1=a\n", "placed:2: expected rank N=HOST slot=CORES"),
        ("rank 0=a slot=3-1\n", "placed:1: expected a core"),
        ("rank 0=a slot=1:2\n", "has no core 2 in that package"),
        ("0,1,3\n1,2,4\n", "placed:2: rank 1 is listed twice"),
        ("0,1,3\n", "but not rank 2"),
        ("0,1,2\n3,,4\n", "placed:2: expected a rank in column 2, but it is empty"),
    ],
)
def test_bad_placements_are_refused(topomgr, tmp_path, text, message):
    (tmp_path / "placed").write_text(text)
    assert message in topomgr("ranks", *JOB, *LAYOUT, "--mapping", "placed", status=1).stderr


def test_gpus_follow_a_rankfiles_own_cores(topomgr, data, tmp_path):
    """The last two cores are on package 1, as are the GPUs on buses 82 and 83."""
    (tmp_path / "placed").write_text("rank 0=a slot=23\nrank 1=a slot=22\n")
    layout = "--node-layout", data / "corpus/hwloc/k40-4x-haswell-cod-v1.xml"
    job = "--hosts", "a", "--ppn", 2, *layout, "--gpus-per-rank", 1, "--mapping", "placed"
    gpus = [gpu for rank in topomgr.json("ranks", *job) for gpu in rank["gpus"]]
    assert sorted(gpus) == ["0000:82:00.0", "0000:83:00.0"]


def test_a_format_that_cannot_hold_the_given_placement_says_so(topomgr, tmp_path):
    (tmp_path / "placed").write_text("2\n3\n")
    job = "--machine", "mesh:8", "--hosts", "0,4,1,1", "--stencil", 2, "--mapping", "placed"
    assert "only the launcher's first 2 slots" in topomgr("map", *job, "--format", "cray").stderr


def test_real_placements(topomgr, data):
    with (data / "corpus/EXPECTED.tsv").open() as table:
        rows = [
            row
            for row in csv.DictReader(table, delimiter="\t")
            if row["path"].startswith("placement/")
        ]
    assert rows
    for row in rows:
        job = ["--mapping", data / "corpus" / row["path"]]
        if row["quantity"] != "placement":
            key = "job_nodes" if row["quantity"] == "hosts" else "ranks"
            assert str(topomgr.json("info", *job)[key]) == row["value"]
            continue
        ranks = topomgr.json("ranks", *job, "--node-layout", "pack:2 core:16 pu:1")
        rank = ranks[int(row["arguments"].removeprefix("rank="))]
        host, cores = row["value"].split()
        ends = [int(core) for core in cores.lstrip("p").split("-")]
        assert (rank["host"], rank["cpus"]) == (host, list(range(ends[0], ends[-1] + 1)))
