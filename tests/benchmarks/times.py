#!/usr/bin/python3
"""The predicted times of the default objective, beside other placements; see docs/figures.md."""

from __future__ import annotations

import argparse
import json
import math
import random
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from statistics import geometric_mean
from typing import Any, Iterable

import numpy as np

from bench import TIMER_FLOOR_SECONDS, print_line
from graphs import Graph, data_folder, pencils, stencil
from machine import Machine
from measure import measure
from problem import Problem, read_mapping, read_table
from scotch import STANDARD_RECIPE, map_with_scotch

sys.path.insert(1, str(Path(__file__).resolve().parents[1] / "scoring"))

import simgrid_cases  # noqa: E402

CPU_LIMIT = 600
BYTES = 1_000_000
SCATTERED = "nid[00009-00014,00101-00106,00230-00237,00415-00418,00700-00707]"
JOBS = {
    "gemini": f"gemini:11x6x8 --node-layout xe6-interlagos --ppn 32 --hosts {SCATTERED}",
    "torus": "torus:8x8x4 --ppn 4",
    "fattree": "fattree:8x8x4,parents=1x2x2 --ppn 4",
    "dragonfly": "dragonfly:8x1x8x4 --ppn 4",
}
PATTERNS = "halo:16x8x8 doubling:1024 pencils:32x32 transpose:32x32 tree:1024 shift:1024,by=100"
# No constant was tuned on these.
OTHER_JOBS = {
    "gemini": "gemini:25x16x24 --ppn 16 --hosts nid[00200-00231,01000-01023,04100-04139]",
    "torus": "torus:6x4x8 --ppn 8",
    "fattree": "fattree:16x6x4,parents=1x4x2 --ppn 4",
    "dragonfly": "dragonfly:6x2x4x4 --ppn 8",
}
OTHER_PATTERNS = (
    "halo:16x12x8 doubling:1536 pencils:48x32 transpose:48x32 tree:1536 shift:1536,by=77"
)
# The file of real jobs, the GPUs of a node, and the hops within a group.
SITES = {"lumi-g": ("lumi-jobs.tsv", 8, 1), "leonardo": ("leonardo-jobs.tsv", 4, 2)}


class Topomgr:
    def __init__(self, path: str, work: Path):
        self.path, self.placement = path, work / "placement"

    def json(self, *words: str) -> Any:
        done = subprocess.run([self.path, *words, "--json"], check=True, capture_output=True)
        return json.loads(done.stdout)

    def map(self, job: list[str], *extra: str) -> tuple[dict, float]:
        """The score of the placement, and the CPU time that finding it took."""
        command = [self.path, "map", *job, *extra, "--threads=1", "-o", str(self.placement)]
        seconds = measure([*command, "--format=slots"], CPU_LIMIT).cpu_seconds
        return self.score(job), max(seconds, TIMER_FLOOR_SECONDS)

    def score(self, job: list[str]) -> dict:
        return self.json("eval", *job, "--mapping", str(self.placement))


def print_figures(label: str, figures: Iterable[float], *words: str) -> None:
    print_line(label.ljust(28), [*(f"{figure:.3f}" for figure in figures), *words])


def objectives(args: argparse.Namespace, topomgr: Topomgr, _work: Path) -> None:
    """The default's time over that of the launcher's order and of the other objectives."""
    jobs, patterns = (OTHER_JOBS, OTHER_PATTERNS) if args.other else (JOBS, PATTERNS)
    print_line("case".ljust(28), ["/launcher", "/hops", "/congest.", "cpu/hops", "hops limit"])
    rows, on_links = [], []
    for name, machine in jobs.items():
        for pattern in patterns.split():
            job = ["--machine", *machine.split(), "--pattern", f"{pattern},bytes={BYTES}"]
            hops, hops_cpu = topomgr.map(job, "--objective=hops")
            congestion, _ = topomgr.map(job, "--objective=congestion")
            ours, cpu = topomgr.map(job)
            others = (topomgr.json("eval", *job), hops, congestion)
            rows.append([*(ours["seconds"] / other["seconds"] for other in others), cpu / hops_cpu])
            on_links += [rows[-1]] if hops["limited_by"] == "link" else []
            print_figures(f"{name} {pattern}", rows[-1], hops["limited_by"])
    print_figures("geomean", map(geometric_mean, zip(*rows)))
    print_figures(f"of the {len(on_links)} limited by a link", map(geometric_mean, zip(*on_links)))
    print_figures("worst", map(max, zip(*rows)))


