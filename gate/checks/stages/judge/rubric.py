"""A rubric's verdict, recomputed from the judge's own table."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction

from gate.checks.evidence.dating import undated_finding
from gate.checks.stages.facts import Rubric, StageFacts, finding, not_run, warning
from gate.checks.stages.formats.handoff import Handoff
from gate.checks.stages.formats.rubric import Evaluation, number
from gate.core.model import Finding
from gate.core.text import FormatError
from gate.markdown.verdicts import ABSENT

_ROUNDING = Fraction(2, 100)  # six weights of 0.17
_FIX = "Have a fresh judge write the evaluation again."


def rubric_findings(facts: StageFacts, handoff: Handoff) -> Iterator[Finding]:
    if not (rubric := facts.work.rubric):
        return
    if rubric.problem:
        fix = "Set `rubric_ref` and `pass_threshold` in the front matter, or a `pack` that has them."
        line = handoff.front.line("rubric_ref")
        yield finding("rubric-unresolved", facts.slug, rubric.problem, fix, handoff.name, line)
        return
    if rubric.not_run:
        yield not_run("judge", f"the judge has not run: {rubric.not_run}", facts.slug, handoff.name)
    for name, cause in rubric.failures:
        yield finding("rubric-invalid", "judge", f"the judge {cause}", "Repair `stages.judge`, and run it again.", name)
    for name, changed in rubric.outdated:
        message, fix = f"`{changed}` changed after it was scored", "Have a fresh judge score it again."
        yield finding("review-stale", "rubric", message, fix, name)._replace(fault=True)
    yield from (undated_finding("stages", files, name) for name, files in rubric.undated)
    for evaluation in () if rubric.by_command else rubric.evaluations:
        message = "only the evaluation itself says that its judge is not the producer"
        fix = "Check who wrote it, or name a judge command as `stages.judge`."
        yield warning("judge-unverified", facts.slug, message, fix, evaluation.name)
    for path in rubric.edited_judge:
        message = f"this change edits `{path}`, which its judge runs"
        yield warning("judge-unverified", facts.slug, message, "Check that the judge is as strict as before.", path)
    if not (rubric.evaluations or rubric.not_run or rubric.failures):
        fix = f"Have an independent judge write `.tad/evidence/reviews/YYYY-MM-DD-rubric-eval-{facts.slug}.md`."
        yield finding("rubric-not-passed", facts.slug, "this task has no rubric evaluation", fix, handoff.name)
    producers = [*handoff.assignees, *(facts.report.authors if facts.report else ())]
    for evaluation in rubric.evaluations:
        try:
            _check_form(evaluation, producers)
            yield from _verdict_findings(facts.slug, rubric, evaluation)
        except FormatError as error:
            yield finding("rubric-invalid", facts.slug, error.cause, _FIX, evaluation.name, error.line or 1)


def _check_form(evaluation: Evaluation, producers: Sequence[str]) -> None:
    stated, judge = evaluation.verdict, evaluation.judge
    if stated.problem:
        cause = "has no bare `verdict: PASS`, `PARTIAL` or `FAIL` line" if stated.word == ABSENT else stated.problem
        raise FormatError(f"the evaluation {cause}", stated.line)
    if judge is None:
        raise FormatError("the evaluation has no line that starts with `Judge: independent sub-agent`")
    all_producers = [*producers, *evaluation.producers]
    names = {word for producer in all_producers for word in re.findall(r"^\W*([\w-]+)", producer.lower())}
    # What follows a semicolon or `not` is about the producer, as in `producer identity not provided`.
    named = re.split(r";|\bnot\b|≠|!=|producer", judge.text.lower())[0].partition("agent")[2]
    if same := names.intersection(re.findall(r"[\w-]+", named)) - {"a", "the", "agent"}:
        raise FormatError(f"the judge, `{min(same)}`, is also the producer", judge.number)
    if evaluation.priority_heading:
        raise FormatError("the evaluation has a `P0`-style heading", evaluation.priority_heading)


def _verdict_findings(slug: str, rubric: Rubric, evaluation: Evaluation) -> Iterator[Finding]:
    recompute = {"weighted": _weighted, "categorical": _categorical, "checklist": _checklist}[rubric.shape]
    (verdict, why), stated = recompute(rubric, evaluation), evaluation.verdict
    if verdict != stated.word:
        raise FormatError(f"the evaluation says {stated.word}, but {why}, which is {verdict}", stated.line)
    if verdict != "PASS":
        fix = "Improve the work, and have a fresh judge score it."
        message = f"the rubric gives {verdict}: {why}"
        result = finding("rubric-not-passed", slug, message, fix, evaluation.name, stated.line)
        yield result._replace(extra={"rubric_verdict": verdict})


def _weighted(rubric: Rubric, evaluation: Evaluation) -> tuple[str, str]:
    if not evaluation.dimensions:
        raise FormatError("the evaluation has no table of `Dimension`, `Weight` and `Score`")
    weights = points = Fraction(0)
    for dimension in evaluation.dimensions:
        if dimension.weight is None or dimension.score is None or dimension.score > 1:
            raise FormatError(f"`{dimension.name}` needs a weight, and a score from 0 to 1", dimension.line)
        weights, points = weights + dimension.weight, points + dimension.weight * dimension.score
    if abs(weights / 100 - 1) <= _ROUNDING:  # percentages without their sign
        weights, points = weights / 100, points / 100
    if abs(weights - 1) > _ROUNDING:
        raise FormatError(f"the weights add up to {float(weights):.4g}, not 1", evaluation.dimensions[0].line)
    for stated in evaluation.stated_scores:
        decimals = max(1, len(stated.text.partition(".")[2]))
        if abs(Fraction(stated.text) - points) > max(Fraction(1, 100), Fraction(1, 2 * 10**decimals)):
            cause = f"`weighted_score` is given as {stated.text}, but the table adds up to {float(points):.4g}"
            raise FormatError(cause, stated.number)
    score = points / max(weights, Fraction(1))  # rounded-up weights earn nothing
    passing, partial = number(rubric.threshold) or 1, number(rubric.partial) or 0
    verdict = "PASS" if score >= passing else "PARTIAL" if score >= partial else "FAIL"
    return verdict, f"the score is {float(score):.4g} against a threshold of {rubric.threshold}"


def _categorical(_rubric: Rubric, evaluation: Evaluation) -> tuple[str, str]:
    band = evaluation.band
    if band.problem:
        raise FormatError("the evaluation needs one `band:` of rigorous, partial or superficial", band.line)
    if 0 < evaluation.content_line < band.line:
        raise FormatError("`band:` must come before `content_verdict:`", band.line)
    return band.word, f"the band is `{band.text}`"


def _checklist(_rubric: Rubric, evaluation: Evaluation) -> tuple[str, str]:
    for item in evaluation.items:
        if item.need.problem or item.result.problem:
            raise FormatError(f"`{item.name}` needs Yes or No under `Required?`, and Pass or Fail", item.need.line)
    if not any(item.need.word == "required" for item in evaluation.items):
        raise FormatError("the evaluation has no table with a required item")
    for need, verdict in (("required", "FAIL"), ("optional", "PARTIAL")):
        for item in evaluation.items:
            if (item.need.word, item.result.word) == (need, "FAIL"):
                return verdict, f"the {need} item `{item.name}` fails"
    return "PASS", "every item passes"
