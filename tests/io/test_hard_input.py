"""Input that is too large, too odd or unsound is refused, with its cause and in little memory."""

import gzip
import json
import os
import subprocess
import threading

import pytest

MIB = 1 << 20
BANNER = "%%MatrixMarket matrix coordinate integer general\n"
GRAPH = ["--machine", "mesh:4", "--graph", "input"]
RING = ["--machine", "mesh:4", "--stencil", "4"]


@pytest.fixture
def in_100_mb(in_100_mb):
    """Evaluates with little memory, and perhaps with a pipe for input."""
    topomgr = in_100_mb

    def evaluate(*words, status, piped=b""):
        done = subprocess.run(
            [topomgr.program, "eval", "--json", *words],
            cwd=topomgr.folder,
            env={name: value for name, value in os.environ.items() if "SAN_" in name}
            | {"LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH", "")},
            input=piped,
            capture_output=True,
        )
        assert done.returncode == status, done.stderr
        return (done.stderr if status else done.stdout).decode()

    return evaluate


def bomb(mebibytes):
    return gzip.compress(b"0 1\n" * (MIB // 4)) * mebibytes


@pytest.mark.parametrize(
    "text, message",
    [
        ("4000000000 1\n2\n1\n", "input:1: expected the number of tasks"),
        ("2 4000000000\n2\n1\n", "input:1: expected the number of edges"),
        ("100000000 1000000000\n2\n1\n", "input:1: the header promises 100000000 tasks"),
        ("0\n4000000000 2\n0 000\n1 1\n1 0\n", "input:2: expected the number of vertices"),
        ("0\n100000000 2000000000\n0 000\n1 1\n1 0\n", "input:5: the file ends"),
        (BANNER + "4000000000 4000000000 1\n1 2 5\n", "input:2: expected the number of rows"),
        (BANNER + "4 4 1000000000\n1 2 5\n", "input:3: the file ends after 1 of"),
        (BANNER + "100000000 100000000 1\n1 2 5\n", "too many are silent"),
        (BANNER.replace("coordinate", "array") + "100000000 100000000\n0\n", "the file ends"),
        ("0 4000000000 5\n", "input:1: expected a rank"),
        ("0 100000000 5\n", "too many are silent"),
    ],
)
def test_a_count_is_checked_before_memory_is_taken(in_100_mb, tmp_path, text, message):
    (tmp_path / "input").write_text(text)
    assert message in in_100_mb(*GRAPH, status=1)


@pytest.mark.parametrize(
    "option, value",
    [
        ("--hosts", "n[0-99999999999]"),
        ("--hosts", "a[1-999]b[1-999]c[1-999]"),
        ("--hosts", "n[1-16000000]" + "[000000000000000001]" * 20),
        ("--stencil", "100000x100000x100000"),
        ("--pattern", "pencils:100000x100000"),
        ("--pattern", "allreduce:100000000"),
        ("--pattern", "doubling:100000000"),
        ("--pattern", "tree:100000000"),
        ("--pattern", "broadcast:100000000"),
        ("--model", ",".join(f"latency.c{n}=1us" for n in range(300))),
    ],
    ids=lambda value: value[:30],
)
def test_an_option_past_a_limit_is_refused(in_100_mb, option, value):
    rest = RING[:2] if option in ("--stencil", "--pattern") else RING
    assert "the limit is" in in_100_mb(*rest, option, value, status=1)


@pytest.mark.parametrize(
    "option, text, message",
    [
        ("--allocation", "n[1-9999] slots=9999\n", "too many hosts"),
        ("--mapping", "n*16777216\nm\n", "too many hosts"),
        ("--mapping", "rank 0=n[1-16000000] slot=0\n", "input:1: a host name cannot hold '['"),
        ("--mapping", "rank 1=0 slot=" + "0-63:0-65535;" * 1000 + "0\n", "no rank 0"),
        ("--model", "[" * 100000, "nested too deep"),
        ("--model", '{"model": [' + "{}," * 100000 + "{}]}", "too many keys and values"),
    ],
    ids=lambda value: value[:20],
)
def test_a_small_file_cannot_call_up_much(in_100_mb, tmp_path, option, text, message):
    (tmp_path / "input").write_text(text)
    assert message in in_100_mb(*RING, option, "input", status=1)


def test_a_file_past_the_limit_is_refused_unread(in_100_mb, tmp_path):
    with open(tmp_path / "input", "wb") as sparse:
        sparse.truncate(2**32 + 1)
    assert "the limit is 4294967296 bytes" in in_100_mb(*GRAPH, status=1)


def test_the_limit_counts_bytes_after_decompression(in_100_mb, tmp_path):
    """With the limit of a node's layout, which is far lower than that of traffic."""
    (tmp_path / "node.xml").write_bytes(bomb(1000))
    for path, piped in ("node.xml", b""), ("/dev/stdin", bomb(1000)):
        assert "too large" in in_100_mb(*RING, "--node-layout", path, status=1, piped=piped)


def test_a_large_file_that_compresses_well_is_no_bomb(topomgr, tmp_path):
    padding = gzip.compress(b"%" + b" " * MIB + b"\n") * 80
    (tmp_path / "input.graph").write_bytes(gzip.compress(b"2 1 1\n2 5\n1 5\n") + padding)
    assert topomgr.json("eval", *GRAPH[:3], "input.graph")["hop_bytes"] == 5


@pytest.mark.parametrize(
    "option", ["--graph", "--allocation", "--mapping", "--task-loads", "--model"]
)
def test_what_is_not_text_is_refused(in_100_mb, tmp_path, option):
    (tmp_path / "wide").write_text("0\n1\n", encoding="utf-16")
    (tmp_path / "holed").write_bytes(b"0\n" * 5000 + bytes(4096))
    (tmp_path / "folder").mkdir()
    rest = RING[:2] if option == "--graph" else RING
    for name, message in {
        "/dev/zero": "/dev/zero:1: not plain text",
        "wide": "wide:1: not plain text",
        "holed": "holed:5001: not plain text",
        "folder": "expected Open MPI profiles" if option == "--graph" else "Is a directory",
        "x" * 300: "x: ",
    }.items():
        assert message in in_100_mb(*rest, option, name, status=1)


def pair_in_every_format(weight):
    return [
        f"2 1 1\n2 {weight}\n1 {weight}\n",
        f"0\n2 2\n0 010\n1 {weight} 1\n1 {weight} 0\n",
        f"{BANNER}2 2 1\n1 2 {weight}\n",
        f"0 {weight}\n0 0\n",
        f"0 1 {weight}\n",
    ]


def test_a_weight_is_read_exactly_or_refused(topomgr, tmp_path):
    for weight in 2**32 + 1, 2**53 + 1:
        for text in pair_in_every_format(weight):
            (tmp_path / "input").write_text(text)
            assert topomgr.json("eval", *GRAPH)["hop_bytes"] == weight, text
    for text in pair_in_every_format(2**64 + 1):
        (tmp_path / "input").write_text(text)
        assert f"found '{2**64 + 1}'" in topomgr("eval", *GRAPH, status=1).stderr, text


@pytest.mark.parametrize(
    "text",
    [f"0 1 {2**62}\n1 0 {2**62}\n", f"0 1 {2**62}\n2 3 {2**62}\n", f"0 2 {2**62}\n"],
    ids=["a-pair", "all-pairs", "hop-bytes"],
)
def test_a_sum_that_would_overflow_is_refused(topomgr, tmp_path, text):
    (tmp_path / "input").write_text(text)
    assert "63 bits" in topomgr("map", *GRAPH, "-o", "out", status=1).stderr
    assert not (tmp_path / "out").exists()


def test_long_routes_do_not_fill_memory(in_100_mb, tmp_path):
    (tmp_path / "input").write_text("".join(f"0 {rank} 1000000\n" for rank in range(1, 4000)))
    machine = ["--machine", "mesh:4000,bandwidth=1,latency=0"]
    score = json.loads(in_100_mb(*machine, "--graph", "input", status=0))
    assert score["seconds"] == pytest.approx(3.999)  # all of it crosses the first link


@pytest.mark.parametrize("stencil, hops", [("8x8x8", 1536), ("12x6x10", 2160), ("16x16x16", 12288)])
def test_a_stencil_in_order_on_its_own_torus_is_not_made_worse(topomgr, stencil, hops):
    # The last axis of a stencil varies fastest, and the first of a torus.
    machine = "torus:" + "x".join(reversed(stencil.split("x")))
    scores = topomgr.json("map", "--machine", machine, "--stencil", stencil, "-o", "out")
    assert scores["before"]["hop_bytes"] == scores["after"]["hop_bytes"] == hops


@pytest.mark.parametrize(
    "text, cpus",
    [
        ("b\na\nb\n", [[0], [0], [2]]),
        ("rank 0=b slot=3\nrank 1=a slot=1-2\nrank 2=b slot=0\n", [[3], [1, 2], [0]]),
    ],
    ids=["hostfile", "rankfile"],
)
def test_a_placement_through_a_pipe_gives_hosts_cores_and_slots(topomgr, tmp_path, text, cpus):
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_text, args=[text], daemon=True).start()
    ranks = topomgr.json("ranks", "--node-layout", "pack:1 core:4 pu:1", "--mapping", "pipe")
    assert [(rank["host"], rank["cpus"]) for rank in ranks] == list(zip("bab", cpus))
