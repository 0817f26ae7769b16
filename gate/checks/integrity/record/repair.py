"""Takes out of a test file what keeps it from loading on the other side's code, such as an import of a removed name.

Otherwise one such name would hide what every other test in the file has to say.
"""

import posixpath
import re
from collections.abc import Mapping, Sequence

from gate.repo.syntax import read_source
from gate.repo.syntax.block import Block
from gate.repo.syntax.tree import TreeSource


def repaired(
    contents: dict[str, bytes | None], other: Mapping[str, bytes | None], log: str, unbuilt: dict[tuple[str, str], str]
) -> bool:
    """Repair the lines that the log names, note the tests taken out, and say whether anything changed."""
    before = dict(contents)
    for path, content in before.items():
        place = rf"(?m)(?<![\w.-]){re.escape(posixpath.basename(path))}(?::|\", line |\()(\d+)(.*)"
        errors = {int(line): rest for line, rest in re.findall(place, log)}
        source, theirs = (
            (read_source(path, text or b"") for text in (content, other.get(path))) if errors else (None, None)
        )
        if content and isinstance(source, TreeSource) and isinstance(theirs, TreeSource):
            lines = source.text.split("\n")
            for block, line in _blocks_at(source, errors):
                first = line if path.endswith(".go") and block.kind == "import" else block.span.first
                last = line if first == line and block.kind == "import" and path.endswith(".go") else block.span.last
                lines[first - 1 : last] = [_replacement(path, block, theirs), *[""] * (last - first)]
                error = errors[line] if path.endswith(".go") else log.strip().rpartition("\n")[2]
                inside = (test for test in source.blocks if test.kind == "test" and _holds(block, test))
                unbuilt.update({(path, test.name): error for test in inside})
            contents[path] = "\n".join(lines).encode()
    return contents != before


def _blocks_at(source: TreeSource, lines: Mapping[int, str]) -> Sequence[tuple[Block, int]]:
    """The innermost block that holds each line, unless another of them holds that."""
    holders = (
        ([block for block in source.blocks if block.span.first <= line <= block.span.last], line) for line in lines
    )
    found = [(blocks[-1], line) for blocks, line in holders if blocks]
    return [
        entry for entry in found if not any(other is not entry[0] and _holds(other, entry[0]) for other, _ in found)
    ]


def _holds(outer: Block, inner: Block) -> bool:
    return outer.node.start_byte <= inner.node.start_byte and inner.node.end_byte <= outer.node.end_byte


def _replacement(path: str, block: Block, theirs: TreeSource) -> str:
    indent = " " * block.node.start_point.column
    if block.kind == "import":
        ported = [
            line for other in theirs.blocks if not set(other.names).isdisjoint(block.names) for line in other.imports
        ]
        if not path.endswith(".py"):
            return "" if path.endswith(".go") else " ".join(ported)
        # The other side's imports come first, so that a name which both have is still the test's own.
        attempts = (
            *(line for other in theirs.blocks for line in other.imports if "__future__" not in line),
            *block.imports,
        )
        return "\n".join(f"{indent}try: {line}\n{indent}except ImportError: pass" for line in attempts)
    key = (block.kind, block.scope, block.names)
    twin = next(
        (other for other in theirs.blocks if (other.kind, other.scope, other.names) == key and other.names), None
    )
    if twin and block.kind != "test" and twin.tokens != block.tokens:
        return indent + (twin.node.text or b"").decode()
    return f"{indent}pass" if path.endswith(".py") else ""
