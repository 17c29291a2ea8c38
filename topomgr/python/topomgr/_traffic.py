"""Who talks to whom."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _core, _options, _pickles
from ._results import Table


def _from_arrays(
    tasks: int, a: Any, b: Any, sizes: Any, directed: bool, counts: Any = None
) -> _core.Traffic:
    a, b, sizes = np.broadcast_arrays(a, b, sizes)
    ends = _arrays.ranks(a), _arrays.ranks(b)
    if counts is not None:
        counts = _arrays.whole(np.broadcast_to(counts, a.shape), np.int64, "counts of messages")
    return _core.Traffic.from_arrays(tasks, *ends, _arrays.sizes(sizes), counts, directed)


def _from_data_frame(frame: Any, format: str, columns: Any) -> _core.Traffic:
    """As text, so that frames and files have one rule for their headers."""
    chosen = dict(_options.settings("job", {"columns": columns})).get("columns")
    # An index without a name is none of the columns that the caller counts.
    text = frame.to_csv(index=not chosen or any(frame.index.names))
    choices = f"graph.header=yes,{chosen or ''}"
    return _core.Traffic.read_table(text, [("graph-format", format), ("columns", choices)])


def _from_matrix(matrix: Any) -> _core.Traffic:
    matrix = matrix.tocoo() if hasattr(matrix, "tocoo") else np.asarray(matrix)
    if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
        raise _core.InputError(
            f"a traffic matrix must be square, got the shape {matrix.shape}; "
            "for columns of senders, receivers and sizes, use Traffic.from_messages"
        )
    if not isinstance(matrix, np.ndarray):
        return _from_arrays(matrix.shape[0], matrix.row, matrix.col, matrix.data, True)
    rows, columns = np.nonzero(matrix)
    return _from_arrays(len(matrix), rows, columns, matrix[rows, columns], True)


def _from_networkx(graph: Any) -> _core.Traffic:
    numbered = set(graph) == set(range(len(graph)))
    task = {node: int(node) if numbered else index for index, node in enumerate(graph)}
    edges = [(task[a], task[b], size) for a, b, size in graph.edges(data="weight", default=1)]
    a, b, sizes = zip(*edges) if edges else ((), (), ())
    return _from_arrays(len(graph), a, b, sizes, graph.is_directed())


def _loads_and_coordinates(core: _core.Traffic) -> dict[str, Any]:
    return {name: values for name, values in core.extras().items() if values.size}


def _with_extras(core: _core.Traffic, extras: dict[str, Any]) -> _core.Traffic:
    """The inverse of _loads_and_coordinates."""
    flat = extras.get("coordinates")
    rows = None if flat is None else flat.reshape(core.task_count(), -1)
    return Traffic(core, loads=extras.get("loads"), coordinates=rows)._core


class Traffic:
    """The bytes that tasks send each other, in one phase or several. Immutable.

    `source` is one of these, and every method that takes traffic takes them too:

    - a square matrix, dense or SciPy sparse, whose row i holds what task i sends;
    - a NetworkX graph with `weight`s (default 1). An undirected edge carries its weight both
      ways. Nodes 0..n-1 are those tasks, and any others are numbered in the graph's order;
    - the path of any file that `topomgr eval --graph` reads, in `format` if that is given;
    - a pandas DataFrame, which is read by its labels, as a file is.

    `columns` picks those of a table, as in {"source": "a", "target": "b", "bytes": "c"}. What was
    inferred about a table is told in a warning.

    `loads` (one per task) matter when tasks outnumber slots. `coordinates` (one row per task)
    guide the mapper. `topomgr.patterns` has ready-made traffic.
    """

    _core: _core.Traffic

    def __init__(
        self,
        source: Any,
        *,
        format: str = "",
        columns: str | Mapping[str, str | int] | None = None,
        loads: ArrayLike | None = None,
        coordinates: ArrayLike | None = None,
    ) -> None:
        if isinstance(source, (Traffic, _core.Traffic)):
            core = source._core if isinstance(source, Traffic) else source
        elif isinstance(source, (str, os.PathLike)):
            file = _options.settings("traffic", {"graph": source, "graph_format": format})
            core = _core.Traffic.read(file + _options.settings("job", {"columns": columns}))
        elif hasattr(source, "to_csv"):
            core = _from_data_frame(source, format, columns)
        elif hasattr(source, "is_directed"):
            core = _from_networkx(source)
        else:
            core = _from_matrix(source)
        if loads is not None:
            core = core.with_loads(_arrays.whole(loads, np.int64, "loads"))
        if coordinates is not None:
            rows = np.ascontiguousarray(coordinates, np.float64)
            core = core.with_coordinates(rows[:1].size, rows)
        self._core = core

    @classmethod
    def from_messages(
        cls,
        source: ArrayLike,
        target: ArrayLike,
        bytes: ArrayLike = 1,
        *,
        count: ArrayLike | None = None,
        tasks: int | None = None,
        both_ways: bool = False,
    ) -> "Traffic":
        """From arrays of senders, receivers and sizes. By default the last task is one of them.

        `count` is the number of messages that together carry each entry's `bytes`.
        """
        if tasks is None:
            tasks = 1 + max(int(_arrays.ranks(end).max(initial=0)) for end in (source, target))
        return cls(_from_arrays(tasks, source, target, bytes, not both_ways, count))

    @classmethod
    def in_sequence(cls, parts: Iterable[Any]) -> "Traffic":
        """Traffic in phases: each part starts when the one before has ended.

        Beside directed traffic, an undirected edge counts as a message each way. Loads and
        coordinates are those of the first part that has any.
        """
        return cls._joined(parts, overlap=False)

    @classmethod
    def together(cls, parts: Iterable[Any]) -> "Traffic":
        """As `in_sequence`, but all parts start at once and share the machine."""
        return cls._joined(parts, overlap=True)

    @classmethod
    def _joined(cls, parts: Iterable[Any], overlap: bool) -> "Traffic":
        cores = [cls(part)._core for part in parts]
        extras: dict[str, Any] = {}
        for core in reversed(cores):
            extras |= _loads_and_coordinates(core)
        return cls(_with_extras(_core.Traffic.joined(cores, overlap), extras))

    @property
    def tasks(self) -> int:
        return self._core.task_count()

    def messages(self) -> Table:
        """`source`, `target` and `bytes` of all that is sent, with the phases added up.

        Where the traffic counts its messages, `count` says how many carry those bytes. A
        library's collective counts as a ring, since its pairs depend on the placement.
        """
        arrays = self._core.arrays()
        source = np.repeat(np.arange(self.tasks), np.diff(arrays["offsets"]))
        table = Table(source=source, target=arrays["neighbours"], bytes=arrays["sent"])
        if arrays["counts"].size:
            table["count"] = arrays["counts"]
        return table.take(arrays["sent"] > 0)

    def __repr__(self) -> str:
        phases = self._core.phases()
        if any(isinstance(work, str) for work, *_ in phases):
            names = ", ".join(dict.fromkeys(name for *_, name, _, _ in phases))
            return f"<Traffic: {self.tasks:,} tasks, {names}>"
        tasks, pairs, total, _ = self._core.sizes()
        count = sum(repeats for _, repeats, *_ in phases)
        return f"<Traffic: {tasks:,} tasks, {pairs:,} pairs, {total:,} bytes, {count:,} phase(s)>"

    def __getstate__(self) -> dict[str, Any]:
        phases = [(_saved(work), *rest) for work, *rest in self._core.phases()]
        extras = _loads_and_coordinates(self._core)
        state = {"tasks": self.tasks, "phases": phases, "run": self._core.run(), **extras}
        return {"version": _pickles.VERSION, **state}

    def __setstate__(self, state: dict[str, Any]) -> None:
        _pickles.require_readable(state)
        tasks, saved = state["tasks"], state["phases"]
        if state["version"] == 1:
            counts = state.get("counts", [None] * len(saved))
            graphs = [(*ends, directed, count) for (ends, directed, _), count in zip(saved, counts)]
            _, _, *usual = Traffic([[0]])._core.phases()[0]
            saved = [(graph, repeats, *usual) for graph, (_, _, repeats) in zip(graphs, saved)]
        phases = [
            (work if isinstance(work, str) else _from_arrays(tasks, *work), *rest)
            for work, *rest in saved
        ]
        core = _core.Traffic.from_phases(tasks, phases, state.get("run"))
        self._core = _with_extras(core, state)


def _saved(work: _core.Traffic | str) -> Any:
    """A phase's text, or else the arguments of _from_arrays."""
    if isinstance(work, str):
        return work
    messages, directed = Traffic(work).messages(), work.sizes()[3]
    messages = messages.take(directed | (messages["source"] < messages["target"]))
    counts = messages.pop("count", None)
    return (*messages.values(), directed, counts)
