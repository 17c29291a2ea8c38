"""Which folder may include which."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LIBRARY_FOLDERS = ("topomgr/detail/", "topomgr/io/", "topomgr/report/")


def includes(*folders):
    """Pairs of a file and a header that it includes."""
    pairs = [
        (str(path.relative_to(ROOT)), header)
        for folder in folders
        for path in (ROOT / folder).rglob("*")
        if path.suffix in (".c", ".h", ".cpp", ".hpp")
        for header in re.findall(r'#\s*include\s*["<](.+?)[">]', path.read_text())
    ]
    assert pairs
    return pairs


def is_front_end(path):
    in_subfolder = path.startswith("topomgr/") and path.count("/") > 1
    return in_subfolder and not path.startswith(LIBRARY_FOLDERS)


def test_platforms_and_mappers_never_include_each_other():
    assert [pair for pair in includes("platforms") if pair[1].startswith("mappers/")] == []
    assert [pair for pair in includes("mappers") if pair[1].startswith("platforms/")] == []


def test_the_core_and_front_ends_include_neither():
    modules = ("platforms/", "mappers/")
    assert [pair for pair in includes("topomgr") if pair[1].startswith(modules)] == []


def test_the_library_includes_no_front_end():
    pairs = includes("topomgr", "platforms", "mappers")
    assert [pair for pair in pairs if is_front_end(pair[1]) and not is_front_end(pair[0])] == []


def test_front_ends_include_no_detail_of_the_library():
    details = ("topomgr/detail/", "topomgr/io/detail/", "topomgr/report/")
    pairs = includes("topomgr")
    assert [pair for pair in pairs if is_front_end(pair[0]) and pair[1].startswith(details)] == []


def test_only_the_mpi_front_end_and_the_calibration_program_include_mpi():
    allowed = ("topomgr/mpi/", "topomgr/calibrate/")
    pairs = includes("topomgr", "platforms", "mappers")
    users = [path for path, header in pairs if header == "mpi.h"]
    assert [path for path in users if not path.startswith(allowed)] == []
