"""Discovery from a pretend system: variables, files below a scratch root, and stand-in tools."""

import os
import socket
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
TREE = "SwitchName=s1 Nodes=n[1-2]\nSwitchName=s2 Nodes=n[3-4]\nSwitchName=top Switches=s[1-2]\n"
JOB = {"SLURM_JOB_NODELIST": "n[1,3-4]", "SLURM_TASKS_PER_NODE": "2(x2),1"}


@pytest.fixture
def system(topomgr, tmp_path):
    def ask(variables, files, *words, status=0):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
            (tmp_path / name).chmod(0o755)
        env = {"TOPOMGR_SYSTEM_ROOT": str(tmp_path), "PATH": str(tmp_path / "bin")} | variables
        return (
            topomgr(*words, env=env, status=status).stderr
            if status
            else topomgr.json(*words, env=env)
        )

    return ask


@pytest.mark.parametrize(
    "variables, text, source",
    [
        (JOB, "", "Slurm"),
        (
            {
                "SLURM_NODELIST": "n1,n3,n4",
                "SLURM_TASKS_PER_NODE": "1",
                "SLURM_JOB_CPUS_PER_NODE": "8(x2),4",
                "SLURM_CPUS_PER_TASK": "4",
            },
            "",
            "Slurm",
        ),
        (
            {
                "SLURM_JOB_NODELIST_HET_GROUP_0": "n[1,3]",
                "SLURM_TASKS_PER_NODE_HET_GROUP_0": "2(x2)",
                "SLURM_JOB_NODELIST_HET_GROUP_1": "n4",
                "SLURM_TASKS_PER_NODE_HET_GROUP_1": "1",
            },
            "",
            "Slurm (SLURM_JOB_NODELIST_HET_GROUP_0",
        ),
        ({"PBS_NODEFILE": "nodes"}, "n1\nn1\nn3\nn3\nn4\n", "PBS"),
        ({"LSB_MCPU_HOSTS": "n1 2 n3 2 n4 1 "}, "", "LSF"),
        ({"LSB_HOSTS": "n1 n1 n3 n3 n4"}, "", "LSF"),
        ({"LSB_MCPU_HOSTS": "batch2 1 n1 2 n3 2 n4 1", "CSM_ALLOCATION_ID": "7"}, "", "LSF"),
        ({"LSB_HOSTS": "n1 n1 n3 n3 n4", "CSM_ALLOCATION_ID": "7"}, "", "LSF"),
        (
            {"LSB_DJOB_HOSTFILE": "nodes", "CSM_ALLOCATION_ID": "7"},
            "batch2\nn1\nn1\nn3\nn3\nn4\n",
            "LSF (LSB_DJOB_HOSTFILE=nodes), without the launch node batch2",
        ),
        ({"OMPI_MCA_orte_default_hostfile": "nodes"}, "n1 slots=2\nn3 slots=2\nn4\n", "Open MPI"),
    ],
)
def test_finds_the_jobs_slots(system, variables, text, source):
    assert [rank["host"] for rank in system(variables, {"nodes": text}, "ranks")] == [
        "n1",
        "n1",
        "n3",
        "n3",
        "n4",
    ]
    info = system(variables, {}, "info")
    assert info["found"]["hosts"].startswith(source)
    assert info["kind"] == "switch" and "share one switch" in info["assumed"][0]


