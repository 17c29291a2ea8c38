"""Small Slurm, InfiniBand and saved machines, with answers worked by hand."""

import json
import re
import subprocess

import pytest

TREE = """SwitchName=s1 Nodes=a,b
SwitchName=s2 Nodes=c,d
SwitchName=top Switches=s[1-2]
"""

# a and b on s1, c and d on s2, and a second adapter of each on the storage switch st.
HOSTS = {"a": "s1", "b": "s1", "c": "s2", "d": "s2"}
GUIDS = {"s1": 0x11, "s2": 0x12, "st": 0x13}


def port_list():
    def line(kind, lid, port, guid, name, switch, switch_port, speed="4x EDR"):
        return (
            f"{kind} {lid} {port} {guid:#018x} {speed} - SW {GUIDS[switch]} {switch_port} "
            f"{GUIDS[switch]:#018x} ( '{name}' - '{switch}' )\n"
        )

    text = line("SW", 0x11, 7, 0x11, "s1", "s2", 7) + line(
        "SW", 0x11, 8, 0x11, "s1", "s2", 8, "1x QDR"
    )
    for n, (host, leaf) in enumerate(HOSTS.items(), 1):
        text += line("CA", n, 1, 0x100 + n, f"{host} mlx5_0", leaf, n)
        text += line("CA", 4 + n, 1, 0x200 + n, f"{host} mlx5_1", "st", n)
    return text


def table(switch, ports):
    rows = "".join(f"{lid:#06x} {port:03} : (Channel Adapter)\n" for lid, port in ports.items())
    return f"Unicast lids [0x0-0x13] of switch Lid 1 guid {GUIDS[switch]:#018x} ({switch}):\n{rows}"


@pytest.fixture
def machine(tmp_path):
    def write(text, name="machine"):
        (tmp_path / name).write_text(text)
        return ["--machine", name]

    return write


def hops(topomgr, job, *pairs):
    return [topomgr.json("path", *job, *pair.split())["hops"] for pair in pairs]


def test_slurms_lexical_rules(topomgr, machine, tmp_path):
    (tmp_path / "more.conf").write_text('switchname = s2 NODES="c,d" LinkSpeed=10\n')
    job = machine(
        "$ cat topology.conf\n\nSwitchName=s\\#1 Nodes=a,\\ # joined\nb\n"
        "INCLUDE more.conf\nSwitchName=s3\tNodes=e[1-2]x\nSwitchName=top Switches=s[2-3]\n"
    )
    assert hops(topomgr, job, "a b", "c d", "c e2x") == [2, 2, 4]
    assert topomgr.json("path", *job, "a", "b")["steps"][0]["to"] == "s#1"


def test_scontrol_lists_nodes_beside_switches(topomgr, machine):
    job = machine(
        "SwitchName=l0 Level=0 LinkSpeed=1 Nodes=a,b\nSwitchName=l1 Level=0 Nodes=c\n"
        "SwitchName=top Level=1 LinkSpeed=1 Nodes=a,b,c Switches=l[0-1]\n"
    )
    assert hops(topomgr, job, "a b", "a c") == [2, 4]


def test_scontrol_shows_a_ring_with_its_size(topomgr, machine):
    assert hops(topomgr, machine("RingName=r0 Nodes=a[1-8] RingSize=8\n"), "a1 a7") == [2]


def test_a_switchs_name_is_arbitrary(topomgr, machine):
    job = machine("SwitchName=r/1 Nodes=a\nSwitchName=r/2 Nodes=b\nSwitchName=t Switches=r/1,r/2")
    assert hops(topomgr, job, "a b") == [4]


def test_an_included_files_name_may_hold_the_clusters(topomgr, machine, tmp_path):
    (tmp_path / "elm.conf").write_text(TREE)
    info = topomgr.json("info", *machine("Include %c.conf\n"), env={"SLURM_CLUSTER_NAME": "elm"})
    assert info["nodes"] == 4


def test_yaml_keys_that_slurm_passes_over(topomgr, machine):
    job = machine(
        """- topology: t
  flat: false
  block: {}
  tree:
    switches:
      - {switch: top, children: 's[1-2]', nodes: ''}
      - {switch: s1, children: s2, nodes: a}
      - {switch: s2, children: '', nodes: b}
"""
    )
    assert hops(topomgr, job, "a b") == [4]


