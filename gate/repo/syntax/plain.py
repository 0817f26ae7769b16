"""Rough answers for languages that have no grammar here. They point at lines; no test is paired or judged by them."""

import re
from collections.abc import Sequence
from functools import cached_property

from gate.repo.syntax.source import Source, Span

_TEST = (
    r"\b(?:def|func|fun|void|function|Task)[ \t]+(?:`([^`\n]+)`|(\w+))[ \t]*\("
    r"|\b(?:x?it|x?test|specify|Scenario)[ (] *(['\"])([^\n]{1,300}?)\3"
)
_FUNCTION = (
    r"\b(?:def|fun|func|function) +(?:self\.)?(\w+)"
    r"|^\s*(?:[\w<>\[\],.?*&:]+ ){0,6}(?!(?:if|for|foreach|while|switch|catch|return|with|using|lock)\b)"
    r"(\w+)\([^;]*\)[^;=()]{0,80}\{\s*$"
    r"|^\s*(?:public|private|protected|internal) [^=;(]{0,120}?\b(\w+)\([^;]*$"
)
_STRING = r"""\"{3}(?s:.*?)(?:\"{3}|\Z)|"(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?"""
_IMPORT = r"^[ \t]*+(?:(?:import|package|namespace|use|#\s*+(?:include|pragma))\s|using [\w.]++;).*"
_SLASHES = r"//[^\n]*+|(?<![\w\\\[^])/\*(?s:.*?)(?:\*/|\Z)"  # not the `/*` of a glob or a regular expression
_COMMENTS = {
    **dict.fromkeys(("python", "ruby", "elixir", "perl", "shell", "r"), r"#[^\n]*+"),
    **dict.fromkeys(("lua", "haskell", "sql"), r"--[^\n]*+"),
}
# A file without these only declares things, and coverage tools leave it out of their reports.
_RUNS = {
    "jvm": r"\b(?:class|record|enum|object|fun|def|defn|default|static|val)\b",
    "dotnet": r"(?i)\b(?:class|record|struct|module|let|var|await)\b|=>|\)\s*+\{|(?m:^\w++[.(])",
}
_LONGEST_LINE = 300
_LONGEST_CHAIN = 200
_BRACKET = r"(?P<list>[(\[]|(?:(?<=[=(,:\]])|(?<=[=(,:\]] ))\{)|(?P<body>\{)|[)\]}]"


class PlainSource(Source):
    def __init__(self, text: str, language: str | None) -> None:
        super().__init__(text)
        self._language, self._lines = language or "", text.split("\n")

    def tests(self) -> Sequence[Span]:
        return self._spans(_TEST)

    def functions(self) -> Sequence[Span]:
        return self._spans(_FUNCTION)

    def runnable_text(self) -> str:
        # Strings are matched too, so that a comment's mark inside one hides nothing.
        token = f"(?m)(?P<idle>{_IMPORT}|{_COMMENTS.get(self._language, _SLASHES)})|{_STRING}"
        code = re.sub(token, lambda found: "\n" * found[0].count("\n") if found["idle"] else found[0], self.text)
        return code if re.search(_RUNS.get(self._language, ""), code) else ""

    def without_comments(self) -> str:
        # A mark that follows code with no space may be an operator, as in `$#`.
        token = rf"(?P<comment>(?<!\S)(?:{_COMMENTS.get(self._language, _SLASHES)}))|{_STRING}"
        return re.sub(token, lambda found: "\n" * found[0].count("\n") if found["comment"] else found[0], self.text)

    def continues(self, line: int) -> list[int]:
        earlier: list[int] = []
        while line in self._continued and len(earlier) < _LONGEST_CHAIN:
            earlier.append(line := self._continued[line])
        return earlier

    @cached_property
    def _continued(self) -> dict[int, int]:
        """For a line inside brackets, the one that opened them; for one joined by an operator, the one before."""
        code = re.sub(_STRING, lambda found: "s" + "\n" * found[0].count("\n"), self.without_comments())
        continued: dict[int, int] = {}
        opened: list[int] = []  # 0 for a body, whose lines are statements
        previous, ends_open = 0, False
        for number, line in enumerate(map(str.strip, code.split("\n")), 1):
            if opened and opened[-1]:
                continued[number] = opened[-1]
            elif previous and (ends_open or line.startswith((".", "&.", "?", "->", "&&", "||", "+ "))):
                continued[number] = previous
            for bracket in re.finditer(_BRACKET, line):
                if bracket.lastgroup:
                    opened.append(number if bracket["list"] else 0)
                elif opened:
                    opened.pop()
            if line:
                previous, ends_open = number, line.endswith((",", "=", " +", "&&", " ||", ".", "\\"))
        return continued

    def package(self) -> str | None:
        # Scala may spread it over several clauses.
        clauses = re.findall(r"(?m)^[ \t]*+package[ \t]++(?!object\b)([\w.`]++)", self.without_comments())
        return ".".join(clauses).replace("`", "")

    def _spans(self, pattern: str) -> list[Span]:
        spans = []
        for number, line in enumerate(self._lines, 1):
            if len(line) < _LONGEST_LINE and (found := re.search(pattern, line)):
                spans.append(Span(found[found.lastindex or 0], self._start(number), number, self._end(number)))
        return spans

    def _start(self, line: int) -> int:
        while line > 1 and self._lines[line - 2].lstrip().startswith(("@", "#[", "[")):
            line -= 1
        return line

    def _end(self, first: int) -> int:
        """A body ends where the indentation returns, in every language as it is commonly formatted."""
        depth, last = _indent(self._lines[first - 1]), first
        for number in range(first + 1, len(self._lines) + 1):
            if (content := self._lines[number - 1].strip()) and not content.startswith("#"):
                if _indent(self._lines[number - 1]) <= depth and content[0] not in "){":
                    break
                last = number
        return last


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
