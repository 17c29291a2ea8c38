"""Real Open MPI, on pretend hosts, launches the files that `map` writes."""

import os
import re
import shutil
import subprocess

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("mpirun"), reason="needs Open MPI")

HOSTS = ["nid10611", "nid12937", "nid04943", "nid09000"]
# Four slots on each host. Cores are numbered in another order than their CPUs.
SHAPE = "pack:2 [numa] core:2 pu:1(indexes=0,2,1,3)"


# The pins force a mapping that moves ranks between cores and is not its own inverse.
@pytest.fixture(params=[[], ["--pin", "0=5,5=14"]], ids=["free", "pinned"])
def mapped(topomgr, data, request):
    """mapped(FORMAT) writes that file, and gives the slot of each rank."""
    job = ["--machine", "gemini:25x16x24", "--hosts", ",".join(HOSTS), "--ppn", 4]
    job += ["--coordinates", data / "corpus/cray-torus/titan-xk7-nid-cname-xyz.map"]
    job += ["--graph", data / "bench/data/lammps-16-prof", *request.param]

    def write(file_format):
        topomgr("map", *job, "--format", file_format, "-o", file_format)
        slots = [int(word) for word in topomgr("map", *job).stdout.split()]
        assert sorted(slots) == list(range(16)) != slots
        return slots

    return write


@pytest.fixture
def mpirun(testbed, tmp_path):
    """Gives the host of each rank, and all that was printed."""

    def launch(*options):
        report = ["sh", "-c", 'echo "rank $OMPI_COMM_WORLD_RANK on $(hostname)"']
        done = subprocess.run(
            [testbed / "fake-hosts-mpirun", "-np", "16", *options, *report],
            cwd=tmp_path,
            env=os.environ | {"FAKE_SHAPE": SHAPE},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=240,
        )
        assert done.returncode == 0, done.stderr
        hosts = dict(re.findall(r"rank (\d+) on (\S+)", done.stdout))
        return [hosts[str(rank)] for rank in range(16)], done.stdout

    return launch


def test_hostfile(mapped, mpirun):
    slots = mapped("hostfile")
    hosts, _ = mpirun("--hostfile", "hostfile", "--map-by", "seq", "--bind-to", "none")
    assert hosts == [HOSTS[slot // 4] for slot in slots]


def test_rankfile(mapped, mpirun):
    slots = mapped("rankfile")
    hosts, printed = mpirun("--rankfile", "rankfile", "--display-map")
    assert hosts == [HOSTS[slot // 4] for slot in slots]
    # Open MPI draws a binding as [./B][./.], with the cores in logical order.
    drawn = dict(re.findall(r"Process rank: (\d+) Bound: .*:(\S+)", printed))
    cores = [re.sub(r"[^.B]", "", drawn[str(rank)]) for rank in range(16)]
    assert cores == [("B...", ".B..", "..B.", "...B")[slot % 4] for slot in slots]
