"""topomgr run, through stand-in launchers and a private Slurm."""

import json
import os
import shlex
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

JOB = ["--machine", "switch:", "--hosts", "a,b", "--ppn", "2"]
LAYOUT = ["--node-layout", "core:4 pu:1"]
OPEN_MPI_4 = "mpirun (Open MPI) 4.1.4"
WHERE = [
    "sh",
    "-c",
    "echo ${OMPI_COMM_WORLD_RANK:-$SLURM_PROCID} $(hostname) "
    "$(awk '/Cpus_allowed_list/ {print $2}' /proc/self/status)",
]


@pytest.fixture
def stand_in(tmp_path):
    def write(body="", version=OPEN_MPI_4):
        file = tmp_path / "launcher"
        file.write_text(f'#!/bin/sh\n[ "$1" != --version ] || exec echo "{version}"\n{body}\n')
        file.chmod(0o755)
        return ["--launcher", str(file), "--launch-dir", str(tmp_path)]

    return write


def test_the_programs_words_arrive_untouched(topomgr, stand_in):
    program = ["app", "--help", "[a,b]", "", "--", "it's $HOME; `x`", "--json", "-n", "2"]
    words = ["run", *JOB, *stand_in("printf '%s\\n' \"$@\"")]
    assert topomgr(*words, "--", *program).stdout.splitlines()[-len(program) :] == program
    assert (
        shlex.split(topomgr(*words, "--dry-run", "--", *program).stdout)[-len(program) :] == program
    )
    topomgr(*words, status=2)
    topomgr(*words, "--", status=2)


@pytest.mark.parametrize(
    "version, option",
    [
        (OPEN_MPI_4, "--rankfile "),
        ("mpirun (Open MPI) 5.0.11", "--hostfile "),
        ("Intel(R) MPI Library for Linux* OS, Version 2021.14", " -machinefile "),
    ],
)
def test_a_dry_run_speaks_the_launchers_language(topomgr, stand_in, tmp_path, version, option):
    done = topomgr(
        "run",
        *JOB,
        *LAYOUT,
        *stand_in("touch started", version),
        "--launcher-arg=-q",
        "--dry-run",
        "--",
        "app",
    )
    assert " -q -n 4 " in done.stdout and not (tmp_path / "started").exists()
    assert len(Path(done.stdout.split(option)[1].split()[0]).read_text().splitlines()) == 4


@pytest.mark.parametrize(
    "hosts, variables, lines, rank_map",
    [
        ("b,b,a", {}, "b:2 a:1", None),
        ("b,a,b", {}, "b:2 a:1", "0,1,0"),
        ("n10,n10,n9", {"SLURM_JOB_ID": "1"}, "n9:1 n10:2", "1,1,0"),
    ],
)
def test_hydra_hears_of_each_host_once(topomgr, stand_in, hosts, variables, lines, rank_map):
    words = ["run", "--machine", "switch:", "--hosts", hosts, *stand_in(version="HYDRA build")]
    command = topomgr.json(*words, "--dry-run", "--", "app", env=variables)["command"]
    value_of = dict(zip(command, command[1:]))
    assert Path(value_of["-f"]).read_text().split() == lines.split()
    assert value_of.get("-rankmap") == rank_map


def test_the_printed_command_is_plain_text_that_a_shell_runs(topomgr, stand_in):
    program = ["app", "\x1b[2J\u009b", "two\nlines"]
    launcher = stand_in("printf '%s\\0' \"$@\"")
    line = topomgr("run", *JOB, *launcher, "--dry-run", "--", *program).stdout
    assert "\x1b" not in line and "\u009b" not in line
    assert subprocess.check_output(line, shell=True, text=True).split("\0")[-4:-1] == program


@pytest.mark.parametrize(
    "words, message",
    [
        (["--hosts", "a::4", "--", "app"], "would not take 'a::4' for a host's name"),
        (["--hosts", "root@a", "--", "app"], "would not take 'root@a'"),
        (["--hosts", "+n0", "--", "app"], "would not take '+n0'"),
        (["--hosts", "a", "--", "--wdir", "/", "app"], "'--wdir' for an option"),
        (["--graph", "absent", "--record", "launcher", "--", "app"], "cannot write it"),
    ],
)
def test_what_a_launcher_would_misread_is_refused(topomgr, stand_in, tmp_path, words, message):
    assert message in topomgr("run", *stand_in("touch started"), *words, status=1).stderr
    assert os.listdir(tmp_path) == ["launcher"]


def test_a_launch_that_cannot_work_is_refused_before_the_traffic_is_read(topomgr, stand_in):
    for words in ["--launcher", "./absent"], [*stand_in()[:2], "--launch-dir", "absent"]:
        done = topomgr("run", *JOB, "--graph", "unread", *words, "--", "app", status=1)
        assert words[-2] in done.stderr


