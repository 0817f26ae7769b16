"""Publishers render one report. One that fails warns, and the verdict stands."""

from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module

from gate import console
from gate.failure import as_gate_error
from gate.model import Report
from gate.registry import CHECKS
from gate.session import Session


def publish(report: Report, session: Session) -> None:
    for name, publisher in _publishers(report, session):
        try:
            publisher()
        except Exception as error:
            _warn(f"could not publish {name.replace('_', ' ')}: {as_gate_error(error)}", session)


def _publishers(report: Report, session: Session) -> Iterator[tuple[str, Callable[[], None]]]:
    options, actions = session.options, session.environment.actions
    sidecars = {check.name: check.sidecar for check in CHECKS}
    for result in report.checks:
        if sidecar := sidecars[result.name]:
            yield sidecar, partial(_run, sidecar, report, result, session)
    wanted = {
        "report_json": True,
        "baseline": True,
        "outputs": actions,
        "summary": actions,
        "annotations": actions,
        "comment": options.comment,
        "issues": options.file_issues,
        "terminal": True,
        "forge": session.under_forge,
    }
    yield from ((name, partial(_run, name, report, session)) for name, on in wanted.items() if on)


def _run(module: str, *arguments: object) -> None:
    import_module(f"gate.publish.{module}").publish(*arguments)


def _warn(message: str, session: Session) -> None:
    if session.environment.actions:
        from gate.publish.annotations import annotate

        annotate("warning", {"title": "Gate"}, message, session)
    else:
        console.log(f"warning: {message}")
