"""The manual's pages and their code blocks.

A `console` block is a session: each `$` command runs, and must print the lines below it, if there
are any. In those, `...` stands for any text. In an `sh` block, each line must succeed. A page's
blocks share one shell, which starts in an empty folder. Comments just above a block change this:

    <!-- file: NAME -->        save the block; a later command must use it
    <!-- needs: mpi python --> skip it in a build without these (mpi, fortran, python)
    <!-- status: 1 -->         its commands must end with this status
    <!-- not run: REASON -->   CI cannot run it
    <!-- figures: WHOSE -->    a better mapper or model may change its output, so that is not
                               compared; tests/docs/refresh rewrites it
"""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^((?:<!--.*-->\n)*)```(\w*)\n((?s:.*?))^```$", re.MULTILINE)
LINE = r"((?:.*\\\n)*.+)\n"
COMMAND = re.compile(r"^\$ " + LINE, re.MULTILINE)


@dataclass(frozen=True)
class Block:
    page: Path
    line: int
    language: str
    text: str
    marks: dict[str, str]

    def __str__(self) -> str:
        return f"{self.page.name}:{self.line}"

    @property
    def needs(self) -> set[str]:
        return set(self.marks.get("needs", "").split())

    @property
    def steps(self) -> list[tuple[str, str]]:
        """Each command with the output shown for it; none unless the block runs."""
        if self.marks.keys() & {"not run", "file"} or self.language not in ("sh", "console"):
            return []
        if self.language == "sh":
            return [(command, "") for command in re.findall(LINE, self.text)]
        _, *parts = COMMAND.split(self.text)
        return list(zip(parts[::2], parts[1::2]))


def blocks_of(page: Path) -> list[Block]:
    text = page.read_text()
    return [
        Block(
            page,
            text.count("\n", 0, found.start(3)),
            found[2],
            found[3],
            dict(re.findall(r"<!-- (.+?): (.+) -->", found[1])),
        )
        for found in BLOCK.finditer(text)
    ]


def prose_of(page: Path) -> str:
    return BLOCK.sub("", page.read_text())


def shows(shown: str, printed: str) -> bool:
    """Whether the output is as the manual shows it, apart from the amount of white space."""
    pieces = (re.escape(" ".join(piece.split())) for piece in shown.split("..."))
    return re.fullmatch(".*".join(pieces), " ".join(printed.split())) is not None


def refreshed(shown: str, printed: str) -> str:
    """The output to show now: as many of its last or first lines as stood beside a `...`."""
    lines, kept = printed.splitlines(keepends=True), shown.count("\n") - 1
    if shown.startswith("...\n"):
        return "".join(["...\n", *lines[-kept:]])
    return "".join([*lines[:kept], "...\n"]) if shown.endswith("...\n") else printed
