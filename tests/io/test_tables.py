"""Tables as programs and pipelines write them, --columns, and what is said of an inference."""

import csv
import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

TABLES = Path(__file__).parent / "tables"
with (TABLES / "cases.tsv").open() as listing:
    CASES = list(csv.DictReader(listing, delimiter="\t", quoting=csv.QUOTE_NONE))
# The cases that are ambiguous. The refusal proposes this choice.
SETTLED_BY = {
    "pairs-R": "source=2,target=3",
    "uniq-c": "host=2,slots=1",
    "range-count": "host=1,slots=2",
    "index-and-host": "host=2",
}
GRAPH = ["eval", "--machine", "mesh:10", "--graph", "table"]


def hosts(topomgr, *words, **more):
    return [rank["host"] for rank in topomgr.json("ranks", *words, **more)]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["case"])
def test_a_table_is_read_as_it_is_meant(topomgr, tmp_path, case):
    shutil.copytree(TABLES, tmp_path, dirs_exist_ok=True)
    words = shlex.split(case["commands"])
    if columns := SETTLED_BY.get(case["case"]):
        assert columns in topomgr(*words, status=1).stderr
        words += ["--columns", columns]
    assert eval(case["must hold"], {"a": json.loads(topomgr(*words).stdout)})


@pytest.mark.parametrize(
    "text, columns, tasks, hop_bytes",
    [
        ("p,amt,q\n0,5,3\n", "source=P,target=q,bytes=amt", 4, 15),
        ("p,amt,q\n0,5,3\n", "source=1,target=3,bytes=2", 4, 15),
        ("p,amt,q\n0,5,3\n", "source=1,target=3,bytes=none", 4, 3),
        ("p,q,each,times\n0,3,5,2\n", "source=p,target=q,size=each,count=times", 4, 30),
        ("src,dst,msgs\n0,3,5\n", "bytes=msgs", 4, 15),
        ("src,dst,bytes,weight\n0,3,5,7\n", "graph.bytes=weight", 4, 21),
        ("src,dst,Größe (B)\n0,3,5\n", "bytes=Größe (B)", 4, 15),
        ("0,1,2\n0,3,5\n", "header=yes", 4, 15),
        ("0,1,2\n0,3,5\n", "header=no", 4, 17),
        ("0,1,2\n0,5,3\n", "source=0,target=2,bytes=1", 4, 15),
        ("3 0 5\n", "source=2,target=1", 4, 15),
        ("7 0 3 5\n", "source=2,target=3,bytes=4", 4, 15),
        ("from,to,bytes\n1,4,5\n", "base=1", 4, 15),
        (",1,2\n1,0,5\n2,0,0\n", "base=0", 3, 5),
    ],
)
def test_columns_are_picked_by_name_or_number(topomgr, tmp_path, text, columns, tasks, hop_bytes):
    (tmp_path / "table").write_text(text)
    score = topomgr.json(*GRAPH, "--columns", columns)
    assert (score["tasks"], score["hop_bytes"]) == (tasks, hop_bytes)


@pytest.mark.parametrize(
    "columns, message",
    [
        ("sorce=p", "the keys for --graph are: source target"),
        ("source", "expected KEY=COLUMN"),
        ("graph.host=1", "expected KEY=COLUMN"),
        ("source=1,source=2", "once for each key"),
        ("source=r,target=q", "table:1: 'p,q': there is no column 'r' for the source"),
        ("source=0,target=1", "they count from 1"),
        ("source=1,target=3", "there is no column '3' for the target"),
        ("source=1,target=1", "each column has one key"),
        ("source=p,target=1", "each column has one key"),
        ("source=1,target=p", "each column has one key"),
        ("source=none", "there is no column 'none' for the source"),
        ("header=perhaps", "header=yes or header=no"),
    ],
)
def test_a_wrong_choice_is_refused(topomgr, tmp_path, columns, message):
    (tmp_path / "table").write_text("p,q\n0,3\n")
    assert message in topomgr(*GRAPH, "--columns", columns, status=1).stderr


