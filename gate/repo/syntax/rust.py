"""Rust, far enough to find its inline tests."""

import re
from functools import cache

import tree_sitter_rust
from tree_sitter import Language, Node

from gate.repo.syntax.grammar import Grammar, Statement, field, text_of

_IDLE = "[(line_comment) (block_comment) (use_declaration) (attribute_item)] @idle"
_TEST = re.compile(r"#\[(?:\w+::)*(?:test|rstest|test_case)\b")


@cache
def grammar(_dialect: str) -> Grammar:
    return Grammar(Language(tree_sitter_rust.language()), _read_statement, ("function_item",), _IDLE, True)


def _read_statement(node: Node) -> Statement | None:
    name, title = field(node, "name"), node.child_by_field_name("name")
    if node.type == "mod_item":
        return Statement("group", [name], title, node.children_by_field_name("body"))
    if node.type == "function_item":
        return Statement("test" if _TEST.search(attributes(node)) else "function", [name], title)
    return None if node.type.endswith("comment") else Statement("effect")


def attributes(node: Node) -> str:
    """They are siblings of their item in this grammar."""
    found, before = [], node.prev_named_sibling
    while before is not None and before.type in ("attribute_item", "line_comment"):
        found.append(text_of(before))
        before = before.prev_named_sibling
    return "".join(found)
