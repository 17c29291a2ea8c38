"""hwloc's files as people save and damage them, its variables, and the limits on a node."""

import gzip
import re

import pytest
from layouts import TWO, counts, cpus, job, xml_of


@pytest.fixture(scope="module")
def text():
    return xml_of(TWO)


def before_second_package(text, insert):
    at = text.rindex('<object type="Package"')
    return text[:at] + insert + text[at:]


def refusal(topomgr, layout, *options):
    return topomgr("info", *job(layout), *options, status=1).stderr


def test_a_comment_hides_no_hardware(topomgr, saved, text):
    assert counts(topomgr, saved(before_second_package(text, "<!-- x -->"))) == (2, 2, 4, 4)


def test_complete_cpuset_is_not_needed(topomgr, saved, text):
    assert counts(topomgr, saved(re.sub(r' complete_\w+="[^"]*"', "", text))) == (2, 2, 4, 4)


VARIANTS = {
    "bom and crlf": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "blank rows and tabs": lambda text: "\n" + text.replace("\n", "\n\n").replace("  ", "\t"),
    "one line": lambda text: text.replace("\n", ""),
    "a title": lambda text: "Node 17, saved on Monday\n" + text,
    "single quotes": lambda text: text.replace('"', "'"),
    "lower case": lambda text: text.lower().replace("!doctype", "!DOCTYPE"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "version 1": lambda text: xml_of(TWO, "--export-xml-flags", "1"),
    "version 3": lambda text: text.replace('version="2.0"', 'version="3.0"'),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_xml_reads_the_same_however_it_is_saved(topomgr, saved, text, variant):
    layout = saved(VARIANTS[variant](text))
    assert cpus(topomgr, layout, 2, "--binding", "die") == [[0, 1], [2, 3]]


def test_version_1_keeps_dies_as_groups(topomgr, saved):
    layout = saved(xml_of("pack:1 die:2 core:2 pu:1", "--export-xml-flags", "1"))
    assert cpus(topomgr, layout, 2, "--binding", "die") == [[0, 1], [2, 3]]


DAMAGE = {
    "not a whole hwloc XML file": lambda text: text[: len(text) // 2],
    "expected hwloc's <topology>": lambda text: "<html></html>",
    "a second <topology>": lambda text: text + text,
    "version '4.0'": lambda text: text.replace('version="2.0"', 'version="4.0"'),
    "CPU 0 appears twice": lambda text: text.replace('"PU" os_index="1"', '"PU" os_index="0"'),
    "needs an os_index": lambda text: text.replace('"PU" os_index="1', '"PU" os_index="4294967297'),
    "no object of type 'Kore'": lambda text: text.replace('"Core"', '"Kore"'),
    "entities are not expanded": lambda text: before_second_package(text, "&package;"),
    "cannot be included": lambda text: before_second_package(text, '<xi:include href="b.xml"/>'),
    "must be written <object>": lambda text: before_second_package(text, '<Object type="PU"/>'),
    "directly inside another": lambda text: before_second_package(text, "<a><object/></a>"),
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_damaged_xml_gets_file_line_and_cause(topomgr, saved, text, cause):
    message = refusal(topomgr, saved(DAMAGE[cause](text)))
    assert re.search(r"node\.xml:\d+: ", message) and cause in message


def test_nested_entities_are_not_expanded(topomgr, saved, text):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    text = text.replace('SYSTEM "hwloc2.dtd"', f'[<!ENTITY e0 "ha">{entities}]')
    assert counts(topomgr, saved(text.replace('"Synthetic"', '"&e12;"'))) == (2, 2, 4, 4)


def machine(inside, tail="", attributes=""):
    first = '<object type="NUMANode" os_index="0"/><object type="PU" os_index="0"/>'
    return (
        f'<topology version="2.0"><object type="Machine" {attributes}>{first}{inside}</object>'
        f"{tail}</topology>"
    )


def many(count, pattern):
    return "".join(pattern.format(n=n) for n in range(1, count + 1))


PU = '<object type="PU" os_index="{n}"/>'
GPU = '<object type="PCIDev" pci_busid="{n:x}:01:00.0" pci_type="0302 [10de:1db1]"/>'
PAST_A_LIMIT = {
    "nested more than": lambda: machine("<object>" * 100000 + "</object>" * 100000),
    "too large": lambda: gzip.compress(b" " * 2**24) * 64,
    "too many tags": lambda: machine("<a/>" * 2**19),
    "too many CPUs": lambda: machine(many(8192, PU)),
    "too many NUMA nodes": lambda: machine(many(1024, '<object type="NUMANode" os_index="{n}"/>')),
    "too many dies": lambda: machine(many(256, f'<object type="Die">{PU}</object>')),
    "too many devices": lambda: machine(many(1025, GPU)),
    "too many PCIe switches": lambda: machine('<object type="Bridge"/>' * 4097),
    "characters in a mask": lambda: machine("", attributes=f'allowed_cpuset="{"," * 10**6}0x1"'),
    "numbers in this matrix": lambda: machine(
        "", f'<distances2 type="NUMANode"><indexes>{many(10**5, "{n} ")}</indexes></distances2>'
    ),
}


@pytest.mark.parametrize("cause", PAST_A_LIMIT)
def test_xml_past_a_limit_is_refused(topomgr, saved, cause):
    assert cause in refusal(topomgr, saved(PAST_A_LIMIT[cause]()), "--allowed-only")


def test_bindings_past_a_limit_are_refused(topomgr, saved):
    wide = ("--ppn", 65536, "--share-cores", "--cores-per-rank", 4096, "--node-layout", "pu:4096")
    assert "too many CPUs in all" in topomgr("info", "--hosts", "a", *wide, status=1).stderr
    layout = saved(machine(many(2047, PU) + many(1024, GPU)))
    message = topomgr("info", *job(layout, 2048), "--gpus-per-rank", 1, status=1).stderr
    assert "too many pairs" in message


def test_a_bad_hwloc_variable_does_not_become_this_machine(topomgr, saved, text):
    assert counts(topomgr, "local", env={"HWLOC_XMLFILE": saved(text)}) == (2, 2, 4, 4)
    for name, value in (
        ("HWLOC_XMLFILE", saved(text[:900])),
        ("HWLOC_XMLFILE", "missing.xml"),
        ("HWLOC_SYNTHETIC", "soup:3"),
        ("HWLOC_FSROOT", "missing"),
        ("HWLOC_FSROOT", "."),
    ):
        assert name in topomgr("info", *job("local"), env={name: value}, status=1).stderr


def test_a_sites_file_yields_to_a_users_description_as_in_hwloc(topomgr, saved, text):
    env = {"HWLOC_XMLFILE": saved(text), "HWLOC_SYNTHETIC": "pack:3 pu:1"}
    assert counts(topomgr, "local", env=env) == (3, 1, 3, 3)
