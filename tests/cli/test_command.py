"""What every command promises: statuses, variables, streams, and no output from bad input."""

import os
import re

import pytest

RING = ["--machine", "torus:4", "--stencil", "4"]


@pytest.mark.parametrize(
    "words, status, message",
    [
        ([], 2, "name a command"),
        (["mpa"], 2, "found 'mpa'"),
        (["info", "stray"], 2, "did not expect 'stray'"),
        (["run", "./app"], 2, "goes after --"),
        (["run", "-np", 2, "--", "app"], 2, "use -n"),
        (["info", "--hostfile", "nodes"], 2, "use --allocation"),
        (["run", "--", "/usr/bin/mpirun", "app"], 2, "give --launcher mpirun"),
        (["save", "--json"], 2, "no option --json"),
        (["info", "--no-such-option"], 2, "--no-such-option"),
        (["info", "--hosts", "a", "--allocation", "file"], 2, "excludes"),
        (["eval", "--machine", "torus:4"], 2, "--graph"),
        (["eval", *RING, "--graph", "file"], 2, "--graph"),
        (["map", *RING, "--format", "xml"], 2, "--format"),
        (["map", *RING, "--threads", "5000"], 2, "--threads"),
        (["path", "0", "--machine", "torus:4"], 2, "B"),
        (["info", "--machine", "ring:4"], 1, "ring:4"),
        (["info", "--machine", "torus:4", "--hosts", "4"], 1, "no node '4'"),
        (["info", "--machine", "torus:4", "--ppn", "0"], 1, "--ppn"),
        (["path", "0", "4", "--machine", "torus:4"], 1, "4"),
        (["eval", "--machine", "torus:4", "--graph", "absent"], 1, "absent: no such file"),
        (["map", *RING, "-o", "absent/out"], 1, "absent/out: cannot write it"),
    ],
)
def test_failure_has_its_status_and_says_why_on_standard_error(topomgr, words, status, message):
    done = topomgr(*words, status=status)
    assert done.stdout == ""
    assert done.stderr.startswith("topomgr: ") and message in done.stderr


def test_help_and_version_succeed(topomgr):
    assert "--machine" in topomgr("map", "--help").stdout
    assert topomgr("help", "map").stdout == topomgr("map", "-h").stdout
    assert topomgr("--version").stdout.startswith("topomgr ")


def test_map_keeps_its_summary_out_of_the_placement(topomgr):
    done = topomgr("map", *RING)
    assert sorted(done.stdout.split()) == ["0", "1", "2", "3"]
    assert "hop-bytes" in done.stderr


def test_one_of_a_thing_is_not_plural(topomgr):
    job = ["--hosts", "a", "--node-layout", "pack:1 core:1 pu:1"]
    for words in (
        ["info"],
        ["map", "--stencil", 1],
        ["select", "--nodes", 1],
        ["path", 0, 0, "--bytes", 1],
        ["run", "--stencil", 1, "--launcher", "srun", "--launch-dir", ".", "--dry-run", "--", "a"],
    ):
        done = topomgr(words[0], *job, *words[1:])
        counted = re.findall(r"\b1 (?:NUMA )?([a-z]+)", done.stdout + done.stderr)
        assert counted and not [noun for noun in counted if noun.endswith("s")]


@pytest.mark.parametrize(
    "words, note",
    [
        (["--stencil", 1], "for this machine alone"),
        (["--machine", "torus:4", "--stencil", 8], "8 tasks share 4 slots"),
        ([*RING, "-o", "job.rankfile"], "did you mean --format rankfile?"),
    ],
)
def test_map_points_out_a_forgotten_option(topomgr, words, note):
    assert note in topomgr("map", *words).stderr
    given = ["--machine", "torus:4", "--ppn", 1, "--format", "rankfile"]
    assert "topomgr:" not in topomgr("map", *given, *words[words.index("--stencil") :]).stderr


def test_a_file_given_to_hosts_is_pointed_out(topomgr, tmp_path):
    (tmp_path / "nodes").write_text("0\n")
    done = topomgr("info", "--machine", "torus:4", "--hosts", "nodes", status=1)
    assert "use --allocation" in done.stderr


def test_select_writes_a_file_for_allocation(topomgr, tmp_path):
    job = ["--machine", "torus:16", "--hosts", "0,4,5,9"]
    chosen = topomgr.json("select", *job, "--nodes", 2, "--format", "hostfile", "-o", "nodes")
    assert (tmp_path / "nodes").read_text() == "4\n5\n"
    assert topomgr.json("info", *job[:2], "--allocation", "nodes")["hostlist"] == chosen["hostlist"]


