"""Start-up and the explicit reordering calls."""

import json
import os

import pytest


@pytest.fixture
def scenarios(launch, program):
    def run(hosts, *names, before=(), **keywords):
        """For each scenario, what each rank saw."""
        ranks = json.loads(
            launch(hosts, *before, program("mpi-scenarios"), *names, **keywords).stdout
        )
        return {name: [rank[name] for rank in ranks] for name in names}

    return run


def column(rows, key):
    return [row[key] for row in rows]


def crossings(hosts, members):
    placed = [hosts.split()[member] for member in members]
    return sum(a != b for a, b in zip(placed, placed[1:] + placed[:1]))


def same_error(rows):
    assert isinstance(rows[0], str) and rows == rows[:1] * len(rows), rows
    return rows[0]


def test_start_up_sees_real_hosts_and_shares_tables(scenarios, two_leaves):
    hosts = "n0 n4 n1 n0 n4 n1"
    seen = scenarios(hosts, "start", "splits", "release", env=two_leaves)
    assert column(seen["start"], "host") == hosts.split()
    assert column(seen["start"], "t") == [0, 0, 0, 1, 1, 1]
    assert column(seen["start"], "hops") == column(seen["release"], "hops") == [0, 4, 2, 0, 4, 2]
    assert column(seen["start"], "discovered") == [True] * 3 + [False] * 3
    assert all(column(seen["start"], "shared")) and not any(column(seen["release"], "shared"))
    assert column(seen["splits"], "node")[:3] == [[0, 3], [1, 4], [2, 5]]
    assert column(seen["splits"], "leaf")[:2] == [[0, 2, 3, 5], [1, 4]]
    assert column(seen["splits"], "compact")[:2] == [[0, 2, 3], [1, 4, 5]]


def test_each_rank_has_its_own_tables_where_mpi_shares_no_memory(scenarios, is_open_mpi):
    if not is_open_mpi:
        pytest.skip("MPICH always has shared windows")
    rows = scenarios("a b a", "start", env={"OMPI_MCA_osc": "^sm,ucx"})["start"]
    assert column(rows, "hops") == [0, 2, 0] and not any(column(rows, "shared"))


def test_network_is_discovered_from_what_each_node_knows(scenarios):
    script = 'h=$(hostname); SLURM_TOPOLOGY_ADDR=top.leaf${h%?}.$h exec "$@"'
    env = {"SLURM_TOPOLOGY_ADDR_PATTERN": "switch.switch.node"}
    seen = scenarios("a1 b1 a2 b1", "start", before=["sh", "-c", script, "-"], env=env)
    assert column(seen["start"], "hops") == [0, 4, 2, 4]


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two CPUs")
def test_real_bindings_order_t_and_one_unbound_rank_is_named(scenarios):
    cpus = sorted(os.sched_getaffinity(0))
    shape = f"pack:{cpus[-1] + 1} numa:1 core:1 pu:1"
    seen = scenarios("a a b b", "bind", "start", "splits", shape=shape, env={"HWLOC_THISSYSTEM": 1})
    assert column(seen["start"], "cpus") == [cpus[-1:], cpus[:1], cpus, cpus[:1]]
    assert column(seen["start"], "t") == [1, 0, 0, 1]
    assert column(seen["splits"], "die") == [[0], [1], None, [3]]
    for caveats in column(seen["start"], "caveats"):
        assert "share one switch" in caveats[0]
        assert len(cpus) <= cpus[-1] or "rank 2 is not bound" in caveats[1]


def test_a_file_that_one_rank_cannot_read_fails_on_all(scenarios, two_leaves):
    script = '[ "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}" != 2 ] || cd /; exec "$@"'
    env = {"TOPOMGR_MACHINE": two_leaves["TOPOMGR_MACHINE"].name}
    seen = scenarios("n0 n1 n0 n1", "start", "ring", before=["sh", "-c", script, "-"], env=env)
    assert same_error(seen["start"]).startswith("rank 2 on 'n0': ")
    assert "two-leaves.conf" in same_error(seen["ring"])