def simgrid(args: argparse.Namespace, topomgr: Topomgr, work: Path) -> None:
    """The default's time over that of the launcher's order and of `hops`, by us and by SimGrid."""
    oracle = Path(args.topomgr).with_name("simgrid-oracle")
    platforms = [
        simgrid_cases.Platform("TORUS", "8,8,4", 256),
        simgrid_cases.Platform("FAT_TREE", "3;8,8,4;1,2,2;1,1,1", 256),
    ]
    shapes: dict[str, tuple[int, ...]] = {"halo": (16, 4, 4), "doubling": (256,), "tree": (256,)}
    shapes |= {"pencils": (16, 16), "transpose": (16, 16)}
    print_line("case".ljust(28), ["/launcher", "simulated", "/hops", "simulated"])
    rows = []
    for platform in platforms:
        for name, shape in shapes.items():
            case = simgrid_cases.Case(platform, name, shape, BYTES, "default")
            job = ["--machine", platform.machine, "--model", simgrid_cases.AS_SIMGRID]
            job += ["--pattern", case.pattern]
            phases, times = simgrid_cases.messages(name, shape, BYTES), []
            for option in ("--objective=time", "--mapper=block", "--objective=hops"):
                predicted = topomgr.map(job, option)[0]["seconds"]
                hosts = [f"n{slot}" for slot in read_mapping(topomgr.placement)]
                simulated, _ = simgrid_cases.simulate(oracle, platform.write(work), phases, hosts)
                times.append(np.array([predicted, simulated]))
            rows.append([*times[0] / times[1], *times[0] / times[2]])
            print_figures(f"{platform.topology.lower()} {name}", rows[-1])
    print_figures("geomean", map(geometric_mean, zip(*rows)))


