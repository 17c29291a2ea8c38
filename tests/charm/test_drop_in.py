"""TopoManager.h against Charm++'s recorded answers, and where Charm++ has none."""

import csv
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
    def run(calls, *dimensions, **variables):
        done = subprocess.run(
            [build_dir / "bin/charm-answers", *map(str, dimensions)],
            input="".join("\t".join(call.split(" ")) + "\n" for call in calls),
            env={f"TOPOMGR_{name.upper()}": str(value) for name, value in variables.items()},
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
        "no rank -1",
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
