"""An estimate of which lines of a source file can run, for the files and lines that no report settles."""

import re
from typing import NamedTuple

HEADER_LINES = 10
_GENERATED = r"^[ \t]*+(?://|#|/?\*|--).{0,80}(?:@generated|<auto-?generated|generated\b.{0,200}\bdo not edit)"
_SUPPRESSIONS = ("pragma: no cover", "istanbul ignore", "c8 ignore", "v8 ignore", "LCOV_EXCL", "codeCoverageIgnore")
_ONE_LINE_STRING = r""""(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?"""
_SLASHES = r"//[^\n]*+|(?<![\w\\\[^])/\*(?s:.*?)(?:\*/|\Z)"  # not the `/*` of a glob or a regular expression
_HASH = r"#[^\n]*+"
_DOCSTRING = r"^[ \t]*+[rRuU]?(?P<quotes>\"{3}|'{3})(?s:.*?)(?:(?P=quotes)|\Z)"
_LONG_STRING = r"\"{3}(?s:.*?)(?:\"{3}|\Z)|'{3}(?s:.*?)(?:'{3}|\Z)|`[^`]*+`?"
_BRACES = r"[\s{}()\[\];,]*+(?:(?:else|end|try|finally)[\s{:]*+)?$"
_IMPORT = r"\s*+(?:import|package|namespace|use|#\s*+(?:include|pragma))\s|using [\w.]++;"


class Syntax(NamedTuple):
    comment: str = _SLASHES
    inert: str = f"{_BRACES}|{_IMPORT}"  # a line on which nothing runs
    runs: str = ""  # a file without this only declares things, and tools leave it out of their reports


_SYNTAX = {
    "python": Syntax(f"{_HASH}|{_DOCSTRING}", _BRACES),
    "javascript": Syntax(
        runs=r"(?m)^(?!(?:export )?(?:type|interface|declare)\s|import(?![\w(.])|export [*{]|[\s})\]>|&]|;?$"
        r"""|export default \w++;?$|["']use \w++["'];?$)"""
        r"|^[ \t]++(?:export )?(?:const|let|var|function|return|await|if)\b(?!\??:)|^[ \t]++\w++\.\w++\("
    ),
    "go": Syntax(runs=r"(?m)^func\b|\bfunc\(.{0,500}(?<!interface)(?<!struct)\{"),
    "rust": Syntax(runs=r"\bfn\b[^;{]{0,2000}+(?:\{|;[\w \t*+:-]{1,80}+\])"),
    "jvm": Syntax(runs=r"\b(?:class|record|enum|object|fun|def|defn|default|static|val)\b"),
    "dotnet": Syntax(runs=r"(?i)\b(?:class|record|struct|module|let|var|await)\b|=>|\)\s*+\{|(?m:^\w++[.(])"),
    **dict.fromkeys(("ruby", "elixir", "perl", "shell", "r"), Syntax(_HASH)),
    **dict.fromkeys(("lua", "haskell", "sql"), Syntax(r"--[^\n]*+")),
}


def split_lines(text: str) -> list[str]:
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def code_lines(text: str, language: str | None) -> list[int]:
    """Line numbers, without blanks, comments, imports and lone brackets; none for a file that only declares."""
    syntax = _SYNTAX.get(language or "", Syntax())
    # Strings are matched too, so that a comment's mark inside one hides nothing.
    token = re.compile(f"(?P<comment>{syntax.comment})|{_LONG_STRING}|{_ONE_LINE_STRING}", re.MULTILINE)
    code = token.sub(_blanked, "\n".join(split_lines(text)))
    if not re.search(syntax.runs, code):
        return []
    is_inert = re.compile(syntax.inert).match
    return [number for number, line in enumerate(code.split("\n"), 1) if not is_inert(line)]


def _blanked(token: re.Match[str]) -> str:
    return token[0] if token["comment"] is None else "\n" * token[0].count("\n")


def suppressing_lines(text: str) -> list[int]:
    """Lines that tell a coverage tool to look away."""
    marks = [mark for mark in _SUPPRESSIONS if mark in text]
    lines = split_lines(text) if marks else ()
    return [number for number, line in enumerate(lines, 1) if any(mark in line for mark in marks)]


def generator_of(text: str) -> str | None:
    """The tool that claims the file in a comment at its top: empty if it gives no name, None if there is no claim."""
    header = text[:4096].lower()
    for line in split_lines(header)[:HEADER_LINES] if "generated" in header else ():
        if re.match(_GENERATED, line):
            named = re.search(r"\bby (?:the |an? )?\W?([\w-]++)", line)
            return named[1] if named else ""
    return None
