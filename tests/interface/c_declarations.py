"""What C and C++ headers promise, as written, so that neither the compiler nor the MPI matters."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from clang.cindex import AccessSpecifier, Cursor, CursorKind, Diagnostic, Index

CLASSES = (CursorKind.CLASS_DECL, CursorKind.STRUCT_DECL, CursorKind.CLASS_TEMPLATE)
FUNCTIONS = (
    CursorKind.FUNCTION_DECL,
    CursorKind.CXX_METHOD,
    CursorKind.CONSTRUCTOR,
    CursorKind.DESTRUCTOR,
    CursorKind.CONVERSION_FUNCTION,
)
NO_PROMISES = (CursorKind.CXX_ACCESS_SPEC_DECL, CursorKind.TEMPLATE_TYPE_PARAMETER)
NOISE = r"//[^\n]*|/\*.*?\*/|\[\[nodiscard\]\]|\bTOPOMGR_(API|LOCAL)\b"


@dataclass
class Declarations:
    """`lines` start with the header's name. `functions` are the mangled names of those that are
    public and have no body in a header, and `others` name all else that is public."""

    include: Path
    lines: list[str] = field(default_factory=list)
    functions: set[str] = field(default_factory=set)
    others: set[str] = field(default_factory=set)

    def add(self, cursor: Cursor, scope: str, text: str) -> None:
        header = Path(cursor.location.file.name).relative_to(self.include)
        self.lines.append(f"{header}: {scope.removesuffix('::') or 'global'}: {text}")

    def visit(self, cursor: Cursor, scope: str) -> None:
        kind, name = cursor.kind, scope + cursor.spelling
        if is_private(cursor) or kind in NO_PROMISES or kind.is_attribute():
            return
        self.others.add(name)
        if kind == CursorKind.NAMESPACE or kind == CursorKind.UNEXPOSED_DECL:  # or extern "C"
            for child in cursor.get_children():
                self.visit(child, f"{name}::" if cursor.spelling else scope)
        elif kind in CLASSES and cursor.is_definition():
            self.visit_class(cursor, scope)
        elif kind == CursorKind.ENUM_DECL:
            for child in cursor.get_children():
                if child.kind == CursorKind.ENUM_CONSTANT_DECL:
                    self.add(child, scope, f"{head(cursor)}: {child.spelling} = {child.enum_value}")
            if cursor.spelling:
                self.add(cursor, scope, head(cursor))
        elif kind in FUNCTIONS or kind == CursorKind.FUNCTION_TEMPLATE:
            self.add(cursor, scope, signature(cursor))
            if needs_symbol(cursor):
                self.functions.add(cursor.mangled_name)
        elif kind not in CLASSES:
            self.add(cursor, scope, re.sub(r"\{.*\} ", "", written(cursor)))

    def visit_class(self, cursor: Cursor, scope: str) -> None:
        """Programs hold its size and the order of its members, even of the private ones."""
        members = list(cursor.get_children())
        fields = [member for member in members if member.kind == CursorKind.FIELD_DECL]
        virtuals = [member for member in members if member.is_virtual_method()]
        counts = f"{len(fields)} fields, {len(virtuals)} virtual methods"
        self.add(cursor, scope, f"{head(cursor)}: {counts}")
        inside = f"{scope}{cursor.spelling}::"
        for number, member in enumerate(fields):
            text = "private " + written(member, [member]) if is_private(member) else written(member)
            self.add(member, inside, f"field {number:02}: {text}")
        for number, member in enumerate(virtuals):
            self.add(member, inside, f"virtual {number:02}: {member.spelling}")
        for member in members:
            if member.kind != CursorKind.FIELD_DECL and member.kind.is_declaration():
                self.visit(member, inside)


def is_private(cursor: Cursor) -> bool:
    return bool(cursor.access_specifier == AccessSpecifier.PRIVATE)


def written(cursor: Cursor, unnamed: Sequence[Cursor] = (), end: int | None = None) -> str:
    """The source text up to `end` on one line, less the names of these declarations."""
    source = bytearray(Path(cursor.location.file.name).read_bytes())
    for declaration in unnamed:
        start, length = declaration.location.offset, len(declaration.spelling)
        source[start : start + length] = b" " * length
    text = source[cursor.extent.start.offset : end or cursor.extent.end.offset].decode()
    words = " ".join(re.sub(NOISE, " ", text, flags=re.DOTALL).split())
    return re.sub(r"(?<=\() | (?=[,)])", "", words)


def head(cursor: Cursor) -> str:
    return written(cursor).partition("{")[0].strip()


def children(cursor: Cursor, kind: CursorKind) -> list[Cursor]:
    return [child for child in cursor.get_children() if child.kind == kind]


def signature(function: Cursor) -> str:
    bodies = children(function, CursorKind.COMPOUND_STMT)
    end = bodies[0].extent.start.offset if bodies and not function.is_default_method() else None
    return written(function, children(function, CursorKind.PARM_DECL), end)


def needs_symbol(function: Cursor) -> bool:
    return not (
        function.kind == CursorKind.FUNCTION_TEMPLATE
        or function.get_definition()
        or re.search(r"= (0|default|delete)$", written(function))
    )


def macros(header: Path, include: Path) -> Iterator[str]:
    for definition in re.findall(r"^#define (\w+[ (].*)$", header.read_text(), re.MULTILINE):
        yield f"{header.relative_to(include)}: macro: {definition}"


def read(include: Path, flags: Sequence[str] = ()) -> Declarations:
    """Of every header below a folder."""
    headers = sorted([*include.rglob("*.h"), *include.rglob("*.hpp")])
    program = "".join(f"#include <{header.relative_to(include)}>\n" for header in headers)
    arguments = ["-std=c++20", f"-I{include}", *flags]
    unit = Index.create().parse("all.cpp", arguments, [("all.cpp", program)])
    errors = [str(each) for each in unit.diagnostics if each.severity >= Diagnostic.Error]
    assert not errors, errors
    found = Declarations(include, [line for header in headers for line in macros(header, include)])
    for cursor in unit.cursor.get_children():
        if cursor.location.file and Path(cursor.location.file.name) in headers:
            found.visit(cursor, "")
    return found
