"""A review's P0 findings, which must be fixed whatever its verdict says."""

import re
from collections.abc import Iterator

from gate.markdown.blocks import Line
from gate.markdown.phrases import means_none, strip_symbols
from gate.markdown.sections import Page, Section, labelled
from gate.markdown.verdicts import Statement

_TITLE = r"p0\b|(?:critical|blocking|blockers?|must[ -]fix)(?: issues?| findings?| problems?)?\s*(?:$|[(:—–/-])"
_NUMBERED = r"p0[-.]?\d+\b"
_FINDING = re.compile(rf"(?:\[ \] )?\W*(?:{_NUMBERED}|p0\]? ?[:—–\]-])\W*(.*)", re.IGNORECASE)
_COUNTED = re.compile(r"\bp0s? ?[=:] ?[1-9]|(?<![=:\w])[1-9]\d* ?(?:open )?p0\b", re.IGNORECASE)
_OPEN = re.compile(
    r"\bnot (?:yet )?(?:fixed|resolved|addressed)|unresolved|unfixed|still open|未修复|未解决", re.IGNORECASE
)
_CLOSED = re.compile(
    r"(?<!\bbe )(?<!\bonce )(?<!\bif )(?<!\buntil )(?<!\bget )(?<!partially )(?<!partly )"
    r"\b(?:fixed|resolved|addressed|withdrawn)\b(?!-| before| by the)"
    r"|^\[x\]|已修|已解决",
    re.IGNORECASE,
)
_NONE_IN_TITLE = re.compile(r"[(:—–-] ?(?:none|0)\b", re.IGNORECASE)
_NONE_LEFT = re.compile(
    r"p0(?: remaining)?: 0$"
    r"|(?:\w+: )?(?:p0=0|0 p0), (?:p1=0\b|0 p1|(?:p1=\d+|\d+ p1) \(all (?:fixed|resolved)\))",
    re.IGNORECASE,
)
_TALLY = r"(?:p[01]|critical|high)(?: remaining| open)?"


def open_priorities(page: Page, verdict: Statement) -> list[Line]:
    """Under a PASS, a finding is open if it says so. Under a conditional one, it is unless it says otherwise."""
    if verdict.word not in ("PASS", "CONDITIONAL PASS"):
        return []
    is_conditional = verdict.word != "PASS"
    found = [
        line for line, text in _findings(page) if _OPEN.search(text) or (is_conditional and not _CLOSED.search(text))
    ]
    is_counted = _COUNTED.search(verdict.text) and not re.search(r"(?i)fixes|→", verdict.text)
    return found or ([Line(verdict.line, verdict.text)] if is_counted and not _CLOSED.search(verdict.text) else [])


def _findings(page: Page) -> Iterator[tuple[Line, str]]:
    """Yield each finding's first line, with the text that may say what became of it."""
    own = page.sections(_NUMBERED)
    groups = page.sections(_TITLE)
    for section in own:
        above = (group.heading.text for group in groups if group.contains(section.heading.number))
        yield section.heading, " ".join([_text(section), *above])
    for section in groups:
        # Below "None", a reviewer lists what was checked.
        is_empty = _NONE_IN_TITLE.search(section.heading.text) or any(
            _is_none(line.text) for line in section.lines()[:1]
        )
        if not (is_empty or any(section.contains(inner.heading.number) for inner in own)):
            items = (Line(block.line, block.text) for block in section.blocks if block.kind == "item")
            prose = [line for line in section.lines()[:1] if not labelled([line], "verdict|overall")]
            listed = (line for line in list(items) or prose if not _is_none(line.text))
            yield from ((line, f"{line.text} {section.heading.text}") for line in listed)
    rows = [row for table in page.whole.tables() for row in table.rows]
    for line in page.whole.entries():
        stated = _FINDING.match(line.text) if not any(section.contains(line.number) for section in own) else None
        if stated and not _is_none(stated[1]):
            yield line, line.text
    for row in rows:
        if "P0" in row.texts and any(" " in text for text in row.texts) and "0" not in row.texts:
            yield row.joined, row.joined.text


def _text(section: Section) -> str:
    return " ".join(line.text for line in (section.heading, *section.lines()))


def _is_none(text: str) -> bool:
    return (
        means_none(text) or re.match(r"0\b|no p0|none\b|all .*: pass$", strip_symbols(text), re.IGNORECASE) is not None
    )


def counts_none_left(page: Page) -> Line | None:
    """Return a tally such as `P0 remaining: 0`, which may stand in for a verdict, if nothing grave is left."""
    is_clean = all(re.match(r"0\b", line.text) for line in labelled(page.lines, _TALLY))
    left = [line for line in page.lines if _NONE_LEFT.match(line.text)]
    return left[-1] if left and is_clean else None
