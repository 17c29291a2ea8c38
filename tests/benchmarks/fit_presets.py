"""Fits the software parameters of the measured presets, and cross-validates them. Takes minutes.

    PYTHONPATH=build/test/python python3 tests/benchmarks/fit_presets.py [--write] [MACHINE...]

It starts from the preset files, and with --write replaces their values. Sizes at which a library
changes its ways are read off the measurements and not fitted. Cross-validation fits again without
each node count in turn, and scores the runs that were left out.
"""

import argparse
import csv
import json
import os
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import topomgr

ROOT = Path(__file__).resolve().parents[2]
PRESETS = ROOT / "platforms/descriptions/presets"
MEASURED = Path(os.environ.get("TOPOMGR_TEST_DATA", ROOT.parent / "shared")) / "corpus/measured"
FITTED = "fitted to De Sensi et al., SC24"
LARGE_FROM = {"alltoall": 1 << 21, "allreduce": 1 << 27}
SUFFIXES = {("mpi", "host"): "", ("mpi", "gpu"): ".gpu", ("nccl", "gpu"): ".nccl"}
# Two of LUMI's RCCL jobs took 12 ms or more for a single byte, which is a fault and no cost.
FAULTY_SECONDS = 0.01

Array = NDArray[np.float64]


@dataclass
class Run:
    job: topomgr.TopoManager
    traffic: topomgr.Traffic
    seconds: float
    # 0 for a message between two ranks.
    nodes: int
    is_large: bool
    weight: float


def rows_of(name: str) -> list[dict[str, str]]:
    with open(MEASURED / name) as file:
        return list(csv.DictReader(file, delimiter="\t"))


def job_on(machine: str, hosts: list[str], ppn: int, memory: str) -> topomgr.TopoManager:
    gpus = 1 if memory == "gpu" else None
    file = PRESETS / f"{machine}.json"
    return topomgr.TopoManager(file, hosts=hosts, ppn=ppn, gpus_per_rank=gpus)


def runs_of(machine: str, library: str, memory: str) -> list[Run]:
    def is_wanted(row: dict[str, str]) -> bool:
        return (row["machine"], row["library"], row["memory"]) == (machine, library, memory)

    everywhere = topomgr.TopoManager(PRESETS / f"{machine}.json").hosts
    hosts = {row["job"]: row["hosts"] for row in rows_of("jobs.tsv")}
    rows = list(filter(is_wanted, rows_of("collectives.tsv")))
    faulty = {
        row["job"]
        for row in rows
        if row["bytes"] == "1" and float(row["microseconds"]) > 1e6 * FAULTY_SECONDS
    }
    jobs, runs = {}, []
    for row in rows:
        nodes, ppn, size = int(row["nodes"]), int(row["ppn"]), int(row["bytes"])
        if (key := (row["job"], ppn)) not in jobs:
            named = hosts[row["job"]]
            listed = everywhere[:nodes] if named == "-" else named.split(",")
            jobs[key] = job_on(machine, listed, ppn, memory)
        text = f"{row['operation']}:{nodes * ppn},bytes={size},library={library},memory={memory}"
        is_large = size >= LARGE_FROM[row["operation"]]
        # Single nodes say little about the network, which is what placement is about.
        weight = (3 if is_large else 1) * (0.4 if nodes == 1 else 1) * (row["job"] not in faulty)
        seconds = float(row["microseconds"]) / 1e6
        runs.append(Run(jobs[key], topomgr.patterns.parse(text), seconds, nodes, is_large, weight))

    ppn = max(int(row["ppn"]) for row in rows) if memory == "gpu" else 4
    pair = job_on(machine, everywhere[0:3:2], ppn, memory)
    for row in filter(is_wanted, rows_of("pairs.tsv")):
        if library == "mpi" and (row["between"], row["pairs"]) in (
            ("switch", "4"),
            ("gpu0-1", "1"),
        ):
            senders = np.arange(int(row["pairs"])) * ppn // 4
            receivers = senders + (ppn if row["between"] == "switch" else 1)
            traffic = topomgr.Traffic.from_messages(senders, receivers, int(row["bytes"]))
            runs.append(Run(pair, traffic, float(row["microseconds"]) / 1e6, 0, False, 0.7))
    return runs


