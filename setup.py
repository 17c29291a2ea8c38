"""Builds the extension module with CMake. It needs no MPI.

TOPOMGR_BUILD_DIR names a build folder to use, which spares compiling what is already there.
CMAKE_ARGS adds to the arguments that configure it.
"""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

ROOT = Path(__file__).resolve().parent


def configure(folder: Path) -> None:
    arguments = [
        "-DTOPOMGR_BUILD_PYTHON=ON",
        f"-DPython_EXECUTABLE={sys.executable}",
        "-DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON",
    ]
    try:
        import pybind11

        arguments.append(f"-Dpybind11_DIR={pybind11.get_cmake_dir()}")
    except ImportError:
        pass  # CMake finds the system's copy.
    arguments += shlex.split(os.environ.get("CMAKE_ARGS", ""))
    subprocess.run(["cmake", "-S", str(ROOT), "-B", str(folder), *arguments], check=True)


class BuildWithCMake(build_ext):
    def build_extension(self, extension: Extension) -> None:
        given = os.environ.get("TOPOMGR_BUILD_DIR")
        folder = Path(given or self.build_temp).resolve()
        if not (given and (folder / "CMakeCache.txt").exists()):
            configure(folder)
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", str(min(os.cpu_count() or 1, 16)))
        build = ["cmake", "--build", str(folder), "--target", "topomgr-python", "--parallel", jobs]
        subprocess.run(build, check=True)
        target = Path(self.get_ext_fullpath(extension.name))
        target.parent.mkdir(parents=True, exist_ok=True)
        self.copy_file(str(folder / "python/topomgr" / target.name), str(target))


setup(
    version=".".join(re.findall(r"VERSION_\w+ (\d+)", (ROOT / "topomgr/version.h").read_text())),
    ext_modules=[Extension("topomgr._core", [])],
    cmdclass={"build_ext": BuildWithCMake},
)