@pytest.mark.parametrize(
    "variables, files, where",
    [
        ({}, {"etc/slurm/topology.conf": TREE}, "etc/slurm/topology.conf"),
        ({"SLURM_CONF": "site/slurm.conf"}, {"site/topology.conf": TREE}, "site/topology.conf"),
        (
            {},
            {
                "etc/slurm/topology.conf": "broken=",
                "etc/slurm/topology.yaml": """
- topology: t
  tree:
    switches: [{switch: a, nodes: n1}, {switch: b, nodes: 'n[3-4]'}, {switch: c, children: 'a,b'}]
""",
            },
            "topology.yaml",
        ),
        (
            {},
            {"etc/slurm/slurm.conf": "", "etc/slurm/topology.conf": TREE}
            | {"run/slurm/conf/slurm.conf": "", "run/slurm/conf/topology.conf": "stale="},
            "etc/slurm/topology.conf",
        ),
        (
            {},
            {"etc/slurm/topology.conf": "stale="}
            | {"run/slurm/conf/slurm.conf": "", "run/slurm/conf/topology.conf": TREE},
            "run/slurm/conf/topology.conf",
        ),
        (
            {"SLURM_JOB_ID": "7", "SLURM_CLUSTER_NAME": "c", "SLURM_TOPO_LEN": "20"},
            {"bin/scontrol": f"#!/bin/sh\nprintf \"%.${{SLURM_TOPO_LEN:-999}}s\" '{TREE}'\n"},
            "scontrol",
        ),
    ],
)
def test_finds_the_sites_topology(system, variables, files, where):
    assert where in system(JOB | variables, files, "info")["found"]["network"]
    assert [system(JOB | variables, {}, "path", a, b)["hops"] for a, b in ((0, 2), (2, 4))] == [
        4,
        2,
    ]


def test_a_host_that_the_site_lacks_is_named(system):
    files = {"etc/slurm/topology.conf": TREE}
    assert "no node 'n9'" in system({"SLURM_JOB_NODELIST": "n[1,9]"}, files, "info", status=1)
    assert (
        "none of the job's hosts" in system({}, files, "info", "--hosts", "x,y")["passed_over"][0]
    )
    assert (
        system({}, files, "info", "--hosts", "n[1,9]", "--machine", "switch:")["kind"] == "switch"
    )


def test_a_file_takes_the_jobs_hosts_and_a_spec_does_not(system):
    assert system(JOB, {"tree": TREE}, "info", "--machine", "tree")["hostlist"] == "n[1,3-4]"
    assert system({"SLURM_JOB_NODELIST": "x1"}, {}, "info", "--machine", "tree")["ranks"] == 4
    assert (
        system({"SLURM_JOB_NODELIST": "broken["}, {}, "info", "--machine", "torus:4")["ranks"] == 4
    )


def test_slurms_address_places_one_node_only(system):
    address = {
        "SLURM_TOPOLOGY_ADDR": "top.s1.n1",
        "SLURM_TOPOLOGY_ADDR_PATTERN": "switch.switch.node",
    }
    assert system(address | {"SLURM_JOB_NODELIST": "n1"}, {}, "info")["routers"] == 2
    assert "top.s1.n1" in system(address | JOB, {}, "info")["passed_over"][0]


@pytest.mark.parametrize(
    "address, pattern",
    [
        ("r0:2.n1", "ring:position.node"),
        ("t:0:1:0.n1", "torus:x:y:z.node"),
        ("..n1", "switch.switch.node"),
    ],
)
def test_an_address_that_names_no_switch_is_passed_over(system, address, pattern):
    variables = {"SLURM_TOPOLOGY_ADDR": address, "SLURM_TOPOLOGY_ADDR_PATTERN": pattern}
    info = system(variables | {"SLURM_JOB_NODELIST": "n1"}, {}, "info")
    assert info["kind"] == "switch" and "does not put every host" in info["passed_over"][0]


@pytest.mark.parametrize(
    "script, cause",
    [(f"echo '{TREE}'; exit 1", "failed"), ("echo TorusName=t Dims=2x1x1", "topology.yaml")],
    ids=["failure", "torus"],
)
def test_an_answer_of_scontrol_that_is_of_no_use_is_passed_over(system, script, cause):
    variables = JOB | {"SLURM_JOB_ID": "7", "SLURM_CLUSTER_NAME": "c"}
    info = system(variables, {"bin/scontrol": f"#!/bin/sh\n{script}\n"}, "info")
    assert info["kind"] == "switch" and cause in info["passed_over"][0]


