"""What is promised is what the manual has shown. Each file in promised/ has a line per name."""

import re
from collections.abc import Iterable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
# The page for contributors shows the inside of the library, and promises nothing.
MANUAL = "\n".join(page.read_text() for page in PAGES if page.name != "architecture.md")
CODE = " ".join(re.findall(r"```(?s:.*?)```|`[^`]+`", MANUAL))


def is_shown(name: str) -> bool:
    return re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", CODE) is not None


def check(record: Path, offered: Iterable[str], shown: Iterable[str], recording: bool) -> None:
    """Fails if a promised name is no longer offered, or a name is shown and not yet promised."""
    promised = set(record.read_text().splitlines()) if record.exists() else set()
    gone, new = sorted(promised - set(offered)), sorted(set(shown) - promised)
    assert not gone, f"This breaks what {record.name} promises: {gone}"
    if recording:
        record.write_text("".join(f"{line}\n" for line in sorted(promised.union(new))))
    else:
        assert not new, f"The manual now shows these, so run tests/interface/record: {new}"
