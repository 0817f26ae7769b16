"""Source code, read with tree-sitter. A further language is one module like go.py, and one entry in `_GRAMMARS`."""

from functools import lru_cache
from importlib import import_module

from gate.core import paths
from gate.core.text import decode
from gate.repo.syntax.source import Source
lazy from gate.repo.syntax.grammar import Grammar
lazy from gate.repo.syntax.plain import PlainSource
lazy from gate.repo.syntax.tree import TreeSource

# By a file's ending: the module, and its dialect.
_GRAMMARS = {
    "py": ("python", ""),
    "go": ("go", ""),
    "rs": ("rust", ""),
    **dict.fromkeys(("js", "jsx", "mjs", "cjs"), ("javascript", "")),
    **dict.fromkeys(("ts", "mts", "cts"), ("javascript", "typescript")),
    "tsx": ("javascript", "tsx"),
}


def has_grammar(path: str) -> bool:
    return paths.ending(path) in _GRAMMARS


def may_hold_comment(path: str, text: str) -> bool:
    """Whether a piece of the file's text has any mark that opens or closes a comment. It needs no parser."""
    marks = ("#",) if paths.ending(path) == "py" else ("//", "/*", "*/", *([] if has_grammar(path) else ["#", "--"]))
    return any(mark in text for mark in marks)


def source_text(content: bytes) -> str:
    return decode(content, "replace").replace("\r\n", "\n").replace("\r", "\n")


@lru_cache(maxsize=256)
def read_source(path: str, content: bytes) -> Source:
    text = source_text(content)
    if not has_grammar(path):
        return PlainSource(text, paths.language(path))
    return TreeSource(text, grammar_of(path))


def grammar_of(path: str) -> Grammar:
    module, dialect = _GRAMMARS[paths.ending(path)]
    grammar: Grammar = import_module(f"{__name__}.{module}").grammar(dialect)
    return grammar
