"""Real machines' tables and real traffic, against values that were derived without topomgr."""

import pytest

MACHINES = {
    "titan-xk7-nid-cname-xyz.map": "gemini:25x16x24",
    "franklin-xt4-nodemap.txt": "torus:17x24x24",
}


@pytest.mark.parametrize("table", MACHINES)
def test_site_table(topomgr, expected, table):
    rows = expected(f"cray-torus/{table}")
    job = ["--machine", MACHINES[table], "--coordinates", rows[0].path]
    info = topomgr.json("info", *job)

    # Service nodes are in no job, so these questions go to a copy of the table without any.
    whole = topomgr.folder / "whole"
    whole.write_text(rows[0].path.read_text().replace("service", "compute"))
    ranks = topomgr.json("ranks", "--machine", MACHINES[table], "--coordinates", whole)
    nodes = {int(rank["host"].removeprefix("nid")): rank for rank in ranks}
    places = [node["coords"] for node in nodes.values()]

    answers = {
        "nodes": lambda: info["nodes"],
        "compute_nodes": lambda: info["ranks"],
        "service_nodes": lambda: info["service_nodes"],
        "routers_with_nodes": lambda: len(set(map(tuple, places))),
        "torus_dims": lambda: "x".join(str(max(axis) + 1) for axis in zip(*places)),
        "max_nid": lambda: max(nodes),
        "coords": lambda nid: ",".join(map(str, nodes[nid]["coords"])),
        "cname": lambda nid: nodes[nid]["location"],
        "router_hops": lambda a, b: topomgr.json("path", f"nid{a}", f"nid{b}", *job)["hops"],
    }
    for row in rows:
        nids = [int(word.removeprefix("nid=")) for word in row.arguments]
        assert str(answers[row.quantity](*nids)) == row.value, row


def evaluate(topomgr, graph, *job):
    """By default every task has a node of its own, so that all traffic leaves its node."""
    return topomgr.json("eval", "--graph", graph, *(job or ["--machine", "torus:8192"]))


def values(rows):
    return {" ".join([row.quantity, *row.arguments]): row.value for row in rows}


@pytest.mark.parametrize(
    "name",
    ["m16x16.grf", "m16x16-base100000.grf", "3elt.grf.gz", "m16x16.mtx"],
)
def test_unweighted_graph(topomgr, expected, name):
    rows = expected(f"traffic/scotch-{name}")
    want, score = values(rows), evaluate(topomgr, rows[0].path)
    assert score["tasks"] == int(want["vertices"])
    assert score["off_node_bytes"] == int(want["edges"])
    if "m16x16" in name:
        # Whatever the base, every edge of the grid is one hop on a mesh of its shape.
        assert evaluate(topomgr, rows[0].path, "--machine", "mesh:16x16")["hop_bytes"] == 480


@pytest.mark.parametrize("level", [1, 2])
def test_open_mpi_profiles(topomgr, expected, level):
    rows = expected(f"traffic/openmpi-monitoring-level{level}/")
    want = values(rows)
    for path in rows[0].path, rows[0].path / "ring8":
        score = evaluate(topomgr, path)
        assert score["tasks"] == int(want["ranks"])
        assert score["off_node_bytes"] == int(want["total_bytes E"]) + int(want["total_bytes I"])


@pytest.mark.parametrize("name", ["treematch-64.mat", "netloc-app-64.mat"])
def test_dense_matrix_under_any_name(topomgr, expected, name):
    rows = expected(f"traffic/{name}")
    want = values(rows)
    (topomgr.folder / "traffic.txt").write_bytes(rows[0].path.read_bytes())
    for path in rows[0].path, "traffic.txt":
        score = evaluate(topomgr, path)
        assert score["tasks"] == int(want["ranks"])
        assert score["off_node_bytes"] == int(want["sum_off_diagonal"])
