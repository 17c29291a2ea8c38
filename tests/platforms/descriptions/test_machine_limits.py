"""Machines past a limit are refused in little memory, and names cannot break a launcher file."""

import json

import pytest

TOPOLOGY = "- topology: t\n"
TORUS = TOPOLOGY + "  torus3d:\n    toruses:\n"


def ours(**keys):
    return json.dumps({"format": "topomgr-machine", "version": 1, **keys})


def on_one_switch(**host):
    return ours(switches=["s"], hosts=[{"name": "a", "switch": "s"} | host])


def lines(count, line):
    return "".join(line.format(number, number + 1) for number in range(count))


SPECS = {
    "torus:100000x100000x100000": "too many routers",
    "mesh:100000x100000x100000": "too many routers",
    "torus:" + "x".join(["1"] * 17): "too many dimensions",
    "torus:99999999999999999999": "expected sizes from 1",
    "gemini:100000x100000x100000": "too many routers",
    "gemini:256x256x256": "too many nodes",
    "gemini:4x4x4,service=nid[0-16000000]": "too many service nodes",
    "fattree:100000x100000x100000": "too many nodes",
    "fattree:4x4,parents=100000x100000": "too many switches",
    "fattree:2;4096,4096;1,4096;100000000,1": "too many ports",
    "fattree:4096x4096,cables=4096x1": "too many links",
    "tree:100000x100000x100000@1,10,100": "too many nodes",
    "dragonfly:100000x100000x100000x100000": "too many nodes",
    "dragonfly:100000x1x1x1": "too many links",
    "dragonfly:aries,groups=100000": "groups takes a whole number from 1 to 1024",
    "dragonfly:aries,groups=2x2": "groups takes a whole number",
}

FILES = {
    "hosts in one list": ("SwitchName=s Nodes=n[0-99999999999]", "input:1: too many hosts"),
    "hosts over many lines": (
        lines(70, "SwitchName=s{0} Nodes=r{0}n[1-65536]\n"),
        "input:65: too many hosts",
    ),
    "hosts of many rings": (
        lines(70, "RingName=r{0} Nodes=r{0}n[1-65536]\n"),
        "input:65: too many hosts",
    ),
    "children": (
        "SwitchName=s Nodes=a\n" + lines(70, "SwitchName=t{0} Switches=s[1-65536]\n"),
        "input:66: too many cables",
    ),
    "levels": (
        "SwitchName=s0 Nodes=a\n" + lines(70, "SwitchName=s{1} Switches=s{0}\n"),
        "input:66: the switches below 's65' form a cycle, or more than 64 levels",
    ),
    "leaves of one host": (lines(257, "SwitchName=s{0} Nodes=a\n"), "too many adapters on 'a'"),
    "including a device": ("Include /dev/zero\n", "input:1: '/dev/zero' is a device or a pipe"),
    "including a folder": ("Include .\n", "input:1: .: "),
    "cells of a torus": (
        TORUS + "    - {name: t, dims: {x: 100000, y: 100000, z: 100000}, nodes: a}\n",
        "too many cells",
    ),
    "cells of two toruses": (
        TORUS + lines(2, "    - {{name: t{0}, dims: {{x: 200, y: 200, z: 200}}, nodes: a{0}}}\n"),
        "too many cells",
    ),
    "YAML aliases": (
        TOPOLOGY
        + "  region: &r {anchor: &a {x: 0, y: 0, z: 0}, dims: &d {x: 1, y: 1, z: 1}, nodes: %s}\n"
        % ("n" * 200)
        + "  torus: &t {name: t, dims: *d, regions: [%s]}\n" % ",".join(["*r"] * 300)
        + "  torus3d: {toruses: [%s]}\n" % ",".join(["*t"] * 300),
        "its aliases repeat too much",
    ),
    "YAML brackets": (TOPOLOGY + "  tree: " + "[" * 2000000, "input:2: nested too deeply"),
    "YAML lists": (TOPOLOGY + "- " * 1000000 + "a", "input:2: nested too deeply"),
    "YAML size": (TOPOLOGY + "- a\n" * 1100000, "too many bytes of YAML"),
    "JSON nesting": ('{"version": ' + "[" * 5000000, "nested more than 32 deep"),
    "saved hosts": (
        ours(switches=["s"], hosts=[{"name": f"r{r}n[1-65536]", "switch": "s"} for r in range(70)]),
        "too many hosts",
    ),
    "saved adapters": (
        on_one_switch(name="n[1-1000000]", adapters=[{"switch": "s"}] * 8),
        "too many hosts",
    ),
    "saved slots": (ours(job={"hosts": "n[1-16000000]", "ppn": 16000000}), "too many slots"),
    "saved axes": (
        ours(switches=["s"], axes=[{"name": "X", "extent": 16000000}] * 3),
        "too many places on the axes",
    ),
    "saved spec": (ours(spec="torus:100000x100000x100000"), "too many routers"),
}

