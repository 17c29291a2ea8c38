"""The report in a real headless Chromium."""

import json
import random

import pytest
from browser import load, open_browser
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By

SELECT = """
for (const [id, rank] of [["from", arguments[0]], ["to", arguments[1]]]) {
  document.getElementById(id).value = rank;
  document.getElementById(id).dispatchEvent(new Event("input"));
}"""
PATHS = """
return [...document.querySelectorAll("#paths table")].map((table) =>
  [...table.rows].slice(1).map((row) => [...row.cells].slice(0, 3).map((td) => td.textContent)));
"""
# Only the colours of load have more red than green.
INK = """
const canvas = document.querySelector("canvas.map");
const pixels = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
return pixels.filter((red, i) => i % 4 === 0 && red > pixels[i + 1] + 10).length;
"""


@pytest.fixture(scope="module")
def browser():
    with open_browser() as chromium:
        yield chromium


@pytest.fixture
def show(topomgr, browser, tmp_path):
    """Opens a report. Afterwards, it must have logged nothing and asked for nothing."""
    page, opened = tmp_path / "job.html", set()

    def open_report(*words):
        topomgr("report", "-o", page, *words)
        browser.get_log("performance")
        load(browser, page)
        opened.add(page.as_uri())

    yield open_report
    assert browser.get_log("browser") == []
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    urls = {
        e["params"]["request"]["url"] for e in events if e["method"].endswith("requestWillBeSent")
    }
    assert {url for url in urls if not url.startswith("data:")} == opened


def steps(topomgr, a, b, *job):
    return [[s["kind"], s["from"], s["to"]] for s in topomgr.json("path", a, b, *job)["steps"]]


