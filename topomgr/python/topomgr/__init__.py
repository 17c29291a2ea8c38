"""Where is this rank, how far is it from that one, and how long will the exchange take?

>>> job = topomgr.TopoManager("gemini:11x6x8", ppn=16)
>>> halo = topomgr.patterns.halo((44, 24, 16), bytes=65536)
>>> job.evaluate(halo).seconds, job.map(halo).evaluate(halo).seconds

`topomgr.plot`, which needs Matplotlib, is imported on first use.
"""

import importlib as _importlib
import types as _types

from . import patterns
from ._core import Error, InputError, expand_hostlist, fold_hostlist
from ._core import version as __version__
from ._job import Fit, TopoManager
from ._results import Bottleneck, Evaluation, Path, Table
from ._sweep import Sweep, sweep
from ._traffic import Traffic

__all__ = [
    "Bottleneck",
    "Error",
    "Evaluation",
    "Fit",
    "InputError",
    "Path",
    "Sweep",
    "Table",
    "TopoManager",
    "Traffic",
    "__version__",
    "expand_hostlist",
    "fold_hostlist",
    "patterns",
    "sweep",
]

# Pickles and tracebacks then name the package, and none of its private modules.
for _name in __all__:
    if isinstance(globals()[_name], type):
        globals()[_name].__module__ = __name__


def __dir__() -> list[str]:
    return [*__all__, "plot"]


def __getattr__(name: str) -> _types.ModuleType:
    if name == "plot":
        return _importlib.import_module(".plot", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
