"""Known machines, against their published shapes and other people's tables and measurements."""

import csv
import json
import statistics
from pathlib import Path

import pytest
from pytest import approx

PRESETS = Path(__file__).resolve().parents[2] / "platforms/descriptions/presets"


@pytest.mark.parametrize(
    "name, nodes, gpus, nics",
    [
        ("alps", 2688, 4, 4),
        ("lumi-g", 2978, 8, 4),
        ("leonardo", 3456, 4, 4),
        ("frontier", 9856, 8, 4),
        ("perlmutter", 1792, 4, 4),
        ("aurora", 10624, 12, 8),
        ("fugaku", 158976, 0, 0),
        ("titan", 19200, 1, 0),
        ("dgx-h100,nodes=70", 70, 8, 8),
        ("NVL72, racks=3", 54, 4, 4),
    ],
)
def test_a_preset_has_its_nodes_and_devices(topomgr, name, nodes, gpus, nics):
    machine = ("--machine", f"preset:{name}")
    info = topomgr.json("info", *machine)
    assert info["nodes"] == nodes
    first = topomgr.json("path", 0, 1, *machine)["steps"][0]["from"].split("/")[0]
    job = (*machine, "--hosts", first, "--ppn", max(gpus, 1), *["--gpus-per-rank", 1][: 2 * gpus])
    ranks = topomgr.json("ranks", *job)
    assert len({gpu for rank in ranks for gpu in rank.get("gpus") or []}) == gpus
    assert len({rank.get("nic") for rank in ranks} - {None}) == nics
    assert all(row["source"] for row in topomgr.json("model", *machine))


def test_a_copy_is_the_preset_until_it_is_edited(topomgr, tmp_path):
    text = (PRESETS / "frontier.json").read_text()
    words = (
        "--ppn",
        8,
        "--gpus-per-rank",
        1,
        "--pattern",
        "alltoall:64,bytes=9999999,library=nccl",
    )
    (tmp_path / "site.json").write_text(text)
    known = topomgr.json("eval", "--machine", "preset:frontier", *words)
    assert topomgr.json("eval", "--machine", "site.json", *words) == known
    site = json.loads(text)
    site["model"]["parameters"]["injection_bandwidth"] = 2 * 23.9e9
    (tmp_path / "site.json").write_text(json.dumps(site))
    halved = topomgr.json("eval", "--machine", "site.json", *words)
    assert halved["seconds"] == approx(2 * known["seconds"], rel=0.01)


def test_settings_and_layouts_override_a_presets_own(topomgr):
    job = ("--machine", "preset:lumi-g", "--gpus-per-rank", 1, "--bytes", 1000)
    bare = "overhead=7us,latency.link=0,bandwidth.link=1GB/s,eager_bandwidth=unlimited"
    assert topomgr.json("path", 0, 500, *job, "--model", bare)["seconds"] == approx(8e-6)
    assert topomgr.json("info", *job[:2], "--node-layout", "xk7")["node"]["cores"] == 16


def test_inside_a_job_the_hosts_find_their_places(topomgr):
    job = {"SLURM_JOB_ID": "1", "SLURM_JOB_NODELIST": "nid[005123-005124,007977]"}
    ranks = topomgr.json("ranks", "--machine", "preset:lumi-g", env=job)
    assert [rank["coords"][0] for rank in ranks] == [0, 1, 23]


@pytest.mark.parametrize(
    "words, cause",
    [
        ("summit", "there are alps, aurora"),
        ("alps,70", "KEY=VALUE"),
        ("alps,nodes=70", "unknown key 'nodes'"),
        ("alps,bandwidth=50", "--model bandwidth.link"),
        ("nvl72,racks=0", "from 1"),
    ],
)
def test_a_bad_preset_is_refused(topomgr, words, cause):
    assert cause in topomgr("info", "--machine", f"preset:{words}", status=1).stderr


def test_leonardos_hosts_share_leaves_as_in_its_slurm_topology(topomgr, data):
    def parts(machine, depth):
        ranks = topomgr.json("ranks", "--machine", machine, "--hosts", "lrdn[0001-3420]")
        firsts = {}
        return [firsts.setdefault(tuple(rank["coords"][depth]), rank["rank"]) for rank in ranks]

    listed = parts(data / "corpus/sites/leonardo-scontrol-topology.txt", slice(1, None))
    same = [a == b for a, b in zip(parts("preset:leonardo", slice(0, 3)), listed)]
    assert sum(same) >= 0.99 * len(same)


def rows(data, name):
    with open(data / "corpus/measured" / name) as file:
        return list(csv.DictReader(file, delimiter="\t"))


@pytest.mark.parametrize("other", range(1, 8))
def test_lumis_gpus_reach_each_other_as_was_measured(topomgr, data, other):
    wanted = ("lumi-g", "mpi", f"gpu0-{other}", str(1 << 30))
    (row,) = (
        row
        for row in rows(data, "pairs.tsv")
        if (row["machine"], row["library"], row["between"], row["bytes"]) == wanted
    )
    path = topomgr.json(
        "path", "gpu0", f"gpu{other}", "--machine", "preset:lumi-g", "--bytes", 1 << 30
    )
    assert path["seconds"] == approx(float(row["microseconds"]) / 1e6, rel=0.15)


def test_a_sample_of_the_measured_collectives_is_predicted(topomgr, data):
    hosts = {row["job"]: row["hosts"] for row in rows(data, "jobs.tsv")}
    factors = []
    for run in rows(data, "collectives.tsv")[::11]:
        ranks = int(run["nodes"]) * int(run["ppn"])
        keys = ",".join(f"{key}={run[key]}" for key in ("bytes", "library", "memory"))
        job = ["--machine", f"preset:{run['machine']}", "--ppn", run["ppn"]]
        job += ["--gpus-per-rank", 1] * (run["memory"] == "gpu")
        job += ["--hosts", hosts[run["job"]]] * (hosts[run["job"]] != "-")
        result = topomgr.json("eval", *job, "--pattern", f"{run['operation']}:{ranks},{keys}")
        ratio = 1e6 * result["seconds"] / float(run["microseconds"])
        factors.append(max(ratio, 1 / ratio))
    assert statistics.median(factors) < 1.2 and statistics.quantiles(factors, n=10)[-1] < 1.8
