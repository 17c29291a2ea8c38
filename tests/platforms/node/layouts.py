"""Making node layouts, and asking the command about them."""

import subprocess
from typing import Any

TWO = "pack:2 [numa] core:2 pu:1"


def xml_of(description: str, *options: str) -> str:
    words = ["lstopo-no-graphics", "-i", description, *options, "--of", "xml"]
    return subprocess.run(words, check=True, capture_output=True, text=True).stdout


def job(layout: object, ppn: int = 1) -> tuple[object, ...]:
    return "--hosts", "a", "--ppn", ppn, "--node-layout", layout


def cpus(topomgr: Any, layout: object, ppn: int, *options: object) -> list[list[int]]:
    return [rank["cpus"] for rank in topomgr.json("ranks", *job(layout, ppn), *options)]


def counts(topomgr: Any, layout: object, *options: object, env: Any = None) -> tuple[int, ...]:
    node = topomgr.json("info", *job(layout), *options, env=env)["node"]
    return node["packages"], node["numa_nodes"], node["cores"], node["pus"]
