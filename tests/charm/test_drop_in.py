"""TopoManager.h against Charm++'s recorded answers, and where Charm++ has none."""

import csv
import itertools
import random
import subprocess

import pytest

GEMINI_JOBS = ["gemini-11x6x8-ppn16", "gemini-11x6x8-ppn32"]
RECORDED_JOBS = [*GEMINI_JOBS, "flat-5hosts-cyclic", "torus-4x3x5x2"]


def table(path):
    return list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))


def numbers(text):
    return [int(field) for field in text.split(",")]


@pytest.fixture
def ask(build_dir):
    def run(calls, *dimensions, env=None, **variables):
        ours = {f"TOPOMGR_{name.upper()}": str(value) for name, value in variables.items()}
        done = subprocess.run(
            [build_dir / "bin/charm-answers", *map(str, dimensions)],
            input="".join("\t".join(call.split(" ")) + "\n" for call in calls),
            env=ours | (env or {}),
            capture_output=True,
            text=True,
            check=True,
        )
        run.errors = done.stderr
        return done.stdout.splitlines()

    return run


class Recorded:
    def __init__(self, ask, folder):
        self.folder, self.rows = folder, table(folder / "answers.tsv")
        self.ranks = table(folder / "ranks.tsv") if (folder / "ranks.tsv").exists() else []
        self.hosts = [rank.get("nid") or f"h{rank['host']}" for rank in self.ranks]
        machine = {"gemini": "gemini:11x6x8", "flat": "switch:"}.get(folder.name.split("-")[0])
        job = {"machine": machine, "hosts": ",".join(self.hosts)} if machine else {}
        self.ask = lambda calls: ask(calls, *([] if machine else [4, 3, 5, 2]), **job)

    def hops(self, pairs):
        """By the recorded coordinates."""
        total = 0
        for a, b in pairs:
            for axis, extent in zip("xyz", (11, 6, 8)):
                gap = abs(int(self.ranks[a][axis]) - int(self.ranks[b][axis]))
                total += min(gap, extent - gap)
        return total

    def row(self, call, start=""):
        return next(
            row for row in self.rows if row["call"] == call and row["arguments"].startswith(start)
        )


@pytest.fixture
def recorded(ask, data, name):
    return Recorded(ask, data / "facts/charm-golden" / name)


@pytest.mark.parametrize("name", RECORDED_JOBS)
def test_every_right_answer_and_every_corrected_defect(recorded):
    rows = [row for row in recorded.rows if row["flag"] == "ok" or row["flag"].startswith("bug:")]
    assert len(rows) > 200
    partitions = [row for row in rows if row["call"] == "createPartitions_nids"]
    rows = [row for row in rows if row not in partitions]
    answers = recorded.ask([f"{row['call']} {row['arguments']}" for row in rows])
    assert len(answers) == len(rows)
    for row, answer in zip(rows, answers):
        assert answer == row["result" if row["flag"] == "ok" else "correct"], row
    for row in partitions:
        (order,) = recorded.ask([f"createPartitions {row['arguments']};{len(recorded.hosts)}"])
        nids = row["result"].split(",")
        assert numbers(order) == [
            r for nid in nids for r, host in enumerate(recorded.hosts) if host == nid
        ]


@pytest.mark.parametrize("name", RECORDED_JOBS)
def test_print_allocation_byte_for_byte(recorded):
    printed = "".join(line + "\n" for line in recorded.ask(["printAllocation -"])[:-1])
    assert printed.encode() == (recorded.folder / "allocation.txt").read_bytes()