def test_a_yaml_torus_may_have_no_nodes_yet(topomgr, machine):
    torus = "    - {name: %s, dims: {x: 3, y: 1, z: 1}%s}\n"
    toruses = torus % ("p", ", nodes: 'a,b,c'") + torus % ("q", "")
    assert hops(topomgr, machine("- topology: t\n  torus3d:\n    toruses:\n" + toruses), "a c") == [
        1
    ]


def test_a_node_name_map_renames_adapters_on_their_switches_lines_only(topomgr, machine):
    job = machine(
        'Switch 2 "S-1" # "s"\n[1] "H-2"[1] # "a mlx5_0"\n[2] "H-3"[1] # "localhost HCA-1"\n'
        'Ca 1 "H-2" # "localhost HCA-1"\nCa 1 "H-3" # "b HCA-1"\n'
    )
    assert [rank["host"] for rank in topomgr.json("ranks", *job)] == ["a", "b"]


def test_a_coordinate_tables_names_match_as_a_machine_files_do(topomgr, tmp_path):
    (tmp_path / "table").write_text("host,nid,x\nn1.example.org,7,0\nn2,8,3\n")
    job = ["--machine", "mesh:4", "--coordinates", "table"]
    topomgr("save", *job, "-o", "saved")
    for each in (job, ["--machine", "saved"]):
        assert hops(topomgr, each, "n1 n2.example.org", "nid00007 n2") == [3, 3]


@pytest.mark.parametrize("spec, expected", [("torus:8", 1), ("mesh:8", 7)])
def test_the_machine_says_whether_an_axis_wraps(topomgr, spec, expected):
    assert hops(topomgr, ["--machine", spec, "--hosts", "0,1,7"], "0 2") == [expected]


def test_coordinates_are_node_leaf_and_pod(topomgr, machine):
    leaves = "".join(f"SwitchName=l{i} Nodes=n[{2 * i}-{2 * i + 1}]\n" for i in range(6))
    job = machine(
        leaves + "SwitchName=p0 Switches=l[0-2]\nSwitchName=p1 Switches=l[3-5]\n"
        "SwitchName=top Switches=p[0-1]\n"
    )
    assert topomgr.json("info", *job)["dims"] == [2, 3, 2]
    assert topomgr.json("ranks", *job, "--hosts", "n9")[0]["coords"][:3] == [1, 1, 1]


@pytest.mark.parametrize(
    "sizes, expected", [("", [2, 4, 6, 8]), ("BlockSizes=2,8\n", [2, 4, 4, 6])]
)
def test_blocks_pair_up(topomgr, machine, sizes, expected):
    job = machine(
        "".join(f"BlockName=b{i} Nodes=n[{2 * i}-{2 * i + 1}]\n" for i in range(8)) + sizes
    )
    assert hops(topomgr, job, "n0 n1", "n0 n2", "n0 n6", "n0 n8") == expected


def test_rings_wrap_and_are_apart(topomgr, machine):
    job = machine("RingName=r0 Nodes=a[1-8]\nRingName=r1 Nodes=b[1-5]\n")
    assert hops(topomgr, job, "a1 a8", "a1 a5", "b1 b4") == [1, 4, 2]
    assert "no route from 'a1' to 'b1'" in topomgr("path", *job, "a1", "b1", status=1).stderr


def test_yaml_torus_regions_fill_with_x_fastest(topomgr, machine):
    job = machine(
        """- {topology: plain, cluster_default: true, flat: true}
- topology: cube
  torus3d:
    toruses:
      - name: t
        dims: {x: 4, y: 4, z: 2}
        regions:
          - {anchor: {x: 0, y: 0, z: 0}, dims: {x: 2, y: 2, z: 1}, nodes: 'a[0-3]'}
          - {anchor: {x: 2, y: 2, z: 1}, dims: {x: 2, y: 2, z: 1}, nodes: 'b[0-3]'}
"""
    )
    assert hops(topomgr, [*job, "--hosts", "a0,b3"], "a0 b3") == [2]
    job += ["--topology", "cube"]
    assert topomgr.json("ranks", *job, "--hosts", "b1")[0]["coords"][:3] == [3, 2, 1]
    assert hops(topomgr, job, "a0 b3", "a0 b0") == [3, 5]
    assert "there are plain, cube" in topomgr("info", *job[:3], "cub", status=1).stderr


