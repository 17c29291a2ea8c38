"""What a reader sees and can do, in Chromium and in Firefox."""

import json
import re
from collections import namedtuple

import pytest
from PIL import ImageChops

Case = namedtuple("Case", "job traffic ranks")
XE6 = "--machine gemini:11x6x8 --node-layout xe6-interlagos --ppn 32"
SCATTERED = "nid[00009-00014,00101-00106,00230-00237,00415-00418,00700-00707]"
CASES = {
    "gemini": Case(f"{XE6} --hosts {SCATTERED}", "--pattern halo:16x8x8,bytes=262144", 1024),
    # Each leaf has one link up, and its 4 ranks send to the next leaf's.
    "fat-tree": Case(
        "--machine fattree:4x4,parents=1x1", "--pattern shift:16,by=4,bytes=1000000", 16
    ),
    # Each group's 8 ranks send to the next group's.
    "dragonfly": Case(
        "--machine dragonfly:4x1x4x2,routing=minimal", "--pattern shift:32,by=8,bytes=1000000", 32
    ),
    # 4 ranks share each GPU and adapter, and send to the other node's.
    "gpus": Case(
        "--machine preset:leonardo --hosts lrdn[0001,0200] --ppn 16 --gpus-per-rank 1",
        "--pattern shift:32,by=16,bytes=1000000",
        32,
    ),
}
TWO_PHASES = "--machine torus:5 --pattern shift:5,by=2,bytes=1000000 --pattern shift:5,bytes=8"
HOTTEST = (28, 12, 60)

every_case = pytest.mark.parametrize("case", CASES.values(), ids=CASES)


def words(case):
    return f"{case.job} {case.traffic}"


def numbers(text):
    return [int(number) for number in re.findall(r"\d+", text)]


def both_ways(name):
    return {name, " → ".join(reversed(name.split(" → ")))}


@every_case
def test_the_page_opens_with_the_verdict_and_the_bottleneck_marked(topomgr, read, case):
    verdict = topomgr.json("map", *words(case).split(), "-o", "slots")["verdict"]
    worst = topomgr.json("eval", *words(case).split())["bottleneck"]
    name = f"{worst['from']} → {worst['to']}"
    page = read(words(case))
    assert page.see("isOnScreen", "#verdict") and verdict["reason"] in page.text("#verdict")
    assert ("not worthwhile" in page.text("#verdict")) != verdict["worthwhile"]
    assert page.see("isOnScreen", "[data-mark=bottleneck]") and name in page.text("#chosen")
    ringed, colour = page.ringed("bottleneck")
    if worst["kind"] == "link":
        assert ringed in both_ways(name)
        assert colour == pytest.approx(HOTTEST, abs=25), "something is painted over it"
    else:
        assert ringed in name

    # A path through it leaves the mark where it is.
    page.click("#details table:last-of-type button")
    assert name in page.text("#path")
    assert page.ringed("bottleneck")[0] == ringed


@every_case
def test_a_row_of_the_busiest_is_marked_on_the_map_and_has_its_ranks(topomgr, read, case):
    page = read(words(case), width=390)
    page.click("#busiest button", "Links")
    name = page.see("texts", "#busiest table button")[-1]
    page.click("#busiest table button", name)
    assert page.see("isOnScreen", "#chosen") and name in page.text("#chosen")
    assert page.ringed("chosen")[0] in both_ways(name)
    for pair, _ in page.users()[:: 7 if case is CASES["gemini"] else 1]:
        steps = topomgr.json("path", *numbers(pair), *case.job.split())["steps"]
        assert name in [f"{step['from']} → {step['to']}" for step in steps]
    assert page.users() != []


def test_a_link_is_not_blamed_for_what_overheads_take(read):
    page = read("--machine torus:4 --pattern shift:4,by=2,bytes=8 --no-map")
    assert "limited by software's overhead" in page.text("#verdict")
    assert page.see("texts", "#map .mark text") == ["busiest"]
    assert "ottleneck" not in page.text("main")


