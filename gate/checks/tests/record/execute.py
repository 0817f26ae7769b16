"""Runs one suite in one checkout, with retries, and keeps a copy of each report that an attempt really wrote."""

import hashlib
import os
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from gate.checks.tests.attempts import Attempt, fold, signature_of
from gate.checks.tests.formats import read_tests
from gate.checks.tests.formats.results import Results
from gate.checks.tests.gather.places import Locator
from gate.checks.tests.gather.regroup import make_portable
from gate.checks.tests.record.rerun import rerun_command
from gate.config import Suite
from gate.config.commands import is_plain_pytest, is_wrapped, may_stop_early, missing_tool, own_pytest_report
from gate.core import console, globs
from gate.core.files import MAX_REPORT_BYTES, read_bytes, write_atomic
from gate.core.model import GateError
from gate.core.secrets import redact_bytes
from gate.core.words import count
from gate.repo.workspace import Workspace
from gate.runner.process import Outcome, child_environment, run_command
from gate.runner.worktree import scratch_folder

_KEPT_OUTPUT_CHARS = 4000

Stamps = dict[Path, tuple[int, ...]]


class Site(NamedTuple):
    """Where a suite runs, and where copies of its reports go."""

    side: str
    root: Path
    cwd: Path
    store: Path
    env: Mapping[str, str] | None = None
    live: bool = True


class Execution(NamedTuple):
    results: Results
    attempts: list[dict[str, Any]]  # as the state file holds them
    coverage: list[dict[str, str]]


def execute(places: Locator, suite: Suite, site: Site) -> Execution:
    """Raises GateError for what no retry cures: a missing command, a timeout, an unreadable report."""
    attempts: list[Attempt] = []
    records: list[dict[str, Any]] = []
    coverage: list[dict[str, str]] = []
    narrowed: str | None = None
    while True:
        number = len(attempts) + 1
        if site.live:
            console.log(f"gate: {suite.name} at {site.side}" + (f", attempt {number}" if attempts else ""))
        runner = _Runner(places, suite, site, f"{site.side}-{number}")
        attempt, record = runner.run(narrowed or suite.command, partial=narrowed is not None)
        attempts.append(attempt)
        records.append(record)
        coverage = coverage if narrowed else runner.keep_coverage() or coverage
        results = fold(attempts)
        if site.live:
            outcome = count(len(results.failures), "failure") if results.failures else "passed"
            console.log(f"gate: {suite.name}: {outcome} in {record['seconds']:.1f} s")
        if results.failures and number <= suite.retries:
            narrowed = rerun_command(places, suite, results)
        elif narrowed and not results.failures and may_stop_early(suite.command, attempts[0].output):
            narrowed = None  # whatever came after the failure has still not run
        else:
            return Execution(results, records, coverage)


