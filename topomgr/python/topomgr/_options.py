"""Turns keywords into the text of the command line's options."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from . import _core

HELP = {name.replace("-", "_"): text for name, text in _core.options()}


def is_text(value: Any) -> bool:
    return isinstance(value, (str, os.PathLike))


def _text(value: Any) -> str:
    if is_text(value):
        return str(os.fspath(value))
    if isinstance(value, Iterable):
        return ",".join(map(_text, value))
    return str(int(value) if isinstance(value, (bool, np.bool_)) else value)


def settings(keywords: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Leaves out the keywords whose value is None."""
    for name in keywords.keys() - HELP.keys():
        raise TypeError(f"there is no job option {name!r}; the options are {', '.join(HELP)}")
    texts = {name: _text(value) for name, value in keywords.items() if value is not None}
    if "hosts" in texts and "allocation" in texts:
        raise _core.InputError("both hosts and allocation name the job's nodes; give one")
    if texts.get("hosts") == "":
        raise _core.InputError("hosts is empty; pass None for all of the machine's nodes")
    return list(texts.items())