def test_cray_files_tell_aries_from_gemini(system):
    job = {"SLURM_JOB_NODELIST": "nid[02305,13055]"}
    cori = {"proc/cray_xt/nid": "2305\n", "proc/cray_xt/cname": "c0-1c0s0n1\n"}
    assert [rank["coords"][:3] for rank in system(job, cori, "ranks")] == [[6, 0, 0], [33, 5, 15]]
    titan = {"proc/cray_xt/nid": "10202\n", "proc/cray_xt/cname": "c23-5c1s2n2\n"}
    info = system(job, titan, "info")
    assert info["kind"] == "switch" and "gemini:" in info["passed_over"][0]


def test_xnames_make_a_slingshot(system):
    info = system(
        {"PBS_NODEFILE": "nodes"},
        {"nodes": "x1922c1s1b0n0.hsn.example\nx1922c3s0b0n0.hsn.example\n"},
        "info",
    )
    assert (info["kind"], info["job_routers"]) == ("dragonfly", 2)
    own = system(
        {"SLURM_JOB_NODELIST": socket.gethostname()}, {"etc/cray/xname": "x1000c3s0b1n0\n"}, "ranks"
    )
    assert own[0]["coords"][:3] == [0, 0, 7]


def test_outside_a_job_it_describes_this_machine(system):
    info = system({}, {"etc/slurm/topology.conf": TREE}, "info")
    assert (info["hostlist"], info["nodes"]) == (socket.gethostname(), 1)
    assert info["node"]["pus"] >= len(os.sched_getaffinity(0))


HEADER = """typedef struct { unsigned char mesh_x, mesh_y, mesh_z; } place;
typedef int PMI_BOOL;
int PMI_Initialized(PMI_BOOL*);
int {0}_max_dimension(place*);
int {0}_meshcoord(unsigned short, place*);
"""
LIBRARY = """int PMI_Initialized(PMI_BOOL* yes) { *yes = 1; return 0; }
int {0}_max_dimension(place* at) { *at = (place){4, 2, 7}; return 0; }
int {0}_meshcoord(unsigned short nid, place* at) {
    *at = (place){nid / 2, 1, 3};
    return nid < 6 ? 0 : -1;
}
"""
PROGRAM = """#include "platforms/discovery/cray_libraries.cpp"
#include <cstdio>
std::string topomgr::nid_host_name(int nid) { return std::to_string(nid); }
int main() {
    const auto found = topomgr::ask_cray_libraries();
    std::printf("%s %d %zu %d", found.library.c_str(), found.extents.at(2), found.nodes.size(),
                found.nodes.at(5).coordinates[0]);
}
"""


@pytest.mark.parametrize(
    "name, header, prefix", [("RCA", "rca_lib.h", "rca_get"), ("PMI", "pmi.h", "PMI_Get")]
)
def test_a_build_with_crays_headers_asks_its_library(tmp_path, name, header, prefix):
    declarations = HEADER.replace("{0}", prefix)
    (tmp_path / header).write_text(f'extern "C" {{\n{declarations}}}\n')
    (tmp_path / "stand_in.c").write_text(declarations + LIBRARY.replace("{0}", prefix))
    (tmp_path / "ask.cpp").write_text(PROGRAM)
    for command in (
        ["cc", "-shared", "-fPIC", "stand_in.c", "-o", "librca.so.0"],
        [
            "c++",
            "-std=c++20",
            "-D__CRAYXT_COMPUTE_LINUX_TARGET",
            "-I.",
            f"-I{ROOT}",
            "ask.cpp",
            "-o",
            "ask",
        ],
    ):
        subprocess.run(command, cwd=tmp_path, check=True)
    env = {"LD_LIBRARY_PATH": "."} if name == "RCA" else {"LD_PRELOAD": "./librca.so.0"}
    assert subprocess.check_output(["./ask"], cwd=tmp_path, env=env, text=True) == f"{name} 8 6 2"


