"""A full disk, a closed pipe or a kill leaves the old file or the whole new one."""

import os
import re
import resource
import signal
import stat
import subprocess
from collections import Counter

import pytest

JOB = ["--machine", "torus:4", "--hosts", "0,2,1,3"]
MAP = ["map", *JOB, "--stencil", "4", "--threads", "1", "--format", "slots"]
WRITERS = [
    MAP,
    ["save", *JOB],
    ["export", *JOB],
    ["report", *JOB],
    ["select", *JOB, "--nodes", "2"],
]
DRY_RUN = ["run", *JOB, "--launcher", "srun", "--launch-dir", ".", "--dry-run", "--", "app"]
PRINTERS = [
    *WRITERS,
    DRY_RUN,
    ["--help"],
    ["--version"],
    ["map", "--help"],
    ["info", *JOB],
    ["ranks", "--machine", "torus:400"],
    ["ranks", "--machine", "torus:400", "--json"],
    ["path", "0", "1", *JOB],
    ["eval", *JOB, "--stencil", "4"],
    ["model", *JOB],
    ["devices", "--node-layout", "xk7", "--no-runtimes"],
]
# File permissions mean nothing to root, unless it gives up that power.
AS_A_USER = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []


def each(commands):
    return pytest.mark.parametrize("words", commands, ids=lambda words: words[0])


@pytest.fixture
def start(topomgr, tmp_path):
    def run(words, under=(), **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        command = [*under, topomgr.program, *words]
        return subprocess.run(command, cwd=tmp_path, timeout=300, **options)

    return run


def contents(folder):
    return {file.name: file.read_text() for file in folder.iterdir()}


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (2, 2))


@each(PRINTERS)
def test_standard_output_that_fails_is_a_failure(start, tmp_path, words):
    with open("/dev/full", "w") as full:
        done = start(words, stdout=full)
    assert done.returncode == 1
    assert done.stderr == "topomgr: cannot write to standard output: No space left on device\n"

    reader, writer = os.pipe()
    os.close(reader)
    assert start(words, stdout=writer).returncode == -signal.SIGPIPE
    ignoring = start(words, stdout=writer, restore_signals=False)  # Python ignores SIGPIPE
    os.close(writer)
    assert ignoring.returncode == 1 and "Broken pipe" in ignoring.stderr
    assert contents(tmp_path) == {}


@each(WRITERS)
def test_a_write_that_stops_half_way_changes_nothing(start, tmp_path, words):
    (tmp_path / "old").write_text("precious")
    for name in "old", "new":
        done = start([*words, "-o", name], preexec_fn=limit_file_size)
        assert done.returncode == 1 and f"{name}: cannot write it: File too large" in done.stderr
    assert contents(tmp_path) == {"old": "precious"}


def test_a_launch_whose_files_cannot_be_written_leaves_none(start, tmp_path):
    done = start(DRY_RUN, preexec_fn=limit_file_size)
    assert (done.returncode, done.stdout, contents(tmp_path)) == (1, "", {})


def test_a_really_full_disk(start, tmp_path):
    script = """mount -t tmpfs -o size=4k tmpfs disk && echo precious >disk/old || exit
    for name in old new; do "$@" -o disk/$name; echo $?; done; ls -A disk; cat disk/old"""
    (tmp_path / "disk").mkdir()
    as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
    done = start(MAP, under=["unshare", *as_root, "--mount", "sh", "-c", script, "sh"])
    assert done.stdout.split() == ["1", "1", "old", "precious"], done.stderr
    assert done.stderr.count("cannot write it: No space left on device") == 2


@each(WRITERS)
def test_a_file_gets_what_standard_output_would(topomgr, tmp_path, words):
    topomgr(*words, "-o", "out")
    assert contents(tmp_path) == {"out": topomgr(*words, "-o", "-").stdout}