def test_variables_describe_the_job_and_options_override_them(topomgr, tmp_path):
    (tmp_path / "site").write_text("a 0 0\nb 3 1\nc 2 2\n")
    (tmp_path / "nodes").write_text("b\nc\n")
    (tmp_path / "placement").write_text("3\n0\n")
    env = {
        "TOPOMGR_MACHINE": "torus:4x4",
        "TOPOMGR_COORDINATES": "site",
        "TOPOMGR_ALLOCATION": "nodes",
        "TOPOMGR_PPN": "2",
    }

    def hosts(*words, **more):
        return "".join(rank["host"] for rank in topomgr.json("ranks", *words, env=env | more))

    assert hosts() == "bbcc"
    assert hosts("--ppn", 1) == "bc"
    assert hosts("--hosts", "a") == "aa"
    assert hosts(TOPOMGR_MAPPING="placement") == "cb"
    assert hosts(TOPOMGR_ALLOCATION="", TOPOMGR_HOSTS="c,a") == "ccaa"


def test_eval_scores_what_map_wrote_as_map_did(topomgr):
    job = ["--machine", "gemini:11x6x8", "--hosts", "700,3,2,415", "--ppn", 4, "--stencil", "4x4"]
    scores = topomgr.json("map", *job, "-o", "out")
    assert topomgr.json("eval", *job) == scores["before"]
    assert topomgr.json("eval", *job, "--mapping", "out") == scores["after"]


@pytest.mark.parametrize(
    "option, content, message",
    [
        ("--graph", "4 4 1\n2 1 4 1\n1 1 3 1\n", "bad:3: the file ends after 2 of the 4 tasks"),
        ("--graph", "4294967312 1\n2\n1\n", "bad:1: expected the number of tasks"),
        ("--graph", "0\n4 8\n0 000\n2 1 3\n2 0", "bad:5: the file ends"),
        ("--graph", "0 1 5\n1 2 -5\n", "bad:2: expected a weight"),
        ("--task-loads", "1\n2\nheavy\n4\n", "bad:3: expected a load"),
        ("--allocation", "0\n1\n9\n", "bad:3: this torus machine has no node '9'"),
        ("--coordinates", "a 0\nb 4\n", "bad:2: node 'b' has x=4"),
        ("--mapping", "0\n1\n2\n9\n", "bad:4: "),
    ],
)
def test_bad_input_gets_file_line_and_cause_and_leaves_no_output(
    topomgr, tmp_path, option, content, message
):
    (tmp_path / "bad").write_text(content)
    (tmp_path / "old").write_text("precious")
    job = RING[:2] if option == "--graph" else RING
    for output in "new", "old":
        assert message in topomgr("map", *job, option, "bad", "-o", output, status=1).stderr
    assert sorted(os.listdir(tmp_path)) == ["bad", "old"]
    assert (tmp_path / "old").read_text() == "precious"


@pytest.mark.parametrize(
    "words",
    [
        ["--stencil", "4096x4096x4096", "--machine", "torus:4"],
        ["--stencil", "4", "--machine", "torus:65536x65536"],
        ["--stencil", "4", "--machine", "gemini:256x256x256"],
        ["--stencil", "4", "--hosts", "n[0-999999999]"],
        ["--stencil", "4", "--hosts", "n[1-16000000]", "--ppn", "100"],
        ["--stencil", "4", "--machine", "torus:256x256x256", "--ppn", "1000"],
        ["--stencil", "4", "--allocation", "hosts"],
        ["--graph", "large", "--machine", "torus:4"],
    ],
)
def test_input_past_a_limit_is_refused_in_little_memory(in_100_mb, tmp_path, words):
    (tmp_path / "hosts").write_text("a[1-9000000]\nb[1-9000000]\n")
    with open(tmp_path / "large", "w") as sparse:
        sparse.truncate(5 << 30)
    assert "the limit is" in in_100_mb("eval", *words, status=1).stderr


def test_memory_grows_with_edges_and_not_with_pairs(in_100_mb, tmp_path):
    (tmp_path / "ring").write_text("".join(f"{r} {(r + 1) % 100000} 8\n" for r in range(100000)))
    assert "800,000" in in_100_mb("eval", "--graph", "ring", "--machine", "torus:100000").stdout