def test_switches_and_axes_have_labels(read):
    labels = read(words(CASES["gemini"])).see("texts", "#map svg text")
    assert {"X", "Y", "Z=0", "Z=7", "0", "5", "10"} <= set(labels)
    labels = read(words(CASES["fat-tree"])).see("texts", "#map [data-cell]")
    assert labels == [f"switch1.{leaf}" for leaf in range(4)] + ["switch2.0"]
    labels = read(words(CASES["dragonfly"])).see("texts", "#map [data-cell]")
    assert {"▾ group 3", "(3,0,2)", "group3-gateway"} <= set(labels)
    labels = read(words(CASES["gpus"])).see("texts", "#map [data-cell]")
    assert {"▾ group 1", "(0,0,0)", "group1-spines"} <= set(labels)


def test_all_96_pairs_on_the_hottest_link_are_listed(topomgr, read):
    page = read(words(CASES["gemini"]))
    assert "96 pairs send 25,165,824 bytes" in page.text("#details")
    users = page.users()
    assert len(set(users)) == 96 and {size for _, size in users} == {"262 kB"}
    page.click("#details table:last-of-type button", users[-1][0])
    assert "It sends 262,144 bytes" in page.text("#details")


@pytest.mark.parametrize(
    "case, host, resource, senders, by",
    [
        ("fat-tree", None, "switch2.0 → switch1.2", range(4, 8), 4),
        ("dragonfly", None, "group2-gateway → group3-gateway", range(16, 24), 8),
        ("gpus", "lrdn0001", "lrdn0001/mlx5_2 → (0,0,0)", range(8, 12), 16),
    ],
)
def test_any_resource_lists_just_those_who_use_it(read, case, host, resource, senders, by):
    page = read(words(CASES[case]))
    section = "#host" if host else "#busiest"
    page.click(*(("#host .chip", host) if host else ("#busiest button", "Links")))
    if page.see("texts", f"{section} .more button"):
        page.click(f"{section} .more button")
    page.click(f"{section} table button", resource)
    assert page.users() == [(f"{rank} → {rank + by}", "1 MB") for rank in senders]


def test_the_hottest_link_of_an_all_to_all_has_its_ranks(read):
    # Two nodes are on each of two routers, so 64 ranks send to 64.
    page = read(f"{XE6} --hosts nid[00008-00011] --pattern alltoall:128,bytes=100000")
    page.click("#busiest button", "Links")
    page.click("#busiest table button")
    details = page.text("#details")
    assert "4,096 pairs send 409,600,000 bytes" in details
    assert sorted(re.findall(r"(?:From|To) 64 ranks: (\S+)", details)) == ["0–63", "64–127"]
    page.click("#details .more button", "Show 100 more")
    assert len(set(page.users())) == 106


def test_an_nvlink_lists_the_ranks_of_its_two_gpus(read):
    job = CASES["gpus"].job
    page = read(f"{job} --pattern shift:32,by=4,bytes=1000000 --no-map")
    page.click("#busiest button", "Inside nodes")
    page.click("#host .chip", "lrdn0200")
    page.click("#host .more button")
    page.click("#host table button", "lrdn0200/gpu1 → lrdn0200/gpu2")
    assert page.text("#chosen").startswith("NVLink")
    assert page.users() == [(f"{rank} → {rank + 4}", "1 MB") for rank in range(20, 24)]
    assert page.see("texts", "#host .marked strong") == ["gpu1", "gpu2"]


@every_case
@pytest.mark.parametrize("width", [390, 1024, 1366])
def test_nothing_is_cut_off_or_small_and_the_keyboard_reaches_it_all(read, case, width):
    page = read(words(case), width=width)
    assert page.see("faults") == []
    page.browser.press(*page.see("watchKeyboard") * ["Tab"])
    assert page.see("unreached") == []
    page.type("from", 1)
    assert page.see("faults") == []
    page.type("to", case.ranks - 1)
    page.click("summary")
    assert page.see("rows", "#path") != [] and page.see("faults") == []


@pytest.mark.parametrize(
    "style, fault",
    [
        ("small { font-size: 10px }", "small: "),
        ("#map svg { transform: scale(0.5) }", "small: "),
        ("#details { max-height: 100px; overflow: auto }", "cut off: "),
        (".card p { width: 600px }", "the page scrolls sideways"),
    ],
)
def test_those_checks_notice_a_spoilt_page(read, style, fault):
    page = read(TWO_PHASES, width=390)
    assert page.see("faults") == []
    page.browser.run("(rule) => document.querySelector('style').append(rule)", style)
    assert any(found.startswith(fault) for found in page.see("faults"))


