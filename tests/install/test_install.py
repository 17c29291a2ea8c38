"""An install that has been moved, as a program that uses the library sees it."""

import os
import re
import subprocess

import pytest

COMPILER = os.environ.get("CXX", "c++")

PROGRAM = """
#include <topomgr/error.hpp>
#include <topomgr/job.hpp>
#include <cstdio>
int main() {
    topomgr::JobOptions options;
    options.machine = "torus:8";
    const topomgr::TopoManager job = topomgr::make_topo_manager(options);
    try {
        return job.hops(0, 8);
    } catch (const topomgr::InputError&) {
        std::printf("%d hops\\n", job.hops(0, 5));
    }
}
"""
PROJECT = """
cmake_minimum_required(VERSION 3.16)
project(user CXX)
find_package(topomgr REQUIRED)
add_executable(user user.cpp)
target_link_libraries(user PRIVATE topomgr::topomgr)
"""


def run(*words, cwd=None, env=None):
    clean = {k: v for k, v in os.environ.items() if not k.startswith(("LD_", "TOPOMGR_"))}
    done = subprocess.run(words, cwd=cwd, env=clean | (env or {}), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(build_dir, tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", build_dir, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def library(prefix):
    return next(prefix.glob("**/libtopomgr.so"))


@pytest.fixture(scope="module")
def headers(prefix):
    found = [*prefix.glob("include/topomgr/*.hpp"), *prefix.glob("include/topomgr/io/*.hpp")]
    assert prefix / "include/topomgr/job.hpp" in found
    return found


def test_command_loads_the_library_beside_it(prefix):
    assert "torus" in run(prefix / "bin/topomgr", "info", "--machine", "torus:8")
    assert f"=> {prefix}/" in run("ldd", prefix / "bin/topomgr")


def test_cmake_package(prefix, tmp_path):
    (tmp_path / "user.cpp").write_text(PROGRAM)
    (tmp_path / "CMakeLists.txt").write_text(PROJECT)
    run("cmake", "-G", "Ninja", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=tmp_path)
    run("cmake", "--build", "build", cwd=tmp_path)
    assert run(tmp_path / "build/user") == "3 hops\n"


def test_pkg_config(library, tmp_path):
    (tmp_path / "user.cpp").write_text(PROGRAM)
    env = {"PKG_CONFIG_PATH": str(library.parent / "pkgconfig")}
    flags = run("pkg-config", "--cflags", "--libs", "topomgr", env=env).split()
    run(COMPILER, "-std=c++20", "user.cpp", *flags, "-o", "user", cwd=tmp_path)
    assert run(tmp_path / "user") == "3 hops\n"


def test_each_header_compiles_alone(prefix, headers, tmp_path):
    strict = ["-std=c++20", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only"]
    sources = [tmp_path / f"{number}-{header.stem}.cpp" for number, header in enumerate(headers)]
    for source, header in zip(sources, headers):
        source.write_text(f'#include "{header}"\n')
    run(COMPILER, *strict, f"-I{prefix}/include", *sources)


def test_headers_include_only_each_other_and_the_standard_library(headers):
    for header in headers:
        for included in re.findall(r"#\s*include\s*(\S+)", header.read_text()):
            assert re.fullmatch(r'<[a-z_]+>|"topomgr/(io/)?\w+\.hpp"', included), header


def test_only_names_in_public_headers_are_exported(prefix, library, headers):
    public = set(re.findall(r"\w+", " ".join(header.read_text() for header in headers)))
    symbols = run("nm", "--dynamic", "--demangle", "--defined-only", "-j", library).splitlines()
    assert any(symbol.startswith("topomgr::make_allocation") for symbol in symbols)
    c_header = (prefix / "include/topomgr/distances/distances.h").read_text()
    c_functions = set(re.findall(r"^\w.* (topomgr_\w+)\(.*\);$", c_header, re.MULTILINE))
    assert c_functions <= set(symbols)
    for symbol in set(symbols) - c_functions:
        name = re.match(r"((typeinfo|typeinfo name|vtable) for )?topomgr::(\w+)", symbol)
        assert name and name[3] in public, symbol
