"""What acts on a running process: distances, bind and probe."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hwloc_text import nic, os_device, pci

SHOW = (
    "import json, os; me = dict(os.environ, cpus=sorted(os.sched_getaffinity(0)));"
    "json.dump(me, open('rank' + me.get('OMPI_COMM_WORLD_RANK', ''), 'w'))"
)
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--mca", "oob_tcp_if_include", "lo"]
CPUS = sorted(os.sched_getaffinity(0))
needs_cpus_0_and_1 = pytest.mark.skipif(CPUS[:2] != [0, 1], reason="needs CPUs 0 and 1")


@pytest.fixture(params=["C", "Fortran"])
def print_distances(request, build_dir, tmp_path):
    if request.param == "C":
        return build_dir / "bin/print-distances"
    if not (build_dir / "fortran-modules").is_dir():
        pytest.skip("built without Fortran")
    words = ["gfortran", Path(__file__).with_name("print_distances.f90"), "-o", tmp_path / "print"]
    words += [
        f"-I{build_dir}/fortran-modules",
        f"-L{build_dir}/lib",
        "-ltopomgr-omp",
        "-ltopomgr",
    ]
    subprocess.run([*words, f"-Wl,-rpath,{build_dir}/lib"], check=True)
    return tmp_path / "print"


@needs_cpus_0_and_1
def test_distances(print_distances, on_fake_sysfs, stand_ins):
    def distances(cpu, **env):
        text = on_fake_sysfs("taskset", "-c", cpu, print_distances, MASKS="55 aa", **env)
        ours, openmp = ([int(word) for word in line.split()] for line in text.splitlines())
        assert ours == openmp and ours[:2] + ours[-2:] == [-1, 0, 0, -1]
        return ours[2:-2]

    assert (distances(0), distances(1)) == ([10, 21], [21, 10])
    assert distances(1, NODES="8 250") == [21, 10]
    assert distances(0, BROKEN="1") == [20, 20]
    assert distances(0, CUDA_VISIBLE_DEVICES="1") == [21]
    assert distances(0, GPUS="0x1002 0x10de") == [21, 10]
    assert distances(0, **stand_ins(CUDA="0:81:00.0,0:01:00.0")) == [21, 10]


@needs_cpus_0_and_1
@pytest.mark.parametrize("device, distance", [("0", "10"), ("1", "21"), ("2", "0")])
def test_the_default_device_has_its_own_distance(build_dir, on_fake_sysfs, device, distance):
    words = "taskset", "-c", 0, build_dir / "bin/print-distances"
    assert on_fake_sysfs(*words, DEFAULT="1", OMP_DEFAULT_DEVICE=device).split() == [distance] * 2


@needs_cpus_0_and_1
def test_a_runtime_may_list_its_own_devices(build_dir, on_fake_sysfs):
    program = build_dir / "bin/print-distances"
    addresses = ("00000000:81:00.0", "", "01:00.3", "0000:77:00.0")
    assert (
        on_fake_sysfs("taskset", "-c", 0, program, *addresses).split()[2:6] == "21 20 10 20".split()
    )
    assert subprocess.run([program, "gpu0"]).returncode == 1


@needs_cpus_0_and_1
@pytest.mark.parametrize("placed", [False, True])
def test_under_mpirun_ranks_get_what_was_promised(topomgr, written, tmp_path, placed):
    def half(n):
        return pci(f"0:{2 - n}:00.0", os_device(f"cuda{1 - n}")) + nic(
            f"0:{8 + n}:00.0", f"mlx5_{n}"
        )

    job = [
        "--hosts",
        "a",
        "--node-layout",
        written(half(0), half(1), cores=1),
        "--gpus-per-rank",
        "1",
    ]
    (tmp_path / "app.slots").write_text("1\n0\n")
    job += ["--ppn", "2"] + (["--mapping", "app.slots"] if placed else [])
    bind = [topomgr.program, "bind", *job, "--memory", "none", "--", sys.executable, "-c", SHOW]
    subprocess.run([*MPIRUN, "-np", "2", *bind], cwd=tmp_path, check=True, timeout=120)
    for promise in topomgr.json("ranks", *job, "--variables"):
        got = json.loads((tmp_path / f"rank{promise['rank']}").read_text())
        slot = promise["rank"] ^ placed
        assert got["cpus"] == promise["cpus"] == [slot]
        assert {name: got.get(name) for name in promise["variables"]} == promise["variables"]
        assert (got["CUDA_VISIBLE_DEVICES"], got["CUDA_DEVICE_ORDER"]) == (
            str(1 - slot),
            "PCI_BUS_ID",
        )
        assert (got["UCX_NET_DEVICES"], got["OMP_PLACES"]) == (f"mlx5_{slot}:1", f"{{{slot}}}")


def bound(topomgr, *options, **env):
    text = topomgr("bind", "--variables-only", *options, "--", "env", env=env).stdout
    return dict(line.split("=", 1) for line in text.splitlines() if "=" in line)


@pytest.mark.parametrize(
    "launcher",
    [
        "MPI_LOCALRANKID=2 MPI_LOCALNRANKS=4",
        "PALS_LOCAL_RANKID=2 PALS_LOCAL_SIZE=4",
        "SLURM_LOCALID=2 SLURM_NODEID=3 SLURM_STEP_TASKS_PER_NODE=1,3(x2),4,8",
        "OMPI_COMM_WORLD_LOCAL_RANK=2 OMPI_COMM_WORLD_LOCAL_SIZE=4 SLURM_LOCALID=0",
        "ALPS_APP_PE=6 TOPOMGR_PPN=4",
    ],
)
def test_launchers_give_the_local_rank(topomgr, launcher):
    env = dict(word.split("=") for word in launcher.split())
    got = bound(topomgr, "--node-layout", "pack:2 core:4 pu:2", "--cores-per-rank", "all", **env)
    assert (got["OMP_PLACES"], got["OMP_NUM_THREADS"]) == ("{8,9},{10,11}", "2")


def test_each_vendor_gets_its_own_variable(topomgr, machine):
    def variables(name, ppn, local_rank, *options, **env):
        job = ("--node-layout", machine(name), "--gpus-per-rank", 1, "--ppn", ppn)
        return bound(topomgr, *job, "--local-rank", local_rank, *options, **env)

    got = variables("tioga", 2, 0, ROCR_VISIBLE_DEVICES="2,3,4", HIP_VISIBLE_DEVICES="0,2")
    assert got["ROCR_VISIBLE_DEVICES"] == "4" and "HIP_VISIBLE_DEVICES" not in got
    assert variables("knc", 2, 1)["OFFLOAD_DEVICES"] == "1"
    got = variables("threadripper", 2, 1, "--keep", "OMP_NUM_THREADS", OMP_NUM_THREADS="7")
    names = (
        "CUDA_VISIBLE_DEVICES",
        "ROCR_VISIBLE_DEVICES",
        "HIP_VISIBLE_DEVICES",
        "OMP_NUM_THREADS",
    )
    assert [got[name] for name in names] == ["", "0", "0", "7"]


def test_bind_passes_words_and_status_through(topomgr):
    assert topomgr("bind", "--", "echo", "[a,b]", "--json", "$x").stdout == "[a,b] --json $x\n"
    topomgr("bind", "--", "sh", "-c", "exit 7", status=7)


def test_bind_refuses_before_the_program_starts(topomgr, tmp_path):
    (tmp_path / "app.slots").write_text("0\n1\n")
    for options, cause in (
        ("--local-rank 1 --binding packed", "give --ppn"),
        ("--local-rank 1 --ppn 1", "the node has 1 slots"),
        ("--node-layout pu:2(indexes=0,9000) --cpu-list 9000", "has no CPU 9000 for ranks"),
        ("--hosts a,b --mapping app.slots", "give --rank"),
        (f"--hosts a,{os.uname().nodename} --mapping app.slots --rank 0", "puts rank 0 on 'a'"),
    ):
        assert cause in topomgr("bind", *options.split(), "--", "touch", "ran", status=1).stderr
    assert not (tmp_path / "ran").exists()
    assert "cannot run 'absent'" in topomgr("bind", "--", "absent", status=1).stderr


@pytest.fixture(scope="module")
def pocl(tmp_path_factory):
    cache = tmp_path_factory.mktemp("pocl")
    return {
        "ASAN_OPTIONS": "detect_leaks=0",  # PoCL's compiler leaks
        "CUDA_VISIBLE_DEVICES": "",
        "OCL_ICD_VENDORS": "pocl.icd",
        "POCL_CACHE_DIR": str(cache),
        "POCL_DEVICES": "pthread",
    }


def test_probe_runs_on_pocl(topomgr, pocl):
    words = ("probe", "--samples", 50, "--time-limit", 20)
    result = topomgr.json(*words, "--kernel-us", 1e8, env=pocl)
    for row in result["rows"]:
        assert row["cpu"] in CPUS
        assert all(
            0 < row[way]["median"] <= row[way]["percentile_99"] for way in ("launch", "flag")
        )
    assert (result["runtime"], result["advice"], result["watchdog"]) == ("OpenCL", "launch", None)


def test_probe_prefers_cuda(topomgr, stand_ins):
    words = ("probe", "--samples", 5, "--time-limit", 60)
    env = stand_ins(CUDA="7777:01:00.0")
    result = topomgr.json(*words, env=env)
    assert (result["runtime"], result["id"], result["watchdog"]) == ("CUDA", "7777:01:00.0", False)
    assert all(row["flag"]["samples"] > 0 for row in result["rows"])
    result = topomgr.json(*words, env=env | {"STAND_IN_DISPLAY": "1"})
    assert (result["watchdog"], result["advice"]) == (True, "launch")
    assert "cannot map host memory" in result["no_flag_because"]


def test_probe_gives_up_when_the_kernel_never_answers(topomgr, pocl):
    # This device runs a kernel inside the call that launches it, so no flag is ever raised.
    env = pocl | {"POCL_DEVICES": "basic"}
    done = topomgr("probe", "--time-limit", 0.2, env=env, status=1)
    assert "did not answer within 0.2 s, and has been stopped" in done.stderr and not done.stdout
    done = topomgr("probe", "--device", 9, env=env, status=1)
    assert "no device 9" in done.stderr
