"""The page's routes and sums, against the commands' and against paper and pencil."""

import random

import pytest
from browser import open_browser

PATHS = """(pairs) => pairs.map((pair) => {
  [from.value, to.value] = pair;
  controls.dispatchEvent(new Event("input"));
  return [...document.querySelectorAll("#path .ends")].map((ends) => {
    const row = ends.closest("tr");
    return [row.cells[0].innerText, ends.innerText, row.innerText.includes("(assumed)")];
  });
})"""
# The time model gives a resource's load, and the flows are routed apart from that. This gives the
# number of loaded resources, and those of a sample whose users do not add up.
UNBALANCED = """async () => {
  const {hardware, placements: [placement]} = await loadJob();
  const {bytes} = placement.loads(null);
  const loaded = [...bytes.keys()].filter((id) => bytes[id] > 0 && placement.isComplete(id));
  const sums = loaded.filter((_, i) => i % Math.ceil(loaded.length / 61) === 0).map((id) =>
    [hardware.name(id), bytes[id], totalOf(placement.usersOf(id, null))]);
  return [loaded.length, sums.filter(([, load, sent]) => Math.abs(load - sent) > 8)];
}"""
JOBS = [
    "--machine torus:4x2x6,tie=simgrid",
    "--machine torus:2x3x2x4,tie=down,wrap=1x0x1x1 --ppn 2",
    "--machine gemini:4x6x8 --hosts nid00[100-139] --ppn 32 --node-layout xe6-interlagos",
    "--machine fattree:4x3x4,parents=2x2x3,cables=1x2x1 --hosts [5-40]",
    "--machine tree:100x2",
    "--machine dragonfly:4x3x4x2,routing=minimal",
    "--machine preset:nvl72,racks=2 --ppn 4 --gpus-per-rank 1",
    "--machine preset:dgx-h100,nodes=35 --ppn 8 --gpus-per-rank 1",
    "--machine preset:lumi-g --hosts nid[005120-005127] --ppn 8 --gpus-per-rank 1",
    "--hosts a,b,a,c,b",
    "--machine {corpus}/slurm/schedmd-multi-parent-fat-tree.conf",
    "--machine {data}/testbed/ib/ibnetdiscover.txt --routes {data}/testbed/ib/dump_fts.txt.gz",
    "--machine {corpus}/infiniband/dgx-ndr-2025.ibnetdiscover",
    "--machine torus:3x3 --ppn 4 --gpus-per-rank 1 --node-layout "
    "{corpus}/hwloc/lassen-power9-v100-v2.xml",
    "--machine torus:2 --ppn 2 --gpus-per-rank 1 --node-layout "
    "{corpus}/hwloc/knc-2x-mic-ivybridge-v1.xml",
]


@pytest.fixture(scope="module")
def browser():
    with open_browser("chromium") as opened:
        yield opened


def check_paths(topomgr, page, job, pairs):
    def steps(pair):
        found = topomgr.json("path", *pair, *job.split())["steps"]
        return [[step["kind"], f"{step['from']} → {step['to']}", step["assumed"]] for step in found]

    assert page.browser.run(PATHS, pairs) == [steps(pair) for pair in pairs]


def check_sums(page):
    loaded, unbalanced = page.browser.run(UNBALANCED)
    assert loaded > 0 and unbalanced == []


