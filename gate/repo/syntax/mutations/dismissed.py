"""Code where an author would dismiss any mutant, and edits that cannot change what the code does."""

import re

from tree_sitter import Node

from gate.repo.syntax.grammar import field, text_of
from gate.repo.syntax.mutations.rules import BINARY, BLOCKS, BRANCHES, CALLS, STRINGS, Rules

# These match names that the tree has already picked out.
_LOGS = re.compile(
    r"(?i)(?:.*\.)?(?:_*(?:\w+_)?(?:log|logger|logging|slog|klog|glog|console|warnings|metrics|statsd)(?:\(.*\))?\.\w+"
    r"|_*(?:debug|debugf|trace|logf|warn\w*|getLogger|sleep|gc\.collect|TypeVar|ParamSpec|NewType))|log"
)
_MESSAGE = re.compile(r"(?i)_*(?:err(?:or)?_?|warning_?)?(?:msg|message)_?(?:list|parts|lines)\.(?:append|push)")
_MAKES_ERROR = re.compile(r"(?:.*\.)?(?:\w*(?:Error|Exception|Warning|Errorf)|panic|_|n?gettext)|errors\.\w+")
_TUNING = re.compile(
    r"(?i).*(?:timeout|stacklevel|(?:buf|buffer|chunk|batch|cache|block|pool)_?size|capacity|delay|interval).*"
    r"|.*max_?(?:nesting|recursion)\w*"
    r"|make|.*\.Grow|(?:.*\.)?lru_cache|__\w+__"
)
_ENVIRONMENT = re.compile(r"\b(?:TYPE_CHECKING|(?<!\.)__name__ *==|sys\.version_info|require\.main|import\.meta\.main)")
_PLATFORM = re.compile(r"\b(?:sys\.platform|os\.name|process\.platform|runtime\.GOOS)\b")
_OPT_OUT = re.compile(r"pragma: no (?:mutate|cover)")
_FOR_DEBUGGING = ("__repr__", "GoString", "__dir__")
_SEQUENCES = ("list", "tuple", "list_comprehension", "array")


def operands(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


def bare(node: Node) -> Node:
    """Without parentheses, and without the wrappers of a lone expression or statement."""
    wrappers = ("parenthesized_expression", "expression_list", "expression_statement", *BLOCKS)
    while node.type in wrappers and len(inner := operands(node)) == 1:
        node = inner[0]
    return node


def condition_of(branch: Node) -> Node | None:
    if branch.type in ("conditional_expression", "if_clause"):
        return operands(branch)[branch.type == "conditional_expression"]
    return branch.child_by_field_name("condition")


def callee(node: Node) -> str:
    return "".join((field(node, "function") or field(node, "constructor")).split()) if node.type in CALLS else ""


def is_opted_out(line: str) -> bool:
    return _OPT_OUT.search(line) is not None


def is_dismissed(node: Node, rules: Rules) -> bool:
    """Whether to leave the node alone, with all that it holds."""
    if node.type in rules.idle or node.type in STRINGS or node.is_error or _only_logs(node):
        return True
    if decides_nothing(node):
        return True
    if node.type in CALLS:
        return _MAKES_ERROR.fullmatch(callee(node)) is not None
    if node.type in BRANCHES:
        return _ENVIRONMENT.search(text_of(condition_of(node))) is not None
    if node.type == "raise_statement":
        return text_of(node).startswith("raise NotImplementedError")
    if node.type == "assignment":
        return field(node, "left").startswith("__") and field(node, "left").endswith("__")
    return node.type in ("function_definition", "method_declaration") and field(node, "name") in _FOR_DEBUGGING


def decides_nothing(node: Node) -> bool:
    """The condition of an `if` whose two branches are the same."""
    branch = node.parent
    if branch is None or branch.type != "if_statement" or node != condition_of(branch):
        return False
    first, second = (field(branch, name).removeprefix("else").lstrip(":") for name in ("consequence", "alternative"))
    return first.split() == second.split()


def _only_logs(node: Node) -> bool:
    """Or only words a message."""
    if node.type in ("if_statement", "elif_clause") and not node.child_by_field_name("initializer"):
        branches = [*node.children_by_field_name("consequence"), *node.children_by_field_name("alternative")]
        return bool(branches) and all(map(_only_logs, branches)) and not _acts(condition_of(node))
    if node.type in (*BLOCKS, "else_clause", "expression_statement", "await", "await_expression"):
        return bool(inner := operands(node)) and all(map(_only_logs, inner))
    return node.type in CALLS and bool(_LOGS.fullmatch(callee(node)) or _MESSAGE.fullmatch(callee(node)))


def _acts(condition: Node | None) -> bool:
    """A condition with a walrus gives later lines a value."""
    return ":=" in text_of(condition)


def is_tuning(number: Node) -> bool:
    """A time limit or a size that only speed depends on."""
    holder = number.parent
    while holder and holder.type in (*BINARY, "argument_list", "arguments", "expression_list", "literal_element"):
        holder = holder.parent
    names = [callee(holder), *(field(holder, key) for key in ("name", "left", "key"))] if holder else []
    return any(map(_TUNING.fullmatch, names))


def is_pointless(node: Node, operator: str) -> bool:
    """Whether swapping the operator of a binary node gives the same values here, or only a type error."""
    left, right = (bare(side) for side in (operands(node)[0], operands(node)[-1]))
    if _PLATFORM.search(text_of(node)):  # one machine cannot test both sides
        return True
    if operator in ("<", "<=", ">", ">="):
        return _is_clamp(node, {text_of(left), text_of(right)})
    if operator.rstrip("=") in ("+", "*", "%") and any(map(_is_sequence, (left, right))):
        return True
    return text_of(right) == {"+": "0", "-": "0", "*": "1", "/": "1", "<<": "0", ">>": "0"}.get(operator.rstrip("="))


def _is_sequence(node: Node) -> bool:
    return node.type in (*STRINGS, *_SEQUENCES) or (node.type in BINARY and any(map(_is_sequence, operands(node))))


def _is_clamp(comparison: Node, sides: set[str]) -> bool:
    """In `if x > top: x = top` and in `a if a < b else b`, equal values give one result either way."""
    branch = comparison.parent
    while branch is not None and branch.type == "parenthesized_expression":
        branch = branch.parent
    if branch is None or branch.type not in BRANCHES:
        return False
    if branch.type in ("conditional_expression", "ternary_expression"):
        return {text_of(bare(part)) for part in operands(branch) if bare(part) != comparison} == sides
    body = branch.child_by_field_name("consequence")
    if body is None or branch.child_by_field_name("alternative"):
        return False
    step, after = bare(body), branch.next_named_sibling
    if step.type == "return_statement" and after is not None and after.type == "return_statement":
        return {text_of(value) for returned in (step, after) for value in operands(returned)} == sides
    is_plain = step.type in ("assignment", "assignment_expression") or field(step, "operator") == "="
    return is_plain and {field(step, "left"), field(step, "right")} == sides
