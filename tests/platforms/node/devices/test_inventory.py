"""Which devices a node has, what each runtime calls them, and the paths among them."""

import csv
import json

import pytest
from hwloc_text import bridge, nic, os_device, pci, switch

FIRST, SECOND = "0000:01:00.0", "0000:81:00.0"


def devices(topomgr, layout, *options, **env):
    return topomgr.json("devices", "--node-layout", layout, *options, env=env)


def ordinals(topomgr, layout, **env):
    found = devices(topomgr, layout, "--no-runtimes", **env)
    return [device["visible_as"] for device in found if device["kind"] != "nic"]


def matrix(topomgr, layout):
    return {row["name"]: row["to"] for row in devices(topomgr, layout, "--matrix", "--no-runtimes")}


def path(topomgr, layout, a, b, *options):
    found = topomgr.json("path", a, b, "--hosts", "a,b", "--node-layout", layout, *options)
    assert all(x["to"] == y["from"] for x, y in zip(found["steps"], found["steps"][1:]))
    return found


def kinds(found):
    return " ".join(step["kind"] for step in found["steps"])


def test_corpus_devices_and_locality(topomgr, data):
    with open(data / "corpus/EXPECTED.tsv") as table:
        rows = [row for row in csv.reader(table, delimiter="\t") if row[0].startswith("hwloc/")]
    files = {row[0] for row in rows}
    listed = {file: devices(topomgr, data / "corpus" / file, "--no-runtimes") for file in files}
    checked = 0
    for file, key, scope, value in rows:
        found = [d for d in listed[file] if (d["kind"] == "nic") == key.startswith("nic")]
        if key in ("accelerators", "nic_pci_functions"):
            assert len({device["pci"] for device in found}) == int(value), (file, key)
        elif key == "accelerator_os_devices":
            assert sum(len(device["os_names"]) for device in found) == int(value), file
        elif key in ("accelerator", "nic"):
            facts = dict(word.split("=") for word in f"{scope} {value}".split() if "=" in word)
            device = [d for d in found if d["pci"] == scope.split()[0]][0]
            assert str(device["numa"]) == facts["numa"].split(",")[0], (file, scope)
            assert key != "nic" or facts["name"] in device["os_names"]
        else:
            continue
        checked += 1
    assert checked > 130


def test_partitions_and_dies_share_a_card(topomgr, machine):
    gpus = [d for d in devices(topomgr, machine("tuolumne"), "--no-runtimes") if d["kind"] == "gpu"]
    assert len({gpu["id"] for gpu in gpus}) == 24
    assert [gpu["card"] for gpu in gpus] == [card for card in range(4) for _ in range(6)]
    gpus = [d for d in devices(topomgr, machine("tioga"), "--no-runtimes") if d["kind"] == "gpu"]
    assert [gpu["card"] for gpu in gpus] == [0, 0, 1, 1, 2, 2, 3, 3]


def test_a_gpu_counts_once_for_all_its_backends(topomgr, written):
    backends = "".join(map(os_device, ("cuda0", "nvml0", "opencl0d0")))
    (gpu,) = devices(topomgr, written(second=pci(FIRST, backends)))
    assert (gpu["id"], gpu["numa"], gpu["cpus"], gpu["visible_as"]) == (FIRST, 1, [2, 3], 0)


def test_wide_pci_domains_and_gpus_without_a_pci_parent(topomgr, written):
    found = devices(topomgr, written(pci(FIRST) + pci("10000:01:00.0")))
    assert [device["pci"] for device in found] == [FIRST, "10000:01:00.0"]
    found = devices(topomgr, written(pci(FIRST), os_device("cuda1") + os_device("nvml1")))
    assert [(device["pci"], device["numa"]) for device in found] == [(FIRST, 0), (None, 1)]


def test_unknown_locality_is_usable_and_never_numa_0(topomgr, written):
    layout = written(loose=pci(FIRST))
    (gpu,) = devices(topomgr, layout)
    assert (gpu["numa"], gpu["cpus"]) == (None, [0, 1, 2, 3])
    job = ("--hosts", "a", "--ppn", 2, "--node-layout", layout, "--gpus-per-rank", 1)
    assert [rank["gpus"] for rank in topomgr.json("ranks", *job)] == [[FIRST], [FIRST]]
    assert any("gpu0 is unknown" in text for text in topomgr.json("info", *job)["assumed"])


