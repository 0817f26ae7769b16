"""Publishers render one report. One that fails warns, and the verdict stands."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial

from gate.core import console
from gate.core.failure import as_gate_error
from gate.core.model import GateError, Report
from gate.core.options import Options
from gate.github.remote import Remote
from gate.publish import baseline, report_html, report_json, terminal
from gate.repo.checkout import Checkout
from gate.repo.workspace import Workspace
lazy from gate.publish import annotations, comment, forge, issues, outputs, summary

Publisher = Callable[[], object]
Named = tuple[str, Publisher]


def retract(workspace: Workspace) -> None:
    """Remove an earlier run's verdict, so that it cannot outlive a run that is killed."""
    for name in (report_json.FILE_NAME, report_html.FILE_NAME):
        with suppress(GateError, OSError):  # publishing meets the same error and reports it
            if (workspace.out / name).is_file():
                workspace.output(name).unlink()


def publish(report: Report, options: Options, checkout: Checkout, remote: Remote, first: Iterable[Named]) -> None:
    for name, publisher in (*first, *_publishers(report, options, checkout, remote)):
        try:
            publisher()
        except Exception as error:
            message = f"could not publish {name}: {as_gate_error(error)}"
            if checkout.environment.actions:
                annotations.annotate("warning", {"title": "Gate"}, message, options.side_channel)
            else:
                console.log(f"warning: {message}")


def _publishers(report: Report, options: Options, checkout: Checkout, remote: Remote) -> Iterator[Named]:
    yield "report json", partial(report_json.publish, report, checkout)
    yield "baseline", partial(baseline.publish, report, checkout, bool(options.baseline))
    yield "report html", partial(report_html.publish, report, checkout)
    if checkout.environment.actions:
        yield "outputs", partial(outputs.publish, report, checkout)
        yield "summary", partial(summary.publish, report, checkout.environment)
        yield "annotations", partial(annotations.publish, report, options.side_channel)
    if options.comment:
        yield "comment", partial(comment.publish, report, remote, options.name)
    if options.file_issues:
        yield "issues", partial(issues.publish, report, remote, options.name)
    yield "terminal", partial(terminal.publish, report, options.format, checkout)
    if remote.config.forge:
        yield "forge", lambda: console.write("\n".join(forge.markers(report)), options.side_channel)
