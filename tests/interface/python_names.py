"""Prints what the Python package promises: names, signatures and the columns of its tables."""

import importlib
import inspect
from collections.abc import Iterator
from typing import Any

SPECIAL_METHODS = ("__len__", "__iter__", "__getitem__", "__add__", "__mul__", "__rmul__")


def parameters(name: str, function: Any) -> Iterator[str]:
    """A line each, so that one more optional parameter is an addition and breaks nothing."""
    try:
        found = list(inspect.signature(function).parameters.values())
    except ValueError:  # compiled
        yield name
        return
    required = [
        each for each in found if each.default is each.empty and "VAR" not in each.kind.name
    ]
    yield f"{name}: needs {len(required)} arguments"
    for position, each in enumerate(found):
        where = each.kind.name.lower() + (f" {position}" if "POSITIONAL" in each.kind.name else "")
        yield f"{name}: {where}: {each.replace(annotation=each.empty)}"


def describe(name: str, value: Any) -> Iterator[str]:
    if inspect.isclass(value):
        yield from (f"{name}: is a {base.__name__}" for base in value.__mro__)
        yield from parameters(name, value)
        for member in [*getattr(value, "__dataclass_fields__", ()), *vars(value)]:
            if not member.startswith("_") or member in SPECIAL_METHODS:
                yield from describe(f"{name}.{member}", getattr(value, member, None))
    elif callable(value):
        yield from parameters(name, value)
    else:
        yield name


def public_names(module: Any) -> Iterator[str]:
    for name in module.__all__:
        yield from describe(f"{module.__name__}.{name}", getattr(module, name))


def columns(topomgr: Any) -> Iterator[str]:
    job = topomgr.TopoManager("gemini:2x2x2", ppn=2, node_layout="xk7")
    ring = topomgr.patterns.ring(4)
    tables = {
        "info": job.info(),
        "ranks": job.ranks(),
        "devices": job.devices(),
        "route": job.route(0, 31),
        "path.steps": job.path(0, 31).steps,
        "links": job.links(ring),
        "parameters": job.parameters(),
    }
    for method, table in tables.items():
        yield from (f"topomgr.TopoManager.{method}: gives {key}" for key in table)
    yield from (f"topomgr.Traffic.messages: gives {key}" for key in ring.messages())


if __name__ == "__main__":
    modules = [importlib.import_module(f"topomgr{end}") for end in ("", ".patterns", ".plot")]
    print(*(line for module in modules for line in public_names(module)), sep="\n")
    print(*columns(modules[0]), sep="\n")
