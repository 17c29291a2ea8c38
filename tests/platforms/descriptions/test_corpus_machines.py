"""Real sites' files against the values that were derived without topomgr."""

import csv
import re

import pytest


def expected_rows(data, folder):
    with (data / "corpus/EXPECTED.tsv").open() as table:
        return [
            row for row in csv.DictReader(table, delimiter="\t") if row["path"].startswith(folder)
        ]


def hops(topomgr, machine, a, b, expected):
    if expected != "unreachable":
        return topomgr.json("path", *machine, a, b)["hops"]
    message = topomgr("path", *machine, a, b, status=1).stderr
    assert f"no route from '{a}' to '{b}'" in message
    return "unreachable"


def links(topomgr, *words):
    return [step for step in topomgr.json("path", *words)["steps"] if step["kind"] == "link"]


def answer(topomgr, file, quantity, words, expected):
    machine = ["--machine", file]
    if file.suffix == ".routes":
        machine = ["--machine", file.with_suffix(".ports.txt"), "--routes", file]
    if file.suffix == ".yaml" and words:
        machine += ["--topology", words.pop(0)]
    if quantity in ("hops", "routed_hops", "router_hops"):
        return hops(topomgr, machine, *words, expected)
    if quantity == "routed_switch_guids":
        guid_of = {
            name: guid
            for guid, name in re.findall(
                r"^SW +\d+ +\d+ (0x\w+) [^']*'([^']*)'", machine[1].read_text(), re.M
            )
        }
        return ",".join(guid_of[link["to"]] for link in links(topomgr, *machine, *words)[:-1])
    if quantity == "block_of":
        return links(topomgr, *machine, words[0], "srv1101")[0]["to"]
    if quantity in ("coords", "cname"):
        host = words[0].removeprefix("nid=")
        if quantity == "cname":
            return (
                expected
                if topomgr.json("ranks", *machine, "--hosts", expected)[0]["host"]
                == (f"nid{int(host):05}")
                else None
            )
        return ",".join(map(str, topomgr.json("ranks", *machine, "--hosts", host)[0]["coords"][:3]))
    info = topomgr.json("info", *machine)
    facts = info["facts"]
    if quantity == "connected_tiles":
        return facts[f"{words[0]}_tiles"]
    return (
        facts
        | {
            "nodes": info["nodes"],
            "compute_nodes": info["nodes"] - info["service_nodes"],
            "switches": info["routers"],
            "routers": info["routers"],
            "torus_dims": "x".join(map(str, info["dims"])),
            "topologies": len(facts.get("topologies", "").split(",")),
            "default": facts.get("topology"),
        }
    )[quantity.replace("adapter_ports", "adapters")]


@pytest.mark.parametrize(
    "folder", ["slurm/", "infiniband/", "dragonfly/theta", "dragonfly/edison-xtdb2proc"]
)
def test_every_expected_row_holds(topomgr, data, folder):
    rows = expected_rows(data, folder)
    assert rows
    for row in rows:
        file = data / "corpus" / row["path"]
        found = answer(topomgr, file, row["quantity"], row["arguments"].split(), row["value"])
        assert str(found) == row["value"], row


def test_routes_are_the_ones_that_ibtracert_traced(topomgr, data):
    folder = data / "testbed/ib"
    machine = ["--machine", folder / "ibnetdiscover.txt", "--routes", folder / "dump_fts.txt.gz"]
    traces = (folder / "ibtracert.txt").read_text().strip().split("\n\n")
    assert len(traces) == 24
    for trace in traces:
        names = [name.split()[0] for name in re.findall(r'"(.*)"', trace)[:-1]]
        route = links(topomgr, *machine, names[0], names[-1])
        assert [link["to"].removesuffix("/nic") for link in route] == names[1:]


def test_a_saved_machine_answers_as_the_original(topomgr, data):
    corpus = data / "corpus"
    for machine, hosts, others in [
        (
            "infiniband/plafrim2-subnet0.ports.txt",
            "miriel0[01-32]",
            ["--routes", corpus / "infiniband/plafrim2-subnet0.routes"],
        ),
        ("infiniband/dgx-ndr-2025.ibnetdiscover", "b05-p1-dgx-05-c[01-16]", []),
        ("dragonfly/theta-xc40-rtr-interconnect.txt", "nid0[0370-0390,2000-2010]", []),
        ("dragonfly/edison-xtdb2proc-part.gz", "nid0[5000-5014,2261]", []),
        ("slurm/topograph-blocks.conf", "srv[1101-1108,3101-3104,6201-6204]", []),
    ]:
        job = ["--machine", corpus / machine, "--hosts", hosts, "--ppn", 4, *others]
        topomgr("save", *job, "-o", "saved")
        for command in (["ranks"], ["eval", "--stencil", "4x4x4,weights=1000x10x1"]):
            assert topomgr.json(*command, "--machine", "saved") == topomgr.json(
                *command, *job
            ), machine
