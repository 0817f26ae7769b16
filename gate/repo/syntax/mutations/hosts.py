"""Finds the smallest piece of code around an edit whose two versions can stand side by side."""

from tree_sitter import Node

from gate.repo.syntax.grammar import ancestors, descendants, field
from gate.repo.syntax.mutations.rules import BINARY, BLOCKS, BRANCHES, CALLS, RULES, SWAPS, UPDATES
from gate.repo.syntax.mutations.site import Host

_GO_BODIES = (*BLOCKS, "expression_case", "default_case", "type_case", "communication_case")


def host_of(node: Node, language: str, source: bytes) -> Host | None:
    # `and` binds tighter than `or`, so a swap can regroup the whole chain.
    while _kind(node) == "logic" and node.parent is not None and _kind(node.parent) == "logic":
        node = node.parent
    if language == "go":
        return _in_go(node)
    statements = RULES[language].statements
    statement = next((found for found in (node, *ancestors(node)) if found.type in statements), None)
    if language == "javascript":
        # Without semicolons, a statement that began with a parenthesis would continue the one before it.
        is_whole = statement is not None and statement.start_byte == node.start_byte
    else:
        is_whole = node.type in (*statements, *UPDATES)
    if not (statement and is_whole):
        return Host(node.start_byte, node.end_byte, "expression")
    if language == "python" and not _is_alone(statement, source):
        return None
    return Host(statement.start_byte, statement.end_byte, "statement")


def _kind(node: Node) -> str:
    return SWAPS.get(field(node, "operator"), ("", ""))[0] if node.type in BINARY else ""


def _is_alone(statement: Node, source: bytes) -> bool:
    before = source[statement.start_byte - statement.start_point.column : statement.start_byte]
    after = statement.next_sibling
    return not before.strip() and (after is None or after.type != ";")


def _in_go(node: Node) -> Host | None:
    if any(outer.type == "const_declaration" for outer in ancestors(node)):
        return None
    for outer in (node, *ancestors(node)):
        parent = outer.parent
        if parent is None or outer.type in _GO_BODIES:
            break
        is_test = parent.type in BRANCHES and parent.child_by_field_name("condition") == outer
        if is_test or _kind(outer) in ("boundary", "logic", "comparison"):
            return Host(outer.start_byte, outer.end_byte, "condition")
        if parent.type in _GO_BODIES and outer.type.endswith("_statement") and outer.type != "labeled_statement":
            return Host(outer.start_byte, outer.end_byte, "statement")
        if parent.type in _GO_BODIES and outer.type == "short_var_declaration" and _can_repeat(outer):
            return Host(outer.start_byte, outer.end_byte, "declaration")
    return None


def _can_repeat(declaration: Node) -> bool:
    """Whether `x := a + b` can be followed by `x = a - b`: the value has no effect, cannot panic and is not of `x`."""
    value, names = declaration.child_by_field_name("right"), field(declaration, "left").replace(",", " ").split()
    return value is not None and not any(
        (part.type in CALLS and field(part, "function") not in ("len", "cap"))
        or part.type in ("index_expression", "slice_expression", "func_literal")
        or field(part, "operator") in ("<-", "/", "%")
        or (part.type == "identifier" and (part.text or b"").decode() in names)
        for part in descendants(value)
    )