@pytest.mark.parametrize("name", GEMINI_JOBS[:1])
def test_trees_and_partitions_compare_well_with_charms(recorded):
    members = recorded.row("treeParents")["arguments"].split(";")[1]
    edges = recorded.ask([f"nodeTree {member},0,4;{members}" for member in numbers(members)])
    parents = {member: numbers(edge)[0] for member, edge in zip(numbers(members), edges)}
    children = {
        child: member for member, edge in zip(parents, edges) for child in numbers(edge)[1:]
    }
    assert parents == children | {0: -1}
    print("tree", recorded.hops(children.items()))
    assert recorded.hops(children.items()) <= int(recorded.row("treeTotalHops")["result"])

    def spread(firsts):
        parts = [firsts[start : start + 16] for start in range(0, 64, 16)]
        return recorded.hops((a, b) for part in parts for a in part for b in part)

    for scheme in (2, 3):
        ours = numbers(recorded.ask([f"createPartitions {scheme},4;1024"])[0])
        theirs = recorded.row("createPartitions_nids", f"{scheme},4")["result"].split(",")
        assert sorted(ours) == list(range(1024))
        ratio = spread(ours[::16]) / spread([recorded.hosts.index(nid) for nid in theirs])
        print("scheme", scheme, ratio)
        assert ratio <= 1.1


def check(ask, expected, *dimensions, **variables):
    assert ask([call for call, _ in expected], *dimensions, **variables) == [
        result for _, result in expected
    ]


def test_without_a_network_all_hosts_are_equally_far(ask):
    expected = [(f"getHopsBetweenRanks 0,{pe}", "2") for pe in (1, 2, 3)] + [
        ("CmiNumPhysicalNodes -", "4")
    ]
    check(ask, expected, machine="switch:", hosts="a,b,c,d,a,b")


def test_explicit_dimensions_describe_their_own_machine(ask):
    expected = [
        ("rankToCoordinates 7", "3,0,0,1"),
        ("getHopsBetweenRanks 0,7", "1"),
        ("getDimNY -", "1"),
    ]
    check(ask, expected, 4, 1, 2, 2, machine="gemini:11x6x8", ppn=16)


def test_threads_and_a_second_init(ask):
    expected = [
        ("TopoManager_init 2", "empty"),
        ("TopoManager_getDims -", "4,1,1,2"),
        ("TopoManager_setNumThreads 3", "empty"),
        ("TopoManager_init 24", "empty"),
        ("TopoManager_getDims -", "4,1,1,2"),
        ("sharedDimNT -", "6"),
        ("TopoManager_getCoordinates 5", "2,0,0"),
        ("TopoManager_getPeCoordinates 5", "0,0,0,5"),
        ("TopoManager_getRanks 3,0,0", "6,7"),
        ("nodeTree 7,0,4", "6"),
        ("TopoManager_free -", "empty"),
        ("sharedDimNT -", "2"),
        ("getDimNT -", "2"),
    ]
    check(ask, expected, machine="torus:4", ppn=2)


def test_bad_arguments_are_reported_and_touch_no_memory(ask):
    expected = [
        ("rankToCoordinates 8", "there is no PE 8; the job has PEs 0..7"),
        ("TopoManager_getPeCoordinates -1", "-1,-1,-1,-1"),
        ("createPartitions 4,2;8", ",".join(["-1"] * 8)),
        ("CmiNumPesOnPhysicalNode 8", "0"),
        ("peTree 1,0,2;0,2", "-1"),
        ("TopoManager_init 9", "empty"),
    ]
    check(ask, expected, machine="torus:8")
    for cause in [
        "no PE -1",
        "no scheme 4",
        "no node 8",
        "1 is not a member",
        "9 PEs do not fit",
    ]:
        assert cause in ask.errors


def test_extreme_numbers_are_refused(ask):
    far = "a distance of 2147483648 lies far outside the machine"
    expected = [
        ("absX -2147483648", far),
        ("getHopsFromCoords -2147483648,0,0;0", far),
        ("TopoManager_setNumThreads 2147483647", "empty"),
        ("TopoManager_getRanks 3,0,0", "3"),
    ]
    check(ask, expected, machine="mesh:8")
    assert "2147483647 threads are more than the limit" in ask.errors


