"""JavaScript and TypeScript, with the tests of Jest, Vitest, Mocha and Node."""

import re
from collections.abc import Sequence
from functools import cache

from tree_sitter import Language, Node
lazy import tree_sitter_javascript
lazy import tree_sitter_typescript

from gate.repo.syntax.grammar import Grammar, Statement, ancestors, descendants, field, is_constant, outermost, text_of

_FUNCTIONS = ("function_declaration", "generator_function_declaration", "method_definition")
_CALLBACKS = ("arrow_function", "function_expression")
_IDLE = """(comment) @idle (import_statement) @idle (export_statement source: (_)) @idle
(export_statement (export_clause)) @idle (export_statement value: (identifier)) @idle
(expression_statement . (string) .) @idle"""
_TYPES = "[(interface_declaration) (type_alias_declaration) (ambient_declaration) (function_signature)]"
_DECLARATIONS = ("lexical_declaration", "variable_declaration")
_NAMES = ("identifier", "shorthand_property_identifier_pattern")
_ASSERTS = re.compile(
    r"(?s)(?:expect|expectTypeOf)\b.*\)\s*\.\s*\w.*|assert\w*(?:\.\w+)*|t\.(?!test|log|diagnostic|mock)[\w.]+"
    r"|.*\.(?:should\b.*|expect)|(?:.*\.)?(?:get|find)(?:All)?By\w+|fail|expect\.unreachable"
)
_GLOBAL_EFFECTS = frozenset(
    {"only", "fit", "fdescribe", "mock", "doMock", "spyOn", "stubGlobal", "stubEnv", "extend", "defineProperty"}
)
_NEWER_KEYWORDS = rb"(?<=\bexport )type(?= \*)|(?<=\bimport )(?:defer(?= \*)|source(?= \w+ from))|\baccessor(?= [\w#])"
_GROUP = re.compile(r"[xf]?describe\b|(?:context|suite|test\.describe)\b")
_TEST = re.compile(r"(?:[xf]?it|x?test|specify|Deno\.test)\b(?!\.(?:before|after|extend|use|scoped|setTimeout))")


@cache
def grammar(dialect: str) -> Grammar:
    if dialect:
        language = getattr(tree_sitter_typescript, f"language_{dialect}")()
    else:
        language = tree_sitter_javascript.language()
    idle = f"{_IDLE} {_TYPES} @idle (export_statement {_TYPES}) @idle" if dialect else _IDLE
    return Grammar(
        Language(language),
        _read_statement,
        (*_FUNCTIONS, *_CALLBACKS),
        idle,
        assertion=_assertion,
        can_fail=_can_fail,
        affects_others=lambda words, _text: not words.isdisjoint(_GLOBAL_EFFECTS),
        split_import=_split_import,
        respell=lambda source: re.sub(_NEWER_KEYWORDS, lambda found: b" " * len(found[0]), source),
    )


def _read_statement(node: Node) -> Statement | None:
    if node.type in ("comment", "empty_statement"):
        return Statement("effect") if "-environment" in text_of(node) else None
    if node.type == "import_statement":
        specifiers = outermost(node, ("import_specifier", "identifier"))
        names = [field(name, "alias") or field(name, "name") or text_of(name) for name in specifiers]
        return Statement("import", names) if names else Statement("effect")
    inner = node.child_by_field_name("declaration") or node
    if inner.type in _DECLARATIONS:
        targets = (target for child in inner.named_children for target in child.children_by_field_name("name"))
        return Statement(
            "value", [text_of(part) for target in targets for part in descendants(target) if part.type in _NAMES]
        )
    if name := field(inner, "name"):
        return Statement("function", [name])
    return _with_tests(node) or Statement("effect")


def _with_tests(node: Node) -> Statement | None:
    """A test, a `describe`, or a loop or a condition around some."""
    for call in descendants(node):
        callee = field(call, "function") if call.type == "call_expression" else ""
        arguments = call.child_by_field_name("arguments") if _GROUP.match(callee) or _TEST.match(callee) else None
        if arguments is None or not arguments.named_children:
            continue
        around = [
            body for body in outermost(node, ("statement_block",)) if body.start_byte < call.start_byte < body.end_byte
        ]
        if around:
            return Statement("group", bodies=list(outermost(node, ("statement_block",))))
        title, *rest = arguments.named_children
        name = re.sub(r"\\(.)", r"\1", text_of(title)[1:-1]) if "string" in title.type else ""
        if not name and title.type != "string":  # a computed title may be anything, like a template's part
            name = text_of(title) if title.type in _CALLBACKS else f"${{{re.sub('[{}]', '', text_of(title))}}}"
        if not _GROUP.match(callee):
            return Statement("test", [name], title)
        bodies = [body for argument in rest for body in outermost(argument, ("statement_block",))]
        return Statement("group", [name], title, bodies)
    return None


def _assertion(node: Node) -> Node | None:
    if node.type == "call_expression":
        return node if _ASSERTS.fullmatch(field(node, "function")) else None
    # Chai also asserts with a property, as in `expect(cart).to.be.empty`.
    is_property = node.type == "expression_statement" and re.match(r"expect\(.*\)\.to\.[\w.]+;?$", text_of(node))
    return node if is_property or node.type == "throw_statement" else None


def _can_fail(assertion: Node) -> bool:
    for block in ancestors(assertion):
        if block.parent is not None and block == block.parent.child_by_field_name("body"):
            handler = field(block.parent, "handler")
            if handler and not re.search(r"throw|expect|assert|fail|done", handler):
                return False
    inputs = [node for node in descendants(assertion) if node.type == "arguments"]
    text = text_of(assertion)
    is_comparison = text.startswith(("expect(", "assert")) and not text.startswith("assert.fail")
    return not (is_comparison and is_constant(inputs))


def _split_import(node: Node) -> Sequence[str]:
    source = field(node, "source").replace("'", '"')
    named = [f"{{ {text_of(name)} }}" for name in outermost(node, ("import_specifier",))]
    clauses = (part for clause in outermost(node, ("import_clause",)) for part in clause.named_children)
    return [
        f"import {name} from {source};"
        for name in (*named, *(text_of(part) for part in clauses if part.type != "named_imports"))
    ]
