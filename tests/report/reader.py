"""Uses a report as its reader does: by what is visible, with the pointer and the keyboard."""

from pathlib import Path
from typing import Any

from browser import Browser
from PIL import Image

SIGHT = Path(__file__).with_name("sight.js").read_text()


class Reader:
    def __init__(self, browser: Browser, report: Path, width: int = 1366, scale: float = 1) -> None:
        self.browser = browser
        browser.resize(width, 900, scale)
        browser.load(report)
        browser.run(f"() => {{ {SIGHT} }}")

    def see(self, function: str, *arguments: Any) -> Any:
        """Calls one of sight.js."""
        return self.browser.run(f"(...given) => sight.{function}(...given)", *arguments)

    def text(self, selector: str) -> str:
        return "\n".join(self.see("texts", selector))

    def click(self, selector: str, words: str | None = None, times: int = 1) -> None:
        """On the first such element that reads just so."""
        x, y = self.see("point", selector, words)
        self.browser.click(x, y, times)

    def type(self, field: str, text: object) -> None:
        self.browser.run("(id) => document.getElementById(id).select()", field)
        self.browser.run("(id) => document.getElementById(id).focus()", field)
        self.browser.press("Backspace", *str(text))

    def picture(self, selector: str, index: int = 0) -> Image.Image:
        self.browser.settle()
        box = self.see("box", selector, index)
        scale = self.browser.run("() => devicePixelRatio")
        # With a pixel to spare, as a box may start inside one.
        left, top = round(scale * box["x"]) - 1, round(scale * box["y"]) - 1
        size = round(scale * box["width"]) + 2, round(scale * box["height"]) + 2
        return self.browser.picture().crop((left, top, left + size[0], top + size[1]))

    def users(self) -> list[tuple[str, str]]:
        """The chosen resource's pairs, each with its bytes, once all are shown."""
        for words in self.see("texts", "#details .more button"):
            if words.startswith("Show all"):
                self.click("#details .more button", words)
        return [(pair, size) for pair, _, size in self.see("rows", "#details table:last-of-type")]

    def ringed(self, label: str) -> tuple[str, tuple[int, ...]]:
        """What lies in the middle of the map's last ring with this label, and the colour there."""
        ring = f"#map [data-mark={label}] circle:nth-of-type(2)"
        box = self.see("box", ring, -1)
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        screen = self.browser.picture()
        rim = [screen.getpixel((int(box["x"]) + step, int(y))) for step in range(-1, 3)]
        assert min(red for red, _, _ in rim) < 60, "the ring is not painted"
        return self.see("under", [[x - 1, y]])[0], screen.getpixel((int(x), int(y)))
