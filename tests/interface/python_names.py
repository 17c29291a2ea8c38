"""Prints the Python package's public names, and the parameters of its functions."""

import importlib
import inspect
from collections.abc import Iterator
from typing import Any


def describe(name: str, value: Any) -> Iterator[str]:
    yield name
    if inspect.isclass(value):
        for member in [*getattr(value, "__dataclass_fields__", ()), *vars(value)]:
            if not member.startswith("_") or member == "__init__":
                yield from describe(f"{name}.{member}", getattr(value, member, None))
    elif inspect.isfunction(value):
        yield from (f"{name} takes {each}" for each in inspect.signature(value).parameters)


if __name__ == "__main__":
    for module in (importlib.import_module(f"topomgr{end}") for end in ("", ".patterns", ".plot")):
        for public in module.__all__:
            print(*describe(f"{module.__name__}.{public}", getattr(module, public)), sep="\n")