@pytest.mark.parametrize(
    "case, start, key, goal",
    [
        ("gemini", "router(4,3,0)", "Down", "router(4,4,0)"),
        ("fat-tree", "switch1.1", "Right", "switch2.0"),
        ("dragonfly", "(1,0,1)", "Down", "(1,0,2)"),
    ],
)
def test_keys_lead_from_the_map_to_a_link_and_its_ranks(read, case, start, key, goal):
    page = read(words(CASES[case]))
    page.click("#map [data-cell]", start)
    page.browser.press(key, "Enter")
    assert page.text("#chosen").startswith(f"Switch {goal}")
    assert page.see("labels", ":focus") == [goal]
    page.browser.run("() => document.getElementById('chosen').focus()")
    page.browser.press("Tab", "Enter")
    assert goal in page.text("#chosen") and "Who uses it" in page.text("#details")
    assert page.users() != []


@every_case
def test_the_page_scrolls_from_on_the_map(read, case):
    page = read(words(case), width=390)
    gestures = [page.browser.turn_wheel]
    # Firefox does not scroll for a touch that a driver makes.
    gestures += [page.browser.swipe] if page.browser.name == "chromium" else []
    chosen = page.text("#chosen")
    for gesture in gestures:
        x, y = page.see("point", "#map [data-cell]", None)
        start = page.browser.run("() => scrollY")
        gesture(x, y, 200)
        page.browser.wait_for(f"scrollY > {start} + 50")
    assert page.text("#chosen") == chosen
    allowed = (
        "() => [...document.querySelectorAll('#map *')].map((e) => getComputedStyle(e).touchAction)"
    )
    assert set(page.browser.run(allowed)) <= {"auto", "manipulation"}


def test_a_rank_is_one_line_and_its_gpu_is_marked_with_all_who_share_it(read):
    page = read(words(CASES["gpus"]))
    page.type("from", 22)
    # The node's seventh rank has its seventh core, and is among the second four.
    line = "Rank 22: host lrdn0200, CPU 6, die0, GPU gpu1, adapter mlx5_1"
    assert page.text("#details .binding") == line
    assert page.see("texts", "#host [data-part=gpu1] button") == ["20", "21", "22", "23"]
    assert page.see("texts", "#host .marked strong") == ["die0", "gpu1", "mlx5_1"]
    chips = [page.picture("#host [data-part=gpu1] button", index) for index in range(4)]
    assert [chip.getpixel((4, 9))[0] < 100 for chip in chips] == [False, False, True, False]


