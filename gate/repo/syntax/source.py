"""What Gate knows about a source file, in any language."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_ONLY_PUNCTUATION = r"[\s{}()\[\];,]*+(?:(?:else|end|try|finally)[\s{:]*+)?$"


class Span(NamedTuple):
    name: str
    first: int  # with its decorators
    line: int  # of its name
    last: int


class Source(ABC):
    def __init__(self, text: str) -> None:
        self.text = text

    @abstractmethod
    def tests(self) -> Sequence[Span]: ...

    @abstractmethod
    def functions(self) -> Sequence[Span]:
        """An inner function comes after the one around it."""

    @abstractmethod
    def runnable_text(self) -> str:
        """The text with comments, imports and declarations blanked. Empty if nothing in the file runs."""

    @abstractmethod
    def without_comments(self) -> str:
        """The text with every line in its place."""

    @abstractmethod
    def continues(self, line: int) -> list[int]:
        """The earlier lines on which this line's expressions and its statement start, nearest first."""

    def statement_end(self, line: int) -> int:
        """The last line of the statement that starts on this one, if that is known."""
        return line

    def settings(self) -> Sequence[tuple[tuple[str, ...], str]]:
        """The strings of a config that is written as code, each with the keys that lead to it."""
        return ()

    def package(self) -> str | None:
        """The package that a JVM source file declares."""
        return None

    def code_lines(self) -> list[int]:
        """An estimate of the lines that can run, for files and lines that no coverage report settles."""
        is_idle = re.compile(_ONLY_PUNCTUATION).match
        return [number for number, line in enumerate(self.runnable_text().split("\n"), 1) if not is_idle(line)]

    def inline_test_lines(self) -> set[int]:
        """The lines of tests that stand in the same file as their code, as Rust's do."""
        return set()

    def test_texts(self) -> dict[str, list[str]]:
        """The lines of each test, with its decorators, by its name."""
        lines, texts = self.text.split("\n"), dict[str, list[str]]()
        for test in self.tests():
            texts.setdefault(test.name, []).extend(line.rstrip() for line in lines[test.first - 1 : test.last])
        return texts


def titles(name: str) -> Iterator[str]:
    """What a test's source may call it, longest first: runners add parents before a name and parameters after."""
    yield name
    yield re.split(r"[\[(/]", name, maxsplit=1)[0].rpartition("::")[2].strip()
    words = name.split(" ")
    yield from (" ".join(words[start:]) for start in range(1, min(len(words), 40)))
