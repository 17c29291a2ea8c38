"""benchmark.py TOPOMGR [CASE...]: the size of large reports, and how soon they answer a click."""

import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from browser import Browser, open_browser
from reader import Reader

RANKS = 78_848
GPUS = "--machine preset:frontier --ppn 8 --gpus-per-rank 1"
CASES = {
    "halo": f"{GPUS} --pattern halo:44x32x56,bytes=262144",
    "all-to-all": f"{GPUS} --pattern alltoall:{RANKS},bytes=1024",
    "all-reduce": f"{GPUS} --pattern allreduce:{RANKS},bytes=1048576,library=mpi",
    "training": f"{GPUS} --pattern training:{RANKS},tp=8,pp=8",
    "random": f"{GPUS} --graph random.mtx",
    "every core": "--machine preset:frontier --ppn 56 --pattern halo:88x112x56,bytes=65536",
    "small": "--machine torus:88x88x88 --stencil 4x4",
}
# Each goes to the last such control, where the page has one.
CLICKS = [
    "#placements button",
    "#phases button",
    "#busiest .row:not(.more) button",
    "#busiest table button",
    "#details table:last-of-type button",
    "#details .binding button:first-child",
    "#details [data-key^=group]",
    "#host .chip",
    *3 * ["#map [data-cell]"],
    "#map .layer [data-cell]",
    "#host .part button",
    ".card button",
]
# From the button's release until the next picture is painted.
WATCH = """() => addEventListener("click", ({timeStamp}) => {
  window.answer = new Promise((done) =>
    requestAnimationFrame(() => setTimeout(() => done(performance.now() - timeStamp))));
}, true)"""


def write_random_graph(path: Path) -> None:
    """Hardly compresses: each rank sends any size to any 8 others."""
    chance = random.Random(1)
    rows = [
        f"{rank + 1} {(rank + step) % RANKS + 1} {chance.randrange(1000, 10**7)}"
        for rank in range(RANKS)
        for step in chance.sample(range(1, RANKS), 8)
    ]
    header = ["%%MatrixMarket matrix coordinate integer general", f"{RANKS} {RANKS} {len(rows)}"]
    path.write_text("\n".join([*header, *rows, ""]))


def time_clicks(browser: Browser, report: Path) -> str:
    start = time.monotonic()
    page = Reader(browser, report)
    opening = time.monotonic() - start
    browser.run(WATCH)
    times = {}
    for number, selector in enumerate(CLICKS):
        if labels := page.see("labels", selector):
            page.click(selector, labels[-1])
            times[number] = browser.run("() => answer") / 1000
    slowest = max(times, key=times.__getitem__)
    return (
        f"opens in {opening:.1f} s; the slowest of {len(times)} clicks takes "
        f"{times[slowest]:.2f} s ({CLICKS[slowest]})"
    )


def main(program: str, *chosen: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_random_graph(Path(folder, "random.mtx"))
        report = Path(folder, "job.html")
        for name in chosen or CASES:
            words = [Path(program).resolve(), "report", "--effort", "fast", "-o", report]
            start = time.monotonic()
            maker = subprocess.Popen([*map(str, words), *CASES[name].split()], cwd=folder)
            _, status, usage = os.wait4(maker.pid, 0)
            if status != 0:
                sys.exit(f"{name} failed")
            print(
                f"{name}: {report.stat().st_size / 1e6:.2f} MB, mapped and written in "
                f"{time.monotonic() - start:.0f} s with {usage.ru_maxrss / 1e3:.0f} MB"
            )
            for kind in ("chromium", "firefox"):
                with open_browser(kind) as browser:
                    print(f"  {kind} {time_clicks(browser, report)}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
