"""Times worked out by hand, and published measurements."""

import json
from pathlib import Path

import pytest
from pytest import approx

RING = ("--machine", "torus:8")
BARE = ("--model", "overhead=0,local_overhead=0,injection_bandwidth=unlimited")
XE6 = ("--machine", "gemini:11x6x8", "--node-layout", "xe6-interlagos", "--ppn", 32)


@pytest.fixture
def exchange(topomgr, tmp_path):
    def evaluate(sends, *job):
        tasks = 1 + max(max(a, b) for a, b, _ in sends)
        lines = [
            "%%MatrixMarket matrix coordinate integer general",
            f"{tasks} {tasks} {len(sends)}",
        ]
        lines += [f"{a + 1} {b + 1} {size}" for a, b, size in sends]
        (tmp_path / "sends.mtx").write_text("\n".join(lines))
        return topomgr.json("eval", "--graph", "sends.mtx", *job)

    return evaluate


def test_a_message_takes_overhead_latencies_and_size_over_the_narrowest_link(topomgr):
    job = ("--machine", "torus:8x8,bandwidth=5x2,latency=100x300", "--model", "overhead=1us")
    path = topomgr.json("path", 0, 10, "--bytes", 2_000_000, *job)
    assert path["seconds"] == approx(1e-6 + 2 * 100e-9 + 300e-9 + 1e-3)
    assert path["steps"][path["limiting_step"]]["axis"] == "Y"


def test_by_default_a_message_costs_a_microsecond_and_a_node_fills_a_cable_for_each_axis(topomgr):
    assert topomgr.json("path", 0, 3, "--bytes", 5000, *RING)["seconds"] == approx(2.3e-6)
    # Six messages leave each node by six links, at 15 GB/s in all.
    halo = ("--machine", "torus:4x4x4", "--pattern", "halo:4x4x4,bytes=2500000")
    result = topomgr.json("eval", *halo)
    assert (result["seconds"], result["limited_by"]) == (approx(1e-3 + 1.1e-6), "adapter")
    quicker = topomgr.json("eval", *halo, "--model", "bandwidth.link=50GB/s")
    assert quicker["seconds"] == approx(1e-4 + 1.1e-6)


@pytest.mark.parametrize("a, b", [(0, 1), (0, 31), (31, 63), (24, 5000), (8, 32), (9000, 17)])
def test_one_message_is_the_same_as_an_exchange_of_one(topomgr, exchange, a, b):
    job = (*XE6, "--model", "latency.nic=30ns,bandwidth.die=2.5GB/s")
    alone = topomgr.json("path", a, b, "--bytes", 65536, *job)["seconds"]
    assert exchange([(a, b, 65536)], *job)["seconds"] == approx(alone)


def test_flows_share_a_link_and_the_answer_names_it_and_them(exchange):
    result = exchange([(0, 2, 5000), (1, 3, 10000), (3, 2, 12000)], *RING, *BARE)
    assert result["seconds"] == approx(200e-9 + 3e-6)
    link = result["bottleneck"]
    assert (link["from"], link["to"], link["bytes"]) == ("router(1)", "router(2)", 15000)
    assert [(m["from"], m["to"]) for m in link["messages"]] == [(1, 3), (0, 2)]


def test_fair_sharing_takes_longer_than_the_busiest_link_alone(exchange):
    # The large message has a third of the link for 3 us, by when the others have ended; its
    # other 10,000 bytes then go at the node's limit of 2.5 GB/s. No resource is busy for 7 us.
    model = "overhead=0,injection_bandwidth=2.5GB/s,latency.link=0"
    result = exchange([(0, 3, 15000), (1, 4, 5000), (2, 5, 5000)], *RING, "--model", model)
    assert result["seconds"] == approx(7e-6, rel=0.05)


def test_ranks_of_a_node_share_its_injection(exchange):
    # Nodes 0 and 1 have the same router, so no link is involved.
    result = exchange([(rank, 32 + rank, 6000) for rank in range(8)], *XE6)
    assert result["seconds"] == approx(1.27e-6 + 8e-6)
    assert result["bottleneck"]["kind"] == "injection"
    assert result["bottleneck"]["message_count"] == 8


def test_ranks_of_a_die_share_its_link_to_the_next(exchange):
    result = exchange([(rank, 24 + rank, 6400) for rank in range(8)], *XE6)
    assert result["seconds"] == approx(0.5e-6 + 50e-9 + 8e-6)
    link = result["bottleneck"]
    assert (link["from"], link["to"]) == ("nid00000/die0", "nid00000/die3")