@pytest.mark.parametrize(
    "words, text",
    [
        (GRAPH, "p,amt,q\n0,5,3\n"),
        (GRAPH, "0,1,2\n0,3,5\n"),
        (GRAPH, "0,0,3\n1,1,2\n2,2,0\n3,3,1\n"),
        (GRAPH, "0,0,3,5\n1,1,2,5\n2,2,0,5\n3,3,1,5\n"),
        (GRAPH, "src,dst,msgs\n0,3,5\n"),
        (["eval", "--machine", "mesh:2", "--stencil", 2, "--task-loads", "table"], "0 4\n1 5\n"),
        (["info", "--machine", "mesh:4x4", "--coordinates", "table"], "host,u,p,q\na,0,1,2\n"),
        (["ranks", "--allocation", "table"], "n1,idle\nn2,idle\n"),
        (["ranks", "--allocation", "table"], "Head\nn1\n"),
        (["ranks", "--machine", "mesh:3", "--mapping", "table"], "0,1\n1,2\n2,0\n"),
        (["ranks", "--machine", "mesh:3", "--mapping", "table"], "rank,where\n0,1\n1,0\n"),
        (["ranks", "--machine", "mesh:3", "--mapping", "table"], "host,slot\n1,1\n0,0\n"),
    ],
)
def test_a_refusal_quotes_the_header_and_proposes_what_settles_it(topomgr, tmp_path, words, text):
    (tmp_path / "table").write_text(text)
    message = topomgr(*words, status=1).stderr
    assert f"table:1: '{text.splitlines()[0]}'" in message
    topomgr(*words, "--columns", re.search(r"--columns (\S*[^\s,])", message)[1])


def test_each_of_several_tables_gets_its_own_columns(topomgr, tmp_path):
    files = {
        "graph": "p,q,amt\n0,1,5\n1,2,7\n",
        "coordinates": "rack,pos,label\n0,0,a\n0,3,b\n0,7,c\n",
        "allocation": "2 c\n1 a\n1 b\n",
        "mapping": "who,where\n2,3\n0,0\n1,2\n",
        "task-loads": "secs,cost\n9,1\n9,1\n9,1\n",
    }
    words = ["eval", "--machine", "mesh:8"]
    for option, text in files.items():
        (tmp_path / option).write_text(text)
        words += [f"--{option}", option]
    columns = "source=p,target=q,bytes=amt,x=pos,task=who,slot=where,load=cost,allocation.slots=1,"
    message = topomgr(*words, "--columns", columns + "host=2", status=1).stderr
    assert "host=2 fits several tables; say which, as in " in message
    columns += "coordinates.host=label,allocation.host=2"
    # The tasks are on c, a and b, at 7, 0 and 3.
    assert topomgr.json(*words, "--columns", columns)["hop_bytes"] == 5 * 7 + 7 * 3
    assert topomgr.json(*words, env={"TOPOMGR_COLUMNS": columns})["hop_bytes"] == 5 * 7 + 7 * 3


@pytest.mark.parametrize(
    "text, said",
    [
        ("0 1 5\n", None),
        ("Target,Source,Bytes\n0,1,5\n", None),
        (
            "Run 7\nindex,v,u,size,count\n0,0,1,5,2\nTotal,0,1,5,2\n",
            "took 'Run 7' for a title; read the columns target=v,source=u,size=size,count=count, "
            "and not index; the bytes are size times count; left out the totals on line 4",
        ),
        ("1 2 5\n", "took rank 0 for silent; if ranks count from 1, give --columns base=1"),
        ("0 5 0\n0 0 7\n9 0 0\n", "read as a matrix with a row for each sender"),
    ],
)
def test_what_was_inferred_is_said_in_one_line(topomgr, tmp_path, text, said):
    (tmp_path / "table").write_text(text)
    assert topomgr(*GRAPH).stderr == (f"topomgr: table: {said}\n" if said else "")


