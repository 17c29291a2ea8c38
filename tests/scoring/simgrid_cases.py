"""Patterns and placements written out message by message, and SimGrid's answers for them."""

import itertools
import math
import random
import subprocess
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

Phases = list[list[tuple[int, int, int]]]
# Its flow model has bare links.
AS_SIMGRID = "overhead=0,local_overhead=0,injection_bandwidth=unlimited"


@dataclass(frozen=True)
class Platform:
    """One of SimGrid's generated clusters, and topomgr's name for the same machine."""

    topology: str
    parameters: str
    hosts: int

    @property
    def machine(self) -> str:
        if self.topology == "TORUS":
            return f"torus:{self.parameters.replace(',', 'x')},tie=simgrid"
        return f"fattree:{self.parameters}"

    def write(self, folder: Path) -> Path:
        path = folder / "platform.xml"
        path.write_text(
            f"""<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="c" prefix="n" radical="0-{self.hosts - 1}" suffix="" speed="1Gf" bw="5GBps"
           lat="100ns" loopback_bw="100GBps" loopback_lat="0" sharing_policy="SPLITDUPLEX"
           topology="{self.topology}" topo_parameters="{self.parameters}"/>
</platform>
"""
        )
        return path


def messages(name: str, shape: tuple[int, ...], size: int) -> Phases:
    """The textbook definition of each pattern, independent of topomgr's."""
    count = math.prod(shape)
    cells = list(itertools.product(*map(range, shape)))
    rank = {cell: index for index, cell in enumerate(cells)}

    def along(axis: int, steps: Iterable[int]) -> list[tuple[int, int, int]]:
        return [
            (rank[c], rank[(*c[:axis], (c[axis] + step) % shape[axis], *c[axis + 1 :])], size)
            for step in steps
            for c in cells
        ]

    bits = [1 << k for k in range((count - 1).bit_length())]
    if name == "halo":
        return [[m for axis in range(len(shape)) for m in along(axis, (-1, 1))]]
    if name == "pencils":
        return [along(axis, range(1, extent)) for axis, extent in enumerate(shape)]
    if name == "transpose":
        return [[(rank[i, j], j * shape[0] + i, size) for i, j in cells]]
    if name == "alltoall":
        return [[(a, b, size) for a, b in itertools.permutations(range(count), 2)]]
    if name == "doubling":
        return [[(r, r ^ bit, size) for r in range(count)] for bit in bits]
    if name == "ring":
        return [[(r, (r + 1) % count, -(-size // count)) for r in range(count)]] * (2 * count - 2)
    assert name == "tree"
    up = [[(r, r - bit, size) for r in range(count) if r & -r == bit] for bit in bits]
    return up + [[(b, a, size) for a, b, _ in phase] for phase in reversed(up)]


@dataclass(frozen=True)
class Case:
    platform: Platform
    name: str
    shape: tuple[int, ...]
    size: int
    placement: str

    @property
    def pattern(self) -> str:
        return f"{self.name}:{'x'.join(map(str, self.shape))},bytes={self.size}"

    @property
    def hosts(self) -> list[int]:
        """The host of each rank."""
        total, ranks = self.platform.hosts, math.prod(self.shape)
        if self.placement == "random":
            return random.Random(1).sample(range(total), ranks)
        return [rank * (1 if self.placement == "default" else 37) % total for rank in range(ranks)]

    def simulate(self, oracle: Path, folder: Path) -> tuple[float, float]:
        hosts = [f"n{host}" for host in self.hosts]
        phases = messages(self.name, self.shape, self.size)
        return simulate(oracle, self.platform.write(folder), phases, hosts)


def ask(oracle: Path, question: str, platform: Path, lines: Iterable[str]) -> str:
    command = [str(oracle), question, str(platform)]
    done = subprocess.run(command, input="\n".join(lines), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def simulate(oracle: Path, platform: Path, phases: Phases, hosts: list[str]) -> tuple[float, float]:
    """The simulated seconds, and the CPU seconds that it took once the platform was loaded."""
    lines = []
    for phase in phases:
        lines += [f"{hosts[a]} {hosts[b]} {size}" for a, b, size in phase if a != b] + ["wait"]
    simulated, spent = map(float, ask(oracle, "flows", platform, lines).split())
    return simulated, spent


def cases(
    platforms: Iterable[Platform], patterns: list[tuple[str, tuple[int, ...]]], sizes: list[int]
) -> Iterator[Case]:
    for platform, (name, shape), size, placement in itertools.product(
        platforms, patterns, sizes, ("default", "strided", "random")
    ):
        yield Case(platform, name, shape, size, placement)
