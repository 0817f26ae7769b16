"""What a syntax tree says about single lines: their comments, the statement that they continue, their settings."""

from collections.abc import Collection, Iterator

from tree_sitter import Node

from gate.repo.syntax.grammar import ancestors, descendants, field, text_of

# The children of these are statements.
_BODIES = frozenset(
    {"module", "program", "source_file", "block", "statement_block", "statement_list", "class_body", "switch_body",
     "switch_case", "switch_default", "declaration_list", "match_block"}
)  # fmt: skip
_CLAUSES = frozenset({"elif_clause", "else_clause", "except_clause", "finally_clause", "catch_clause"})


def without_comments(root: Node, data: bytes) -> str:
    kept, end = list[bytes](), 0
    for node in descendants(root):
        if node.type in ("comment", "line_comment", "block_comment"):
            kept += data[end : node.start_byte], b"\n" * (node.end_point.row - node.start_point.row)
            end = node.end_byte
    return b"".join([*kept, data[end:]]).decode()


def statement_parts(root: Node, line: int, text: str, functions: Collection[str]) -> Iterator[Node]:
    """The nodes around the line's first word, from the inside out, as far as its own statement."""
    column = len(text[: len(text) - len(text.lstrip())].encode())
    word = root.descendant_for_point_range((line - 1, column), (line - 1, column + 1))
    for node in (word, *ancestors(word)) if word else ():
        if node.type in _BODIES and node.end_point.row >= line:
            return
        yield node
        if node.type in _CLAUSES or node.type in functions or (node.parent and node.parent.type in _BODIES):
            return


def settings(root: Node) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each string in an object literal, with the keys that lead to it."""
    for node in (node for node in descendants(root) if node.type in ("string", "template_string")):
        keys = [field(pair, "key").strip("\"'") for pair in ancestors(node) if pair.type == "pair"]
        if keys and not (node.parent and node.parent.child_by_field_name("key") == node):
            yield tuple(reversed(keys)), text_of(node)[1:-1]
