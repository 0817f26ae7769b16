"""Publishers render one report. One that fails warns, and the verdict stands."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from importlib import import_module

from gate.checks.registry import CHECKS, Check
from gate.core import console
from gate.core.failure import as_gate_error
from gate.core.model import CheckResult, GateError, Report
from gate.session import Session


def publish(report: Report, session: Session) -> None:
    for name, publisher in _publishers(report, session):
        try:
            publisher()
        except Exception as error:
            _warn(f"could not publish {name.replace('_', ' ')}: {as_gate_error(error)}", session)


def _publishers(report: Report, session: Session) -> Iterator[tuple[str, Callable[[], None]]]:
    options, actions = session.options, session.environment.actions
    results = {result.name: result for result in report.checks}
    for check in (check for check in CHECKS if check.sidecar):
        if check.name in results:
            yield check.sidecar, partial(_run, f"checks.{check.name}.publish", report, results[check.name], session)
        elif not results:
            yield check.sidecar, partial(_retract, check, report, session)
    wanted = {
        "report_json": True,
        "baseline": True,
        "report_html": True,
        "outputs": actions,
        "summary": actions,
        "annotations": actions,
        "comment": options.comment,
        "issues": options.file_issues,
        "terminal": True,
        "forge": session.under_forge,
    }
    yield from ((name, partial(_run, f"publish.{name}", report, session)) for name, on in wanted.items() if on)


def _run(module: str, *arguments: object) -> None:
    import_module(f"gate.{module}").publish(*arguments)


def _retract(check: Check, report: Report, session: Session) -> None:
    """When a run fails before any check, a file that an earlier one wrote must not go on saying that it passed."""
    with suppress(GateError):  # without a config there may be no telling where that file is
        _run(
            f"checks.{check.name}.publish",
            report,
            CheckResult(check.name, "could not be judged", report.notes),
            session,
        )


def _warn(message: str, session: Session) -> None:
    if session.environment.actions:
        from gate.publish.annotations import annotate

        annotate("warning", {"title": "Gate"}, message, session)
    else:
        console.log(f"warning: {message}")