class _Runner:
    def __init__(self, places: Locator, suite: Suite, site: Site, tag: str) -> None:
        self.places, self.checkout, self.suite, self.site, self.tag = places, places.checkout, suite, site, tag
        self.folder = Path(os.path.normpath(site.cwd / suite.working_dir))
        self.old_coverage = self._stamps(suite.coverage)

    def run(self, command: str, partial: bool) -> tuple[Attempt, dict[str, Any]]:
        env = dict(self.site.env or child_environment())
        with scratch_folder(self.checkout) as scratch:
            patterns = [*self.suite.tests]
            if not patterns or partial:
                patterns += _pytest_report(command, scratch, env)
            before = self._stamps(patterns)
            outcome = run_command(command, self.folder, self.suite.timeout, env=env, live=self.site.live, strict=True)
            written = self._written(patterns, before)
            self._refuse_faults(outcome, bool(written))
            copies = [self._keep(path, f"{self.tag}-tests-{index}") for index, path in enumerate(written)]
            results = self._read(copies, written)
        if (self.suite.tests or (patterns and not is_wrapped(command))) and not (
            written or outcome.exit_code or partial
        ):
            cause = f"suite `{self.suite.name}` passed, but did not write `{Path(patterns[0]).name}`"
            raise GateError("report-not-written", cause, "Make `tests` name the report that the command writes.")
        signature = "" if outcome.cut else signature_of(outcome.stdout, [str(self.site.root), str(self.checkout.root)])
        output = outcome.stdout[-_KEPT_OUTPUT_CHARS:]
        expects_report = partial or bool(written or (patterns and outcome.exit_code))
        attempt = Attempt(outcome.exit_code, output, signature, expects_report, partial, results)
        fields = {key: value for key, value in attempt._asdict().items() if key != "results"}
        return attempt, {"command": command, "seconds": outcome.seconds, **fields, "reports": copies}

    def keep_coverage(self) -> list[dict[str, str]]:
        written = self._written(self.suite.coverage, self.old_coverage)
        return [self._keep(path, f"{self.tag}-coverage-{index}") for index, path in enumerate(written)]

    def _stamps(self, patterns: Sequence[str]) -> Stamps:
        found = ((path, path.stat()) for pattern in patterns for path in globs.find_files(pattern, self.folder))
        return {path: (status.st_ino, status.st_mtime_ns, status.st_ctime_ns) for path, status in found}

    def _written(self, patterns: Sequence[str], before: Stamps) -> list[Path]:
        """A file that the command did not touch is a leftover of some earlier run."""
        touched = [path for path, stamp in self._stamps(patterns).items() if before.get(path) != stamp]
        return [path for path in touched if not path.is_relative_to(self.site.store)]

    def _origin(self, path: Path) -> str:
        return path.relative_to(self.site.root).as_posix() if path.is_relative_to(self.site.root) else path.name

    def _keep(self, path: Path, name: str) -> dict[str, str]:
        data = redact_bytes(read_bytes(path, self._origin(path), MAX_REPORT_BYTES))
        write_atomic(self.site.store / f"{name}{path.suffix}", data)
        return {
            "file": f"{name}{path.suffix}",
            "origin": self._origin(path),
            "sha256": hashlib.sha256(data).hexdigest(),
        }

    def _read(self, copies: Sequence[Mapping[str, str]], written: Sequence[Path]) -> Results | None:
        results = Results()
        for copy in copies:
            results.extend(read_tests((self.site.store / copy["file"]).read_bytes(), copy["origin"]))
        return make_portable(results, self.places, self.suite.name) if written else None

    def _refuse_faults(self, outcome: Outcome, reported: bool) -> None:
        name = self.suite.name
        if outcome.timed_out:
            cause = f"suite `{name}` ran past its timeout of {self.suite.timeout:g} s"
            raise GateError("suite-timeout", cause, "Fix the hang, or raise the suite's `timeout`.")
        said = missing_tool(outcome.stdout) if outcome.exit_code and not reported else None
        if outcome.not_found or said:
            said = (said or outcome.stdout.strip().rpartition("\n")[2])[-200:]
            raise GateError(
                "command-not-found", f"suite `{name}` could not start: {said}", not_found_fix(self.checkout)
            )


def not_found_fix(workspace: Workspace) -> str:
    if workspace.environment.actions:
        return "Install it first. The container has none of your toolchain: use `org/gate-action/host@v1` instead."
    return "Install it, or correct the command."


def _pytest_report(command: str, scratch: Path, env: dict[str, str]) -> list[str]:
    """Where one pytest call will write its JUnit report, after asking for one if the command does not."""
    if not is_plain_pytest(command):
        return []
    if own := own_pytest_report(command):
        return [own]
    report = scratch / "pytest.xml"
    env["PYTEST_ADDOPTS"] = f"{env.get('PYTEST_ADDOPTS', '')} {shlex.quote(f'--junitxml={report.as_posix()}')}".strip()
    return [str(report)]
