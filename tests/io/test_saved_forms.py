"""Every reader gives the clean file's result on the file as people save it."""

import gzip
import json

import pytest

MESH = ["--machine", "mesh:2x2x2x2x2", "--hosts", "0,1,3,7"]
PAIR = [*MESH[:2], "--hosts", "0,1", "--ppn", 2]
# A ring 0-1-2-3 of weights 5, 7, 9 and 1200, on nodes that are 1, 1, 1 and 3 hops apart.
RING_COST = 5 + 7 + 9 + 3 * 1200
TITLE = "Saved on Monday\n\n"
PROFILE = "# POINT TO POINT\nE {} {} {} bytes 1 msgs sent\n# OSC\n# COLLECTIVES\n"


def forms(text, separators=",;\t", title=TITLE, blank_rows=True, comment="#", other_case=True):
    """Each differs from `text` in one way, but for the last, which has several."""
    result = {
        "clean": text,
        "CRLF": text.replace("\n", "\r\n"),
        "BOM": "\ufeff" + text,
        "no final newline": text[:-1],
        "comment": text.replace("\n", f"\n{comment} a note, 12\n", 1),
        "title": title + text,
        "blank rows": text.replace("\n", "\n\n") if blank_rows else "\n" + text + "\n",
        "upper case": text.upper() if other_case else text,
    }
    result |= {f"divided by {mark!r}": text.replace(" ", mark) for mark in separators}
    result["Windows"] = "\ufeff" + (title + text[:-1]).replace("\n", "\r\n")
    files = {form.encode(): name for name, form in result.items()}
    return files | {gzip.compress(text.encode()): "gzip"}


def each_form(tmp_path, files, name="saved"):
    for content, form in files.items():
        (tmp_path / name).write_bytes(content)
        yield form


@pytest.mark.parametrize(
    "files",
    [
        # In METIS a blank row is a task.
        forms("4 4 1\n2 5 4 1200\n1 5 3 7\n2 7 4 9\n3 9 1 1200\n", "\t", blank_rows=False),
        forms("0\n4 8\n0 010\n2 5 1 1200 3\n2 5 0 7 2\n2 7 1 9 3\n2 9 2 1200 0\n"),
        forms(
            "%%MatrixMarket matrix coordinate integer general\n"
            "4 4 4\n1 2 5\n2 3 7\n3 4 9\n4 1 1200\n",
            comment="%",
        ),
        forms("0 5 0 0\n0 0 7 0\n0 0 0 9\n1200 0 0 0\n"),
        forms("0 1 5\n1 2 7\n2 3 9\n3 0 1200\n"),
        forms("bytes to from\n5 1 0\n7 2 1\n9 3 2\n1200 0 3\n"),
    ],
    ids=["metis", "scotch", "matrix-market", "dense", "edges", "edges-with-header"],
)
def test_graphs(topomgr, tmp_path, files):
    for form in each_form(tmp_path, files):
        assert topomgr.json("eval", *MESH, "--graph", "saved")["hop_bytes"] == RING_COST, form


def test_profiles(topomgr, tmp_path):
    (tmp_path / "app.1.prof").write_text(PROFILE.format(1, 0, 7))
    clean = PROFILE.format(0, 1, 5)
    files = forms(clean, "", title="")
    files[clean.replace("E 0 1 5", "E\t0\t1\t5").encode()] = "tabs"
    for form in each_form(tmp_path, files, "app.0.prof"):
        assert topomgr.json("eval", *MESH, "--graph", "app")["hop_bytes"] == 12, form


def test_task_loads(topomgr, tmp_path):
    # Only task 0 alone against the other three is balanced, which cuts two edges of the ring.
    job = ["--machine", "mesh:2", "--stencil", 4, "--task-loads", "saved"]
    for form in each_form(tmp_path, forms("task load\n3 10\n0 30\n1 10\n2 10\n")):
        assert topomgr("map", *job).stdout.split() in (list("0111"), list("1000")), form


@pytest.mark.parametrize(
    "files",
    [
        forms("host slots\n3 2\n1 1\n"),
        forms("3 slots=2\n1\n"),
    ],
    ids=["table", "open-mpi"],
)
def test_allocations(topomgr, tmp_path, files):
    for form in each_form(tmp_path, files):
        ranks = topomgr.json("ranks", "--machine", "mesh:4", "--allocation", "saved")
        assert [rank["coords"] for rank in ranks] == [[3], [3], [1]], form


@pytest.mark.parametrize(
    "files",
    [
        forms("3\n0\n2\n1\n"),
        forms("rank 0=1 slot=1\nrank 1=0 slot=0\nrank 2=1 slot=0\nrank 3=0 slot=1\n", "\t"),
        forms("1,3\n2,0\n"),
        forms("0 1\n1 3\n2 2\n3 0\n", "\t"),
        forms("1 0 0 0 0 1\n0 0 0 0 0 0\n1 0 0 0 0 0\n0 0 0 0 0 1\n"),
        forms("slot task\n0 1\n1 3\n2 2\n3 0\n"),
    ],
    ids=["slots", "rankfile", "cray", "lammps", "bgq", "table"],
)
def test_placements(topomgr, tmp_path, files):
    for form in each_form(tmp_path, files):
        ranks = topomgr.json("ranks", *PAIR, "--mapping", "saved")
        places = [(rank["coords"][0], rank["t"]) for rank in ranks]
        assert places == [(1, 1), (0, 0), (1, 0), (0, 1)], form


def test_models(topomgr, tmp_path):
    text = json.dumps({"model": {"version": 1, "parameters": {"latency.X": 2}}}, indent=1) + "\n"
    for form in each_form(tmp_path, forms(text, "\t", title="", comment="//", other_case=False)):
        path = topomgr.json("path", 0, 1, "--machine", "mesh:2", "--model", "saved")
        assert path["seconds"] == pytest.approx(2), form
