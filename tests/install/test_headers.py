"""Every installed header stands alone, and reaches only the standard library and the runtime."""

import re
import subprocess

import pytest

STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only"]
STANDARD_HEADER = r"[a-z_]+|std(bool|def|int|io|lib)\.h"


@pytest.fixture(scope="module")
def include(cache, prefix):
    return prefix / "include"


@pytest.mark.parametrize(
    "pattern, language, standard",
    [("*.hpp", "CXX", "c++20"), ("*.h", "CXX", "c++11"), ("*.h", "C", "c99")],
)
def test_each_header_compiles_alone(include, cache, tmp_path, pattern, language, standard):
    headers = [header.relative_to(include) for header in include.rglob(pattern)]
    suffix = ".c" if language == "C" else ".cpp"
    sources = [tmp_path / ("-".join(header.parts) + suffix) for header in headers]
    for source, header in zip(sources, headers):
        source.write_text(f"#include <{header}>\n#include <{header}>\nextern int not_empty;\n")
    mpi_folders = cache.get("MPI_C_COMPILER_INCLUDE_DIRS", ""), cache.get("MPI_C_HEADER_DIR", "")
    flags = [f"-isystem{folder}" for folder in ";".join(mpi_folders).split(";") if folder]
    flags += ["-DOMPI_SKIP_MPICXX", "-DMPICH_SKIP_MPICXX", f"-I{include}", f"-std={standard}"]
    subprocess.run([cache[f"CMAKE_{language}_COMPILER"], *STRICT, *flags, *sources], check=True)


def test_headers_include_only_each_other_and_the_standard_library(include):
    headers = [*include.rglob("*.h"), *include.rglob("*.hpp")]
    assert include / "topomgr/job.hpp" in headers
    for header in headers:
        assert "detail" not in header.relative_to(include).parts
        for name in re.findall(r'#\s*include\s*["<](.+?)[">]', header.read_text()):
            is_ours = include / name in headers or header.parent / name in headers
            is_users = (header.parent.name, name) in [("mpi", "mpi.h"), ("charm", "converse.h")]
            assert is_ours or is_users or re.fullmatch(STANDARD_HEADER, name), (header, name)


def test_a_cxx_header_says_that_it_needs_cxx20(include, cache):
    for header in include.rglob("*.hpp"):
        flags = ["-std=c++17", "-E", "-Wfatal-errors", f"-I{include}", "-xc++", header]
        done = subprocess.run([cache["CMAKE_CXX_COMPILER"], *flags], capture_output=True, text=True)
        assert done.returncode != 0 and "need C++20" in done.stderr, header
