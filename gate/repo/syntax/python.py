"""Python, with pytest's and unittest's tests."""

import re
from collections.abc import Sequence
from functools import cache

import tree_sitter_python
from tree_sitter import Language, Node

from gate.repo.syntax.grammar import Grammar, Statement, ancestors, descendants, field, is_constant, outermost, text_of

_IDLE = "(comment) @idle (expression_statement . [(string) (concatenated_string)] .) @idle"
_ASSERTS = re.compile(
    r"_*(?:assert\w*|fail(?:If|Unless)\w*|fail|raises|warns|deprecated_call|RaisesGroup|expect|verify"
    r"|check_(?:call|output|returncode)|raise_for_status|(?:no_)?(?:fn|re_)match_lines?)"
)
_CATCHES_ALL = re.compile(r"except\s*(?::|.*\b(?:Exception|BaseException|AssertionError)\b)")
_LAZY_IMPORT = rb"(?m)^([ \t]*+)lazy[ \t]++(import|from)\b"
_MERGING_COMPREHENSION = rb"\{\s*+\*\*(?=(?:[^][(){},]|\([^()]*+\)|\[[^][]*+\])*?\sfor\s)"
_TYPE_PARAMETERS = rb"\b(?:def|class|type) \w++\[(?:[^][]|\[(?:[^][]|\[[^][]*+\])*+\])*+\]"
_CONDITIONAL = ("if_statement", "try_statement", "with_statement", "for_statement")


@cache
def grammar(_dialect: str) -> Grammar:
    return Grammar(
        Language(tree_sitter_python.language()),
        _read_statement,
        ("function_definition",),
        _IDLE,
        assertion=_assertion,
        can_fail=_can_fail,
        affects_others=_affects_others,
        split_import=_split_import,
        respell=_respell,
    )


def _respell(source: bytes) -> bytes:
    """Lazy imports, `**` in a comprehension, and the defaults of type parameters."""
    source = re.sub(_LAZY_IMPORT, lambda found: (found[1] + found[2]).ljust(len(found[0])), source)
    source = re.sub(_MERGING_COMPREHENSION, lambda found: found[0].replace(b"*", b" "), source)
    return re.sub(_TYPE_PARAMETERS, lambda found: found[0].replace(b"=", b","), source)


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


def _assertion(node: Node) -> Node | None:
    name = field(node, "function").rpartition(".")[2] if node.type == "call" else ""
    # With this filter, a warning fails the test.
    is_strict = name in ("simplefilter", "filterwarnings") and field(node, "arguments")[2:7] == "error"
    return (
        node if node.type in ("assert_statement", "raise_statement") or is_strict or _ASSERTS.fullmatch(name) else None
    )


def _can_fail(assertion: Node) -> bool:
    if _is_swallowed(assertion):
        return False
    if assertion.type == "assert_statement":
        tested = assertion.named_children[0]
        sides = [text_of(side) for side in tested.named_children]
        if tested.type == "comparison_operator" and sides[0] == sides[-1] and "(" not in sides[0]:
            return False
        if tested.type == "boolean_operator" and field(tested, "operator") == "or" and "True" in sides:
            return False
        return text_of(tested) in ("False", "0", "None") or not is_constant([tested])
    is_comparison = re.search(r"\bassert(?:True|False|Is|Equal|NotEqual)\w*$", field(assertion, "function"))
    return not (is_comparison and is_constant(assertion.children_by_field_name("arguments")))


def _is_swallowed(assertion: Node) -> bool:
    for block in ancestors(assertion):
        if block.parent is not None and block.parent.type == "try_statement" and block.type == "block":
            handlers = (text_of(part) for part in block.parent.named_children if part.type == "except_clause")
            if any(
                _CATCHES_ALL.match(handler) and not re.search(r"raise|assert|fail", handler) for handler in handlers
            ):
                return True
    return False


def _affects_others(words: frozenset[str], text: str) -> bool:
    is_patch_left_on = {"patch", "start"} <= words
    edits_globals = re.search(r"(?<![\w.])(?:setattr|exec)\(|sys\.path\.", text) is not None
    return is_patch_left_on or "autouse" in words or edits_globals


def _split_import(node: Node) -> Sequence[str]:
    start = f"from {field(node, 'module_name') or '__future__'} import" if node.type != "import_statement" else "import"
    return [f"{start} {text_of(name)}" for name in node.children_by_field_name("name")] or [text_of(node)]
