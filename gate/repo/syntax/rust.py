"""Rust, far enough to find its inline tests."""

import re
from collections.abc import Iterator
from functools import cache

import tree_sitter_rust
from tree_sitter import Language, Node

from gate.repo.syntax.grammar import Grammar, Statement, field, text_of

_IDLE = "[(line_comment) (block_comment) (use_declaration) (attribute_item)] @idle"
_ONLY_FOR_TESTS = re.compile(r"#\[cfg\( *(?:test|all\((?:[^()]*, *)?test *[,)].*) *\)\]")
_TEST = re.compile(r"#\[(?:\w+::)*(?:test|rstest|test_case)\b")


@cache
def grammar(_dialect: str) -> Grammar:
    return Grammar(
        Language(tree_sitter_rust.language()), _read_statement, ("function_item",), _IDLE, True, _inline_tests
    )


def _read_statement(node: Node) -> Statement | None:
    name, title = field(node, "name"), node.child_by_field_name("name")
    if node.type == "mod_item":
        return Statement("group", [name], title, node.children_by_field_name("body"))
    if node.type == "function_item":
        return Statement(
            "test" if _TEST.search("".join(map(text_of, _attributes(node)))) else "function", [name], title
        )
    return None if node.type.endswith("comment") else Statement("effect")


def _attributes(node: Node) -> Iterator[Node]:
    """They are siblings of their item in this grammar. The nearest comes first."""
    before = node.prev_named_sibling
    while before is not None and before.type in ("attribute_item", "line_comment"):
        yield before
        before = before.prev_named_sibling


def _inline_tests(body: Node) -> Iterator[range]:
    for node in (node for node in body.named_children if node.type not in ("attribute_item", "line_comment")):
        attributes = list(_attributes(node))
        if any(_ONLY_FOR_TESTS.match(text_of(mark)) or _TEST.match(text_of(mark)) for mark in attributes):
            yield range(attributes[-1].start_point.row + 1, node.end_point.row + 2)
        elif node.type in ("mod_item", "impl_item"):
            yield from (lines for inner in node.children_by_field_name("body") for lines in _inline_tests(inner))
