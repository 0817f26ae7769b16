"""Gate 4: reviews, feedback, what is still open, and a person's acceptance."""

import re
from collections.abc import Iterator

from gate.checks.stages.facts import StageFacts, as_severity, finding, question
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
            yield finding(code, facts.slug, message, "Finish it, then say so there.", document.name, line.number)
    if not handoff.front.flag("skip_knowledge_assessment"):
        yield from knowledge_findings(facts, facts.acceptance.knowledge or report.acceptance_knowledge, 4)
    yield from _decisions(handoff, report)
    what = count(len(facts.criteria) or len(handoff.rows), "acceptance criterion", "acceptance criteria")
    one = question("acceptance", f"a person must accept the work against its {what}", "", handoff.name)
    yield one._replace(detail="\n".join(facts.criteria))


def _required_reviews(facts: StageFacts, handoff: Handoff) -> Iterator[Finding]:
    touched = [*facts.work.changed_product, *handoff.files]
    is_rubric_only = facts.work.rubric is not None and not any(map(paths.language, touched))
    kinds = ["code", "security", "performance"] if is_code_task(facts, handoff) and not is_rubric_only else []
    kinds += ["ux"] if any(map(_is_interface, touched)) else []
    present = {review.kind for review in facts.acceptance.reviews}
    for kind in (kind for kind in kinds if kind not in present):
        fix = f"Save it as `.tad/evidence/reviews/YYYY-MM-DD-{kind}-review-{facts.slug}.md`, with `## Verdict: PASS`."
        yield finding(
            "review-missing",
            kind,
            f"this task has no {kind} review",
            fix,
            handoff.name,
            handoff.front.line("task_type"),
        )


def _is_interface(path: str) -> bool:
    return paths.ending(path) in _UI_ENDINGS and not path.endswith("feedback.html")


def _review_findings(review: Review) -> Iterator[Finding]:
    said, fix = review.verdict, "Address the review, and save a new one that ends in `## Verdict: PASS`."
    # Other files in a task's folder may be notes, and need no verdict.
    if said.word != "PASS" and (review.kind in KINDS or said.word != ABSENT):
        message = f"the {review.kind} review {said.flaw or f'concludes `{shorten(said.text, 80)}`'}"
        one = finding("review-not-passed", review.kind, message, fix, review.name, said.line)
        is_conditional = said.word == "CONDITIONAL PASS"
        yield (
            as_severity(one._replace(fix="See that its conditions are met before you accept."), "warning")
            if is_conditional
            else one
        )
    if review.changed and review.kind in KINDS:
        message = (
            f"the {review.kind} review is older than a change to {some([f'`{path}`' for path in review.changed], 3)}"
        )
        fix = "Have it reviewed again, or read that change before you accept."
        yield as_severity(finding("review-stale", review.kind, message, fix, review.name), "warning")
    for line in review.open_feedback:
        message = f"review feedback is open: {shorten(line.text, 160)}"
        yield finding(
            "feedback-open", review.kind, message, "Address it, and mark it Resolved.", review.name, line.number
        )


def _feedback(facts: StageFacts, handoff: Handoff, report: Report) -> Iterator[Finding]:
    lacking = [kind for kind in ("html", "json") if kind not in facts.acceptance.feedback]
    if not (handoff.feedback_line and lacking):
        return
    # The skip is the report's own word, but the person who accepts the work sees it first.
    if skip := next((line for line in report.lines if all(re.search(sign, line.text, re.I) for sign in _SKIP)), None):
        message, fix = f"feedback was skipped: {shorten(skip.text, 160)}", "Check that this is so before you accept."
        yield as_severity(finding("feedback-missing", facts.slug, message, fix, report.name, skip.number), "warning")
    else:
        message = (
            f"feedback is required, and the report cites no {' or '.join(map(str.upper, lacking))} of it that exists"
        )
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
        message, fix = (
            f"the work departs from the handoff: {shorten(line.text, 160)}",
            "Accept the departure, or ask for a fix.",
        )
        yield as_severity(finding("decision-departed", "decisions", message, fix, report.name, line.number), "warning")
