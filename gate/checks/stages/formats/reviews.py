"""Review files: which task and kind one belongs to, and what it concludes."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from gate.checks.stages.formats.names import KINDS, OF_DESIGN
from gate.checks.stages.formats.priorities import open_priorities, unclosed_priorities
from gate.checks.stages.formats.status import open_feedback
from gate.markdown.blocks import Line
from gate.markdown.phrases import is_unfilled, strip_symbols
from gate.markdown.sections import Page, labelled
from gate.markdown.verdicts import (
    ABSENT,
    CONFLICTING,
    NEGATIVE,
    QUALIFIED,
    REVIEW,
    UNKNOWN,
    Statement,
    common_verdict,
    read_verdict,
    statements,
)

_LABEL = r"(?:[\w -]{1,40}reviewer [—–] )?(?:overall |final |review )?(?:verdict|结论|最终结论|审查结论|总判定?)"
_OVERALL = r"(?:\d+\W+)?(?:overall(?: assessment| result|(?: \w+){0,4} verdict)?|final verdict|最终结论)"
_AFTER_FIXES = r"(?:round ?[2-9]|r[2-9]|post-fix|re-?review|incremental|recheck)[ _]verdict(?: ?\([^()]*\))?"
_SUMS_UP = re.compile(r"verdict|overall|summary|conclusion|recommendation|decision|结论|总结", re.IGNORECASE)
_LATER_ROUND = re.compile(r"\((?:r|round ?)[2-9]\)|\(re-?review\)", re.IGNORECASE)
_REFUSAL = re.compile(
    r"^\W*(?:FAIL|REJECT|BLOCK)(?:ED)?\b(?!\W+0)"
    r"|(?i:(?:not|n't|never)(?: \w+){0,2} (?:ship|merge|release))|不得|不通过"
)
_BEFORE_WORK = re.compile(r"gate ?2\b|pre-?impl|pre-handoff|before (?:implementation|hand-?off)", re.IGNORECASE)
_HANDOFF_AS_SUBJECT = re.compile(
    r"§|\bdraft\b|\bdesign\b|\bhandoff-\d|^(?:artifact|target|reviewed): \S*handoff", re.IGNORECASE
)
_AFTER_WORK = re.compile(r"gate ?[34]\b|post-?impl|implementation review", re.IGNORECASE)


class Review(NamedTuple):
    name: str
    kind: str
    verdict: Statement
    open_feedback: Sequence[Line] = ()
    unclosed: Sequence[Line] = ()  # P0 findings of which it says neither that they are open nor that they are fixed
    changed: Sequence[str] = ()  # source that changed after it was committed
    undated: Sequence[str] = ()  # source that may have
    of_design: bool = False  # it is about the handoff, and says nothing of the work
    is_blank: bool = False
    is_guess: bool = False  # its name or place does not say which kind or whose it is
    may_fail: bool = False  # its verdict is unclear, and some of its words speak against the work


def kinds_named(page: Page) -> list[str]:
    """The kinds that a file's name or title mentions, and those of the agents that wrote it."""
    if (lens := _header(page).get("lens")) and lens.text in KINDS:
        return [lens.text]
    reviewers = " ".join(line.text for line in labelled(page.lines[:10], "reviewers?"))
    titles = (block.text for block in page.document.blocks[:1])
    text = re.sub(
        r"[\s_]",
        "-",
        " ".join([page.name.rpartition("/")[2], *titles, *re.findall(r"\w+-\w+[eo]r\b", reviewers)]).lower(),
    )
    text = re.sub(r"safety(?=-review|\.md)", "security", text)
    return [kind for kind, spelling in KINDS.items() if re.search(rf"\b(?:{spelling})\b", text)]


def _header(page: Page) -> dict[str, Line]:
    """Return the front matter that starts a review of TAD 4."""
    front = [line for line in page.lines if line.number <= page.document.front_matter.count("\n") + 2]
    keys = ("verdict", "p0_count", "lens") if page.document.front_matter else ()
    return {key: line for key in keys for line in labelled(front, key)}


def _ends_with_header(page: Page) -> bool:
    """A verdict that comes first outlives a cut that loses the review itself."""
    text = "\n".join(line.strip() for line in page.document.source)
    return re.fullmatch(r"(?i)---\n(?=(?:.*\n)*?verdict:)(?:\w+:.*\n?)*+(?:---\n?)?(?:#.*|\n)*+", text) is not None


def read_review(page: Page, kind: str) -> Review:
    review, header = _read_body(page, kind), _header(page)
    if _ends_with_header(page):
        return review._replace(verdict=review.verdict._replace(word=ABSENT, text=""), is_blank=True)
    if not {"verdict", "p0_count"} <= header.keys():
        return review
    # The header decides: a later round keeps the findings that it closes, and an open P1 is carried.
    verdict, count = read_verdict(header["verdict"], REVIEW), header["p0_count"]
    if verdict.problem or (verdict.word != "FAIL" and review.verdict.word == CONFLICTING and review.may_fail):
        return review
    if verdict.word == "PASS" and (review.verdict.word != "PASS" or review.open_feedback):
        verdict = verdict._replace(word=CONFLICTING, text="its header says PASS, and its text may not")
    is_clear = verdict.word == "FAIL" or count.text == "0"
    left = [] if is_clear else [count._replace(text=f"p0_count: {count.text}")]
    return review._replace(verdict=verdict, open_feedback=left, unclosed=(), may_fail=False)


