"""Ten million hop queries: from Python, from C++, and by a NumPy formula. Prints CPU times.

PYTHONPATH=build/test/python python3 tests/python/benchmark_hops.py build/test
"""

import subprocess
import sys
import time
import timeit
from typing import Any, Callable

import numpy as np

import topomgr

QUERIES = 10_000_000


def least(work: Callable[[], Any], repeat: int) -> float:
    return min(timeit.repeat(work, timer=time.process_time, number=1, repeat=repeat))


def compare(machine: str, ppn: int, build: str) -> None:
    job = topomgr.TopoManager(machine, ppn=ppn)
    a, b = np.random.default_rng(1).integers(len(job), size=(2, QUERIES))
    axes = job.coordinates()[:, :-1].T.astype(np.int16, order="C")

    def formula() -> Any:
        gaps = (np.abs(axis[a] - axis[b]) for axis in axes)
        return sum(np.minimum(gap, extent - gap) for gap, extent in zip(gaps, job.dims))

    assert (formula() == job.hops(a, b)).all()
    timer = [f"{build}/bin/batch-hops-timer", machine, str(ppn), str(QUERIES)]
    native = float(subprocess.check_output(timer))
    a32, b32 = a.astype(np.int32), b.astype(np.int32)
    print(f"{machine}, {ppn} ranks a node: C++ {1e3 * native:.1f} ms")
    for name, seconds in (
        ("Python, int32", least(lambda: job.hops(a32, b32), 9)),
        ("Python, int64", least(lambda: job.hops(a, b), 9)),
        ("NumPy formula", least(formula, 3)),
    ):
        print(f"  {name} {1e3 * seconds:6.1f} ms  {seconds / native:5.2f} x C++")


if __name__ == "__main__":
    compare("gemini:11x6x8", 16, sys.argv[1])
    compare("gemini:25x16x24", 16, sys.argv[1])
