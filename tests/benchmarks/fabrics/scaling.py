#!/usr/bin/python3
"""CPU time and memory on generated fabrics of 5,000 and 50,000 hosts."""

from __future__ import annotations

import argparse
import random
import sys
import tempfile
from pathlib import Path

sys.path.insert(1, str(Path(__file__).resolve().parents[1]))

from measure import measure  # noqa: E402

HOSTS_PER_LEAF, LEAVES_PER_POD, PLANES, CORES_PER_PLANE = 25, 20, 16, 8
SIZES = (5_000, 50_000)


def write_fat_tree(hosts: int, path: Path, broken: float) -> None:
    """A three-level fat-tree, with a fraction of the cables between switches missing."""
    chance = random.Random(1)
    ports: dict[str, list[str]] = {}

    def cable(a: str, b: str) -> None:
        ends = [ports.setdefault(name, []) for name in (a, b)]
        numbers = [len(end) + 1 for end in ends]
        for end, own, far, name in zip(ends, numbers, numbers[::-1], (b, a)):
            end.append(f'[{own}]\t"{name}"[{far}]\t\t# "{name[2:]} mlx5_0" lid 1 4xHDR\n')

    for host in range(hosts):
        cable(f"H-n{host}", f"S-leaf{host // HOSTS_PER_LEAF}")
    leaves = hosts // HOSTS_PER_LEAF
    for plane in range(PLANES):
        pairs = [(f"leaf{leaf}", leaf // LEAVES_PER_POD) for leaf in range(leaves)]
        for pod in range(leaves // LEAVES_PER_POD):
            pairs += [(f"core{plane}.{core}", pod) for core in range(CORES_PER_PLANE)]
        for name, pod in pairs:
            if chance.random() >= broken:
                cable(f"S-{name}", f"S-spine{pod}.{plane}")
    with path.open("w") as out:
        for name, lines in ports.items():
            kind = "Switch" if name.startswith("S-") else "Ca"
            out.write(f'{kind}\t{len(lines)} "{name}"\t\t# "{name[2:]} mlx5_0"\n{"".join(lines)}\n')


def write_ibnetdiscover(hosts: int, path: Path) -> None:
    write_fat_tree(hosts, path, broken=0)


def write_damaged(hosts: int, path: Path) -> None:
    write_fat_tree(hosts, path, broken=0.01)


def write_slurm(hosts: int, path: Path) -> None:
    def runs(prefix: str, count: int, each: int) -> list[tuple[int, str]]:
        return [(i // each, f"{prefix}[{i}-{i + each - 1}]") for i in range(0, count, each)]

    pods = runs("leaf", hosts // HOSTS_PER_LEAF, LEAVES_PER_POD)
    lines = [f"SwitchName=leaf{i} Nodes={run}" for i, run in runs("n", hosts, HOSTS_PER_LEAF)]
    lines += [f"SwitchName=pod{i} Switches={run}" for i, run in pods]
    path.write_text("\n".join(lines) + f"\nSwitchName=root Switches=pod[0-{len(pods) - 1}]\n")


def questions(hosts: int) -> dict[str, list[str]]:
    return {
        "info": ["info"],
        "path": ["path", "n0", f"n{hosts - 1}"],
        "eval": ["eval", "--stencil", f"{hosts // 500}x25x20"],
        "map": ["map", "--stencil", f"{hosts // 500}x25x20", "--effort", "fast", "--threads", "1"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--topomgr", required=True)
    args = parser.parse_args()
    print(
        "fabric          command   cpu_s at 5,000  at 50,000  ratio   MB at 5,000  at 50,000  ratio"
    )
    for write in (write_slurm, write_ibnetdiscover, write_damaged):
        with tempfile.TemporaryDirectory() as scratch:
            files = {hosts: Path(scratch, str(hosts)) for hosts in SIZES}
            for hosts, file in files.items():
                write(hosts, file)
            for question in questions(0):
                commands = [
                    [args.topomgr, *questions(hosts)[question], "--machine", str(file)]
                    for hosts, file in files.items()
                ]
                small, large = (
                    min((measure(command, 300) for _ in range(3)), key=lambda use: use.cpu_seconds)
                    for command in commands
                )
                print(
                    f"{write.__name__[6:]:<16}{question:<8}{small.cpu_seconds:>16.3f}"
                    f"{large.cpu_seconds:>11.3f}{large.cpu_seconds / small.cpu_seconds:>7.1f}"
                    f"{small.peak_megabytes:>14.1f}{large.peak_megabytes:>11.1f}"
                    f"{large.peak_megabytes / small.peak_megabytes:>7.1f}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
