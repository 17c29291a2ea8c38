"""Runs what the manual shows against an install of this build. manual.py has the rules."""

import functools
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from manual import PAGES, ROOT, blocks_of, prose_of, refreshed, shows

BLOCKS = [block for page in PAGES for block in blocks_of(page)]
# Open MPI's launcher prints this now and then, when it loses a harmless race with its child.
LAUNCHER_NOISE = re.compile(r"^.*setpgid.*failed.*\n", re.MULTILINE)


@pytest.fixture(scope="module")
def features(prefix, build_dir):
    def has(package):
        return any(prefix.glob(f"**/{package}.pc"))

    found = {
        # The sessions show Open MPI 4's options, and the bytes that its collectives send.
        "mpi": has("topomgr-mpi") and "(Open MPI) 4" in subprocess.getoutput("mpirun --version"),
        "fortran": has("topomgr-fortran"),
        "python": any(build_dir.glob("python/topomgr/_core*.so")),
    }
    return {name for name in found if found[name]}


@pytest.fixture(scope="module")
def environment(prefix, build_dir, tmp_path_factory):
    """That of a user who has followed the README, outside any batch job."""
    ours = ("TOPOMGR", "SLURM_", "PBS_", "LSB_", "CUDA_", "HWLOC_")
    return {name: value for name, value in os.environ.items() if not name.startswith(ours)} | {
        "PATH": f"{prefix}/bin:{os.environ['PATH']}",
        "PKG_CONFIG_PATH": str(next(prefix.glob("**/pkgconfig"))),
        "PYTHONPATH": str(build_dir.resolve() / "python"),
        "SRC": str(ROOT),
        "TOPOMGR_SYSTEM_ROOT": str(tmp_path_factory.mktemp("no-cluster")),
        "LC_ALL": "C.UTF-8",
    }


def script_of(blocks, results):
    """Each step leaves its output in results/LINE.STEP, and its status beside that."""
    yield f'set -o pipefail; python3() {{ {shlex.quote(sys.executable)} "$@"; }}'
    for block in blocks:
        if "file" in block.marks:
            yield f"printf %s {shlex.quote(block.text)} >{block.marks['file']}"
        for step, (command, _) in enumerate(block.steps):
            output = shlex.quote(f"{results}/{block.line}.{step}")
            yield f"{{ {command}\n}} >{output} 2>&1 </dev/null; echo $? >{output}.status"


@pytest.fixture(scope="module")
def results_of(features, environment, tmp_path_factory):
    @functools.cache
    def run(page):
        results, empty = (tmp_path_factory.mktemp(page.stem) for _ in range(2))
        blocks = [block for block in BLOCKS if block.page == page and block.needs <= features]
        (results / "script").write_text("\n".join(script_of(blocks, results)))
        subprocess.run(["timeout", "400", "bash", results / "script"], cwd=empty, env=environment)
        return results

    return run


@pytest.mark.parametrize("block", [block for block in BLOCKS if block.steps], ids=str)
def test_a_session_goes_as_shown(block, features, results_of):
    if not block.needs <= features:
        pytest.skip(f"built without {', '.join(block.needs - features)}")
    for step, (command, shown) in enumerate(block.steps):
        output = results_of(block.page) / f"{block.line}.{step}"
        assert output.exists(), "the page's shell ended at an earlier command"
        printed = LAUNCHER_NOISE.sub("", output.read_text())
        status = Path(f"{output}.status")
        report = f"$ {command}\n{printed}"
        assert status.exists(), report
        assert status.read_text().strip() == block.marks.get("status", "0"), report
        if "figures" not in block.marks:
            assert not shown or shows(shown, printed), report
        elif shown and "REFRESH_MANUAL" in os.environ:
            old, new = (f"$ {command}\n{text}" for text in (shown, refreshed(shown, printed)))
            block.page.write_text(block.page.read_text().replace(old, new))
        else:
            assert bool(printed) == bool(shown), report


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_block_runs_or_says_why_not(page):
    blocks = blocks_of(page)
    for index, block in enumerate(blocks):
        assert block.marks.keys() <= {"file", "needs", "status", "not run", "figures"}, block
        assert block.needs <= {"mpi", "fortran", "python"}, block
        if "file" in block.marks:
            later = "".join(command for other in blocks[index:] for command, _ in other.steps)
            assert block.marks["file"] in later or "cmake " in later, f"{block} is not used"
        elif block.language != "mermaid":
            assert block.steps or "not run" in block.marks, f"{block} does not run"
    assert not re.search(r"\n\n(    |\t)|```|~~~", prose_of(page)), "code outside a plain fence"


def test_output_must_match_but_for_spacing_and_dots():
    assert shows("a  b\n...\nz\n", "a b\nc\nd\nz")
    assert not shows("a b\n", "a b\nc")
    assert not shows("hops 1.5\n...\n", "hops 125\nc")


def test_refreshing_keeps_the_part_that_was_shown():
    assert refreshed("a\n", "1\n2\n3\n") == "1\n2\n3\n"
    assert refreshed("...\na\n", "1\n2\n3\n") == "...\n3\n"
    assert refreshed("a\nb\n...\n", "1\n2\n3\n") == "1\n2\n...\n"