def test_damaged_devices_are_refused(topomgr, written):
    for xml, cause in (
        (pci("1:2:3:4"), "needs a pci_busid"),
        (pci(FIRST) * 2, "appears twice"),
        (pci(FIRST).replace('"16"', '"15,75"'), "expected a pci_link_speed"),
        (pci(FIRST, pci(SECOND)), "a PCIDev cannot be inside a PCIDev"),
    ):
        assert cause in topomgr("devices", "--node-layout", written(xml), status=1).stderr


def four(identity, family, uuid_key):
    def one(n):
        uuid = ("GPU-" if family == "nvml" else "") + ("ab0", "ab1", "cd2", "ef3")[n] + "0" * 13
        info = f'<info name="{uuid_key}" value="{uuid}"/>'
        return pci(f"0000:0{n + 1}:00.0", os_device(f"{family}{n}", n, info), identity)

    return one(0) + one(1), one(2) + one(3)


@pytest.mark.parametrize(
    "value, expected",
    [
        ("3,1", [None, 1, None, 0]),
        ("", [None] * 4),
        ("0,2,-1,1", [0, None, 1, None]),
        ("1,4,0", [None, 0, None, None]),
        ("GPU-e,GPU-ab1", [None, 1, None, 0]),
        ("GPU-cd,GPU-ab,GPU-ef", [None, None, 0, None]),
    ],
)
def test_nvidia_and_amd_lists_filter_and_reorder(topomgr, written, value, expected):
    layout = written(*four("0302 [10de:1db1]", "nvml", "NVIDIAUUID"))
    assert ordinals(topomgr, layout, CUDA_VISIBLE_DEVICES=value) == expected
    assert ordinals(topomgr, layout, ROCR_VISIBLE_DEVICES=value) == [0, 1, 2, 3]
    layout = written(*four("0380 [1002:740f]", "rsmi", "AMDUUID"))
    assert ordinals(topomgr, layout, ROCR_VISIBLE_DEVICES=value) == expected


def test_cudas_own_ways_with_a_list(topomgr, written):
    layout = written(*four("0302 [10de:1db1]", "nvml", "NVIDIAUUID"))
    assert ordinals(topomgr, layout, CUDA_VISIBLE_DEVICES="1-3") == [None, 0, None, None]
    assert ordinals(topomgr, layout, CUDA_VISIBLE_DEVICES="0,GPU-ef") == [0, None, None, None]
    assert ordinals(topomgr, layout, CUDA_VISIBLE_DEVICES="0,1,0") == [None] * 4


def test_cudas_list_is_read_as_a_real_driver_reads_it(topomgr, written):
    # Driver 580.178.04 gave these answers on one H200, in check_real_gpu.py.
    uuid = "GPU-3b147fd1-0000-1111-2222-abcdefabcdef"
    layout = written(pci(FIRST, os_device("nvml0", 0, f'<info name="NVIDIAUUID" value="{uuid}"/>')))
    shown = ["0", "0,1", "0,-1,1", "0,-1,0", " 0", "0 ", "0,", "00", "0x", "+0", "0.5", "0,x"]
    shown += [uuid, uuid[:9], uuid[:5], uuid.upper(), f"0,{uuid}", f"{uuid},0"]
    hidden = ["", "-1", "1", "1,0", "0,0", ",0", "x", "all", "GPU-", uuid.lower()]
    for value in [*shown, *hidden, f"{uuid},{uuid}"]:
        expected = [0 if value in shown else None]
        assert ordinals(topomgr, layout, CUDA_VISIBLE_DEVICES=value) == expected, value


def test_hip_indexes_what_rocr_leaves(topomgr, written):
    layout = written(*four("0380 [1002:740f]", "rsmi", "AMDUUID"))
    for name in ("HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL"):
        env = {"ROCR_VISIBLE_DEVICES": "3,1,2", name: "2,0"}
        assert ordinals(topomgr, layout, **env) == [None, None, 0, 1]
    assert ordinals(topomgr, layout, ROCR_VISIBLE_DEVICES="1,1,2") == [None, 0, None, None]


