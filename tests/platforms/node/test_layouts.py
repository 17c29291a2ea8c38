"""Reading the inside of a node, binding ranks to it, and paths through it."""

import csv
import os
import random
import subprocess

import pytest
from layouts import TWO, counts, cpus, job, xml_of

XE6 = ("--machine", "gemini:11x6x8", "--node-layout", "xe6-interlagos")


def test_cpus_are_the_operating_systems_numbers(topomgr):
    assert cpus(topomgr, "pack:1 core:2 pu:2(indexes=0,2,1,3)", 2) == [[0, 2], [1, 3]]


def test_a_restricted_cpu_set_is_not_renumbered(topomgr, saved):
    layout = saved(xml_of("pack:2 [numa] core:4 pu:1", "--restrict", "0x60"))
    assert cpus(topomgr, layout, 2) == [[5], [6]]
    assert "allowed CPUs are 5-6" in topomgr("ranks", *job(layout, 3), status=1).stderr
    assert (
        "allowed CPUs are 5-6" in topomgr("ranks", *job(layout), "--cpu-list", "0", status=1).stderr
    )


def test_extra_memory_is_no_place_for_ranks(topomgr):
    layout = "pack:2 [numa] [numa] core:2 pu:1"
    assert counts(topomgr, layout) == (2, 4, 4, 4)
    assert cpus(topomgr, layout, 2, "--binding", "die") == [[0, 1], [2, 3]]
    assert (
        "need a die each" in topomgr("ranks", *job(layout, 4), "--binding", "die", status=1).stderr
    )


def test_numa_ids_may_be_sparse(topomgr):
    ranks = topomgr.json("ranks", *job("pack:2 [numa(indexes=0,8)] core:2 pu:1", 4))
    assert [(rank["cpus"], rank["numa"]) for rank in ranks] == [
        ([0], 0),
        ([1], 0),
        ([2], 8),
        ([3], 8),
    ]


def test_cores_may_differ(topomgr, saved):
    layout = saved(xml_of("pack:1 core:4 pu:2", "--restrict", "0x5f"))
    assert counts(topomgr, layout)[2:] == (4, 6)
    assert cpus(topomgr, layout, 4) == [[0, 1], [2, 3], [4], [6]]


@pytest.mark.parametrize(
    "options, ppn, expected",
    [
        ("--binding packed", 3, [[0], [1], [2]]),
        ("--binding spread", 2, [[0], [8]]),
        ("--binding spread", 8, [[0], [2], [4], [6], [8], [10], [12], [14]]),
        ("--binding die", 2, [[0, 1, 2, 3], [8, 9, 10, 11]]),
        ("--ranks-per-die 2", 5, [[0], [1], [4], [5], [8]]),
        ("--ranks-per-die 2 --cores-per-rank all", 3, [[0, 1], [2, 3], [4, 5]]),
        ("--cpu-list 9,0-4/4", 3, [[9], [0], [4]]),
        ("--cpu-list 0-2:7,5", 2, [[0, 1, 2], [5, 7]]),
        ("--cores-per-rank 3", 2, [[0, 1, 2], [8, 9, 10]]),
        ("--cores-per-rank 3 --binding packed", 2, [[0, 1, 2], [4, 5, 6]]),
        # One in each package, and the third on what they leave.
        ("--cores-per-rank 5", 3, [[0, 1, 2, 3, 4], [5, 6, 7, 13, 14], [8, 9, 10, 11, 12]]),
        ("--cores-per-rank all", 2, [list(range(8)), list(range(8, 16))]),
        ("--threads-per-rank 2", 2, [[0, 1], [8, 9]]),
        ("--allowed-cpus 12-13,2-3", 2, [[2], [12]]),
        ("--reserve-cores 1", 4, [[1], [5], [9], [13]]),
        ("--reserve-cpus 0,2 --binding packed", 2, [[1], [3]]),
        ("--reserve-cpus 2-15 --share-cores", 4, [[0], [0], [1], [1]]),
    ],
)
def test_binding_policies(topomgr, options, ppn, expected):
    assert cpus(topomgr, "pack:2 numa:2 core:4 pu:1", ppn, *options.split()) == expected


def test_threads_get_more_cores_where_cores_have_fewer_threads_than_asked(topomgr):
    options = "--threads-per-core", 2, "--threads-per-rank", 4
    assert cpus(topomgr, "core:8 pu:1", 1, *options) == [[0, 1, 2, 3]]


