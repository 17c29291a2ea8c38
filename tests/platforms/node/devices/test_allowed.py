"""bind starts from what the launcher gave a rank, and stays within what its variables allow."""

import random

import pytest
from hwloc_text import bridge, nic, os_device, pci, switch


def bound(topomgr, *options, **env):
    env = {name: str(value) for name, value in env.items()}
    text = topomgr("bind", "--variables-only", *options, "--", "env", env=env).stdout
    return dict(line.split("=", 1) for line in text.splitlines() if "=" in line)


def cpus_of(variables):
    ranges = [item.split("-") for item in variables["TOPOMGR_BOUND_CPUS"].split(",")]
    return {cpu for ends in ranges for cpu in range(int(ends[0]), int(ends[-1]) + 1)}


def slurm_task(rank, tasks, masks=None):
    task = {"SLURM_PROCID": rank, "SLURM_LOCALID": rank, "SLURM_STEP_TASKS_PER_NODE": tasks}
    if masks:
        task["SLURM_CPU_BIND_TYPE"] = "mask_cpu:"
        task["SLURM_CPU_BIND_LIST"] = ",".join(hex(sum(1 << c for c in mask)) for mask in masks)
        task["SLURM_CPUS_ON_NODE"] = sum(map(len, masks))
    return task


def gpu(number):
    return pci(f"0000:{number + 1:02x}:00.0", os_device(f"nvml{number}", number))


def adapter(number):
    return nic(f"0000:{number + 0x41:02x}:00.0", f"mlx5_{number}")


@pytest.fixture
def two_halves(written):
    """Each package has four cores, a GPU and an adapter."""
    return "--node-layout", written(gpu(0) + adapter(0), gpu(1) + adapter(1), cores=4)


@pytest.mark.parametrize(
    "job, cpus, threads",
    [
        ({"SLURM_CPUS_PER_TASK": 4, "OMP_NUM_THREADS": 4}, "4-7", "4"),
        ({"SLURM_CPUS_PER_TASK": 2}, "4-5", "2"),
        ({"SLURM_CPUS_PER_TASK": 4, "OMP_NUM_THREADS": 1}, "4-7", "1"),
        ({"OMP_NUM_THREADS": "2,2"}, "4-7", "2,2"),
        ({}, "4-7", "4"),
    ],
)
def test_a_rank_has_the_cpus_and_threads_of_its_job(topomgr, job, cpus, threads):
    got = bound(topomgr, "--node-layout", "pack:2 [numa] core:4 pu:1", **slurm_task(1, 2), **job)
    assert (got["TOPOMGR_BOUND_CPUS"], got["OMP_NUM_THREADS"]) == (cpus, threads)


def test_a_rank_that_was_bound_keeps_its_cpus_and_variables(topomgr, two_halves):
    got = bound(topomgr, *two_halves, **slurm_task(0, 2, [{5, 6}, {0, 1}]), OMP_PLACES="threads")
    assert (cpus_of(got), got["OMP_PLACES"], got["UCX_NET_DEVICES"]) == (
        {5, 6},
        "threads",
        "mlx5_1:1",
    )
    assert "OMP_NUM_THREADS" not in got


def test_the_users_own_places_stand(topomgr, two_halves):
    got = bound(topomgr, *two_halves, **slurm_task(1, 2), OMP_PLACES="{0:2}:2:2")
    assert (cpus_of(got), got["OMP_PLACES"]) == ({0, 1, 2, 3}, "{0:2}:2:2")


def test_rank_0_says_in_one_line_what_changed(topomgr, two_halves):
    def said(rank):
        words = "bind", "--variables-only", *two_halves, "--ppn", 2, "--local-rank", rank
        return topomgr(*words, "--gpus-per-rank", 1, "--", "true").stderr.splitlines()

    (line,) = said(0)
    assert "CPUs 0-3" in line and "CUDA_VISIBLE_DEVICES=0" in line and said(1) == []


@pytest.mark.parametrize(
    "name, value",
    [
        ("NCCL_IB_HCA", "^mlx5_1"),
        ("NCCL_IB_HCA", "^=mlx5_1:1"),
        ("NCCL_IB_HCA", "=mlx5_0"),
        ("UCX_NET_DEVICES", "mlx5_0:1"),
    ],
)
def test_an_excluded_adapter_is_not_chosen(topomgr, two_halves, name, value):
    got = bound(topomgr, *two_halves, "--gpus-per-rank", 1, **slurm_task(1, 2), **{name: value})
    assert (got["UCX_NET_DEVICES"], got["NCCL_IB_HCA"]) == ("mlx5_0:1", "=mlx5_0:1")


