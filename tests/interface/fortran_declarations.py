"""What a Fortran module's source promises. Arguments' names count, as callers may use them."""

import re
from collections.abc import Iterator

OPENS = (
    r"(?!end\b)(?:.*\b(?:function|subroutine) (?=\w+ ?\()|module |type(?:, [^:]*:: | :: | ))(\w+)"
)
CLOSES = r"end (module|function|subroutine|type)\b"


def statements(source: str) -> list[str]:
    text = re.sub(r"&\s*", "", re.sub(r"!.*", "", source))
    return [" ".join(line.split()) for line in text.lower().splitlines()]


def split_list(text: str) -> list[str]:
    """At the commas that are outside brackets."""
    return re.split(r", ?(?![^()]*\))", text)


def first_name(entity: str) -> str:
    return re.split(r"\W", entity)[0]


def read(source: str) -> Iterator[str]:
    """A line for each public procedure, argument, result, type, component and constant."""
    lines = statements(source)

    def listed(access: str) -> set[str]:
        lists = [line.partition(" :: ")[2] for line in lines if line.startswith(f"{access} :: ")]
        return {name for names in lists for name in split_list(names)}

    def is_public(name: str, statement: str) -> bool:
        if "private" in lines:
            return name in listed("public") or ", public" in statement
        return name not in listed("private") and ", private" not in statement

    # The module, then what is open inside it, each with the statement that opened it.
    scopes: list[tuple[str, str]] = []
    components = 0
    for line in lines:
        if re.match(CLOSES, line):
            scopes.pop()
        elif opened := re.match(OPENS, line):
            scopes.append((opened[1], line))
            components = 0
            if len(scopes) == 2 and is_public(*scopes[1]):
                yield f"{scopes[0][0]}: {line}"
        elif " :: " in line and not line.startswith(("use", "import", "public", "private")):
            attributes, entities = line.split(" :: ")
            module, (owner, opening) = scopes[0][0], scopes[-1]
            for entity in split_list(entities):
                name = first_name(entity)
                if len(scopes) == 1 and is_public(name, attributes):
                    yield f"{module}: {attributes} :: {entity}"
                elif len(scopes) == 2 and is_public(owner, opening):
                    if opening.startswith("type") and "function" not in opening:
                        components += 1
                        yield f"{module}: {owner}: component {components}: {attributes} :: {entity}"
                    elif name in re.findall(r"\w+", opening):
                        yield f"{module}: {owner}: {attributes} :: {entity}"
