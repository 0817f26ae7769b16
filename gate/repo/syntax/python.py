"""Python, with pytest's and unittest's tests."""

from functools import cache

import tree_sitter_python
from tree_sitter import Language, Node

from gate.repo.syntax.grammar import Grammar, Statement, descendants, field, outermost, text_of

_IDLE = "(comment) @idle (expression_statement . [(string) (concatenated_string)] .) @idle"
_CONDITIONAL = ("if_statement", "try_statement", "with_statement", "for_statement")


@cache
def grammar(_dialect: str) -> Grammar:
    return Grammar(Language(tree_sitter_python.language()), _read_statement, ("function_definition",), _IDLE)


def _read_statement(node: Node) -> Statement | None:
    inner = node.child_by_field_name("definition") or node
    if inner.type in ("function_definition", "class_definition"):
        return _definition(node, inner)
    if node.type in ("import_statement", "import_from_statement", "future_import_statement"):
        bound = (
            field(name, "alias") or text_of(name).partition(".")[0] for name in node.children_by_field_name("name")
        )
        return Statement("import", list(bound) or ["*"])
    if node.type in _CONDITIONAL and "def test" in text_of(node):
        return Statement("group", bodies=list(outermost(node, ("block",))))
    first = node.named_children[0] if node.type == "expression_statement" else node
    if first.type in ("comment", "string", "pass_statement", "ellipsis"):
        return None
    if first.type == "assignment" and (target := first.child_by_field_name("left")):
        parts = list(descendants(target))
        if not any(part.type in ("attribute", "subscript") for part in parts):
            return Statement("value", [text_of(part) for part in parts if part.type == "identifier"])
    return Statement("effect")


def _definition(node: Node, inner: Node) -> Statement:
    name, title = field(inner, "name"), inner.child_by_field_name("name")
    if inner.type == "class_definition":
        return Statement("group", [name], title, inner.children_by_field_name("body"))
    decorators = (text_of(child).partition("(")[0] for child in node.children if child.type == "decorator")
    is_fixture = any(decorator.endswith("fixture") for decorator in decorators)
    return Statement("test" if name.startswith("test") and not is_fixture else "function", [name], title)
