"""Review files: which task and kind one belongs to, and what it concludes."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from gate.checks.stages.formats.priorities import open_priorities, unclosed_priorities
from gate.checks.stages.formats.status import open_feedback
from gate.markdown.blocks import Line
from gate.markdown.phrases import is_unfilled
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

KINDS = {
    "code": r"code-review(?:er)?|cr(?:-review)?",
    "security": r"sec(?:urity)?(?:-(?:review(?:er)?|audit(?:or)?))?",
    "performance": r"perf(?:ormance)?(?:-(?:review(?:er)?|optimi[sz]er))?",
    "ux": r"ux(?:-expert)?(?:-review(?:er)?)?",
    "testing": r"test(?:ing)?-(?:review(?:er)?|runner)",
    "rubric": r"rubric-eval(?:uation)?",
}
_LABEL = r"(?:[\w -]{1,40}reviewer [—–] )?(?:overall |final |review )?(?:verdict|结论|最终结论|审查结论)"
_OVERALL = r"(?:\d+\W+)?(?:overall(?: assessment| result|(?: \w+){0,4} verdict)?|final verdict|最终结论)"
_AFTER_FIXES = r"(?:round ?[2-9]|r[2-9]|post-fix|re-?review) verdict"
_SUMS_UP = re.compile(r"verdict|overall|summary|conclusion|recommendation|decision|结论|总结", re.IGNORECASE)
_LATER_ROUND = re.compile(r"\((?:r|round ?)[2-9]\)|\(re-?review\)", re.IGNORECASE)
_REFUSAL = re.compile(
    r"^\W*(?:FAIL|REJECT|BLOCK)(?:ED)?\b(?!\W+0)"
    r"|(?i:(?:not|n't|never)(?: \w+){0,2} (?:ship|merge|release))|不得|不通过"
)
OF_DESIGN = re.compile(r"pre-?impl|pre-handoff|(?:handoff|design)-review")
_BEFORE_WORK = re.compile(r"gate ?2\b|pre-?impl|pre-handoff|before (?:implementation|hand-?off)", re.IGNORECASE)
_HANDOFF_AS_SUBJECT = re.compile(
    r"§|\bdraft\b|\bdesign\b|\bhandoff-\d|^(?:artifact|target|reviewed): \S*handoff", re.IGNORECASE
)
_AFTER_WORK = re.compile(r"gate ?[34]\b|post-?impl|implementation review", re.IGNORECASE)
_ROUND = r"(?:-(?:final|(?:post-?|blake-)?impl|rerun|rework|re-?review|recheck|(?:r|v|round-?|iter-?)\d{1,3}))*"
_FLAT = re.compile(r"(\d{4})-?(\d\d)-?(\d\d)-(.*)")


class ReviewName(NamedTuple):
    kind: str  # a key of KINDS, or the file's own word for it
    date: str  # YYYYMMDD, when the name has one
    round: tuple[bool, int, bool]  # later rounds sort higher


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


def review_name(path: str, slug: str, other_slugs: Collection[str]) -> ReviewName | None:
    """Parse a path below `reviews/`. Return None if the file belongs to another task."""
    *folders, name = path.lower().replace("_", "-").removesuffix(".md").split("/")
    slug = slug.lower().replace("_", "-")
    flat = _FLAT.fullmatch(name)
    date, rest = ("".join(flat.groups()[:3]), flat[4]) if flat else ("", name)
    task = rf"(?:-{re.escape(slug)})" + ("?" if slug in folders else "")
    other = re.match(r"([a-z-]+?)-review(?:er)?-", rest)  # a kind that is never required may still fail
    spellings = [*KINDS.items(), *([(other[1], other[0][:-1])] if other else [])]
    for kind, spelling in spellings:
        if found := re.fullmatch(rf"(?:{spelling}){task}({_ROUND})", rest):
            # `login-v2` may be a second round of `login`, or a task of its own.
            is_other = slug not in folders and any(
                f"{slug}{found[1]}-".startswith(f"{longer}-") for longer in other_slugs if len(longer) > len(slug)
            )
            return None if is_other else ReviewName(kind, date, _round(found[1]))
    if slug in folders and (found := re.fullmatch(rf"(.+?)({_ROUND})", rest)):
        return ReviewName(found[1], date, _round(found[2]))
    return None


def kinds_named(page: Page) -> list[str]:
    """The kinds that a file's name or title mentions, and those of the agents that wrote it."""
    reviewers = " ".join(line.text for line in labelled(page.lines[:10], "reviewers?"))
    titles = (block.text for block in page.document.blocks[:1])
    text = re.sub(
        r"[\s_]",
        "-",
        " ".join([page.name.rpartition("/")[2], *titles, *re.findall(r"\w+-\w+[eo]r\b", reviewers)]).lower(),
    )
    return [kind for kind, spelling in KINDS.items() if re.search(rf"\b(?:{spelling})\b", text)]


def _round(suffix: str) -> tuple[bool, int, bool]:
    return "final" in suffix, max(map(int, re.findall(r"\d+", suffix)), default=1), bool(re.search("-re|impl", suffix))


def read_review(page: Page, kind: str) -> Review:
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
    if verdict.word == QUALIFIED and verdict.text.startswith("PASS"):
        return _REFUSAL.search(verdict.text) is not None
    return bool(verdict.problem and NEGATIVE.search(verdict.text))


def _is_of_design(page: Page, kind: str) -> bool:
    """The designer's folder holds the reviews of Gate 2, and may hold those of Gate 4."""
    texts = [line.text for line in page.lines]
    is_about_handoff = any(map(_BEFORE_WORK.search, texts)) or any(map(_HANDOFF_AS_SUBJECT.search, texts[:6]))
    in_folder = "/reviews/alex/" in page.name.lower() and is_about_handoff
    says_so = any(_BEFORE_WORK.search(line.text) for line in labelled(page.lines[:6], "reviewer|type|stage|phase"))
    return bool(OF_DESIGN.search(kind) or in_folder or says_so) and not any(map(_AFTER_WORK.search, texts[:6]))


def _verdict(page: Page) -> Statement:
    overall = [
        verdict for verdict in _stated(page, _OVERALL) if verdict.word != UNKNOWN or NEGATIVE.match(verdict.text)
    ]
    revised = _stated(page, _AFTER_FIXES)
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
