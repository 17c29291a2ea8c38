"""Dragonflies from specs, names and dumps."""

import json
import re

import pytest


def hops(topomgr, job, *pairs):
    return [
        topomgr.json("path", *job, *[f"host:{host}" for host in pair.split()])["hops"]
        for pair in pairs
    ]


def test_a_spec_counts_slot_and_chassis_and_estimates_the_rest(topomgr):
    job = ["--machine", "dragonfly:3x2x4x2"]
    assert hops(topomgr, job, "0 1", "0 2", "0 8", "0 10", "0 16") == [0, 1, 1, 2, 3]
    info = topomgr.json("info", *job)
    assert (info["dims"], info["routers"], info["nodes"], info["t_size"]) == ([3, 2, 4], 24, 48, 2)
    assert all(word in " ".join(info["assumed"]) for word in ("estimate", "longer ones"))


def test_two_minimal_routes_share_the_load(topomgr, tmp_path):
    (tmp_path / "sends").write_text("0 1 1000\n")
    tiles = [
        ((0, 0), (0, 1), "green"),
        ((1, 0), (1, 1), "green"),
        ((0, 0), (1, 0), "black"),
        ((0, 1), (1, 1), "black"),
    ]
    name = "c0-0c{0}s{1}a0l00(0:{0}:{1})".format
    (tmp_path / "rtr").write_text(
        "".join(
            f"{name(*a)} {colour} -> {name(*b)}\n{name(*b)} {colour} -> {name(*a)}\n"
            for a, b, colour in tiles
        )
    )
    for machine in ("rtr", "dragonfly:aries"):
        score = topomgr.json(
            "eval",
            "--machine",
            machine,
            "--hosts",
            "0,68",
            "--graph",
            "sends",
            "--graph-format",
            "edges",
        )
        assert (score["hop_bytes"], score["max_link_load"]) == (2000, 500)
        assert score["congestion"] == pytest.approx(500 / 5.25e9)
    assert not any(
        "estimate" in line for line in topomgr.json("info", "--machine", "rtr")["assumed"]
    )


@pytest.mark.parametrize(
    "spec, hosts",
    [
        ("aries", "nid02305,13055"),
        ("aries,columns=12", "c0-1c0s0n1,c7-5c2s15n3"),
        ("aries,groups=34,columns=12", "c0-1c0s0n1,nid13055"),
    ],
)
def test_coris_nids_and_cnames(topomgr, spec, hosts):
    ranks = topomgr.json("ranks", "--machine", f"dragonfly:{spec}", "--hosts", hosts)
    assert [(rank["host"], rank["coords"][:3], rank["port"]) for rank in ranks] == [
        ("nid02305", [6, 0, 0], 1),
        ("nid13055", [33, 5, 15], 3),
    ]


def test_a_slingshot_switch_serves_one_board_of_every_slot(topomgr, tmp_path):
    places = {
        "a": "x1200c0s0b0n0",
        "b": "x1200c0s7b0n1",
        "c": "x1200c0s0b1n0",
        "d": "x1200c5s0b0n0",
        "e": "x1005c0s0b0n0",
    }
    (tmp_path / "table").write_text(
        "host,xname\n" + "".join(f"{host}: {at}\n" for host, at in places.items())
    )
    assert hops(topomgr, ["--machine", "table"], "a b", "a c", "a d", "a e") == [0, 1, 1, 3]
    job = ["--machine", "dragonfly:slingshot", "--hosts", ",".join(places.values())]
    assert [rank["coords"][:3] for rank in topomgr.json("ranks", *job)] == [
        [1, 0, 0],
        [1, 0, 0],
        [1, 0, 1],
        [1, 0, 10],
        [0, 0, 0],
    ]


def test_xtdb2proc_of_an_xe_is_a_gemini(topomgr, tmp_path):
    (tmp_path / "nodes").write_text(
        "".join(
            f"cpu={nid % 2},slot={nid // 2},cage=0,cab_position=0,cab_row=0,"
            f"x_coord=0,y_coord=0,z_coord={nid // 2},"
            f"processor_type='compute',processor_id={nid}\n"
            for nid in range(16)
        )
    )
    assert topomgr.json("info", "--machine", "nodes")["kind"] == "gemini"
    assert hops(topomgr, ["--machine", "nodes"], "0 1", "0 8", "0 15") == [0, 4, 1]


@pytest.mark.parametrize(
    "words, message",
    [
        (["dragonfly:4x4"], "groups x chassis x routers x nodes"),
        (["dragonfly:slingshot"], "name them with --hosts"),
        (["dragonfly:slingshot", "--hosts", "n1"], "'n1' is not a node's xname"),
        (["dragonfly:aries", "--hosts", "c0-0c3s0n0"], "neither a nid nor the cname"),
        (["dragonfly:aries", "--hosts", "c0-1c0s0n0,5"], "columns="),
        (["cut"], "cut:2: expected an Aries tile"),
        (["titan"], "titan:1: on an Aries network"),
    ],
)
def test_bad_descriptions_are_refused(topomgr, tmp_path, words, message):
    (tmp_path / "cut").write_text(
        "c0-0c0s0a0l04(0:0:0) blue -> unused\nc0-0c0s0a0l00(0:0:0) green -> c0-0c0s6a0l10(0:"
    )
    (tmp_path / "titan").write_text("nid10202 c23-5c1s2n2\n")
    assert message in topomgr("info", "--machine", *words, status=1).stderr


def test_a_real_edison_job(topomgr, data):
    jobs = json.loads((data / "corpus/dragonfly/edison-job-128-nodes.json").read_text())
    info = topomgr.json(
        "info", "--machine", "dragonfly:aries", "--hosts", ",".join(jobs["4478544"]["nodelist"])
    )
    assert (info["nodes"], info["routers"], info["facts"]["groups"]) == (128, 33, 2)


@pytest.mark.parametrize("site", ["aurora", "polaris"])
def test_real_xnames(topomgr, data, site):
    text = (data / f"corpus/dragonfly/{site}-xnames-in-job-output.txt").read_text()
    info = topomgr.json(
        "info",
        "--machine",
        "dragonfly:slingshot",
        "--hosts",
        ",".join(re.findall(r"nname= (\w+)", text)),
    )
    assert (info["nodes"], info["facts"]["groups"]) == (2, 1)
