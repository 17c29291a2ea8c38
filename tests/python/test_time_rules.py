"""The rules that any time model must keep, on seeded random machines and traffic."""

import itertools
import pickle
import random

import numpy as np
import pytest
from pytest import approx

import topomgr
from topomgr import TopoManager, Traffic, patterns

MACHINES = [
    "torus:4x3x2,bandwidth=5x2x9",
    "mesh:6x4",
    "gemini:3x4x8",
    "fattree:4x3x2,parents=1x2x1",
    "fattree:4x6,parents=2x2",
    "fattree:4x3x2,routing=adaptive",
    "dragonfly:4x1x3x2",
    "dragonfly:3x2x2x2,bandwidth=5x2x9",
    "dragonfly:3x1x4x2,spines=2,adapters=2",
    "preset:lumi-g",
    "preset:leonardo",
    "preset:dgx-h100,nodes=40",
    "preset:nvl72,racks=2",
]
EVERYWHERE = {machine: TopoManager(machine).hosts for machine in MACHINES}
cases = pytest.mark.parametrize("machine, seed", itertools.product(MACHINES, range(3)))


def random_job(machine, seed, nodes=8):
    rng = random.Random(seed)
    has_gpus = machine.startswith("preset") and seed > 0
    hosts = rng.sample(EVERYWHERE[machine][:400], nodes)
    ppn = 4 if has_gpus else rng.choice([1, 2, 3])
    return rng, TopoManager(machine, hosts=hosts, ppn=ppn, gpus_per_rank=1 if has_gpus else None)


def random_messages(rng, ranks):
    pairs = [rng.sample(range(ranks), 2) for _ in range(3 * ranks)]
    return *np.transpose(pairs), np.array([int(10 ** rng.uniform(1, 7)) for _ in pairs])


@cases
def test_path_and_eval_agree_on_one_message_and_a_smaller_one_is_never_slower(machine, seed):
    rng, job = random_job(machine, seed)
    for _ in range(10):
        a, b = rng.sample(range(len(job)), 2)
        sizes = sorted(int(10 ** rng.uniform(0, 9)) for _ in range(4))
        seconds = [job.path(a, b, size).seconds for size in sizes]
        assert seconds == sorted(seconds) == approx(job.message_time(a, b, sizes))
        assert [job.predict(Traffic.from_messages([a], [b], size)) for size in sizes] == approx(
            seconds
        )


@pytest.mark.parametrize("machine", [each for each in MACHINES[1:] if "gemini" not in each])
def test_a_far_node_is_never_faster(machine):
    job = TopoManager(machine, hosts=EVERYWHERE[machine][:300])
    others = np.arange(1, len(job))
    hops = job.hops(0, others)
    for size in (1, 10**5, 10**9):
        seconds = job.message_time(0, others, size)
        # One hop over a slow kind of cable may lose to one over a fast kind, but not to more.
        for distance in set(hops) - {hops.max()}:
            assert seconds[hops == distance].max() <= seconds[hops > distance].min() * (1 + 1e-12)


