"""Under a stand-in for Converse, with the calls that Charm++ makes as it starts."""

import subprocess

import pytest

# On a ring of 32, hosts 0, 1 and 3 lie together, and so do 12 and 14.
RING = {"TOPOMGR_MACHINE": "torus:32", "TOPOMGR_HOSTS": "12,0,14,3,1"}


@pytest.fixture
def start(build_dir):
    def run(process, threads, hosts, sizes, *more, env):
        words = [build_dir / "bin/charm-partitioned", str(process), str(threads), hosts, sizes]
        done = subprocess.run([*words, *more], env=env, capture_output=True, text=True)
        if done.returncode != 0:
            return done.stderr
        rows = [line.split() for line in done.stdout.splitlines()]
        return {name: [int(number) for number in numbers] for name, *numbers in rows}

    return run


@pytest.mark.parametrize("source", [["install"], []])
def test_unequal_partitions_keep_the_job_and_renumber_its_pes(start, source):
    seen = [start(process, 2, "0 1 2 3 4", "3 2", *source, env=RING) for process in range(5)]
    large, small = seen[1], seen[0]
    assert sorted(large["members"]) == [1, 3, 4] and sorted(small["members"]) == [0, 2]
    assert small["hops"] == [0, 0, 2, 2]
    places = [[12, 0, 14, 3, 1][member] for member in large["members"]]
    assert large["hops"] == [abs(place - places[0]) for place in places for _ in range(2)]
    root, *others = (seen[member] for member in large["members"])
    assert root["parent"] == [-1] and sorted(root["children"]) == [1, 2]
    assert [other["parent"] for other in others] == [[0], [0]]


def test_bisection_follows_the_sizes(start):
    # Equal parts would be 0, 1 and 12, 14.
    job = RING | {"TOPOMGR_HOSTS": "0,1,12,14"}
    assert sorted(start(2, 1, "0 1 2 3", "1 3", env=job)["members"]) == [1, 2, 3]


@pytest.mark.parametrize("env", [{}, {"TOPOMGR_MACHINE": "gemini:11x6x8", "SLURM_PROCID": "0"}])
def test_without_a_list_of_hosts_there_is_no_topology(start, env):
    seen = start(1, 1, "7 9 7 9", "4", env=env)
    assert seen["topology"] == [0] and seen["dims"] == [2, 1, 1, 2]
    assert seen["hops"] == [2 * (member % 2) for member in seen["members"]]
    assert (seen["parent"], seen["children"]) == ([0], [seen["members"].index(3)])


def test_a_list_of_another_length_is_refused(start):
    assert "the runtime has 4 processes" in start(0, 1, "0 1 2 3", "4", env=RING)
