"""A source file as its syntax tree."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property

from tree_sitter import Language, Node, Parser, Query, QueryCursor

from gate.repo.syntax import lines
from gate.repo.syntax.block import Block
from gate.repo.syntax.grammar import Grammar, ancestors, descendants, field
from gate.repo.syntax.source import Source, Span


class TreeSource(Source):
    def __init__(self, text: str, grammar: Grammar) -> None:
        super().__init__(text)
        self.grammar, self._data = grammar, text.encode()

    @cached_property
    def root(self) -> Node:
        parser = Parser(self.grammar.language)
        root = parser.parse(self._data).root_node
        if root.has_error and (respelt := bytearray(self.grammar.respell(self._data))) != self._data:
            root = parser.parse(respelt).root_node
            respelt[:] = self._data  # the nodes read their text from this buffer
        return root

    def respelt_lines(self) -> list[bytes]:
        """The parser saw these in an older syntax, so the tree may not show an edit of them."""
        pairs = zip(self._data.split(b"\n"), self.grammar.respell(self._data).split(b"\n"), strict=True)
        return [line.strip() for line, respelt in pairs if line != respelt]

    @cached_property
    def blocks(self) -> list[Block]:
        return list(self._blocks(self.root, ()))

    def _blocks(self, body: Node, scope: tuple[str, ...]) -> Iterator[Block]:
        for node in body.named_children:
            if statement := self.grammar.read_statement(node):
                yield Block(node, statement, scope, self.grammar)
                for inner in statement.bodies:
                    yield from self._blocks(inner, (*scope, *statement.names))

    def tests(self) -> Sequence[Span]:
        return [block.span for block in self.blocks if block.kind == "test"]

    def functions(self) -> Sequence[Span]:
        spans = []
        for node in (node for node in descendants(self.root) if node.type in self.grammar.functions):
            # A function without a name of its own goes by the variable or the key that it is assigned to.
            if name := field(node, "name") or (
                node.parent and (field(node.parent, "name") or field(node.parent, "key"))
            ):
                spans.append(Span(name, node.start_point.row + 1, node.start_point.row + 1, node.end_point.row + 1))
        return spans

    def signatures(self) -> Iterator[tuple[str, str]]:
        """Each function's name with its parameters and results. A constructor goes by its class too."""
        for node in (node for node in descendants(self.root) if node.type in self.grammar.functions):
            signature, name = "".join((field(node, "parameters") + field(node, "result")).split()), field(node, "name")
            owners = (field(parent, "name") for parent in ancestors(node) if name in ("__init__", "constructor", ""))
            yield from ((owner, signature) for owner in (name, next(filter(None, owners), "")) if owner)

    def inline_test_lines(self) -> set[int]:
        return {line for span in self.grammar.inline_tests(self.root) for line in span}

    def without_comments(self) -> str:
        return lines.without_comments(self.root, self._data)

    def continues(self, line: int) -> list[int]:
        starts = (node.start_point.row + 1 for node in self._statement_parts(line))
        return [start for start in dict.fromkeys(starts) if start < line]

    def statement_end(self, line: int) -> int:
        return max((node.end_point.row + 1 for node in self._statement_parts(line)), default=line)

    @cached_property
    def _lines(self) -> list[str]:
        return self.text.split("\n")

    def _statement_parts(self, line: int) -> Iterator[Node]:
        return lines.statement_parts(self.root, line, self._lines[line - 1], self.grammar.functions)

    def settings(self) -> Sequence[tuple[tuple[str, ...], str]]:
        return list(lines.settings(self.root))

    def runnable_text(self) -> str:
        kinds = (node.type for node in descendants(self.root))
        if self.grammar.needs_function and not any(kind in self.grammar.functions for kind in kinds):
            return ""
        data = bytearray(self._data)
        for node in QueryCursor(_query(self.grammar.language, self.grammar.idle)).captures(self.root).get("idle", ()):
            data[node.start_byte : node.end_byte] = re.sub(rb"[^\n]", b" ", data[node.start_byte : node.end_byte])
        return data.decode()


@cache
def _query(language: Language, text: str) -> Query:
    return Query(language, text)
