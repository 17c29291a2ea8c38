"""One graph, as the field's libraries write it, is read as that graph or refused."""

import pickle
import random
import re
import warnings

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse

import topomgr

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
NAMES = ["source", "target", "bytes"]


def sends_of(source, **options):
    traffic = topomgr.Traffic(source, **options)
    columns = (traffic.messages()[name].tolist() for name in NAMES)
    return traffic.tasks, {(a, b): size for a, b, size in zip(*columns)}


def random_sends(seed):
    """Every task takes part. Few tasks, few edges and small weights are the easiest to mistake."""
    draw = random.Random(seed)
    tasks = draw.choice([3, 4, 5, 6, 12])
    order = draw.sample(range(tasks), tasks)
    pairs = list(zip(order, order[1:]))
    pairs += [tuple(draw.sample(order, 2)) for _ in range(draw.choice([0, 1, 2, tasks**2]))]
    pairs = sorted(set(pairs)) if draw.random() < 0.5 else list(dict.fromkeys(pairs))
    most = draw.choice([9, 5000, 2**40])
    return tasks, {pair: draw.randint(1, most) for pair in pairs}


def writers(tasks, sends):
    """By name, what writes a file to a path. Those named with a ! must not be refused."""
    rows = np.array([(a, b, size) for (a, b), size in sends.items()])
    edges = pd.DataFrame(rows, columns=NAMES)
    sparse = scipy.sparse.coo_matrix((rows[:, 2], (rows[:, 0], rows[:, 1])), (tasks, tasks))
    dense = sparse.toarray()
    graph = nx.DiGraph([(a, b, {"weight": size}) for (a, b), size in sends.items()])
    labels = [f"rank{task}" for task in range(tasks)]
    named = edges.assign(**{end: [labels[task] for task in edges[end]] for end in NAMES[:2]})
    pivot = dict(index="source", columns="target", values="bytes")
    frames = {
        "edges!": edges,
        "columns reversed!": edges[NAMES[::-1]],
        "sorted!": edges.sort_values("bytes"),
        "reset index!": edges.reset_index(),
        "floats!": edges.astype(float),
        "to_pandas_edgelist!": nx.to_pandas_edgelist(graph),
        "to_pandas_adjacency!": nx.to_pandas_adjacency(graph),
        "grouped!": edges.groupby(NAMES[:2]).sum(),
        "unnamed": pd.DataFrame(rows),
        "matrix!": pd.DataFrame(dense),
        "labelled matrix!": pd.DataFrame(dense, labels, labels),
        "pivot!": edges.pivot(**pivot),
        "pivot of names!": named.pivot(**pivot),
        "pivot by receiver!": edges.pivot(index="target", columns="source", values="bytes"),
        "pivot with totals!": edges.pivot_table(**pivot, aggfunc="sum", fill_value=0, margins=True),
        "pivot of all values!": edges.pivot(index="source", columns="target"),
        "stacked": pd.DataFrame(dense).stack().reset_index(),
    }
    for name, frame in frames.items():
        yield name, frame.to_csv
        yield f"{name} tabs", lambda path: frame.to_csv(path, sep="\t")
        yield f"{name} German", lambda path: frame.to_csv(path, sep=";", decimal=",")
        name = name.rstrip("!")
        yield f"{name} blanks", lambda path: frame.to_csv(path, sep=" ")
        if "pivot" not in name and name != "grouped":  # their index is part of the data
            yield f"{name} no index", lambda path: frame.to_csv(path, index=False)
        if "float" not in name and max(sends.values()) < 10**6:  # it rounds
            yield f"{name} printed", lambda path: path.write_text(frame.to_string())
    for name, frame in ("edges", edges), ("matrix", pd.DataFrame(dense)):
        yield f"{name} no header", lambda path: frame.to_csv(path, header=False)
        yield f"{name} bare", lambda path: frame.to_csv(path, header=False, index=False)
    for name, array in ("rows", rows), ("matrix", dense):
        yield f"savetxt {name}", lambda path: np.savetxt(path, array)
        yield f"savetxt {name} csv", lambda path: np.savetxt(path, array, "%d", ",")
    yield "savetxt header!", lambda path: np.savetxt(path, rows[:, ::-1], header="bytes dst src")
    for name, matrix in ("sparse", sparse), ("dense", dense), ("real", sparse.astype(float)):
        yield f"mmwrite {name}!", lambda path: write_matrix_market(path, matrix)
    yield "print sparse", lambda path: path.write_text(str(sparse))
    yield "write_edgelist!", lambda path: nx.write_edgelist(graph, path)
    yield "write_edgelist csv!", lambda path: nx.write_edgelist(graph, path, delimiter=",")
    for kind in "weighted_edgelist adjlist multiline_adjlist gml graphml gexf pajek".split():
        yield kind, lambda path: getattr(nx, f"write_{kind}")(graph, path)


