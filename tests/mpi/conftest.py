"""Real Open MPI on pretend hosts."""

import os
import subprocess

import pytest


@pytest.fixture
def launch(testbed, tmp_path):
    def run(hosts, *words, env=None, script="fake-hosts-mpirun", shape=None):
        """Starts a rank on each of `hosts`, a string such as "a b a". Only the ranks get `env`."""
        (tmp_path / "hosts").write_text("\n".join(hosts.split()) + "\n")
        command = [
            testbed / script,
            "--hostfile",
            "hosts",
            "--map-by",
            "seq",
            "-np",
            len(hosts.split()),
        ]
        if script == "fake-hosts-mpirun":
            command += ["--bind-to", "none"]
        # No test should find the network of the machine that it runs on.
        settings = {"TOPOMGR_SYSTEM_ROOT": tmp_path} | (env or {})
        command += ["env", *(f"{k}={v}" for k, v in settings.items()), *words]
        outer = {k: v for k, v in os.environ.items() if not k.startswith(("TOPOMGR_", "SLURM_"))}
        done = subprocess.run(
            ["timeout", "200", *map(str, command)],
            cwd=tmp_path,
            env=outer | ({"FAKE_SHAPE": shape} if shape else {}),
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    return run


@pytest.fixture
def preload(build_dir):
    return {"LD_PRELOAD": (build_dir / "lib/libtopomgr-reorder.so").resolve()}


@pytest.fixture
def program(build_dir):
    return lambda name: (build_dir / "bin" / name).resolve()


@pytest.fixture
def two_leaves(tmp_path):
    """The network that shaped-network builds."""
    path = tmp_path / "two-leaves.conf"
    path.write_text(
        "SwitchName=l0 Nodes=n[0-3]\nSwitchName=l1 Nodes=n[4-7]\nSwitchName=top Switches=l[0-1]\n"
    )
    return {"TOPOMGR_MACHINE": path}
