"""What a language tells the reader of syntax trees, and helpers for walking one."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from tree_sitter import Language, Node

# A `group` holds tests, as a class, a `describe` or a loop does. An `effect` does something when the file is loaded.
Kind = Literal["test", "group", "import", "function", "value", "effect"]


class Statement(NamedTuple):
    kind: Kind
    names: Sequence[str] = ()  # what it defines; for a test or a group, its title
    title: Node | None = None
    bodies: Sequence[Node] = ()  # of a group


class Grammar(NamedTuple):
    language: Language
    read_statement: Callable[[Node], Statement | None]  # None for what does nothing, such as a comment
    functions: Collection[str]  # types of node
    idle: str  # a query for what never runs
    needs_function: bool = False  # outside functions, nothing is measured
    inline_tests: Callable[[Node], Iterable[range]] = lambda _root: ()
    assertion: Callable[[Node], Node | None] = lambda _node: None  # if the node is one, the text that shows it
    can_fail: Callable[[Node], bool] = lambda _assertion: True
    affects_others: Callable[[frozenset[str], str], bool] = lambda _words, _text: False
    split_import: Callable[[Node], Sequence[str]] = lambda node: [text_of(node)]
    # Turns syntax that is newer than the parser into older syntax of the same length.
    respell: Callable[[bytes], bytes] = bytes


def text_of(node: Node | None) -> str:
    return node.text.decode() if node is not None and node.text else ""


def field(node: Node, name: str) -> str:
    return text_of(node.child_by_field_name(name))


def descendants(node: Node, skipped: Sequence[Node] = ()) -> Iterator[Node]:
    """The node and every named one below it, in the order of the text."""
    pending = [node]
    while pending:
        if (current := pending.pop()) not in skipped:
            yield current
            pending += reversed(current.named_children)


def outermost(node: Node, types: Collection[str]) -> Iterator[Node]:
    for child in node.named_children:
        yield from [child] if child.type in types else outermost(child, types)


def ancestors(node: Node) -> Iterator[Node]:
    while node.parent is not None:
        yield (node := node.parent)


def is_constant(nodes: Iterable[Node]) -> bool:
    return not any(part.type.endswith("identifier") for node in nodes for part in descendants(node))
