"""The head's test results by label, from named reports, recorded suites or discovery. Other checks share them."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from gate.checks.inputs import Inputs
from gate.checks.tests.compare import treat_repeats_as_retries
from gate.checks.tests.facts import SuiteRun
from gate.checks.tests.formats import FORMATS, read_tests
from gate.checks.tests.formats.results import Results
from gate.checks.tests.gather.baseline import baseline_files
from gate.checks.tests.gather.places import locator
from gate.checks.tests.gather.regroup import make_portable, skip_todos
from gate.checks.tests.gather.suites import commanded_suites, replaces_all, unreplaced_suites
from gate.config import Config
from gate.core.cache import cached
from gate.core.model import GateError
from gate.core.options import Options, split_label
from gate.repo.checkout import Checkout
from gate.repo.freshness import require_fresh_report


class TestRuns(NamedTuple):
    results: Mapping[str, Results]  # by label or suite
    recorded: Mapping[str, SuiteRun]
    errors: Sequence[GateError] = ()  # one bad report does not hide what the others show
    skip_reason: str | None = None


@contextmanager
def _collected(errors: list[GateError]) -> Iterator[None]:
    try:
        yield
    except GateError as error:
        errors.append(error)


def _patterns(options: Options, config: Config) -> Sequence[str]:
    return options.tests or config.section("tests").get("reports", ())


@cached
def _report_files(inputs: Inputs) -> tuple[list[tuple[str, Path]], list[GateError]]:
    wanted = [
        (label, glob, inputs.checkout.cwd) for label, glob in map(split_label, _patterns(inputs.options, inputs.config))
    ]
    if not replaces_all(inputs.options):
        passive = [suite for suite in unreplaced_suites(inputs.options, inputs.config) if not suite.command]
        wanted += [
            (suite.name, glob, inputs.checkout.path(suite.working_dir)) for suite in passive for glob in suite.tests
        ]
    files, errors = [], list[GateError]()
    for label, glob, folder in wanted:
        with _collected(errors):
            files += [(label, path) for path in inputs.checkout.require(glob, "test report", folder)]
    if not (
        wanted or commanded_suites(inputs.options, inputs.config) or inputs.config.forge or inputs.policy.base_suites
    ):
        return _discovered(inputs.checkout, inputs.options)
    return list(dict.fromkeys(files)), errors


def _discovered(checkout: Checkout, options: Options) -> tuple[list[tuple[str, Path]], list[GateError]]:
    from gate.checks.discovery import discover_reports

    of_the_base = {path for _, path in baseline_files(checkout, options)}
    if found := [("", path) for path in discover_reports(checkout).tests if path not in of_the_base]:
        return found, []
    fix = (
        "Have your tests write a report before Gate runs, for example `pytest --junitxml=junit.xml`, "
        f"or name it with `--tests GLOB` (the action's `tests` input). Gate reads {FORMATS}."
    )
    return [], [GateError("no-reports", "no test report was named, and none was found", fix)]


def report_files(inputs: Inputs) -> list[Path]:
    return [path for _, path in _report_files(inputs)[0]]


def prefetch_tests(inputs: Inputs) -> None:
    inputs.reader.queue(read_tests, report_files(inputs))


@cached
def gather_test_runs(inputs: Inputs) -> TestRuns:
    files, missing = _report_files(inputs)
    results: dict[str, Results] = {}
    errors = [] if missing and inputs.documentation_only else list(missing)
    read = []
    for label, path in files:
        with _collected(errors):
            read.append((label, path, inputs.reader.parse(read_tests, path)))
    for label, path, content in read:  # afterwards, since this waits for git
        with _collected(errors):
            require_fresh_report(inputs.checkout, path)
            results.setdefault(label, Results()).extend(content)
    recorded: Mapping[str, SuiteRun] = {}
    if suites := [suite for suite in unreplaced_suites(inputs.options, inputs.config) if suite.command]:
        from gate.checks.tests.gather.recorded import gather_suite_runs

        recorded = gather_suite_runs(inputs, suites, [] if replaces_all(inputs.options) else errors)
        results |= {name: run.head for name, run in recorded.items()}
    for each in results.values():
        skip_todos(each, inputs.checkout)
    if not (results or errors):
        return TestRuns({}, {}, skip_reason="no-executable-changes" if missing or suites else "no-tests-configured")
    return TestRuns(
        {label: settle(results[label], inputs.checkout, inputs.config, label) for label in sorted(results)},
        recorded,
        errors,
    )


def settle(results: Results, checkout: Checkout, config: Config, label: str) -> Results:
    """Make either side's results fit to compare."""
    portable = make_portable(results, locator(checkout, config), label)
    if config.section("tests").get("repeats_are_retries"):
        treat_repeats_as_retries(portable)
    return portable
