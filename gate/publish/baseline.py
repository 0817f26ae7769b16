"""Saves this run as the baseline for the changes that build on it."""

from gate.checks.tests.formats.baseline import FILE_NAME, write_baseline
from gate.core.files import write_atomic
from gate.core.model import Report, Verdict
from gate.core.paths import language
from gate.session import Session


def publish(report: Report, session: Session) -> None:
    path = session.output(FILE_NAME)
    # Replacing the baseline that was just judged against would make a second run call its failures old.
    if session.name_of(path) in report.evidence or (session.options.baseline and report.verdict is Verdict.ERROR):
        return
    # This push could not learn what earlier ones broke; with nothing saved, the next falls back on theirs.
    if any(note.extra.get("outage") for note in report.notes):
        return
    sections = {check.name: check.baseline for check in report.checks if check.baseline}
    if sections:
        pushed = session.event.name == "push"
        regressions = [one.regression for one in report.findings if pushed and one.regression and one.blocks]
        write_atomic(path, write_baseline(report.commit, regressions, {"uncommitted": _is_dirty(session), **sections}))


def _is_dirty(session: Session) -> bool:
    """A baseline of the change's own commits is refused anyway, so only work on top of the base matters."""
    commits = session.commits
    on_the_base = not session.environment.ci and commits.merge_base in (None, commits.head)
    return on_the_base and any(language(path) for path, status in session.change.status.items() if status != "?")
