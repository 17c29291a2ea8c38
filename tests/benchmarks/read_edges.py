#!/usr/bin/python3
"""Has several builds of topomgr read one large edge list in turn, and prints the best of each."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from measure import measure

TASKS = 1 << 20
ROWS_AT_ONCE = 1 << 20
ROUNDS = 3


def write_edges(path: Path, megabytes: int, header: str, mark: str) -> None:
    """Senders in no order, each with receivers near it."""
    draw = np.random.default_rng(1)
    with path.open("w") as file:
        file.write(header)
        while file.tell() < megabytes * 10**6:
            senders = draw.integers(TASKS, size=ROWS_AT_ONCE)
            receivers = (senders + draw.integers(1, 1000, ROWS_AT_ONCE)) % TASKS
            sizes = draw.integers(1, 10**6, ROWS_AT_ONCE)
            rows = zip(senders.tolist(), receivers.tolist(), sizes.tolist())
            file.write("".join(f"{a}{mark}{b}{mark}{size}\n" for a, b, size in rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("topomgr", nargs="+")
    parser.add_argument("--megabytes", type=int, default=1000)
    arguments = parser.parse_args()
    for name, header, mark in ("bare.edges", "", " "), ("named.csv", "source,target,bytes\n", ","):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, name)
            write_edges(path, arguments.megabytes, header, mark)
            # On one node, scoring adds next to nothing.
            words = ["eval", "--machine", "mesh:1", "--graph", str(path)]
            rounds = [
                [measure([program, *words], 600) for program in arguments.topomgr]
                for _ in range(ROUNDS)
            ]
        for program, usages in zip(arguments.topomgr, zip(*rounds)):
            seconds = min(usage.cpu_seconds for usage in usages)
            megabytes = min(usage.peak_megabytes for usage in usages)
            print(f"{name}\t{program}\t{seconds:.1f} CPU s\t{megabytes:.0f} MiB")


if __name__ == "__main__":
    main()
