"""A network from outside the tree: examples/custom_network, loaded through TOPOMGR_PLUGINS."""

import os
import subprocess
import sys

import pytest

HYPERX = ("--machine", "hyperx:4x4")


@pytest.fixture
def plugin(build_dir):
    return {"TOPOMGR_PLUGINS": str((build_dir / "lib/libexample-hyperx.so").resolve())}


def test_eval_counts_one_hop_in_a_row_or_column_and_two_elsewhere(topomgr, plugin, tmp_path):
    (tmp_path / "edges.txt").write_text("source target bytes\n0 3 1\n0 12 10\n0 15 100\n")
    score = topomgr.json("eval", *HYPERX, "--graph", "edges.txt", env=plugin)
    assert score["hop_bytes"] == 1 + 10 + 2 * 100 and score["seconds"] > 100 / 25e9


def test_map_finds_a_ring_of_single_hops(topomgr, plugin):
    # In order, each of the four steps to another row also changes the column.
    ring = ("--stencil", "16", "--objective", "hops", "-o", "slots")
    result = topomgr.json("map", *HYPERX, *ring, env=plugin)
    assert (result["before"]["hop_bytes"], result["after"]["hop_bytes"]) == (20, 16)


def test_a_saved_machine_needs_the_plugin(topomgr, plugin):
    topomgr("save", *HYPERX, "--hosts", "n0,n5", "-o", "saved.json", env=plugin)
    saved = ("eval", "--machine", "saved.json", "--stencil", "2,wrap=0")
    assert topomgr.json(*saved, env=plugin)["hop_bytes"] == 2
    assert "hyperx" in topomgr(*saved, status=1).stderr


def test_python_has_it_too(plugin, build_dir, is_sanitized):
    if is_sanitized:
        pytest.skip("built with sanitizers")
    code = "import topomgr; print(topomgr.TopoManager(machine='hyperx:4x4').hops(0, [3, 12, 15]))"
    env = os.environ | plugin | {"PYTHONPATH": str(build_dir / "python")}
    assert subprocess.check_output([sys.executable, "-c", code], env=env, text=True) == "[1 1 2]\n"


def test_errors_name_the_spec_or_the_plugin(topomgr, plugin, build_dir):
    def error(machine, **env):
        return topomgr("info", "--machine", machine, status=1, env=plugin | env).stderr

    assert "machine 'hyperx:0x4': expected COLUMNSxROWS" in error("hyperx:0x4")
    assert "hyperx:" in error("hypery:4x4").partition("starts with one of")[2]
    assert "TOPOMGR_PLUGINS: /missing.so" in error("hyperx:4x4", TOPOMGR_PLUGINS="/missing.so")
    other = str((build_dir / "lib/libtopomgr-c.so").resolve())
    assert "does not define topomgr_plugin" in error("hyperx:4x4", TOPOMGR_PLUGINS=other)