VARIABLES = [
    ({"SLURM_JOB_NODELIST": "n[0-99999999999]"}, "SLURM_JOB_NODELIST: too many hosts"),
    (
        {"SLURM_JOB_NODELIST": "n[1-16000000]", "SLURM_TASKS_PER_NODE": "2(x16000000)"},
        "SLURM_TASKS_PER_NODE: too many slots",
    ),
    (
        {"SLURM_JOB_NODELIST": "n1", "SLURM_TASKS_PER_NODE": "1(x16000000)"},
        "has counts for 16000000 nodes",
    ),
    ({"LSB_MCPU_HOSTS": "a 16000000 b 16000000"}, "LSB_MCPU_HOSTS: too many slots"),
    (
        {
            "SLURM_JOB_NODELIST": "n1",
            "SLURM_TOPOLOGY_ADDR": "t[1-100000].s[1-100000].n1",
            "SLURM_TOPOLOGY_ADDR_PATTERN": "switch.switch.node",
        },
        "too many cables",
    ),
]


@pytest.mark.parametrize("spec", SPECS)
def test_a_spec_past_a_limit(in_100_mb, spec):
    assert SPECS[spec] in in_100_mb("info", "--machine", spec, status=1).stderr


@pytest.mark.parametrize("case", FILES)
def test_a_file_past_a_limit(in_100_mb, tmp_path, case):
    text, message = FILES[case]
    (tmp_path / "input").write_text(text)
    assert message in in_100_mb("info", "--machine", "input", status=1).stderr


@pytest.mark.parametrize("variables, message", VARIABLES)
def test_a_batch_job_past_a_limit(in_100_mb, tmp_path, variables, message):
    env = variables | {"TOPOMGR_SYSTEM_ROOT": str(tmp_path)}
    assert message in in_100_mb("info", env=env, status=1).stderr


@pytest.mark.parametrize(
    "leaf, message",
    [("", "too many included files"), ("#" * 1000000, "too many bytes of Slurm's topology")],
    ids=["files", "bytes"],
)
def test_includes_that_fan_out(in_100_mb, tmp_path, leaf, message):
    for level in range(6):
        (tmp_path / f"level{level}").write_text(f"Include level{level + 1}\n" * 100)
    (tmp_path / "level6").write_text(leaf)
    assert message in in_100_mb("info", "--machine", "level0", status=1).stderr


def test_one_node_of_a_huge_machine_costs_little(in_100_mb, tmp_path):
    (tmp_path / "input").write_text("a 0 0 0\nb 255 128 1\n")
    job = ["--machine", "torus:256x256x256", "--coordinates", "input"]
    in_100_mb("save", *job, "-o", "saved")
    path = in_100_mb("path", "--json", "--machine", "saved", "a", "b")
    assert json.loads(path.stdout)["hops"] == 1 + 128 + 1


def test_too_many_routers_for_a_table_of_distances(in_100_mb):
    job = ["--machine", "dragonfly:200x6x16x1", "--stencil", "19200"]
    assert "too many different switches or routers" in in_100_mb("eval", *job, status=1).stderr


@pytest.mark.parametrize(
    "text, message",
    [
        (on_one_switch(name="a slot=0\nrank 9=b"), "a host name cannot hold '='"),
        (on_one_switch(name="--mca"), "cannot start with '-'"),
        (ours(spec="mesh:2", hosts=[{"name": "a\nb", "coordinates": [0]}]), "not a host name"),
        (on_one_switch(location="a\nb"), "hosts[0].location: a name has"),
        (ours(switches=["s\nt"]), "switches[0]: a name has"),
        (ours(switches=["s"], assumptions=["\x1b[2J"]), "without line breaks or control"),
        (TOPOLOGY + '  tree: {switches: [{switch: "s\\nt", nodes: a}]}', "input:2: a name has"),
        ("SwitchName=s Nodes=$(reboot)", "a host name cannot hold '$'"),
        ("SwitchName=s\x1b Nodes=a", "expected a name in ASCII"),
        ('Switch 1 "S-1" # "s\x1b"\n[1] "H-2"[1] # "a"', "no line break or control character"),
        ("-a x1000c0s0b0n0", "input:1: expected a host"),
    ],
)
def test_a_name_stays_one_word_on_one_line(topomgr, tmp_path, text, message):
    (tmp_path / "input").write_text(text)
    assert message in topomgr("ranks", "--machine", "input", status=1).stderr


def test_an_adapters_description_cannot_name_an_option(topomgr, tmp_path):
    (tmp_path / "input").write_text(
        'Switch 3 "S-1"\n[1] "H-2"[1] # "--mca x"\n[2] "H-3"[1] # "a;id"\n[3] "H-4"[1] # "b -x y"\n'
    )
    job = ["--machine", "input", "--stencil", "1", "--format", "hostfile"]
    assert topomgr("map", *job).stdout == "b\n"