def test_hips_own_ways_with_a_list(topomgr, written):
    layout = written(*four("0380 [1002:740f]", "rsmi", "AMDUUID"))
    assert ordinals(topomgr, layout, HIP_VISIBLE_DEVICES="1,1,2") == [None, 0, 1, None]
    assert ordinals(topomgr, layout, HIP_VISIBLE_DEVICES="3, 1") == [None, None, None, 0]
    assert ordinals(topomgr, layout, HIP_VISIBLE_DEVICES="GPU-cd,0,01") == [1, None, 0, None]


def test_amds_uuids_have_sixteen_digits(topomgr, written):
    gpu = os_device("rsmi0", inside='<info name="AMDUUID" value="abcdef012345678"/>')
    layout = written(pci(FIRST, gpu, "0380 [1002:740f]"))
    assert ordinals(topomgr, layout, ROCR_VISIBLE_DEVICES="GPU-0abcdef012345678") == [0]


def test_cuda_order_is_pci_order_only_when_asked(topomgr, written):
    layout = written(pci(FIRST, os_device("cuda1")), pci(SECOND, os_device("cuda0")))
    assert ordinals(topomgr, layout) == [1, 0]
    assert ordinals(topomgr, layout, CUDA_DEVICE_ORDER="PCI_BUS_ID") == [0, 1]
    (mine,) = devices(topomgr, layout, "--mine", "--no-runtimes", CUDA_VISIBLE_DEVICES="0")
    assert (mine["id"], mine["numa"]) == (SECOND, 1)


def test_intels_mask_filters_without_reordering(topomgr, written):
    def card(address, n):
        tiles = os_device(f"ze{n}.0") + os_device(f"ze{n}.1")
        return pci(address, os_device(f"ze{n}", inside=tiles), "0380 [8086:0bd5]")

    layout = written(card(FIRST, 0), card(SECOND, 1))
    for hierarchy, mask, expected in (
        ("FLAT", "3,0", [0, None, None, 1]),
        ("FLAT", "0.0", [None] * 4),
        ("", "0.0,2", [None, None, 0, None]),
        ("COMBINED", "default", [0, 1, 2, 3]),
        ("COMPOSITE", "1", [None, None, 0, 0]),
        ("COMPOSITE", "1.1,0", [0, 0, None, 1]),
    ):
        env = {"ZE_FLAT_DEVICE_HIERARCHY": hierarchy, "ZE_AFFINITY_MASK": mask}
        assert ordinals(topomgr, layout, **env) == expected


def test_mig_slices_are_devices_of_one_locality(topomgr, written):
    layout = written(second=pci(FIRST, os_device("cuda0")))
    job = ("--hosts", "a", "--ppn", 2, "--node-layout", layout, "--ranks-per-gpu", 1)
    ranks = topomgr.json("ranks", *job, env={"CUDA_VISIBLE_DEVICES": "MIG-aaaa,MIG-bbbb"})
    assert [(rank["gpus"], rank["numa"]) for rank in ranks] == [
        (["MIG-aaaa"], 1),
        (["MIG-bbbb"], 1),
    ]
    (alone,) = devices(topomgr, layout, CUDA_VISIBLE_DEVICES="MIG-bbbb")
    assert (alone["id"], alone["pci"], alone["visible_as"]) == ("MIG-bbbb", FIRST, 0)


@pytest.fixture
def live(on_fake_sysfs, topomgr):
    def run(*options, **env):
        return json.loads(on_fake_sysfs(topomgr.program, "devices", "--json", *options, **env))

    return run


def test_a_live_node_is_read_from_sysfs(live):
    found = [(d["name"], d["pci"], d["numa"], d["cpus"]) for d in live(NODES="0 8")]
    assert found == [
        ("gpu0", FIRST, 0, [0, 1, 2, 3]),
        ("gpu1", SECOND, 8, [4, 5, 6, 7]),
        ("mlx5_0", "0000:80:02.0", 8, [4, 5, 6, 7]),
    ]
    assert [device["numa"] for device in live(BROKEN="1")] == [None] * 3


