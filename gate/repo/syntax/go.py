"""Go, with the tests that `go test` runs."""

import re
from functools import cache

import tree_sitter_go
from tree_sitter import Language, Node

from gate.repo.syntax.grammar import Grammar, Statement, descendants, field, text_of

_FUNCTIONS = ("function_declaration", "method_declaration", "func_literal")
_IDLE = "[(comment) (package_clause) (import_declaration)] @idle"
_TEST = re.compile(r"(?:Test|Fuzz|Example)(?![a-z])")


@cache
def grammar(_dialect: str) -> Grammar:
    return Grammar(Language(tree_sitter_go.language()), _read_statement, _FUNCTIONS, _IDLE, needs_function=True)


def _read_statement(node: Node) -> Statement | None:
    if node.type == "comment":
        return Statement("effect") if re.match(r"//(?:go:| *\+build)", text_of(node)) else None
    if node.type == "package_clause":
        return None
    if node.type in _FUNCTIONS:
        name, title = field(node, "name"), node.child_by_field_name("name")
        if name in ("init", "TestMain"):
            return Statement("effect")
        return Statement("test" if _TEST.match(name) else "function", [name], title)
    specs = [part for part in descendants(node) if part.type.endswith("_spec")]
    if node.type == "import_declaration":
        return Statement(
            "import", [field(spec, "name") or field(spec, "path").strip('"').split("/")[-1] for spec in specs]
        )
    return Statement("value", [text_of(name) for spec in specs for name in spec.children_by_field_name("name")])
