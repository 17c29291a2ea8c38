"""Ready-made traffic. Tasks are numbered as MPI_Cart_create numbers ranks.

`bytes` is the size of one message or, in a collective, of the whole vector. Further keywords
are those of `--pattern`, such as `along`, `library`, `algorithm`, `memory` and `repeats`.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _core
from ._traffic import Traffic

__all__ = [
    "allgather",
    "allreduce",
    "alltoall",
    "broadcast",
    "compute",
    "doubling",
    "halo",
    "parse",
    "pencils",
    "reduce_scatter",
    "ring",
    "shift",
    "training",
    "transpose",
    "tree",
]

# One number, or one for each axis.
Sizes = int | Sequence[int]


def __dir__() -> list[str]:
    return __all__


def parse(text: str) -> Traffic:
    """From the text of `--pattern`, such as "halo:8x8x8,bytes=4096"."""
    return Traffic(_core.Traffic.parse(text))


def _make(name: str, shape: Any, **keys: Any) -> Traffic:
    def crossed(values: Any) -> str:
        return "x".join(map(str, np.ravel(values * 1 if isinstance(values, bool) else values)))

    settings = "".join(
        f",{key}={crossed(value)}" for key, value in keys.items() if value is not None
    )
    return parse(f"{name}:{crossed(shape)}{settings}")


def halo(
    shape: Sequence[int],
    bytes: Sizes | None = None,
    periodic: bool | Sequence[bool] = True,
    **keys: Any,
) -> Traffic:
    """Every task of a grid sends to both neighbours along every axis.

    Without `bytes` it is a stencil, whose unit weights are timed as large messages.
    """
    return _make("halo", shape, bytes=bytes, wrap=np.asarray(periodic, int), **keys)


def shift(tasks: Sizes, bytes: int = 1, by: int = 1, **keys: Any) -> Traffic:
    """Task i sends to task i + `by`, round a ring."""
    return _make("shift", tasks, bytes=bytes, by=by, **keys)


def transpose(shape: Sequence[int], bytes: int = 1, **keys: Any) -> Traffic:
    """Task (i, j) of an A by B grid sends to task (j, i) of a B by A grid."""
    return _make("transpose", shape, bytes=bytes, **keys)


def pencils(shape: Sequence[int], bytes: Sizes = 1, **keys: Any) -> Traffic:
    """An all-to-all along each axis in turn: the transposes of a parallel FFT."""
    return _make("pencils", shape, bytes=bytes, **keys)


def alltoall(tasks: Sizes, bytes: int = 1, **keys: Any) -> Traffic:
    """Every task sends to every other."""
    return _make("alltoall", tasks, bytes=bytes, **keys)


def ring(tasks: Sizes, bytes: int = 1, **keys: Any) -> Traffic:
    """An all-reduce in 2(tasks - 1) steps, each of which passes on a part of the vector."""
    return _make("ring", tasks, bytes=bytes, **keys)


def tree(tasks: Sizes, bytes: int = 1, **keys: Any) -> Traffic:
    """An all-reduce up a binomial tree to task 0, and down again."""
    return _make("tree", tasks, bytes=bytes, **keys)


def broadcast(tasks: Sizes, bytes: int = 1, **keys: Any) -> Traffic:
    """From task 0 down a binomial tree."""
    return _make("broadcast", tasks, bytes=bytes, **keys)


def doubling(tasks: Sizes, bytes: int = 1, **keys: Any) -> Traffic:
    """An all-reduce by recursive doubling."""
    return _make("doubling", tasks, bytes=bytes, **keys)


def allreduce(tasks: Sizes, bytes: int = 1, **keys: Any) -> Traffic:
    """As a library runs it."""
    return _make("allreduce", tasks, bytes=bytes, **keys)


def allgather(tasks: Sizes, bytes: int = 1, **keys: Any) -> Traffic:
    """As a library runs it."""
    return _make("allgather", tasks, bytes=bytes, **keys)


def reduce_scatter(tasks: Sizes, bytes: int = 1, **keys: Any) -> Traffic:
    """As a library runs it."""
    return _make("reduce-scatter", tasks, bytes=bytes, **keys)


def training(ranks: int, **keys: Any) -> Traffic:
    """One step in Megatron's rank order, with `tp`, `cp`, `ep`, `pp` and the model's sizes."""
    return _make("training", ranks, **keys)


def compute(tasks: Sizes, seconds: float) -> Traffic:
    """A phase in which nothing is sent."""
    return _make("compute", tasks, seconds=seconds)