def write_matrix_market(path, matrix):
    with path.open("wb") as file:
        scipy.io.mmwrite(file, matrix)


@pytest.mark.parametrize("seed", range(40))
def test_every_writer_gives_the_graph_or_a_refusal(tmp_path, seed):
    tasks, sends = random_sends(seed)
    path = tmp_path / "saved"
    wrong = []
    for name, write in writers(tasks, sends):
        write(path)
        try:
            if sends_of(path) != (tasks, sends):
                wrong.append((name, path.read_text()[:200]))
        except topomgr.InputError as error:
            if "!" in name or not re.search(r"saved:\d+: .{20}", str(error)):
                wrong.append((name, path.read_text()[:200], str(error)))
    assert wrong == []


def saved_forms(header, rows):
    """Every mix of the ways in which a spreadsheet saves a table."""
    for mix in range(32):
        crlf, bom, semicolons, blank_rows, title = (mix >> bit & 1 for bit in range(5))
        cells = [header, *rows] if header else rows
        lines = [(";" if semicolons else ",").join(map(str, row)) for row in cells]
        lines = [line.replace(".", ",") if semicolons else line for line in lines]
        lines = ["Job 4711 of 3 May 2024"] * title + lines
        text = "".join(line + "\n" * (1 + blank_rows) for line in lines)
        yield ("\ufeff" * bom + text.replace("\n", "\r\n" if crlf else "\n")).encode()


@pytest.mark.parametrize("seed", range(5))
def test_every_table_is_the_same_as_a_spreadsheet_saves_it(tmp_path, seed):
    draw = random.Random(seed)
    tasks, sends = random_sends(seed)
    every = range(tasks)
    slots = draw.sample(every, tasks)
    hosts = [f"n{slot}" for slot in slots]
    path = tmp_path / "saved"

    def job(**options):
        return topomgr.TopoManager(**{"machine": f"mesh:{tasks}", **options})

    def of_tasks(option, name):
        settings = [("stencil", str(tasks)), (option, str(path))]
        return topomgr._core.Traffic.read(settings).extras()[name].tolist()

    def site():
        found = job(coordinates=path)
        return dict(zip(found.hosts, found.coordinates()[:, 0].tolist()))

    matrix = [[float(sends.get((a, b), 0)) for b in every] for a in every]
    loads = [slot + 2 for slot in slots]
    xnames = [f"x1000c{slot // 8}s{slot % 8}b0n0" for slot in slots]
    tables = [
        (NAMES[::-1], [(float(n), b, a) for (a, b), n in sends.items()], lambda: sends_of(path)),
        (["", *every], [(a, *matrix[a]) for a in every], lambda: sends_of(path)),
        (None, matrix, lambda: sends_of(path)),
    ]
    tables = [(*table, (tasks, sends)) for table in tables] + [
        (
            ["load", "task"],
            [(float(loads[task]), task) for task in slots],
            lambda: of_tasks("task-loads", "loads"),
            loads,
        ),
        (
            ["y", "x"],
            [(slot + 0.125, -0.5) for slot in slots],
            lambda: of_tasks("task-coordinates", "coordinates"),
            [value for slot in slots for value in (-0.5, slot + 0.125)],
        ),
        (
            ["slots", "host"],
            [(2.0, host) for host in hosts],
            lambda: job(machine="switch:", allocation=path).ranks()["host"].tolist(),
            [host for host in hosts for _ in range(2)],
        ),
        (["x", "host"], list(zip(map(float, slots), hosts)), site, dict(zip(hosts, slots))),
        (None, list(zip(hosts, map(float, slots))), site, dict(zip(hosts, slots))),
        (
            ["slot", "task"],
            [(float(slots[task]), task) for task in slots],
            lambda: job(mapping=path).slots.tolist(),
            slots,
        ),
        (
            ["xname", "host"],
            list(zip(xnames, hosts)),
            lambda: sorted(job(machine=path).hosts),
            sorted(hosts),
        ),
    ]
    for header, rows, read, expected in tables:
        for content in saved_forms(header, rows):
            path.write_bytes(content)
            assert read() == expected, content


