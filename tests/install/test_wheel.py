"""A wheel made from the source distribution, with the module that this build has compiled."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import main_job

ROOT = Path(__file__).resolve().parents[2]
OFFLINE = ("--no-index", "--no-build-isolation", "--no-cache-dir")


def test_a_wheel_maps_the_job_in_a_virtual_environment(build_dir, cache, tmp_path):
    def python(*words, program=sys.executable, cwd=tmp_path):
        variables = os.environ | {"TOPOMGR_BUILD_DIR": str(build_dir.resolve()), "PYTHONPATH": ""}
        subprocess.run([program, *words], cwd=cwd, env=variables, check=True)

    # setuptools writes into the tree that it packs.
    source = tmp_path / "source"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "build*", "tests"))
    python("-c", "from setuptools import build_meta; build_meta.build_sdist('..')", cwd=source)
    python("-m", "pip", "wheel", *OFFLINE, "--no-deps", *tmp_path.glob("topomgr-*.tar.gz"))

    python("-m", "venv", "--system-site-packages", "--without-pip", "venv")
    in_venv = tmp_path / "venv/bin/python"
    python("-m", "pip", "install", *OFFLINE, *tmp_path.glob("topomgr-*.whl"), program=in_venv)
    main_job.judge(main_job.run(in_venv, ROOT / "tests/install/user/map_job.py"))

    (package,) = tmp_path.glob("venv/lib/*/site-packages/topomgr")
    assert (package / "py.typed").exists() and (package / "_core.pyi").exists()
    (module,) = package.glob("_core.*.so")
    libraries = subprocess.check_output(["ldd", module], text=True)
    assert "libmpi" not in libraries and "libtopomgr" not in libraries
    exported = subprocess.check_output(["nm", "-D", "--defined-only", "-j", module], text=True)
    assert exported.split() == ["PyInit__core"]
