"""Predictions over many jobs at once."""

import inspect
import itertools
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _core, patterns
from ._arrays import Array
from ._job import TopoManager
from ._results import Table


@dataclass(frozen=True, eq=False)
class Sweep:
    """Arrays with a dimension for each of `axes`, in that order."""

    axes: dict[str, Array]
    seconds: Array
    least_seconds: Array
    limited_by: Array

    def table(self) -> Table:
        """A row for each point."""
        grids = np.meshgrid(*self.axes.values(), indexing="ij")
        columns = {name: grid.ravel() for name, grid in zip(self.axes, grids)}
        results = ("seconds", "least_seconds", "limited_by")
        return Table(columns | {name: getattr(self, name).ravel() for name in results})


def _on_nodes(job: TopoManager, nodes: int | None, seed: int | None) -> TopoManager:
    if nodes is None and seed is None:
        return job
    all_nodes = len(job.hosts)
    count = all_nodes if nodes is None else nodes
    if not 1 <= count <= all_nodes:
        raise _core.InputError(f"nodes must be from 1 to the job's {all_nodes}, found {count}")
    if seed is None:
        chosen = np.arange(count)
    else:
        chosen = np.sort(np.random.default_rng(seed).choice(all_nodes, count, replace=False))
    return job._changed(job._core.on_nodes(chosen.tolist()))


def _traffic_at(traffic: Any, values: dict[str, Any]) -> Any:
    if isinstance(traffic, str) and ":" in traffic:
        return patterns.parse(traffic.format(**values))
    if callable(traffic):
        wanted = inspect.signature(traffic).parameters
        return traffic(**{name: value for name, value in values.items() if name in wanted})
    return traffic


def sweep(
    job: TopoManager, traffic: str | Callable[..., Any] | Any, **axes: Iterable[Any]
) -> Sweep:
    """Evaluates every combination of the axes' values.

    `nodes` takes the job's first so many nodes or, with `seed`, a random choice of them in the
    job's order. A name of the time model sets that parameter; write "bandwidth.link" as
    `bandwidth_link`. Any other axis is for the traffic, which is a pattern's text such as
    "allreduce:{ranks},bytes={bytes}", or a function of any of `ranks`, `nodes` and the axes.
    """
    values = {name: list(each) for name, each in axes.items()}
    known = set(job.parameters()["name"])
    parameters = {name: name for name in values if name in known} | {
        name: name.replace("_", ".")
        for name in values
        if name.startswith(("bandwidth_", "latency_", "bandwidth.", "latency."))
    }
    for name in values.keys() - parameters.keys() - {"nodes", "seed"}:
        is_used = callable(traffic) and name in inspect.signature(traffic).parameters
        if not is_used and not (isinstance(traffic, str) and "{" + name in traffic):
            raise _core.InputError(f"{name} is no parameter, and the traffic does not use it")

    results = []
    for point in itertools.product(*values.values()):
        at = dict(zip(values, point))
        part = _on_nodes(job, at.get("nodes"), at.get("seed"))
        part = part.with_model({parameter: at[name] for name, parameter in parameters.items()})
        sizes = {"ranks": len(part), "nodes": len(part.hosts)}
        results.append(part.evaluate(_traffic_at(traffic, sizes | at)))

    def gathered(name: str) -> Array:
        shape = [len(each) for each in values.values()]
        return np.array([getattr(result, name) for result in results]).reshape(shape)

    arrays = {name: np.array(each) for name, each in values.items()}
    return Sweep(arrays, gathered("seconds"), gathered("least_seconds"), gathered("limited_by"))
