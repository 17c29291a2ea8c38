"""Two types of one name share their implicit members at link time, and no compiler says so."""

import re
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
UNNAMED_NAMESPACE = re.compile(r"^namespace \{.*?^\} // namespace$", re.S | re.M)
DEFINITION = re.compile(
    r"^(?:struct|class|enum class|enum) (?:TOPOMGR_\w+ )?([\w:]+)[^;\n]*\{", re.M
)


def test_no_two_files_define_the_same_type():
    files_of = defaultdict(set)
    for folder in ("topomgr", "platforms", "mappers"):
        for path in (ROOT / folder).rglob("*.[ch]pp"):
            text = UNNAMED_NAMESPACE.sub("", path.read_text())
            namespaces = tuple(re.findall(r"^namespace ([\w:]+) \{", text, re.M)[:1])
            for name in DEFINITION.findall(text):
                files_of[namespaces + (name,)].add(path)
    assert ("topomgr", "TopoManager") in files_of
    assert {name: paths for name, paths in files_of.items() if len(paths) > 1} == {}