def _read_body(page: Page, kind: str) -> Review:
    verdict = _verdict(page)
    found = {line.number: line for line in (*open_priorities(page), *open_feedback([page.whole]))}
    # Other files in a task's folder may be notes, and need no verdict.
    unclosed = unclosed_priorities(page, verdict) if kind in KINDS or verdict.word != ABSENT else []
    return Review(
        page.name,
        kind,
        verdict,
        sorted(found.values()),
        sorted({line.number: line for line in unclosed if line.number not in found}.values()),
        of_design=_is_of_design(page, kind),
        is_blank=all(is_unfilled(entry.text) for entry in page.whole.entries()),
        may_fail=_may_fail(page, verdict),
    )


def _may_fail(page: Page, verdict: Statement) -> bool:
    if verdict.word == ABSENT:
        return any(_REFUSAL.search(line.text) for line in page.lines)
    # A file may keep an earlier round's verdict above the one that sums it up.
    last = max([*_stated(page, _LABEL), *_stated(page, _OVERALL)], key=lambda stated: stated.line, default=verdict)
    if verdict.word == CONFLICTING and last.word == "PASS" and last in _stated(page, _OVERALL):
        return False
    if verdict.word == QUALIFIED and strip_symbols(verdict.text).startswith("PASS"):
        return _REFUSAL.search(verdict.text) is not None
    return bool(verdict.problem and NEGATIVE.search(verdict.text))


def _is_of_design(page: Page, kind: str) -> bool:
    """The designer's folder holds the reviews of Gate 2, and may hold those of Gate 4."""
    texts = [line.text for line in page.lines]
    title = " ".join([page.name.rpartition("/")[2], *(block.text for block in page.whole.of_kind("heading")[:1])])
    if re.search(r"(?i)gate[ -]?2\b", title) and not _AFTER_WORK.search(title):
        return True
    is_about_handoff = any(map(_BEFORE_WORK.search, texts)) or any(map(_HANDOFF_AS_SUBJECT.search, texts[:6]))
    in_folder = "/reviews/alex/" in page.name.lower() and is_about_handoff
    says_so = any(_BEFORE_WORK.search(line.text) for line in labelled(page.lines[:6], "reviewer|type|stage|phase"))
    return bool(OF_DESIGN.search(kind) or in_folder or says_so) and not any(map(_AFTER_WORK.search, texts[:6]))


def _verdict(page: Page) -> Statement:
    overall = [
        verdict for verdict in _stated(page, _OVERALL) if verdict.word != UNKNOWN or NEGATIVE.match(verdict.text)
    ]
    revised = _stated(page, _AFTER_FIXES)
    revised = revised or [
        read_verdict(line, REVIEW) for line in labelled(page.whole.entries(), _AFTER_FIXES) if line.text
    ]
    stated = _stated(page, _LABEL)
    level = 3 if all(verdict.problem for verdict in (*stated, *overall)) else 2
    stated = [verdict for verdict in stated if not _is_of_one_finding(page, verdict, level)]
    verdicts = sorted({*stated, *overall, *revised}, key=lambda verdict: verdict.line) or _results(page)
    if verdicts and (verdicts[-1] in revised or _LATER_ROUND.search(verdicts[-1].text)):
        return verdicts[-1]
    # Words of the reviewer's own may lead up to a clear verdict.
    last = max((verdict.line for verdict in verdicts if not verdict.problem), default=0)
    verdicts = [
        verdict
        for verdict in verdicts
        if verdict.word != UNKNOWN or verdict.line > last or NEGATIVE.search(verdict.text)
    ]
    if {verdict.word for verdict in verdicts if not verdict.problem} == {"FAIL"}:
        return next(verdict for verdict in verdicts if verdict.word == "FAIL")
    # One place may give the bare verdict and another its conditions.
    if conditional := next((verdict for verdict in verdicts if verdict.word == "CONDITIONAL PASS"), None):
        verdicts = [conditional if verdict.word == "PASS" else verdict for verdict in verdicts]
    return common_verdict(verdicts)


def _is_of_one_finding(page: Page, verdict: Statement, level: int) -> bool:
    """Reviewers also write `Verdict:` under single findings, in words of their own."""
    above = [block for block in page.document.blocks if block.kind == "heading" and block.line <= verdict.line][-1:]
    is_aside = any(block.level >= level and not _SUMS_UP.search(block.text) for block in above)
    return is_aside and verdict.word == UNKNOWN and not _REFUSAL.search(verdict.text)


def _stated(page: Page, label: str) -> list[Statement]:
    # A conditional pass is expected to go on with its conditions, and a failure with its causes.
    loose = statements(page, label, REVIEW, strict=False)
    settled = {verdict.line: verdict for verdict in loose if verdict.word in ("CONDITIONAL PASS", "FAIL")}
    return [settled.get(verdict.line, verdict) for verdict in statements(page, label, REVIEW)]


def _results(page: Page) -> list[Statement]:
    """In prose `Result:` follows a single check, so it counts only as a main heading or in the verdict's section."""
    headings = (block.lines[0] for block in page.document.blocks if block.kind == "heading" and block.level <= 2)
    lines = [*map(Line.normalized, headings), *(line for section in page.sections(_LABEL) for line in section.lines())]
    return [read_verdict(line, REVIEW) for line in labelled(lines, "result|结果")]
