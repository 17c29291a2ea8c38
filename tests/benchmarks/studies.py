#!/usr/bin/python3
"""Measurements of the mapper beyond hop-bytes; see docs/figures.md."""

from __future__ import annotations

import argparse
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Iterator

import numpy as np

from bench import print_line, select_cases
from graphs import Graph, build_graph, write_metis
from measure import Usage, measure
from problem import Case, read_mapping
from scotch import STANDARD_RECIPE, map_with_scotch

CPU_LIMIT = 3600


def map_command(args: argparse.Namespace, job: list[str], output: Path, *extra: str) -> list[str]:
    return [args.topomgr, "map", *job, "--format=slots", "-o", str(output), *extra]


def cases_of(args: argparse.Namespace) -> list[Case]:
    return select_cases(Path(__file__).with_name("cases.tsv"), args.only)


def congestion(args: argparse.Namespace, work: Path) -> None:
    """The worst link's load over its bandwidth, against Scotch's, on tori and on Geminis."""
    print_line("case", ["hops", "congestion", "cpu/hops"])
    ratios: dict[str, list[float]] = {}
    for case in cases_of(args):
        if not case.machine.startswith(("torus", "gemini")) or case.family == "scale":
            continue
        problem = case.build()
        job, placements, seconds = case.write_inputs(problem, work), [], []
        for objective in ("hops", "congestion"):
            command = map_command(args, job, work / "out", "--threads=1", "--objective", objective)
            seconds.append(measure(command, CPU_LIMIT).cpu_seconds)
            placements.append(read_mapping(work / "out"))
            problem.validate(placements[-1])
        placements.append(map_with_scotch(problem, STANDARD_RECIPE, work)[0])
        by_hops, ours, theirs = (
            problem.machine.congestion(*problem.edge_nodes(slots), problem.graph.weight)
            for slots in placements
        )
        ratios.setdefault(problem.machine.kind, []).append(ours / theirs)
        figures = (by_hops / theirs, ours / theirs, seconds[1] / seconds[0])
        print_line(case.name, [f"{figure:.3f}" for figure in figures])
    for kind, values in ratios.items():
        print(f"{kind}: geomean {statistics.geometric_mean(values):.3f} of Scotch's")


def threads(args: argparse.Namespace, work: Path) -> None:
    """Wall time at `strong` on one thread over that on two, above 4,000 tasks."""
    print_line("case", ["1 thread", "2 threads", "speed-up", "identical"])
    for case in cases_of(args):
        problem = case.build()
        if problem.graph.size <= 4000:
            continue
        job, seconds = case.write_inputs(problem, work), []
        for count in ("1", "2"):
            command = map_command(
                args, job, work / count, "--objective=hops", "--effort=strong", "--threads", count
            )
            start = time.perf_counter()
            subprocess.run(command, check=True, capture_output=True)
            seconds.append(time.perf_counter() - start)
        identical = (work / "1").read_bytes() == (work / "2").read_bytes()
        figures = (*seconds, seconds[0] / seconds[1])
        print_line(case.name, [*(f"{figure:.2f}" for figure in figures), str(identical)])


def irregular_mesh(side: int, height: int) -> Graph:
    """A cloud of 4 x side x side x height points, each tied to five in the cells around it."""
    rng, cells = np.random.RandomState(1), (side, side, height)
    source = np.repeat(np.arange(4 * side * side * height), 5)
    position = np.array(np.unravel_index(source // 4, cells))
    nearby = position + rng.randint(-1, 2, position.shape)
    target = 4 * np.ravel_multi_index(tuple(nearby), cells, mode="clip")
    target += rng.randint(4, size=source.size)
    number, weight = rng.permutation(source.size // 5), rng.randint(1, 100, source.size)
    return Graph.from_edges(number.size, number[source], number[target], weight)


def star(size: int) -> Graph:
    workers = np.arange(1, size)
    return Graph.from_edges(size, np.zeros_like(workers), workers, np.ones_like(workers))


def ten_times_apart(family: str) -> Iterator[tuple[Graph, str]]:
    """Graphs with their machines. Only `shuffled` and `irregular` are numbered at random."""
    if family == "star":
        yield from ((star(size), "torus:64x64x32") for size in (13_107, 131_072))
        return
    for side, height in ((16, 10), (40, 16), (80, 40)):
        stencil = f"stencil:{2 * side}x{2 * side}x{height}"
        stencil += ",shuffle=1" if family == "shuffled" else ""
        graph = irregular_mesh(side, height) if family == "irregular" else build_graph(stencil)
        yield graph, f"torus:{side // 2}x{side // 2}x{height} --ppn=16"


def scaling(args: argparse.Namespace, work: Path) -> None:
    """CPU time and peak memory for ten times the tasks, and for two dense patterns."""

    def report(label: str, job: list[str], previous: Usage | None = None) -> Usage:
        options = ("--threads=1", "--objective", args.objective)
        now = measure(map_command(args, job, work / "out", *options), CPU_LIMIT)
        cells = [f"{now.cpu_seconds:.2f}", f"{now.peak_megabytes:.0f}"]
        if previous:
            cells.append(f"{now.cpu_seconds / previous.cpu_seconds:.1f}")
            cells.append(f"{now.peak_megabytes / previous.peak_megabytes:.1f}")
        print_line(label, cells)
        return now

    print_line("tasks", ["cpu_s", "rss_mb", "x cpu", "x rss"])
    for family in args.only or ("grid", "shuffled", "irregular", "star"):
        previous = None
        for graph, machine in ten_times_apart(family):
            write_metis(graph, work / "graph")
            job = ["--machine", *machine.split(), "--graph", str(work / "graph")]
            previous = report(f"{family} {graph.size}", job, previous)
    for pattern, machine in (("alltoall:8192", "8x8x8"), ("pencils:256x160", "16x16x10")):
        job = [f"--machine=torus:{machine}", "--ppn=16", f"--pattern={pattern},bytes=65536"]
        report(pattern, job)


def main() -> None:
    studies = {study.__name__: study for study in (congestion, threads, scaling)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=studies)
    parser.add_argument("--topomgr", required=True, metavar="PATH")
    parser.add_argument("--only", action="append", metavar="NAME|FAMILY")
    parser.add_argument("--objective", default="time", help="for scaling")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        studies[args.study](args, Path(directory))


if __name__ == "__main__":
    main()