@pytest.mark.parametrize("model", ["1021", "1023"])
def test_ports_that_manage_nvswitches_are_not_chosen(topomgr, written, model):
    ports = "".join(
        pci(f"0000:30:00.{n}", os_device(f"mlx5_{n + 2}", kind=3), f"0207 [15b3:{model}]")
        for n in range(4)
    )
    layout = written(gpu(0) + ports, gpu(1) + adapter(0))
    got = bound(topomgr, "--node-layout", layout, "--gpus-per-rank", 1, **slurm_task(0, 2))
    assert got["UCX_NET_DEVICES"] == "mlx5_0:1"


def test_each_gpu_rank_has_cores_beside_its_gpu(topomgr, written):
    job = "--hosts", "a", "--ppn", 2, "--gpus-per-rank", 1, "--cores-per-rank", "all"
    ranks = topomgr.json("ranks", *job, "--node-layout", written("", gpu(0) + gpu(1), cores=4))
    assert [(len(rank["cpus"]), len({4, 5, 6, 7} & set(rank["cpus"]))) for rank in ranks] == [
        (4, 2)
    ] * 2


@pytest.mark.parametrize(
    "layout, options, cpus",
    [
        ("pack:1 numa:1 l3:4 core:8 pu:1", ["--cores-per-rank", 6], [0, 8, 16, 24]),
        ("pack:1 numa:4 die:2 core:2 pu:1", [], [0, 4, 8, 12]),
        (
            "pack:1 numa:2 l3:2 core:8 pu:1",
            ["--cores-per-rank", 6, "--ranks-per-die", 2],
            [0, 8, 16, 24],
        ),
    ],
    ids=["caches", "numa", "per-die"],
)
def test_ranks_take_a_cache_or_numa_node_each(topomgr, layout, options, cpus):
    ranks = topomgr.json("ranks", "--hosts", "a", "--ppn", 4, "--node-layout", layout, *options)
    assert [rank["cpus"][0] for rank in ranks] == cpus


@pytest.mark.parametrize("ranks", [2, 4])
def test_local_rank_picks_the_ranks_gpu(topomgr, two_halves, ranks):
    for rank in range(ranks):
        got = bound(topomgr, *two_halves, "--gpus-per-rank", 1, **torchrun(rank, ranks))
        picked = got["CUDA_VISIBLE_DEVICES"].split(",")[int(got["LOCAL_RANK"])]
        assert int(picked) == rank * 2 // ranks


@pytest.mark.parametrize("copy", [{"RANK": 1, "LOCAL_RANK": 1}, {"PALS_LOCAL_RANKID": 1}])
def test_a_local_rank_without_a_size_is_completed_by_slurm(topomgr, two_halves, copy):
    got = bound(topomgr, *two_halves, "--gpus-per-rank", 1, **slurm_task(1, 2), **copy)
    assert (got["TOPOMGR_BOUND_GPUS"], cpus_of(got)) == ("0000:02:00.0", {4, 5, 6, 7})


def test_the_gpu_that_slurm_bound_stays(topomgr, two_halves):
    job = {"SLURM_GPUS_PER_TASK": 1, "CUDA_VISIBLE_DEVICES": 1}
    got = bound(topomgr, *two_halves, **slurm_task(0, 2), **job)
    assert (got["CUDA_VISIBLE_DEVICES"], got["TOPOMGR_BOUND_GPUS"]) == ("1", "0000:02:00.0")


def torchrun(rank, workers):
    return {"RANK": rank, "LOCAL_RANK": rank, "LOCAL_WORLD_SIZE": workers, "WORLD_SIZE": workers}


def test_workers_share_what_slurm_gave_their_task(topomgr, two_halves):
    task = slurm_task(0, 1) | {"SLURM_GPUS_PER_TASK": 2, "SLURM_CPUS_PER_TASK": 8}
    got = bound(topomgr, *two_halves, **task, **torchrun(1, 2), CUDA_VISIBLE_DEVICES="0,1")
    assert (got["LOCAL_RANK"], got["CUDA_VISIBLE_DEVICES"]) == ("1", "0,1")
    assert (cpus_of(got), got["OMP_NUM_THREADS"]) == ({4, 5, 6, 7}, "4")


