"""OpenSM routes a simulated fat-tree, and topomgr reads what the real tools print."""

import shutil
import subprocess

import pytest

HOSTS = 128
pytestmark = pytest.mark.skipif(not shutil.which("ibsim"), reason="needs ibsim")


def test_a_node_name_map_names_a_host(topomgr, testbed, tmp_path):
    (tmp_path / "names").write_text('0x100000 "renamed mlx5_0"\n')
    dump = "ibnetdiscover -g --node-name-map names >fabric; dump_fts -a >all; dump_fts -n >bare"
    subprocess.run(
        ["env", "RADIX=4", testbed / "ib-fabric", "sh", "-c", dump],
        cwd=tmp_path,
        check=True,
        timeout=200,
    )
    for tables in ("all", "bare"):
        job = ["--machine", "fabric", "--routes", tables]
        assert topomgr.json("path", *job, "renamed", "node002")["hops"] == 2


@pytest.mark.parametrize("engine, flows", [("ftree", 1), ("minhop", 4)])
def test_the_worst_link_of_the_cyclic_shifts(topomgr, testbed, tmp_path, engine, flows):
    dump = "ibnetdiscover -f >full; ibnetdiscover -p >ports; dump_fts >tables"
    done = subprocess.run(
        ["env", f"ENGINE={engine}", testbed / "ib-fabric", "sh", "-c", dump],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=200,
    )
    assert f"{engine} tables configured" in done.stderr
    worst = 0
    for shift in range(1, HOSTS):
        (tmp_path / "sends").write_text(
            "".join(f"{i} {(i + shift) % HOSTS} 1\n" for i in range(HOSTS))
        )
        score = topomgr.json(
            "eval",
            "--machine",
            "full" if shift % 2 else "ports",
            "--routes",
            "tables",
            "--graph",
            "sends",
            "--graph-format",
            "edges",
        )
        worst = max(worst, score["max_link_load"])
    assert worst == flows
