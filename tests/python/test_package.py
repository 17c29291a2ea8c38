"""The Python package, against paper and pencil, NumPy formulas and the command."""

import json
import pickle
import signal
import subprocess
import sys
import threading
import time

import networkx
import numpy as np
import pandas
import pytest
import scipy.sparse
from pytest import approx

import topomgr as package
from topomgr import Error, InputError, TopoManager, Traffic, patterns, plot

XE6 = TopoManager("gemini:11x6x8", ppn=32, node_layout="xe6-interlagos", hosts="nid000[08-31]")
RING = TopoManager("torus:8")


def test_coordinates_and_their_inverse():
    job = TopoManager("torus:4x3x2", ppn=2)
    assert job.coordinates().shape == (48, 4)
    assert job.coordinates(47).tolist() == [3, 2, 1, 1]
    assert (job.rank_at(job.coordinates()) == np.arange(48)).all()
    assert job.rank_at([0, 0, 0, 2]) == -1
    assert (len(job), job.dims, job.t_size, job.node_of(5)) == (48, (4, 3, 2), 2, 2)


@pytest.mark.parametrize("dtype", [np.int64, np.int32, np.uint16, float])
def test_hops_broadcast_and_match_a_formula(dtype):
    job, ranks = TopoManager("torus:7x6", ppn=2), np.arange(84)
    x, y = ranks // 2 % 7, ranks // 14
    dx, dy = abs(x[:, None] - x), abs(y[:, None] - y)
    expected = np.minimum(dx, 7 - dx) + np.minimum(dy, 6 - dy)
    ranks = ranks.astype(dtype)
    assert (job.hops(ranks[:, None], ranks) == expected).all()
    assert (job.hops(9, ranks[::-3]) == expected[9, ::-3]).all()
    assert (job.hops(ranks, 9) == expected[:, 9]).all()
    assert job.hops(0, 83) == job.hops(ranks[0], ranks[83]) == 2
    assert job.hops(ranks[:0], ranks[:0]).shape == (0,)


@pytest.mark.parametrize("rank", [8, -1, 2**32, 2**32 + 1, 0.5, float("nan")])
def test_a_rank_that_does_not_exist_is_refused(rank):
    for a, b in [(0, rank), ([0, 1], [0, rank]), (rank, [0, 1])]:
        with pytest.raises(InputError, match="rank"):
            RING.hops(a, b)


def test_errors_carry_the_librarys_message():
    with pytest.raises(ValueError, match="no node '99'") as caught:
        TopoManager("torus:8", hosts=[1, 99])
    assert isinstance(caught.value, Error)
    assert type(pickle.loads(pickle.dumps(caught.value))) is InputError
    with pytest.raises(TypeError, match="node_layout"):
        TopoManager("torus:8", layout="xk7")
    with pytest.raises(InputError, match="square"):
        RING.evaluate(np.ones((2, 3)))
    with pytest.raises(InputError, match="found 0.5; round them"):
        RING.evaluate([[0, 0.5], [0, 0]])
    with pytest.raises(InputError, match="same machine"):
        RING.report(after=TopoManager("mesh:8"))
    with pytest.raises(InputError, match="negative"):
        RING.evaluate([[0, -1], [0, 0]])


def test_variables_supply_missing_keywords(monkeypatch):
    monkeypatch.setenv("TOPOMGR_MACHINE", "mesh:3x3")
    assert repr(TopoManager(ppn=2)) == "<TopoManager: 18 ranks on 9 nodes of mesh 3x3>"
    assert "node_layout" in TopoManager.__doc__


def test_every_form_of_traffic_gives_the_same_answer(tmp_path):
    dense = np.zeros((8, 8))
    dense[0, 2], dense[1, 3] = 5000, 10000
    graph = networkx.DiGraph()
    graph.add_nodes_from(reversed(range(8)))
    graph.add_weighted_edges_from([(0, 2, 5000), (1, 3, 10000)])
    np.savetxt(tmp_path / "matrix.csv", dense, fmt="%d", delimiter=",")
    messages = Traffic.from_messages([0, 1], [2, 3], [5000, 10000], tasks=8)
    for traffic in (dense, scipy.sparse.csr_array(dense), graph, tmp_path / "matrix.csv", messages):
        result = RING.evaluate(traffic)
        assert (result.hop_bytes, result.max_link_load) == (30000, 15000)
        assert result.seconds == RING.predict(traffic) == approx(4.2e-6)
        assert (result.bottleneck.source, result.bottleneck.target) == ("router(1)", "router(2)")
        assert result.bottleneck.ranks.tolist() == [0, 1, 2, 3]


