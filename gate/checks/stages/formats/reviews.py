"""Review files: which task and kind one belongs to, and what it concludes."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from gate.checks.stages.formats.priorities import counts_none_left, open_priorities
from gate.checks.stages.formats.status import open_feedback
from gate.markdown.blocks import Line
from gate.markdown.sections import Page, labelled
from gate.markdown.verdicts import ABSENT, REVIEW, UNKNOWN, Statement, common_verdict, read_verdict, statements

KINDS = {
    "code": r"code-review(?:er)?|cr(?:-review)?",
    "security": r"sec(?:urity)?(?:-(?:review(?:er)?|audit(?:or)?))?",
    "performance": r"perf(?:ormance)?(?:-(?:review(?:er)?|optimi[sz]er))?",
    "ux": r"ux(?:-expert)?(?:-review(?:er)?)?",
    "testing": r"test(?:ing)?-(?:review(?:er)?|runner)",
    "rubric": r"rubric-eval(?:uation)?",
}
_LABEL = r"(?:[\w -]{1,40}reviewer [—–] )?(?:overall |final |review )?(?:verdict|结论|最终结论|审查结论)"
_OVERALL = r"(?:\d+\W+)?(?:overall(?: assessment| result| verdict)?|final verdict|最终结论)"
_LATER_ROUND = re.compile(r"\((?:r|round ?)[2-9]\)|\(re-?review\)", re.IGNORECASE)
_NEGATIVE = re.compile(
    r"\b(?:not\b(?! a bug)|no\W*$|no[ -]go|never|fail|block|reject|must|unsafe|broken|hold|rework)|不通过|不能|未通过",
    re.I,
)
_OF_DESIGN = re.compile(r"pre-?impl|pre-handoff|(?:handoff|design)-review")
_BEFORE_WORK = re.compile(r"gate ?2\b|pre-?impl|pre-handoff|before (?:implementation|hand-?off)", re.IGNORECASE)
_HANDOFF_AS_SUBJECT = re.compile(r"§|\bdraft\b|\bdesign\b|^(?:artifact|target|reviewed): \S*handoff", re.IGNORECASE)
_AFTER_WORK = re.compile(r"gate ?[34]\b|post-?impl|implementation review", re.IGNORECASE)
_ROUND = r"(?:-(?:final|(?:post-?)?impl|rerun|rework|re-?review|recheck|(?:r|v|round-?|iter-?)\d{1,3}))*"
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
    changed: Sequence[str] = ()  # source that changed after it was committed
    undated: Sequence[str] = ()  # source that may have
    of_design: bool = False  # it is about the handoff, and says nothing of the work
    is_blank: bool = False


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


def _round(suffix: str) -> tuple[bool, int, bool]:
    return "final" in suffix, max(map(int, re.findall(r"\d+", suffix)), default=1), bool(re.search("-re|impl", suffix))


def read_review(page: Page, kind: str) -> Review:
    verdict = _verdict(page)
    if verdict.word == ABSENT and (tally := counts_none_left(page)):
        verdict = Statement("CONDITIONAL PASS", tally.number, tally.text)
    found = {line.number: line for line in (*open_priorities(page, verdict), *open_feedback([page.whole]))}
    review = Review(page.name, kind, verdict, sorted(found.values()))
    return review._replace(of_design=_is_of_design(page, kind), is_blank=not page.whole.entries())


def _is_of_design(page: Page, kind: str) -> bool:
    """The designer's folder holds the reviews of Gate 2, and may hold those of Gate 4."""
    texts = [line.text for line in page.lines]
    is_about_handoff = any(map(_BEFORE_WORK.search, texts)) or any(map(_HANDOFF_AS_SUBJECT.search, texts[:6]))
    in_folder = "/reviews/alex/" in page.name.lower() and is_about_handoff
    return bool(_OF_DESIGN.search(kind) or in_folder) and not any(map(_AFTER_WORK.search, texts[:6]))


def _verdict(page: Page) -> Statement:
    overall = [
        verdict for verdict in _stated(page, _OVERALL) if verdict.word != UNKNOWN or _NEGATIVE.match(verdict.text)
    ]
    verdicts = sorted({*_stated(page, _LABEL), *overall}, key=lambda verdict: verdict.line) or _results(page)
    if verdicts and _LATER_ROUND.search(verdicts[-1].text):
        return verdicts[-1]
    # Reviewers also write `Verdict:` under single findings, in words of their own, before they sum up.
    last = max((verdict.line for verdict in verdicts if not verdict.problem), default=0)
    verdicts = [
        verdict
        for verdict in verdicts
        if verdict.word != UNKNOWN or verdict.line > last or _NEGATIVE.search(verdict.text)
    ]
    if {verdict.word for verdict in verdicts if not verdict.problem} == {"FAIL"}:
        return next(verdict for verdict in verdicts if verdict.word == "FAIL")
    # One place may give the bare verdict and another its conditions.
    if conditional := next((verdict for verdict in verdicts if verdict.word == "CONDITIONAL PASS"), None):
        verdicts = [conditional if verdict.word == "PASS" else verdict for verdict in verdicts]
    return common_verdict(verdicts)


def _stated(page: Page, label: str) -> list[Statement]:
    # A conditional pass is expected to go on with its conditions, and a failure with its causes.
    loose = statements(page, label, REVIEW, strict=False)
    settled = {verdict.line: verdict for verdict in loose if verdict.word in ("CONDITIONAL PASS", "FAIL")}
    return [settled.get(verdict.line, verdict) for verdict in statements(page, label, REVIEW)]


def _results(page: Page) -> list[Statement]:
    """In prose `Result:` follows a single check, so it counts only as one of the page's main headings."""
    headings = (block.lines[0] for block in page.document.blocks if block.kind == "heading" and block.level <= 2)
    return [read_verdict(line, REVIEW) for line in labelled(map(Line.normalized, headings), "result|结果")]