@pytest.fixture
def refusals(build_dir):
    return lambda *words: subprocess.run(
        [build_dir / "bin/charm-refusals", *words],
        env={"TOPOMGR_MACHINE": "torus:4"},
        capture_output=True,
        text=True,
        check=True,
    )


def test_the_c_calls_report_null_pointers(refusals):
    causes = [line.split(": ")[2] for line in refusals().stderr.splitlines()]
    assert causes == ["a handle or pointer that the call needs is null"] * 15


def test_the_c_calls_outlast_a_shortage_of_memory(refusals, tmp_path):
    done = refusals(tmp_path / "allocation.txt")
    if done.stdout.startswith("0 shortages"):
        pytest.skip("a sanitizer has replaced the allocator")
    assert done.stdout.endswith("then 4 nodes\n")
    assert "topomgr: TopoManager_init: out of memory" in done.stderr


def test_long_axes_meshes_and_five_dimensions(ask):
    edges = [
        numbers(line) for line in ask([f"peTree {pe},3,2" for pe in range(40)], machine="mesh:40")
    ]
    assert sorted(child for edge in edges for child in edge[1:]) == [
        pe for pe in range(40) if pe != 3
    ]
    expected = [
        ("absX 40", "40"),
        ("areNeighbors 20,1,39,0", "1"),
        ("sortRanksByHops 9,0,0;0,39,8", "2,0,1"),
    ]
    check(ask, expected + [("partitionPEs 2;30,1,31,0", "0,2,0,1,30,31")], machine="mesh:40")
    expected = [
        ("getNumDims -", "5"),
        ("rankToCoordinates6 95", "1,1,2,1,1,1"),
        ("coordinatesToRank6 1,1,2,1,1,1", "95"),
        ("rankToCoordinates 95", "1,1,11,1"),
        ("coordinatesToRank 1,1,11,1", "95"),
        ("coordinatesToRank 1,1,12,1", "-1"),
    ]
    check(ask, expected, machine="torus:2x2x3x2x2", ppn=2)
    check(
        ask,
        [("coordinatesToRank6 1,1,1,0,0,0", "7"), ("coordinatesToRank6 1,1,1,1,0,0", "-1")],
        2,
        2,
        2,
        1,
    )


def test_a_small_job_on_a_large_machine(ask):
    expected = [("coordinatesToRank 1,2,0,1", "3"), ("coordinatesToRank 2,2,0,0", "-1")]
    check(ask, expected, machine="torus:24x24x24", hosts="0,49", ppn=2)


def test_the_c_calls_write_four_numbers_on_any_machine(ask):
    # The fifth number is the caller's own 0.
    for machine, last, dims in [
        ("fattree:2x3x2x2", 47, "2,3,4,2"),
        ("torus:2x2x3x2x2", 95, "2,2,12,2"),
    ]:
        corner = ",".join(str(extent - 1) for extent in numbers(dims))
        expected = [
            ("TopoManager_getDimCount -", "3"),
            ("fiveOfGetDims -", dims + ",0"),
            (f"fiveOfGetPeCoordinates {last}", corner + ",0"),
            (f"TopoManager_getPeRank {corner}", str(last)),
        ]
        check(ask, expected, machine=machine, ppn=2)


@pytest.fixture
def five_leaves(tmp_path):
    leaves = [f"SwitchName=l{n} Nodes=c[{10 * n}-{10 * n + 9}]\n" for n in range(5)]
    (tmp_path / "topology.conf").write_text("".join(leaves) + "SwitchName=top Switches=l[0-4]\n")
    return tmp_path / "topology.conf"


def pes_by_coordinates(ask, **job):
    """The dimensions, and the PE at each coordinate, with t fastest and then x, y and z."""
    dims = [int(size) for size in ask([f"getDimN{axis} -" for axis in "XYZT"], **job)]
    places = itertools.product(*(range(dims[axis]) for axis in (2, 1, 0, 3)))
    calls = [f"coordinatesToRank {x},{y},{z},{t}" for z, y, x, t in places]
    return dims, [int(pe) for pe in ask(calls, **job)]