@pytest.mark.parametrize(
    "distribution, hosts",
    [
        ({"SLURM_DISTRIBUTION": "block:cyclic"}, "111224"),
        ({"SLURM_DISTRIBUTION": "cyclic"}, "124121"),
        ({"SLURM_DISTRIBUTION": "plane", "SLURM_DIST_PLANESIZE": "2"}, "112241"),
        (
            {"SLURM_DISTRIBUTION": "arbitrary", "SLURM_ARBITRARY_NODELIST": "n4,n1,n2,n1,n1,n2"},
            "412112",
        ),
    ],
)
def test_slots_follow_slurms_distribution(system, distribution, hosts):
    job = {"SLURM_JOB_NODELIST": "n[1-2,4]", "SLURM_TASKS_PER_NODE": "3,2,1"} | distribution
    assert "".join(rank["host"][1] for rank in system(job, {}, "ranks")) == hosts


def scontrol(topology, version="slurm 25.05.1"):
    script = f'case "$*" in --version) echo {version};; "show topology"*) echo "{topology}";; esac'
    return {"bin/scontrol": f"#!/bin/sh\n{script}\n"}


def test_nodes_that_only_the_controller_has_placed(system):
    files = scontrol(TREE) | {
        "etc/slurm/slurm.conf": "TopologyPlugin=topology/tree\n",
        "etc/slurm/topology.conf": "SwitchName=s1 Nodes=n[1-2]\n",
    }
    assert system(JOB | {"SLURM_JOB_ID": "7"}, files, "path", "n1", "n3")["hops"] == 4


@pytest.mark.parametrize("version, hosts", [("25.11.2", "123"), ("26.05.0", "132")])
def test_a_newer_slurm_lays_tasks_out_by_its_topology(system, version, hosts):
    tree = "SwitchName=a Nodes=n[1,3]\nSwitchName=b Nodes=n2\nSwitchName=top Switches=a,b\n"
    files = scontrol(tree, f"slurm {version}") | {
        "etc/slurm/slurm.conf": "",
        "etc/slurm/topology.conf": tree,
    }
    job = {"SLURM_JOB_ID": "7", "SLURM_JOB_NODELIST": "n[1-3]", "SLURM_TASKS_PER_NODE": "1(x3)"}
    assert "".join(rank["host"][1] for rank in system(job, files, "ranks")) == hosts


@pytest.mark.parametrize("partition, hops", [("usual", 2), ("far", 4)])
def test_a_partition_has_its_own_topology(system, partition, hops):
    files = {
        "etc/slurm/slurm.conf": "PartitionName=usual Nodes=ALL\nPartitionName=far Topology=deep\n",
        "etc/slurm/topology.yaml": """
- topology: shallow
  cluster_default: true
  tree: {switches: [{switch: s, nodes: "n[1-4]"}]}
- topology: deep
  tree:
    switches:
      - {switch: a, nodes: "n[1-2]"}
      - {switch: b, nodes: "n[3-4]"}
      - {switch: top, children: "a,b"}
""",
    }
    assert (
        system(JOB | {"SLURM_JOB_PARTITION": partition}, files, "path", "n1", "n3")["hops"] == hops
    )


def test_without_a_network_nothing_is_called_optimal(topomgr, tmp_path):
    job, env = ("--hosts", "a,b,c,d"), {"TOPOMGR_SYSTEM_ROOT": str(tmp_path)}
    for words in ("map", "--pattern", "ring:4"), ("select", "--nodes", 2):
        said = topomgr(*words, *job, env=env).stderr
        assert "no network is known" in said and "--machine" in said and "optimal" not in said
        stated = topomgr(*words, *job, "--machine", "switch:", env=env).stderr
        assert "(optimal)" in stated and "no network" not in stated
    assert topomgr.json("eval", "--pattern", "ring:4", *job, env=env)["network_known"] is False
