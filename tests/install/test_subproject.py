"""A project that takes topomgr in through FetchContent. tests/install/rebuilds also builds it."""

import json
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def test_the_parent_keeps_its_own_settings_tests_and_install(cache, tmp_path):
    def run(*words):
        return subprocess.check_output(words, cwd=tmp_path, text=True)

    settings = {
        "LANGUAGE": "CXX",
        "COMPONENT": "topomgr",
        "SOURCE": "map_job.cpp",
        "REPOSITORY": "unused",
        "FETCHCONTENT_SOURCE_DIR_TOPOMGR": ROOT,
        "CMAKE_EXPORT_COMPILE_COMMANDS": "ON",
        # These two only save time.
        "CMAKE_DISABLE_FIND_PACKAGE_MPI": "ON",
        "CMAKE_Fortran_COMPILER": "",
        # The parent's use of Python does not ask for our package.
        "Python_EXECUTABLE": "/no/such/python",
    }
    run(
        "cmake",
        "-GNinja",
        ROOT / "tests/install/user",
        *(f"-D{k}={v}" for k, v in settings.items()),
    )

    assert "CMAKE_BUILD_TYPE:STRING=\n" in (tmp_path / "CMakeCache.txt").read_text()
    assert [*tmp_path.rglob("CPack*"), *tmp_path.rglob("CTestTestfile.cmake")] == []
    assert "topomgr-build/cmake_install" not in (tmp_path / "cmake_install.cmake").read_text()
    steps = run("ninja", "-t", "commands", "all")
    assert "libtopomgr.so" in steps and "topomgr-cli" not in steps
    commands = json.loads((tmp_path / "compile_commands.json").read_text())
    (own,) = (entry["command"] for entry in commands if entry["file"].endswith("user/map_job.cpp"))
    assert [flag for flag in own.split() if flag.startswith(("-W", "-f", "-O", "-D"))] == []

    run("cmake", "-DTOPOMGR_INSTALL=ON", ".")
    assert "topomgr-build/cmake_install" in (tmp_path / "cmake_install.cmake").read_text()
