"""topomgr run on pretend hosts, through the first mpirun on the PATH: Open MPI's or MPICH's."""

import subprocess

import pytest

WHERE = [
    "sh",
    "-c",
    "echo ${OMPI_COMM_WORLD_RANK:-$PMI_RANK} $(hostname) $(hwloc-calc -I core $(hwloc-bind --get))",
]


@pytest.fixture
def run(topomgr, testbed):
    def launch(*words, **options):
        return topomgr("run", "--launcher", testbed / "fake-hosts-mpirun", *words, **options)

    return launch


def places(done):
    """Each rank's host and cores."""
    return [line.split()[1:] for line in sorted(done.stdout.splitlines())]


@pytest.mark.parametrize(
    "job, expected",
    [
        (["--hosts", "b,a,a,b"], ["b0", "a0", "a1", "b1"]),
        (["--hosts", "a,b", "--ppn", 2, "--mapping", "turned"], ["b1", "a0", "b0", "a1"]),
        (["--hosts", "b,a,a,b", "--threads-per-rank", 1], ["b0", "a0", "a1", "b1"]),
    ],
    ids=["interleaved", "turned", "through-bind"],
)
def test_every_rank_gets_its_host_and_core(run, tmp_path, job, expected):
    if int(subprocess.check_output(["hwloc-calc", "-N", "core", "all"])) < 2:
        pytest.skip("needs two cores")
    (tmp_path / "turned").write_text("3\n0\n2\n1\n")
    assert ["".join(place) for place in places(run(*job, "--", *WHERE))] == expected


def test_the_launcher_takes_none_of_the_programs_words(run):
    words = ["a b", ":", "-n", "1", "--mca", "stray", "1", "--tune", "absent", "--map-by", "it's"]
    program = ["sh", "-c", 'printf "%s\\n" "$@" $OMPI_MCA_stray', "sh", *words]
    assert run("--hosts", "a", "--", *program).stdout.splitlines() == words


def test_a_first_run_records_the_traffic_for_the_next(run, testbed, tmp_path, needs_mpi):
    job = ["--machine", "switch:", "--hosts", "a,b,a,b", "--hosts-only"]
    record = [*job, "--record", "traffic", "--", "./halo", 4, 1, 1, 10000, 2]
    subprocess.run(["mpicc", testbed / "halo.c", "-o", tmp_path / "halo"], check=True)
    assert "--graph traffic" in run(*record).stderr
    assert "already holds traffic" in run(*record, status=1).stderr
    hosts = [place[0] for place in places(run(*job, "--graph", "traffic", "--", *WHERE))]
    cuts = sum(hosts[rank] != hosts[rank - 1] for rank in range(4))
    assert cuts == 2  # a ring, which the launcher's order cuts 4 times
    larger = run("--hosts", "a,b", "--ppn", 3, "--hosts-only", "--graph", "traffic", "--", "true")
    assert "the traffic has 4 ranks, so only so many start, though the job has 6" in larger.stderr


def test_calibration_is_not_started_for_a_file_that_cannot_be_written(topomgr, run, needs_mpi):
    done = run("--hosts", "a", "--", topomgr.program, "calibrate", "-o", "absent/out", status=1)
    assert "absent/out: cannot write it" in done.stderr
