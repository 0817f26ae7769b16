"""`gate check` from start to finish: gather, judge, publish."""

from collections.abc import Sequence
from contextlib import suppress

from gate.checks.registry import Check, active_checks, needs_of
from gate.core.failure import as_gate_error
from gate.core.model import CheckResult, Finding, GateError, Report
from gate.publish import publish
from gate.session import Session


def check(session: Session, bad_input: Sequence[GateError] = ()) -> int:
    """Judge, publish and return the exit code. Nothing that goes wrong keeps the report from being published."""
    options = session.options
    report = Report(posture=options.posture or "blocking", dry_run=options.dry_run)
    errors = list(bad_input)
    try:
        if not errors:
            report = _judge(session, report)
    except (Exception, KeyboardInterrupt) as error:
        errors.append(as_gate_error(error))
    finally:
        session.close()
    notes = [*(error.finding("gate") for error in errors), *report.notes, *session.notes]
    report = report._replace(notes=notes, evidence=session.reader.evidence)
    publish(report, session)
    return report.exit_code


def _judge(session: Session, report: Report) -> Report:
    if not session.options.run:
        session.look_ahead()
    checks = active_checks(session)
    if session.options.run:
        from gate.runner import record

        record(session, [*needs_of(checks), *checks])
    for one in checks:
        with suppress(GateError):  # `gather` meets the same error and reports it
            getattr(one.gatherer, "prefetch", lambda _session: None)(session)
    session.reader.launch()
    report = report._replace(
        checks=[_result(one, session) for one in checks],
        notes=[*session.policy.findings, *_absent_head(session, checks)],
        commit=session.commits.absent_head or session.commits.head,
        base=session.commits.base,
        posture=session.options.posture or session.config.posture,
    )
    if session.has_github or session.options.prs:
        from gate.github.overrides import add_review

        report = add_review(report, session)
    return report


def _result(one: Check, session: Session) -> CheckResult:
    try:
        result: CheckResult = one.rules.judge(one.gatherer.gather(session))
    except Exception as error:
        return CheckResult(one.name, "could not be judged", [as_gate_error(error).finding(one.name)])
    return result


def _absent_head(session: Session, checks: Sequence[Check]) -> list[Finding]:
    """The checkout of another commit proves nothing, unless recorded state speaks for the one under review."""
    if not (head := session.commits.absent_head):
        return []
    from gate.repo.state import any_state_names

    reads_checkout = session.options.tests or any(one.name in ("stages", "completion") for one in checks)
    if not reads_checkout and any_state_names(session, head):
        return []
    message = f"the checkout does not contain {head[:7]}, the commit that this event is about"
    fix = "Judge on `pull_request`, or download the state that `gate run` recorded for that commit into gate-out/."
    return [GateError("head-not-checked-out", message, fix).finding("gate")]
