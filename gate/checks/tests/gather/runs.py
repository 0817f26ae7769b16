"""The head's test results by label, from named reports, recorded suites or discovery. Other checks share them."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from gate.checks.tests.compare import treat_repeats_as_retries
from gate.checks.tests.formats import FORMATS, read_tests
from gate.checks.tests.formats.results import Results
from gate.checks.tests.gather.regroup import make_portable, skip_todos
from gate.config import Suite
from gate.core.model import GateError
from gate.core.options import split_label
from gate.session import Session, once

if TYPE_CHECKING:
    from gate.checks.tests.gather.recorded import SuiteRun


class TestRuns(NamedTuple):
    results: Mapping[str, Results]  # by label or suite
    recorded: Mapping[str, "SuiteRun"]
    errors: Sequence[GateError] = ()  # one bad report does not hide what the others show
    skip_reason: str | None = None


@contextmanager
def _collected(errors: list[GateError]) -> Iterator[None]:
    try:
        yield
    except GateError as error:
        errors.append(error)


def _patterns(session: Session) -> Sequence[str]:
    return session.options.tests or session.config.section("tests").get("reports", ())


def _unreplaced_suites(session: Session) -> list[Suite]:
    """A report under a suite's label stands in for that suite."""
    labels = {split_label(item)[0] for item in session.options.tests}
    return [suite for suite in session.config.suites if suite.name not in labels]


def _replaces_all(session: Session) -> bool:
    """A report with no label may be of any suite, so none can be demanded."""
    return not session.options.run and any(not split_label(item)[0] for item in session.options.tests)


def commanded_suites(session: Session) -> list[Suite]:
    """Suites whose results must come from `gate run`."""
    return [] if _replaces_all(session) else [suite for suite in _unreplaced_suites(session) if suite.command]


@once
def _report_files(session: Session) -> tuple[list[tuple[str, Path]], list[GateError]]:
    wanted = [(label, glob, session.cwd) for label, glob in map(split_label, _patterns(session))]
    if not _replaces_all(session):
        passive = [suite for suite in _unreplaced_suites(session) if not suite.command]
        wanted += [(suite.name, glob, session.path(suite.working_dir)) for suite in passive for glob in suite.tests]
    files, errors = [], list[GateError]()
    for label, glob, folder in wanted:
        with _collected(errors):
            files += [(label, path) for path in session.require(glob, "test report", folder)]
    if not (wanted or commanded_suites(session) or session.config.forge or session.policy.base_suites):
        return _discovered(session)
    return list(dict.fromkeys(files)), errors


def _discovered(session: Session) -> tuple[list[tuple[str, Path]], list[GateError]]:
    from gate.checks.discovery import discover_reports
    from gate.checks.tests.gather.baseline import baseline_files

    of_the_base = {path for _, path in baseline_files(session)}
    if found := [("", path) for path in discover_reports(session).tests if path not in of_the_base]:
        return found, []
    fix = (
        "Have your tests write a report before Gate runs, for example `pytest --junitxml=junit.xml`, "
        f"or name it with `--tests GLOB` (the action's `tests` input). Gate reads {FORMATS}."
    )
    return [], [GateError("no-reports", "no test report was named, and none was found", fix)]


def report_files(session: Session) -> list[Path]:
    return [path for _, path in _report_files(session)[0]]


def prefetch_tests(session: Session) -> None:
    session.reader.queue(read_tests, report_files(session))


@once
def gather_test_runs(session: Session) -> TestRuns:
    files, missing = _report_files(session)
    results: dict[str, Results] = {}
    errors = [] if missing and session.documentation_only else list(missing)
    read = []
    for label, path in files:
        with _collected(errors):
            read.append((label, path, session.reader.parse(read_tests, path)))
    for label, path, content in read:  # afterwards, since this waits for git
        with _collected(errors):
            session.vouch_for(path)
            results.setdefault(label, Results()).extend(content)
    recorded: Mapping[str, SuiteRun] = {}
    if suites := [suite for suite in _unreplaced_suites(session) if suite.command]:
        from gate.checks.tests.gather.recorded import gather_suite_runs

        recorded = gather_suite_runs(session, suites, [] if _replaces_all(session) else errors)
        results |= {name: run.head for name, run in recorded.items()}
    for each in results.values():
        skip_todos(each, session)
    if not (results or errors):
        return TestRuns({}, {}, skip_reason="no-executable-changes" if missing or suites else "no-tests-configured")
    return TestRuns({label: settle(results[label], session, label) for label in sorted(results)}, recorded, errors)


def settle(results: Results, session: Session, label: str) -> Results:
    """Make either side's results fit to compare."""
    portable = make_portable(results, session, label)
    if session.config.section("tests").get("repeats_are_retries"):
        treat_repeats_as_retries(portable)
    return portable
