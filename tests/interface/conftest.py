import os
import re
import subprocess
import sys
from pathlib import Path

import promises
import pytest


@pytest.fixture
def promise():
    """promise(name, lines) holds the lines against promised/NAME.txt.

    A line counts as shown if the manual has its last word, or always where the manual sends its
    readers to the source of the lines, as it does to --help.
    """

    def check(name, lines, all_are_shown=False):
        lines = set(lines)
        assert lines
        last_word = re.compile(r"([\w-]+)(\[\])*(: \w+)?$")
        shown = [
            line for line in lines if all_are_shown or promises.is_shown(last_word.search(line)[1])
        ]
        record = Path(__file__).parent / f"promised/{name}.txt"
        promises.check(record, lines, shown, "RECORD_PROMISES" in os.environ)

    return check


@pytest.fixture(scope="session")
def parts(cache, is_sanitized):
    """Told from what CMake found, so that a library which goes missing is no reason to skip."""
    found = {
        "core": True,
        "mpi": "FIND_PACKAGE_MESSAGE_DETAILS_MPI" in cache,
        "pmix": cache.get("TOPOMGR_WITH_PMIX") == "ON" and cache.get("pmix_FOUND") == "1",
        "fortran": cache.get("CMAKE_Fortran_COMPILER", "") not in ("", "NOTFOUND", "OFF"),
        # Python cannot load instrumented code, and MPI leaks.
        "uninstrumented": not is_sanitized,
    }
    return {part for part, is_there in found.items() if is_there}


@pytest.fixture(scope="session")
def needs(parts):
    def skip_without(*wanted):
        if lacking := set(wanted) - parts:
            pytest.skip(f"needs another kind of build: {', '.join(lacking)}")

    return skip_without


@pytest.fixture
def python(needs, build_dir):
    """Runs the interpreter that the package was built for, outside any job."""
    needs("uninstrumented")

    def run(*words):
        variables = {"PYTHONPATH": str(build_dir / "python"), "MPLBACKEND": "agg"}
        variables |= {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
        command = [sys.executable, "-B", *words]
        return subprocess.check_output(command, env=variables, text=True).splitlines()

    return run
