"""pip installs the package, with the module that this build has compiled already."""

import os
import shutil
import subprocess
import sys


def test_pip_installs_a_package_that_stands_alone(build_dir, testbed, tmp_path):
    root, source, target = testbed.parents[1], tmp_path / "source", tmp_path / "site"
    shutil.copytree(root / "topomgr/python", source / "topomgr/python")
    for name in ("pyproject.toml", "setup.py", "CMakeLists.txt"):
        shutil.copy(root / name, source)
    pip = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-index",
        "--no-build-isolation",
        "--no-deps",
    ]
    environment = os.environ | {
        "TOPOMGR_BUILD_DIR": str(build_dir.resolve()),
        "PYTHONPATH": str(target),
    }
    subprocess.run([*pip, "--target", target, source], env=environment, check=True)

    script = "import topomgr as t; print(t.__file__, t.TopoManager('torus:8', ppn=2).hops(0, 15))"
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert printed.split() == [str(target / "topomgr/__init__.py"), "1"]
    assert (target / "topomgr/py.typed").exists() and (target / "topomgr/_core.pyi").exists()
    (module,) = target.glob("topomgr/_core.*.so")
    libraries = subprocess.check_output(["ldd", module], text=True)
    assert "libmpi" not in libraries and "libtopomgr" not in libraries
