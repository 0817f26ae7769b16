"""The head's test results by label, from named reports, recorded suites or discovery. Other checks share them."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from gate.checks.inputs import Inputs
from gate.checks.tests.facts import SuiteRun
from gate.checks.tests.formats import FORMATS, read_timed_tests
from gate.checks.tests.formats.results import Results
from gate.checks.tests.gather.baseline import baseline_files, label_baselines
from gate.checks.tests.gather.memory import report_reader
from gate.checks.tests.gather.regroup import settle, skip_todos
from gate.checks.tests.gather.suites import commanded_suites, is_needed, replaces_all, unreplaced_suites
from gate.core.cache import cached
from gate.core.files import MIB
from gate.core.model import GateError, collecting
from gate.core.options import Options, split_label
from gate.repo.checkout import Checkout
from gate.repo.freshness import require_fresh_report
lazy from gate.checks.discovery import discover_reports
lazy from gate.checks.tests.gather.recorded import gather_suite_runs

_MOST_BYTES_READ_AGAIN = 2 * MIB


class TestRuns(NamedTuple):
    results: Mapping[str, Results]  # by label or suite
    recorded: Mapping[str, SuiteRun]
    errors: Sequence[GateError] = ()  # one bad report does not hide what the others show
    skip_reason: str | None = None
    carried: Collection[str] = ()  # suites that the change does not need, whose results are the baseline's


@cached
def _report_files(inputs: Inputs) -> tuple[list[tuple[str, Path]], list[GateError]]:
    options, config, checkout = inputs.options, inputs.config, inputs.checkout
    patterns = options.tests or config.section("tests").get("reports", ())
    wanted = [(label, glob, checkout.cwd) for label, glob in map(split_label, patterns)]
    for suite in () if replaces_all(options) else unreplaced_suites(options, config):
        if not suite.command and is_needed(suite, inputs):
            wanted += [(suite.name, glob, checkout.path(suite.working_dir)) for glob in suite.tests]
    files, errors = [], list[GateError]()
    for label, glob, folder in wanted:
        with collecting(errors):
            files += [(label, path) for path in checkout.require(glob, "test report", folder)]
    if not (wanted or commanded_suites(options, config) or config.forge or inputs.policy.base_suites):
        return _discovered(checkout, options)
    return list(dict.fromkeys(files)), errors


def _discovered(checkout: Checkout, options: Options) -> tuple[list[tuple[str, Path]], list[GateError]]:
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
    inputs.reader.queue(report_reader(inputs.checkout), report_files(inputs))


def with_durations(inputs: Inputs, label: str, head: Results) -> Results:
    """A label's results with each test's time. Few runs need that, so reports are read again, if they are small."""
    files = [path for own, path in _report_files(inputs)[0] if own == label]
    if head.seconds or sum(path.stat().st_size for path in files) > _MOST_BYTES_READ_AGAIN:
        return head
    timed = Results()
    for path in files:
        timed.extend(inputs.reader.parse(read_timed_tests, path))
    return settle(timed, inputs.checkout, inputs.config, label)


@cached
def gather_test_runs(inputs: Inputs) -> TestRuns:
    files, missing = _report_files(inputs)
    results: dict[str, Results] = {}
    errors = [] if missing and inputs.documentation_only else list(missing)
    read = []
    for label, path in files:
        with collecting(errors):
            read.append((label, path, inputs.reader.parse(report_reader(inputs.checkout), path)))
    for label, path, content in read:  # afterwards, since this waits for git
        with collecting(errors):
            require_fresh_report(inputs.checkout, path)
            results.setdefault(label, Results()).extend(content)
    recorded: Mapping[str, SuiteRun] = {}
    configured = unreplaced_suites(inputs.options, inputs.config)
    carried = [suite.name for suite in configured if not is_needed(suite, inputs)]
    if suites := [suite for suite in configured if suite.command and suite.name not in carried]:
        recorded = gather_suite_runs(inputs, suites, [] if replaces_all(inputs.options) else errors)
        results |= {name: run.head for name, run in recorded.items()}
    for each in results.values():
        skip_todos(each, inputs.checkout)
    settled = {label: settle(results[label], inputs.checkout, inputs.config, label) for label in sorted(results)}
    saved = label_baselines(inputs, [*settled, *carried]) if carried else {}
    kept = {label: baseline.results for label, baseline in saved.items() if label in carried and baseline.results}
    if not (results or errors):
        unused = "no-suite-needed" if carried else "no-tests-configured"
        return TestRuns({}, {}, skip_reason="no-executable-changes" if missing or suites else unused, carried=carried)
    return TestRuns(settled | kept, recorded, errors, carried=carried)