def test_a_placement_that_also_names_the_hosts_is_spoken_of_once(topomgr, tmp_path):
    (tmp_path / "table").write_text("rank,node\n1,a\n0,b\n")
    assert topomgr("ranks", "--mapping", "table").stderr.count("\n") == 1


@pytest.mark.parametrize(
    "text",
    [
        "task,slot\n2,0\n0,1\n1,2\n",
        "Slot\tRank\n0\t3\n1\t1\n2\t2\n",
        ",0\n2,0\n0,1\n1,2\n",
        "index,slot\n0,1\n1,2\n2,0\n",
        "rank,host\n2,4\n0,5\n1,6\n",
        "# host rank\n4 2\n5 0\n6 1\n",
        "T,E,D,C,B,A\n0,0,0,0,0,5\n0,0,0,0,0,6\n0,0,0,0,0,4\n",
    ],
)
def test_a_placement_is_read_by_its_header(topomgr, tmp_path, text):
    (tmp_path / "table").write_text(text)
    job = "--machine", "mesh:8x1x1x1x1", "--hosts", "4,5,6"
    assert hosts(topomgr, *job, "--mapping", "table") == ["5", "6", "4"]


@pytest.mark.parametrize(
    "text, message", [("5\n6\n4\n", "table:1: there is no slot 5"), ("0\n0\n", "both in slot 0")]
)
def test_invalid_slots_are_not_tried_as_hosts(topomgr, tmp_path, text, message):
    (tmp_path / "table").write_text(text)
    job = "--machine", "mesh:8", "--hosts", "0,0,4,5,6"
    assert message in topomgr("ranks", *job, "--mapping", "table", status=1).stderr
    assert hosts(topomgr, *job, "--mapping", "hostfile:table") == text.split()


@pytest.mark.parametrize("names", ["Head,n1", "node,n1", "mine,n1", "7,3"])
def test_a_host_file_reads_back_whatever_its_hosts_are_called(topomgr, names):
    job = "--machine", "switch:", "--hosts", names
    topomgr("map", *job, "--stencil", 2, "--pin", "0=0", "--format", "hostfile", "-o", "out")
    assert hosts(topomgr, *job, "--mapping", "out") == names.split(",")
    assert hosts(topomgr, "--allocation", "out") == names.split(",")


@pytest.mark.parametrize(
    "given, expected",
    [
        ("n1:2,n2:2", "n1 n1 n2 n2"),
        ("a:2,b,a", "a a b a"),
        ("n[1,3]:2 head:0 m*2", "n1 n1 n3 n3 m m"),
        ("fe80::1", "fe80::1"),
    ],
)
def test_a_host_list_may_count_slots(topomgr, given, expected):
    assert hosts(topomgr, "--hosts", given) == expected.split()
    assert hosts(topomgr, env={"TOPOMGR_HOSTS": given}) == expected.split()


@pytest.mark.parametrize("given", ["a:", "a:-1", "a:*", "a:auto", ":4", "a:99999999999"])
def test_a_count_in_a_host_list_is_a_number(topomgr, given):
    assert "a host and a slot count" in topomgr("ranks", "--hosts", given, status=1).stderr


@pytest.mark.parametrize(
    "text",
    [
        "xname,host\nx1000c0s0b0n0,a\nx1000c1s7b1n1,b\n",
        ",host,xname\n0,a,x1000c0s0b0n0\n1,b,x1000c1s7b1n1\n",
        "group\txname\tstate\thost\n1\tx1000c0s0b0n0\t\ta\n1\tx1000c1s7b1n1\tup\tb\n",
    ],
)
def test_a_table_of_xnames_is_read_by_its_header(topomgr, tmp_path, text):
    """Two switches of one group are joined directly."""
    (tmp_path / "table").write_text(text)
    assert topomgr.json("path", "a", "b", "--machine", "table")["hops"] == 1