def test_a_data_frame_is_read_by_its_labels():
    frame = pd.DataFrame({"bytes": [5, 7], "dst": [1, 2], "src": [0, 1]}, index=[8, 3])
    expected = 3, {(0, 1): 5, (1, 2): 7}
    assert sends_of(frame) == expected
    assert sends_of(frame.pivot(index="src", columns="dst", values="bytes")) == expected
    assert sends_of(pd.DataFrame([[5, 0, 0], [0, 7, 0]], [0, 1], [1, 2, 3])) == (4, expected[1])
    unknown = frame.set_axis(["amt", "q", "p"], axis=1)
    with pytest.raises(topomgr.InputError, match="nothing says which"):
        topomgr.Traffic(unknown)
    assert sends_of(unknown, columns={"source": "p", "target": "q", "bytes": "amt"}) == expected
    assert sends_of(unknown, columns="source=3,target=2,bytes=1") == expected
    unnamed = pd.DataFrame(frame.to_numpy())
    assert sends_of(unnamed, columns={"source": 2, "target": 1, "bytes": 0}) == expected
    assert sends_of(pd.DataFrame([[9, 5, 0], [0, 0, 7], [0, 0, 0]]), format="dense") == expected


def test_columns_are_a_keyword_and_an_inference_is_a_warning(tmp_path):
    (tmp_path / "hosts").write_text("2 a\n1 b\n")
    job = topomgr.TopoManager(allocation=tmp_path / "hosts", columns={"host": 2, "slots": 1})
    assert job.ranks()["host"].tolist() == ["a", "a", "b"]
    (tmp_path / "edges").write_text("peer,rank,tag,bytes\n1,0,9,5\n")
    with pytest.warns(UserWarning, match="target=peer,source=rank,bytes=bytes, and not tag"):
        topomgr.Traffic(tmp_path / "edges")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        with pytest.raises(UserWarning):
            topomgr.Traffic(tmp_path / "edges")
    assert sends_of(tmp_path / "edges", columns={"bytes": "tag"}) == (2, {(0, 1): 9})


def test_counts_are_shown_added_up_and_pickled():
    def rows(traffic):
        return pd.DataFrame(traffic.messages()).to_numpy().tolist()

    frame = pd.DataFrame({"source": [0, 2], "target": [1, 1], "size": [8, 5], "count": [3, 2]})
    counted = topomgr.Traffic(frame)
    assert list(counted.messages()) == [*NAMES, "count"]
    assert rows(counted) == [[0, 1, 24, 3], [2, 1, 10, 2]]
    assert rows(topomgr.Traffic.from_messages(**counted.messages())) == rows(counted)
    plain = topomgr.Traffic.from_messages([0], [1], 100, tasks=3)
    assert list(plain.messages()) == NAMES
    both = pickle.loads(pickle.dumps(topomgr.Traffic.in_sequence([counted, plain])))
    assert rows(both) == [[0, 1, 124, 4], [2, 1, 10, 2]]
    undirected = topomgr.Traffic.from_messages([0], [1], 100, count=4, both_ways=True)
    assert rows(pickle.loads(pickle.dumps(undirected))) == [[0, 1, 100, 4], [1, 0, 100, 4]]