def test_hardware_threads(topomgr):
    layout = "pack:1 core:4 pu:2"
    assert cpus(topomgr, layout, 3, "--binding", "thread") == [[0], [1], [2]]
    assert cpus(topomgr, layout, 2, "--threads-per-core", 1) == [[0], [4]]
    assert cpus(topomgr, layout, 2, "--threads-per-core", 2, "--threads-per-rank", 4) == [
        [0, 1, 2, 3],
        [4, 5, 6, 7],
    ]


@pytest.mark.parametrize(
    "options, cause",
    [
        ("--binding tight", "one of packed, spread, die, thread"),
        ("--binding spread --ranks-per-die 1", "give one"),
        ("--ranks-per-die 0", "--ranks-per-die: expected a whole number from 1"),
        ("--ranks-per-die 1", "do not fit at 1 per die"),
        ("--cpu-list 0,1", "has CPUs for 2 ranks"),
        ("--cpu-list 0,1,1", "names CPU 1 twice"),
        ("--cpu-list 3-1", "does not ascend"),
        ("--cpu-list 0-99999999999", "expected a number below"),
        ("--reserve-cpus 0-65535,0-65535", "too many numbers in a list"),
        ("--cpu-list 0-65535:0-65535", "too many numbers in a list"),
        ("--cores-per-rank 4294967297", "expected a whole number from 1"),
        ("--cores-per-rank 2", "need 2 cores each"),
        ("--reserve-cores 2", "leave no core"),
        ("--nic-die 2", "has dies 0 to 1"),
        ("--gpus-per-rank 1", "shows 0"),
    ],
)
def test_bad_policies_name_their_cause(topomgr, options, cause):
    assert cause in topomgr("ranks", *job(TWO, 3), *options.split(), status=1).stderr


def test_an_unknown_layout_lists_the_kinds(topomgr):
    assert "unknown node layout" in topomgr("info", *job("xe7"), status=1).stderr


def test_a_policy_needs_a_layout_unless_it_asks_for_nothing(topomgr):
    for option in ("--binding=spread", "--cpu-list=0", "--nic-die=0"):
        assert "give --node-layout" in topomgr("ranks", "--hosts", "a", option, status=1).stderr
    topomgr("ranks", "--hosts", "a", "--gpus-per-rank=0", env={"TOPOMGR_SHARE_CORES": "no"})


def test_a_policy_for_this_host_alone_takes_its_layout(topomgr):
    assert topomgr.json("ranks", "--binding", "packed")[0]["cpus"] == cpus(topomgr, "local", 1)[0]


def test_local_agrees_with_hwloc_and_can_follow_the_affinity(topomgr):
    calc = subprocess.run(
        ["hwloc-calc", "-N", "pu", "all"], check=True, capture_output=True, text=True
    )
    assert counts(topomgr, "local")[3] == int(calc.stdout)
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(before)})
    try:
        assert cpus(topomgr, "local", 1, "--allowed-only") == [[max(before)]]
    finally:
        os.sched_setaffinity(0, before)


def test_an_address_has_no_domain_to_drop(topomgr, saved):
    saved(xml_of("core:2 pu:1"), "nodes/10.xml")
    job = "--hosts", "10.0.0.1", "--node-layout", "nodes"
    assert "no file for host '10.0.0.1'" in topomgr("ranks", *job, status=1).stderr


def test_a_folder_gives_each_host_its_own_layout(topomgr, saved):
    saved(xml_of("pack:1 core:2 pu:1"), "nodes/a.xml")
    saved(xml_of("pack:1 core:2 pu:2"), "nodes/B.example.org.xml")
    ranks = topomgr.json("ranks", "--hosts", "a.example.org,b,b", "--node-layout", "nodes")
    assert [rank["cpus"] for rank in ranks] == [[0], [0, 1], [2, 3]]
    assert (
        "no file for host 'c'"
        in topomgr("ranks", "--hosts", "a,c", "--node-layout", "nodes", status=1).stderr
    )
    saved(xml_of("pack:1 core:4 pu:1"), "nodes/A.xml")
    assert "several files" in topomgr("ranks", *job("nodes"), status=1).stderr


def test_corpus_counts(topomgr, data):
    keys = ("packages", "numa_nodes", "cores", "pus")
    with open(data / "corpus/EXPECTED.tsv") as table:
        rows = [
            row
            for row in csv.reader(table, delimiter="\t")
            if row[0].startswith("hwloc/") and row[1] in keys
        ]
    rows = [row for row in rows if row[2] in ("", "allowed_only")]
    assert len(rows) >= 80
    for file, key, scope, value in rows:
        found = counts(topomgr, data / "corpus" / file, *(["--allowed-only"] if scope else []))
        assert found[keys.index(key)] == int(value), (file, key, scope)


