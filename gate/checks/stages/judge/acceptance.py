"""Gate 4: reviews, feedback, what is still open, and a person's acceptance."""

import re
from collections.abc import Iterator, Sequence

from gate.checks.evidence.citations import some_paths
from gate.checks.evidence.dating import undated_finding
from gate.checks.stages.facts import StageFacts, finding, question, warning
from gate.checks.stages.formats.handoff import Handoff
from gate.checks.stages.formats.names import KINDS
from gate.checks.stages.formats.priorities import claims_fixed
from gate.checks.stages.formats.report import DATE, Report
from gate.checks.stages.formats.reviews import Review
from gate.checks.stages.judge.knowledge import knowledge_findings
from gate.checks.stages.judge.rows import is_code_task
from gate.checks.stages.judge.work import admitted
from gate.core import paths
from gate.core.model import Finding
from gate.core.words import count, shorten
from gate.markdown.blocks import Line
from gate.markdown.verdicts import ABSENT, UNFILLED

_UI_ENDINGS = frozenset({"tsx", "jsx", "vue", "svelte", "astro", "css", "scss", "sass", "less", "html"})
_VERDICT = "## Verdict: <PASS or FAIL>"
_HAVE_REVIEWED = "Have it reviewed, with a line such as `## Verdict: PASS`. Save it under the name below."
_LEFT_TO_GATE_4 = re.compile(r"(?:deferred|pending|待).{0,40}(?:gate ?4|\balex\b)", re.IGNORECASE)
_SKIP = (r"feedback|反馈", r"(?<!not )skip|跳过", r"\bby\W+\w|human|@\w|批准|用户", DATE)


def gate_4(facts: StageFacts, handoff: Handoff, report: Report) -> Iterator[Finding]:
    yield from _required_lenses(facts, handoff) if handoff.lenses else _required_reviews(facts, handoff)
    if theirs := [path for path in facts.work.of_other_tasks if paths.language(path) or _is_ui_file(path)]:
        message = f"the change also holds other tasks, so no review was asked of {some_paths(theirs)}"
        fix = "Judge those tasks too, each with `--task SLUG`."
        yield warning("other-tasks", facts.slug, message, fix, handoff.name)
    for review in facts.acceptance.reviews:
        yield from _review_findings(review, report)
    yield from _feedback(facts, handoff, report)
    yield from _criteria(facts.slug, report)
    yield from admitted("known-blocker", "the report lists a blocker", "blockers", facts.slug, report, report.blockers)
    yield from _open_feedback(facts.slug, handoff.name, handoff.open_feedback)
    if not handoff.front.flag("skip_knowledge_assessment"):
        yield from knowledge_findings(facts, facts.acceptance.knowledge or report.acceptance_knowledge, 4)
    yield from _decisions(handoff, report)
    what = count(len(facts.criteria) or len(handoff.rows), "acceptance criterion", "acceptance criteria")
    result = question("acceptance", f"a person must accept the work against its {what}", "", handoff.name)
    yield result._replace(detail="\n".join(facts.criteria))


def _criteria(slug: str, report: Report) -> Iterator[Finding]:
    """A criterion that the builder leaves to Gate 4 is the work of the person who accepts it."""
    left = [line for line in report.unmet if _LEFT_TO_GATE_4.search(line.text) and line.number not in report.failures]
    for line in left:
        message, fix = f"a criterion is left to this gate: {shorten(line.text, 160)}", "Check it before you accept."
        yield warning("criterion-unmet", slug, message, fix, report.name, line.number)
    unmet = [line for line in report.unmet if line not in left]
    yield from admitted("criterion-unmet", "an acceptance criterion is not met", "criteria", slug, report, unmet)


def _required_lenses(facts: StageFacts, handoff: Handoff) -> Iterator[Finding]:
    present = {review.kind for review in facts.acceptance.reviews if not review.of_design}
    for lens in (lens for lens in handoff.lenses if lens not in present):
        path = f".tad/evidence/reviews/blake/{facts.slug}/{'gate3-verdict' if lens == 'run' else f'{lens}-review'}.md"
        place = handoff.name, handoff.front.line("risk_triggers")
        yield finding("review-missing", lens, f"this task has no {lens} review", _HAVE_REVIEWED, *place, paste=path)


