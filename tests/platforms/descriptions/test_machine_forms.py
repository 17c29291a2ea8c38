"""Every kind of machine file gives the clean file's result in the forms that people save it in."""

import gzip
import re
from pathlib import Path

import pytest

SAMPLES = Path(__file__).resolve().parents[2] / "fuzz/inputs"

FORMS = {
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "blank rows": lambda text: "\n \n" + text.replace("\n", "\n\n").replace("more\n\n", "more\n"),
    "no final newline": str.rstrip,
    "comments": lambda text: "# Saved in May\n" + text + "\n  # the end\n",
    "title": lambda text: "Our machine, as of May\n\n" + text,
    "upper case": str.upper,
    "lower case": str.lower,
    "tabs": lambda text: re.sub(r'(".*"|\(.*\))| ', lambda found: found[1] or "\t", text),
    "commas": lambda text: text.replace(" ", ","),
    "semicolons": lambda text: text.replace(" ", ";").replace(",", ";"),
}
ALWAYS = ["windows", "blank rows", "no final newline"]
PRINTED = [*ALWAYS, "comments", "title", "upper case", "lower case", "tabs"]
TABLE = [*PRINTED, "commas", "semicolons"]
MACHINE = ["--machine", "input"]
COORDINATES = ["--machine", "gemini:4x4x8", "--coordinates", "input"]
ROUTES = ["--machine", SAMPLES / "ibnetdiscover/good-ports", "--routes", "input"]


@pytest.mark.parametrize(
    "sample, job, forms, pair, hops",
    [
        ("slurm-conf/good-tree", MACHINE, PRINTED, "n01 n08", 4),
        ("slurm-yaml/good-tree", MACHINE, [*ALWAYS, "comments"], "n1 n2", 2),
        ("ibnetdiscover/good-usual", MACHINE, PRINTED, "a c", 3),
        ("ibnetdiscover/good-ports", MACHINE, PRINTED, "a b", 3),
        ("forwarding-tables/good-opensm", ROUTES, PRINTED, "a b", 3),
        ("cray-dumps/good-rtr", MACHINE, PRINTED, "nid00004 nid00384", 2),
        ("cray-dumps/good-xe", MACHINE, [*PRINTED, "semicolons"], "nid00001 nid00002", 1),
        ("cray-dumps/good-xnames", MACHINE, TABLE, "a c", 3),
        ("cray-dumps/good-cnames", MACHINE, TABLE, "nid00005 c0-0c1s0n0", 2),
        ("coordinates/good-plain", COORDINATES, TABLE, "nid00007 n9.example", 6),
        ("machine-file/good-plain", [*MACHINE, "--hosts", "n[1-3]"], ALWAYS, "n1 n3", 3),
    ],
    ids=lambda value: value if "/" in str(value) and isinstance(value, str) else "",
)
def test_a_saved_form_reads_as_the_clean_file(topomgr, tmp_path, sample, job, forms, pair, hops):
    def machine_in(data):
        (tmp_path / "input").write_bytes(data)
        return topomgr("save", *job).stdout.lower()

    text = (SAMPLES / sample).read_text()
    clean = machine_in(gzip.compress(text.encode()))
    assert topomgr.json("path", *job, *pair.split())["hops"] == hops
    for form in forms:
        assert machine_in(FORMS[form](text).encode()) == clean, form


@pytest.mark.parametrize(
    "sample, form, message",
    [
        ("slurm-conf/good-blocks", "commas", "input:1: expected a name"),
        ("slurm-conf/good-blocks", "semicolons", "input:1: expected a name"),
        ("slurm-yaml/good-ring", "title", "not valid as Slurm's YAML"),
        ("slurm-yaml/good-ring", "upper case", "input:1: not a machine"),
        ("machine-file/good-plain", "upper case", '"format": "topomgr-machine"'),
        ("machine-file/good-plain", "comments", "input:1: not a machine"),
    ],
)
def test_a_form_that_the_format_forbids_is_refused(topomgr, tmp_path, sample, form, message):
    (tmp_path / "input").write_text(FORMS[form]((SAMPLES / sample).read_text()))
    assert message in topomgr("info", *MACHINE, status=1).stderr


@pytest.mark.parametrize(
    "sample, job, end, message",
    [
        ("slurm-conf/good-tree", MACHINE, "s[1-", "input:5: "),
        ("ibnetdiscover/good-usual", MACHINE, '0101"\t\t# "a ml', "lacks its closing quote"),
        ("ibnetdiscover/good-ports", MACHINE, "'b mlx5_0'", "input:2: expected the descriptions"),
        (
            "forwarding-tables/good-ibroute",
            ROUTES,
            "0x0002 00",
            "input:5: the file ends inside a table",
        ),
        ("forwarding-tables/good-opensm", ROUTES, "'right'):", "input:7: the file ends inside"),
        ("cray-dumps/good-xe", MACHINE, "'compute',proc", "input:3: this row has"),
        ("cray-dumps/good-xnames", MACHINE, "x1000c1s7", "input:3: expected a host and its xname"),
        ("machine-file/good-plain", MACHINE, '"n3"', "unexpected end of input"),
    ],
)
def test_a_file_cut_short_is_refused(topomgr, tmp_path, sample, job, end, message):
    text = (SAMPLES / sample).read_text()
    (tmp_path / "input").write_text(text[: text.index(end) + len(end)])
    assert message in topomgr("info", *job, status=1).stderr


def test_a_table_that_lost_lines_is_told_from_a_whole_one(topomgr, tmp_path):
    lines = (SAMPLES / "forwarding-tables/good-ibroute").read_text().splitlines(keepends=True)
    (tmp_path / "input").write_text("".join(lines[:13]))
    assert "1 forwarding table without an end" in " ".join(topomgr.json("info", *ROUTES)["assumed"])
    (tmp_path / "input").write_text("".join(lines[:4] + lines[5:]))
    assert (
        "input:7: this table has 3 entries, and not 4" in topomgr("info", *ROUTES, status=1).stderr
    )


@pytest.mark.parametrize(
    "sample, job, old, new, message",
    [
        ("coordinates/good-header", COORDINATES, ";5", ";5,5", "input:4: expected a node's number"),
        (
            "forwarding-tables/good-ibroute",
            ROUTES,
            "Unicast ",
            "Unicast\u00a0",
            "input:4: this entry",
        ),
    ],
)
def test_damage_is_not_passed_over(topomgr, tmp_path, sample, job, old, new, message):
    (tmp_path / "input").write_text((SAMPLES / sample).read_text().replace(old, new, 1))
    assert message in topomgr("info", *job, status=1).stderr
