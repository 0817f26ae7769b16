"""A pytest plugin that runs the tests that Gate asks for, each time in a fork of this process."""

from __future__ import annotations

import os
import sys
import time
from typing import Any

import pytest
from gate_forks import Fork, serve
from gate_switch import SWITCH

IS_EARLY = bool(os.environ.pop("GATE_FORK_EARLY", ""))
TREE = os.environ["GATE_TREE"]
_now = time.monotonic  # tests may freeze the clock


class Runner:
    fork: Fork
    items: dict[str, Any]

    def __init__(self) -> None:
        self.started, self.outcomes, self.has_errors = _now(), set(), False  # type: float, set[str], bool

    def start_fork(self) -> None:
        self.fork = serve(_now() - self.started)
        SWITCH.read_active()
        SWITCH.enter("import", "")

    def pytest_collectreport(self, report: Any) -> None:
        self.has_errors |= report.failed

    def pytest_runtest_logreport(self, report: Any) -> None:
        self.outcomes.add(report.outcome)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Any:
        is_shared = fixturedef.scope != "function" and SWITCH.phase == "test"
        if is_shared:
            SWITCH.enter("fixture", SWITCH.test)
        yield
        if is_shared:
            SWITCH.enter("test", SWITCH.test)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: Any) -> None:
        files = {path: os.path.relpath(os.path.realpath(path), TREE) for path in {i.fspath for i in session.items}}
        self.items = {files[item.fspath] + "::" + item.nodeid.partition("::")[2]: item for item in session.items}
        for item in session.items:  # nobody reads a traceback here, and writing one takes longer than most tests
            item.repr_failure = item._repr_failure_py = lambda *_args, **_named: ""
        if not IS_EARLY:
            self.start_fork()
        if "watch" in self.fork.request:
            self.watch()
        if IS_EARLY and self.has_errors:
            os._exit(1)
        self.run(session, self.fork.request["tests"])

    def passes(self, tests: list[str], at: int) -> bool:
        item, following = self.items[tests[at]], [self.items[test] for test in tests[at + 1 : at + 2]]
        self.outcomes.clear()
        item.ihook.pytest_runtest_protocol(item=item, nextitem=following[0] if following else None)
        return "failed" not in self.outcomes

    def watch(self) -> None:
        tests, passed, failed = list(self.items), {}, []
        first_to_reach: dict[int, str] = {}
        for at, test in enumerate(tests):
            SWITCH.enter("test", test)
            started = _now()
            if not self.passes(tests, at):
                failed.append(test)
            elif "passed" in self.outcomes:
                passed[test] = _now() - started
            for number in SWITCH:
                first_to_reach.setdefault(number, test)
        getattr(sys.modules.get("sitecustomize"), "log_imports", list)()
        again = list(dict.fromkeys(first_to_reach.values()))
        for at, test in enumerate(again):
            SWITCH.enter("again", test)
            self.passes(again, at)
        self.fork.end(passed=passed, failed=failed)

    def run(self, session: Any, limits: dict[str, float]) -> None:
        tests = [test for test in limits if test in self.items]
        for at, test in enumerate(tests):
            self.fork.begin(test, limits[test])
            if not self.passes(tests, at):
                self.fork.tell(failed=[test])
                try:
                    session._setupstate.teardown_exact(None)  # a fixture may hold something outside this process
                finally:
                    self.fork.end()
        self.fork.end(missing=len(tests) < len(limits))


RUNNER = Runner()


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: Any) -> Any:
    # Tests that start pytest themselves must get an ordinary one.
    os.environ["PYTEST_ADDOPTS"] = os.environ.get("PYTEST_ADDOPTS", "").replace("-p gate_mutants", "")
    early_config.known_args_namespace.cov_source = []
    early_config.pluginmanager.register(RUNNER)
    SWITCH.enter("import", "")
    if IS_EARLY:
        RUNNER.start_fork()
        RUNNER.fork.begin("", 0 if "watch" in RUNNER.fork.request else RUNNER.fork.request["loading"])
    yield


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_cmdline_main(config: Any) -> Any:
    config.option.maxfail = 0
    if hasattr(config.option, "numprocesses"):  # Gate has a worker for each core already
        config.option.numprocesses, config.option.dist, config.option.tx = 0, "no", []
    yield
