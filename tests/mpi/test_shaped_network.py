"""Bytes that really cross the uplink between two leaf switches."""

import re
import shlex

import pytest

BAD_ORDER = "n0 n4 n1 n5 n2 n6 n3 n7"


def thermodynamics(output):
    return re.search(r"^Step .*?(?=^Loop time)", output, re.M | re.S)[0]


@pytest.fixture
def shaped(launch, monkeypatch):
    monkeypatch.setenv("RATE", "2gbit")

    def run(hosts, *words, env=None):
        done = launch(hosts, *words, env=env, script="shaped-network")
        return int(re.search(r"uplink bytes: (\d+)", done.stderr)[1]), done.stdout

    return run


@pytest.fixture
def mapped_hosts(topomgr, two_leaves):
    def run():
        hosts = BAD_ORDER.replace(" ", ",")
        words = ["map", "--graph", "traffic", "--hosts", hosts, "--format", "hostfile"]
        return topomgr(*words, "--machine", two_leaves["TOPOMGR_MACHINE"]).stdout

    return run


def test_halo_profiled_mapped_and_relaunched(shaped, program, recorder, mapped_hosts):
    halo = [program("plain-halo"), 8, 1, 1, 262144, 10]
    before, _ = shaped(BAD_ORDER, *halo, env=recorder)
    after, _ = shaped(mapped_hosts(), *halo)
    print(f"halo: {before} -> {after}")
    assert after <= 0.3 * before


def test_halo_that_reorders_itself(shaped, program, two_leaves):
    before, _ = shaped(BAD_ORDER, program("example-halo-reorder"), "--keep-order", env=two_leaves)
    after, _ = shaped(BAD_ORDER, program("example-halo-reorder"), env=two_leaves)
    print(f"example: {before} -> {after}")
    assert after <= 0.3 * before


def test_lammps_profiled_mapped_and_relaunched(shaped, testbed, recorder, mapped_hosts, system_mpi):
    lammps = ["lmp", "-in", testbed / "slab.lmp", "-log", "none"]
    before, first = shaped(BAD_ORDER, *lammps, env=recorder)
    after, second = shaped(mapped_hosts(), *lammps)
    print(f"LAMMPS: {before} -> {after}")
    assert after <= 0.3 * before
    assert thermodynamics(first) == thermodynamics(second)


def test_lammps_with_reorder_is_stopped_and_its_launch_line_gives_the_gain(
    launch, shaped, testbed, topomgr, preload, two_leaves, system_mpi
):
    lammps = ["lmp", "-in", testbed / "slab.lmp", "-log", "none"]
    before, usual = shaped(BAD_ORDER, *lammps)
    lammps += ["-var", "layout", "map cart/reorder"]
    stopped = launch(BAD_ORDER, *lammps, env=preload | two_leaves, fails=True)
    assert "Step" not in stopped.stdout
    words = shlex.split(re.search(r"launch it as:\n  topomgr run (.*)", stopped.stderr)[1])
    done = topomgr("run", "--launcher", testbed / "shaped-network", "--hosts-only", *words)
    assert thermodynamics(done.stdout) == thermodynamics(usual)
    assert int(re.search(r"uplink bytes: (\d+)", done.stderr)[1]) <= 0.3 * before