def test_a_worker_sits_beside_the_gpu_that_it_will_pick(topomgr, two_halves):
    got = bound(topomgr, *two_halves, **torchrun(0, 2), CUDA_VISIBLE_DEVICES="1,0")
    assert (cpus_of(got), got["UCX_NET_DEVICES"]) == ({4, 5, 6, 7}, "mlx5_1:1")
    assert got["CUDA_VISIBLE_DEVICES"] == "1,0" and "NCCL_IB_HCA" not in got


def test_ranks_that_see_a_gpu_each_agree_on_their_cores(topomgr, written):
    job = (
        "--node-layout",
        written(gpu(1) + adapter(1), gpu(0) + adapter(0), cores=4),
        "--gpus-per-rank",
        1,
    )
    got = [
        bound(topomgr, *job, "--ppn", 2, "--local-rank", k, CUDA_VISIBLE_DEVICES=k) for k in (0, 1)
    ]
    assert [(cpus_of(rank), rank["NCCL_IB_HCA"]) for rank in got] == [
        ({4, 5, 6, 7}, "=mlx5_0:1"),
        ({0, 1, 2, 3}, "=mlx5_1:1"),
    ]


@pytest.mark.parametrize("value", ["-1", "", "0"])
def test_a_local_rank_that_is_left_over_is_not_believed(topomgr, two_halves, value):
    got = bound(topomgr, *two_halves, "--gpus-per-rank", 1, **slurm_task(1, 2), LOCAL_RANK=value)
    assert got["CUDA_VISIBLE_DEVICES"].split(",")[0] == "1"


@pytest.mark.parametrize(
    "path, line",
    [
        ("etc/nccl.conf", "NCCL_IB_HCA=^mlx5_1"),
        (".nccl.conf", "NCCL_IB_HCA==mlx5_0"),
        ("etc/ucx/ucx.conf", "UCX_NET_DEVICES = mlx5_0:1"),
    ],
)
def test_a_library_s_own_file_excludes_adapters_too(topomgr, two_halves, tmp_path, path, line):
    (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / path).write_text(f"# the site's\n{line}\n")
    here = {"HOME": tmp_path, "TOPOMGR_SYSTEM_ROOT": tmp_path}
    assert (
        bound(topomgr, *two_halves, "--gpus-per-rank", 1, **slurm_task(1, 2), **here)["NCCL_IB_HCA"]
        == "=mlx5_0:1"
    )


def test_the_rest_of_a_setting_is_kept(topomgr, two_halves):
    job = {"NCCL_IB_HCA": "mlx5_0:1:0,mlx5_1:1:1", "UCX_NET_DEVICES": "mlx5_0:1,mlx5_1:1,eth0"}
    got = bound(topomgr, *two_halves, "--gpus-per-rank", 1, **slurm_task(1, 2), **job)
    assert (got["NCCL_IB_HCA"], got["UCX_NET_DEVICES"]) == ("=mlx5_1:1:1", "mlx5_1:1,eth0")


def test_roce_beside_the_gpus_beats_an_infiniband_card_elsewhere(topomgr, written):
    roce = pci("0000:20:00.0", os_device("mlx5_7", kind=3), "0200 [15b3:101d]")
    layout = written(bridge(switch(gpu(0), roce)), adapter(0))
    assert (
        bound(topomgr, "--node-layout", layout, "--gpus-per-rank", 1)["UCX_NET_DEVICES"]
        == "mlx5_7:1"
    )


@pytest.mark.parametrize(
    "option, cpus", [("--reserve-cores=1", "17-31"), ("--allowed-cpus=0-15", "8-15")]
)
def test_ruling_cpus_out_leaves_a_rank_its_share_of_the_rest(topomgr, option, cpus):
    got = bound(topomgr, "--node-layout", "pack:2 core:16 pu:1", option, **slurm_task(1, 2))
    assert got["TOPOMGR_BOUND_CPUS"] == cpus


def test_ranks_that_share_a_socket_keep_all_of_it(topomgr, two_halves):
    assert cpus_of(bound(topomgr, *two_halves, **slurm_task(1, 2, [{0, 1, 2, 3}] * 2))) == {
        0,
        1,
        2,
        3,
    }


