"""Unmodified programs under libtopomgr-reorder."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
ROUND_ROBIN = "a b c d b c d a"


def off_node_edges(done):
    return [int(count) for count in re.findall(r"off-node edges (\d+)", done.stdout)]


def test_all_three_constructors_halve_the_off_node_edges(launch, program, preload):
    done = launch(ROUND_ROBIN, program("plain-reorder-probe"), 2, 4, env=preload)
    assert off_node_edges(done) == [16, 8, 8, 8]
    assert "topomgr" not in done.stderr


@pytest.mark.parametrize("reorder, crossings", [(1, 2), (0, 4)])
def test_neighbour_lists_are_in_the_new_numbering(launch, program, preload, reorder, crossings):
    env = preload | {"TOPOMGR_REORDER_VERBOSE": 1}
    done = launch("a b a b", program("plain-neighbours"), reorder, env=env)
    assert done.stderr.count(" renumbered " if reorder else "the program passed reorder=0") == 4
    lines = done.stdout.splitlines()
    names = ["adjacent", "cart", "distributed", "graph"]
    assert sorted(lines) == [f"{name}: 0 wrong, {crossings} off-node" for name in names]


@pytest.mark.parametrize("binding", [1, 2, 3])
def test_fortran(launch, preload, fortran, binding):
    """The second binding is linked with the library, and the others have it preloaded."""
    library = preload["LD_PRELOAD"]
    # A linker from conda-forge does not look among the system's libraries for what this one needs.
    flags = f"-Wl,--no-as-needed,--allow-shlib-undefined,-rpath,{library.parent}"
    linked = [flags, library] if binding == 2 else []
    done = launch(ROUND_ROBIN, fortran(binding, *linked), env={} if linked else preload)
    assert done.stdout.splitlines() == ["0 wrong, 8 off-node"] * 3


def test_mpi4py(launch, preload, system_mpi):
    done = launch(ROUND_ROBIN, sys.executable, HERE / "probe.py", env=preload)
    assert done.stdout.splitlines() == ["0 wrong, 8 off-node"] * 3


def test_report_mode_moves_nothing_and_places_the_next_launch(launch, program, preload, tmp_path):
    probe = [program("plain-reorder-probe"), 2, 4]
    done = launch(ROUND_ROBIN, *probe, env=preload | {"TOPOMGR_REORDER": "report"})
    assert off_node_edges(done) == [16] * 4
    assert "share one switch" in done.stderr and "off-node bytes 16 -> 8" in done.stderr
    hosts = (tmp_path / "topomgr.hostfile").read_text()
    assert (
        off_node_edges(launch(hosts, *probe, env=preload | {"TOPOMGR_REORDER": "off"})) == [8] * 4
    )


@pytest.mark.parametrize(
    "setting, message",
    [
        ({"TOPOMGR_MACHINE": "torus:4"}, "rank 0 on 'a': this torus machine has no node 'a'"),
        ({"TOPOMGR_REORDER": "yes"}, "TOPOMGR_REORDER is apply, report or off, not 'yes'"),
        (
            {"TOPOMGR_REORDER": "report", "TOPOMGR_REORDER_FILE": "no/folder"},
            "no placement is written",
        ),
    ],
)
def test_a_failure_is_reported_and_the_program_goes_on(launch, program, preload, setting, message):
    done = launch("a b b a", program("plain-reorder-probe"), 2, 2, env=preload | setting)
    assert off_node_edges(done) == [8] * 4 and message in done.stderr


@pytest.mark.parametrize("reorder, setting", [(0, {}), (1, {"TOPOMGR_REORDER": "off"})])
def test_dist_graph_create_never_hangs_on_a_used_parent(launch, program, preload, reorder, setting):
    done = launch("a b b a", program("plain-many-graphs"), reorder, env=preload | setting)
    assert done.stdout == "40 graphs\n"


def test_odd_and_wrong_arguments_end_as_they_do_in_mpi_itself(launch, program, preload):
    def outcomes(done):
        return [line.split(", copies ")[0] for line in done.stdout.splitlines()]

    expected = outcomes(launch("a b a b", program("plain-corner-cases"), 0))
    bad = [line for line in expected if line.startswith("bad")]
    assert bad == [line for line in expected if "class 0," not in line] and len(bad) >= 5
    done = launch("a b a b", program("plain-corner-cases"), 1, env=preload)
    assert outcomes(done) == expected
    assert done.stdout.count("copies 0") == len(expected)
    # Nothing is said of the inter-communicator, and no good case is left to MPI.
    assert done.stderr.count("keeps the ranks in their order") == len(bad) - 1


def test_a_program_with_a_session_and_no_world(launch, program, preload):
    done = launch("a b a b", program("plain-session"), env=preload)
    if not done.stdout:
        pytest.skip("this MPI has no sessions")
    hosts = ["ab"[int(member) % 2] for member in done.stdout.split()]
    assert sum(a != b for a, b in zip(hosts, hosts[1:] + hosts[:1])) == 2


@pytest.mark.parametrize("mode", ["dup", "sub", "group", "world-first", "again", "only-ask"])
def test_a_correct_program_that_frees_its_topology_goes_on(launch, program, preload, mode):
    env = preload | {"TOPOMGR_REORDER_VERBOSE": 1}
    done = launch("a b a b", program("plain-borrowed-ranks"), mode, env=env)
    assert done.stdout.count("right") == 4 and "off-node bytes 4 -> 2" in done.stderr


def test_new_ranks_on_the_old_communicator_stop_the_program(launch, program, preload, tmp_path):
    wrong = [program("plain-borrowed-ranks"), "wrong"]
    done = launch("a b a b", *wrong, env=preload, fails=True)
    assert "wrong" not in done.stdout and "freed it unused" in done.stderr
    line = f"topomgr run --mapping topomgr.hostfile -- env TOPOMGR_REORDER=off {wrong[0]} wrong\n"
    assert line in done.stderr
    hosts = (tmp_path / "topomgr.hostfile").read_text().split()
    assert sum(hosts[rank] != hosts[rank - 1] for rank in range(4)) == 2
    assert launch(" ".join(hosts), *wrong, env=preload).stdout.count("right") == 4


def test_it_points_to_the_recorder(launch, program, preload, recorder):
    alone = launch("a b", program("plain-lives"), "end", env=recorder | preload)
    assert alone.stderr.count("TOPOMGR_TRAFFIC needs libtopomgr-record.so") == 1
    both = {"LD_PRELOAD": f"{preload['LD_PRELOAD']}:{recorder['LD_PRELOAD']}"}
    assert "topomgr" not in launch("a b", program("plain-lives"), "end", env=recorder | both).stderr


@pytest.mark.parametrize("library", ["reorder", "record"])
@pytest.mark.parametrize("is_loaded_late", [False, True])
def test_another_familys_mpi_is_named(build_dir, is_open_mpi, library, is_loaded_late):
    """A program that is linked with it goes on alone. One that loads it, as mpi4py does, ends."""
    other_mpi = (build_dir / "lib/libother-mpi.so").resolve()
    caller = f"""
from ctypes import *
CDLL("{other_mpi}")
if {is_loaded_late}:
    CDLL(None).MPI_Init(None, None)
made, one = c_int(), byref(c_int(1))
CDLL(None).MPI_Cart_create(0x44000000, 1, one, one, 1, byref(made))
print(hex(made.value))
"""
    own, other = ("Open MPI", "MPICH") if is_open_mpi else ("MPICH", "Open MPI")
    ours = (build_dir / f"lib/libtopomgr-{library}.so").resolve()
    libraries = str(ours) if is_loaded_late else f"{ours} {other_mpi}"
    done = subprocess.run(
        [sys.executable, "-c", caller],
        env={"LD_PRELOAD": libraries, "OTHER_MPI": f"{other} 0.0\nmore"},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout) == ((1, "") if is_loaded_late else (0, "0x44000004\n"))
    assert done.stderr.count(f"built for {own}, but this program uses '{other} 0.0'") == 1
