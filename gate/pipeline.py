"""`gate check` from start to finish: gather, judge, apply overrides, publish."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from gate.checks.check import Check
from gate.checks.inputs import Inputs, minimal_inputs, read_inputs
from gate.checks.registry import CHECKS, active_checks, record, with_suites
from gate.config.policy import unjudged_edits
from gate.core.failure import as_gate_error
from gate.core.model import CheckResult, Finding, GateError, Report
from gate.core.options import Options
from gate.core.severity import apply_severity
from gate.publish import Publisher, publish, retract
from gate.repo.reader import Reader
from gate.repo.workspace import Workspace
lazy from gate.github.overrides import apply_overrides
lazy from gate.github.shipping import with_release_contents


def check(options: Options, workspace: Workspace, bad_input: Sequence[GateError] = ()) -> int:
    """Judge, publish and return the exit code. Nothing that goes wrong keeps the report from being published."""
    with workspace.exclusive():
        return _check(options, workspace, bad_input)


def _check(options: Options, workspace: Workspace, bad_input: Sequence[GateError]) -> int:
    report = Report(posture=options.posture or "blocking", dry_run=options.dry_run)
    errors, inputs, reader = list(bad_input), None, Reader(workspace.name_of)
    try:
        retract(workspace)
        if not errors:
            inputs = read_inputs(options, workspace, reader)
            checks = active_checks(inputs)
            if options.run:
                _retract_own_files(checks, inputs)
                inputs = record(inputs, with_suites(checks))
            report = _judge(report, checks, inputs)
            if inputs.remote.is_available or options.prs:
                report = with_release_contents(report, inputs.remote)
            report = apply_severity(report, inputs.config.section("severity"))
            if inputs.remote.is_available:
                report = apply_overrides(report, inputs.remote)
    except (Exception, KeyboardInterrupt) as error:
        errors.append(as_gate_error(error))
    finally:
        reader.close()
    inputs = inputs or minimal_inputs(options, workspace, reader)
    notes = [*(error.finding("gate") for error in errors), *report.notes]
    report = report._replace(notes=notes, evidence=reader.evidence)
    publish(report, options, inputs.checkout, inputs.remote, _own_steps(report, inputs))
    return report.exit_code


def _judge(report: Report, checks: Sequence[Check], inputs: Inputs) -> Report:
    commits = inputs.checkout.commits
    with inputs.checkout.reading_ahead():
        _prepare("prefetch", checks, inputs)
        inputs.reader.launch()
        _prepare("read_ahead", checks, inputs)
        results = [_result(check, inputs) for check in checks]
    return report._replace(
        checks=results,
        notes=[*inputs.policy.findings, *unjudged_edits(inputs.checkout, inputs.policy), *_absent_head(checks, inputs)],
        commit=commits.absent_head or commits.head,
        base=commits.base,
        posture=inputs.options.posture or inputs.config.posture,
    )


def _prepare(step: str, checks: Sequence[Check], inputs: Inputs) -> None:
    for check in (check for check in checks if step in check.steps):
        with suppress(GateError):  # `gather` meets the same error and reports it
            getattr(check.module("gather"), step)(inputs)


def _result(check: Check, inputs: Inputs) -> CheckResult:
    try:
        facts = check.module("gather").gather(inputs)
        result: CheckResult = check.module("judge").judge(facts)
    except Exception as error:
        return CheckResult(check.name, "could not be judged", [as_gate_error(error).finding(check.name)])
    return result


def _absent_head(checks: Sequence[Check], inputs: Inputs) -> list[Finding]:
    """The checkout of another commit proves nothing, unless recorded state speaks for the one under review."""
    head = inputs.checkout.commits.absent_head
    reads_checkout = inputs.options.tests or any(check.reads_checkout for check in checks)
    if not head or (not reads_checkout and inputs.states.any_is_of(head)):
        return []
    message = f"the checkout does not contain {head[:7]}, the commit that this event is about"
    fix = "Judge on `pull_request`, or download the state that `gate run` recorded for that commit into gate-out/."
    return [GateError("head-not-checked-out", message, fix).finding("gate")]


def _retract_own_files(checks: Sequence[Check], inputs: Inputs) -> None:
    """Until this run has a verdict they say ERROR, so that no earlier PASS outlives a run that is killed."""
    report = Report(notes=[GateError("interrupted", "the run has not finished", "Run it again.").finding("gate")])
    for check in (check for check in checks if "publish" in check.steps):
        with suppress(GateError, OSError):
            check.module("publish").publish(report, CheckResult(check.name, "", report.notes), inputs)


def _own_steps(report: Report, inputs: Inputs) -> Iterator[tuple[str, Publisher]]:
    """What each check writes itself. If none was judged, files from an earlier run must stop saying that it passed."""
    results = {result.name: result for result in report.checks}
    for check in (check for check in CHECKS if check.name in results or not results):
        result = results.get(check.name) or CheckResult(check.name, "could not be judged", report.notes)
        if "write_back" in check.steps and inputs.options.write_back:
            yield f"the {check.name} verdict", partial(check.module("record").write_back, report, result, inputs)
        if "publish" in check.steps:
            yield f"the {check.name} files", partial(check.module("publish").publish, report, result, inputs)
