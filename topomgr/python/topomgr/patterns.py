"""Ready-made traffic. Tasks are numbered as MPI_Cart_create numbers ranks.

`bytes` is the size of one message or, in a collective, of the whole vector.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _core
from ._traffic import Traffic

__all__ = [
    "alltoall",
    "broadcast",
    "doubling",
    "halo",
    "parse",
    "pencils",
    "ring",
    "shift",
    "transpose",
    "tree",
]


def __dir__() -> list[str]:
    return __all__


def parse(text: str) -> Traffic:
    """From the text of `--pattern`, such as "halo:8x8x8,bytes=4096"."""
    return Traffic(_core.Traffic.parse(text))


def _make(name: str, shape: Any, **keys: Any) -> Traffic:
    def crossed(values: Any) -> str:
        return "x".join(map(str, np.ravel(values)))

    settings = "".join(f",{key}={crossed(value)}" for key, value in keys.items())
    return parse(f"{name}:{crossed(shape)}{settings}")


def halo(shape: Sequence[int], bytes: int = 1, periodic: bool | Sequence[bool] = True) -> Traffic:
    """Every task of a grid sends to both neighbours along every axis."""
    return _make("halo", shape, bytes=bytes, wrap=np.asarray(periodic, int))


def shift(tasks: int, bytes: int = 1, by: int = 1) -> Traffic:
    """Task i sends to task i + `by`, round a ring."""
    return _make("shift", tasks, bytes=bytes, by=by)


def transpose(shape: Sequence[int], bytes: int = 1) -> Traffic:
    """Task (i, j) of an A by B grid sends to task (j, i) of a B by A grid."""
    return _make("transpose", shape, bytes=bytes)


def pencils(shape: Sequence[int], bytes: int = 1) -> Traffic:
    """An all-to-all along each axis in turn: the transposes of a parallel FFT."""
    return _make("pencils", shape, bytes=bytes)


def alltoall(tasks: int, bytes: int = 1) -> Traffic:
    """Every task sends to every other."""
    return _make("alltoall", tasks, bytes=bytes)


def ring(tasks: int, bytes: int = 1) -> Traffic:
    """An all-reduce in 2(tasks - 1) steps, each of which passes on a part of the vector."""
    return _make("ring", tasks, bytes=bytes)


def tree(tasks: int, bytes: int = 1) -> Traffic:
    """An all-reduce up a binomial tree to task 0, and down again."""
    return _make("tree", tasks, bytes=bytes)


def broadcast(tasks: int, bytes: int = 1) -> Traffic:
    """From task 0 down a binomial tree."""
    return _make("broadcast", tasks, bytes=bytes)


def doubling(tasks: int, bytes: int = 1) -> Traffic:
    """An all-reduce by recursive doubling."""
    return _make("doubling", tasks, bytes=bytes)
