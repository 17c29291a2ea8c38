"""A record is a sorted file in which each line is one promise."""

from collections.abc import Iterable
from pathlib import Path


def check(record: Path, found: Iterable[str], recording: str = "") -> None:
    """Fails unless what was found is what is recorded. See `record` for the kinds of recording."""
    promised = set(record.read_text().splitlines()) if record.exists() else set()
    offered = set(found)
    assert offered, f"found nothing for {record.name}"
    gone, new = sorted(promised - offered), sorted(offered - promised)
    if gone and recording != "everything":
        lines = [f"- {line}" for line in gone] + [f"+ {line}" for line in new]
        raise AssertionError("\n".join([f"This breaks what {record.name} promises:", *lines]))
    if recording:
        record.write_text("".join(f"{line}\n" for line in sorted(offered)))
    elif new:
        advice = "If this is to be public for good, run tests/interface/record:"
        raise AssertionError("\n".join([advice, *(f"+ {line}" for line in new)]))
