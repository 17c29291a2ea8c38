"""Without traffic, topomgr run starts what the launcher alone would: real Slurm, and mpirun."""

import os
import shlex
import shutil
import subprocess

import pytest

SHOW = [
    "sh",
    "-c",
    "echo ${OMPI_COMM_WORLD_RANK:-${PMI_RANK:-$SLURM_PROCID}} $(hostname) "
    "$(env -u OMP_NUM_THREADS nproc) $(nproc)",
]
SLURM_JOBS = {
    "threads": "-N2 -n2 -c2",
    "cyclic": "-N2 -n4 -m cyclic",
    "plane": "-N3 -n6 -m plane=2",
    "uneven": "-N3 -n5",
}

pytestmark = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two CPUs")


def rows(text):
    """Each rank's number, host, CPUs and threads."""
    return sorted(line.split() for line in text.splitlines())


@pytest.mark.skipif(os.geteuid() != 0 or not shutil.which("sinfo"), reason="needs Slurm and root")
def test_beside_srun(topomgr, testbed, tmp_path):
    show, run = shlex.join(SHOW), f"{shlex.quote(topomgr.program)} run"
    script = "set -e\n"
    for name, job in SLURM_JOBS.items():
        tasks = job.split()[1][2:]
        (tmp_path / name).write_text(
            f"srun {job} --cpu-bind=cores {show} >{name}.srun\n"
            f"{run} -- {show} >{name}.plain\n"
            f"{run} --pattern ring:{tasks} -- {show} >{name}.mapped\n"
            f"{run[:-4]} ranks >{name}.ranks\n"
        )
        script += f"salloc {job} bash -e {name}\n"
    (tmp_path / "both").write_text(f"{run} -- {show} >both.plain\n{run[:-4]} ranks >both.ranks\n")
    script += "salloc -N1 -n1 -c2 : -N2 -n4 bash -e both\n"
    (tmp_path / "jobs").write_text(script)
    clean = {name: value for name, value in os.environ.items() if not name.startswith("OMP_")}
    words = [testbed / "slurm-cluster", "bash", "jobs"]
    done = subprocess.run(
        words, cwd=tmp_path, env=clean, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stderr

    def seen(name):
        return rows((tmp_path / name).read_text())

    def predicted(name):
        return [row[:2] for row in seen(f"{name}.ranks")[:-1]]

    for name in SLURM_JOBS:
        expected = seen(f"{name}.srun")
        assert seen(f"{name}.plain") == expected, name
        assert predicted(name) == [row[:2] for row in expected], name
        assert sorted(row[1:] for row in seen(f"{name}.mapped")) == sorted(
            row[1:] for row in expected
        ), name
    assert [row[2] for row in seen("both.plain")] == ["2", "1", "1", "1", "1"]
    assert predicted("both") == [row[:2] for row in seen("both.plain")]


@pytest.mark.parametrize(
    "words",
    [
        ["--host", "a:2,b:1"],
        ["--host", "a:2,b:2", "--map-by", "node"],
        ["--host", "a:2", "--bind-to", "none"],
    ],
    ids=["uneven", "cyclic", "unbound"],
)
def test_beside_mpirun(topomgr, testbed, monkeypatch, words):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    mpirun = testbed / "fake-hosts-mpirun"
    alone = subprocess.check_output([mpirun, *words, *SHOW], text=True, timeout=120)
    passed_on = [f"--launcher-arg={word}" for word in words]
    assert (
        rows(topomgr("run", "--launcher", mpirun, *passed_on, "--", *SHOW).stdout)
        == rows(alone)
        != []
    )


def test_ranks_of_48_cores_start_from_a_rankfile(topomgr, testbed, tmp_path):
    if b"Open MPI" not in subprocess.check_output(
        [os.environ.get("MPIRUN", "mpirun"), "--version"]
    ):
        pytest.skip("rankfiles are Open MPI's")
    shape = "pack:2 core:96 pu:1"
    job = "--hosts", "a", "--ppn", 4, "--node-layout", shape, "--cores-per-rank", 48
    topomgr("map", *job, "--pattern", "ring:4", "--format", "rankfile", "-o", "ranks")
    ranges = ["0-47", "48-95", "96-143", "144-191"]
    assert [row[-1] for row in rows((tmp_path / "ranks").read_text())] == [
        f"slot={cores}" for cores in ranges
    ]
    words = ["--host", "a:4", "-n", "4", "--rankfile", "ranks", "hostname"]
    done = subprocess.run(
        [testbed / "fake-hosts-mpirun", *words],
        cwd=tmp_path,
        env=os.environ | {"FAKE_SHAPE": shape},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.stdout.split() == ["a"] * 4, done.stderr
