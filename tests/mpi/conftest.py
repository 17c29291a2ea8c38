"""A real MPI on pretend hosts: the one whose mpirun is first on the PATH."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

# Only a hang lasts this long. With two cores at a load of 20, a launch takes up to 20 s.
HANG_SECONDS = 120


@pytest.fixture(scope="session")
def is_open_mpi():
    return "HYDRA" not in subprocess.check_output(["mpirun", "--version"], text=True)


@pytest.fixture
def system_mpi():
    """For tests that run one of Debian's MPI programs."""
    if os.path.dirname(shutil.which("mpirun")) not in ("/usr/bin", "/bin"):
        pytest.skip("Debian's mpi4py and LAMMPS are built for Debian's MPI")


@pytest.fixture
def launch(testbed, tmp_path, is_open_mpi):
    def run(hosts, *words, env=None, script="fake-hosts-mpirun", shape=None, fails=False):
        """Starts a rank on each of `hosts`, a string such as "a b a". Only the ranks get `env`."""
        names = hosts.split()
        command = [testbed / script, "-np", len(names)]
        if is_open_mpi:
            (tmp_path / "hosts").write_text("\n".join(names) + "\n")
            command += ["--hostfile", "hosts", "--map-by", "seq"]
        else:
            # In a host file, Hydra would take each return to a host for another node.
            nodes = list(dict.fromkeys(names))
            rankmap = ",".join(str(nodes.index(name)) for name in names)
            command += ["-hosts", ",".join(nodes), "-rankmap", rankmap]
        if script == "fake-hosts-mpirun":
            command += ["--bind-to", "none"]
        # No test should find the network of the machine that it runs on.
        settings = {"TOPOMGR_SYSTEM_ROOT": tmp_path} | (env or {})
        command += ["env", *(f"{k}={v}" for k, v in settings.items()), *words]
        outer = {k: v for k, v in os.environ.items() if not k.startswith(("TOPOMGR_", "SLURM_"))}
        done = subprocess.run(
            ["timeout", "--kill-after=5", *map(str, [HANG_SECONDS, *command])],
            stdin=subprocess.DEVNULL,
            cwd=tmp_path,
            env=outer | ({"FAKE_SHAPE": shape} if shape else {}),
            capture_output=True,
            text=True,
        )
        assert done.returncode not in (124, 137), "it hangs"
        assert (done.returncode != 0) == fails, done.stdout + done.stderr
        return done

    return run


@pytest.fixture
def preload(build_dir):
    return {"LD_PRELOAD": (build_dir / "lib/libtopomgr-reorder.so").resolve()}


@pytest.fixture
def recorder(build_dir):
    library = (build_dir / "lib/libtopomgr-record.so").resolve()
    return {"LD_PRELOAD": library, "TOPOMGR_TRAFFIC": "traffic"}


@pytest.fixture
def fortran(tmp_path):
    def build(binding, *flags):
        # conda-forge's wrapper for MPICH records no path to its own libraries.
        mpi_path = f"-Wl,-rpath,{Path(shutil.which('mpifort')).parents[1]}/lib"
        source = [f"-DBINDING={binding}", Path(__file__).parent / "probe.F90"]
        subprocess.run(["mpifort", *source, *flags, mpi_path, "-o", tmp_path / "probe"], check=True)
        return tmp_path / "probe"

    return build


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