def test_zero_padding_tells_hosts_apart(topomgr, machine):
    job = machine(
        "SwitchName=s1 Nodes=n1,n[008-010]\nSwitchName=s2 Nodes=n01\nSwitchName=t Switches=s1,s2"
    )
    assert topomgr.json("info", *job)["nodes"] == 5
    assert hops(topomgr, job, "n1 n010", "n1 n01") == [2, 4]
    assert "no node 'n8'" in topomgr("info", *job, "--hosts", "n8", status=1).stderr
    topomgr("save", *job, "--hosts", "n1,n01,n[008-010]", "-o", "saved")
    hosts = [rank["host"] for rank in topomgr.json("ranks", "--machine", "saved")]
    assert hosts == ["n1", "n01", "n008", "n009", "n010"]


def test_hosts_on_one_switch_match_in_any_case(topomgr):
    job = ["--machine", "switch:", "--hosts", "n1,n2,N2"]
    assert topomgr.json("info", *job)["nodes"] == 2
    assert hops(topomgr, job, "N1 n2") == [2]


def test_hosts_on_one_switch_answer_to_their_short_names(topomgr):
    assert hops(topomgr, ["--machine", "switch:", "--hosts", "n1.x.org,n2.x.org"], "n1 n2") == [2]


def test_long_and_short_names_match_when_unique(topomgr, machine):
    job = machine("SwitchName=s Nodes=n1,n2.example.org,n3.a.example,n3.b.example\n")
    ranks = topomgr.json("ranks", *job, "--hosts", "n1.example.org,N2,n3.b.example")
    assert [(rank["host"], rank["coords"][0]) for rank in ranks] == [
        ("n1.example.org", 0),
        ("N2", 1),
        ("n3.b.example", 3),
    ]
    for hosts, message in [
        ("n3", "'n3' could be 'n3.a.example' or 'n3.b.example'"),
        ("n4.example.org", "no node 'n4.example.org'"),
        ("n2.example.net", "no node 'n2.example.net'"),
        ("n1.a.example,n1.b.example", "would both be"),
    ]:
        assert message in topomgr("info", *job, "--hosts", hosts, status=1).stderr


@pytest.mark.parametrize(
    "text, rails",
    [
        (port_list(), "mlx5_0"),
        (port_list(), "^mlx5_1:1"),
        (port_list(), "^st"),
        (TREE + "SwitchName=st Nodes=a,b,c,d\n", "s[1-2]"),
    ],
)
def test_a_storage_rail_does_not_flatten_the_tree(topomgr, machine, text, rails):
    job = machine(text)
    assert topomgr.json("info", *job)["nodes"] == 4
    near, far = hops(topomgr, [*job, "--rails", rails], "a b", "a c")
    assert near == 2 < far
    assert hops(topomgr, job, "a b", "a c") == [near, far]
    assert "'st' carries storage" in " ".join(topomgr.json("info", *job)["assumed"])
    assert hops(topomgr, [*job, "--rails", "s1,s2,st"], "a b", "a c") == [2, 2]
    assert "named 'mlx9'" in topomgr("info", *job, "--rails", "mlx9", status=1).stderr


def test_equally_near_rails_share_the_load(topomgr, machine, tmp_path):
    (tmp_path / "sends").write_text("0 1 1000\n")
    job = [
        *machine(port_list()),
        "--rails",
        "mlx5_[0-1]",
        "--graph",
        "sends",
        "--graph-format",
        "edges",
    ]
    assert topomgr.json("eval", *job, "--hosts", "a,b")["max_link_load"] == 500
    assert topomgr.json("eval", *job, "--hosts", "a,c")["max_link_load"] == 1000


def test_islands_are_kept_and_have_no_route(topomgr, machine):
    job = machine("SwitchName=s1 Nodes=a,b\nSwitchName=s2 Nodes=c,d\n")
    assert topomgr.json("info", *job)["nodes"] == 4
    assert topomgr.json("eval", *job, "--hosts", "a,b", "--stencil", "2,wrap=0")["hop_bytes"] == 2
    for command in ("eval", "map"):
        message = topomgr(command, *job, "--hosts", "a,c", "--stencil", "2", status=1).stderr
        assert "no route from 'a' to 'c'" in message
    assert topomgr.json("select", *job, "--hosts", "a,c,d", "--nodes", 2)["hosts"] == ["c", "d"]
    assert "largest island has 2" in topomgr("select", *job, "--nodes", 3, status=1).stderr


