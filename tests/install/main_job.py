"""The README's job, and a judge of its placements that shares no code with topomgr.

`main_job.py COMMAND...` runs a command on that job in an empty folder, and judges what it prints.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "benchmarks"))
from machine import Machine  # noqa: E402

SHAPE = (16, 8, 8)
PPN = 32
NID_RANGES = [(9, 14), (101, 106), (230, 237), (415, 418), (700, 707)]
HOSTS = [f"nid{nid:05}" for first, last in NID_RANGES for nid in range(first, last + 1)]
VARIABLES = {
    "TOPOMGR_MACHINE": "gemini:11x6x8",
    "TOPOMGR_NODE_LAYOUT": "xe6-interlagos",
    "TOPOMGR_PPN": str(PPN),
    "TOPOMGR_HOSTS": ",".join(HOSTS),
}
LAUNCHER_ORDER = np.arange(PPN * len(HOSTS))


def hop_bytes(slots: np.ndarray) -> int:
    machine = Machine.parse(VARIABLES["TOPOMGR_MACHINE"])
    names = machine.names(np.arange(machine.node_count))
    nodes = np.array([names.index(host) for host in HOSTS])[slots // PPN].reshape(SHAPE)
    return sum(int(machine.distance(nodes, np.roll(nodes, 1, axis)).sum()) for axis in range(3))


def slots_of(placement: str) -> np.ndarray:
    """From a rankfile, or from a slot on each line."""
    ranks = re.findall(r"^rank (\d+)=(\w+) slot=(\d+)$", placement, re.MULTILINE)
    if not ranks:
        return np.array(placement.split(), int)
    assert [int(rank) for rank, _, _ in ranks] == list(range(len(ranks)))
    return np.array([HOSTS.index(host) * PPN + int(core) for _, host, core in ranks])


def judge(placement: str) -> str:
    """Requires each slot to be used once, and a tenth fewer hop-bytes than the launcher's order."""
    slots = slots_of(placement)
    assert sorted(slots) == list(LAUNCHER_ORDER)
    before, after = hop_bytes(LAUNCHER_ORDER), hop_bytes(slots)
    assert after <= 0.9 * before, (before, after)
    return f"a valid placement: {before} -> {after} hop-bytes"


def run(*command: str | Path, **changes: str) -> str:
    """What a command prints, given no variables but the job's and the PATH."""
    variables = {"PATH": os.environ["PATH"]} | VARIABLES | changes
    with tempfile.TemporaryDirectory() as empty:
        return subprocess.check_output(command, cwd=empty, env=variables, text=True)


if __name__ == "__main__":
    print(judge(run(*sys.argv[1:])))