def test_an_undirected_graph_loads_links_both_ways():
    links = RING.links(networkx.path_graph("abc"))
    assert links["bytes"].tolist() == [1, 1, 1, 1]
    assert RING.bytes_by_hops(networkx.path_graph("abc")).tolist() == [0, 2]


def test_phases_follow_each_other():
    both = Traffic.in_sequence([patterns.shift(8, 5000), patterns.ring(8, 40000)])
    assert RING.evaluate(both).phase_seconds == approx([2.1e-6, 14 * 2.1e-6])


def test_undirected_edges_count_once_in_each_phase():
    halo = patterns.halo((8,), 10)
    score = RING.evaluate(Traffic.in_sequence([halo, halo]))
    assert (score.hop_bytes, score.max_link_load) == (2 * 8 * 10, 2 * 10)


def test_phases_keep_their_loads():
    heavy = Traffic(patterns.halo((4,), 10), loads=[3, 1, 1, 1])
    mapped = TopoManager("torus:2").map(Traffic.in_sequence([patterns.shift(4, 1), heavy]))
    nodes = mapped.coordinates()[:, 0].tolist()
    assert nodes.count(nodes[0]) == 1


def test_a_job_is_saved_as_it_was_read_whatever_becomes_of_its_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "site").write_text("SwitchName=s Nodes=n[1-2]\n")
    job = TopoManager("site", hosts="n1.example.org,n2")
    monkeypatch.chdir("/")
    assert pickle.loads(pickle.dumps(job)).hops(0, 1) == 2
    assert "n1.example.org" in job.save()
    other = TopoManager(tmp_path / "site")
    job.save(tmp_path / "site")
    assert pickle.loads(pickle.dumps(job)).hops(0, 1) == 2
    (tmp_path / "site").unlink()
    assert pickle.loads(pickle.dumps(other)).hosts == ["n1", "n2"]


def test_lists_and_arrays_mean_what_their_text_does(monkeypatch):
    monkeypatch.setenv("TOPOMGR_MAPPING", "absent")
    node = dict(ppn=2, node_layout="core:4 pu:1", cpu_list=[[0, 1], [2, 3]])
    job = TopoManager("mesh:1", mapping=[1, 0], **node)
    assert [tuple(cpus) for cpus in job.ranks()["cpus"]] == [(2, 3), (0, 1)]


def test_a_path_takes_the_jobs_own_host_names():
    assert TopoManager("mesh:3").with_host_names(["a", "b", "c"]).path("a", "c").hops == 2


def test_routers_that_are_only_assumed_are_not_counted():
    assert TopoManager("dragonfly:aries", hosts="nid00008").info()["routers"] == 1


def test_tables_go_straight_into_pandas(topomgr):
    job = ("--machine", "gemini:11x6x8", "--ppn", 32, "--node-layout", "xe6-interlagos")
    listed = topomgr.json("ranks", *job, "--hosts", "nid000[08-31]")
    frame = pandas.DataFrame(XE6.ranks())
    for name in ("host", "t", "port", "numa", "nic_hops"):
        assert frame[name].tolist() == [row[name] for row in listed]
    assert frame[["x", "y", "z"]].values.tolist() == [row["coords"] for row in listed]
    assert frame["cpus"][33] == (1,)
    assert pandas.DataFrame(RING.ranks())["numa"].isna().all()
    assert len(pandas.DataFrame(RING.links())) == 16
    assert pandas.DataFrame(XE6.parameters()).set_index("name")["origin"]["overhead"] == "published"
    assert "768 rows in all" in repr(XE6.ranks())


def test_devices_and_their_paths(topomgr, data):
    layout = data / "corpus/hwloc/lassen-power9-v100-v2.xml"
    job = TopoManager("torus:2", ppn=4, node_layout=layout, gpus_per_rank=1)
    devices = pandas.DataFrame(job.devices())
    assert (devices["kind"] == "gpu").sum() == 4
    assert {gpus[0] for gpus in job.ranks()["gpus"]} == set(devices[devices["kind"] == "gpu"]["id"])
    words = ("path", "gpu0", "gpu1", "--machine", "torus:2", "--node-layout", layout)
    assert job.path("gpu0", "gpu1").connection == topomgr.json(*words)["connection"] != ""


def test_paths_and_message_times():
    path = RING.with_model({"latency.X": 2e-7}, overhead="1us").path(1, 7, bytes=5000)
    assert (path.hops, path.seconds) == (2, approx(2.4e-6))
    assert RING.route(1, 7)["target"].tolist() == ["router(0)", "router(7)"]
    times = RING.message_time(0, [1, 4], [[0], [5000]])
    assert times == approx(np.array([[1.1e-6, 1.4e-6], [2.1e-6, 2.4e-6]]))