@pytest.mark.parametrize(
    "path, cause",
    [
        ("absent/out", "No such file or directory"),
        ("folder", "Is a directory"),
        ("folder/out", "Permission denied"),
        ("kept", "Permission denied"),
        ("kept/out", "Not a directory"),
        ("loop", "Too many levels of symbolic links"),
    ],
)
def test_an_unwritable_file_is_refused_before_any_input_is_read(start, tmp_path, path, cause):
    (tmp_path / "folder").mkdir(0o555)
    (tmp_path / "kept").touch(0o444)
    (tmp_path / "loop").symlink_to("loop")
    done = start(["map", "--graph", "absent", "-o", path], under=AS_A_USER)
    assert (done.returncode, done.stderr) == (1, f"topomgr: {path}: cannot write it: {cause}\n")


def test_an_open_file_is_added_to_and_not_replaced(start, tmp_path):
    (tmp_path / "log").write_text("earlier\n")
    with open(tmp_path / "log", "a") as log:
        assert start([*MAP, "-o", "/dev/stdout"], stdout=log).returncode == 0
    assert contents(tmp_path) == {"log": "earlier\n" + start(MAP).stdout}


def test_a_new_file_obeys_the_umask_and_an_old_one_keeps_its_mode(start, tmp_path):
    (tmp_path / "old").touch()
    (tmp_path / "old").chmod(0o604)
    for name, mode in ("new", 0o640), ("old", 0o604):
        start([*MAP, "-o", name], umask=0o027)
        assert stat.S_IMODE((tmp_path / name).stat().st_mode) == mode


class Writing:
    """Runs `map -o out/file` under strace, which can act on the n-th use of a system call."""

    CALLS = "openat,write,fchmod,fdatasync,linkat,?rename,?renameat,?renameat2"

    def __init__(self, start, folder, old, has_nameless_files):
        self.start, self.folder, self.old, self.always = start, folder, old, []
        folder.mkdir()
        self.new = {"file": start(MAP).stdout}
        [(_, nameless), *_] = self.steps()
        if not has_nameless_files:
            self.always = [f"--inject=openat:error=EOPNOTSUPP:when={nameless}"]

    def run(self, *options):
        for file in self.folder.iterdir():
            file.unlink()
        for name, text in self.old.items():
            (self.folder / name).write_text(text)
        strace = ["strace", "-o", "trace", f"--trace={self.CALLS}", *self.always, *options]
        leaks_unchecked = os.environ | {"ASAN_OPTIONS": "detect_leaks=0"}  # it cannot be traced
        return self.start([*MAP, "-o", "out/file"], under=strace, env=leaks_unchecked).returncode

    def steps(self):
        """Each call from opening the draft to naming it, and which use of that call it is."""
        assert self.run() == 0 and contents(self.folder) == self.new
        steps, uses = [], Counter()
        for line in (self.folder.parent / "trace").read_text().splitlines()[:-1]:
            call = line.split("(")[0]
            uses[call] += 1
            # The summary is written too, and a sanitizer writes to pipes of its own.
            is_the_files = call != "write" or re.match(r'write\(\d+, "(#|\d\\n)', line)
            if "O_TMPFILE" in line or (steps and call != "openat" and is_the_files):
                steps.append((call, uses[call]))
        return steps


@pytest.mark.parametrize("old", [{}, {"file": "precious"}], ids=["new", "replaced"])
@pytest.mark.parametrize("has_nameless_files", [True, False], ids=["local", "like-nfs"])
def test_a_signal_or_an_error_at_each_step(start, tmp_path, old, has_nameless_files):
    folder = tmp_path / "out"
    writing = Writing(start, folder, old, has_nameless_files)
    _, *steps = writing.steps()
    assert steps[0][0] == "write" and steps[-1][0].startswith(("link", "rename"))
    for call, use in steps:
        for name in "TERM", "INT":
            status = writing.run(f"--inject={call}:signal={name}:when={use}")
            assert (status, contents(folder)) == (-signal.Signals[f"SIG{name}"], writing.new), call

        again = "+" if call == "linkat" else ""  # it is tried under a second name
        status = writing.run(f"--inject={call}:error=ENOSPC:when={use}{again}")
        assert (status, contents(folder)) == (1, old), call

        assert writing.run(f"--inject={call}:signal=KILL:when={use}") == -signal.SIGKILL
        left = contents(folder)
        assert left.get("file") in (old.get("file"), writing.new["file"]), call
        if has_nameless_files and not call.startswith("rename"):
            assert left.keys() <= {"file"}, call
