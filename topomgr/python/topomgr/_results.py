"""What the queries return."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ._arrays import Array


def _column(values: Any) -> Array:
    """One entry per value, even where the values are lists."""
    if isinstance(values, np.ndarray):
        return values
    if any(isinstance(value, (list, tuple)) for value in values):
        return np.fromiter(values, object, len(values))
    return np.array(values)


class Table(dict[str, Array]):
    """Columns of equal length, by name. `pandas.DataFrame(table)` takes it as it is."""

    @property
    def row_count(self) -> int:
        return len(next(iter(self.values()), ()))

    def take(self, rows: Any) -> "Table":
        """The rows that a slice, a mask or an array of indices selects."""
        return Table({name: column[rows] for name, column in self.items()})

    def __repr__(self) -> str:
        shown = 20
        columns = [
            [name, *(f"{v:.4g}" if isinstance(v, float) else str(v) for v in column[:shown])]
            for name, column in self.items()
        ]
        padded = [[cell.ljust(max(map(len, cells))) for cell in cells] for cells in columns]
        lines = ["  ".join(row).rstrip() for row in zip(*padded)]
        more = [f"... {self.row_count:,} rows in all"] if self.row_count > shown else []
        return "\n".join(lines + more)


def table_of_columns(columns: Mapping[str, Any]) -> Table:
    return Table({name: _column(values) for name, values in columns.items()})


def table_of_rows(rows: Sequence[Mapping[str, Any]], names: str) -> Table:
    """`names` lists the columns, separated by blanks."""
    return table_of_columns({name: [row[name] for row in rows] for name in names.split()})


@dataclass(frozen=True, eq=False)
class Path:
    """One message's way, and its time when nothing else moves.

    `seconds` is `overhead` + `latency` + the size over `bandwidth`. In `steps`, bandwidths and
    latencies are the hardware's own, and 0 where none is known. `connection` is set between two
    devices of a node, in the terms of `nvidia-smi topo -m`.
    """

    hops: int
    inside_hops: int
    seconds: float
    overhead: float
    latency: float
    bandwidth: float
    connection: str
    steps: Table = field(repr=False)


@dataclass(frozen=True, eq=False)
class Bottleneck:
    """The link, NIC or die link that is busy for longest, and the `messages` that cross it."""

    kind: str
    source: str
    target: str
    bandwidth: float
    bytes: int
    busy_seconds: float
    messages: Table = field(repr=False)

    @property
    def ranks(self) -> Array:
        """Those that send or receive across it, ascending."""
        return np.union1d(self.messages["source"], self.messages["target"])


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A placement's scores, as `topomgr eval` gives them.

    `seconds` is the predicted time, and no placement on these nodes is below `least_seconds`.
    `limited_by` is "overhead", "latency", "adapter", "link" or "node". `phases` has each one's
    `name`, `seconds` and `limited_by`. `bottleneck` belongs to the longest exchange, and is None
    if no message crosses anything of limited bandwidth.
    """

    tasks: int
    seconds: float
    hop_bytes: int
    off_node_bytes: int
    max_link_load: int
    congestion: float
    bottleneck: Bottleneck | None
    phase_seconds: Array = field(repr=False)
    least_seconds: float
    limited_by: str
    phases: Table = field(repr=False)
