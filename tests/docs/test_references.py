"""The manual names all that exists, and all that it names exists."""

import re

import pytest
from manual import PAGES, ROOT, prose_of

GUIDES = {"README.md", "runtimes.md", "mpi-jobs.md", "modelling.md", "charm.md"}
REFERENCE = "\n".join(prose_of(page) for page in PAGES if page.name not in GUIDES)
SOURCES = "\n".join(
    path.read_text()
    for folder in ("topomgr", "platforms", "mappers")
    for path in (ROOT / folder).rglob("*")
    if path.suffix in (".c", ".h", ".cpp", ".hpp", ".f90", ".py")
)
FLAG = r"(?<![\w=-])--[a-z][\w-]*"
PATH = r"(topomgr|platforms|mappers|tests|examples|cmake|\.ci)/[a-z_\d/.-]*"
VARIABLE = r"\bTOPOMGR_[A-Z_]*[A-Z]\b"

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def spans(page):
    return re.findall(r"`([^`]+)`", prose_of(page))


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.fixture
def flags(topomgr):
    """The flags of each command."""
    commands = re.findall(r"^  ([a-z]+)  ", topomgr("--help").stdout, re.MULTILINE)
    assert "map" in commands
    helps = {command: topomgr(command, "--help").stdout for command in commands}
    return {
        command: set(re.findall(rf"^  (?:-\w, ?)?({FLAG})", text, re.MULTILINE))
        for command, text in helps.items()
    }


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    assert [page for page in PAGES[1:] if f"(docs/{page.name})" not in prose_of(PAGES[0])] == []


def test_every_command_is_in_the_reference(flags):
    assert flags.keys() - anchors(ROOT / "docs/commands.md") == set()


def test_the_manual_stays_short():
    assert sum(len(page.read_text().split()) for page in PAGES) < 18000


def test_every_variable_is_in_the_reference():
    placeholder_in_the_report = "TOPOMGR_DATA"
    read_or_set = set(re.findall(f'"({VARIABLE})"', SOURCES)) - {placeholder_in_the_report}
    assert "TOPOMGR_SYSTEM_ROOT" in read_or_set
    assert read_or_set - set(re.findall(VARIABLE, REFERENCE)) == set()


def test_every_flag_and_variable_that_is_named_exists(flags):
    known = set().union(*flags.values(), ["--version"])
    known |= {"TOPOMGR_" + flag[2:].upper().replace("-", "_") for flag in known}
    build_files = [ROOT / "CMakeLists.txt", ROOT / "setup.py", ROOT / "tests/conftest.py"]
    build_files += ROOT.glob("topomgr/*/CMakeLists.txt")
    known |= set(re.findall(VARIABLE, SOURCES + "".join(path.read_text() for path in build_files)))
    for page in PAGES:
        # Other programs' flags are written after the program's name.
        ours = " ".join(span for span in spans(page) if span.startswith(("--", "topomgr ")))
        named = re.findall(FLAG, ours) + re.findall(VARIABLE, page.read_text())
        assert set(named) - known == set(), page.name


@each_page
def test_every_file_and_function_that_is_named_exists(page):
    for span in spans(page):
        if re.fullmatch(PATH, span):
            assert (ROOT / span).exists()
        elif call := re.fullmatch(r"(?:\w+(?:::|\.))*(\w+)\([^()]*\)", span):
            assert re.search(rf"\b{call[1]}\b", SOURCES), span
