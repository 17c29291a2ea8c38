"""draw_picture.py TOPOMGR: draws docs/report.png, the top of the page for the README's job."""

import subprocess
import sys
import tempfile
from pathlib import Path

from browser import open_browser
from reader import Reader

JOB = (
    "--machine gemini:11x6x8 --node-layout xe6-interlagos --ppn 32 "
    "--hosts nid[00009-00014,00101-00106,00230-00237,00415-00418,00700-00707] "
    "--pattern halo:16x8x8,bytes=262144"
)
WIDTH = 1366


def main(program: str) -> None:
    with tempfile.TemporaryDirectory() as folder, open_browser("chromium") as browser:
        report = Path(folder, "job.html")
        subprocess.run([program, "report", "-o", str(report), *JOB.split()], check=True)
        Reader(browser, report, WIDTH)
        browser.resize(WIDTH, 1100, 1.25)
        # Down to the second row of planes.
        plane = "document.querySelectorAll('#map svg')[3]"
        bottom = browser.run(f"() => {plane}.getBoundingClientRect().bottom")
        picture = browser.picture({"x": 0, "y": 0, "width": WIDTH - 15, "height": bottom})
        picture.save(Path(__file__).parents[2] / "docs/report.png", optimize=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
