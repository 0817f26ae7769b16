"""Review files: which task and kind one belongs to, and what it concludes."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from gate.checks.stages.formats.status import open_feedback
from gate.markdown.blocks import Line
from gate.markdown.sections import Page
from gate.markdown.verdicts import REVIEW, Statement, common_verdict, statements

KINDS = {
    "code": r"code-review(?:er)?",
    "security": r"security(?:-(?:review(?:er)?|audit(?:or)?))?",
    "performance": r"perf(?:ormance)?(?:-(?:review(?:er)?|optimi[sz]er))?",
    "ux": r"ux(?:-expert)?(?:-review(?:er)?)?",
    "testing": r"test(?:ing)?-(?:review(?:er)?|runner)",
    "rubric": r"rubric-eval(?:uation)?",
}
_LABEL = r"(?:overall |final |review )?(?:verdict|结论|最终结论|审查结论)"
_ROUND = r"(?:-(?:final|impl|rerun|re-?review|recheck|(?:r|v|round-?|iter-?)\d{1,3}))*"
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
    # A conditional pass is expected to go on with its conditions.
    strict, loose = statements(page, _LABEL, REVIEW), statements(page, _LABEL, REVIEW, strict=False)
    conditionals = {verdict.line: verdict for verdict in loose if verdict.word == "CONDITIONAL PASS"}
    verdicts = [conditionals.get(verdict.line, verdict) for verdict in strict]
    # One place may give the bare verdict and another its conditions.
    if conditional := next((verdict for verdict in verdicts if verdict.word == "CONDITIONAL PASS"), None):
        verdicts = [conditional if verdict.word == "PASS" else verdict for verdict in verdicts]
    return Review(page.name, kind, common_verdict(verdicts), open_feedback([page.whole]))
