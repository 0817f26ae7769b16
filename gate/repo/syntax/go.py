"""Go, with the tests that `go test` runs."""

import re
from functools import cache

import tree_sitter_go
from tree_sitter import Language, Node

from gate.repo.syntax.grammar import Grammar, Statement, ancestors, descendants, field, outermost, text_of

_FUNCTIONS = ("function_declaration", "method_declaration", "func_literal")
_IDLE = "[(comment) (package_clause) (import_declaration)] @idle"
_ASSERTS = re.compile(r"\w+\.(?:Errorf?|Fatalf?|Fail|FailNow)|(?:assert|require|is|qt)\.\w+|panic")
_TEST = re.compile(r"(?:Test|Fuzz|Example)(?![a-z])")


@cache
def grammar(_dialect: str) -> Grammar:
    return Grammar(
        Language(tree_sitter_go.language()),
        _read_statement,
        _FUNCTIONS,
        _IDLE,
        needs_function=True,
        assertion=_assertion,
        affects_others=lambda _words, text: "os.Setenv" in text or "os.Exit" in text,
        split_import=lambda node: [f"import {text_of(spec)}" for spec in outermost(node, ("import_spec",))],
    )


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


def _assertion(node: Node) -> Node | None:
    """Go asserts with a condition around a call that fails the test, or in a function that is handed the test."""
    if node.type == "comment":
        return node if re.match(r"// (?:Unordered o|O)utput:", text_of(node)) else None
    callee = field(node, "function") if node.type == "call_expression" else ""
    is_error_value = callee in ("fmt.Errorf", "errors.Errorf") or (
        callee.endswith(".Error") and field(node, "arguments") == "()"
    )
    is_foreign_helper = "." in callee and not callee.startswith("t.") and re.match(r"\(t[,)]", field(node, "arguments"))
    if is_error_value or not (is_foreign_helper or _ASSERTS.fullmatch(callee)):
        return None
    wrappers = ("expression_statement", "statement_list", "block")
    around = next((parent for parent in ancestors(node) if parent.type not in wrappers), node)
    return around if around.type == "if_statement" else node