def test_open_mpi_5_is_given_no_path_with_a_comma(topomgr, stand_in, tmp_path):
    (tmp_path / "a,b").mkdir()
    words = [*stand_in(version="mpirun (Open MPI) 5.0.11")[:2], "--launch-dir", "a,b"]
    assert "at its comma" in topomgr("run", *JOB, *words, "--", "app", status=1).stderr


def test_options_from_variables_are_spelled_out(topomgr, stand_in):
    """Ranks that Open MPI starts through ssh inherit no variables."""
    variables = {"TOPOMGR_THREADS_PER_RANK": "1", "TOPOMGR_PPN": "1"}
    words = ["run", "--hosts", "a", *stand_in()]
    command = topomgr.json(*words, "--dry-run", "--", "app", env=variables)["command"]
    value_of = dict(zip(command, command[1:]))
    assert (value_of["--threads-per-rank"], value_of["--ppn"]) == ("1", "")


def test_a_switch_that_is_off_stays_off_and_cpu_0_counts(topomgr, stand_in):
    def command(*words, **variables):
        words = ["run", *JOB, *LAYOUT, *stand_in(), *words, "--dry-run", "--", "app"]
        return topomgr.json(*words, env=variables)["command"]

    assert "bind" not in command(TOPOMGR_PERFORMANCE_CORES="false")
    assert "--share-cores" not in command("--threads-per-rank", 1, TOPOMGR_SHARE_CORES="no")
    assert "--reserve-cpus 0" in " ".join(command("--reserve-cpus", 0, "--threads-per-rank", 1))


@pytest.mark.parametrize(
    "text", ["1\n0\n", "rank 0=a slot=3\nrank 1=a slot=2\n"], ids=["one core", "other cores"]
)
def test_ranks_are_told_their_own_slots_or_cores(topomgr, stand_in, tmp_path, text):
    (tmp_path / "turned").write_text(text)
    job = "--hosts", "a", "--ppn", 2, "--node-layout", "core:4 pu:2", "--binding", "thread"
    words = "run", *job, "--mapping", "turned", *stand_in(), "--dry-run", "--", "app"
    command = topomgr.json(*words)["command"]
    assert Path(command[command.index("--mapping") + 1]).read_text() == text


@pytest.mark.parametrize(
    "words", [["--tasks", 3], ["--pin", "0=3"], ["--stencil", 4, "--graph-format", "edges"]]
)
def test_an_option_that_would_do_nothing_is_bad_usage(topomgr, stand_in, words):
    refusal = topomgr("run", *JOB, *stand_in(), *words, "--dry-run", "--", "app", status=2)
    assert "--graph" in refusal.stderr


def test_gpus_are_left_to_each_rank(topomgr, stand_in):
    command = topomgr(
        "run", *JOB, *stand_in(), "--gpus-per-rank", 1, "--dry-run", "--", "app"
    ).stdout
    assert "--map-by seq --bind-to none" in command
    assert command.endswith(" bind --allowed-only --gpus-per-rank 1 -- app\n")


def test_the_exit_status_is_the_launchers(topomgr, stand_in, tmp_path):
    topomgr("run", *JOB, *stand_in("exit 37"), "--", "app", status=37)
    topomgr("run", *JOB, *stand_in("kill -TERM $$"), "--", "app", status=-signal.SIGTERM)
    assert not list(tmp_path.glob(".topomgr-*"))
    assert (
        "is not that of srun"
        in topomgr("run", *JOB, *stand_in(version="other 1"), "--", "app", status=1).stderr
    )
    assert "raise --ppn" in topomgr("run", *JOB, *stand_in(), "-n", 5, "--", "app", status=1).stderr