def test_silence_takes_no_time(topomgr):
    result = topomgr.json("eval", "--pattern", "tree:1", *RING)
    assert (result["seconds"], result["bottleneck"]) == (0, None)


@pytest.mark.parametrize(
    "pattern, phases, total_bytes",
    [
        ("halo:4x3,bytes=10", 1, 240),
        ("halo:4x3,wrap=0,bytes=10", 1, 170),
        ("shift:8,by=3,bytes=10", 1, 80),
        ("transpose:3x3,bytes=10", 1, 60),
        ("pencils:4x3,bytes=10", 2, 600),
        ("alltoall:5,bytes=10", 1, 200),
        ("ring:4,bytes=100", 1, 600),
        ("tree:6,bytes=10", 6, 100),
        ("broadcast:6,bytes=10", 3, 50),
        ("doubling:6,bytes=1e1", 4, 120),
    ],
)
def test_patterns_have_their_textbook_sizes(topomgr, pattern, phases, total_bytes):
    result = topomgr.json("eval", "--machine", "torus:16", "--pattern", pattern)
    assert (len(result["phase_seconds"]), result["off_node_bytes"]) == (phases, total_bytes)
    assert result["seconds"] == approx(sum(result["phase_seconds"]))


def test_a_ring_all_reduce_is_its_steps_in_a_row(topomgr):
    result = topomgr.json("eval", *RING, "--pattern", "ring:8,bytes=40000")
    assert result["seconds"] == approx(14 * (1e-6 + 100e-9 + 1e-6))


def test_hoppers_farthest_pair_is_as_much_slower_than_its_nearest_as_was_measured(topomgr):
    """Both times are published. The latency of a hop comes from another paper."""

    def seconds(nid, hops):
        path = topomgr.json("path", "nid00000", nid, "--machine", "gemini:17x8x24")
        assert path["hops"] == hops
        return path["seconds"]

    farthest = f"nid{2 * ((8 * 8 + 4) * 24 + 12):05}"
    assert seconds(farthest, 24) - seconds("nid00001", 0) == approx(3.88e-6 - 1.27e-6, rel=0.05)


def titan_path(topomgr, a, b, *words):
    path = topomgr.json("path", a, b, "--bytes", 2**24, "--machine", "gemini:25x16x24", *words)
    return 2**24 / path["seconds"], path["steps"][path["limiting_step"]]


@pytest.mark.parametrize(
    "a, b, axis, measured",
    [("c0-0c0s0n0", "c1-0c0s0n0", "X", 5.87e9), ("c0-0c0s0n2", "c0-2c2s0n0", "Y", 3.47e9)],
)
def test_lane_rates_give_titans_measured_cable_bandwidths(topomgr, a, b, axis, measured):
    """Without the limit on injection, which is itself a measured rate."""
    rate, step = titan_path(topomgr, a, b, "--model", "injection_bandwidth=unlimited")
    assert (rate, step["axis"], step["medium"]) == (approx(measured, rel=0.15), axis, "cable")


def test_as_on_titan_the_faster_backplane_gains_nothing_over_an_x_cable(topomgr):
    along_x, _ = titan_path(topomgr, "c0-0c0s0n0", "c1-0c0s0n0")
    along_z, step = titan_path(topomgr, "c0-0c0s0n0", "c0-0c0s1n0")
    assert (along_z / along_x, step["kind"]) == (approx(6.09 / 5.87, rel=0.05), "injection")


def origins(topomgr, machine, *words):
    rows = topomgr.json("model", "--machine", machine, *words)
    return {row["name"].lower(): row["origin"] for row in rows}


def test_every_parameter_says_where_it_came_from(topomgr):
    found = origins(topomgr, "gemini:11x6x8", "--model", "bandwidth.y=1GB/s, Latency.Z.cable=1us")
    names = ("overhead", "die_latency", "bandwidth.y", "latency.z.cable", "bandwidth.z.backplane")
    assert [found[name] for name in names] == [
        "published",
        "assumed",
        "given",
        "given",
        "published",
    ]


def test_a_figure_in_a_spec_is_not_published_even_if_it_equals_the_published_one(topomgr):
    found = origins(topomgr, "gemini:11x6x8,bandwidth=9.375x0x0,latency=105")
    assert "published" not in (found["bandwidth.x.cable"], found["latency.y.cable"])
    assert found["bandwidth.y.cable"] == "published"


