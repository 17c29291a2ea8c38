"""Start-up through PMIx, under Open MPI's launcher and Slurm's, on pretend hosts."""

import os
import shutil
import subprocess

import pytest

HOSTS = ["n0", "n4", "n1", "n0", "n4", "n0"]
TWO_LEAVES = """SwitchName=l0 Nodes=n[0-3]
SwitchName=l1 Nodes=n[4-7]
SwitchName=top Switches=l[0-1]
"""


@pytest.fixture
def answers(build_dir, tmp_path):
    def run(launcher, program="pmix-answers"):
        """The lines that each rank wrote."""
        folder = tmp_path / program
        folder.mkdir()
        clean = {k: v for k, v in os.environ.items() if not k.startswith(("TOPOMGR_", "SLURM_"))}
        words = ["timeout", "--kill-after=5", "120", *launcher, build_dir / "bin" / program, folder]
        done = subprocess.run(
            words, cwd=tmp_path, env=clean, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return [path.read_text().splitlines() for path in sorted(folder.iterdir())]

    return run


@pytest.fixture
def mpirun(needs_mpi, testbed, tmp_path):
    if "HYDRA" in subprocess.check_output(["mpirun", "--version"], text=True):
        pytest.skip("Hydra offers no PMIx")
    (tmp_path / "hosts").write_text("\n".join(HOSTS) + "\n")
    (tmp_path / "machine").write_text(TWO_LEAVES)
    seq = ["--hostfile", "hosts", "--map-by", "seq", "--bind-to", "none", "-np", str(len(HOSTS))]
    return [testbed / "fake-hosts-mpirun", *seq, "env", "TOPOMGR_MACHINE=machine"]


def test_the_answers_are_those_of_mpi_from_one_segment_for_each_node(answers, mpirun, build_dir):
    ranks = answers(mpirun)
    assert [lines[:-1] for lines in ranks] == answers(mpirun, "pmix-answers-by-mpi")
    assert [line.split()[:2] for line in ranks[0][:-1]] == [
        [host, hops] for host, hops in zip(HOSTS, "042040")
    ]
    segments = [lines[-1] for lines in ranks]
    assert all(segment.endswith("(deleted)") for segment in segments)
    assert len(set(segments)) == len(set(zip(segments, HOSTS))) == 3
    assert b"libmpi" not in subprocess.check_output(["ldd", build_dir / "bin/pmix-answers"])


def test_from_fortran(answers, mpirun, build_dir):
    if not (build_dir / "bin/pmix-hops").exists():
        pytest.skip("built without Fortran")
    assert answers(mpirun, "pmix-hops") == [[hops] for hops in "042040"]


def test_one_ranks_failure_is_every_ranks_error(answers, mpirun):
    script = '[ $PMIX_RANK != 4 ] || export TOPOMGR_MACHINE=torus:8; exec "$@"'
    ranks = answers([*mpirun, "sh", "-c", script, "-"])
    assert ranks == ranks[:1] * len(HOSTS)
    assert ranks[0][0].startswith("rank 4 on 'n4': TOPOMGR_MACHINE is 'torus:8' there")


def test_without_a_launcher(answers):
    assert "no launcher offers PMIx" in answers([])[0][0]


@pytest.mark.skipif(os.geteuid() != 0 or not shutil.which("sinfo"), reason="needs Slurm and root")
def test_under_srun(answers, testbed):
    srun = ["srun", "--mpi=pmix", "-w", "n[01-03,08]", "-N4", "-n8", "-m", "cyclic"]
    ranks = answers([testbed / "slurm-cluster", *srun])
    assert [line.split()[1] for line in ranks[0][:-1]] == list("02460246")
    assert [line.split()[1] for line in ranks[7][:-1]] == list("66606660")
