"""Turns what users pass into the arrays that the library takes, refusing what would not fit."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._core import InputError

Array = NDArray[Any]


def whole(values: ArrayLike, dtype: type, what: str) -> Array:
    """A contiguous array of the same shape. It is no copy if `values` is one already."""
    array = np.asarray(values)
    if array.dtype == dtype and array.flags.c_contiguous:
        return array
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{what} must be numbers, not {array.dtype}")
    with np.errstate(invalid="ignore"):
        converted: Array = array.astype(dtype, order="C")
    wrong = converted != array
    if wrong.any():
        bits = 8 * converted.itemsize - 1
        found = array[wrong][0]
        advice = "; round them, as with numpy.rint" if abs(found) < 2**bits else ""
        raise InputError(f"{what} must be whole numbers below 2^{bits}, found {found}{advice}")
    return converted


def ranks(values: ArrayLike) -> Array:
    return whole(values, np.int32, "ranks")


def sizes(values: ArrayLike) -> Array:
    return whole(values, np.int64, "sizes in bytes")


def like(result: Array, shape: tuple[int, ...]) -> Any:
    """`result` in that shape, or as a plain number where the shape is a scalar's."""
    return result.reshape(shape) if shape else result.item()