@cases
def test_faster_links_and_smaller_messages_slow_no_exchange_by_2_percent(machine, seed):
    rng, job = random_job(machine, seed)
    a, b, sizes = random_messages(rng, len(job))
    traffic = Traffic.from_messages(a, b, sizes)
    seconds, table = job.predict(traffic), job.parameters()
    assert job.predict(Traffic.from_messages(a, b, sizes * 3 // 4)) <= 1.02 * seconds
    for name, value in zip(table["name"], table["value"]):
        if "bandwidth" in name or "latency" in name:
            better = job.with_model({name: value * (1.3 if "bandwidth" in name else 0.7)})
            assert better.predict(traffic) <= 1.02 * seconds, name
            assert (better.message_time(a, b, sizes) <= job.message_time(a, b, sizes)).all(), name


@cases
def test_an_all_to_all_is_the_same_as_its_messages(machine, seed):
    _, job = random_job(machine, seed)
    group = patterns.alltoall((2, len(job) // 2), 10**7, along=seed % 2)
    listed = Traffic.from_messages(*group.messages().values())
    summed, one_by_one = job.evaluate(group), job.evaluate(listed)
    assert (summed.hop_bytes, summed.off_node_bytes) == (
        one_by_one.hop_bytes,
        one_by_one.off_node_bytes,
    )
    loads = [dict(zip(links["link"], links["bytes"])) for links in map(job.links, (group, listed))]
    assert loads[0] == approx(loads[1], rel=1e-4)
    assert summed.seconds == approx(one_by_one.seconds, rel=0.1)


@cases
def test_no_placement_beats_the_least_time(machine, seed):
    rng, job = random_job(machine, seed)
    ranks, size = len(job), rng.choice([8, 10**5, 10**8])
    texts = [
        f"halo:4x{ranks // 4}",
        f"pencils:2x{ranks // 2}",
        f"tree:{ranks}",
        f"alltoall:{ranks}",
    ]
    for name in ("allreduce", "allgather", "reduce-scatter", "alltoall", "broadcast"):
        texts += [f"{name}:{ranks - seed},library={each}" for each in ("mpich", "openmpi", "nccl")]
    for text in texts:
        traffic = patterns.parse(f"{text},bytes={size}")
        least = job.evaluate(traffic).least_seconds
        slots = [rng.sample(range(ranks), traffic.tasks) for _ in range(3)]
        others = [job, job.map(traffic, effort="fast"), *map(job.with_mapping, slots)]
        assert 0 < least <= min(other.predict(traffic) for other in others) * (1 + 1e-9), text


def test_collectives_and_overlaps_survive_pickling():
    job = TopoManager("preset:alps", hosts="x1100c[0-1]s[0-6]b[0-1]n0", ppn=4, gpus_per_rank=1)
    both = Traffic.together([patterns.training(64, tp=4), patterns.compute(64, 0.01)])
    last = patterns.allreduce((8, 8), 4096, along="x", memory="host", algorithm="ring")
    traffic = Traffic.in_sequence([both, last, patterns.halo((8, 8), (10, 20))])
    copied_job, copied = pickle.loads(pickle.dumps((job, traffic)))
    assert copied_job.evaluate(copied).phases["name"][-3:].tolist() == [
        "compute",
        "allreduce",
        "halo",
    ]
    assert copied_job.predict(copied) == job.predict(traffic)


def test_the_verdict_compares_two_placements():
    job = TopoManager("fattree:4x4,parents=1x1", ppn=4)
    shift = patterns.shift(64, 10**7, by=32)
    assert (
        job.verdict(shift, job.map(shift, whole_nodes=True))[0] and not job.verdict(shift, job)[0]
    )


def test_a_sweep_has_a_dimension_for_each_axis():
    job = TopoManager("fattree:64", model="overhead=0,latency.link=0")
    axes = dict(nodes=[4, 16], bytes=[1000, 3000, 9000], bandwidth_link=[1e9, 2e9], seed=range(2))
    result = topomgr.sweep(job, "alltoall:{ranks},bytes={bytes}", **axes)
    nodes, size, rate, _ = np.meshgrid(*map(list, axes.values()), indexing="ij")
    assert result.seconds == approx((nodes - 1) * size / rate)
    assert set(result.table()["limited_by"]) == {"adapter"} and result.table().row_count == 24
    assert len(topomgr.plot.scaling(result).lines) == 6
    points = topomgr.plot.predicted_against_measured([1, 2], [3, 4]).collections[0].get_offsets()
    assert points.tolist() == [[3, 1], [4, 2]]
    with pytest.raises(topomgr.InputError, match="byts is no parameter"):
        topomgr.sweep(job, "ring:{ranks}", byts=[1])


def test_a_sweep_draws_other_nodes_for_each_seed():
    spread = topomgr.sweep(
        TopoManager("mesh:64"), lambda ranks: patterns.shift(ranks), nodes=[2], seed=range(8)
    )
    assert len(set(spread.seconds.ravel())) > 3
