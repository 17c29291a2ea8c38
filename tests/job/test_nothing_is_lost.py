"""What one command writes means the same to the next."""

import json
import random
import subprocess

import pytest

JOB = "--machine", "torus:4", "--hosts", "0,2", "--ppn", 2
LAYOUT = "--node-layout", "pack:2 [numa] l3:2 core:2 pu:1"


def test_a_saved_job_keeps_its_layouts_and_binding(topomgr):
    job = *JOB, *LAYOUT, "--cores-per-rank", 2
    topomgr("save", *job, "-o", "saved")
    ranks = topomgr.json("ranks", "--machine", "saved")
    assert [rank["cpus"] for rank in ranks] == [[0, 1], [4, 5]] * 2
    assert ranks == topomgr.json("ranks", *job)
    other = topomgr.json("ranks", "--machine", "saved", "--binding", "packed")
    assert [rank["cpus"] for rank in other] == [[0], [1]] * 2


def test_a_saved_job_keeps_what_slurm_gave_each_task(topomgr):
    grant = {"SLURM_CPUS_PER_TASK": "4", "SLURM_GPUS_PER_TASK": "1"}
    topomgr("save", *JOB, "--node-layout", "xk7", "-o", "saved", env=grant)
    ranks = topomgr.json("ranks", "--machine", "saved")
    assert {(len(rank["cores"]), len(rank["gpus"])) for rank in ranks} == {(4, 1)}


def test_a_saved_job_lacks_the_cpus_that_it_may_not_use(topomgr, tmp_path):
    words = ["lstopo-no-graphics", "-i", "[numa] core:4 pu:1", "--of", "xml"]
    text = subprocess.check_output(words, text=True)
    (tmp_path / "node.xml").write_text(
        text.replace('allowed_cpuset="0x0000000f"', 'allowed_cpuset="0x0000000c"')
    )
    topomgr("save", *JOB, "--node-layout", "node.xml", "-o", "saved")
    (tmp_path / "node.xml").unlink()
    assert [rank["cpus"] for rank in topomgr.json("ranks", "--machine", "saved")] == [[2], [3]] * 2


def test_a_rank_that_is_not_bound_is_on_no_core(topomgr):
    job = "--hosts", "a,b", *LAYOUT, "--cores-per-rank", "all"
    rank, _ = topomgr.json("ranks", *job)
    assert (rank["package"], rank["die"], rank["numa"], len(rank["cpus"])) == (None, None, None, 8)
    assert "core" not in [step["kind"] for step in topomgr.json("path", 0, 1, *job)["steps"]]


@pytest.mark.parametrize("full", ["stdout", "stderr"])
@pytest.mark.parametrize("words", [["map", "--pattern", "ring:4"], ["select", "--nodes", "1"]])
def test_a_command_that_fails_leaves_the_old_file(topomgr, tmp_path, words, full):
    (tmp_path / "out").write_text("old")
    words = [topomgr.program, *words, *map(str, JOB), "-o", "out"] + ["--json"] * (full == "stdout")
    with open("/dev/full", "w") as device:
        assert subprocess.run(words, cwd=tmp_path, **{full: device}).returncode == 1
    assert (tmp_path / "out").read_text() == "old"


@pytest.fixture
def placed(topomgr):
    """Options under which the file "app" holds the placement 3, 0, 1, 2."""
    job = *JOB, *LAYOUT, "--cores-per-rank", 2
    topomgr("map", *job, "--pattern", "ring:4", "--pin", "0=3,1=0,2=1,3=2", "-o", "app")
    return job


def test_slots_open_in_the_job_that_they_record(topomgr, placed):
    expected = [("2", [4, 5]), ("0", [0, 1]), ("0", [4, 5]), ("2", [0, 1])]
    topomgr("save", *placed, "-o", "saved")
    for job in placed, ("--machine", "saved"), ("--machine", "mesh:8", *placed[2:]):
        ranks = topomgr.json("ranks", *job, "--mapping", "app")
        assert [(rank["host"], rank["cpus"]) for rank in ranks] == expected


