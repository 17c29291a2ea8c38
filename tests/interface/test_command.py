"""What the command promises to scripts: its flags, its variables and its JSON."""

import json
import re
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
GEMINI = "--machine gemini:2x2x2 --hosts 0,1,6 --ppn 2 --node-layout xe6-interlagos"
DEVICES = f"--machine torus:2 --ppn 2 --node-layout {HERE}/node.xml"
FABRIC = f"--machine {HERE}/samples/infiniband.json"
# Between them, the examples of a command give a value to as many of its keys as they can.
EXAMPLES = {
    "info": [GEMINI, DEVICES, FABRIC, "--machine dragonfly:2x2x2x1"],
    "ranks": [GEMINI, f"{DEVICES} --gpus-per-rank 1 --variables"],
    "path": [f"0 5 --bytes 8 {GEMINI}", f"gpu0 gpu1 {DEVICES}", f"mic0 mic1 {DEVICES}"],
    "devices": [f"{DEVICES} --no-runtimes"],
    "devices --matrix": [f"{DEVICES} --no-runtimes"],
    "eval": [f"{GEMINI} --stencil 6", f"{GEMINI} --pattern ring:6"],
    "map": [f"{GEMINI} --stencil 6 -o placement"],
    "model": [GEMINI],
    "select": [f"{GEMINI} --nodes 2"],
    "run": [f"{GEMINI} --stencil 6 --launcher ./srun --dry-run -- true"],
}
NEED_MORE = {"calibrate", "probe"}
# Their keys are data.
TABLES = (".facts", ".environment", ".missing_from", ".runtimes", ".to", ".variables")
TYPES = {bool: "boolean", int: "number", float: "number", str: "text", list: "list", dict: "object"}


def walk(value, path):
    yield path, TYPES.get(type(value))
    if isinstance(value, list):
        for item in value:
            yield from walk(item, f"{path}[]")
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from walk(item, f"{path}.{'*' if path.endswith(TABLES) else key}")


def keys(command, documents):
    """Every path in these JSON documents with its type, which is null only if it always is."""
    pairs = {pair for document in documents for pair in walk(document, command)}
    typed = {path for path, kind in pairs if kind}
    return [f"{path}: {kind or 'null'}" for path, kind in pairs if kind or path not in typed]


@pytest.fixture
def helps(topomgr):
    """The help of the command itself, and of each of its commands."""
    overview = topomgr("--help").stdout
    listing = re.split(r"^(?:Subc|C)ommands:$", overview, flags=re.MULTILINE)[1]
    commands = re.findall(r"^  ([a-z][\w-]*)", listing.split("\n\n")[0], re.MULTILINE)
    return {"": overview} | {name: topomgr(name, "--help").stdout for name in commands}


def options(text):
    """Each option's names, and what stands for its value."""
    for names, value in re.findall(r"^  (-[\w-]+(?:, ?-[\w-]+)*)(?: (\S+))?", text, re.MULTILINE):
        yield re.split(r", ?", names), value


def test_commands_flags_and_choices(promise, helps):
    def lines():
        for command, text in helps.items():
            yield f"topomgr {command}".strip()
            for heading, section in re.findall(
                r"^(\w+)(?: options.*)?:\n((?: .*\n)+)", text, re.MULTILINE
            ):
                owner = f"topomgr {command}".strip() if heading == "Options" else heading
                if command and owner == heading:
                    yield f"topomgr {command} takes {heading} options"
                for names, value in options(section):
                    yield from (f"{owner} {name}" for name in names if name not in ("-h", "--help"))
                    for choices in re.findall(r"\{(.*)\}", value):
                        yield from (f"{owner} {names[-1]} {each}" for each in choices.split(","))

    promise("commands", lines(), all_are_shown=True)


def test_variables(promise):
    """Beside those of the job options."""
    folders = [HERE.parents[1] / name for name in ("topomgr", "platforms", "mappers")]
    sources = [path for folder in folders for path in folder.rglob("*.[ch]pp")]
    names = {name for path in sources for name in re.findall(r'"(TOPOMGR_\w+)"', path.read_text())}
    promise("variables", names)


def test_every_command_that_prints_json_has_an_example(helps):
    with_json = {command for command, text in helps.items() if "\n  --json" in text}
    assert with_json == {command.split()[0] for command in EXAMPLES} | NEED_MORE


def test_json(promise, topomgr, tmp_path):
    (tmp_path / "srun").write_text("#!/bin/sh\necho slurm 22.05.8\n")
    (tmp_path / "srun").chmod(0o755)
    variables = {"TOPOMGR_SYSTEM_ROOT": str(tmp_path), "CUDA_VISIBLE_DEVICES": "0"}
    lines = []
    for command, examples in EXAMPLES.items():
        documents = [topomgr.json(*f"{command} {each}".split(), env=variables) for each in examples]
        lines += keys(command, documents)
    promise("json", lines)


def test_names_of_the_model_parameters(promise, topomgr):
    promise("parameters", [row["name"] for row in topomgr.json("model", *GEMINI.split())])


def untyped_keys(command, document):
    """What is null in a measurement depends on the machine."""
    return [path for path, _ in walk(document, command)]


def test_json_of_calibrate(promise, needs, topomgr, testbed, tmp_path):
    needs("mpi", "uninstrumented")
    mpirun = [testbed / "fake-hosts-mpirun", "--host", "a,b", "-np", "2", "--bind-to", "none"]
    calibrate = ["calibrate", "--json", "--pairs", "1", "--bytes", "256"]
    command = [*mpirun, "env", f"TOPOMGR_SYSTEM_ROOT={tmp_path}", topomgr.program, *calibrate]
    printed = subprocess.check_output(command, cwd=tmp_path, timeout=300)
    promise("json-calibrate", untyped_keys("calibrate", json.loads(printed)))


def test_json_of_probe(promise, topomgr, build_dir):
    stand_in = {"LD_LIBRARY_PATH": f"{build_dir}/stand-ins/cuda", "STAND_IN_CUDA": "7777:01:00.0"}
    result = topomgr.json("probe", "--samples", 1, "--time-limit", 200, env=stand_in)
    promise("json-probe", untyped_keys("probe", result))
