"""Synthetic descriptions, which reach hwloc through a guard."""

import pytest
from layouts import counts, job, xml_of

DESCRIPTIONS = [
    "3",
    "2 3",
    "2 2 2",
    "2 [numa] 2 2",
    "2 2 2 1 1 1 1 2 1",
    "(memory=8GB) Socket:2 Node:2 L2:2(size=1MB) Core:1 PU:2",
    "pack:2 die:2 [numa] [numa(indexes=7,6,5,4,3,2,1,0)] core:2 pu:1",
    "[numa] pack:2 [numa] group:2 [numa] core:2 pu:1",
    "numa:2(indexes=8,0) pack:2 core:1 pu:2",
    "pack:2 [numa] core:3 pu:2(indexes=2*6:1*2)",
    "pack:4 [numa] core:3 pu:1(indexes=3*4)",
    "pack:2 numa:2 core:2 pu:2(indexes=numa:core)",
    "pack:2 numa:2 core:2 pu:2(indexes=pack:core)",
    "pack:2 l3:2 [numa(indexes=pack:l3)] core:1 pu:1",
    "pack:2 [numa] l3:2 core:2 pu:2(indexes=9,3,15,8,1,14,2,13,70,12,4,11,0,10,5,6)",
]


@pytest.mark.parametrize("description", DESCRIPTIONS)
def test_a_description_gives_the_node_that_hwloc_builds(topomgr, saved, description):
    def seen(layout):
        sizes = counts(topomgr, layout)
        return sizes, topomgr.json("ranks", *job(layout, sizes[2]))

    assert seen(description) == seen(saved(xml_of(description)))


@pytest.mark.parametrize(
    "description",
    ["PACK:2 CORE:3 PU:2", " pack:2\tcore: 3\r\npu:2\r\n", "pack:2,core:3,pu:2", "pack:2;core:3;2"],
)
def test_a_description_reads_the_same_however_it_is_typed(topomgr, description):
    assert counts(topomgr, description) == (2, 1, 6, 12)


@pytest.mark.parametrize(
    "description, cause",
    [
        ("pack:2 soup:3", "found 'soup'"),
        ("pack:2 core:4", "the last level must be pu"),
        ("pack:2 3 2", "hwloc refuses it"),
        ("core:2 pack:2 pu:1", "must come before the cores"),
        ("numa:2 [numa] pu:1", "hwloc refuses it"),
        ("pack:2 pu:2(indexes=0,1,2,3", "expected ')'"),
        # hwloc aborts on these.
        ("memcache:2 pu:2", "found 'memcache'"),
        ("numa:2(indexes=core) core:2 pu:1", "must name one level above"),
        ("pu:4(indexes=1*65536:1*65536:1*65536:1*65536)", "expected a count"),
        # hwloc reads these as another node, in silence.
        ("pack:010 pu:1", "leading zeros"),
        ("pu:4(indexes=1,0)", "expected 4 different numbers"),
        ("pu:2(indexes=1,1)", "expected 2 different numbers"),
        ("pu:4(indexes=1*3)", "do not multiply to 4"),
        # Past the limits.
        ("pack:99999999999 pu:1", "a count from 1 to 8192"),
        ("pack:999 core:999 pu:9", "too many CPUs"),
        ("pu:2(indexes=0,4000000000)", "a number below 65536"),
        ("pack:257 pu:1", "too many dies"),
        ("pack:200" + " [numa]" * 6 + " pu:1", "too many NUMA nodes"),
        pytest.param("group:1 " * 100 + "pu:1", "too many levels", id="deep"),
    ],
)
def test_a_bad_description_names_its_cause(topomgr, description, cause):
    assert cause in topomgr("info", *job(description), status=1).stderr


def test_the_largest_node_is_read(topomgr):
    assert counts(topomgr, "pack:64 numa:2 core:32 pu:2") == (64, 128, 4096, 8192)
