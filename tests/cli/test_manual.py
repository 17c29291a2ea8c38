"""The man page and completion, in real man, bash, zsh and fish, against --help."""

import os
import pty
import re
import shlex
import subprocess

import pytest

FLAG = r"--[a-z][a-z-]*"


@pytest.fixture(scope="module")
def manual(build_dir):
    return build_dir / "manual"


@pytest.fixture(scope="module")
def helps(build_dir):
    def ask(*words):
        return subprocess.check_output([build_dir / "bin/topomgr", *words, "--help"], text=True)

    commands = re.findall(r"^  ([a-z]+)  ", ask(), re.MULTILINE)
    assert {"info", "map", "run"} < set(commands)
    return {command: ask(command) for command in commands}


def flags_in(text, indent=2):
    return set(re.findall(rf"^ {{{indent}}}(?:-\w, )?({FLAG})", text, re.MULTILINE))


@pytest.fixture(scope="module")
def page(manual):
    done = subprocess.run(
        ["man", "--warnings=w", "--local-file", manual / "topomgr.1"],
        env=os.environ | {"MANWIDTH": "80", "LC_ALL": "C.UTF-8"},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_the_page_has_every_command_with_its_flags(page, helps):
    sections = dict(re.findall(r"^   (\S.*)\n((?:(?: {4}.*)?\n)*)", page, re.MULTILINE))
    for command, text in helps.items():
        [own] = [sections[title] for title in sections if title.startswith(f"topomgr {command} ")]
        shared = re.findall(r"[A-Z][a-z]+ options", " ".join(own.split()))
        listed = "".join([own, *(sections[title] for title in shared)])
        entries = "\n".join(block.split("\n")[0] for block in listed.split("\n\n"))
        assert flags_in(entries, 7) | {"--help"} == flags_in(text), command


def test_the_page_has_every_variable_of_a_job(page, helps):
    for flag in flags_in(helps["info"].split("Job options")[1]):
        assert re.search(rf"\bTOPOMGR_{flag[2:].upper().replace('-', '_')}\b", page)


def test_the_examples_work(topomgr, helps):
    for command, text in helps.items():
        words = shlex.split(re.search("^Example: (.*)", text, re.MULTILINE)[1])
        assert set(re.findall(FLAG, " ".join(words))) <= flags_in(text)
        if command not in ("run", "bind", "calibrate", "probe"):  # they need a job, or a device
            topomgr(*words[1:])


def test_the_pages_last_example_works(topomgr, page, tmp_path):
    script = re.search(r"export TOPOMGR_MACHINE.*?\n\n", page, re.DOTALL)[0]
    path = {"PATH": f"{os.path.dirname(topomgr.program)}:{os.environ['PATH']}"}
    scores = subprocess.check_output(["sh", "-ec", script], cwd=tmp_path, env=os.environ | path)
    assert b"hop-bytes" in scores


# What is typed before Tab, and the line after it.
TYPED = {
    "calib": "calibrate",
    "map --obj": "map --objective",
    "map --objective con": "map --objective congestion",
    "map --effort=str": "map --effort=strong",
    "export --format gr": "export --format graphml",
    "ranks --binding spr": "ranks --binding spread",
    "eval --graph tr": "eval --graph traffic.mtx",
    "save -o tr": "save -o traffic.mtx",
    "info --machine tr": "info --machine traffic.mtx",
    "info --ppn tr": "info --ppn tr",
    "info --obj": "info --obj",
    "run --record pro": "run --record profiles/",
    "run -- ./app tr": "run -- ./app traffic.mtx",
    "run -- ./app --obj": "run -- ./app --obj",
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "traffic.mtx").touch()
    (tmp_path / "profiles").mkdir()
    return tmp_path


@pytest.mark.parametrize(
    "shell, setup",
    [
        ("bash --norc -i", ". {}/topomgr"),
        ("zsh -f -i", "fpath+=({}); autoload compinit; compinit -u -D; compdef _files ./app"),
    ],
    ids=["bash", "zsh"],
)
def test_tab_in_a_terminal(manual, folder, shell, setup):
    """Each line is typed when the prompt asks for it, and a function takes the command's place."""
    lines = [f"{setup.format(manual)}; topomgr() {{ echo \"$*\" >>seen; }}"]
    lines += [f"topomgr {typed}\t" for typed in TYPED]
    terminal, slave = pty.openpty()
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), "TERM": "vt100", "PS1": "ready>"}
    streams = {"stdin": slave, "stdout": slave, "stderr": slave}
    with subprocess.Popen(shell.split(), cwd=folder, env=env, start_new_session=True, **streams):
        os.close(slave)
        for line in [*lines, "exit"]:
            shown = b""
            while b"\x1b[?2004h" not in shown:  # both shells then have the terminal in raw mode
                shown += os.read(terminal, 4096)
            os.write(terminal, line.encode() + b"\n")
    os.close(terminal)
    seen = [line.rstrip("/=") for line in (folder / "seen").read_text().splitlines()]
    assert seen == [line.rstrip("/") for line in TYPED.values()]


def test_bash_offers_every_command_and_flag(manual, helps):
    script = f"""source {manual}/topomgr
    offer() {{ COMP_WORDS=(topomgr "$@") COMP_CWORD=$#; _topomgr; echo "${{COMPREPLY[*]}}"; }}
    offer ''; for command; do offer "$command" -; done"""
    offers = subprocess.check_output(["bash", "-c", script, "bash", *helps], text=True).splitlines()
    assert set(offers[0].split()) == {*helps, "--help", "--version"}
    assert [set(line.split()) for line in offers[1:]] == [flags_in(t) for t in helps.values()]


def test_fish(manual, folder):
    script = f"""source {manual}/topomgr.fish
    for typed in $argv; echo (complete -C "topomgr $typed" | cut -f 1); end"""
    env = {"PATH": os.environ["PATH"], "HOME": str(folder / "profiles")}
    command = ["fish", "--no-config", "-c", script, *TYPED]
    offers = subprocess.check_output(command, cwd=folder, env=env, text=True).splitlines()
    assert offers == ["" if line == typed else line.split()[-1] for typed, line in TYPED.items()]