def _required_reviews(facts: StageFacts, handoff: Handoff) -> Iterator[Finding]:
    touched = [path for path in (*facts.work.changed, *handoff.files) if path not in facts.work.tests_and_docs]
    source = [path for path in (*touched, *facts.work.tests_and_docs) if paths.language(path)]
    is_code = is_code_task(facts, handoff) and (facts.work.rubric is None or source)
    causes = dict.fromkeys(("code", "security", "performance") if is_code else (), source)
    causes |= {"ux": interface} if (interface := list(filter(_is_ui_file, touched))) else {}
    present = {review.kind for review in facts.acceptance.reviews if not review.of_design}
    line = handoff.front.line("task_type")
    for kind in (kind for kind in causes if kind not in present):
        # Where only the files call for it, a person may find that they are no code or no interface.
        item = "" if handoff.declares_code and kind != "ux" else "review-scope"
        message = f"this task has no {kind} review" + (f", which `{causes[kind][0]}` calls for" if item else "")
        path = f".tad/evidence/reviews/<YYYY-MM-DD>-{kind}-review-{facts.slug}.md"
        result = finding("review-missing", kind, message, _HAVE_REVIEWED, handoff.name, line, item=item, paste=path)
        # TAD asks any task for a code review, and only a code task for the others.
        if handoff.declares_no_code and kind != "code":
            yield result._replace(fix="Have it reviewed, or check that `task_type` is true.", severity="warning")
        else:
            yield result


def _is_ui_file(path: str) -> bool:
    return paths.ending(path) in _UI_ENDINGS and not path.endswith("feedback.html") and ".tad/evidence/" not in path


def _review_findings(review: Review, report: Report) -> Iterator[Finding]:
    verdict, fix = review.verdict, "Address the review, and save a new one that ends in `## Verdict: PASS`."
    # Other files in a task's folder may be notes, and need no verdict.
    if verdict.word != "PASS" and (review.kind in KINDS or verdict.word != ABSENT):
        message = f"the {review.kind} review {verdict.problem or f'concludes `{shorten(verdict.text, 80)}`'}"
        result = finding("review-not-passed", review.kind, message, fix, review.name, verdict.line)
        if review.of_design:
            fix = "It is about the design. Check that the handoff took up its findings."
            yield result._replace(fix=fix, severity="warning")
        elif verdict.word == "CONDITIONAL PASS":
            yield result._replace(fix="Check that its conditions are met before you accept.", severity="warning")
        elif verdict.word in ("FAIL", UNFILLED) or review.is_blank:
            yield result
        elif review.may_fail and not (re.match(r"\d+ P0", verdict.text) and claims_fixed(report.lines)):
            yield result._replace(
                fix="Have the reviewer end it with one verdict.", paste=_VERDICT, extra={"item": "verdicts"}
            )
        else:
            yield result._replace(fix="Read it before you accept.", severity="warning")
    if review.of_design:
        return
    if review.is_guess:
        message = f"no {review.kind} review is named after this task, so Gate read this file as one"
        yield warning("review-missing", review.kind, message, "Check that it reviews this work.", review.name)
    if review.changed and review.kind in KINDS:
        message = f"the {review.kind} review is older than a change to {some_paths(review.changed)}"
        fix = "Have it reviewed again, or read that change before you accept."
        yield warning("review-stale", review.kind, message, fix, review.name)
    elif review.undated and review.kind in KINDS:
        yield undated_finding("stages", review.undated, review.name)
    yield from _open_feedback(review.kind, review.name, review.open_feedback)
    if review.unclosed and claims_fixed(report.lines):
        message = f"only the report says that the P0 findings of the {review.kind} review are fixed"
        fix = "Check that they are, or have the work reviewed again."
        yield warning("feedback-open", review.kind, message, fix, review.name, review.unclosed[0].number)
    else:
        yield from _open_feedback(review.kind, review.name, review.unclosed)


def _open_feedback(subject: str, file: str, lines: Sequence[Line]) -> Iterator[Finding]:
    for line in lines:
        message, fix = f"review feedback is open: {shorten(line.text, 160)}", "Address it, and mark it Resolved."
        yield finding("feedback-open", subject, message, fix, file, line.number, item="findings")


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
        fix = "Cite the page and its exported JSON in the report, or record there who skipped it."
        place, paste = (handoff.name, handoff.feedback_line), "Feedback skipped by <name> on <YYYY-MM-DD>"
        yield finding("feedback-missing", facts.slug, message, fix, *place, item="feedback", paste=paste)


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