def test_a_slurm_job_on_a_tree_has_its_own_dimensions_and_true_hops(ask, five_leaves):
    job = {"SLURM_CONF": str(five_leaves.with_name("slurm.conf")), "SLURM_JOB_ID": "1"}
    job |= {"SLURM_JOB_NODELIST": "c[2,7,21,33,48]", "SLURM_TASKS_PER_NODE": "3(x5)"}
    assert pes_by_coordinates(ask, env=job) == ([5, 1, 1, 3], list(range(15)))
    check(ask, [("getHopsBetweenRanks 0,3", "2"), ("getHopsBetweenRanks 0,14", "4")], env=job)


@pytest.mark.parametrize(
    "hosts, dims, pes",
    [
        ("c1,c30,c2,c31,c12,c11", [2, 3, 1, 1], [0, 2, 5, 4, 1, 3]),
        ("c40:4,c3:2", [3, 1, 1, 2], [4, 5, 0, 1, 2, 3]),
        ("c9", [1, 1, 1, 1], [0]),
    ],
)
def test_off_a_grid_every_coordinate_has_a_pe(ask, five_leaves, hosts, dims, pes):
    assert pes_by_coordinates(ask, machine=five_leaves, hosts=hosts) == (dims, pes)


def test_a_dragonflys_dimensions_go_from_its_routers_hosts_outwards(ask):
    # 2 hosts on each of 4 routers in each of 3 chassis in each of 2 groups.
    assert pes_by_coordinates(ask, machine="dragonfly:2x3x4x2") == ([2, 4, 6, 1], list(range(48)))


def require_tree(parents, root):
    """Every member reaches the root."""
    for member in parents:
        for _ in parents:
            member = parents[member]
        assert member == root


@pytest.mark.parametrize("machine", ["torus:37", "fattree:37", "torus:80x2"])
@pytest.mark.parametrize("branches", [1, 2, 4])
def test_one_edge_enters_each_host_and_each_process(ask, machine, branches):
    hosts, threads, root = 37 if "37" in machine else 160, 2, 15
    job = {"machine": machine, "ppn": 3 * threads}
    pes = [pe for pe in range(hosts * 3 * threads) if pe != root]
    random.Random(1).shuffle(pes)
    listed = ",".join(map(str, [root, *pes]))
    calls = [f"TopoManager_setNumThreads {threads}", f"stepParents 0,{branches};{listed}"]
    # Each caller lists the members in its own way, or not at all.
    calls += [f"peTree {pe},{root},{branches}" + f";{listed}" * (pe % 2) for pe in sorted(pes)]
    _, stepped, *edges = ask([*calls, f"peTree {root},{root},{branches}"], **job)
    edges = dict(zip([*sorted(pes), root], map(numbers, edges)))
    asked = {child: pe for pe, (_, *children) in edges.items() for child in children}
    assert asked | {root: -1} == {pe: parent for pe, (parent, *_) in edges.items()}
    for parents in (asked, {pe: numbers(stepped)[pe] for pe in pes}):
        require_tree(parents | {root: root}, root)
        for size, count in [(threads, 3 * hosts), (3 * threads, hosts)]:
            assert sum(pe // size != parent // size for pe, parent in parents.items()) == count - 1


def test_a_process_that_nothing_names_is_not_taken_for_the_first(ask):
    assert "no launcher says which process" in ask(["ownTree 0"], machine="mesh:2")[0]
    rank = {"OMPI_COMM_WORLD_RANK": "1", "OMPI_COMM_WORLD_LOCAL_RANK": "0"}
    check(ask, [("ownTree 0", "0"), ("ownTree 1", "-1,0")], machine="mesh:2", env=rank)
