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


def _cpu_list(value: Any) -> str:
    """A list of lists has the CPUs of each rank."""
    ranks = list(value) if isinstance(value, Iterable) and not is_text(value) else [value]
    if any(isinstance(cpus, Iterable) and not is_text(cpus) for cpus in ranks):
        return "".join(f"{_text(cpus)}:" for cpus in ranks)
    return _text(ranks)


def settings(keywords: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Leaves out the keywords whose value is None."""
    for name in keywords.keys() - HELP.keys():
        raise TypeError(f"there is no job option {name!r}; the options are {', '.join(HELP)}")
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


class MachineFiles:
    """The files that describe a job's machine, which saving the job reads again."""

    def __init__(self, settings: Iterable[tuple[str, str]]) -> None:
        given = dict(settings)
        self.paths = {
            name: os.path.abspath(path)
            for name in ("machine", "coordinates", "routes")
            if os.path.exists(path := given.get(name, os.getenv(f"TOPOMGR_{name.upper()}", "")))
        }
        self._stamps = {path: _stamp(path) for path in self.paths.values()}

    def require_unchanged(self) -> None:
        for path, stamp in self._stamps.items():
            if not os.path.exists(path) or _stamp(path) != stamp:
                raise _core.InputError(f"{path} has changed or gone since the job was made")


def _stamp(path: str) -> tuple[int, int]:
    status = os.stat(path)
    return status.st_mtime_ns, status.st_size
