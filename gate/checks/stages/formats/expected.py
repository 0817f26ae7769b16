"""The grammar of a row's expected value. The whole cell must parse, or none of it counts."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from gate.markdown.phrases import normalize

MAX_CELL = 2_000
_SIGNS = str.maketrans({"≥": ">=", "≧": ">=", "⩾": ">=", "≤": "<=", "≦": "<=", "⩽": "<=", "“": '"', "”": '"', "–": "-"})
_NUMBER = r"\d{1,18}(?:\.\d{1,9})?"
_COUNT = re.compile(
    rf"(?:(?:returns?|outputs?|prints?|count|输出|计数|命中)\s*[:为]?\s*)?(?:(?P<op>[<>=]=|[<>=])?\s*(?P<low>{_NUMBER})(?P<plus>\+)?"
    rf"|(?P<first>{_NUMBER})\s*-\s*(?P<last>{_NUMBER}))\s*(?P<unit>match(?:es)?|lines?|files?|hits?|行|个|处)?",
    re.IGNORECASE,
)
_EXIT = re.compile(r"exit(?: ?code)?\s*[=:]?\s*(\d{1,3})", re.IGNORECASE)
_EMPTY = re.compile(
    r"(?:output is )?empty(?: output| diff| result)?|no (?:output|diff|match(?:es)?)"
    r"|无输出|输出为?空|空输出|无匹配|无差异",
    re.IGNORECASE,
)
_FOUND = re.compile(r"match(?:es)?(?: found)?|匹配到|有匹配", re.IGNORECASE)
_SUCCESS = re.compile(r"all pass|(?:all )?tests pass|(?:no|0) errors", re.IGNORECASE)
_EXISTS = re.compile(r"(?:file )?exists|present|(?:文件)?存在", re.IGNORECASE)
_QUOTED = r"""(?:`([^`]+)`|"([^"]+)"|'([^']+)')"""
_CONTAINS = re.compile(rf"(?:(?:output )?contains|(?:输出)?包含):?\s*{_QUOTED}", re.IGNORECASE)
_LITERAL = re.compile(
    rf"(?i:(?:outputs?|prints?|输出)\s*[:为]?\s*)?(?:{_QUOTED}|([A-Z][A-Z0-9_-]+(?: [A-Z0-9][A-Z0-9_-]*)?|ok))"
)
_SEPARATOR = re.compile(rf"{_QUOTED}|(?P<separator>[;,]| \+ | and |且)", re.IGNORECASE)
_COMMENT = re.compile(r"\(([^()]*)\)$")
_ERROR = re.compile(
    r"no such file|not (?:found|exist)|non-?zero|\b(?:exit|rc)\W*(?:code\W*)?[2-9]|不存在|非零|报错", re.IGNORECASE
)
_HEDGE = re.compile(r"\b(?:or|if)\b|或|→", re.IGNORECASE)

Kind = Literal["count", "exit", "empty", "success", "exists", "found", "contains", "literal"]
_SILENT_KINDS = ("count", "exit", "empty", "success")
_WORDS: dict[Kind, re.Pattern[str]] = {"found": _FOUND, "empty": _EMPTY, "exists": _EXISTS}


class Clause(NamedTuple):
    kind: Kind
    op: str = "="
    low: float = 0
    high: float = 0  # with the op `..`, the end of a range
    unit: bool = False
    text: str = ""

    def accepts(self, number: float) -> bool:
        low = self.low
        answers = {"=": number == low, ">=": number >= low, "<=": number <= low, ">": number > low, "<": number < low}
        return answers.get(self.op, low <= number <= self.high)


class Expected(NamedTuple):
    clauses: Sequence[Clause] = ()  # none when the cell does not parse
    hedged: bool = False  # its comment allows for another result
    names_error: bool = False  # it does not parse, and may be asking for the command to fail
    verbatim: str = ""  # the cell that does not parse, which may be the output itself

    @property
    def wants_nothing(self) -> bool:
        """Whether a command that prints nothing and exits with 0 would satisfy it."""
        allowed = (clause.kind in _SILENT_KINDS and clause.accepts(0) for clause in self.clauses)
        return bool(self.clauses) and all(allowed)


def parse_expected(cell: str) -> Expected:
    if len(cell) > MAX_CELL:
        return Expected()
    text = normalize(cell).translate(_SIGNS).replace("\\|", "|").strip()
    text = re.sub(rf"{_QUOTED}|\*\*", lambda found: "" if found[0] == "**" else found[0], text).rstrip(".。 ")
    text = text[1:-1] if _COMMENT.match(text) else text  # as in `(empty output)`
    comment = _COMMENT.search(text)
    text = text[: comment.start()] if comment else text
    parts = [whole] if (whole := _clause(text)) else list(map(_clause, _split(text)))
    clauses = [part for part in parts if part]
    # Two counts would be about two outputs, and a row has only one.
    if len({clause.kind for clause in clauses}) != len(parts):
        return Expected(names_error=_ERROR.search(text) is not None, verbatim=text.strip("` "))
    return Expected(clauses, bool(comment and _HEDGE.search(comment[1])))


def _split(text: str) -> list[str]:
    separators = [found.span() for found in _SEPARATOR.finditer(text) if found["separator"]]
    starts, ends = [0, *(end for _, end in separators)], [*(start for start, _ in separators), len(text)]
    return [text[start:end] for start, end in zip(starts, ends, strict=True)]


def _clause(text: str) -> Clause | None:
    text = text.strip()
    plain = " ".join(text.replace("`", "").split())
    if found := _COUNT.fullmatch(plain):
        return _count(found)
    if found := _EXIT.fullmatch(plain):
        return Clause("exit", low=int(found[1]))
    if _SUCCESS.fullmatch(plain):
        return Clause("success")
    for kind, pattern in _WORDS.items():
        if pattern.fullmatch(plain) and not plain.isupper():  # EXISTS and EMPTY are what the command echoes
            return Clause(kind)
    found = _CONTAINS.fullmatch(text) or _LITERAL.fullmatch(text)
    literal = next(filter(None, found.groups())).strip() if found else ""
    if found and literal and text not in ("TBD", "TODO"):
        return Clause("contains" if found.re is _CONTAINS else "literal", text=literal)
    return None


def _count(found: re.Match[str]) -> Clause | None:
    unit = bool(found["unit"])
    if found["first"]:
        return Clause("count", "..", float(found["first"]), float(found["last"]), unit)
    op = (found["op"] or "").replace("==", "=")
    if found["plus"] and op not in ("", ">="):
        return None
    return Clause("count", ">=" if found["plus"] else op or "=", float(found["low"]), unit=unit)
