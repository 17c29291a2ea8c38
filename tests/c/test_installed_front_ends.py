"""The C, Fortran, MPI and Charm++ front ends, built against an install that has been moved."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROJECT = f"""
cmake_minimum_required(VERSION 3.16)
project(user C CXX)
find_package(topomgr REQUIRED COMPONENTS mpi charm)
add_executable(in-c {ROOT}/examples/halo_reorder/halo_reorder.c)
target_link_libraries(in-c PRIVATE topomgr::mpi MPI::MPI_C)
add_executable(in-cxx {ROOT}/examples/runtime_start_up/runtime_start_up.cpp)
target_link_libraries(in-cxx PRIVATE topomgr::mpi)
add_executable(charm {ROOT}/examples/charm_block_mapper/charm_block_mapper.cpp)
target_link_libraries(charm PRIVATE topomgr::charm)
"""


@pytest.fixture(scope="module")
def prefix(build_dir, tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    subprocess.run(["cmake", "--install", build_dir, "--prefix", folder / "first"], check=True)
    return (folder / "first").rename(folder / "moved")


def require(prefix, package):
    found = list(prefix.glob(f"**/{package}.pc"))
    return found[0] if found else pytest.skip(f"built without {package}")


@pytest.mark.parametrize(
    "compiler, source, packages, runs",
    [
        ("cc -std=c99", "tests/c/c_interface_test.c", "topomgr-c", True),
        (
            "c++ -std=c++11",
            "examples/charm_block_mapper/charm_block_mapper.cpp",
            "topomgr-charm",
            True,
        ),
        ("gfortran", "tests/fortran/module_test.f90", "topomgr-fortran", True),
        ("mpicc", "tests/mpi/charm-live.c", "topomgr-mpi topomgr-charm", False),
        (
            "mpifort",
            "examples/fortran_caller/fortran_caller.f90",
            "topomgr-fortran topomgr-mpi",
            False,
        ),
        ("mpifort -DBINDING=3", "tests/mpi/probe.F90", "topomgr-reorder", False),
    ],
)
def test_pkg_config(prefix, tmp_path, compiler, source, packages, runs):
    folder = [require(prefix, package) for package in packages.split()][0].parent
    if not shutil.which(compiler.split()[0]):
        pytest.skip(f"no {compiler}")
    env = os.environ | {"PKG_CONFIG_PATH": str(folder)}
    flags = subprocess.check_output(
        ["pkg-config", "--cflags", "--libs", *packages.split()], env=env, text=True
    )
    subprocess.run(
        [*compiler.split(), ROOT / source, *flags.split(), "-o", "user"], cwd=tmp_path, check=True
    )
    libraries = subprocess.check_output(["ldd", tmp_path / "user"], text=True)
    assert f"lib{packages.split()[0]}.so" in libraries and "not found" not in libraries
    if runs:
        assert "libmpi" not in libraries
        subprocess.run([tmp_path / "user"], env={"TOPOMGR_MACHINE": "torus:4x4x4"}, check=True)


def test_cmake_components(prefix, tmp_path):
    require(prefix, "topomgr-mpi")
    (tmp_path / "CMakeLists.txt").write_text(PROJECT)
    subprocess.run(
        ["cmake", "-GNinja", "-Bbuild", f"-DCMAKE_PREFIX_PATH={prefix}"], cwd=tmp_path, check=True
    )
    subprocess.run(["cmake", "--build", "build", "-j1"], cwd=tmp_path, check=True)
    output = subprocess.check_output(
        [tmp_path / "build/charm"], env={"TOPOMGR_MACHINE": "torus:4x4x4"}
    )
    assert b"3072 hops" in output