def test_tables_pick_the_cable_and_its_speed(topomgr, machine, tmp_path):
    (tmp_path / "tables").write_text(
        table("s1", {1: 1, 3: 8, 4: 7}) + table("s2", {1: 7, 3: 3, 4: 7})
    )
    job = [*machine(port_list()), "--rails", "mlx5_0", "--routes", "tables"]
    speeds = [
        [step["bandwidth"] for step in topomgr.json("path", *job, *pair)["steps"]]
        for pair in ("ac", "ca")
    ]
    assert speeds == [[12.5e9, 1e9, 12.5e9], [12.5e9] * 3]
    assert "sends LID 4 round a loop" in topomgr("path", *job, "a", "d", status=1).stderr
    assert (
        "from 'a' to 'b': switch 's1' has no entry for LID 2"
        in topomgr("path", *job, "a", "b", status=1).stderr
    )


def test_a_file_written_by_hand(topomgr, machine):
    job = machine(
        json.dumps(
            {
                "format": "topomgr-machine",
                "version": 1,
                "model": {"version": 1, "parameters": {}},
                "switches": ["left", "middle", "right"],
                "cables": [
                    {"from": "left", "to": "middle", "bandwidth": 2},
                    {"from": "middle", "to": "right"},
                ],
                "hosts": [{"name": "n[1-2]", "switch": "left"}, {"name": "n3", "switch": "right"}],
                "job": {"hosts": "n3,n1", "ppn": 2},
            }
        )
    )
    assert [rank["host"] for rank in topomgr.json("ranks", *job)] == ["n3", "n3", "n1", "n1"]
    assert hops(topomgr, [*job, "--hosts", "n[1-3]"], "n1 n2", "n1 n3") == [2, 4]


@pytest.mark.parametrize(
    "job",
    [
        ["--machine", "torus:4x4x4,tie=down", "--hosts", "9,3,60,17,9,3,2,2"],
        ["--machine", "gemini:11x6x8", "--hosts", "700,3,2,415", "--ppn", 2],
        ["--machine", "tree:2x2x2@1,10,100"],
        ["--machine", "mesh:4x4", "--coordinates", "table", "--ppn", 2],
        ["--machine", "dragonfly:aries", "--hosts", "nid[00000-00004,00070,00400,09000]"],
        ["--machine", "ports", "--ppn", 2],
        ["--machine", "switch:", "--hosts", "a,b,c,a,b,c,d,d"],
    ],
)
def test_every_platform_saves_and_reads_back(topomgr, tmp_path, job):
    (tmp_path / "table").write_text("a 0 0\nb 3 1\nc 3 1\nd 2 3\n")
    (tmp_path / "ports").write_text(port_list())
    commands = (["ranks"], ["eval", "--stencil", "4x2,weights=1000x7"])
    original = [topomgr.json(*command, *job) for command in commands]
    topomgr("save", *job, "-o", "saved")
    (tmp_path / "table").unlink()
    # A file does not tell a switch that was stated from one that was guessed.
    original[1]["network_known"] = "switch:" not in job
    assert [topomgr.json(*command, "--machine", "saved") for command in commands] == original
    assert topomgr("save", "--machine", "saved").stdout == (tmp_path / "saved").read_text()


OURS = '{"format": "topomgr-machine", "version": '


def test_saving_again_keeps_the_time_model(topomgr, machine):
    model = '"model": {"version": 1, "parameters": {"overhead": 5e-5, "latency.X": 0}}}'
    topomgr("save", *machine(OURS + '1, "spec": "torus:4", ' + model), "-o", "saved")
    assert topomgr.json("path", 0, 1, "--machine", "saved")["seconds"] == pytest.approx(5e-5)


def test_save_and_select_see_the_job_and_model_that_other_commands_do(topomgr, tmp_path):
    (tmp_path / "hosts").write_text("nid00003\nnid00003\nnid00009\nnid00009\n")
    job = "--machine", "gemini:2x2x8", "--mapping", "hosts"
    assert topomgr("select", *job, "--nodes", 2).stdout == "nid[00003,00009]\n"
    topomgr("save", *job, "--model", "overhead=5us", "-o", "saved")
    saved = json.loads((tmp_path / "saved").read_text())
    assert saved["job"] == {"hosts": "nid[00003,00009]", "ppn": 2}
    assert saved["model"]["parameters"]["overhead"]["value"] == pytest.approx(5e-6)


