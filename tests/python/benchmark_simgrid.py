"""Predicted times against SimGrid's flow model on its own 512-node platforms. Takes minutes.

PYTHONPATH=build/test/python:tests/scoring python3 tests/python/benchmark_simgrid.py build/test

SimGrid's CPU time leaves out starting it and loading the platform; ours leaves out making the job
and the pattern.
"""

import statistics
import sys
import tempfile
import time
import timeit
from pathlib import Path

from simgrid_cases import AS_SIMGRID, Platform, cases

import topomgr

PLATFORMS = [Platform("TORUS", "8,8,8", 512), Platform("FAT_TREE", "3;8,8,8;1,4,4;1,1,1", 512)]
PATTERNS = [
    ("halo", (8, 8, 8)),
    ("halo", (16, 8, 4)),
    ("transpose", (16, 32)),
    ("pencils", (16, 16)),
    ("alltoall", (64,)),
    ("doubling", (512,)),
    ("tree", (500,)),
    ("ring", (128,)),
]


def main(build: Path, folder: Path) -> None:
    errors, speedups, totals = [], [], [0.0, 0.0]
    for case in cases(PLATFORMS, PATTERNS, [4096, 2**20]):
        simulated, theirs = case.simulate(build / "bin/simgrid-oracle", folder)
        job = topomgr.TopoManager(case.platform.machine, hosts=case.hosts, model=AS_SIMGRID)
        traffic = topomgr.patterns.parse(case.pattern)
        runs = timeit.repeat(lambda: job.predict(traffic), timer=time.process_time, number=1)
        errors.append(abs(job.predict(traffic) / simulated - 1))
        speedups.append(theirs / min(runs))
        totals = [totals[0] + theirs, totals[1] + min(runs)]
        print(
            f"{job.kind:8}{case.pattern:32}{case.placement:8} error {errors[-1]:6.2%}"
            f"  SimGrid {theirs:7.3f} s  {speedups[-1]:6.0f} times ours"
        )
    median, mean = statistics.median(errors), statistics.mean(errors)
    print(f"{len(errors)} errors: median {median:.2%}, mean {mean:.2%}, worst {max(errors):.2%}")
    print(
        f"speed-up: in all {totals[0] / totals[1]:.0f}, median {statistics.median(speedups):.0f}, "
        f"least {min(speedups):.0f}"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
