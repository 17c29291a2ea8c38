"""A job: its machine, nodes, placement and time model."""

import html
import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _core, _options, _pickles
from ._arrays import Array
from ._core import Job
from ._results import Bottleneck, Evaluation, Path, Table, table_of_columns, table_of_rows
from ._traffic import Traffic

FileName = str | os.PathLike[str]
_UNBOUND = dict(package=None, die=None, numa=None, cpus=(), nic_hops=None, gpus=(), nic=None)


class TopoManager:
    """A job on a machine. Immutable, so threads may share one; changes return a new job.

    `machine` is a spec such as "gemini:11x6x8" or a file, and is discovered if left out. With an
    mpi4py communicator as `comm` (or as the only argument), all of its ranks must make the call,
    and each gets the live job. The keywords are the command's options, and as there, TOPOMGR_
    variables supply those that are missing. Lists, paths, numbers and booleans are welcome;
    `mapping` may be an array of slots, and `model` a dictionary as for `with_model`.
    """

    _core: Job

    def __init__(self, machine: Any = None, *, comm: Any = None, **options: Any) -> None:
        if hasattr(machine, "allgather"):
            machine, comm = None, machine
        slots, model = (
            None if _options.is_text(options.get(name)) else options.pop(name, None)
            for name in ("mapping", "model")
        )
        # An array or a dictionary replaces its variable, as a text would.
        options |= {"mapping": ""} if slots is not None else {}
        options |= {"model": ""} if model is not None else {}
        settings = _options.settings("job", {"machine": machine, **options})
        if comm is None:
            self._core = Job.described(settings)
        else:
            self._core = Job.live(settings, comm.Get_rank(), comm.allgather)
        if slots is not None:
            self._core = self.with_mapping(slots)._core
        if model is not None:
            self._core = self.with_model(model)._core

    def _changed(self, core: Job) -> "TopoManager":
        job = object.__new__(type(self))
        job._core = core
        return job

    @cached_property
    def _facts(self) -> dict[str, Any]:
        return self._core.describe()

    def _identity(self) -> list[Any]:
        """What another placement of this job has in common with it."""
        return [self.hosts, *(self._facts[name] for name in ("kind", "axes", "routers", "slots"))]

    def _or_all(self, ranks: ArrayLike | None) -> Array:
        return np.arange(len(self), dtype=np.int32) if ranks is None else _arrays.ranks(ranks)

    # The machine and the job

    def __len__(self) -> int:
        """The number of ranks."""
        return self._facts["ranks"]

    def __repr__(self) -> str:
        shape, nodes = "x".join(map(str, self.dims)), self._facts["nodes"]
        return f"<TopoManager: {len(self):,} ranks on {nodes:,} nodes of {self.kind} {shape}>"

    @property
    def kind(self) -> str:
        """The machine's family: "torus", "gemini", "fattree", ..."""
        return self._facts["kind"]

    @property
    def dims(self) -> tuple[int, ...]:
        """The machine's extent along each axis, without T."""
        return tuple(extent for _, extent, _ in self._facts["axes"])

    @property
    def t_size(self) -> int:
        """The extent of T."""
        return self._facts["t_size"]

    @property
    def hosts(self) -> list[str]:
        """The names of the job's nodes, in launch order."""
        return self._core.hosts()

    @property
    def slots(self) -> Array:
        """The placement: the slot of every rank."""
        return self._core.slots()

    def info(self) -> dict[str, Any]:
        """Sizes, axes and assumptions, and under "node" the layout of rank 0's node or None."""
        return {**self._core.describe(), "dims": self.dims, "node": self._core.layout(0)}

    def ranks(self) -> Table:
        """A row per rank: its host, coordinates, die, CPUs, GPUs and NIC."""
        bindings, located = self._core.locate_all()
        node, port, binding = located.reshape(-1, 3).T
        table = Table(rank=np.arange(len(self)), host=np.array(self.hosts)[node], slot=self.slots)
        names = [name.lower() for name, _, _ in self._facts["axes"]]
        table.update(zip([*names, "t"], self.coordinates().T), port=port)
        rows = bindings + [_UNBOUND] if (binding < 0).any() else bindings
        table.update(table_of_rows(rows, " ".join(_UNBOUND)).take(binding))
        return table

    def devices(self, rank: int = 0) -> Table:
        """The GPUs, coprocessors and NICs of that rank's node."""
        layout = self._core.layout(rank)
        names = "id name kind vendor model pci numa cpus visible_as"
        return table_of_rows(layout["devices"] if layout else [], names)

    # Places and distances. Ranks may be numbers or arrays of any shape.

    def coordinates(self, ranks: ArrayLike | None = None) -> Array:
        """A row of X, Y, Z, T for each rank (default: all). Other machines have other axes."""
        ranks = self._or_all(ranks)
        return self._core.coordinates(ranks).reshape(*ranks.shape, len(self.dims) + 1)

    def rank_at(self, coordinates: ArrayLike) -> Any:
        """The inverse of `coordinates`; -1 where the job has no rank."""
        rows, length = _arrays.whole(coordinates, np.int32, "coordinates"), len(self.dims) + 1
        if rows.shape[-1:] != (length,):
            raise _core.InputError(f"a row has {length} coordinates; got the shape {rows.shape}")
        return _arrays.like(self._core.ranks_at(rows), rows.shape[:-1])

    def node_of(self, ranks: ArrayLike | None = None) -> Any:
        """Indices into `hosts`."""
        ranks = self._or_all(ranks)
        return _arrays.like(self._core.nodes_of(ranks), ranks.shape)

    def hops(self, a: ArrayLike, b: ArrayLike) -> Any:
        """Network links between ranks; 0 within a node. The arguments broadcast."""
        if type(a) is int and type(b) is int and 0 <= a | b < 2**31:
            return self._core.hop(a, b)
        a, b = np.asarray(a), np.asarray(b)
        shape = np.broadcast_shapes(a.shape, b.shape)
        dtype = np.int64 if any(x.size > 1 and x.dtype == np.int64 for x in (a, b)) else np.int32
        a = _arrays.whole(a if a.size == 1 else np.broadcast_to(a, shape), dtype, "ranks")
        b = _arrays.whole(np.broadcast_to(b, shape), dtype, "ranks")
        out = np.empty(shape, np.int32)
        self._core.hops(a, b, out)
        return _arrays.like(out, shape)

    def ranks_within(self, rank: int, hops: int) -> Array:
        """The ranks at most that many hops away, ascending."""
        return self._core.ranks_within(rank, hops)

    def route(self, a: int, b: int) -> Table:
        """The network links from rank to rank, as `links` describes them."""
        return table_of_columns(self._core.links(self._core.route(a, b)))

    def path(self, a: int | str, b: int | str, bytes: int = 0) -> Path:
        """Every step between two ranks, hosts or devices ("3/gpu"), and a message's time."""
        path = self._core.path(str(a), str(b), int(_arrays.sizes(bytes)))
        names = "kind source target axis medium bandwidth latency assumed"
        return Path(steps=table_of_rows(path.pop("steps"), names), **path)

    def select(self, nodes: int) -> list[str]:
        """That many of `hosts`, as near to each other as can be found."""
        hosts = self.hosts
        return [hosts[node] for node in self._core.select(nodes)]

    def partition(self, parts: int, whole_nodes: bool = False) -> Array:
        """The part of every rank, when the job is cut into compact parts of equal size."""
        return self._core.partition(self._or_all(None), parts, whole_nodes)

    def spanning_tree(self, ranks: ArrayLike | None = None, fan_out: int = 4) -> Array:
        """The parent of each rank in a tree that follows the machine; -1 for the first."""
        return self._core.spanning_tree(self._or_all(ranks), fan_out)

    def ring_order(self, ranks: ArrayLike | None = None) -> Array:
        """The ranks in a short cycle."""
        return self._core.ring_order(self._or_all(ranks))

    # Times and scores. `traffic` is anything that Traffic takes.

    def message_time(self, a: ArrayLike, b: ArrayLike, bytes: ArrayLike = 0) -> Any:
        """Seconds for messages between ranks, each on an idle machine. The arguments broadcast."""
        a, b, bytes = np.broadcast_arrays(a, b, bytes)
        pairs = _arrays.ranks(np.stack([a, b], axis=-1))
        return _arrays.like(self._core.message_times(pairs, _arrays.sizes(bytes)), a.shape)

    def predict(self, traffic: Any) -> float:
        """Seconds until the last message has arrived: `evaluate(traffic).seconds`, but sooner."""
        return self._core.predict(Traffic(traffic)._core)

    def evaluate(self, traffic: Any) -> Evaluation:
        """Hop-bytes, link loads, the predicted time and its bottleneck."""
        scores = self._core.evaluate(Traffic(traffic)._core)
        if link := scores["bottleneck"]:
            source, target, size = link.pop("messages").reshape(-1, 3).T
            messages = Table(source=source, target=target, bytes=size)
            scores["bottleneck"] = Bottleneck(messages=messages, **link)
        scores["phases"] = table_of_rows(scores["phases"], "name seconds limited_by")
        return Evaluation(phase_seconds=scores["phases"]["seconds"], **scores)

    def verdict(self, traffic: Any, after: "TopoManager") -> tuple[bool, str]:
        """Whether this job with the placement of `after` is worth launching, and why."""
        return self._core.verdict(after._core, Traffic(traffic)._core)

    def lower_bound(self, traffic: Any) -> int:
        """Hop-bytes that no placement can beat; 0 where no cheap bound is known."""
        return self._core.lower_bound(Traffic(traffic)._core)

    def bytes_by_hops(self, traffic: Any) -> Array:
        """Entry h holds the bytes between ranks that are h hops apart."""
        return self._core.bytes_by_hops(Traffic(traffic)._core)

    def links(self, traffic: Any = None) -> Table:
        """Every link, with the model's bandwidth and latency.

        With `traffic`, only those that carry any, busiest first, with `bytes` and `seconds`.
        """
        if traffic is None:
            return table_of_columns(self._core.links(self._or_all(range(self._core.link_count()))))
        loads = self._core.link_loads(Traffic(traffic)._core)
        table = table_of_columns(self._core.links(_arrays.ranks(np.flatnonzero(loads))))
        table["bytes"] = loads[table["link"]]
        table["seconds"] = table["bytes"] / table["bandwidth"]
        return table.take(np.argsort(-table["seconds"], kind="stable"))

    def parameters(self) -> Table:
        """The time model's parameters in seconds and bytes per second, each with its origin."""
        return table_of_rows(self._core.parameters(True), "name value unit origin source")

    # Other jobs like this one

    def with_model(self, values: Mapping[str, Any] | None = None, /, **more: Any) -> "TopoManager":
        """With other parameters: `with_model({"bandwidth.X": 3e9}, overhead="1.2us")`.

        Numbers are seconds and bytes per second. Text names its unit, as in "25GB/s".
        """
        given = {**(values or {}), **more}.items()
        numbers = [(name, float(v), "given", "") for name, v in given if not isinstance(v, str)]
        texts = ",".join(f"{name}={v}" for name, v in given if isinstance(v, str))
        return self._changed(self._core.with_parameters(numbers, texts))

    def fit(self, a: ArrayLike, b: ArrayLike, bytes: ArrayLike, seconds: ArrayLike) -> "Fit":
        """Fits the parameters to one-way times that you measured, as `topomgr calibrate` does."""
        columns = _arrays.ranks(a), _arrays.ranks(b), _arrays.sizes(bytes), seconds
        rows = zip(*(column.ravel().tolist() for column in np.broadcast_arrays(*columns)))
        core, median_error, worst_error = self._core.fit(list(rows))
        return Fit(self._changed(core), median_error, worst_error)

    def with_mapping(self, slots: ArrayLike) -> "TopoManager":
        """With rank r in slots[r]."""
        return self._changed(self._core.with_slots(_arrays.whole(slots, np.int32, "slots")))

    def with_host_names(self, names: Sequence[str]) -> "TopoManager":
        """With the names that the launcher knows, one for each of `hosts`."""
        return self._changed(self._core.with_host_names(list(names)))

    def map(
        self,
        traffic: Any,
        *,
        launcher_slots_only: bool = False,
        whole_nodes: bool = False,
        pins: Mapping[int, int] | None = None,
        **options: Any,
    ) -> "TopoManager":
        """The job with a better placement, in which rank r runs task r. Ctrl-C stops the search.

        `pins` gives slots by task. Set `launcher_slots_only` for a format that cannot leave a slot
        empty, such as "cray", and `whole_nodes` for "nodes". The other keywords are the search
        options of `topomgr map`:
        """
        if pins:
            options["pin"] = [f"{task}={slot}" for task, slot in pins.items()]
        search = _options.settings("search", options)
        for doubt in self._core.doubts():
            warnings.warn(doubt, stacklevel=2)
        return self._changed(
            self._core.map(Traffic(traffic)._core, search, launcher_slots_only, whole_nodes)
        )

    map.__doc__ = (map.__doc__ or "") + _options.described("search")

    # Files. Each method returns the text, and also writes it if it is given a path.

    def placement(self, format: str = "slots", path: FileName | None = None) -> str:
        """A launcher's file: "slots", "hostfile", "nodes", "rankfile", "cray", "bgq", "lammps"."""
        text, advice = self._core.placement(format, os.fsencode(path or ""))
        if advice:
            warnings.warn(advice, stacklevel=2)
        return _written(text, path)

    def export(self, format: str, path: FileName | None = None, traffic: Any = None) -> str:
        """As "simgrid", "simgrid-hosts", "graphml" or "dot"; the last two with link loads."""
        core = None if traffic is None else Traffic(traffic)._core
        for gap in self._core.export_gaps(format):
            warnings.warn(f"in this export {gap}", stacklevel=2)
        return _written(self._core.export(format, core), path)

    def report(
        self, traffic: Any = None, path: FileName | None = None, after: "TopoManager | None" = None
    ) -> str:
        """The page of `topomgr report`, which a notebook shows.

        `after` is this job with another placement.
        """
        if after is not None and after._identity() != self._identity():
            raise _core.InputError("`after` must have the same machine and nodes as this job")
        core = None if traffic is None else Traffic(traffic)._core
        other = None if after is None else after._core
        return _Page(_written(self._core.report(core, other), path))

    def save(self, path: FileName | None = None) -> str:
        """A machine file that holds the network, the job's nodes and the model's parameters."""
        return _written(self._core.with_parameters([], "").save(), path)

    # A pickle holds the machine and the nodes' layouts, so it needs no file to load.

    def __getstate__(self) -> dict[str, Any]:
        rows = self._core.parameters(False)
        return {
            "version": _pickles.VERSION,
            "machine": self._core.save(),
            "allocation": self._core.save_allocation(),
            "hosts": self.hosts,
            "slots": self.slots if self._core.is_placed else None,
            "parameters": [(p["name"], p["value"], p["origin"], p["source"]) for p in rows],
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        _pickles.require_readable(state)
        core = Job.restore(state["machine"], state["allocation"])
        core = core.with_host_names(state["hosts"]).with_parameters(state["parameters"], "")
        self._core = core if state["slots"] is None else core.with_slots(state["slots"])


@dataclass(frozen=True, eq=False)
class Fit:
    """A job with fitted parameters, and the relative errors with which they match the data."""

    job: TopoManager
    median_error: float
    worst_error: float


class _Page(str):
    """Text that a prompt does not echo in full, and that a notebook shows as a page."""

    def __repr__(self) -> str:
        return f"<HTML page of {len(self):,} characters>"

    def _repr_html_(self) -> str:
        """In a frame, which keeps its scripts and styles apart from the notebook's."""
        return (
            '<iframe title="topomgr report" sandbox="allow-scripts" '
            f'style="width: 100%; height: 900px; border: 0" srcdoc="{html.escape(self)}"></iframe>'
        )


def _written(text: str, path: FileName | None) -> str:
    if path is not None:
        _core.write_file(os.fspath(path), text)
    return text


TopoManager.__doc__ = (TopoManager.__doc__ or "") + _options.described("job")