def test_cuda_decides_the_order_and_a_missing_card_is_explained(live, stand_ins, tmp_path):
    assert [d["visible_as"] for d in live(**stand_ins(CUDA=f"{SECOND},{FIRST}"))] == [1, 0, None]
    shown = stand_ins(CUDA=SECOND, NVML=f"{FIRST},{SECOND}")
    hidden, visible, _ = live(**shown, CUDA_VISIBLE_DEVICES="1")
    assert hidden["missing_from"] == {"CUDA": "CUDA_VISIBLE_DEVICES='1'"}
    assert (hidden["id"], hidden["visible_as"], visible["visible_as"]) == (FIRST, None, 0)
    assert visible["runtimes"] == {"NVML": 1, "CUDA": 0}

    link = tmp_path / "sys/bus/pci/devices" / FIRST / "driver"
    link.parent.mkdir(parents=True)
    link.symlink_to("drivers/vfio-pci")
    hidden = live(**stand_ins(CUDA=SECOND, NVML=SECOND), EXTRA=str(tmp_path))[0]
    assert list(hidden["missing_from"]) == ["NVML", "CUDA"] and "vfio-pci" in hidden["hidden_by"]


def test_a_runtime_that_cannot_start_says_so(topomgr, stand_ins):
    found = topomgr.json("devices", env=stand_ins(CUDA=None, NVML="7777:01:00.0"))
    (gpu,) = [device for device in found if device["pci"] == "7777:01:00.0"]
    assert gpu["missing_from"] == {"CUDA": "CUDA did not start: error 803"}


def test_nvml_adds_slices_and_links(live, stand_ins):
    found = live(**stand_ins(NVML=f"{FIRST}+,{SECOND}"))
    assert [(d["id"], d["pci"]) for d in found[:3]] == [
        ("MIG-aaaa01", FIRST),
        ("MIG-bbbb01", FIRST),
        (SECOND, SECOND),
    ]
    assert live("--matrix", **stand_ins(NVML=f"{FIRST}=,{SECOND}="))[0]["to"]["gpu1"] == "NV2"


def test_a_live_mig_slice_answers_to_its_older_name(live, stand_ins):
    found = live(**stand_ins(NVML=f"{FIRST}+"), CUDA_VISIBLE_DEVICES="MIG-GPU-cccc01/2/0")
    assert [device["visible_as"] for device in found[:2]] == [None, 0]


def test_names_from_a_file_stay_on_their_line(topomgr, written):
    layout = written(nic(FIRST, "mlx5&#10;_0&#27;"))
    assert [device["name"] for device in devices(topomgr, layout)] == ["mlx5_0"]


def test_hsa_is_matched_by_bdfid(live, stand_ins):
    found = live(**stand_ins(HSA="0:c1:00.0"), GPUS="0x1002 0x1002", SECOND_BUS="c1")
    assert [(d["pci"], d["visible_as"]) for d in found[:2]] == [(FIRST, None), ("0000:c1:00.0", 0)]
    assert "HSA" in found[0]["missing_from"]


def test_amds_kernel_driver_gives_order_partitions_and_links(live, tmp_path):
    def put(name, text):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)

    nodes = "sys/class/kfd/kfd/topology/nodes"
    for node, (simds, location) in enumerate([(0, 0), (8, 0x8100), (8, 0x100), (8, 0x101)]):
        put(f"{nodes}/{node}/properties", f"simd_count {simds}\nlocation_id {location}\ndomain 0\n")
    put(f"{nodes}/1/io_links/0/properties", "type 11\nnode_to 2\nweight 15\nmax_bandwidth 50000\n")
    put(f"sys/bus/pci/devices/{FIRST}/current_compute_partition", "DPX\n")
    env = {"GPUS": "0x1002 0x1002", "EXTRA": str(tmp_path)}
    found = [(d["id"], d["visible_as"]) for d in live(**env)[:3]]
    assert found == [(FIRST + "p0", 1), (FIRST + "p1", 2), (SECOND, 0)]
    row = live("--matrix", **env)[0]["to"]
    assert (row["gpu0.1"], row["gpu1"]) == ("CARD", "XGMI")


