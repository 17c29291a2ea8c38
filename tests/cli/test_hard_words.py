"""Nonsense in a numeric option is refused, and users' text stays text on a terminal."""

import json
import re
import subprocess

import pytest

JOB = ["--hosts", "a,b", "--node-layout", "pack:2 core:2 pu:1"]
CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f]")
NASTY = "x\x1b[2J\u009b31m\x07\ny"


def numeric_options(text):
    return re.findall(r"^  (?:-\w, )?(\S+) (N|FRACTION|\w*SECONDS)\b", text, re.MULTILINE)


@pytest.mark.parametrize("command", ["map", "path", "run", "bind", "select", "calibrate", "probe"])
def test_a_commands_numbers_refuse_nonsense(topomgr, command):
    text = topomgr(command, "--help").stdout.split("Job options")[0]
    options = numeric_options(text if command == "map" else text.split("Traffic options")[0])
    assert options
    for option, kind in options:
        for word in "-1", "nan", "1e99", "4x", "18446744073709551617" if kind == "N" else "inf":
            message = topomgr(command, option, word, status=2).stderr
            assert f"{option}: expected a" in message and f"found '{word}'" in message


def test_the_jobs_numbers_refuse_nonsense(topomgr):
    options = numeric_options(topomgr("ranks", "--help").stdout)
    assert len(options) >= 9
    for option, _ in options:
        for word in "-1", "nan", "1e99", "4294967297":
            assert option in topomgr("ranks", *JOB, option, word, status=1).stderr


@pytest.mark.parametrize("pins", ["0=4294967296", "0", "0=1,", "0=1x"])
def test_pins_refuse_nonsense(topomgr, pins):
    assert "--pin: expected TASK=SLOT" in topomgr("map", "--pin", pins, status=2).stderr


@pytest.mark.parametrize("option", ["--hosts", "--allocation", "--graph", "-o"])
def test_a_shell_variable_that_was_never_set_is_refused(topomgr, option):
    words = ["map", "--machine", "torus:4", "--stencil", 4, option, ""]
    assert "an empty word" in topomgr(*words, status=2).stderr


@pytest.mark.parametrize(
    "words",
    [
        [NASTY],
        ["info", f"--{NASTY}"],
        ["info", "--machine", NASTY],
        ["eval", *JOB, "--graph", NASTY],
        ["map", "--effort", NASTY],
        ["save", "-o", f"{NASTY}/out"],
        ["run", *JOB, "--launcher", NASTY, "--", "app"],
    ],
    ids=lambda words: ascii(words[0]),
)
def test_an_error_is_one_plain_line(topomgr, words):
    done = subprocess.run([topomgr.program, *words], capture_output=True, text=True)
    assert done.returncode in (1, 2) and "x\\x1b[2J" in done.stderr
    assert not CONTROLS.search(done.stderr) and done.stderr.count("\n") == 1


@pytest.mark.parametrize("words", [["info"], ["path", "a", "b"], ["eval", "--stencil", 2]])
def test_names_from_a_file_cannot_steer_the_terminal(topomgr, tmp_path, words):
    def write_machine(switch):
        hosts = [{"name": name, "switch": switch} for name in "ab"]
        machine = {"format": "topomgr-machine", "version": 1, "switches": [switch], "hosts": hosts}
        (tmp_path / NASTY).write_text(json.dumps(machine))

    write_machine(NASTY)
    refusal = topomgr(*words, "--machine", NASTY, status=1).stderr
    assert "no line break or control character" in refusal and not CONTROLS.search(refusal)
    write_machine("x\u009b31m")
    text = topomgr(*words, "--machine", NASTY).stdout
    assert "\\u009b31m" in text and not CONTROLS.search(text)
    text = topomgr(*words, "--machine", NASTY, "--json").stdout
    assert "\\u009b31m" in text and not CONTROLS.search(text)


@pytest.mark.parametrize("name", ["--wdir", "a;b", "a=b", "$(a)", "a#b"])
def test_a_host_from_a_file_never_reaches_a_launcher(topomgr, tmp_path, name):
    hosts = [{"name": name, "switch": "s"}]
    machine = {"format": "topomgr-machine", "version": 1, "switches": ["s"], "hosts": hosts}
    (tmp_path / "machine").write_text(json.dumps(machine))
    for words in (
        ["select", "--nodes", 1],
        ["map", "--stencil", 1, "--format", "rankfile"],
        ["run", "--launcher", "srun", "--dry-run", "--", "app"],
    ):
        done = topomgr(words[0], "--machine", "machine", *words[1:], status=1)
        assert done.stdout == "" and "host" in done.stderr
