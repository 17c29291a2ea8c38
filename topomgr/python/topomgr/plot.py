"""Pictures of a job in Matplotlib. Each call draws on `ax`, or a new one, and returns it."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import LinearSegmentedColormap, LogNorm, Normalize
from matplotlib.ticker import EngFormatter, MaxNLocator
from numpy.typing import ArrayLike

from ._job import TopoManager
from ._sweep import Sweep
from ._traffic import Traffic

__all__ = [
    "bytes_by_hops",
    "hottest_links",
    "machine",
    "predicted_against_measured",
    "scaling",
    "traffic_matrix",
]

# Lightness falls steadily along this scale, and the other colours are Okabe and Ito's.
_HEAT = LinearSegmentedColormap.from_list(
    "topomgr", ["#fde38c", "#f7a03c", "#d64c3c", "#821e64", "#1c0c3c"]
)
_SERIES = ["#e69f00", "#0072b2", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"]
_SQUARE = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) / 2


def __dir__() -> list[str]:
    return __all__


def _axes(ax: Axes | None) -> Axes:
    return plt.subplots(layout="constrained")[1] if ax is None else ax


def machine(
    job: TopoManager,
    traffic: Any = None,
    ax: Axes | None = None,
    *,
    top: float | None = None,
    colorbar: bool = True,
) -> Axes:
    """The job's nodes within the machine, with links coloured by how long they are busy.

    `top` is the time at the end of the scale; give the same to plots that are to be compared.
    """
    ax, drawing = _axes(ax), job._core.draw()
    segments, nodes = drawing["links"].reshape(-1, 2, 2), drawing["nodes"].reshape(-1, 1, 2)
    if len(segments) <= 20_000:
        ax.add_collection(LineCollection(segments, colors="#e9ecef", linewidths=0.5, zorder=0))
    colours = np.full(len(nodes), "#d5d9de")
    colours[drawing["job_nodes"]] = _SERIES[1]
    squares = nodes + drawing["node_size"] * _SQUARE
    ax.add_collection(PolyCollection(squares, facecolors=colours, linewidths=0, zorder=2))
    if drawing["style"] == "tree":
        ax.scatter(*drawing["routers"].reshape(-1, 2).T, s=9, c="#59636e", marker="s", zorder=2)
    for x, y, text in drawing["labels"][:64]:
        ax.text(x, y, text, ha="center", va="bottom", fontsize="x-small", parse_math=False)
    if traffic is not None:
        links = job.links(traffic).take(slice(None, None, -1))
        width = 1.6 if drawing["style"] == "grid" else 0.7
        lines = LineCollection(segments[links["link"]], linewidths=width, zorder=1)
        lines.set(array=links["seconds"], cmap=_HEAT, norm=Normalize(0, top))
        ax.add_collection(lines)
        if colorbar:
            ax.figure.colorbar(lines, ax=ax, label="link busy for", format=EngFormatter("s"))
    ax.autoscale()
    ax.set_aspect("equal")
    ax.invert_yaxis()
    ax.set_axis_off()
    return ax


def bytes_by_hops(
    jobs: TopoManager | Mapping[str, TopoManager], traffic: Any, ax: Axes | None = None
) -> Axes:
    """How far the bytes travel, for one job or for several by name."""
    ax, traffic = _axes(ax), Traffic(traffic)
    named = jobs if isinstance(jobs, Mapping) else {"": jobs}
    width = 0.8 / len(named)
    for index, (name, job) in enumerate(named.items()):
        heights = job.bytes_by_hops(traffic)
        places = np.arange(len(heights)) - 0.4 + (index + 0.5) * width
        ax.bar(places, heights, width, label=name, color=_SERIES[index % len(_SERIES)])
    ax.set_xlabel("hops")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.yaxis.set_major_formatter(EngFormatter("B"))
    if isinstance(jobs, Mapping):
        ax.legend()
    return ax


def hottest_links(job: TopoManager, traffic: Any, ax: Axes | None = None, count: int = 10) -> Axes:
    """The links that are busy for longest."""
    ax, links = _axes(ax), job.links(traffic).take(slice(count))
    names = [f"{a} → {b}" for a, b in zip(links["source"], links["target"])]
    ax.barh(range(len(names)), links["seconds"], color=_SERIES[1])
    ax.set_yticks(range(len(names)), names, parse_math=False)
    ax.invert_yaxis()
    ax.set_xlabel("busy for")
    ax.xaxis.set_major_formatter(EngFormatter("s"))
    return ax


def traffic_matrix(
    job: TopoManager, traffic: Any, ax: Axes | None = None, cells: int = 256
) -> Axes:
    """Bytes from slot to slot, added up in at most `cells` along each side."""
    ax, slots = _axes(ax), job.info()["slots"]
    cells = min(cells, slots)
    image = job._core.traffic_image(Traffic(traffic)._core, cells).reshape(cells, cells)
    top = max(image.max(), 1)
    shown = ax.imshow(
        np.ma.masked_equal(image, 0),
        cmap=_HEAT,
        norm=LogNorm(top / 1000, top),
        extent=(0, slots, slots, 0),
        interpolation="nearest",
    )
    ax.set(xlabel="receiving slot", ylabel="sending slot")
    ax.figure.colorbar(shown, ax=ax, label="bytes")
    return ax


def scaling(sweep: Sweep, x: str | None = None, ax: Axes | None = None) -> Axes:
    """Seconds over one axis (default: the first), with a line for each value of the others.

    Over `seed` the line is the median, in a band from the quickest to the slowest.
    """
    ax, names = _axes(ax), list(sweep.axes)
    x = x or names[0]
    lines = [name for name in names if name not in (x, "seed")]
    order = [*lines, x, *(["seed"] if "seed" in names and x != "seed" else [])]
    seconds = sweep.seconds.transpose([names.index(name) for name in order])
    for at in np.ndindex(*seconds.shape[: len(lines)]):
        runs = seconds[at].reshape(len(sweep.axes[x]), -1)
        label = ", ".join(f"{name} = {sweep.axes[name][i]}" for name, i in zip(lines, at))
        colour = _SERIES[len(ax.lines) % len(_SERIES)]
        ax.loglog(sweep.axes[x], np.median(runs, axis=1), "o-", label=label, color=colour)
        ax.fill_between(sweep.axes[x], runs.min(axis=1), runs.max(axis=1), color=colour, alpha=0.2)
    ax.set(xlabel=x, ylabel="predicted time")
    ax.yaxis.set_major_formatter(EngFormatter("s"))
    if lines:
        ax.legend()
    return ax


def predicted_against_measured(
    predicted: ArrayLike, measured: ArrayLike, ax: Axes | None = None, label: str | None = None
) -> Axes:
    """A point for each run, in seconds, beside the diagonal and a factor of 2 either way."""
    ax, ours, theirs = _axes(ax), np.ravel(predicted), np.ravel(measured)
    colour = _SERIES[len(ax.collections) % len(_SERIES)]
    ax.scatter(theirs, ours, s=12, label=label, color=colour)
    span = np.array([theirs.min(), theirs.max()])
    for factor, style in ((1, "-"), (2, ":"), (0.5, ":")):
        ax.loglog(span, factor * span, style, color="#59636e", linewidth=0.8)
    ax.set(xlabel="measured", ylabel="predicted")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(EngFormatter("s"))
    if label:
        ax.legend()
    return ax