def even_shape(count: int, axes: int) -> list[int]:
    if axes == 1:
        return [count]
    side = max(n for n in range(1, int(count ** (1 / axes) + 1e-9) + 1) if count % n == 0)
    return [*even_shape(count // side, axes - 1), side]


def training_graph(ranks: int, tensor: int, stages: int) -> Graph:
    """The MiB of a step of the default model: rings of tensor and data groups, and a pipeline."""
    replicas, layers, activation, microbatches = ranks // tensor // stages, 32 // stages, 32, 8
    ids = np.arange(ranks).reshape(stages, replicas, tensor)
    weights = 12 * 4096**2 * layers / tensor / 2**20
    pairs = [
        (ids, np.roll(ids, 1, 2), 8 * microbatches * layers * activation * (1 - 1 / tensor)),
        (ids, np.roll(ids, 1, 1), 6 * weights * (1 - 1 / replicas)),
        (ids[1:], ids[:-1], 2 * microbatches * activation),
    ]
    columns = [(a.ravel(), b.ravel(), np.full(a.size, round(size))) for a, b, size in pairs]
    return Graph.from_edges(ranks, *map(np.concatenate, zip(*columns)))


def workloads(ranks: int) -> dict[str, tuple[str, Graph]]:
    """Each as our pattern, and as a graph for Scotch, whose first axis varies fastest."""
    box, plane, stages = even_shape(ranks, 3), even_shape(ranks, 2), math.gcd(ranks // 4, 4)

    def text(shape: list[int]) -> str:
        return "x".join(map(str, shape))

    return {
        "halo": (f"halo:{text(box)},bytes={BYTES}", stencil(text(box[::-1]))),
        "pencils": (f"pencils:{text(plane)},bytes={BYTES}", pencils(text(plane[::-1]))),
        "training": (f"training:{ranks},tp=4,pp={stages}", training_graph(ranks, 4, stages)),
    }


def as_tree(nodes: list[dict], hops_in_group: int) -> tuple[Machine, np.ndarray]:
    """A dragonfly's job on a tree of groups, routers and nodes, with two links more than hops."""
    seen: Counter = Counter()
    places = []
    for node in nodes:
        group, _, router = node["coords"]
        places.append((seen[group, router], router, group))
        seen[group, router] += 1
    dims = tuple(max(2, size + 1) for size in np.max(places, axis=0).tolist())
    indices = np.array(places) @ np.cumprod([1, *dims[:-1]])
    return Machine("tree", dims, (2, 2 + hops_in_group, 5)), indices


def real_jobs(topomgr: Topomgr, preset: str, count: int, seed: int) -> list[tuple[str, list]]:
    """Distinct host lists of 16 to 512 nodes that the preset knows, each with its nodes."""
    table = read_table(data_folder().parents[1] / "corpus/allocations" / SITES[preset][0])
    lists = sorted({row["hosts"] for row in table if 16 <= int(row["nodes"]) <= 512})
    random.Random(seed).shuffle(lists)
    jobs: list[tuple[str, list]] = []
    while len(jobs) < count:
        hosts = lists.pop()
        try:
            jobs.append(
                (hosts, topomgr.json("ranks", f"--machine=preset:{preset}", "--hosts", hosts))
            )
        except subprocess.CalledProcessError:
            continue  # It ran in another partition.
    return jobs


def allocations(args: argparse.Namespace, topomgr: Topomgr, work: Path) -> None:
    """Our time and Scotch's over the launcher's, on 100 real jobs with a rank for each GPU."""
    rows = defaultdict(list)
    for preset, (_, gpus, hops_in_group) in SITES.items():
        for hosts, nodes in real_jobs(topomgr, preset, 50, 2 if args.other else 1):
            machine, indices = as_tree(nodes, hops_in_group)
            for name, (pattern, graph) in workloads(gpus * len(nodes)).items():
                job = [f"--machine=preset:{preset}", "--hosts", hosts, f"--ppn={gpus}"]
                job += ["--gpus-per-rank=1", "--pattern", pattern]
                launcher = topomgr.json("eval", *job)["seconds"]
                ours = topomgr.map(job)[0]["seconds"]
                problem = Problem(graph, machine, indices, gpus)
                slots, _ = map_with_scotch(problem, STANDARD_RECIPE, work)
                problem.validate(slots)
                np.savetxt(topomgr.placement, slots, "%d")
                theirs = topomgr.score(job)["seconds"]
                rows[f"{preset} {name}"].append((ours / launcher, theirs / launcher, ours / theirs))
                if ours > 1.02 * theirs:
                    print(f"behind Scotch by {ours / theirs - 1:.1%}:", *job, flush=True)
    print_line("jobs".ljust(28), ["ours", "Scotch's", "/Scotch", "worst", "gain 5%"])
    for label, ratios in rows.items():
        ours, _, both = zip(*ratios)
        gains = f"{sum(ratio <= 0.95 for ratio in ours)} of {len(ours)}"
        print_figures(label, [*map(geometric_mean, zip(*ratios)), max(both)], gains)


def main() -> None:
    studies = {study.__name__: study for study in (objectives, simgrid, allocations)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=studies)
    parser.add_argument("--topomgr", required=True, metavar="PATH")
    parser.add_argument("--other", action="store_true", help="cases that were kept out of tuning")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        studies[args.study](args, Topomgr(args.topomgr, Path(directory)), Path(directory))


if __name__ == "__main__":
    main()
