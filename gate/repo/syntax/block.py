"""One statement of a test file, with what is needed to pair it with another and to tell what it checks."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from textwrap import dedent
from typing import NamedTuple

from tree_sitter import Node

from gate.repo.syntax.grammar import Grammar, Statement, descendants, field, text_of
from gate.repo.syntax.source import Span

_STRINGS = ("string", "interpreted_string_literal", "raw_string_literal")
_LITERALS = (*_STRINGS, "integer", "float", "number", "int_literal", "float_literal")
_LISTS = ("list", "tuple", "array", "literal_value")
_CALLS = ("call", "call_expression", "new_expression")
_DETOURS = ("return_statement", "except_clause", "catch_clause", "continue_statement", "break_statement")
_ASSIGNMENTS = ("assignment", "augmented_assignment", "assignment_expression", "assignment_statement")
_BINDERS = (
    "parameters", "typed_parameter", "default_parameter", "as_pattern_target", "pattern_list", "for_statement",
    "variable_declarator", "formal_parameters", "required_parameter", "parameter_declaration", "var_spec", "assignment",
)  # fmt: skip
_MEANINGFUL_COMMENTS = ("go:", "+build", "-environment", "Output:", "@ts-expect-error")


class Assertion(NamedTuple):
    line: int
    last: int
    text: str
    tokens: tuple[str, ...]
    literals: frozenset[str]
    condition: tuple[str, ...]  # its tokens without the branch that reports the failure, if it has one


class Block:
    """A statement at the top of a file or directly in a group. A group's bodies are blocks of their own."""

    def __init__(self, node: Node, statement: Statement, scope: tuple[str, ...], grammar: Grammar) -> None:
        self.node, self._statement, self._grammar = node, statement, grammar
        self.kind, self.names = statement.kind, tuple(statement.names)
        self.name = self.names[0] if self.names else ""
        self.scope = scope  # the titles of the groups around it

    @cached_property
    def span(self) -> Span:
        title = self._statement.title or self.node
        return Span(self.name, self.node.start_point.row + 1, title.start_point.row + 1, self.node.end_point.row + 1)

    @property
    def text(self) -> str:
        return _shown(self.node)

    @cached_property
    def tokens(self) -> tuple[str, ...]:
        """Equal for two blocks that differ only in their title, layout, quotes, comments and TypeScript's types."""
        return tuple(_tokens(self.node, [*self._statement.bodies, *filter(None, [self._statement.title])]))

    @cached_property
    def _nodes(self) -> list[Node]:
        return list(descendants(self.node, skipped=self._statement.bodies))

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(text_of(node) for node in self._nodes if node.type.endswith("identifier"))

    @cached_property
    def calls(self) -> frozenset[tuple[str, tuple[str, ...]]]:
        """The name and the arguments of each call that is not itself an assertion."""
        calls = (node for node in self._nodes if node.type in _CALLS and not self._grammar.assertion(node))
        return frozenset(
            (
                (field(call, "function") or field(call, "constructor")).rpartition(".")[2],
                tuple(token for part in call.children_by_field_name("arguments") for token in _tokens(part, ())),
            )
            for call in calls
        )

    @cached_property
    def assertions(self) -> list[Assertion]:
        """Those that can fail."""
        found: list[Assertion] = []
        for shown in dict.fromkeys(filter(None, map(self._grammar.assertion, self._nodes))):
            if self._grammar.can_fail(shown):
                literals = (_literal(node) for node in descendants(shown) if node.type in _LITERALS)
                lines = shown.start_point.row + 1, shown.end_point.row + 1
                tokens, condition = (
                    tuple(_tokens(shown, skipped)) for skipped in ((), shown.children_by_field_name("consequence"))
                )
                found.append(Assertion(*lines, _shown(shown), tokens, frozenset(literals), condition))
        return found

    @property
    def table_rows(self) -> int:
        """How many items its lists hold, among which are the cases of a parametrised test."""
        return sum(node.named_child_count for node in self._nodes if node.type in _LISTS)

    @property
    def detours(self) -> int:
        """Ways in which the test can get past an assertion: returns and caught errors outside inner functions."""
        return sum(node.type in _DETOURS and self._depth(node) <= 1 for node in self._nodes)

    def _depth(self, node: Node) -> int:
        parent = node.parent
        if parent is None or node == self.node:
            return 0
        return self._depth(parent) + (parent.type in self._grammar.functions)

    @property
    def outlasts_itself(self) -> bool:
        """Whether it may change what other tests see, as by assigning to a module's attribute or by `.only`."""
        if self._grammar.affects_others(
            self.words, self.text if self.kind != "group" else self.text.partition("\n")[0]
        ):
            return True
        local = {text_of(node) for node in self._nodes if node.parent and node.parent.type in _BINDERS}
        declared = (node for node in self._nodes if node.type in ("short_var_declaration", "range_clause"))
        local.update(name.strip() for node in declared for name in field(node, "left").split(","))
        targets = (node.child_by_field_name("left") for node in self._nodes if node.type in _ASSIGNMENTS)
        roots = (
            next((text_of(part) for part in descendants(target) if part.type == "identifier"), "_")
            for target in targets
            if target
        )
        return not local.union(["_"]).issuperset(roots)

    @property
    def imports(self) -> Sequence[str]:
        """An import as one statement for each name."""
        return self._grammar.split_import(self.node) if self.kind == "import" else ()


def _shown(node: Node) -> str:
    return dedent(" " * node.start_point.column + text_of(node).expandtabs(1 if node.start_point.column else 4))


def _literal(node: Node) -> str:
    return text_of(node).replace("'", '"').replace('\\"', '"')


def _tokens(node: Node, skipped: Sequence[Node]) -> Iterator[str]:
    pending: list[Node | str] = [node]
    while pending:
        if isinstance(current := pending.pop(), str):
            yield current
        elif current in skipped or current.type == "type_annotation" or _is_remark(current):
            continue
        elif current.type in _STRINGS or not current.child_count:
            yield _literal(current)
        elif current.type == "parenthesized_expression":
            pending += reversed(current.named_children)
        else:
            # The tree's shape stands in for the brackets and the indentation that are left out.
            yield current.type
            pending += [
                "end",
                *(child for child in reversed(current.children) if child.type not in (",", ";", "(", ")")),
            ]


def _is_remark(node: Node) -> bool:
    if node.type == "comment":
        # Go's examples hold their expected output in the comments that end them.
        above = node.prev_named_sibling
        continues = above is not None and above.type == "comment" and not _is_remark(above)
        return not (continues or any(mark in text_of(node) for mark in _MEANINGFUL_COMMENTS))
    return node.type == "expression_statement" and [child.type for child in node.named_children] == ["string"]
