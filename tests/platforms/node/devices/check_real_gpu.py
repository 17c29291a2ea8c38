#!/usr/bin/env python3
"""Runs every check that needs a real NVIDIA GPU, against nvidia-smi and the CUDA driver.

    tests/platforms/node/devices/check_real_gpu.py [BUILD_DIR]        (default: build/test)

It only reads the GPUs' state, and runs kernels of one thread that end within seconds.
"""

import ctypes
import json
import os
import re
import subprocess
import sys
import time
import uuid
from pathlib import Path
from typing import Any

BUILD = Path(sys.argv[1] if len(sys.argv) > 1 else "build/test").resolve()
TOPOMGR = str(BUILD / "bin/topomgr")
ASK_CUDA = [sys.executable, __file__, str(BUILD), "--ask-cuda"]
failures: list[str] = []


def cuda_uuids() -> list[str]:
    """What the driver shows to this process, asked without topomgr."""
    cuda = ctypes.CDLL("libcuda.so.1")
    count = ctypes.c_int(0)
    if cuda.cuInit(0) != 0 or cuda.cuDeviceGetCount(ctypes.byref(count)) != 0:
        return []
    found = []
    for device in range(count.value):
        raw = ctypes.create_string_buffer(16)
        cuda.cuDeviceGetUuid_v2(raw, device)
        found.append(f"GPU-{uuid.UUID(bytes=raw.raw)}")
    return found


def run(*words: str, **variables: str) -> str:
    env = os.environ | variables
    done = subprocess.run(words, env=env, capture_output=True, text=True, timeout=120)
    if done.returncode != 0:
        check(" ".join(words), done.stderr, "")
    return done.stdout


def ask(*words: str, **variables: str) -> Any:
    return json.loads(run(TOPOMGR, *words, "--json", **variables) or "null")


def check(what: str, found: object, expected: object) -> None:
    print("ok  " if found == expected else "FAIL", what, flush=True)
    if found != expected:
        print(f"     found {found!r}, expected {expected!r}")
        failures.append(what)


def cards_by_nvidia_smi() -> list[dict[str, str]]:
    fields = ["index", "uuid", "name", "pci.bus_id", "pcie.link.gen.max", "driver_version"]
    table = run("nvidia-smi", "--format=csv,noheader", "--query-gpu=" + ",".join(fields))
    cards = [dict(zip(fields, line.split(", "))) for line in table.splitlines()]
    for card in cards:
        domain, rest = card["pci.bus_id"].lower().split(":", 1)
        card["pci"] = f"{int(domain, 16):04x}:{rest}"
        print(card)
    return cards


def check_inventory(cards: list[dict[str, str]]) -> None:
    print(run(TOPOMGR, "devices"))
    gpus = {device["uuid"]: device for device in ask("devices") if device["uuid"]}
    check("the same GPUs as nvidia-smi", sorted(gpus), sorted(card["uuid"] for card in cards))
    for card in cards:
        gpu = gpus[card["uuid"]]
        check("address and model", (gpu["pci"], gpu["model"]), (card["pci"], card["name"]))
        check("NVML's ordinal", gpu["runtimes"].get("NVML"), int(card["index"]))
        check("CUDA's ordinal", gpu["runtimes"].get("CUDA"), cuda_uuids().index(card["uuid"]))
        check("missing from no runtime", gpu["missing_from"], {})
        print("     shown by", gpu["runtimes"], "at", gpu["pcie_bandwidth"], "B/s")


def check_matrix(cards: list[dict[str, str]]) -> None:
    table = re.sub(r"\x1b\[\d+m", "", run("nvidia-smi", "topo", "-m"))
    print(table.split("Legend")[0], run(TOPOMGR, "devices", "--matrix").split("\n\n")[0], sep="")
    theirs = {row[0]: row[1:] for row in map(str.split, table.splitlines()[1:]) if row}
    ours = {row["id"]: row for row in ask("devices", "--matrix")}
    for card in cards:
        found = [ours[card["pci"]]["to"][ours[other["pci"]]["name"]] for other in cards]
        check("a row of topo -m", found, theirs["GPU" + card["index"]][: len(cards)])


