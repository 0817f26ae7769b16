"""Runs one suite, or some of its tests, in one checkout, and keeps a copy of each report that a run really wrote."""

import hashlib
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from gate.checks.tests.attempts import Attempt, outcome_of, signature_of
from gate.checks.tests.formats import read_tests
from gate.checks.tests.formats.results import Results
from gate.checks.tests.gather.places import Locator
from gate.checks.tests.gather.regroup import make_portable
from gate.checks.tests.gather.rerun import rerun_command
from gate.config import Suite
from gate.config.commands import is_wrapped, missing_tool
from gate.core import console, globs
from gate.core.files import MAX_REPORT_BYTES, read_bytes, write_atomic
from gate.core.model import GateError
from gate.core.secrets import redact_bytes
from gate.core.words import count
from gate.runner.adapters import find_adapter
from gate.runner.adapters.adapter import Call, Setting, Shard, Target
from gate.runner.adapters.pytest import LISTING, with_plugin
from gate.runner.process import Outcome, child_environment, run_command
from gate.runner.worktree import scratch_folder
from gate.runner.wrappers import unwrapped

_KEPT_OUTPUT_CHARS = 4000
_LONGEST_COMMAND = 30_000  # Windows allows little more

Stamps = dict[Path, tuple[int, ...]]
Targets = Sequence[Target] | None  # their files start at the repository's root; None is the whole suite


class Site(NamedTuple):
    """Where a suite runs, and where copies of its reports go."""

    side: str
    root: Path
    cwd: Path
    store: Path
    env: Mapping[str, str] | None = None


class Run(NamedTuple):
    attempt: Attempt
    results: Results
    record: dict[str, Any]  # as the state file holds it
    coverage: Sequence[dict[str, str]] = ()


