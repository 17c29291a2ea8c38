"""Other people's programs read what we export: SimGrid, NetworkX and Graphviz."""

import json
import subprocess

import networkx
import pytest
from simgrid_cases import messages, simulate


def simulated_halo(topomgr, build_dir, tmp_path, job, shape):
    topomgr("export", *job, "-o", "platform.xml")
    hosts = topomgr("export", *job, "--format", "simgrid-hosts").stdout.split()
    phases = messages("halo", shape, 2**20)
    return simulate(build_dir / "bin/simgrid-oracle", tmp_path / "platform.xml", phases, hosts)[0]


@pytest.mark.parametrize(
    "job",
    [
        ("--machine", "gemini:3x4x8", "--hosts", "nid000[10-21],nid001[00-11]", "--ppn", 2),
        ("--machine", "fattree:4x4x3,parents=1x2x1"),
        ("--machine", "mesh:4x4", "--ppn", 3, "--model", "bandwidth.Y=1GB/s,overhead=20us"),
    ],
    ids=lambda job: job[1],
)
def test_simgrid_times_an_export_as_we_do(topomgr, build_dir, tmp_path, job):
    (tmp_path / "slots").write_text("".join(f"{rank * 7 % 48}\n" for rank in range(48)))
    job = (*job, "--mapping", "slots")
    ours = topomgr.json("eval", *job, "--pattern", "halo:4x4x3,bytes=1048576")["seconds"]
    theirs = simulated_halo(topomgr, build_dir, tmp_path, job, (4, 4, 3))
    assert theirs == pytest.approx(ours, rel=0.05)


@pytest.mark.parametrize("machine, hops", [("torus:10x10x6", 3), ("fattree:10x10x6", 6)])
def test_a_large_export_leaves_routing_to_simgrid(topomgr, build_dir, tmp_path, machine, hops):
    assert "shortest" in topomgr("export", "--machine", machine, "-o", "platform.xml").stderr
    oracle, sends = build_dir / "bin/simgrid-oracle", [[(0, 1, 5000)]]
    seconds, _ = simulate(oracle, tmp_path / "platform.xml", sends, ["0", "111"])
    assert seconds == pytest.approx(1e-6 + hops * 100e-9 + 1e-6)


@pytest.mark.parametrize(
    "job, gap",
    [
        (("--machine", "dragonfly:3x1x4x2"), "spreads traffic"),
        (("--machine", "preset:dgx-h100,nodes=2"), "several routes or adapters"),
        (("--machine", "torus:4", "--node-layout", "xk7"), "inside nodes"),
    ],
)
def test_an_export_says_what_it_leaves_out(topomgr, job, gap):
    done = topomgr("export", *job)
    assert gap in done.stderr and gap in done.stdout
    assert topomgr("export", "--machine", "torus:4").stderr == ""


def test_graphml_holds_the_machine_its_ranks_and_its_loads(topomgr):
    job = ("--machine", "torus:4x3", "--hosts", "5,6", "--ppn", 2, "--pattern", "shift:4,bytes=9")
    graph = networkx.parse_graphml(topomgr("export", *job, "--format", "graphml").stdout)
    assert (len(graph), graph.number_of_edges()) == (24, 12 * 4 + 12 * 2)
    ranks = {node["label"]: node["ranks"] for node in graph.nodes.values() if node.get("in_job")}
    assert ranks == {"5": "0,1", "6": "2,3"}
    loaded = {
        (graph.nodes[a]["label"], graph.nodes[b]["label"]): (link["bytes"], link["bandwidth"])
        for a, b, link in graph.edges(data=True)
        if link.get("bytes")
    }
    assert loaded == {
        ("router(1,1)", "router(2,1)"): (9, 5e9),
        ("router(2,1)", "router(1,1)"): (9, 5e9),
    }


def test_graphviz_reads_the_dot_file(topomgr):
    text = topomgr("export", "--machine", "fattree:2x2", "--format", "dot").stdout
    graph = json.loads(subprocess.check_output(["dot", "-Tdot_json"], input=text, text=True))
    assert (len(graph["objects"]), len(graph["edges"])) == (4 + 2 + 2, 2 * (4 + 4))
