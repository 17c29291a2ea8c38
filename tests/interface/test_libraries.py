"""What the installed files promise to programs that are built against them."""

import re
import subprocess
from pathlib import Path

import promises
import pytest

HERE = Path(__file__).resolve().parent


def symbols(prefix, library):
    command = ["nm", "--dynamic", "--demangle", "--defined-only", prefix / f"lib/lib{library}.so"]
    return [
        row.split(" ", 2)[2] for row in subprocess.check_output(command, text=True).splitlines()
    ]


def part_of(name):
    """Which optional part of the build brings a file or a target."""
    if "pmix" in name:
        return "pmix"
    if re.search(r"\bmpi\b|reorder|record", name):
        return "mpi"
    return "fortran" if re.search(r"topomgr(-|::)fortran", name) else "core"


def cxx_functions(prefix):
    text = "".join(header.read_text() for header in prefix.glob("include/**/*.hpp"))
    return set(re.findall(r"^TOPOMGR_API[^(;]*?(\w+)\(", text, re.MULTILINE))


@pytest.mark.parametrize("part", ["core", "mpi", "pmix", "fortran"])
def test_headers_packages_and_cmake_targets(promise, needs, prefix, part):
    needs(part)
    headers = [str(path.relative_to(prefix / "include")) for path in prefix.glob("include/**/*.h*")]
    targets = (prefix / "lib/cmake/topomgr/topomgr-targets.cmake").read_text()
    names = [header for header in headers if Path(header).name in promises.CODE]
    names += [path.name for path in prefix.glob("lib/pkgconfig/*.pc")]
    names += re.findall(r"^add_\w+\((\S+)", targets, re.MULTILINE)
    promise(f"files-{part}", [name for name in names if part_of(name) == part], all_are_shown=True)


def test_the_cxx_headers_offer_only_what_the_manual_shows(prefix):
    functions = cxx_functions(prefix)
    assert "map_tasks" in functions
    assert [name for name in functions if not promises.is_shown(name)] == []


def test_the_manuals_cxx_calls_still_compile(prefix, cache):
    flags = ["-std=c++20", "-fsyntax-only", f"-I{prefix}/include"]
    subprocess.run([cache["CMAKE_CXX_COMPILER"], *flags, HERE / "promised/calls.cpp"], check=True)


@pytest.mark.parametrize(
    "library, part",
    [("c", "core"), ("charm", "core"), ("omp", "core"), ("mpi", "mpi"), ("pmix", "pmix")],
)
def test_calls_from_c_and_charm(promise, needs, prefix, library, part):
    needs(part)
    names = {name.partition("(")[0] for name in symbols(prefix, f"topomgr-{library}")}
    ours = r"topomgr_(private|mpi_fortran)_|topomgr::|typeinfo|vtable"
    promise(f"calls-{library}", [name for name in names if not re.match(ours, name)], True)


@pytest.mark.parametrize("name, call", [("reorder", "MPI_Cart_create"), ("record", "MPI_Put")])
def test_the_preloaded_libraries_export_only_mpis_names(needs, prefix, name, call):
    needs("mpi")
    names = symbols(prefix, f"topomgr-{name}")
    assert call in names
    assert [name for name in names if not re.fullmatch(r"P?MPI_\w+", name)] == []


def test_python_package(promise, python):
    promise("python", python(HERE / "python_names.py"))


def test_a_promise_can_be_broken_and_must_be_recorded(tmp_path):
    record = tmp_path / "record.txt"
    promises.check(record, offered="abc", shown="ab", recording=True)
    promises.check(record, offered="ab", shown="a", recording=False)
    with pytest.raises(AssertionError, match=r"breaks.*'b'"):
        promises.check(record, offered="ac", shown="a", recording=True)
    with pytest.raises(AssertionError, match=r"now shows.*'c'"):
        promises.check(record, offered="abc", shown="abc", recording=False)