def test_groups_of_ranks():
    assert TopoManager("torus:16", hosts=[0, 4, 9, 15]).select(2) == ["0", "15"]
    job = TopoManager("fattree:2x2", hosts=[0, 2, 1, 3])
    parts = job.partition(2)
    assert parts[0] == parts[2] != parts[1] == parts[3]
    assert job.ranks_within(0, 2).tolist() == [0, 2]
    ring = job.ring_order()
    assert job.hops(ring, np.roll(ring, 1)).sum() == 2 + 4 + 2 + 4
    assert (job.spanning_tree() == -1).tolist() == [True, False, False, False]


@pytest.mark.parametrize("objective", ["hops", "congestion", "time"])
def test_mapping_unscrambles_a_ring(objective, tmp_path):
    traffic = patterns.shift(8, 5000, by=3)
    mapped = RING.map(traffic, objective=objective)
    assert RING.predict(traffic) == approx(4.3e-6)
    assert mapped.predict(traffic) < 2.35e-6
    text = mapped.placement("hostfile", tmp_path / "hosts")
    assert text.split() == [str(slot) for slot in mapped.slots]
    assert (TopoManager("torus:8", mapping=tmp_path / "hosts").slots == mapped.slots).all()


def test_pins_and_loads():
    traffic = Traffic(patterns.halo([4]), loads=[3, 1, 1, 1])
    assert TopoManager("torus:2").map(traffic, pins={0: 1}).slots.tolist() == [1, 0, 0, 0]


def test_a_fit_recovers_the_parameters_behind_exact_times():
    def seconds(dx, dy, size):
        return 2e-6 + dx * 50e-9 + dy * 400e-9 + size / (1e9 if dy else 3e9)

    offsets = [(1, 0), (3, 0), (0, 1), (2, 3)]
    rows = [(0, x + 8 * y, n, seconds(x, y, n)) for x, y in offsets for n in (8, 2**18, 2**20)]
    fit = TopoManager("torus:8x8").fit(*zip(*rows))
    found = pandas.DataFrame(fit.job.parameters()).set_index("name")
    names = ["overhead", "latency.X", "latency.Y", "injection_bandwidth", "bandwidth.Y.cable"]
    assert found["value"][names].tolist() == approx([2e-6, 50e-9, 400e-9, 3e9, 1e9], rel=1e-4)
    assert set(found["origin"][names]) == {"measured"} and fit.worst_error < 1e-4
    assert found["origin"]["bandwidth.X.cable"] == "assumed"


def test_a_pickle_needs_none_of_the_jobs_files(tmp_path):
    machine = tmp_path / "topology.conf"
    machine.write_text(
        "SwitchName=a Nodes=n[0-1]\nSwitchName=b Nodes=n[2-3]\nSwitchName=top Switches=a,b\n"
    )
    job = TopoManager(machine, hosts="n3,n0,n3,n1", node_layout="xk7", model={"overhead": 3e-6})
    job = job.with_mapping([2, 0, 3, 1])
    saved = pickle.dumps(job)
    machine.unlink()
    copy = pickle.loads(pickle.dumps(pickle.loads(saved)))
    assert pandas.DataFrame(copy.ranks()).equals(pandas.DataFrame(job.ranks()))
    assert copy.message_time(0, 2, 1000) == job.message_time(0, 2, 1000) > 3e-6
    copy.save(tmp_path / "saved.json")
    assert TopoManager(tmp_path / "saved.json").path(0, 1).overhead == 3e-6


@pytest.mark.parametrize(
    "traffic",
    [
        patterns.tree(24, 99),
        Traffic(patterns.halo((4, 6)), loads=range(24), coordinates=np.eye(24, 2)),
    ],
    ids=repr,
)
def test_traffic_and_results_pickle(traffic):
    job, copy = pickle.loads(pickle.dumps((XE6, traffic)))
    assert repr(copy) == repr(traffic)
    assert repr(pickle.loads(pickle.dumps(job.evaluate(copy)))) == repr(XE6.evaluate(traffic))


def test_a_recording_pickles_with_its_groups_and_its_length(tmp_path):
    part = "topomgr-recording 1 {} 4 1 mpich\ntime 1 5000 4000\nmember 9 {}\nalltoall 1 9 2 200\n"
    parts = [part.format(rank, index) + "end finished\n" for index, rank in enumerate([3, 0])]
    (tmp_path / "run.traffic").write_text("".join(parts))
    with pytest.warns(UserWarning, match="partial"):
        copy = pickle.loads(pickle.dumps(Traffic(tmp_path / "run.traffic")))
    line = TopoManager("mesh:4")
    assert line.evaluate(copy).hop_bytes == 2 * 200 * 3
    assert "the recorded run's 5 us" in line.verdict(copy, line)[1]