def test_links_among_dies_follow_numa_distances(topomgr, data):
    # From NUMA node 0 the distances are 10 16 16 22 16 22 16 22.
    layout = data / "corpus/hwloc/opteron-interlagos-6272-v2.xml"
    ranks = topomgr.json("ranks", *job(layout, 8), "--binding", "die", "--nic-die", 0)
    assert {rank["numa"]: rank["nic_hops"] for rank in ranks} == dict(
        enumerate([0, 1, 1, 2, 1, 2, 1, 2])
    )
    assert all(rank["nic_hops_assumed"] for rank in ranks)


def test_performance_cores(topomgr, data):
    # The fast kind's mask is 0x000f83e0. Grace's five kinds differ by a few MHz.
    fast = [[cpu] for cpu in (5, 6, 7, 8, 9, 15, 16, 17, 18, 19)]
    assert cpus(topomgr, data / "corpus/hwloc/dgx-gb10-v3.xml", 10, "--performance-cores") == fast
    assert (
        len(
            cpus(
                topomgr, data / "corpus/hwloc/grace-hopper-no-io-v2.xml", 72, "--performance-cores"
            )
        )
        == 72
    )


def test_t_on_an_xe6(topomgr):
    assert [topomgr.json("info", *XE6, "--ppn", ppn)["t_size"] for ppn in (16, 32)] == [32, 64]
    ranks = topomgr.json("ranks", *XE6, "--ppn", 32, "--hosts", "4,5")
    for node in (ranks[:32], ranks[32:]):
        assert [rank["nic_hops"] for rank in node] == [0] * 8 + [1] * 24
    assert all(rank["nic_hops_assumed"] for rank in ranks)
    assert "1 (assumed)" in topomgr("ranks", *XE6, "--ppn", 32, "--hosts", "4").stdout
    for rank in ranks:
        port, core = divmod(rank["t"], 32)
        assert (rank["host"], rank["package"], rank["die"]) == (
            f"nid0000{4 + port}",
            core // 16,
            core // 8,
        )
        assert rank["cpus"] == [core]
    assert sorted(rank["t"] for rank in ranks) == list(range(64))


def test_t_does_not_depend_on_launch_order(topomgr):
    def t_of_core(hosts):
        ranks = topomgr.json("ranks", *XE6, "--hosts", ",".join(hosts))
        return {(rank["host"], rank["cpus"][0]): rank["t"] for rank in ranks}

    hosts = ["4", "5", "77", "412"] * 32
    assert t_of_core(random.Random(1).sample(hosts, len(hosts))) == t_of_core(hosts)
    listed = topomgr.json("ranks", *XE6, "--hosts", "4", "--ppn", 3, "--cpu-list", "20,3,9")
    assert [rank["t"] for rank in listed] == [2, 0, 1]


def test_the_nics_die_can_be_given(topomgr):
    options = (*XE6, "--hosts", "4", "--ppn", 4, "--binding", "spread", "--nic-die", 2)
    assert [rank["nic_hops"] for rank in topomgr.json("ranks", *options)] == [1, 1, 0, 1]
    assert not any("wired" in sentence for sentence in topomgr.json("info", *options)["assumed"])
    assert any(
        "place is unknown" in sentence for sentence in topomgr.json("info", *job(TWO))["assumed"]
    )


def test_paths_inside_nodes(topomgr):
    def path(a, b):
        return topomgr.json("path", a, b, *XE6, "--ppn", 32, "--hosts", "0,2")

    within = path(1, 31)
    assert [(step["kind"], step["to"]) for step in within["steps"]] == [
        ("core", "nid00000/die0"),
        ("die", "nid00000/die3"),
        ("core", "nid00000/cpu31"),
    ]
    assert (within["hops"], within["inside_hops"], within["steps"][1]["bandwidth"]) == (0, 1, 6.4e9)
    across = path(8, 32)
    assert [
        step["kind"] for step in across["steps"]
    ] == "core die nic injection link injection nic core".split()
    assert all(a["to"] == b["from"] for a, b in zip(across["steps"], across["steps"][1:]))
    assert (across["hops"], across["inside_hops"], across["steps"][1]["medium"]) == (
        1,
        1,
        "hypertransport",
    )
    assert path(3, 3)["steps"] == []
