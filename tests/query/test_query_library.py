"""libtopomgr-query: what it leaves out, and what it leaves alone."""

import re
import shutil
import subprocess

import pytest

CONF = "SwitchName=a Nodes=n[0-1]\nSwitchName=b Nodes=n2\nSwitchName=top Switches=a,b\n"
YAML = """- topology: only
  tree:
    switches:
      - {switch: a, nodes: "n[0-1]"}
      - {switch: b, nodes: n2}
      - {switch: top, children: "a,b"}
"""
HEAVY = r"libtbb|libyaml|libboost|libtopomgr\.so"


@pytest.fixture(autouse=True)
def uninstrumented(is_sanitized):
    if is_sanitized:
        pytest.skip("with a sanitizer it holds the whole library")


@pytest.fixture
def client(build_dir, tmp_path):
    def run(machine, **variables):
        (tmp_path / "machine").write_text(machine)
        variables.setdefault("TOPOMGR_MACHINE", str(tmp_path / "machine"))
        program = build_dir / "bin/query-client"
        return subprocess.check_output([program], env=variables, text=True).splitlines()

    return run


def test_threads_and_children_agree_and_the_process_stays_as_it_was(client):
    hops, state, disagreements, libraries = client(CONF)
    assert (hops.split(), state, disagreements) == (["0", "2", "4"], "unchanged", "0")
    assert "libtopomgr-query" in libraries and not re.search(HEAVY, libraries)


def test_yaml_loads_the_whole_library(client):
    hops, _, _, libraries = client(YAML)
    assert hops.split() == ["0", "2", "4"] and "libyaml" in libraries


def test_so_does_a_table_of_coordinates(client, tmp_path):
    (tmp_path / "places.csv").write_text("name,x,y,z\nn0,0,0,0\nn1,3,0,0\nn2,2,1,0\n")
    table = {"TOPOMGR_MACHINE": "torus:4x4x4", "TOPOMGR_COORDINATES": str(tmp_path / "places.csv")}
    assert client("", **table)[0].split() == ["0", "1", "3"]


def test_yaml_without_the_whole_library_says_what_would_work(client, prefix, tmp_path):
    (library,) = prefix.glob("lib/libtopomgr-query.so.?")
    shutil.copy(library, tmp_path)
    assert "or give a file from topomgr save" in client(YAML, LD_LIBRARY_PATH=str(tmp_path))[0]


def test_it_holds_no_mapper_and_needs_none_of_our_symbols(build_dir):
    library = build_dir / "lib/libtopomgr-query.so"
    symbols = subprocess.check_output(["nm", "-C", library], text=True)
    assert "topomgr::TopoManager::hops" in symbols
    assert not re.findall(r"map_tasks|tbb::|YAML::| U topomgr", symbols)
