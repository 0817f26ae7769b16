"""Finds values that nothing reads. No test can tell if they change."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator

from tree_sitter import Node

from gate.repo.syntax.grammar import ancestors, descendants, field, text_of
from gate.repo.syntax.mutations.dismissed import bare, callee
from gate.repo.syntax.mutations.rules import BOOLEANS, CALLS, UPDATES
from gate.repo.syntax.source import Source
from gate.repo.syntax.tree import TreeSource

# For some names: each with another file that holds it, or with None if that is a test or was not read.
OtherFiles = Callable[[Collection[str]], Iterable[tuple[str, Source | None]]]

_WRITES = ("assignment", "assignment_expression", *UPDATES)
_PRIVATE_FIELD = re.compile(r"(?:self|this)\.([_#]\w*[^\W_])")
_MENTION = re.compile(r"(?=([_#]\w+))")  # also inside a mangled name
_PURE_CALLS = ("min", "max", "abs", "Math.min", "Math.max", "Math.abs")
# With these, a field can be read with no mention of its name.
_REFLECTION = re.compile(r"__dict__|\bvars\(|attr\(|this\[|\.\.\.this\b|\(this\b")


def unread(root: Node, functions: Collection[str], lines: Collection[int], other_files: OtherFiles) -> set[Node]:
    """The statements that only keep up a private counter, or that return a flag which every caller drops."""
    nodes = list(descendants(root))
    counters = _on_lines(_counters(text_of(root), nodes), lines)
    flags = _on_lines(_flags(nodes, functions).items(), lines)
    callers: dict[str, list[Node | None]] = {name: [root] for name in flags}
    for name, source in other_files([*counters, *flags]) if counters or flags else ():
        counters.pop(name, None)
        callers.get(name, []).append(source.root if isinstance(source, TreeSource) else None)
    dropped = [returns for name, returns in flags.items() if _is_always_dropped(name, callers[name], functions)]
    return {node for statements in (*counters.values(), *dropped) for node in statements}


def _on_lines(named: Iterable[tuple[str, list[Node]]], lines: Collection[int]) -> dict[str, list[Node]]:
    """Other names need no search of the repository."""

    def is_on_lines(node: Node) -> bool:
        return any(row + 1 in lines for row in range(node.start_point.row, node.end_point.row + 1))

    return {name: statements for name, statements in named if any(map(is_on_lines, statements))}


def _counters(text: str, nodes: Iterable[Node]) -> Iterator[tuple[str, list[Node]]]:
    writes: dict[str, list[Node]] = {}
    for node in () if _REFLECTION.search(text) else nodes:
        if node.type in _WRITES and _is_plain_statement(node):
            target = node.child_by_field_name("left") or node.child_by_field_name("argument")
            if found := _PRIVATE_FIELD.fullmatch(text_of(target)):
                writes.setdefault(found[1], []).append(node)
    mentions = Counter(_MENTION.findall(text))
    for name, own in writes.items():
        inside = sum(_MENTION.findall(text_of(node)).count(name) for node in own)
        # A field that is never updated from itself may be there for a base class or another package to read.
        if mentions[name] == inside and (inside > len(own) or any(node.type in UPDATES for node in own)):
            yield name, [node.parent for node in own if node.parent]


def _is_plain_statement(write: Node) -> bool:
    """It has no effect but on its own target."""
    acts = (node for node in descendants(write) if node != write and node.type in (*_WRITES, *CALLS))
    return _is_statement(write) and all(callee(node) in _PURE_CALLS for node in acts)


def _is_statement(node: Node) -> bool:
    return node.parent is not None and node.parent.type == "expression_statement"


def _flags(nodes: Iterable[Node], functions: Collection[str]) -> dict[str, list[Node]]:
    returns: dict[str, list[Node]] = {}
    for node in (node for node in nodes if node.type == "return_statement" and node.named_child_count):
        function = next((outer for outer in ancestors(node) if outer.type in functions), None)
        if function and text_of(bare(node.named_children[0])) in BOOLEANS:
            returns.setdefault(field(function, "name"), []).append(node)
    return {name: statements for name, statements in returns.items() if name and not name.endswith("__")}


def _is_always_dropped(name: str, trees: Collection[Node | None], functions: Collection[str]) -> bool:
    if None in trees:
        return False
    uses = [
        node
        for tree in filter(None, trees)
        for node in descendants(tree)
        if node.type.endswith("identifier") and text_of(node) == name
        if node.parent and node.parent.type not in functions
    ]
    calls = (next((outer for outer in ancestors(node) if outer.type in CALLS), None) for node in uses)
    return bool(uses) and all(call and _is_statement(call) and callee(call).endswith(name) for call in calls)
