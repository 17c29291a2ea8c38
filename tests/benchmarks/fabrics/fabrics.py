"""Real networks as switch graphs, read and measured without topomgr."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from graphs import Graph
from machine import Machine


@dataclass(frozen=True)
class Fabric(Machine):
    """Nodes are numbered in the order that a scheduler hands them out."""

    hosts: list[str] = field(default_factory=list)
    switch_of: np.ndarray = field(default_factory=lambda: np.zeros(0))
    cables: np.ndarray = field(default_factory=lambda: np.zeros(0))
    switch_distances: np.ndarray = field(default_factory=lambda: np.zeros(0))

    @property
    def counts_host_links(self) -> bool:
        return self.kind == "infiniband"

    @property
    def nodes_per_router(self) -> int:
        return 1 if self.counts_host_links else 4

    @property
    def node_count(self) -> int:
        return len(self.hosts)

    def names(self, nodes: np.ndarray) -> list[str]:
        return [self.hosts[node] for node in nodes]

    def distance(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        between = self.switch_distances[self.switch_of[a], self.switch_of[b]]
        return between + 2 * (a != b) if self.counts_host_links else between

    def as_graph(self, nodes: np.ndarray) -> tuple[Graph, np.ndarray]:
        """The network with these nodes, a unit edge for each hop, and the vertex of each node."""
        size, ends, vertex = len(self.switch_distances), self.cables, self.switch_of[nodes]
        if self.counts_host_links:
            own = size + np.arange(nodes.size)
            size, ends, vertex = own[-1] + 1, np.vstack([ends, np.column_stack([own, vertex])]), own
        return Graph.from_edges(size, ends[:, 0], ends[:, 1], np.ones(len(ends))), vertex


def all_distances(size: int, cables: np.ndarray) -> np.ndarray:
    adjacent = np.eye(size, dtype=np.float32)
    adjacent[cables[:, 0], cables[:, 1]] = adjacent[cables[:, 1], cables[:, 0]] = 1
    reached, distances = np.eye(size, dtype=bool), np.zeros((size, size), np.int64)
    while not reached.all():
        distances += ~reached
        reached = reached @ adjacent > 0
    return distances


def assemble(kind: str, hosts: dict[str, str], links: set[tuple[str, str]]) -> Fabric:
    """From each host's switch and the pairs of joined switches; their names sort as the hosts."""
    number = {name: index for index, name in enumerate(sorted({end for end, _ in links}))}
    cables = np.array(sorted((number[a], number[b]) for a, b in links if a < b))
    names = sorted(hosts)
    switch_of = np.array([number[hosts[name]] for name in names])
    return Fabric(kind, (), (), names, switch_of, cables, all_distances(len(number), cables))


def read_ibnetdiscover(path: Path) -> Fabric:
    """The hosts named node..., each of which must have one adapter."""
    hosts: dict[str, str] = {}
    links = set()
    for record in path.read_text().split("\n\n"):
        for switch in re.findall(r'^Switch\s+\d+ "(\S+)"', record, re.M):
            links |= {(switch, peer) for peer in re.findall(r'^\[\d+\]\s+"(S-\w+)"', record, re.M)}
            hosts |= dict.fromkeys(re.findall(r'# "(node\d+) ', record), switch)
    return assemble("infiniband", hosts, links)


def read_rtr(path: Path) -> Fabric:
    def first_nid(group: str, chassis: str, slot: str) -> str:
        return f"{384 * int(group) + 64 * int(chassis) + 4 * int(slot):05}"

    place = r"\((\d+):(\d+):(\d+)\)"
    pairs = set(re.findall(rf"{place} \w+ -> \S+{place}", path.read_text()))
    links = {(first_nid(*pair[:3]), first_nid(*pair[3:])) for pair in pairs}
    hosts = {f"nid{int(router) + port:05}": router for router, _ in links for port in range(4)}
    return assemble("dragonfly", hosts, links)