@pytest.mark.parametrize("thing", [RING, patterns.ring(4)], ids=repr)
def test_a_pickle_has_a_version_and_names_no_private_module(thing):
    assert b"topomgr._" not in pickle.dumps(thing)
    with pytest.raises(InputError, match="version 3, but this topomgr reads up to 2"):
        object.__new__(type(thing)).__setstate__(thing.__getstate__() | {"version": 3})


@pytest.mark.parametrize("module", [package, patterns, plot], ids=lambda module: module.__name__)
def test_a_module_shows_only_names_of_its_own(module):
    for name in set(dir(module)) - {"__version__"}:
        thing = getattr(module, name)
        assert not name.startswith("_")
        assert getattr(thing, "__module__", thing.__name__).startswith("topomgr"), name


def test_other_threads_run_during_a_long_call():
    job, traffic = TopoManager("torus:8x8x8"), patterns.alltoall(512)
    seen = threading.Event()

    def predict_until_seen():
        # One call may be over before the system wakes the other thread.
        for _ in range(500):
            job.predict(traffic)
            if seen.is_set():
                return

    worker = threading.Thread(target=predict_until_seen)
    # Without timed switches, this thread runs again only when the worker lets go of the GIL.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(100)
    try:
        worker.start()
        assert worker.is_alive()
    finally:
        seen.set()
        sys.setswitchinterval(interval)
        worker.join()


def test_ctrl_c_stops_a_long_mapping():
    script = """
import numpy, signal, topomgr
signal.signal(signal.SIGINT, signal.default_int_handler)
ends = numpy.random.default_rng(1).integers(131072, size=(2, 1000000))
job, traffic = topomgr.TopoManager("torus:32x32x16", ppn=8), topomgr.Traffic.from_messages(*ends)
try:
    print("mapping", flush=True)
    job.map(traffic, effort="strong", threads=1)
except KeyboardInterrupt:
    print("interrupted", job.hops(0, 8))
"""
    with subprocess.Popen(
        [sys.executable, "-c", script], stdout=subprocess.PIPE, text=True
    ) as child:
        try:
            child.stdout.readline()
            time.sleep(0.5)
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=60)[0] == "interrupted 1\n"
        finally:
            child.kill()


def test_an_mpi4py_communicator_gives_the_live_job(testbed, tmp_path):
    script = """
import json, pickle, topomgr
from mpi4py import MPI
job = topomgr.TopoManager("gemini:11x6x8", comm=MPI.COMM_WORLD)
copy = pickle.loads(pickle.dumps(job))
answers = MPI.COMM_WORLD.gather([job.hosts, copy.hops(0, [1, 2]).tolist()])
if answers:
    print(json.dumps(answers))
"""
    (tmp_path / "live.py").write_text(script)
    hosts = ["--host", "nid00000:2,nid00006:1", "-np", "3", "--bind-to", "none", "-x", "PYTHONPATH"]
    command = [testbed / "fake-hosts-mpirun", *hosts, sys.executable, tmp_path / "live.py"]
    answers = json.loads(subprocess.check_output(command, timeout=120))
    assert answers == 3 * [[["nid00000", "nid00006"], [0, 3]]]


def test_a_report_is_text_that_a_prompt_does_not_echo(tmp_path):
    page = RING.report(path=tmp_path / "ring.html")
    assert page == (tmp_path / "ring.html").read_text() and page.startswith("<!DOCTYPE")
    assert repr(page).startswith("<HTML page of ")


def test_plots_show_the_numbers():
    traffic = patterns.shift(8, 1000, by=2)
    assert plot.machine(RING, traffic).collections[-1].get_array().tolist() == approx(8 * [4e-7])
    assert [bar.get_height() for bar in plot.bytes_by_hops(RING, traffic).patches] == [0, 0, 8000]
    assert [bar.get_width() for bar in plot.hottest_links(RING, traffic).patches] == approx(
        8 * [4e-7]
    )
    image = plot.traffic_matrix(RING, traffic).images[0].get_array()
    assert (image.filled(0) == 1000 * np.roll(np.eye(8), 2, axis=1)).all()
    for machine in ("fattree:4x2", "dragonfly:2x1x2x2"):
        plot.machine(TopoManager(machine), traffic).figure.canvas.draw()


def test_exports_keep_odd_host_names_as_text():
    names = ['<a href="x">&amp;\\', *"bcdefgh"]
    job = RING.with_host_names(names)
    graph = networkx.parse_graphml(job.export("graphml"))
    assert graph.nodes["n0"]["label"] == names[0]
    drawn = json.loads(
        subprocess.check_output(["dot", "-Tjson"], input=job.export("dot"), text=True)
    )
    assert names[0] in [step.get("text") for o in drawn["objects"] for step in o["_ldraw_"]]
