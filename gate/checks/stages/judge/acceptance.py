"""Gate 4: reviews, feedback, what is still open, and a person's acceptance."""

import re
from collections.abc import Iterator

from gate.checks.stages.facts import StageFacts, finding, question, warning
from gate.checks.stages.formats.handoff import Handoff
from gate.checks.stages.formats.report import DATE, Report
from gate.checks.stages.formats.reviews import KINDS, Review
from gate.checks.stages.judge.rows import is_code_task
from gate.checks.stages.judge.work import knowledge_findings
from gate.core import paths
from gate.core.model import Finding
from gate.core.words import count, shorten, some
from gate.markdown.verdicts import ABSENT

_UI_ENDINGS = frozenset({"tsx", "jsx", "vue", "svelte", "astro", "css", "scss", "sass", "less", "html"})
_SKIP = (r"feedback|反馈", r"(?<!not )skip|跳过", r"\bby\W+\w|human|@\w|批准|用户", DATE)


def gate_4(facts: StageFacts, handoff: Handoff, report: Report) -> Iterator[Finding]:
    yield from _required_reviews(facts, handoff)
    for review in facts.acceptance.reviews:
        yield from _review_findings(review)
    yield from _feedback(facts, handoff, report)
    for code, what, document, lines in (
        ("criterion-unmet", "an acceptance criterion is not met", report, report.unmet),
        ("known-blocker", "the report lists a blocker", report, report.blockers),
        ("feedback-open", "review feedback is open", handoff, handoff.open_feedback),
    ):
        for line in lines:
            message = f"{what}: {shorten(line.text, 160)}"
            fix = "Finish it, then mark it as done in that document."
            yield finding(code, facts.slug, message, fix, document.name, line.number)
    if not handoff.front.flag("skip_knowledge_assessment"):
        yield from knowledge_findings(facts, facts.acceptance.knowledge or report.acceptance_knowledge, 4)
    yield from _decisions(handoff, report)
    what = count(len(facts.criteria) or len(handoff.rows), "acceptance criterion", "acceptance criteria")
    result = question("acceptance", f"a person must accept the work against its {what}", "", handoff.name)
    yield result._replace(detail="\n".join(facts.criteria))


def _required_reviews(facts: StageFacts, handoff: Handoff) -> Iterator[Finding]:
    touched = [*facts.work.changed, *handoff.files]
    is_rubric_only = facts.work.rubric is not None and not any(map(paths.language, touched))
    kinds = ["code", "security", "performance"] if is_code_task(facts, handoff) and not is_rubric_only else []
    kinds += ["ux"] if any(map(_is_ui_file, set(touched) - facts.work.tests_and_docs)) else []
    present = {review.kind for review in facts.acceptance.reviews}
    for kind in (kind for kind in kinds if kind not in present):
        fix = f"Save it as `.tad/evidence/reviews/YYYY-MM-DD-{kind}-review-{facts.slug}.md`, with `## Verdict: PASS`."
        message = f"this task has no {kind} review"
        yield finding("review-missing", kind, message, fix, handoff.name, handoff.front.line("task_type"))


def _is_ui_file(path: str) -> bool:
    return paths.ending(path) in _UI_ENDINGS and not path.endswith("feedback.html")


def _review_findings(review: Review) -> Iterator[Finding]:
    verdict, fix = review.verdict, "Address the review, and save a new one that ends in `## Verdict: PASS`."
    # Other files in a task's folder may be notes, and need no verdict.
    if verdict.word != "PASS" and (review.kind in KINDS or verdict.word != ABSENT):
        message = f"the {review.kind} review {verdict.problem or f'concludes `{shorten(verdict.text, 80)}`'}"
        result = finding("review-not-passed", review.kind, message, fix, review.name, verdict.line)
        if verdict.word == "CONDITIONAL PASS":
            result = result._replace(fix="Check that its conditions are met before you accept.", severity="warning")
        yield result
    if review.changed and review.kind in KINDS:
        changed = some([f"`{path}`" for path in review.changed], 3)
        message = f"the {review.kind} review is older than a change to {changed}"
        fix = "Have it reviewed again, or read that change before you accept."
        yield warning("review-stale", review.kind, message, fix, review.name)
    for line in review.open_feedback:
        message = f"review feedback is open: {shorten(line.text, 160)}"
        fix = "Address it, and mark it Resolved."
        yield finding("feedback-open", review.kind, message, fix, review.name, line.number)


def _feedback(facts: StageFacts, handoff: Handoff, report: Report) -> Iterator[Finding]:
    missing = [kind for kind in ("html", "json") if kind not in facts.acceptance.feedback]
    if not (handoff.feedback_line and missing):
        return
    # Only the report vouches for the skip, so it is shown to the person who accepts the work.
    skips = (line for line in report.lines if all(re.search(pattern, line.text, re.I) for pattern in _SKIP))
    if skip := next(skips, None):
        message, fix = f"feedback was skipped: {shorten(skip.text, 160)}", "Check that this is so before you accept."
        yield warning("feedback-missing", facts.slug, message, fix, report.name, skip.number)
    else:
        message = f"feedback is required, but the report cites no existing {' or '.join(map(str.upper, missing))} file"
        fix = "Cite the page and its exported JSON, or write `Feedback skipped by NAME on YYYY-MM-DD`."
        yield finding("feedback-missing", facts.slug, message, fix, handoff.name, handoff.feedback_line)


def _decisions(handoff: Handoff, report: Report) -> Iterator[Finding]:
    planned = {name.lower(): line.text.lower() for name, line in handoff.decisions.items()}
    changed = [
        line._replace(text=f"{name}: {line.text}")
        for name, line in report.decisions.items()
        if planned.get(name.lower(), line.text.lower()) != line.text.lower()
    ]
    for line in (*changed, *report.deviations):
        message = f"the work deviates from the handoff: {shorten(line.text, 160)}"
        fix = "Accept the deviation, or ask for a fix."
        yield warning("decision-departed", "decisions", message, fix, report.name, line.number)
