"""Routes and times against SimGrid, on platforms that it generates itself."""

import itertools
import statistics

import pytest
from simgrid_cases import AS_SIMGRID, Platform, ask, cases, messages, simulate

from topomgr import TopoManager, patterns

TORUS = Platform("TORUS", "4,3,6", 72)
FAT_TREE = Platform("FAT_TREE", "3;4,3,6;1,2,3;1,1,1", 72)


@pytest.fixture
def oracle(build_dir):
    return build_dir / "bin/simgrid-oracle"


@pytest.mark.parametrize(
    "platform",
    [TORUS, FAT_TREE, Platform("TORUS", "8,5", 40), Platform("FAT_TREE", "2;8,6;1,4;1,1", 48)],
    ids=lambda platform: platform.machine,
)
def test_routes_are_the_same_but_for_the_links_names(oracle, tmp_path, platform):
    job = TopoManager(platform.machine)
    pairs = list(itertools.permutations(range(platform.hosts), 2))
    lines = ask(oracle, "routes", platform.write(tmp_path), (f"n{a} n{b}" for a, b in pairs))
    matches = set()
    for pair, line in zip(pairs, lines.splitlines(), strict=True):
        matches.update(zip(job.route(*pair)["link"].tolist(), line.split(), strict=True))
    ours, theirs = map(set, zip(*matches))
    assert len(ours) == len(theirs) == len(matches) > 2 * platform.hosts


def test_times_agree_over_patterns_placements_and_sizes(oracle, tmp_path):
    shapes = [
        ("halo", (6, 4, 3)),
        ("transpose", (8, 9)),
        ("pencils", (6, 8)),
        ("alltoall", (24,)),
        ("doubling", (64,)),
        ("tree", (70,)),
        ("ring", (16,)),
    ]
    errors = []
    for case in cases([TORUS, FAT_TREE], shapes, [1024, 2**20]):
        job = TopoManager(case.platform.machine, hosts=case.hosts, model=AS_SIMGRID)
        simulated, _ = case.simulate(oracle, tmp_path)
        errors.append(abs(job.predict(patterns.parse(case.pattern)) / simulated - 1))
        assert errors[-1] < 0.15, case
    assert len(errors) == 84 and statistics.median(errors) < 0.05


def test_the_default_torus_is_the_testbeds(oracle, testbed):
    hosts = [f"n{index}" for index in range(512)]
    halo = messages("halo", (16, 8, 4), 2**20)
    simulated, _ = simulate(oracle, testbed / "simgrid/torus.xml", halo, hosts)
    predicted = TopoManager("torus:8x8x8", model=AS_SIMGRID).predict(
        patterns.halo((16, 8, 4), 2**20)
    )
    assert predicted == pytest.approx(simulated, rel=0.05)
