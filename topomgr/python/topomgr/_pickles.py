"""The version of the states that jobs and traffic are pickled as."""

from collections.abc import Mapping
from typing import Any

from ._core import InputError

VERSION = 2


def require_readable(state: Mapping[str, Any]) -> None:
    if state["version"] > VERSION:
        raise InputError(
            f"this pickle has version {state['version']}, but this topomgr reads up to {VERSION}"
        )