def check_visibility(cards: list[dict[str, str]]) -> None:
    first, count = cards[0]["uuid"], len(cards)
    backwards = ",".join(map(str, reversed(range(count))))
    values = ["", "0", "-1", f"{count}", f"0,{count}", f"{count},0", "0,-1,1", "0,0", backwards]
    values += [first, first[:9], first[:5], "GPU-", "GPU-" + first[4:].upper(), first.lower()]
    values += [f"0,{first}", f"{first},0", f"{first},{first}", " 0", "0 ", "0,", ",0", "00", "0x"]
    values += ["+0", "0.5", "0,x", "x", "all", "MIG-aaaa", "0,-1,0"]
    ids = [device["id"] for device in ask("devices")]
    for value in values:
        env = {"CUDA_VISIBLE_DEVICES": value, "CUDA_DEVICE_ORDER": "PCI_BUS_ID"}
        truth = json.loads(run(*ASK_CUDA, **env))
        devices = ask("devices", **env)
        shown = sorted((d["visible_as"], d["uuid"]) for d in devices if d["visible_as"] is not None)
        check(f"{value!r} shows {len(truth)}", [gpu for _, gpu in shown], truth)
        check(f"{value!r} changes no id", [device["id"] for device in devices], ids)
        # A job's GPUs are predicted from the variable, without starting CUDA.
        words = [TOPOMGR, "ranks", "--node-layout", "local", "--gpus-per-rank", str(count)]
        job = subprocess.run(words, env=os.environ | env, capture_output=True)
        check(f"{value!r} is predicted", job.returncode == 0, len(truth) == count)
    hidden = [d for d in ask("devices", CUDA_VISIBLE_DEVICES="") if d["uuid"] == first][0]
    check("the cause is named", hidden["missing_from"].get("CUDA"), "CUDA_VISIBLE_DEVICES=''")
    check("NVML ignores the variable", "NVML" in hidden["runtimes"], True)


def check_distances(cards: list[dict[str, str]]) -> None:
    sysfs = Path("/sys/devices/system/node")
    nodes = sorted(int(path.name[4:]) for path in sysfs.glob("node[0-9]*"))
    cpu = min(os.sched_getaffinity(0))
    rows = [path.parent / "distance" for path in sysfs.glob(f"node*/cpu{cpu}")]
    expected = []
    for card in cards:
        file = Path("/sys/bus/pci/devices", card["pci"], "numa_node")
        numa = int(file.read_text()) if file.exists() else -1
        print("     numa_node of", card["pci"], "is", numa)
        known = numa >= 0 and rows
        expected.append(rows[0].read_text().split()[nodes.index(numa)] if known else "20")
    words = ["taskset", "-c", str(cpu), str(BUILD / "bin/print-distances")]
    found = run(*words, CUDA_DEVICE_ORDER="PCI_BUS_ID").split()
    check("distances", found, ["-1", "0", *expected, "0", "-1"] * 2)
    check("none visible", run(*words, CUDA_VISIBLE_DEVICES="").split(), ["-1", "0", "0", "-1"] * 2)


def check_bind(cards: list[dict[str, str]]) -> None:
    job = ["--node-layout", "local", "--ppn", str(2 * len(cards)), "--gpus-per-rank", "1"]
    uuid_of = {card["pci"]: card["uuid"] for card in cards}
    for rank in ask("ranks", *job):
        bind = [TOPOMGR, "bind", *job, "--local-rank", str(rank["rank"]), "--"]
        seen = json.loads(run(*bind, *ASK_CUDA))
        check("a bound rank sees its GPU", seen, [uuid_of[gpu] for gpu in rank["gpus"]])
        cpus = run(*bind, sys.executable, "-c", "import os; print(sorted(os.sched_getaffinity(0)))")
        check("and has its CPUs", json.loads(cpus), rank["cpus"])
    start = time.perf_counter()
    run(*bind, "true")
    print(f"     bind took {time.perf_counter() - start:.3f} s")


def check_probe() -> None:
    print(run(TOPOMGR, "probe", "--samples", "20000"))
    result = ask("probe")
    check("the probe uses CUDA", result["runtime"], "CUDA")
    check("every flag answered", all(row["flag"] for row in result["rows"]), True)
    check("the probe names the GPU", result["id"] in [d["id"] for d in ask("devices")], True)
    check("it knows of a watchdog or of none", result["watchdog"] is not None, True)
    # The launch then waits for the kernel, which gets no request and must end by its own clock.
    words = [TOPOMGR, "probe", "--time-limit", "0.3"]
    env = os.environ | {"CUDA_LAUNCH_BLOCKING": "1"}
    done = subprocess.run(words, env=env, capture_output=True, text=True, timeout=60)
    check("it gives up cleanly", (done.returncode, "has been stopped" in done.stderr), (1, True))


def main() -> int:
    if "--ask-cuda" in sys.argv:
        print(json.dumps(cuda_uuids()))
        return 0
    os.environ.pop("CUDA_VISIBLE_DEVICES", None)
    cards = cards_by_nvidia_smi()
    for part in (check_inventory, check_matrix, check_distances, check_bind, check_visibility):
        try:
            part(cards)
        except (LookupError, TypeError, ValueError) as error:
            check(part.__name__, repr(error), "no exception")
    check_probe()
    print(f"{len(failures)} checks failed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