@pytest.mark.parametrize("job", JOBS)
def test_paths_are_the_commands_and_users_add_up_to_loads(topomgr, read, request, job):
    data = request.getfixturevalue("data") if "{" in job else ""
    job = job.format(data=data, corpus=f"{data}/corpus")
    ranks = topomgr.json("info", *job.split())["ranks"]
    page = read(f"{job} --pattern shift:{ranks},by=3,bytes=1000 --no-map")
    chance = random.Random(1)
    pairs = [(0, 0), (0, 1), (0, 3), (ranks // 2, 0)]
    check_paths(topomgr, page, job, pairs + [chance.sample(range(ranks), 2) for _ in range(5)])
    if "lumi" not in job:
        check_sums(page)
    assert page.see("faults") == []


@pytest.mark.parametrize(
    "words",
    [
        "--machine gemini:4x6x8 --ppn 4 --node-layout xe6-interlagos --pattern alltoall:1536",
        "--machine fattree:16x8x5,parents=1x4x2 --pattern alltoall:640",
        "--machine dragonfly:9x2x8x4,routing=minimal --ppn 2 --pattern alltoall:2x576,along=1",
        "--machine preset:nvl72,racks=8 --ppn 4 --gpus-per-rank 1 --pattern alltoall:576",
        "--machine preset:dgx-h100,nodes=4 --ppn 8 --gpus-per-rank 1 "
        "--pattern training:32,tp=4,pp=2",
        "--machine torus:4x4 --ppn 4 --pattern allreduce:64,bytes=100000,library=openmpi",
        "--machine torus:4 --stencil 8x4",
    ],
)
def test_the_users_of_collectives_add_up_to_the_loads(read, words):
    page = read(f"{words} --no-map")
    check_sums(page)
    assert "Adaptive" not in page.text("#details") and page.see("faults") == []


def test_a_large_all_to_all_names_the_senders_on_a_link_and_the_ranks_on_an_adapter(read):
    # 64 ranks under each of 16 leaves send 1,000 bytes to each of 960 others.
    page = read("--machine tree:64x16 --pattern alltoall:1024,bytes=1000 --no-map")
    page.click("#map [data-cell]", "switch1.3")
    page.click("#details table button", "switch1.3 → switch2.0")
    assert page.users() == [("some of 192–255 → others", "61.4 MB")]
    page.click("#host .chip", "200")
    page.click("#host table button", "200 → switch1.3")
    assert page.users() == [("200 → others", "1.02 MB")]
    page.type("from", 200)
    assert page.users() == [("others → 200", "1.02 MB"), ("200 → others", "1.02 MB")]
    page.type("to", 3)
    assert "topomgr path 200 3" in page.text("#details")


def test_bytes_that_take_a_detour_are_accounted_for(read):
    page = read("--machine dragonfly:4x1x4x2 --pattern shift:32,by=8,bytes=1000000 --no-map")
    details = page.text("#details")
    assert "8 pairs send 8,000,000 bytes" in details and "Adaptive routing takes" in details


def test_users_are_listed_from_the_largest_down(read, tmp_path):
    # 300 ranks on one node send to the other node, each two 10 bytes more than the two before.
    rows = [f"{rank + 1} 301 {10_000 + 10 * (rank // 2)}" for rank in range(300)]
    header = ["%%MatrixMarket matrix coordinate integer general", "301 301 300"]
    (tmp_path / "sizes.mtx").write_text("\n".join([*header, *rows, ""]))
    page = read(f"--machine torus:2 --ppn 300 --graph {tmp_path}/sizes.mtx --no-map")
    senders = [int(pair.split()[0]) for pair, _ in page.users()]
    assert senders == sorted(range(300), key=lambda rank: -(rank // 2))


def test_a_recordings_groups_are_those_that_it_lists(read, tmp_path):
    # Ranks 3 and 0 sum among themselves, and the others take no part.
    rows = {3: "member 7 0\nallreduce 1 7 1 3000\n", 0: "member 7 1\nallreduce 1 7 1 3000\n"}
    (tmp_path / "run").mkdir()
    (tmp_path / "run/0.traffic").write_text(
        "".join(
            f"topomgr-recording 1 {rank} 4 {100 + rank} mpich\n{rows.get(rank, '')}end finished\n"
            for rank in range(4)
        )
    )
    page = read(f"--machine torus:4 --graph {tmp_path}/run --no-map")
    page.type("from", 1)
    assert "Its group" not in page.text("#details")
    page.type("from", 3)
    page.click("#details [data-key^=group]")
    assert "2 ranks on 2 hosts: 0, 3" in page.text("#details")


def test_the_totals_are_those_of_the_map_command(topomgr, read):
    words = "--machine torus:4x4x2 --ppn 4 --stencil 16x8"
    scores = topomgr.json("map", *words.split(), "-o", "slots")
    rows = read(words).see("rows", "#figures table")
    for row, name in zip(rows, ("hop_bytes", "off_node_bytes", "max_link_load"), strict=True):
        shown = [cell.split()[0] for cell in row[1:]]
        assert shown == [f"{scores[when][name]:,}" for when in ("before", "after")]


def test_totals_beyond_a_doubles_digits_are_exact_and_fit_a_phone(read):
    # Each of 4 messages crosses 2 links.
    page = read("--machine torus:4 --pattern shift:4,by=2,bytes=1000000000000000001", width=390)
    assert page.see("rows", "#figures table")[0][1] == "8,000,000,000,000,000,008"
    assert page.see("faults") == []


def test_the_figures_of_a_shift_round_a_ring(read):
    page = read("--machine torus:5 --pattern shift:5,by=2,bytes=1000 --no-map")
    assert page.see("rows", "#hops table") == [["2", "5 kB"]]
    page.click("#busiest button", "Links")
    assert [row[1:] for row in page.see("rows", "#busiest table")] == 5 * [["2 kB", "400 ns"]]
    page.click("#map [role=button]", "router(1) → router(2)")
    assert page.users() == [("0 → 2", "1 kB"), ("1 → 3", "1 kB")]
    links = [f"router({at}) → router({(at + 1) % 5})" for at in range(5)]
    assert sorted(page.see("labels", "#map [data-traced]")) == links[:3]
    # Rank 0 sends by way of 1, and 3 sends to it by way of 4.
    page.type("from", 0)
    rows = page.see("rows", "#details table")
    assert {row[1] for row in rows} == {"1 kB"}
    assert sorted(page.see("labels", "#map [data-traced]")) == links[:2] + links[3:]


def test_with_too_many_messages_the_busiest_resources_keep_theirs(topomgr, read, report):
    job = "--machine gemini:25x16x24 --ppn 10"
    made = report(f"{job} --stencil 60x64x50 --no-map")
    assert made.stat().st_size <= 10e6
    page = read(made)
    assert "too many messages" not in page.text("#details")
    check_sums(page)
    check_paths(topomgr, page, job, [page.users()[0][0].split(" → ")])
    page.type("to", "")
    assert "too many messages" in page.text("#details")


def test_a_small_job_on_a_large_machine_gives_a_small_page(read, report):
    made = report("--machine torus:88x88x88 --stencil 4x4")
    assert made.stat().st_size < 1e6
    assert "of 681,472 nodes" in read(made).text("#subtitle")


def test_the_machines_other_nodes_take_no_memory(in_100_mb):
    words = "--machine torus:200x200x200 --hosts [0-15] --stencil 4x4 --no-map"
    assert len(in_100_mb("report", *words.split()).stdout) < 1e6


def test_a_network_from_a_plugin(topomgr, read, build_dir):
    # The fixture drops the variable from what the command inherits.
    wrapper, plugin = topomgr.folder / "wrapper", (build_dir / "lib/libexample-hyperx.so").resolve()
    wrapper.write_text(f'#!/bin/sh\nTOPOMGR_PLUGINS="{plugin}" exec "{topomgr.program}" "$@"\n')
    wrapper.chmod(0o755)
    topomgr.program, job = wrapper, "--machine hyperx:4x3 --ppn 2"
    page = read(f"{job} --stencil 6x4")
    check_sums(page)
    check_paths(topomgr, page, job, [(0, 23), (5, 16), (2, 3)])
    assert page.see("faults") == []
