"""Makes `import topomgr` find the package that was just built, outside any job."""

import os
import sys
from pathlib import Path

import pytest

BUILD_DIR = Path(os.environ.get("BUILD_DIR", Path(__file__).parents[2] / "build/test"))
sys.path[:0] = [str(BUILD_DIR / "python"), str(Path(__file__).parents[1] / "scoring")]
os.environ |= {"PYTHONPATH": sys.path[0], "MPLBACKEND": "agg"}


@pytest.fixture(autouse=True)
def outside_any_job(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("TOPOMGR_", "SLURM_", "PBS_", "LSB_")) and name != "TOPOMGR_TEST_DATA":
            monkeypatch.delenv(name)
