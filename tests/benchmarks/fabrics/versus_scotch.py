#!/usr/bin/python3
"""Maps onto Janus's InfiniBand fabric and Theta's dragonfly, against Scotch on the same graph."""

from __future__ import annotations

import argparse
import os
import statistics
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

sys.path.insert(1, str(Path(__file__).resolve().parents[1]))

import scotch  # noqa: E402
from fabrics import Fabric, read_ibnetdiscover, read_rtr  # noqa: E402
from graphs import build_graph, data_folder, write_metis  # noqa: E402
from machine import scheduled_allocation  # noqa: E402
from measure import measure  # noqa: E402
from problem import MappingError, Problem, read_mapping, read_table  # noqa: E402

MACHINES = {
    "janus": ("infiniband/janus-qdr-2014.ibnetdiscover", read_ibnetdiscover),
    "theta": ("dragonfly/theta-xc40-rtr-interconnect.txt", read_rtr),
}
CPU_LIMIT = 900
TIMER_FLOOR_SECONDS = 0.01


def map_with_scotch(problem: Problem, fabric: Fabric, kind: str, work: Path) -> tuple[int, float]:
    """Scotch's standard recipe on a `deco0` or `deco2` target; its cost and its CPU time."""
    sites = scotch.Sites.of(problem, fabric.nodes_per_router)
    network, vertices = fabric.as_graph(sites.node)
    network.load[vertices] = [slots.size // problem.ppn for slots in sites.slots]
    source, graph, listed, target = (work / name for name in ("a.grf", "m.grf", "m.lst", "m.tgt"))
    scotch.write_source_graph(scotch.padded_graph(problem), source)
    scotch.write_source_graph(network, graph)
    listed.write_text(f"{vertices.size}\n{' '.join(map(str, vertices))}\n")
    command = ["amk_grf", str(graph), str(target), f"-l{listed}"]
    seconds = measure(command + ["-2"] * (kind == "deco2"), CPU_LIMIT).cpu_seconds
    if kind == "deco0":
        sites = replace(sites, label=vertices)
    site_of, mapping_seconds = scotch.run_gmap(source, target, sites, ["-b0.01", "-cq"])
    site_of = site_of[: problem.graph.size]
    scotch.repair(problem, sites, site_of)
    slots = scotch.fill_slots(problem, sites, site_of)
    problem.validate(slots)
    return problem.hop_bytes(slots), seconds + mapping_seconds


def map_with_topomgr(problem: Problem, words: list[str], work: Path) -> tuple[int, float]:
    hosts, graph, output = work / "hosts", work / "tasks.graph", work / "slots"
    hosts.write_text("\n".join(problem.machine.names(problem.nodes)) + "\n")
    write_metis(problem.graph, graph)
    job = ["--allocation", str(hosts), "--ppn", str(problem.ppn), "--graph", str(graph)]
    job += ["--objective", "hops", "--format", "slots"]
    usage = measure([*words, *job, "--threads", "1", "--seed", "1", "-o", str(output)], CPU_LIMIT)
    slots = read_mapping(output)
    problem.validate(slots)
    return problem.hop_bytes(slots), usage.cpu_seconds


def run_case(case: dict[str, str], args: argparse.Namespace, work: Path) -> tuple[float, float]:
    name, read = MACHINES[case["machine"]]
    file = data_folder().parents[1] / "corpus" / name
    fabric = read(file)
    nodes = scheduled_allocation(fabric, *(int(case[key]) for key in ("nodes", "busy", "seed")))
    problem = Problem(build_graph(case["graph"]), fabric, nodes, int(case["ppn"]))
    words = [args.topomgr, "map", "--machine", str(file), "--effort", args.effort]
    cost, seconds = map_with_topomgr(problem, words, work)
    results = []
    for kind in args.target:
        try:
            results.append(map_with_scotch(problem, fabric, kind, work))
        except MappingError as error:
            print(f"{case['name']}: Scotch fails on {kind}: {error}", file=sys.stderr)
    theirs, their_seconds = min(results)
    cpu_ratio = max(seconds, TIMER_FLOOR_SECONDS) / max(their_seconds, TIMER_FLOOR_SECONDS)
    identity = problem.hop_bytes(problem.identity())
    print(
        f"{case['name']:<16}{np.unique(fabric.switch_of[nodes]).size:>9}{cost:>13}"
        f"{cost / identity:>11.3f}{cost / theirs:>9.3f}{seconds:>8.3f}{their_seconds:>10.3f}"
        f"{cpu_ratio:>12.3f}",
        flush=True,
    )
    return cost / theirs, cpu_ratio


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--topomgr", required=True)
    parser.add_argument("--effort", default="default")
    parser.add_argument("--only", action="append", help="a case or a machine")
    parser.add_argument("--target", nargs="+", default=["deco0", "deco2"], help="the best counts")
    parser.add_argument("--work", type=Path, help="keep each case's files in this folder")
    args = parser.parse_args()
    os.environ["SCOTCH_PTHREAD_NUMBER"] = "1"
    print(
        "case             switches         cost  /identity  /scotch   cpu_s  scotch_s  cpu/scotch"
    )
    ratios = []
    with tempfile.TemporaryDirectory() as scratch:
        for case in read_table(Path(__file__).with_name("cases.tsv")):
            if not args.only or {case["name"], case["machine"]} & set(args.only):
                work = (args.work or Path(scratch)) / case["name"]
                work.mkdir(parents=True, exist_ok=True)
                ratios.append(run_case(case, args, work))
    cost, cpu = (statistics.geometric_mean(column) for column in zip(*ratios))
    print(f"geomean /scotch={cost:.3f} cpu/scotch={cpu:.3f} cases={len(ratios)}")


if __name__ == "__main__":
    main()
