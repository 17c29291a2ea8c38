"""The report's pictures in Matplotlib. Each call draws on `ax`, or a new one, and returns it."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import LinearSegmentedColormap, LogNorm, Normalize
from matplotlib.ticker import EngFormatter, MaxNLocator

from ._job import TopoManager
from ._traffic import Traffic

__all__ = ["bytes_by_hops", "hottest_links", "machine", "traffic_matrix"]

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
