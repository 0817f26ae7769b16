"""Walks the changed lines of a syntax tree and proposes edits."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from tree_sitter import Node

from gate.core import paths
from gate.core.words import one_line, shorten
from gate.repo.syntax import grammar_of
from gate.repo.syntax.grammar import ancestors, descendants, field, text_of
from gate.repo.syntax.mutations import dismissed
from gate.repo.syntax.mutations.dismissed import bare, callee, decides_nothing, operands
from gate.repo.syntax.mutations.hosts import host_of
from gate.repo.syntax.mutations.rules import BINARY, BOOLEANS, BRANCHES, CALLS, NUMBERS, RULES, SWAPS, UPDATES
from gate.repo.syntax.mutations.site import KINDS, Site
from gate.repo.syntax.mutations.unread import OtherFiles, unread
from gate.repo.syntax.tree import TreeSource

PER_LINE = 2
_EMPTY = ("None", "undefined", "null", "NotImplemented", "void 0", *BOOLEANS)
_ASSIGNMENTS = ("assignment", "assignment_expression", "assignment_statement")
_MEMBERS = ("attribute", "subscript", "member_expression", "subscript_expression", "selector_expression")


class _Edit(NamedTuple):
    kind: str
    node: Node  # what changes its value
    replaced: Node
    text: str
    summary: str = ""


def _quoted(node: Node) -> str:
    return f"`{shorten(one_line(text_of(node)), 60)}`"


class Finder:
    def __init__(self, path: str, content: bytes, lines: Iterable[int]) -> None:
        """The content must be UTF-8."""
        self.content, self.lines, self.language = content, sorted(lines), paths.language(path) or ""
        self.rules, self.is_typed = RULES[self.language], "ts" in paths.ending(path)
        self.source = TreeSource(content.decode(), grammar_of(path))

    def has_errors(self) -> bool:
        """Whether the grammar could not read some of the lines."""
        root = self.source.root
        return root.has_error and any(node.is_error and self._is_changed(node) for node in descendants(root))

    def _is_changed(self, node: Node) -> bool:
        at = bisect_left(self.lines, node.start_point.row + 1)
        return at < len(self.lines) and self.lines[at] <= node.end_point.row + 1

    def sites(self, other_files: OtherFiles = lambda _: ()) -> list[Site]:
        """At most two for a line, the most telling first."""
        nodes = self._nodes(unread(self.source.root, self.source.grammar.functions, set(self.lines), other_files))
        texts = self.source.text.split("\n")
        wanted = {line for line in self.lines if line <= len(texts) and not dismissed.is_opted_out(texts[line - 1])}
        found = [self._site(edit) for node in nodes for edit in self._edits(node)]
        found = sorted((site for site in found if site.line in wanted), key=lambda s: (s.line, KINDS.index(s.kind)))
        chosen = []
        for _, same_line in groupby(found, lambda site: site.line):
            # Two kinds of edit tell more than two edits of one kind.
            kinds = groupby(same_line, lambda site: site.kind)
            ranked = sorted((pair for _, alike in kinds for pair in enumerate(alike)), key=lambda pair: pair[0])
            chosen += [site for _, site in ranked[:PER_LINE]]
        return chosen

    def _nodes(self, idle: set[Node]) -> Iterator[Node]:
        pending = [self.source.root]
        while pending:
            node = pending.pop()
            if self._is_changed(node) and node not in idle and not dismissed.is_dismissed(node, self.rules):
                yield node
                pending += reversed(node.named_children)

    def _site(self, edit: _Edit) -> Site:
        old = edit.replaced
        summary = edit.summary or f"{_quoted(old)} became `{edit.text}`"
        if edit.node != old:
            summary += f" in {_quoted(edit.node)}"
        host = host_of(edit.node, self.language, self.content)
        line = old.start_point.row + 1
        return Site(line, self._function(old), edit.kind, summary, old.start_byte, old.end_byte, edit.text, host)

    def _function(self, node: Node) -> str:
        names = []
        for outer in ancestors(node):
            if outer.type in self.source.grammar.functions or outer.type.startswith("class_de"):
                names.append(field(outer, "name") or (field(outer.parent, "name") if outer.parent else ""))
                names += re.findall(r"(\w+)(?:\[.*\])?\)$", field(outer, "receiver"))
        return ".".join(filter(None, reversed(names)))

    def _edits(self, node: Node) -> Iterator[_Edit]:
        if node.has_error:
            return
        if node.type in (*BINARY, *UPDATES, "assignment_statement", "inc_statement", "dec_statement"):
            yield from self._swaps(node)
        if node.type in BRANCHES and (condition := dismissed.condition_of(node)) and not decides_nothing(condition):
            yield from self._negation(bare(condition))
        if node.type in (*NUMBERS, "true", "false"):
            yield from self._constant(node)
        if node.type == "return_statement" and operands(node):
            yield from self._returned(operands(node)[0])
        if node.type in self.rules.statements and self._is_removable(node):
            text = self.rules.removal.format(text_of(node))
            yield _Edit("removal", node, node, text, f"{_quoted(node)} was removed")

    def _operators(self, node: Node) -> Iterator[tuple[Node, str, str]]:
        for token in (child for child in node.children if not child.is_named and child.type in SWAPS):
            # JavaScript has `in`, and no `not in`.
            if token.type != "in" or self.language == "python":
                yield token, *SWAPS[token.type]

    def _swaps(self, node: Node) -> Iterator[_Edit]:
        for token, kind, text in self._operators(node):
            if not dismissed.is_pointless(node, token.type):
                # `a-+b` must not become `a++b`.
                is_tight = self.content[token.end_byte : token.end_byte + 1] in (b"+", b"-", b"*", b"/")
                yield _Edit(kind, node, token, text + " " * is_tight, f"`{token.type}` became `{text}`")

    def _negation(self, condition: Node) -> Iterator[_Edit]:
        kinds = [kind for _, kind, _ in self._operators(condition)] if condition.type in BINARY else []
        if kinds != ["comparison"] and condition.type not in ("true", "false"):  # those have this edit already
            text = self.rules.negation.format(text_of(condition))
            yield _Edit("negation", condition, condition, text, f"the condition {_quoted(condition)} was negated")

    def _constant(self, node: Node) -> Iterator[_Edit]:
        text, parent = text_of(node), node.parent
        if parent is None or parent.type == "while_statement" or node == parent.child_by_field_name("key"):
            return
        if text in BOOLEANS:
            yield _Edit("constant", node, node, BOOLEANS[text])
        elif parent.type != "method_definition" and not dismissed.is_tuning(node):
            number = re.fullmatch(r"(0|[1-9][\d_]{0,14})(\.\d+)?", text)
            if number:
                yield _Edit("constant", node, node, f"{int(number[1].replace('_', '')) + 1}{number[2] or ''}")

    def _returned(self, value: Node) -> Iterator[_Edit]:
        if self.rules.nothing:
            if text_of(value) not in _EMPTY and bare(value).type not in NUMBERS and "yield" not in text_of(value):
                summary = f"the returned {_quoted(value)} became `{self.rules.nothing}`"
                yield _Edit("return", value, value, self.rules.nothing + " as any" * self.is_typed, summary)
            return
        last = (operands(value) or [value])[-1]
        if text_of(last) == "err" or callee(last) in ("fmt.Errorf", "errors.New"):
            text = f"func(error) error {{ return nil }}({text_of(last)})"  # it keeps what it names in use
            yield _Edit("return", last, last, text, f"the returned {_quoted(last)} became `nil`")

    def _is_removable(self, statement: Node) -> bool:
        """Only what acts on something that outlives it: without a plain assignment, code would merely crash."""
        inner, parent = bare(statement), statement.parent
        if parent is None or parent.type in ("module", "program", "for_clause", "for_statement"):
            return False
        if statement == parent.child_by_field_name("initializer"):
            return False
        if inner.type in _ASSIGNMENTS:
            target = inner.child_by_field_name("left")
            is_member = target is not None and bare(target).type in (*_MEMBERS, "index_expression")
            return bool(field(inner, "right")) and (is_member or self.language == "go")
        if inner.type in ("inc_statement", "dec_statement"):
            return True
        if inner.type in CALLS:
            return callee(inner) not in ("super", "panic")
        acts = ("await", "await_expression", "raise_statement", "throw_statement", "delete_statement")
        return inner.type in (*UPDATES, *acts)
