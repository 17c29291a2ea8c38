"""Giving ranks their GPUs and NICs, and mapping tasks onto them."""

import itertools
import random
from collections import Counter

import pytest
from hwloc_text import nic, nvlinks, os_device, pci

# A cube mesh: two squares with their diagonals, joined corner to corner.
MESH = {pair: 1 for low in (0, 4) for pair in itertools.combinations(range(low, low + 4), 2)}
MESH |= {(n, n + 4): 2 for n in range(4)}


def job(layout, ppn, gpus=1, hosts="a"):
    return "--hosts", hosts, "--ppn", ppn, "--node-layout", layout, "--gpus-per-rank", gpus


def gpus_at(*numbers):
    return "".join(pci(f"0000:{n + 1:02x}:00.0", os_device(f"nvml{n}", n)) for n in numbers)


def numbers(rank):
    return [int(name[3:]) for name in rank["gpu_names"]]


def mapped(topomgr, edges, *options):
    (topomgr.folder / "app.edges").write_text("".join(f"{a} {b} {w}\n" for a, b, w in edges))
    topomgr("map", "--graph", "app.edges", "-o", "app.slots", *options)
    return topomgr.json("ranks", "--mapping", "app.slots", *options)


@pytest.mark.parametrize(
    "name, ranks, nics",
    [("lassen", 4, 4), ("tioga", 8, 4), ("tuolumne", 24, 4), ("tuolumne", 4, 4)]
    # Three of its four InfiniBand adapters are down.
    + [("h100", 4, 1)]
    # The file keeps only 4 of this machine's cores, and no NIC.
    + [("dgx2-nvswitch-v2", 4, 1), ("dgx2-nvswitch-v3", 4, 1)],
)
def test_one_rank_per_gpu(topomgr, machine, name, ranks, nics):
    listed = topomgr.json("devices", "--node-layout", machine(name), "--no-runtimes")
    devices = {device["id"]: device for device in listed}
    found = topomgr.json("ranks", *job(machine(name), ranks))
    assert all(set(rank["cpus"]) <= set(devices[rank["gpus"][0]]["cpus"]) for rank in found)
    assert len({rank["gpus"][0] for rank in found}) == ranks
    assert set(Counter(cpu for rank in found for cpu in rank["cpus"]).values()) == {1}
    assert list(Counter(rank["nic"] for rank in found).values()) == [ranks // nics] * nics


def test_sixteen_gpus_on_four_cores_must_share_them(topomgr, machine):
    options = job(machine("dgx2-nvswitch-v2"), 16)
    assert "--share-cores" in topomgr("ranks", *options, status=1).stderr
    found = topomgr.json("ranks", *options, "--share-cores")
    assert [(numbers(rank), rank["numa"]) for rank in found] == [([n], n // 8) for n in range(16)]


def test_several_ranks_per_gpu_and_several_gpus_per_rank(topomgr, written):
    layout = written(gpus_at(0, 1), gpus_at(2, 3), cores=4)

    def ranks(ppn, gpus, *options, **env):
        found = topomgr.json("ranks", *job(layout, ppn, gpus), *options, env=env)
        return [(rank["cpus"], numbers(rank)) for rank in found]

    assert ranks(8, 1) == [([cpu], [cpu // 2]) for cpu in range(8)]
    assert ranks(2, 2, "--cores-per-rank", "all") == [
        ([0, 1, 2, 3], [0, 1]),
        ([4, 5, 6, 7], [2, 3]),
    ]
    assert ranks(2, 1, "--threads-per-rank", 2, "--reserve-cores", 1) == [
        ([1, 2], [0]),
        ([5, 6], [2]),
    ]
    assert ranks(2, 1, CUDA_VISIBLE_DEVICES="3,2") == [([4], [2]), ([5], [3])]
    assert ranks(2, 1, "--cpu-list", "7,0") == [([7], [2]), ([0], [0])]
    assert set(Counter(gpu for _, gpus in ranks(4, 3) for gpu in gpus).values()) == {3}
    assert "would put 2" in topomgr("ranks", *job(layout, 5), "--ranks-per-gpu", 1, status=1).stderr


def test_a_ranks_gpus_are_those_best_linked(topomgr, written):
    layout = written(gpus_at(0, 1, 2, 3), gpus_at(4, 5, 6, 7), tail=nvlinks(8, MESH), cores=4)
    found = topomgr.json("ranks", *job(layout, 4, 2))
    assert sorted(map(numbers, found)) == [[0, 4], [1, 5], [2, 6], [3, 7]]


def test_the_assignment_equals_exhaustive_search(topomgr, written):
    chance = random.Random(1)
    for _ in range(12):
        split, cpus = chance.randint(0, 3), chance.sample(range(8), chance.randint(2, 6))
        layout = written(gpus_at(*range(split)), gpus_at(*range(split, 3)), cores=4)

        def score(gpus):
            loads = [gpus.count(gpu) for gpu in range(3)]
            remote = sum((cpu < 4) != (gpu < split) for cpu, gpu in zip(cpus, gpus))
            return max(loads) - min(loads), remote

        options = (*job(layout, len(cpus)), "--cpu-list", ",".join(map(str, cpus)))
        found = [numbers(rank)[0] for rank in topomgr.json("ranks", *options)]
        assert score(found) == min(map(score, itertools.product(range(3), repeat=len(cpus))))


def test_equally_near_nics_are_all_used(topomgr, written):
    pair = nic("0000:01:00.0", "mlx5_0") + nic("0000:02:00.0", "mlx5_1")

    def nics(layout, ppn, *options):
        return [
            rank["nic_name"][-1] for rank in topomgr.json("ranks", *job(layout, ppn, 0), *options)
        ]

    assert nics(written(pair), 2) == ["0", "1"]
    assert sorted(nics(written(loose=pair), 4)) == ["0", "0", "1", "1"]
    apart = written(nic("0000:01:00.0", "mlx5_0"), nic("0000:02:00.0", "mlx5_1"))
    assert nics(apart, 2) == ["0", "1"]
    assert nics(apart, 2, "--binding", "packed") == ["0", "0"]
    assert sorted(nics(apart, 2, "--binding", "packed", "--nic-policy", "even")) == ["0", "1"]
    assert nics(apart, 2, "--nics", "mlx5_1") == ["1", "1"]


def test_heavy_pairs_get_linked_gpus_on_power8(topomgr, machine):
    ranks = mapped(topomgr, [(0, 2, 10**6), (1, 3, 10**6), (0, 1, 1)], *job(machine("power8"), 4))
    pairs = [sorted(numbers(ranks[a]) + numbers(ranks[a + 2])) for a in (0, 1)]
    assert sorted(pairs) == [[0, 1], [2, 3]]


def test_heavy_pairs_get_linked_gpus_on_a_partly_linked_node(topomgr, written):
    layout = written(gpus_at(0, 1, 2, 3), gpus_at(4, 5, 6, 7), tail=nvlinks(8, MESH), cores=4)
    chance = random.Random(2)
    for _ in range(4):
        # The mesh's own shape under other names, so only a perfect placement links every pair.
        task = chance.sample(range(8), 8)
        edges = [(task[a], task[b], 100**lanes) for (a, b), lanes in MESH.items()]
        ranks = mapped(topomgr, edges, *job(layout, 8))
        for a, b, weight in edges:
            assert 100 ** MESH[tuple(sorted(numbers(ranks[a]) + numbers(ranks[b])))] == weight


def test_off_node_traffic_gets_the_gpu_next_to_the_nic(topomgr, written):
    layout = written(gpus_at(0), gpus_at(1) + nic("0000:09:00.0", "mlx5_0"))
    ranks = mapped(topomgr, [(0, 1, 99), (2, 3, 99), (0, 2, 5)], *job(layout, 2, hosts="a,b"))
    assert [numbers(rank) for rank in ranks] == [[1], [0], [1], [0]]


def test_spare_slots_leave_no_gpu_idle(topomgr, written):
    layout = written(gpus_at(0, 1), gpus_at(2, 3), cores=4)
    ranks = mapped(topomgr, [(0, 3, 99), (1, 2, 99)], *job(layout, 8))
    assert sorted(map(numbers, ranks)) == [[0], [1], [2], [3]]
    assert ranks[0]["package"] == ranks[3]["package"]


def test_a_shuffled_halo_on_lassen(topomgr, machine):
    task = random.Random(3).sample(range(64), 64)
    edges = []
    for x, y, z in itertools.product(range(4), repeat=3):
        for i, j, k in ((x + 1, y, z), (x, y + 1, z), (x, y, z + 1)):
            edges.append((task[16 * x + 4 * y + z], task[16 * (i % 4) + 4 * (j % 4) + k % 4], 1))
    ranks = mapped(
        topomgr, edges, "--machine", "fattree:4x4", *job(machine("lassen"), 4, 1, "[0-15]")
    )
    within = [(ranks[a], ranks[b]) for a, b, _ in edges if ranks[a]["host"] == ranks[b]["host"]]
    # Four tasks hold at most a ring of 4 edges, and halving a ring cuts 2.
    assert list(Counter(a["host"] for a, _ in within).values()) == [4] * 16
    assert sum(a["package"] != b["package"] for a, b in within) == 2 * 16