class SuiteRunner:
    """Its methods raise GateError for what no retry cures: a missing command, a timeout, an unreadable report."""

    def __init__(self, places: Locator, suite: Suite, site: Site, shard: Shard | None = None) -> None:
        self.places, self.suite, self.site, self.shard = places, suite, site, shard
        self.folder = Path(os.path.normpath(site.cwd / suite.working_dir))
        self.adapter = find_adapter(suite.command, self.folder)
        self._env, self._runs = site.env or child_environment(), 0

    @property
    def can_narrow(self) -> bool:
        return bool(self.adapter or self.suite.rerun)

    @cached_property
    def steps(self) -> str:
        """The command with its wrappers opened."""
        return unwrapped(self.suite.command, self.folder, self.ask)

    def run(self, targets: Targets = None, live: bool = False) -> Run:
        """Run these tests. If they cannot be named, or none of them then runs, run the whole suite."""
        if targets and (run := self.run_narrow(targets)):
            return run
        with self._setting() as setting:
            return self._run(self._whole(setting), setting, "", live)

    def run_narrow(self, targets: Sequence[Target], may_be_empty: bool = False) -> Run | None:
        """With `may_be_empty`, a report with no test in it means that the files belong to another suite."""
        with self._setting() as setting:
            call = self._narrow(targets, setting)
            if call is None or len(call.command) > _LONGEST_COMMAND:
                return None
            with self._reports_kept(call):
                run = self._run(call, setting, count(len(targets), "test" if targets[0].name else "file"))
        by_name = all(target.group for target in targets) and not (self.adapter and not self.adapter.skips_the_rest)
        if may_be_empty and run.attempt.results and self.adapter and not self.suite.rerun:
            return run
        results = run.attempt.results or Results()
        return run if results.passed or results.failures or (results.skipped and not by_name) else None

    def goes_on_to_pass(self) -> bool:
        """Whether the steps after pytest pass when its failures do not stop them."""
        with self._setting() as setting:
            call = with_plugin(Call(self.suite.command), {"go_on": True}, setting)
            with self._reports_kept(call):
                return self._execute(call.command, call.env).exit_code == 0

    def ask(self, command: str) -> str:
        return run_command(
            command, self.folder, self.suite.timeout, env=self._env, live=False, stderr_apart=True
        ).stdout

    @contextmanager
    def _setting(self) -> Iterator[Setting]:
        with scratch_folder(self.places.checkout) as scratch:
            yield Setting(self.folder, scratch, self._env, not self.suite.tests, self.ask)

    def _whole(self, setting: Setting) -> Call:
        command, shard = self.suite.command, self.shard
        if "{shard}" in command:
            number, shards = shard[:2] if shard else (1, 1)
            command = command.replace("{shard}", str(number)).replace("{shards}", str(shards))
            adapter = find_adapter(command, self.folder)
            return adapter.whole(setting) if adapter else Call(command)
        if shard and not self.adapter:
            fix = "Put `{shard}` and `{shards}` into its command, where the runner takes them."
            raise GateError("bad-config", f"Gate cannot split the runner of suite `{self.suite.name}` itself", fix)
        if not self.adapter:
            return Call(command)
        return self.adapter.shard(shard, setting) if shard else self.adapter.whole(setting)

    def _narrow(self, targets: Sequence[Target], setting: Setting) -> Call | None:
        if self.suite.rerun and (command := rerun_command(self.places, self.suite, targets)):
            if (adapter := find_adapter(command, self.folder)) is None:
                return Call(command)
            return adapter.whole(setting._replace(wants_report=not self.suite.tests or adapter.name == "pytest"))
        if self.adapter and "{shard}" not in self.suite.command and all(target.file.name for target in targets):
            here = [target._replace(file=self.site.root / target.file) for target in targets]
            return self.adapter.narrow(here, setting)
        return None

    @contextmanager
    def _reports_kept(self, call: Call) -> Iterator[None]:
        """Later steps read the suite's reports, so an extra run must leave them as the whole one wrote them."""
        patterns = filter(None, (*self.suite.tests, *self.suite.coverage, call.report))
        saved = {path: path.read_bytes() for path in self._stamps(list(patterns))}
        try:
            yield
        finally:
            for path, content in saved.items():
                write_atomic(path, content)

    def _execute(self, command: str, env: Mapping[str, str], live: bool = False) -> Outcome:
        return run_command(command, self.folder, self.suite.timeout, env={**self._env, **env}, live=live, strict=True)

    def _run(self, call: Call, setting: Setting, narrowed_to: str, live: bool = False) -> Run:
        suite, self._runs = self.suite, self._runs + 1
        tag, title = f"{self.site.side.partition(' ')[0]}-{self._runs}", f"gate: {suite.name} at {self.site.side}"
        if live:
            console.log(title)
        patterns = [*suite.tests, *filter(None, [call.report])]
        before = self._stamps([*patterns, *suite.coverage])
        outcome = self._execute(call.command or "true", call.env, live)
        written = self._written(patterns, before)
        if outcome.exit_code and not suite.tests:  # then the output says more than an empty report does
            written = [path for path in written if path.stat().st_size]
        self._refuse_faults(outcome, bool(written))
        is_owed = call.command and (suite.tests or (patterns and not is_wrapped(call.command)))
        if is_owed and not (written or outcome.exit_code or narrowed_to):
            cause = f"suite `{suite.name}` passed, but did not write `{Path(patterns[0]).name}`"
            raise GateError("report-not-written", cause, "Make `tests` name the report that the command writes.")
        copies = [self._keep(path, f"{tag}-tests-{index}") for index, path in enumerate(written)]
        roots = [str(self.site.root), str(self.places.checkout.root)]
        attempt = Attempt(
            exit_code=outcome.exit_code,
            output=outcome.stdout[-_KEPT_OUTPUT_CHARS:],
            signature="" if outcome.cut or not outcome.exit_code else signature_of(outcome.stdout, roots),
            expects_report=bool(narrowed_to or written or not call.command or (patterns and outcome.exit_code)),
            partial=bool(narrowed_to),
            results=read_copies(self.site.store, copies, self.places, suite.name),
        )
        listing = setting.scratch / LISTING
        record = {key: value for key, value in attempt._asdict().items() if key != "results"}
        record |= {"command": call.command, "seconds": outcome.seconds, "reports": copies}
        record |= {"listing": listing.read_text() if listing.exists() else call.listing} if self.shard else {}
        coverage = [] if narrowed_to else self._written(suite.coverage, before)
        results = outcome_of(attempt)
        summary = count(len(results.failures), "failure") if results.failures else "passed"
        console.log(f"{title}{narrowed_to and f', {narrowed_to} alone'}: {summary} in {outcome.seconds:.1f} s")
        kept = [self._keep(path, f"{tag}-coverage-{at}") for at, path in enumerate(coverage)]
        return Run(attempt, results, record, kept)

    def _stamps(self, patterns: Sequence[str]) -> Stamps:
        found = ((path, path.stat()) for pattern in patterns for path in globs.find_files(pattern, self.folder))
        return {path: (status.st_ino, status.st_mtime_ns, status.st_ctime_ns) for path, status in found}

    def _written(self, patterns: Sequence[str], before: Stamps) -> list[Path]:
        """A file that the command did not touch is a leftover of some earlier run."""
        touched = [path for path, stamp in self._stamps(patterns).items() if before.get(path) != stamp]
        return [path for path in touched if not path.is_relative_to(self.site.store)]

    def _keep(self, path: Path, name: str) -> dict[str, str]:
        origin = path.relative_to(self.site.root).as_posix() if path.is_relative_to(self.site.root) else path.name
        data = redact_bytes(read_bytes(path, origin, MAX_REPORT_BYTES))
        write_atomic(self.site.store / f"{name}{path.suffix}", data)
        return {"file": f"{name}{path.suffix}", "origin": origin, "sha256": hashlib.sha256(data).hexdigest()}

    def _refuse_faults(self, outcome: Outcome, reported: bool) -> None:
        name = self.suite.name
        if outcome.timed_out:
            cause = f"suite `{name}` ran past its timeout of {self.suite.timeout:g} s"
            raise GateError("suite-timeout", cause, "Fix the hang, or raise the suite's `timeout`.")
        said = missing_tool(outcome.stdout) if outcome.exit_code and not reported else None
        if outcome.not_found or said:
            said = (said or outcome.stdout.strip().rpartition("\n")[2])[-200:]
            fix = "Install it, or correct the command."
            if self.places.checkout.environment.actions:
                fix = (
                    "Install it first. The container has none of your toolchain: use `org/gate-action/host@v1` instead."
                )
            raise GateError("command-not-found", f"suite `{name}` could not start: {said}", fix)


def read_copies(store: Path, copies: Sequence[Mapping[str, str]], places: Locator, label: str) -> Results | None:
    results = Results()
    for copy in copies:
        results.extend(read_tests((store / copy["file"]).read_bytes(), copy["origin"]))
    return make_portable(results, places, label) if copies else None
