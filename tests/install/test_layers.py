"""Which folder may include which."""

import os
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
FRONT_ENDS = ("c", "calibrate", "charm", "cli", "distances", "fortran", "mpi", "python")
# A front end may use these others' files, as it is built on them.
BUILT_ON = {"calibrate": {"cli", "mpi"}, "charm": {"c"}, "mpi": {"c", "charm"}}
PUBLIC = r"topomgr/(io/)?\w+\.hpp|topomgr/(c|charm|distances|mpi)/\w+\.h|topomgr/mpi/\w+\.hpp"
STANDARD = r"[a-z_]+|std(bool|def|int|io|lib)\.h"


def layer(path):
    """One of "core", "platforms", "mappers", "examples" and the front ends, or "outside"."""
    top, _, rest = path.partition("/")
    if top == "topomgr":
        folder = rest.partition("/")[0]
        return folder if folder in FRONT_ENDS else "core"
    return top if top in ("platforms", "mappers", "examples") else "outside"


def broken_rule(path, header):
    """What forbids a file to include a header, or None."""
    user, used = layer(path), layer(header)
    if used in ("platforms", "mappers") and user != used:
        return "nothing outside platforms/ or mappers/ includes them, and neither the other"
    if used in FRONT_ENDS and user not in (used, "examples") and used not in BUILT_ON.get(user, ()):
        return "front ends sit on top"
    if not re.fullmatch(PUBLIC, header):
        if used == "core" and user in FRONT_ENDS:
            return "front ends include only the library's public headers"
        if user == "examples" and used not in ("examples", "outside"):
            return "examples include only public headers"
        if re.fullmatch(PUBLIC, path) and not re.fullmatch(rf"{STANDARD}|mpi\.h", header):
            return "a public header includes only public headers and the standard library"
    if header == "mpi.h" and user not in ("mpi", "calibrate", "examples"):
        return "only the MPI front end and the calibration program include mpi.h"
    if header.startswith(("tbb/", "oneapi/")) and path != "mappers/base/thread_pool.cpp":
        return "oneTBB stays behind one interface"
    if header.startswith("hwloc") and not path.startswith("platforms/node/"):
        return "only the node's platform includes hwloc"
    if header.startswith("boost/") and path.startswith("mappers/refine/"):
        return "Boost stays out of refinement loops"
    if re.search(r"scotch\.h$|(^|/)(cuda|cuda_runtime|nvml|hsa|cl|opencl)\.h$", header):
        return "Scotch is never linked, and vendors' libraries are never required"
    if header.startswith("tests/"):
        return "nothing includes the tests"
    return None


def includes(path):
    """The headers that a file includes, with those beside it named from the root."""
    for name in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', path.read_text(), re.MULTILINE):
        beside = path.parent / name
        yield os.path.relpath(beside, ROOT) if beside.is_file() else name


def test_every_include_keeps_the_rules():
    pairs = [
        (str(path.relative_to(ROOT)), header)
        for folder in ("topomgr", "platforms", "mappers", "examples")
        for path in (ROOT / folder).rglob("*")
        if path.suffix in (".c", ".h", ".cpp", ".hpp", ".in")
        for header in includes(path)
    ]
    assert ("topomgr/job.hpp", "topomgr/allocation.hpp") in pairs
    assert [(*pair, rule) for pair in pairs if (rule := broken_rule(*pair))] == []


def test_every_folder_with_a_target_of_its_own_is_known_as_a_front_end():
    folders = {path.parent.name for path in ROOT.glob("topomgr/*/CMakeLists.txt")}
    assert folders - {"report"} == set(FRONT_ENDS)


@pytest.mark.parametrize(
    "path, header, rule",
    [
        ("platforms/a.cpp", "mappers/b.hpp", "neither the other"),
        ("mappers/a.cpp", "platforms/b.hpp", "neither the other"),
        ("topomgr/a.cpp", "platforms/b.hpp", "nothing outside"),
        ("topomgr/io/detail/a.cpp", "mappers/b.hpp", "nothing outside"),
        ("topomgr/cli/a.cpp", "platforms/b.hpp", "nothing outside"),
        ("topomgr/a.cpp", "topomgr/c/topomgr.h", "on top"),
        ("platforms/a.cpp", "topomgr/cli/b.hpp", "on top"),
        ("topomgr/charm/a.cpp", "topomgr/mpi/reorder.hpp", "on top"),
        ("topomgr/cli/a.cpp", "topomgr/detail/b.hpp", "library's public"),
        ("topomgr/python/a.cpp", "topomgr/io/detail/b.hpp", "library's public"),
        ("topomgr/cli/a.cpp", "topomgr/report/b.hpp", "library's public"),
        ("examples/a/a.cpp", "topomgr/c/detail/b.hpp", "examples"),
        ("topomgr/a.hpp", "topomgr/detail/b.hpp", "a public header"),
        ("topomgr/a.hpp", "hwloc.h", "a public header"),
        ("topomgr/io/a.hpp", "fmt/core.h", "a public header"),
        ("topomgr/mpi/a.hpp", "boost/any.hpp", "a public header"),
        ("topomgr/a.hpp", "mpi.h", "mpi.h"),
        ("topomgr/python/a.cpp", "mpi.h", "mpi.h"),
        ("mappers/a.cpp", "tbb/parallel_for.h", "oneTBB"),
        ("topomgr/a.cpp", "hwloc.h", "hwloc"),
        ("mappers/refine/a.cpp", "boost/any.hpp", "Boost"),
        ("mappers/a.cpp", "scotch/scotch.h", "Scotch"),
        ("platforms/node/a.cpp", "CL/cl.h", "vendors"),
        ("mappers/a.cpp", "tests/support/support.hpp", "the tests"),
    ],
)
def test_each_rule_can_be_broken(path, header, rule):
    assert rule in broken_rule(path, header)