def check_paths(topomgr, browser, job, ranks, count=12):
    chance = random.Random(1)
    pairs = [(0, 0), (0, 1), (ranks // 2, 0)]
    pairs += [chance.sample(range(ranks), 2) for _ in range(count)]
    script = f"return arguments[0].map((pair) => (function () {{ {SELECT} {PATHS} }})(...pair)[0])"
    assert browser.execute_script(script, pairs) == [steps(topomgr, *pair, *job) for pair in pairs]


@pytest.mark.parametrize(
    "job",
    [
        "--machine torus:4x2x6,tie=simgrid",
        "--machine torus:2x3x2x4,tie=down,wrap=1x0x1x1 --ppn 2",
        "--machine gemini:4x6x8 --hosts nid00[100-299] --ppn 32 --node-layout xe6-interlagos",
        "--machine fattree:4x3x4,parents=2x2x3,cables=1x2x1 --hosts [5-40]",
        "--machine tree:300x2",
        "--machine dragonfly:4x3x4x2",
        "--machine preset:nvl72,racks=2 --ppn 4 --gpus-per-rank 1",
        "--machine preset:dgx-h100,nodes=35 --ppn 8 --gpus-per-rank 1",
        "--machine preset:lumi-g --hosts nid[005120-005127] --ppn 8 --gpus-per-rank 1",
        "--hosts a,b,a,c,b",
        "--machine {corpus}/slurm/schedmd-multi-parent-fat-tree.conf",
        "--machine {data}/testbed/ib/ibnetdiscover.txt --routes {data}/testbed/ib/dump_fts.txt.gz",
        "--machine {corpus}/infiniband/dgx-ndr-2025.ibnetdiscover",
        "--machine torus:3x3 --ppn 4 --gpus-per-rank 1 --node-layout "
        "{corpus}/hwloc/lassen-power9-v100-v2.xml",
    ],
)
def test_a_selected_path_equals_the_commands(topomgr, browser, show, request, job):
    data = request.getfixturevalue("data") if "{" in job else ""
    job = [word.format(data=data, corpus=f"{data}/corpus") for word in job.split()]
    ranks = topomgr.json("info", *job)["ranks"]
    show(*job, "--pattern", f"shift:{ranks},by=3", "--no-map")
    check_paths(topomgr, browser, job, ranks)
    assert browser.execute_script(INK) > 20, "no link is coloured"


def test_before_and_after_are_those_of_the_map_command(topomgr, browser, show):
    job, traffic = ("--machine", "torus:4x4x2", "--ppn", 4), ("--stencil", "16x8")
    scores = topomgr.json("map", *job, *traffic, "-o", "slots")
    show(*job, *traffic)
    row = browser.find_element(By.XPATH, "//td[.='Hop-bytes']/..").text.split()
    assert row[1:3] == [f"{scores[when]['hop_bytes']:,}" for when in ("before", "after")]
    for field, rank in (("from", "5"), ("to", "99")):
        browser.find_element(By.ID, field).clear()
        browser.find_element(By.ID, field).send_keys(rank)
    after = steps(topomgr, 5, 99, *job, "--mapping", "slots")
    assert browser.execute_script(PATHS) == [steps(topomgr, 5, 99, *job), after]
    browser.execute_script(SELECT, 5, 128)
    assert "0 to 127" in browser.find_element(By.ID, "paths").text


def test_the_charts_of_a_shift_round_a_ring(browser, show):
    show("--machine", "torus:5", "--pattern", "shift:5,by=2,bytes=1000", "--no-map")
    bars = [
        t.get_attribute("textContent") for t in browser.find_elements(By.CSS_SELECTOR, "rect title")
    ]
    assert bars == ["0 hops: 0 bytes", "1 hop: 0 bytes", "2 hops: 5,000 bytes"]
    assert browser.find_element(By.ID, "hottest").text.count("2,000 400 ns") == 5
    ActionChains(browser).click(browser.find_element(By.CSS_SELECTOR, "canvas.map")).perform()
    assert browser.find_element(By.ID, "from").get_attribute("value") == "2"


def test_a_job_without_traffic_shows_its_node(browser, show):
    show("--machine", "gemini:2x2x8", "--ppn", 8, "--node-layout", "xk7")
    assert not browser.find_element(By.ID, "histogram").is_displayed()
    assert "NIC" in browser.find_element(By.ID, "nodes").text


def test_a_path_without_steps_says_why(browser, show):
    show("--hosts", "a,a")
    assert "a node whose inside is not known" in browser.find_element(By.ID, "paths").text


def test_names_stay_text(browser, show, tmp_path):
    names = ["<script>", "</script><b>bold</b>"]
    machine = {
        "format": "topomgr-machine",
        "version": 1,
        "switches": names,
        "cables": [{"from": names[0], "to": names[1]}],
        "hosts": [{"name": f"n{index}", "switch": name} for index, name in enumerate(names)],
    }
    (tmp_path / "machine.json").write_text(json.dumps(machine))
    show("--machine", "machine.json", "--stencil", 2)
    assert browser.execute_script(PATHS)[0][1] == ["link", *names]
    assert browser.find_elements(By.TAG_NAME, "b") == []


@pytest.mark.parametrize("job", ["gemini:25x16x24 --ppn 8", "fattree:32x20x10 --ppn 16"])
def test_a_hundred_thousand_ranks(topomgr, browser, show, tmp_path, job):
    job = ("--machine", *job.split())
    show(*job, "--stencil", "50x50x40", "--no-map")
    assert (tmp_path / "job.html").stat().st_size < 5e6
    check_paths(topomgr, browser, job, 100_000, count=3)


def test_a_host_named_script_is_shown_as_text(
    browser, build_dir, is_sanitized, tmp_path, monkeypatch
):
    if is_sanitized:
        pytest.skip("Python cannot load instrumented code")
    # Files and options refuse such a name, so it has to come through the library.
    monkeypatch.syspath_prepend(build_dir / "python")
    from topomgr import TopoManager, patterns

    job = TopoManager("torus:2", node_layout="xk7").with_host_names(["<script>", "</script><b>"])
    job.report(patterns.shift(2), tmp_path / "job.html", after=job.with_mapping([1, 0]))
    load(browser, tmp_path / "job.html")
    assert "host <script>" in browser.find_element(By.ID, "nodes").text
    assert "</script><b>/nic" in browser.find_element(By.ID, "paths").text
    assert len(browser.find_elements(By.CSS_SELECTOR, "script, b")) == 2
    assert browser.get_log("browser") == []


def test_with_too_many_routes_the_page_finds_a_shortest_and_says_so(topomgr, browser, show):
    job = ("--machine", "dragonfly:64x1x16x16")
    show(*job)
    check_paths(topomgr, browser, job, 16384, count=3)
    assert "a shortest route" in browser.find_element(By.ID, "paths").text


def test_a_network_from_a_plugin(topomgr, browser, show, build_dir):
    # The fixture drops the variable from what the command inherits.
    wrapper, plugin = topomgr.folder / "wrapper", (build_dir / "lib/libexample-hyperx.so").resolve()
    wrapper.write_text(f'#!/bin/sh\nTOPOMGR_PLUGINS="{plugin}" exec "{topomgr.program}" "$@"\n')
    wrapper.chmod(0o755)
    topomgr.program, job = wrapper, ["--machine", "hyperx:4x3", "--ppn", "2"]
    show(*job, "--stencil", "6x4")
    assert browser.execute_script(INK) > 0
    check_paths(topomgr, browser, job, 24)