def test_a_piped_machine_is_read_once_or_refused(topomgr, tmp_path):
    def piped(text, *words):
        command = [topomgr.program, *words, "--machine", "/dev/stdin"]
        return subprocess.run(command, input=text, cwd=tmp_path, capture_output=True, text=True)

    (tmp_path / "hosts").write_text("c\nc\na\n")
    ranks = json.loads(piped(TREE, "ranks", "--json", "--mapping", "hosts").stdout)
    assert [rank["host"] for rank in ranks] == ["c", "c", "a"]
    model = '"model": {"version": 1, "parameters": {"latency.X": 2}}'
    saved = piped(
        OURS + f'1, "spec": "torus:4", {model}}}', "save", "--model", "overhead=1s"
    ).stdout
    assert json.loads(piped(saved, "path", "0", "1", "--json").stdout)["seconds"] == 3


def test_a_saved_machine_holds_only_the_topology_it_was_saved_from(topomgr, machine):
    entry = "- {topology: %s, tree: {switches: [{switch: s, nodes: 'a,b'}]}}\n"
    topomgr("save", *machine(entry % "one" + entry % "two"), "-o", "saved")
    assert hops(topomgr, ["--machine", "saved", "--topology", "one"], "a b") == [2]
    refusal = topomgr("info", "--machine", "saved", "--topology", "two", status=1).stderr
    assert "saved from the topology 'one'" in refusal


@pytest.mark.parametrize(
    "text, message",
    [
        ("", "machine:1: not a machine"),
        (TREE + "SwitchName=s1 Nodes=e\n", "machine:4: 's1' is defined at machine:1 too"),
        (TREE + "SwitchName=x Switches=s3\n", "machine:4: switch 'x' has the child 's3'"),
        (TREE + "SwitchName=x Switches=s1 Nodes=e\n", "machine:4: switch 'x' has both"),
        (TREE + "SwitchName=x Switches=y\nSwitchName=y Switches=x\n", "form a cycle"),
        (TREE + "SwitchName=x\u00a0Nodes=e\n", "machine:4: expected a name in ASCII"),
        (TREE + "SwitchName=x Node=e\n", "machine:4: unexpected key 'node'"),
        (TREE + "SwitchName=x Nodes=e[1-\n", "machine:4: "),
        (TREE + "BlockName=x Nodes=e\n", "machine:4: switches, blocks and rings cannot be mixed"),
        (TREE + "Include absent\n", "machine:4: absent: cannot open"),
        ("Include machine\n", "too many files that include each other"),
        ("BlockName=b Nodes=a\nBlockSizes=4,12\n", "machine:2: each block size"),
        ("- topology: t\n  tree:\n    switches: [\n", "not valid as Slurm's YAML"),
        (
            "- topology: t\n  tree:\n    switches:\n      - nodes: a\n",
            "machine:4: expected the key 'switch'",
        ),
        ('Switch 8 "S-1"\n[1] "H-2"[1]\n[2] "H-', "machine:3: expected the id"),
        (
            'Switch 8 "S-1"\n[1] "H-2"[1]\n[1] "H-3"[1]\n',
            "machine:3: port 1 of 'S-1' already leads",
        ),
        ('Switch 8 "S-1"\n', "machine: no host"),
        (OURS + "3}", "machine: this is version 3"),
        (OURS + '1,\n"switches": [', "line 2"),
        (
            OURS + '1, "switches": ["s"], "hosts": [{"name": "a", "switch": "t"}]}',
            "hosts[0].switch: there is no",
        ),
        (OURS + '1, "switches": ["s"], "cable": []}', "unknown key 'cable'"),
        (
            OURS + '1, "spec": "torus:4", "hosts": [{"name": "a", "coordinates": [4]}]}',
            "'a' has X=4",
        ),
        (OURS + "[[1]]}", "version: expected a whole number"),
        (OURS + '1, "kind": "tree", "switches": []}', 'kind: a tree is described by a "spec"'),
        (OURS + '1, "kind": "dragonfly", "switches": []}', "a dragonfly has three"),
        (OURS + '1, "switches": [{"name": "s", "forwarding": "012"}]}', "two hexadecimal digits"),
        ("SwitchName s0 Nodes z\n" + TREE, "machine:1: expected Key=Value"),
        ("RingName=r Nodes=a\nRingName=r Nodes=b\n", "'r' is defined twice"),
        (
            "- topology: t\n  tree:\n    switches:\n      - {switch: s, node: a}\n",
            "machine:4: unknown key 'node'",
        ),
        (
            "- topology: t\n  block:\n    block_size: [1]\n    blocks: [{block: b, nodes: a}]\n",
            "machine:3: unknown key 'block_size'",
        ),
        ("TorusName=t Dims=2x1x1 Nodes=a,b\n", "give topology.yaml instead"),
        ("Include %c.conf\n", "set SLURM_CLUSTER_NAME"),
        (
            "- topology: t\n  torus3d:\n    toruses:\n"
            "    - {name: t, dims: {x: 1, y: 1, z: 1}, nodes: a, regions: [{}]}\n",
            "machine:4: a torus has either nodes or regions",
        ),
        ("a x1000c0s0b0\nb x1000c0s0b0n1\n", "machine:1: expected a host and its xname"),
    ],
    ids=lambda value: value[-30:],
)
def test_bad_files_are_refused_with_the_cause(topomgr, machine, text, message):
    assert message in topomgr("info", *machine(text), status=1).stderr