@pytest.mark.parametrize("name", ["TERM", "USR1"])
def test_signals_reach_the_launcher(topomgr, stand_in, tmp_path, name):
    launcher = stand_in(
        f"trap 'exit 9' {name}; echo ready; for i in $(seq 600); do sleep 0.1; done"
    )
    command = [topomgr.program, "run", *JOB, *launcher, "--stencil", "2x2", "--", "app"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline() == "ready\n"
        process.send_signal(signal.Signals[f"SIG{name}"])
        assert process.wait() == 9
    assert not list(tmp_path.glob(".topomgr-*"))


@pytest.mark.skipif(os.geteuid() != 0 or not shutil.which("sinfo"), reason="needs Slurm and root")
def test_inside_a_real_allocation(topomgr, testbed, tmp_path):
    """Four nodes of two cores; one placement is the mapper's, and one turns the cores round."""
    (tmp_path / "turned").write_text("7\n0\n3\n5\n2\n1\n4\n6\n")
    where, program = shlex.join(WHERE), shlex.quote(topomgr.program)
    (tmp_path / "job").write_text(
        f"""set -e
{program} info --json >info
{program} map --stencil 4x2,weights=100x1 -o mapped
{program} path --json n01 n08 >path
scontrol show topology >shown
for launcher in srun mpirun; do
    {program} run --launcher $launcher --stencil 4x2,weights=100x1 -- {where} >mapped.$launcher
    {program} run --launcher $launcher --mapping turned -- {where} >turned.$launcher
done
{program} run -- sh -c 'exit 5' || echo $? >status
"""
    )
    open_mpi = [
        "OMPI_ALLOW_RUN_AS_ROOT=1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
        "OMPI_MCA_opal_if_do_not_resolve=1",
    ]
    done = subprocess.run(
        [
            testbed / "slurm-cluster",
            "salloc",
            "-w",
            "n[01,02,03,08]",
            "-n",
            "8",
            "env",
            *open_mpi,
            "bash",
            "job",
        ],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr

    info = json.loads((tmp_path / "info").read_text())
    assert (info["hostlist"], info["ranks"], info["routers"], info["dims"]) == (
        "n[01-03,08]",
        8,
        7,
        [2, 2, 2],
    )
    assert json.loads((tmp_path / "path").read_text())["hops"] == 6
    assert topomgr.json("path", "--machine", "shown", "n01", "n03")["hops"] == 4
    assert (tmp_path / "status").read_text() == "5\n"
    cores = subprocess.check_output(["hwloc-calc", "-N", "core", "all"], text=True)
    cpus = [
        set(
            subprocess.check_output(["hwloc-calc", "--po", "-I", "pu", f"core:{core}"], text=True)
            .strip()
            .split(",")
        )
        for core in range(min(2, int(cores)))
    ]
    for placement in ("mapped", "turned"):
        slots = [int(slot) for slot in (tmp_path / placement).read_text().split()[-8:]]
        for launcher in ("srun", "mpirun"):
            seen = sorted(
                line.split()
                for line in (tmp_path / f"{placement}.{launcher}").read_text().splitlines()
            )
            assert [row[1] for row in seen] == [
                ["n01", "n02", "n03", "n08"][slot // 2] for slot in slots
            ]
            assert [set(row[2].replace("-", ",").split(",")) for row in seen] == [
                cpus[slot % 2] for slot in slots
            ]


def test_the_jobs_gpus_and_cpus_for_each_task_reach_bind(topomgr, tmp_path):
    job = {"SLURM_JOB_ID": "7", "SLURM_JOB_NODELIST": "n[1-2]", "SLURM_TASKS_PER_NODE": "2(x2)"}
    job |= {
        "SLURM_GPUS_PER_TASK": "1",
        "SLURM_CPUS_PER_TASK": "4",
        "TOPOMGR_SYSTEM_ROOT": str(tmp_path),
    }
    with_gpu = topomgr.json("run", "--node-layout", "xk7", "--dry-run", "--", "app", env=job)
    assert with_gpu["command"][:4] == ["srun", "--gpu-bind=none", topomgr.program, "bind"]
    # Where topomgr sees none, Slurm's own binding stands.
    launch = topomgr.json("run", *LAYOUT, "--dry-run", "--", "app", env=job)
    assert launch["command"] == ["srun", topomgr.program, "bind", *LAYOUT, "--", "app"]
    assert launch["environment"] == {"SRUN_CPUS_PER_TASK": "4"}


def test_fewer_tasks_than_slots_use_every_node_as_srun_would(topomgr, tmp_path):
    job = {"SLURM_JOB_ID": "7", "SLURM_JOB_NODELIST": "n[1-3]", "SLURM_TASKS_PER_NODE": "4(x3)"}
    words = "run", "--pattern", "ring:4", "--launch-dir", tmp_path, "--dry-run", "--", "app"
    launch = topomgr.json(*words, env=job | {"TOPOMGR_SYSTEM_ROOT": str(tmp_path)})
    assert sorted(Path(launch["environment"]["SLURM_HOSTFILE"]).read_text().split()) == [
        "n1",
        "n1",
        "n2",
        "n3",
    ]


def test_open_mpi_5_hears_no_option_twice(topomgr, stand_in):
    words = "run", *JOB, *LAYOUT, *stand_in(version="mpirun (Open MPI) 5.0.11"), "--dry-run"
    command = topomgr(*words, "--launcher-arg=--bind-to=none", "--", "app").stdout
    assert command.count("--bind-to") == 1 and "--cores-per-rank" not in command
    assert (
        "leave out --map-by"
        in topomgr(*words, "--launcher-arg=--map-by=node", "--", "app", status=1).stderr
    )