@pytest.mark.parametrize(
    "change, cause",
    [
        (("--ppn", 4), "app:2: this placement is for another job: it has slots: 4 on 2 nodes"),
        (("--hosts", "2,0"), "Give the same hosts"),
        (("--node-layout", "pack:1 core:8 pu:1"), "it has node: 2 packages, 2 dies, 8 cores"),
        (("--cores-per-rank", ""), "options: --cores-per-rank 2, and this job has none"),
        (("--binding", "packed"), "Give the same options"),
    ],
)
def test_slots_are_refused_in_another_job(topomgr, placed, change, cause):
    job = dict(zip(placed[::2], placed[1::2])) | dict([change])
    words = [word for option in job.items() for word in option]
    assert cause in topomgr("ranks", *words, "--mapping", "app", status=1).stderr


def test_slots_are_bare_numbers_for_a_script_that_asks(topomgr):
    words = "map", *JOB, "--pattern", "ring:2", "--pin", "0=3,1=0"
    topomgr(*words, "--format", "slots", "-o", "app")
    assert topomgr(*words).stdout == (topomgr.folder / "app").read_text() == "3\n0\n"


@pytest.mark.parametrize("name", ["hostfile", "rankfile", "cray", "lammps"])
def test_a_file_that_cannot_hold_the_binding_gets_one_that_can(topomgr, name):
    job = *JOB, *LAYOUT, "--threads-per-rank", 2
    words = "map", *job, "--pattern", "ring:4", "--pin", "0=1,1=0,2=2,3=3", "--format", name
    assert "cannot hold --threads-per-rank 2" in topomgr(*words, status=2).stderr
    advice = topomgr(*words, "-o", "app").stderr
    assert "topomgr bind --mapping app.slots --threads-per-rank 2 -- " in advice
    bind = "bind", *job, "--mapping", "app.slots", "--rank", 0, "--variables-only"
    assert topomgr(*bind, "--", "printenv", "TOPOMGR_BOUND_CPUS").stdout == "4-5\n"


def test_a_step_that_a_host_file_laid_out_has_the_jobs_slots(topomgr, tmp_path):
    job = {"SLURM_JOB_NODELIST": "n[1-2]", "SLURM_TASKS_PER_NODE": "2(x2)"}
    job["TOPOMGR_SYSTEM_ROOT"] = str(tmp_path)
    for name in "slots", "hostfile":
        topomgr(
            "map",
            "--pattern",
            "ring:4",
            "--pin",
            "0=2,1=0,2=3,3=1",
            *(["--format", name] * (name != "slots")),
            "-o",
            name,
            env=job,
        )
    job |= {
        "SLURM_STEP_NUM_TASKS": "4",
        "SLURM_DISTRIBUTION": "arbitrary",
        "SLURM_HOSTFILE": "hostfile",
    }
    for words in [], ["--mapping", "slots"]:
        assert [rank["host"] for rank in topomgr.json("ranks", *words, env=job)] == ["n2", "n1"] * 2


@pytest.mark.parametrize("seed", range(12))
def test_what_is_written_reads_back_or_is_refused(topomgr, tmp_path, seed):
    pick = random.Random(seed)
    names = pick.sample(["a:4", "host", "total", "7", "0", "n1", "n01", "slots", "u@b", "rank"], 3)
    hosts = [{"name": name, "switch": "s"} for name in names]
    machine = {"format": "topomgr-machine", "version": 1, "switches": ["s"], "hosts": hosts}
    (tmp_path / "machine").write_text(json.dumps(machine))
    job = "--machine", "machine", "--ppn", 2
    slots = pick.sample(range(6), 6)
    pins = ",".join(f"{task}={slot}" for task, slot in enumerate(slots))
    is_odd = bool({"a:4", "u@b"} & set(names))

    def hosts_of(*words):
        return [rank["host"] for rank in topomgr.json("ranks", *words)]

    for name in "slots", "hostfile", "rankfile", "cray", "lammps":
        refused = is_odd and name.endswith("file")
        topomgr(
            "map",
            *job,
            "--stencil",
            6,
            "--pin",
            pins,
            "--format",
            name,
            "-o",
            "out",
            status=int(refused),
        )
        assert refused or hosts_of(*job, "--mapping", "out") == [names[slot // 2] for slot in slots]
    topomgr("save", *job, "-o", "saved")
    assert hosts_of("--machine", "saved") == [name for name in names for _ in range(2)]
    for name, option in ("hostlist", "--hosts"), ("hostfile", "--allocation"):
        topomgr("select", *job, "--nodes", 3, "--format", name, "-o", "out", status=int(is_odd))
        if not is_odd:
            value = (tmp_path / "out").read_text().strip() if name == "hostlist" else "out"
            assert hosts_of("--machine", "machine", option, value) == names
