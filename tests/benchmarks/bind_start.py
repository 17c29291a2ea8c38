#!/usr/bin/python3
"""bind_start.py TOPOMGR LAYOUT.xml RANKS [OPTION...]: what bind adds to a rank's start."""

import statistics
import subprocess
import sys
import time

ROUNDS = 100


def main() -> None:
    topomgr, layout, ranks, *options = sys.argv[1:]
    rank = ["--ppn", ranks, "--local-rank", "0", "--variables-only"]
    commands = {
        "nothing": ["true"],
        "topomgr bind": [topomgr, "bind", "--node-layout", layout, *rank, *options, "--", "true"],
        "hwloc-calc": ["hwloc-calc", "--input", layout, "core:0"],
    }
    seconds: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(ROUNDS):
        for name, command in commands.items():
            start = time.perf_counter()
            subprocess.run(command, check=True, capture_output=True)
            seconds[name].append(time.perf_counter() - start)
    nothing = statistics.median(seconds.pop("nothing"))
    for name, samples in seconds.items():
        print(f"{name}: {1000 * (statistics.median(samples) - nothing):.1f} ms")


if __name__ == "__main__":
    main()
