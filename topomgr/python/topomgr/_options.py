"""Turns keywords into the text of the command line's options."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from . import _core


def _help(group: str) -> dict[str, str]:
    return {name.replace("-", "_"): text for its, name, text in _core.options() if its == group}


def described(group: str) -> str:
    """The options of a group, for a docstring."""
    return "".join(f"\n    {name}: {text}" for name, text in _help(group).items())


def is_text(value: Any) -> bool:
    return isinstance(value, (str, os.PathLike))


def _text(value: Any) -> str:
    if is_text(value):
        return str(os.fspath(value))
    if isinstance(value, Mapping):
        return ",".join(f"{key}={each}" for key, each in value.items())
    if isinstance(value, Iterable):
        return ",".join(map(_text, value))
    return str(int(value) if isinstance(value, (bool, np.bool_)) else value)


def _cpu_list(value: Any) -> str:
    """A list of lists has the CPUs of each rank."""
    ranks = list(value) if isinstance(value, Iterable) and not is_text(value) else [value]
    if any(isinstance(cpus, Iterable) and not is_text(cpus) for cpus in ranks):
        return "".join(f"{_text(cpus)}:" for cpus in ranks)
    return _text(ranks)


def settings(group: str, keywords: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Leaves out the keywords whose value is None."""
    known = _help(group)
    for name in keywords.keys() - known.keys():
        raise TypeError(f"there is no {group} option {name!r}; the options are {', '.join(known)}")
    texts = {
        name: _cpu_list(value) if name == "cpu_list" else _text(value)
        for name, value in keywords.items()
        if value is not None
    }
    if "hosts" in texts and "allocation" in texts:
        raise _core.InputError("both hosts and allocation name the job's nodes; give one")
    for name in ("hosts", "allocation"):
        if texts.get(name) == "":
            raise _core.InputError(f"{name} is empty; pass None for all of the machine's nodes")
    return list(texts.items())
