"""Which folder may include which."""

import graphlib
import os
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
# A folder includes only itself and those in earlier rows. Folders in one row are side by side.
LAYERS = [
    ["topomgr/support"],
    ["topomgr/model"],
    ["topomgr/traffic"],
    ["topomgr/queries"],
    ["topomgr/scoring"],
    ["topomgr/io"],
    ["platforms/networks"],
    ["platforms/descriptions"],
    ["platforms/node"],
    ["platforms/discovery"],
    ["platforms/launch"],
    ["mappers"],
    ["topomgr/job"],
    ["topomgr/report"],
    ["topomgr/c", "topomgr/distances", "topomgr/python"],
    ["topomgr/charm", "topomgr/fortran", "topomgr/query", "topomgr/slurm"],
    ["topomgr/mpi", "topomgr/pmix"],
    ["topomgr/cli"],
    ["examples"],
]
DEPTH = {folder: depth for depth, row in enumerate(LAYERS) for folder in row}
# The installed headers lie directly in topomgr/, and count as part of these layers.
PUBLIC_HEADERS = {
    "topomgr/support": "error export version",
    "topomgr/model": "allocation binding device mapping metric network node_layout parameter",
    "topomgr/traffic": "pattern stencil task_graph",
    "topomgr/queries": "groups topo_manager",
    "topomgr/scoring": "cost time_model timing",
    "platforms/node": "device_distances device_inventory node_options polling",
    "platforms/discovery": "plugin",
    "platforms/launch": "launched_rank",
    "mappers": "mapper",
    "topomgr/job": "job rank_setup start_up",
}
HOME = {
    f"topomgr/{name}.{suffix}": folder
    for folder, names in PUBLIC_HEADERS.items()
    for name in names.split()
    for suffix in ("h", "hpp")
}
PUBLIC = r"topomgr/(io/|mpi/|pmix/)?\w+\.h(pp)?|topomgr/(c|charm|distances)/\w+\.h"
STANDARD = r"[a-z_]+|std(bool|def|int|io|lib)\.h"
# Only these may include another project's header. topomgr is loaded into programs that bring their
# own, and the large ones are slow to compile.
CONFINED = {
    r"mpi\.h": r"topomgr/(mpi|cli/calibrate)/|examples/",
    r"pmix\.h": r"topomgr/pmix/detail/",
    r"otf2/.*": r"topomgr/io/recordings/otf2_reader\.cpp",
    r"slurm/.*": r"topomgr/slurm/spank\.c",
    r"converse\.h": r"topomgr/charm/ConverseRuntime\.h",
    r"(oneapi|tbb)/.*": r"mappers/base/thread_pool\.cpp",
    r"hwloc.*": r"platforms/node/",
    r"boost/.*": r"platforms/|topomgr/(job|report|support|mpi/interpose|mpi/record)/",
    r"CLI/.*": r"topomgr/cli/parser\.cpp",
    r"nlohmann/json\.hpp": r"topomgr/(support|cli)/json\.hpp",
    r"(.*/)?(scotch|cuda|cuda_runtime|nvml|hsa|cl|opencl)\.h|tests/.*": r"nothing",
}


def layer(path):
    return HOME.get(path) or next((name for name in DEPTH if path.startswith(name + "/")), None)


def broken_rule(path, header):
    """What forbids a file to include a header, or None."""
    user, used = layer(path), layer(header)
    if used and used != user and DEPTH[used] >= DEPTH[user]:
        return "only the layers above"
    if user == "mappers" and used and used.startswith("platforms/"):
        return "mappers know no platform"
    if not re.fullmatch(PUBLIC, header):
        if user == "examples" and used not in (user, None):
            return "examples use public headers"
        is_allowed = re.fullmatch(rf"{STANDARD}|(mpi|converse)\.h", header)
        if re.fullmatch(PUBLIC, path) and not is_allowed:
            return "public headers use only each other and the standard library"
    for pattern, users in CONFINED.items():
        if re.fullmatch(pattern, header) and not re.match(users, path):
            return "confined"
    return None


def includes(path):
    """The headers that a file includes, with those beside it named from the root."""
    for name in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', path.read_text(), re.MULTILINE):
        beside = path.parent / name
        yield os.path.relpath(beside, ROOT) if beside.is_file() else name


SOURCES = [
    str(path.relative_to(ROOT))
    for folder in ("topomgr", "platforms", "mappers", "examples")
    for path in (ROOT / folder).rglob("*")
    if path.suffix in (".c", ".h", ".cpp", ".hpp", ".in")
]


def test_every_source_is_in_a_layer():
    assert [path for path in SOURCES if layer(path) is None] == []
    assert len(list(ROOT.glob("mappers/*.cpp"))) <= 2


def test_every_include_keeps_the_rules():
    pairs = [(path, header) for path in SOURCES for header in includes(ROOT / path)]
    assert ("topomgr/job.hpp", "topomgr/allocation.hpp") in pairs
    assert [(*pair, rule) for pair in pairs if (rule := broken_rule(*pair))] == []


def test_the_python_package_has_no_circle_of_imports():
    imports = {
        path.stem: set(re.findall(r"\w+", " ".join(map(" ".join, re.findall(
            r"from \.(?:(\w+) import| import (.*))", path.read_text())))))
        for path in ROOT.glob("topomgr/python/topomgr/*.py")
    }  # fmt: skip
    assert "_traffic" in imports["_job"]
    graphlib.TopologicalSorter(imports).prepare()


@pytest.mark.parametrize(
    "path, header, rule",
    [
        ("platforms/node/a.cpp", "mappers/b.hpp", "above"),
        ("mappers/a.cpp", "platforms/networks/b.hpp", "no platform"),
        ("topomgr/support/a.cpp", "topomgr/network.hpp", "above"),
        ("topomgr/io/text/a.cpp", "platforms/networks/b.hpp", "above"),
        ("platforms/launch/a.cpp", "topomgr/job.hpp", "above"),
        ("topomgr/job/a.cpp", "topomgr/c/topomgr.h", "above"),
        ("topomgr/python/a.cpp", "topomgr/c/topomgr.h", "above"),
        ("examples/a/a.cpp", "topomgr/job/engine.hpp", "examples"),
        ("topomgr/job.hpp", "topomgr/support/b.hpp", "public headers"),
        ("topomgr/io/a.hpp", "fmt/core.h", "public headers"),
        ("topomgr/job.hpp", "mpi.h", "confined"),
        ("mappers/a.cpp", "tbb/parallel_for.h", "confined"),
        ("topomgr/model/a.cpp", "hwloc.h", "confined"),
        ("topomgr/model/a.cpp", "nlohmann/json.hpp", "confined"),
        ("mappers/a.cpp", "scotch/scotch.h", "confined"),
        ("platforms/node/a.cpp", "CL/cl.h", "confined"),
    ],
)
def test_each_rule_can_be_broken(path, header, rule):
    assert rule in broken_rule(path, header)