def test_intels_kernel_drivers_give_the_tiles(live, tmp_path):
    for address, tile in ((FIRST, "tile"), (SECOND, "drm/card1/gt/gt")):
        for number in (0, 1):
            (tmp_path / "sys/bus/pci/devices" / address / f"{tile}{number}").mkdir(parents=True)
    found = live(GPUS="0x8086 0x8086", EXTRA=str(tmp_path), ZE_AFFINITY_MASK="3,1")[:4]
    assert [(device["name"], device["visible_as"]) for device in found] == [
        ("gpu0.0", None),
        ("gpu0.1", 0),
        ("gpu1.0", None),
        ("gpu1.1", 1),
    ]


@pytest.mark.parametrize("shown, missing", [("phi", "mic1"), ("0:42:00.0", "mic0")])
def test_the_xeon_phi_that_opencl_lacks_is_named(topomgr, machine, stand_ins, shown, missing):
    done = topomgr("devices", "--node-layout", machine("knc"), env=stand_ins(OPENCL=shown))
    assert done.stderr.startswith(missing) and done.stderr.count("missing from OpenCL") == 1


def test_another_machines_runtime_says_nothing_about_a_saved_file(topomgr, machine, stand_ins):
    found = devices(topomgr, machine("lassen"), **stand_ins(CUDA=FIRST, NVML=FIRST))
    assert [device["visible_as"] for device in found[:4]] == [0, 1, 2, 3]


def test_xeon_phi_cards_talk_through_the_smpt_and_the_host(topomgr, machine):
    assert ordinals(topomgr, machine("knc"), OFFLOAD_DEVICES="1") == [None, 0]
    found = path(topomgr, machine("knc"), "mic0", "mic1", "--bytes", 2**34 + 1)
    assert kinds(found) == "smpt pcie host-bridge die host-bridge pcie"
    assert (found["scif"], found["smpt_entries"]) == ({"from": 1, "to": 2}, 2)
    assert path(topomgr, machine("knc"), "mic1", "cpu0", "--bytes", 2**34)["smpt_entries"] == 1


def test_pcie_classes(topomgr, written):
    inner = bridge(bridge(pci("0000:03:00.0")))
    tree = bridge(switch(pci(FIRST), pci("0000:02:00.0"), inner), bridge(pci("0000:04:00.0")))
    layout = written(tree + bridge(bridge(pci("0000:05:00.0"))), bridge(nic(SECOND, "mlx5_0")))
    assert list(matrix(topomgr, layout)["gpu0"].values()) == "X PIX PXB PHB NODE SYS".split()
    assert kinds(path(topomgr, layout, "gpu0", "gpu2")) == "pcie pcie pcie"
    assert kinds(path(topomgr, layout, "cpu2", "gpu3")) == "core die host-bridge pcie"
    across = path(topomgr, layout, "a/gpu4", "b/mlx5_0")
    assert kinds(across) == "pcie host-bridge die host-bridge nic link link"
    words = ("path", "a/gpu9", "a/gpu0", "--hosts", "a", "--node-layout", layout)
    assert "its devices are: gpu0" in topomgr(*words, status=1).stderr


def test_direct_links_of_real_nodes(topomgr, machine):
    assert list(matrix(topomgr, machine("power8"))["gpu0"].values()) == ["X", "NV2", "SYS", "SYS"]
    for dgx in ("dgx2-nvswitch-v2", "dgx2-nvswitch-v3"):
        assert list(matrix(topomgr, machine(dgx))["gpu0"].values()) == ["X"] + ["NV6"] * 15
    assert matrix(topomgr, machine("tioga"))["gpu0"]["gpu1"] == "XGMI"
    steps = path(topomgr, machine("dgx2-nvswitch-v3"), "gpu0", "gpu15")["steps"]
    assert [(step["medium"], step["bandwidth"]) for step in steps] == [("nvswitch", 150e9)] * 2
    assert kinds(path(topomgr, machine("power8"), "cpu0", "gpu2")) == "core die nvlink"
    # Only mlx5_0 is up, and it shares a switch with the first GPU.
    across = path(topomgr, machine("h100"), "a/gpu0", "b/gpu0")
    assert kinds(across) == "pcie nic link link nic pcie"
