"""A review's P0 findings, which must be fixed whatever its verdict says."""

import re
from collections.abc import Iterator, Sequence

from gate.markdown.blocks import Line
from gate.markdown.phrases import means_none, strip_symbols
from gate.markdown.sections import Page, Section, labelled
from gate.markdown.verdicts import Statement

_TITLE = r"p0\b|(?:critical|blocking|blockers?|must[ -]fix)(?: issues?| findings?| problems?)?\s*(?:$|[(:—–/-])"
_NUMBERED = r"p0[-.]?\d+\b"
_FINDING = re.compile(rf"(?:\[ \] )?\W*(?:{_NUMBERED}|p0\]? ?[:—–\]-])\W*(.*)", re.IGNORECASE)
_COUNTED = re.compile(r"\bp0s? ?[=:] ?[1-9]|(?<![=:\w-])[1-9]\d* ?(?:open )?p0\b", re.IGNORECASE)
_OPEN = re.compile(
    r"\bnot (?:yet )?(?:fixed|resolved|addressed)|unresolved|unfixed|still open|未修复|未解决", re.IGNORECASE
)
_CLOSED = re.compile(
    r"(?<!\bbe )(?<!\bonce )(?<!\bif )(?<!\buntil )(?<!\bget )(?<!partially )(?<!partly )"
    r"\b(?:fixed|resolved|addressed|withdrawn|(?<!not a )false positive)\b(?!-| before| by the)"
    r"|\bfix(?:es)? applied|\b(?:fix|resolution): [a-z]{2,}(?<!e)ed\b|^\[x\]|已修|已解决",
    re.IGNORECASE,
)
_ALL_CLOSED = re.compile(
    r"\(no p0\)|\bp0 ?[=:] ?0\b|(?<![\w=:-])0 p0\b|\ball (?:\d+ )?p0s? (?:fixed|resolved)\W*$", re.IGNORECASE
)
_CLOSED_BY_NUMBER = re.compile(rf"\W*({_NUMBERED})\W+(?:fixed|resolved|closed)\b", re.IGNORECASE)
_NONE_IN_TITLE = re.compile(r"[(:—–-] ?(?:none|0)\b", re.IGNORECASE)


def open_priorities(page: Page) -> list[Line]:
    """Return the findings that are said to be open."""
    return [line for line, text in _findings(page) if _OPEN.search(text)]


def unclosed_priorities(page: Page, verdict: Statement) -> list[Line]:
    """Return the findings that are not said to be fixed. A plain PASS closes all but those that it counts."""
    if verdict.word == "FAIL":
        return []
    is_conditional = verdict.word != "PASS" and not _ALL_CLOSED.search(verdict.text)
    # A later round may close a finding by its number, as in `P0-1 RESOLVED`.
    closed = {named[1].lower() for line in page.lines if (named := _CLOSED_BY_NUMBER.match(line.text))}
    listed = _findings(page) if is_conditional else ()
    found = [line for line, text in listed if not (_CLOSED.search(text) or _number(line) in closed)]
    is_counted = _COUNTED.search(verdict.text) and not re.search(r"(?i)fixes|→", verdict.text)
    said = [verdict.text, *(entry.text for entry in page.whole.entries() if entry.number == verdict.line)]
    return found or ([Line(verdict.line, verdict.text)] if is_counted and not any(map(_CLOSED.search, said)) else [])


def _findings(page: Page) -> Iterator[tuple[Line, str]]:
    """Yield each finding's first line, with the text that may say what became of it."""
    own = page.sections(_NUMBERED)
    groups = page.sections(_TITLE)
    for section in (section for section in own if "(none" not in section.heading.text.lower()):
        text = " ".join(line.text for line in (section.heading, *section.lines()))
        yield section.heading, f"{text} {_headings_over(section.heading, groups)}"
    for section in groups:
        first = section.lines()[:1]  # below "None", a reviewer lists what was checked
        is_empty = _NONE_IN_TITLE.search(section.heading.text) or any(_is_none(line.text) for line in first)
        if not (is_empty or any(section.contains(inner.heading.number) for inner in own)):
            items = (Line(block.line, block.text) for block in section.blocks if block.kind == "item")
            prose = [line for line in first if not labelled([line], "verdict|overall")]
            listed = (line for line in list(items) or prose if not _is_none(line.text))
            yield from ((line, f"{line.text} {section.heading.text}") for line in listed)
    rows = [(table, row) for table in page.whole.tables() for row in table.rows]
    # A cell such as `Added a guard` under `Fix` tells what was done, where `Add a guard` asks for it.
    fixes = {row.line: f"fix: {row.text(table.column('fix|resolution|action'))}" for table, row in rows}
    others = (line for line in page.whole.entries() if not any(section.contains(line.number) for section in own))
    found = [line for line in others if (stated := _FINDING.match(line.text)) and not _is_none(stated[1])]
    found += [row.joined for _, row in rows if "P0" in row.texts and "0" not in row.texts and " " in "".join(row.texts)]
    yield from ((line, f"{line.text} {fixes.get(line.number, '')} {_headings_over(line, groups)}") for line in found)


def _number(line: Line) -> str:
    return "".join(re.findall(rf"^\W*({_NUMBERED})", line.text.lower()))


def _headings_over(line: Line, groups: Sequence[Section]) -> str:
    return " ".join(group.heading.text for group in groups if group.contains(line.number))


def _is_none(text: str) -> bool:
    return means_none(text) or bool(re.match(r"(?i)(?:p0 ?[:=] ?)?0\b|no p0|none\b|all .*: pass$", strip_symbols(text)))


def claims_fixed(lines: Sequence[Line]) -> bool:
    """Return whether a report says that P0 findings were fixed, and does not say that one is left."""
    about = [line.text for line in lines if re.search(r"\bP0", line.text)]
    fixed = (text for text in about if _CLOSED.search(text) or re.search(r"P0-\d+ fix\b|(?:after|post) P0 fixes", text))
    return any(fixed) and not any(map(_OPEN.search, about))
