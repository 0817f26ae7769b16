"""Which checks exist, and what turns each one on. A check's modules are imported only when it is on.

For a check called NAME:

    gate.gather.NAME    gather(session) -> facts, with all the I/O
                        prefetch(session), optional: queue reports on session.reader
                        record(session), optional: execute commands and write state, for `gate run` and `--run`
    gate.checks.NAME    judge(facts) -> CheckResult, pure
    gate.publish.SIDECAR    publish(report, result, session), optional: files that only this check writes
"""

from collections.abc import Callable, Sequence
from importlib import import_module
from types import ModuleType
from typing import NamedTuple

from gate.session import Session


class Check(NamedTuple):
    name: str
    named: Callable[[Session], object]
    sidecar: str = ""

    @property
    def gatherer(self) -> ModuleType:
        return import_module(f"gate.checks.{self.name}.gather")

    @property
    def rules(self) -> ModuleType:
        return import_module(f"gate.checks.{self.name}.judge")


def _tests_named(session: Session) -> object:
    options, config = session.options, session.config
    has_suites = any(suite.command or suite.tests for suite in (*config.suites, *session.policy.base_suites))
    return options.tests or options.baseline or has_suites or config.forge or config.names("tests")


def _coverage_named(session: Session) -> object:
    options, config = session.options, session.config
    by_option = options.coverage or options.tier or options.app_type or options.patch
    has_reports = any(suite.coverage for suite in (*config.suites, *session.policy.base_suites))
    return by_option or has_reports or config.names("coverage") or _has_vibe_test_state(session)


def _has_vibe_test_state(session: Session) -> bool:
    """At the base too, or a change could turn the check off by deleting the folder."""
    folder, git, base = session.path(".vibe-test/state"), session.git, session.commits.base
    return folder.is_dir() or bool(git and base and git.run("ls-tree", base, "--", session.name_of(folder)))


CHECKS = (
    Check("tests", _tests_named),
    Check("coverage", _coverage_named, "vibe_test"),
    Check("criteria", lambda session: session.options.criteria or session.config.names("criteria"), "review_tests"),
    Check("stages", lambda session: session.options.stage or session.config.section("stages").get("stage"), "stages"),
    Check("completion", lambda session: session.options.completion or session.config.names("completion"), "completion"),
)


def needs_of(checks: Sequence[Check]) -> list[Check]:
    """Coverage and criteria read what the suites recorded, even when the tests themselves are not judged."""
    names = {check.name for check in checks}
    return list(CHECKS[:1]) if "tests" not in names and names & {"coverage", "criteria"} else []


def is_zero_config(session: Session) -> bool:
    """With nothing named, Gate looks for reports itself: it judges the tests and only shows the coverage."""
    return not session.options.only and not any(check.named(session) for check in CHECKS)


def active_checks(session: Session) -> list[Check]:
    if only := session.options.only:
        return [check for check in CHECKS if check.name in only]
    if named := [check for check in CHECKS if check.named(session)]:
        return named
    from gate.checks.discovery import discover_reports

    return list(CHECKS[:2] if discover_reports(session).coverage else CHECKS[:1])