def test_a_setting_in_any_unit_and_case_reaches_its_class_of_link(topomgr):
    # 800 Mbit/s is 10^8 bytes a second, and the narrowest class wins.
    model = "bandwidth.y=1GB/s, Bandwidth.Y.cable=800Mbit/s"
    rate, _ = titan_path(topomgr, "c0-0c0s0n2", "c0-2c2s0n0", "--model", model)
    assert rate == approx(1e8, rel=1e-3)


def test_a_file_sets_parameters_and_settings_override_it(topomgr, tmp_path):
    parameters = {"overhead": {"value": 2e-6, "origin": "measured"}, "latency.X": 1e-6}
    text = json.dumps({"model": {"version": 1, "parameters": parameters}}, indent=1)
    (tmp_path / "m.json").write_text("\ufeff" + text, newline="\r\n")
    assert topomgr.json("path", 0, 1, *RING, "--model", "m.json")["seconds"] == approx(3e-6)
    both = {"TOPOMGR_MODEL": "m.json,overhead=0"}
    assert topomgr.json("path", 0, 1, *RING, env=both)["seconds"] == approx(1e-6)


@pytest.mark.parametrize(
    "text, cause",
    [
        ('{"model":\n{', "line 2"),
        ("[]", 'expected a "model"'),
        ('{"model": {"version": 3, "parameters": {}}}', "version"),
        ('{"model": {"version": 1, "parameters": {"overhead": "x"}}}', "must be a number"),
        ('{"model": {"version": 1, "parameters": {"bandwidth.X": 25}}}', "25 GB/s is 25e9"),
        ("[" * 100000, "nested"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_file_is_refused(topomgr, tmp_path, text, cause):
    (tmp_path / "m.json").write_text(text)
    message = topomgr("model", *RING, "--model", "m.json", status=1).stderr
    assert "m.json" in message and cause in message


@pytest.mark.parametrize(
    "option, value, cause",
    [
        ("--model", "overhaed=1us", "no parameter 'overhaed'"),
        ("--model", "latency.die=1us", "die_latency"),
        ("--model", "overhead=3", "a number and a unit"),
        ("--model", "overhead=-1us", "from 0"),
        ("--model", "bandwidth.X=0", "at least 10000 B/s"),
        ("--model", "bandwidth=1GB/s", "'link' for the whole network"),
        ("--model", "bandwidth.Q=1GB/s", "X.cable"),
        ("--model", "link_efficiency=2", "fraction"),
        ("--pattern", "spiral:8", "the names are halo"),
        ("--pattern", "ring:8,bytes=0", "at least 1"),
        ("--pattern", "transpose:8", "rows and columns"),
        ("--pattern", "ring:2x4", "along=x, or give 8"),
        ("--pattern", "allreduce:2x4,along=z", "from 0 to 1"),
        ("--pattern", "allreduce:8,algorithm=bruck", "ring, tree, doubling, halving"),
        ("--pattern", "allreduce:8,memory=gpu", "--gpus-per-rank"),
        ("--pattern", "pencils:2x4,bytes=1x2x3", "one for each axis"),
        ("--pattern", "halo:8,overlap=1", "this is the first"),
        ("--pattern", "halo:8,ring:4", "the first one's 8 tasks"),
        ("--pattern", "training:8,tp=3", "must each divide"),
        ("--pattern", "compute:8", "give seconds"),
        ("--model", "overhead_share.gpu=2", "fraction"),
        ("--model", "distance_bias.gpu=1", "no parameter"),
    ],
)
def test_bad_settings_and_patterns_are_refused(topomgr, option, value, cause):
    words = {"--pattern": "ring:8", option: value}
    assert cause in topomgr("eval", *RING, *sum(words.items(), ()), status=1).stderr


def test_gpus_are_limited_by_their_links_and_not_by_a_copy_in_memory(topomgr, data):
    job = (*RING, "--node-layout", data / "corpus/hwloc/dgx2-nvswitch-v2.xml")
    path = topomgr.json("path", "gpu0", "gpu5", "--bytes", 150_000_000, *job)
    assert (path["connection"], path["seconds"]) == ("NV6", approx(0.3e-6 + 1e-3))


def test_a_path_between_coprocessors_names_their_scif_nodes(topomgr, data):
    job = (*RING, "--node-layout", data / "corpus/hwloc/knc-2x-mic-ivybridge-v1.xml")
    path = topomgr.json("path", "mic0", "mic1", "--bytes", 2**34 + 1, *job)
    assert (path["scif"], path["smpt_entries"]) == ({"from": 1, "to": 2}, 2)


def test_traffic_that_a_network_spreads_is_spread_in_time_too(exchange):
    # Two chassis of two routers: half goes each way round, so each link carries 10,000 bytes.
    result = exchange([(0, 6, 10000), (1, 7, 10000)], "--machine", "dragonfly:1x2x2x2", *BARE)
    assert result["seconds"] == approx(200e-9 + 2e-6)


@pytest.mark.parametrize("routing, cables", [("minimal", 1), ("adaptive", 8)])
def test_two_groups_of_a_dragonfly_use_the_cables_of_the_other_seven(topomgr, routing, cables):
    # 32 nodes send 5 MB each way, and any two of the nine groups share one cable of 5 GB/s.
    machine = f"dragonfly:9x1x8x4,routing={routing}"
    pattern = "shift:64,by=32,bytes=5000000"
    result = topomgr.json("eval", "--machine", machine, "--pattern", pattern)
    # Between them the two directions load each of the other groups' cables once.
    assert result["seconds"] == approx(32e-3 / cables, rel=0.01)
    assert result["max_link_load"] == approx(160e6 / cables, rel=0.01)
    assert result["limited_by"] == "link" and result["bottleneck"]["message_count"] == 32


@pytest.mark.parametrize("share, microseconds", [(1, 2000), (0.25, 501.5)])
def test_a_thousand_small_messages_cost_a_thousand_overheads(
    topomgr, tmp_path, share, microseconds
):
    (tmp_path / "counted.csv").write_text("source,target,bytes,count\n0,1,8000,1000\n")
    model = ("--machine", "fattree:1001", "--model", f"overhead=2us,overhead_share={share}")
    for traffic in (("--graph", "counted.csv"), ("--pattern", "alltoall:1001")):
        result = topomgr.json("eval", *traffic, *model)
        assert result["seconds"] == approx(microseconds * 1e-6, rel=0.001)
        assert result["limited_by"] == "overhead"


def test_a_slow_class_of_links_is_the_hottest_and_sets_the_congestion(topomgr):
    job = ("--machine", "fattree:4x2,parents=1x1", "--model", "bandwidth.level2=10MB/s")
    result = topomgr.json("eval", *job, "--pattern", "shift:8,bytes=1000000")
    assert (result["congestion"], result["hottest_links"][0]["axis"]) == (approx(0.1), "level2")


def test_phases_that_overlap_share_the_machine(topomgr):
    def seconds(*patterns):
        words = [word for pattern in patterns for word in ("--pattern", pattern)]
        return topomgr.json("eval", *RING, *BARE, *words)["seconds"]

    shift, compute = "shift:8,bytes=5000000", "compute:8,seconds=0.003"
    assert seconds(compute, shift) == approx(4e-3, rel=1e-3)
    assert seconds(compute, shift + ",overlap=1") == approx(3e-3)
    assert seconds(shift, shift + ",overlap=1", compute) == approx(5e-3, rel=1e-3)
    assert seconds(shift, "shift:8,by=7,bytes=5000000,overlap=1") == approx(1e-3, rel=1e-3)


def test_the_least_time_counts_the_bytes_that_must_leave_a_node(topomgr):
    # Cubes of 8 have the least surface: 24 faces of 1 MB, through one link of 5 GB/s.
    job = ("--machine", "fattree:512", "--ppn", 8, "--pattern", "halo:16x16x16,bytes=1000000")
    assert topomgr.json("eval", *job)["least_seconds"] == approx(1e-6 + 4.8e-3)


def test_a_rank_keeps_to_its_own_adapter_and_rail(topomgr, exchange):
    here = Path(__file__).parent
    job = ["--machine", here / "two-rails.json", "--node-layout", here / "two-gpus.xml"]
    job += ["--ppn", 2, "--gpus-per-rank", 1]
    assert exchange([(1, 3, 10**9)], *job)["seconds"] == approx(0.02, rel=1e-3)
    assert exchange([(0, 2, 10**9), (1, 3, 10**9)], *job)["seconds"] == approx(0.02, rel=1e-3)
    # The rails never meet, so a message for the other GPU crosses over inside the last node.
    ends = [step["to"] for step in topomgr.json("path", 1, 2, *job)["steps"]]
    assert ends[ends.index("rail1") :][:2] == ["rail1", "b/mlx5_1"]
    assert ends[-1] == "b/gpu0" and "b/gpu1" in ends
    assert topomgr.json("path", "1/cpu", "3/cpu", *job)["steps"][0]["kind"] == "core"