def test_one_ranks_bad_argument_fails_on_all(scenarios):
    seen = scenarios("a b a b", "bad_edge", "unequal_rings", "failing_member", "through_c")
    assert same_error(seen["bad_edge"]).startswith("rank 2: it passed an edge from 0 to 4")
    assert same_error(seen["unequal_rings"]).startswith("rank 2: its dimensions")
    assert same_error(seen["failing_member"]).startswith("rank 1: ")
    for row in seen["through_c"]:
        assert row["statuses"] == [1, 0] and row["message"].startswith("rank 2: ")
        assert row["off_node"] == [20_000_000_000, 10_000_000_000]


def test_calls_at_the_wrong_time_or_with_bad_arguments_are_refused(launch, program):
    assert launch("a b", program("mpi-refusals")).stdout == "0 shortages\n"


def test_one_ranks_shortage_of_memory_ends_a_call_on_all(launch, program, preload):
    env = preload | {"TOPOMGR_REORDER_EFFORT": "fast"}
    done = launch("a b", program("mpi-refusals"), "memory", env=env)
    if done.stdout == "0 shortages\n":
        pytest.skip("a sanitizer has replaced the allocator")
    assert "MPI_Cart_create keeps the ranks in their order: std::bad_alloc" in done.stderr


def test_a_recorder_without_memory_marks_its_part(launch, program, recorder, tmp_path):
    done = launch("a b", program("mpi-refusals"), "memory", env=recorder)
    if done.stdout == "0 shortages\n":
        pytest.skip("a sanitizer has replaced the allocator")
    assert "end starved" in (tmp_path / "traffic/ranks-0.traffic").read_text()


@pytest.mark.parametrize(
    "hosts, before, after", [("a a a b b", 2, 2), ("a b a b a", 4, 2), ("a", 0, 0)]
)
def test_uneven_nodes_and_one_rank(scenarios, hosts, before, after):
    seen = scenarios(hosts, "ring", "short_ring", "splits")
    for old, row in enumerate(seen["ring"]):
        assert row["off_node"] == [before, after] and crossings(hosts, row["members"]) == after
        assert row["members"][row["rank"]] == old and row["data"] == row["rank"]
        assert row["moved"] == sum(new != old for new, old in enumerate(row["members"]))
        assert (row["moved"] == 0) == (before == after)
    if hosts != "a":
        assert column(seen["short_ring"], "members").count(None) == 1
        assert column(seen["short_ring"], "data") == column(seen["short_ring"], "rank")


@pytest.mark.parametrize(
    "first, t", [(["start"], [0, 1, 0, 1, 2, 3, 2, 3]), ([], [1, 1, 1, 1, 0, 0, 0, 0])]
)
def test_sub_communicators(scenarios, first, t):
    hosts = "a a b b a a b b"
    rows = scenarios(hosts, *first, "halves")["halves"]
    assert column(rows, "host") == hosts.split() and column(rows, "t") == t
    assert column(rows, "off_node") == [[4, 2]] * 8
    assert [crossings(hosts, row["members"]) for row in rows] == [2] * 8


def test_the_team_finds_what_one_process_finds(scenarios, two_leaves):
    for row in scenarios("n0 n4 n1 n5 " * 3, "team_and_alone", env=two_leaves)["team_and_alone"]:
        assert row["members"] == row["alone"][0]
        assert row["hop_bytes"][1] < row["hop_bytes"][0]


def test_eight_nodes_keep_the_better_of_two_searches(scenarios, two_leaves):
    hosts = "n0 n4 n1 n5 n2 n6 n3 n7 " * 2
    seen = scenarios(hosts, "team_and_alone", "failing_member", env=two_leaves)
    for row in seen["team_and_alone"]:
        assert row["alone"][0] != row["alone"][1]
        assert row["members"] == row["alone"][row["seconds"].index(min(row["seconds"]))]
    assert same_error(seen["failing_member"]).startswith("rank 1: ")