@pytest.mark.parametrize(
    "words, message",
    [
        (["--hosts", "a,b", "--topology", "topology.conf"], "for a file, use --machine"),
        (["--machine", "dragonfly:slingshot,bandwidth=25", "--hosts", "a"], "this takes none"),
        (["--machine", "torus:4", "--hosts", "n0"], "--coordinates gives them"),
        (["--machine", "fattree:4x8,bandwidth=12.5e9"], "in GB/s"),
        (["--machine", "gemini:2x2x2,bandwidth=12.5GB/s"], "in GB/s"),
    ],
)
def test_a_likely_mistake_is_named(topomgr, tmp_path, words, message):
    env = {"TOPOMGR_SYSTEM_ROOT": str(tmp_path)}
    assert message in topomgr("info", *words, env=env, status=1).stderr


def test_select_packs_leaves_and_boxes(topomgr):
    chosen = topomgr(
        "select", "--machine", "fattree:4x2x2", "--hosts", "0,4,5,8,9,10,12", "--nodes", 4
    )
    assert chosen.stdout == "[8-10,12]\n"
    box = topomgr.json("select", "--machine", "torus:8x8x8", "--nodes", 8)
    assert box["mean_hops"] == pytest.approx(12 / 7)  # a cube: 3 at 1 hop, 3 at 2, 1 at 3
    topomgr("select", "--machine", "torus:4", status=2)


@pytest.mark.parametrize(
    "job",
    [
        ["--machine", "uneven"],
        ["--machine", "ports", "--rails", "mlx5_0"],
        ["--machine", "rings", "--hosts", "a[1,2,5,8]"],
        ["--machine", "dragonfly:aries", "--hosts", "0,1,68,400"],
        ["--machine", "dragonfly:2x1x3x2", "--hosts", "0,1,2,7"],
    ],
    ids=lambda job: job[1],
)
def test_every_mapper_and_objective_works(topomgr, tmp_path, job):
    (tmp_path / "uneven").write_text(
        "SwitchName=l0 Nodes=a,b\nSwitchName=l1 Nodes=c\nSwitchName=l2 Nodes=d\n"
        "SwitchName=p Switches=l[0-1]\nSwitchName=top Switches=p,l2\n"
    )
    (tmp_path / "ports").write_text(port_list())
    (tmp_path / "rings").write_text("RingName=r0 Nodes=a[1-8]\nRingName=r1 Nodes=b[1-5]\n")
    job = [*job, "--ppn", 4, "--stencil", "4x4,weights=100x1"]
    choices = dict(
        re.findall(r"(--mapper|--objective)\D*?\{(.*?)\}", topomgr("map", "--help").stdout)
    )
    assert len(choices) == 2
    for option, names in choices.items():
        for name in names.split(","):
            scores = topomgr.json("map", *job, option, name, "--format", "slots", "-o", "out")
            assert sorted(map(int, (tmp_path / "out").read_text().split())) == list(range(16))
            if name in ("auto", "hops"):
                assert scores["after"]["off_node_bytes"] == 16  # each heavy ring is on one node
