"""Finds the statements that only keep up a private field which nothing reads. No test can tell if they change."""

import re
from collections import Counter
from collections.abc import Callable, Iterator

from tree_sitter import Node

from gate.repo.syntax.grammar import descendants, text_of
from gate.repo.syntax.mutations.dismissed import callee
from gate.repo.syntax.mutations.rules import CALLS, UPDATES

_WRITES = ("assignment", "assignment_expression", *UPDATES)
_PRIVATE_FIELD = re.compile(r"(?:self|this)\.([_#]\w*[^\W_])")
_MENTION = re.compile(r"(?=([_#]\w+))")  # also inside a mangled name
_PURE_CALLS = ("min", "max", "abs", "Math.min", "Math.max", "Math.abs")
# With these, a field can be read with no mention of its name.
_REFLECTION = re.compile(r"__dict__|\bvars\(|attr\(|this\[|\.\.\.this\b|\(this\b")


def unread_writes(root: Node, is_named_elsewhere: Callable[[str], bool]) -> Iterator[Node]:
    text = text_of(root)
    if not _PRIVATE_FIELD.search(text) or _REFLECTION.search(text):
        return
    writes: dict[str, list[Node]] = {}
    for node in descendants(root):
        if node.type in _WRITES and _is_plain_statement(node):
            target = node.child_by_field_name("left") or node.child_by_field_name("argument")
            if found := _PRIVATE_FIELD.fullmatch(text_of(target)):
                writes.setdefault(found[1], []).append(node)
    mentions = Counter(_MENTION.findall(text))
    for name, nodes in writes.items():
        inside = sum(_MENTION.findall(text_of(node)).count(name) for node in nodes)
        # A field that is never updated from itself may be there for a base class or another package to read.
        is_counter = inside > len(nodes) or any(node.type in UPDATES for node in nodes)
        if is_counter and mentions[name] == inside and not is_named_elsewhere(name):
            yield from (node.parent for node in nodes if node.parent)


def _is_plain_statement(write: Node) -> bool:
    """It has no effect but on its own target."""
    acts = (node for node in descendants(write) if node != write and node.type in (*_WRITES, *CALLS))
    is_statement = write.parent is not None and write.parent.type == "expression_statement"
    return is_statement and all(callee(node) in _PURE_CALLS for node in acts)
