"""Fixtures for the tests that drive installed or built programs."""

import csv
import json
import os
import re
import subprocess
from collections import namedtuple
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
JOB_VARIABLES = ("TOPOMGR_", "SLURM_", "PBS_", "LSB_", "PE_HOSTFILE", "OMP_", "NCCL_", "UCX_")

Expected = namedtuple("Expected", "path quantity arguments value")


class Topomgr:
    def __init__(self, program, folder):
        self.program, self.folder = program, folder

    def __call__(self, *words, status=0, env=None):
        """Runs the command in the test's folder, outside any job, and checks its exit status."""
        clean = {k: v for k, v in os.environ.items() if not k.startswith(JOB_VARIABLES)}
        done = subprocess.run(
            [self.program, *map(str, words)],
            cwd=self.folder,
            env=clean | (env or {}),
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert done.returncode == status, done.stderr
        return done

    def json(self, *words, env=None):
        return json.loads(self(words[0], "--json", *words[1:], env=env).stdout)


@pytest.fixture(scope="session")
def build_dir():
    return Path(os.environ.get("BUILD_DIR", ROOT / "build/test"))


@pytest.fixture
def topomgr(build_dir, tmp_path):
    return Topomgr(os.environ.get("TOPOMGR", str(build_dir / "bin/topomgr")), tmp_path)


@pytest.fixture(scope="session")
def prefix(build_dir, tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    subprocess.run(["cmake", "--install", build_dir, "--prefix", folder], check=True)
    return folder


@pytest.fixture(scope="session")
def needs_mpi(build_dir):
    if not any(build_dir.glob("**/topomgr-calibrate")):
        pytest.skip("built without MPI")


@pytest.fixture(scope="session")
def cache(build_dir):
    text = (build_dir / "CMakeCache.txt").read_text()
    return dict(re.findall(r"^(\w+):\w+=(.*)$", text, re.MULTILINE))


@pytest.fixture(scope="session")
def is_sanitized(cache):
    return "-fsanitize" in cache["CMAKE_CXX_FLAGS"]


@pytest.fixture
def in_100_mb(topomgr, is_sanitized, tmp_path):
    """The command with so little memory, unless it is sanitized: shadow memory is far more."""
    if not is_sanitized:
        limited = tmp_path / "limited"
        limited.write_text(f'#!/bin/sh\nulimit -d 102400\nexec "{topomgr.program}" "$@"\n')
        limited.chmod(0o755)
        topomgr.program = limited
    return topomgr


@pytest.fixture
def data():
    """Other people's data, which is not in the repository."""
    folder = Path(os.environ.get("TOPOMGR_TEST_DATA", ROOT.parent / "shared"))
    if not (folder / "corpus").is_dir():
        pytest.skip(f"no corpus under {folder}")
    return folder.resolve()


@pytest.fixture
def expected(data):
    """expected("slurm/") gives the rows of EXPECTED.tsv for the files whose paths start so.

    In a row, `path` is absolute, `arguments` is a list of words, and the rest is text.
    """

    def rows_for(prefix):
        with open(data / "corpus/EXPECTED.tsv", newline="") as table:
            _, *rows = csv.reader(table, delimiter="\t", quoting=csv.QUOTE_NONE)
        chosen = [
            Expected(data / "corpus" / path, quantity, arguments.split(), value)
            for path, quantity, arguments, value in rows
            if path.startswith(prefix)
        ]
        assert chosen, f"EXPECTED.tsv has no rows for {prefix}"
        return chosen

    return rows_for


@pytest.fixture
def testbed(monkeypatch):
    monkeypatch.setenv("ASAN_OPTIONS", "detect_leaks=0")  # MPI libraries leak
    return ROOT / "tests/testbed"