class Fitter:
    """Least absolute errors of the logarithms, with extra weight on those far off."""

    def __init__(self, runs: list[Run], names: list[str]) -> None:
        self.runs, self.names = runs, names
        is_fraction = [bool(re.search("efficiency|share", name)) for name in names]
        self.highest = np.where(is_fraction, 0.0, np.inf)
        self.weights = np.array([run.weight for run in runs])

    def errors(self, logs: Array) -> Array:
        values = dict(zip(self.names, np.exp(logs)))
        jobs = {id(run.job): run.job for run in self.runs}
        fitted = {key: job.with_model(values) for key, job in jobs.items()}
        return np.log([fitted[id(run.job)].predict(run.traffic) / run.seconds for run in self.runs])

    def slopes(self, logs: Array, errors: Array) -> Array:
        steps = -0.05 * np.eye(len(logs))
        return np.array([(self.errors(logs + step) - errors) / -0.05 for step in steps]).T

    @staticmethod
    def losses(errors: Array) -> Array:
        return np.hypot(errors, 0.04) + 4 * np.maximum(np.abs(errors) - 0.45, 0) ** 2

    def step(self, logs: Array, errors: Array, slopes: Array, weights: Array) -> Array:
        """The best move by the slopes, by reweighted least squares with damping."""
        move = np.zeros(len(logs))
        for _ in range(40):
            after = errors + slopes @ move
            far = 8 * np.maximum(np.abs(after) - 0.45, 0) / np.maximum(np.abs(after), 1e-9)
            scaled = slopes.T * weights * (1 / np.hypot(after, 0.04) + far)
            free = (logs + move < self.highest) | (scaled @ after > 0)
            normal = scaled @ slopes + 2 * np.eye(len(logs))
            change = np.linalg.solve(normal[np.ix_(free, free)], -(scaled @ after + 2 * move)[free])
            move[free] += change
            move = np.minimum(logs + move, self.highest) - logs
        return move

    def fit(
        self, logs: Array, weights: Array, rounds: int, slopes: Array | None = None
    ) -> tuple[Array, Array]:
        errors = self.errors(logs)
        for _ in range(rounds):
            known = self.slopes(logs, errors) if slopes is None else slopes
            move = self.step(logs, errors, known, weights)
            for part in (1, 0.4, 0.15):
                tried = self.errors(logs + part * move)
                if weights @ self.losses(tried) < 0.998 * weights @ self.losses(errors):
                    logs, errors = logs + part * move, tried
                    break
            else:
                break
        return logs, errors


def summary(errors: list[float]) -> str:
    factors = np.sort(np.exp(np.abs(errors)))
    ninetieth = factors[int(0.9 * (len(factors) - 1))]
    return f"{len(factors):4} runs {np.median(factors):5.2f} {ninetieth:5.2f} {factors[-1]:7.2f}"


def write(machine: str, values: dict[str, float]) -> None:
    path = PRESETS / f"{machine}.json"
    text = path.read_text()
    for name, value in values.items():
        text = re.sub(rf'("{re.escape(name)}": {{"value": )[^,]+', rf"\g<1>{value:.3g}", text)
    path.write_text(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("machines", nargs="*", default=["alps", "leonardo", "lumi-g"])
    parser.add_argument("--write", action="store_true")
    parser.add_argument("--rounds", type=int, default=6)
    args = parser.parse_args()
    scores: dict[Any, list[float]] = defaultdict(list)
    for machine in args.machines:
        for (library, memory), suffix in SUFFIXES.items():
            known = json.loads((PRESETS / f"{machine}.json").read_text())["model"]["parameters"]
            names = [
                name
                for name, entry in known.items()
                if entry["source"] == FITTED and name.partition(".")[2] == suffix[1:]
            ]
            fitter = Fitter(runs_of(machine, library, memory), names)
            start = np.log([known[name]["value"] for name in names])
            logs, errors = fitter.fit(start, fitter.weights, args.rounds)
            if args.write:
                write(machine, dict(zip(names, np.exp(logs))))
            slopes, held_out = fitter.slopes(logs, errors), errors.copy()
            nodes = np.array([run.nodes for run in fitter.runs])
            for count in set(nodes) - {0}:
                weights = fitter.weights * (nodes != count)
                held_out[nodes == count] = fitter.fit(logs, weights, 3, slopes)[1][nodes == count]
            for run, fitted, left_out in zip(fitter.runs, errors, held_out):
                for where in (machine, "all") if run.nodes and run.weight else ():
                    for size in ("any", "large") if run.is_large else ("any",):
                        scores[where, size, "fitted"].append(fitted)
                        scores[where, size, "left out"].append(left_out)
    print("Factors off: median, 90th percentile, worst; without the faulty jobs.")
    for key in sorted(scores):
        print("{:10}{:7}{:10}".format(*key), summary(scores[key]))


if __name__ == "__main__":
    main()