@every_case
def test_a_refused_rank_leaves_nothing_of_the_one_before(read, case):
    page = read(words(case))
    page.type("from", case.ranks // 2)
    assert "Inside host" in page.text("#host")
    page.browser.press("0")
    assert f"ranks run from 0 to {case.ranks - 1}" in page.text("[role=alert]")
    assert page.text("#host") == "" and "Rank " not in page.text("#details")
    assert page.see("labels", "#map [data-traced], #map .involved") == []


@every_case
def test_a_double_click_does_what_one_click_does(read, case):
    page = read(words(case))
    switch = page.see("labels", "#map [data-cell]")[-1]
    page.click("#map [data-cell]", switch, times=2)
    assert switch in page.text("#chosen")
    assert page.browser.run("() => document.getElementById('from').value") == ""
    page.type("from", 3)
    page.type("to", 9)
    assert page.text("#chosen").startswith("Rank 3 → rank 9")

    # The first click redraws the page, so the second may land on any other control.
    second = "new MouseEvent('click', {detail: 2})"
    page.browser.run(f"() => document.querySelector('#host .chip').dispatchEvent({second})")
    assert page.text("#chosen").startswith("Rank 3 → rank 9")


@pytest.mark.parametrize("scale", [1, 2])
def test_matrices_are_drawn_in_whole_pixels(read, scale):
    # 7 cells along a side do not divide the room. Those of a shift are all equal.
    page = read("--machine torus:7 --pattern shift:7,by=3 --no-map", scale=scale)
    page.type("from", 7)
    matrix = page.picture(".matrix").convert("L").point(lambda grey: 255 * (grey < 100))
    side = (matrix.width - 2) // 7
    rows = [
        matrix.crop((0, (2 * row + 1) * side // 2, matrix.width, (2 * row + 1) * side // 2 + 1))
        for row in range(7)
    ]
    widths = [row.histogram()[255] for row in rows]
    assert widths == 7 * [side]


@every_case
def test_the_two_matrices_have_one_size_of_whole_pixels(read, case):
    page = read(words(case), width=1024)
    before, after = (page.see("box", ".matrix", index) for index in (0, -1))
    assert before["width"] == after["width"] == after["height"]
    assert before["width"] % min(case.ranks, 128) == 0


@pytest.fixture
def package(build_dir, is_sanitized, monkeypatch):
    if is_sanitized:
        pytest.skip("Python cannot load instrumented code")
    monkeypatch.syspath_prepend(build_dir / "python")
    import topomgr

    return topomgr


def test_equal_matrices_are_shown_once_and_unequal_ones_differ(read, package, tmp_path):
    job, shift = package.TopoManager("torus:7"), package.patterns.shift(7, 1000)
    job.report(shift, tmp_path / "turned.html", after=job.with_mapping([1, 2, 3, 4, 5, 6, 0]))
    page = read(tmp_path / "turned.html")
    assert "7 of 7 ranks moved" in page.text("#verdict")
    assert page.see("texts", "#matrices h3") == ["The same before and after"]
    job.report(shift, tmp_path / "swapped.html", after=job.with_mapping([2, 1, 0, 3, 4, 5, 6]))
    page = read(tmp_path / "swapped.html")
    assert "2 of 7 ranks moved" in page.text("#verdict")
    assert ImageChops.difference(page.picture(".matrix", 0), page.picture(".matrix", 1)).getbbox()


@every_case
def test_a_path_is_the_commands_with_its_assumptions(topomgr, read, case):
    page = read(words(case))
    topomgr("map", *words(case).split(), "-o", "slots")
    page.type("from", 9)
    page.type("to", case.ranks - 1)
    for placement in ([], ["--mapping", "slots"]):
        steps = topomgr.json("path", 9, case.ranks - 1, *case.job.split(), *placement)["steps"]
        rows = page.see("rows", "#path")
        assert [
            (kind, text.split("\n")[0].removesuffix(" bottleneck"), "(assumed)" in text)
            for kind, text, _ in rows
        ] == [(step["kind"], f"{step['from']} → {step['to']}", step["assumed"]) for step in steps]
        assert case is not CASES["gemini"] or any(step["assumed"] for step in steps)
        if page.see("texts", "#placements button"):
            page.click("#placements button", "After")


@every_case
def test_the_page_says_how_many_ranks_moved_or_that_none_did(topomgr, read, case):
    rows = topomgr("map", *words(case).split(), "--format", "slots").stdout.splitlines()
    slots = [int(row) for row in rows if not row.startswith("#")]
    moved = sum(slot != rank for rank, slot in enumerate(slots))
    assert f"{moved:,} of {case.ranks:,} ranks moved" in read(words(case)).text("#verdict")
    # Every order of an all-to-all is as good as any other.
    page = read(f"{case.job} --pattern alltoall:{case.ranks},bytes=100000")
    assert "No rank moved" in page.text("#verdict") and "After" not in page.text("main")


def test_each_phase_has_its_time_and_limit_before_and_after(topomgr, read):
    topomgr("map", *TWO_PHASES.split(), "-o", "slots")
    page = read(TWO_PHASES)
    _, *rows = page.see("rows", "#phases")
    for column, placement in ((1, []), (2, ["--mapping", "slots"])):
        phases = topomgr.json("eval", *TWO_PHASES.split(), *placement)["phases"]
        for row, phase in zip(rows, phases, strict=True):
            assert row[column].startswith(f"{1e6 * phase['seconds']:.3g} us")
            assert phase["limited_by"] in row[column]

    # Two of the first phase's messages cross each link that leads up, and one of the second's.
    for phase, users in (("shift 1", 2 * ["1 MB"]), ("shift 2", ["8 B"])):
        page.click("#phases button", phase)
        page.click("#busiest button", "Links")
        page.click("#busiest table button")
        assert [size for _, size in page.users()] == users
        assert all(phase in title for title in page.see("texts", "#map h2, #hops h2, #matrices h2"))
    assert page.see("rows", "#hops table")[0][:2] == ["1", "40 B"]


def test_a_ranks_group_in_a_collective_can_be_chosen(read):
    page = read("--machine torus:4x4 --pattern allreduce:4x4,bytes=1000,along=0 --no-map")
    page.type("from", 6)
    page.click("#details button", "allreduce (4 ranks)")
    assert "4 ranks on 4 hosts: 2, 6, 10, 14" in page.text("#details")
    assert page.see("texts", "#host .chip.involved") == ["2", "6", "10", "14"]


def test_all_of_frontier_is_drawn_by_group_and_opens_on_demand(read, report):
    job = "--machine preset:frontier --ppn 8 --gpus-per-rank 1"
    made = report(f"{job} --pattern halo:44x32x56,bytes=262144 --no-map")
    assert made.stat().st_size <= 10e6
    page = read(made, width=390)
    assert len(page.see("labels", "#map [data-cell]")) < 50 and page.see("faults") == []
    # A double click opens one level only.
    page.click("#map [data-cell]", "groups 70–76", times=2)
    assert page.text("#chosen").startswith("112 switches")
    page.click("#map [data-cell]", "group 76")
    assert "1,024 ranks on 128 hosts: 77824–78847" in page.text("#details")
    page.click("#map [data-cell]", "(76,0,15)")
    assert "frontier09856" in page.see("texts", "#host .chip") and page.see("faults") == []
    page.click("#to-details")
    assert page.see("isOnScreen", "#chosen") and "64 ranks on 8 hosts" in page.text("#details")


def test_a_large_torus_is_drawn_in_blocks_that_open(read):
    page = read("--machine torus:20x20x20 --stencil 20x20x20 --no-map", width=390)
    assert page.see("faults") == []
    page.click("#map [data-cell]", "X=18–19 Y=16–19 Z=16–19")
    assert "32 ranks on 32 hosts" in page.text("#details")
    page.click("#map [data-cell]", "router(19,19,19)")
    assert "1 rank on 1 host: 7999" in page.text("#details") and page.see("faults") == []


def test_a_job_without_traffic_shows_where_its_ranks_are(read):
    page = read("--machine gemini:2x2x8 --ppn 8 --node-layout xk7")
    assert page.text("#verdict, #busiest, #hops") == "" and "nic" in page.text("#host")
    assert page.text("#details .binding").startswith("Rank 0: host nid00000")
    page = read("--hosts a,a")
    page.type("to", 1)
    assert "a node whose inside is not known" in page.text("#details")


def test_names_of_switches_stay_text_and_long_ones_whole(read, tmp_path):
    names = ["<script>", "</script><b>" + 8 * "MF0;ib-leaf"]
    machine = {
        "format": "topomgr-machine",
        "version": 1,
        "switches": names,
        "cables": [{"from": names[0], "to": names[1]}],
        "hosts": [{"name": 40 * f"n{index}", "switch": name} for index, name in enumerate(names)],
    }
    (tmp_path / "machine.json").write_text(json.dumps(machine))
    page = read(f"--machine {tmp_path}/machine.json --stencil 2", width=390)
    page.type("from", 0)
    page.type("to", 1)
    assert page.see("texts", "#map [data-cell]") == names and " → ".join(names) in page.text(
        "#path"
    )
    assert page.see("texts", "b") == [] and page.see("faults") == []


def test_a_notebook_shows_the_same_page_with_host_names_as_text(browser, package, tmp_path):
    # Files and options refuse such names, so they have to come through the library.
    names = ['"></iframe><b>', "</script><b>"]
    job = package.TopoManager("torus:2", node_layout="xk7").with_host_names(names)
    report = job.report(package.patterns.shift(2))
    (tmp_path / "notebook.html").write_text(
        f"<!DOCTYPE html><meta charset=utf-8>{report._repr_html_()}"
    )
    browser.resize(1024)
    browser.visit(tmp_path / "notebook.html")
    assert browser.run("() => document.querySelector('iframe').srcdoc") == report
    browser.wait_for("document.body?.dataset.ready", frame=True)
    hosts = "() => [...document.querySelectorAll('#host .chip, b')].map((chip) => chip.innerText)"
    assert browser.run(hosts, frame=True) == names
    assert browser.run("() => document.querySelectorAll('b, script').length") == 0
    assert any(colour == HOTTEST for _, colour in browser.picture().getcolors(1 << 20))