def test_a_rank_has_the_cores_of_all_its_gpus(topomgr, machine):
    job = "--hosts", "a", "--ppn", 2, "--gpus-per-rank", 4, "--cores-per-rank", "all"
    listed = topomgr.json("devices", "--node-layout", machine("tioga"), "--no-runtimes")
    near = {device["id"]: device["cpus"] for device in listed}
    for rank in topomgr.json("ranks", *job, "--node-layout", machine("tioga")):
        assert set(rank["cpus"]) == {cpu for gpu in rank["gpus"] for cpu in near[gpu]}


def test_an_order_of_amd_gpus_that_only_the_smi_gave_is_marked_as_assumed(topomgr, written):
    gpus = [
        pci(f"0000:0{n + 1}:00.0", os_device(f"rsmi{n}", n), "0380 [1002:7408]") for n in (0, 1)
    ]
    said = topomgr("devices", "--node-layout", written(*gpus), "--no-runtimes").stderr
    assert "assumed: ROCm numbers the GPUs in PCI order" in said


def test_a_nodes_ranks_discover_it_once(topomgr, on_fake_sysfs):
    """After the first rank has looked, the node loses its second GPU."""
    script = """
    mount -t tmpfs none /dev/shm
    for rank in 0 7; do
        "$0" bind --variables-only --ppn 8 --local-rank $rank -- printenv TOPOMGR_BOUND_GPUS
        rm -rf "$HWLOC_FSROOT"/sys/bus/pci/devices/0000:81*
    done"""
    alone = "unshare", "--user", "--map-root-user", "--mount", "sh", "-ec", script, topomgr.program
    seen = on_fake_sysfs(*alone, TOPOMGR_GPUS_PER_RANK="1", TOPOMGR_SHARE_CORES="1")
    assert seen.split() == ["0000:01:00.0", "0000:81:00.0"]


@pytest.mark.parametrize("seed", range(60))
def test_no_rank_gets_more_than_allowed_or_fewer_cores_than_given(topomgr, written, seed):
    pick = random.Random(seed)

    def some(count):
        return pick.sample(range(count), pick.randint(1, count))

    cores, gpus, adapters = pick.randint(2, 8), pick.randint(1, 4), pick.randint(1, 4)
    halves = ["", ""]
    for device in [*map(gpu, range(gpus)), *map(adapter, range(adapters))]:
        halves[pick.randrange(2)] += device
    options = ["--node-layout", written(*halves, cores=cores)]
    options += pick.choice([[], ["--gpus-per-rank", 1]])

    tasks = pick.randint(1, 4)
    width = pick.randint(1, 2 * cores // tasks)
    granted = pick.sample(range(2 * cores), tasks * width)
    masks = pick.choice([None, [set(granted[task::tasks]) for task in range(tasks)]])
    visible, for_nccl = some(gpus), some(adapters)
    for_ucx = {*some(adapters), for_nccl[0]}
    job = {
        "CUDA_DEVICE_ORDER": "PCI_BUS_ID",
        "CUDA_VISIBLE_DEVICES": ",".join(map(str, visible)),
        "UCX_NET_DEVICES": ",".join(f"mlx5_{n}:1" for n in for_ucx),
        "NCCL_IB_HCA": pick.choice(
            [
                "=" + ",".join(f"mlx5_{n}" for n in for_nccl),
                "^" + ",".join(f"mlx5_{n}" for n in range(5) if n not in for_nccl),
            ]
        ),
    }
    for name in pick.choice(
        [[], ["SLURM_CPUS_PER_TASK"], ["SLURM_CPUS_PER_TASK", "OMP_NUM_THREADS"]]
    ):
        job[name] = width

    taken = []
    for rank in range(tasks):
        got = bound(topomgr, *options, **slurm_task(rank, tasks, masks), **job)
        assert len(cpus_of(got)) >= width
        assert cpus_of(got) <= set(granted if masks else range(2 * cores))
        assert int(got.get("OMP_NUM_THREADS", width)) >= width
        assert set(map(int, got["CUDA_VISIBLE_DEVICES"].split(","))) <= set(visible)
        for name, allowed in ("UCX_NET_DEVICES", for_ucx), ("NCCL_IB_HCA", for_nccl):
            if got[name] == job[name]:
                continue
            assert set(got[name].lstrip("=").split(",")) <= {f"mlx5_{n}:1" for n in allowed}
        taken += cpus_of(got)
    assert len(taken) == len(set(taken))
