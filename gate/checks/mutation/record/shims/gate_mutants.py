"""A pytest plugin that runs the tests that Gate asks for, each time in a fork of this process."""

from __future__ import annotations

import os
import sys
from fcntl import LOCK_EX, LOCK_UN, flock
from functools import lru_cache
from importlib.machinery import SourceFileLoader
from typing import Any

import pytest
from gate_forks import Fork, Forker
from gate_guard import Guard
from gate_switch import SWITCH
from gate_watch import WHOLE_RUN, Watcher

if not __debug__:  # Gate turns pytest's rewriting off, and `-O` drops every other assert
    raise SystemExit("Python runs with -O")

TREE = os.environ["GATE_TREE"]
_OWN = os.environ["GATE_MUTATION"]
_SHARED = os.environ.pop("GATE_SHARED")
GUARD = Guard(_OWN + "/alone", [os.path.dirname(_OWN), _SHARED])


@lru_cache(maxsize=None)
def tree_path(path: Any) -> str:
    return os.path.relpath(os.path.realpath(path), TREE)


class Runner:
    fork: Fork  # only in a fork
    items: dict[str, Any]

    def __init__(self) -> None:
        self.forker, self.started, self.has_errors = Forker(), GUARD.clock(), False
        self.outcomes: set[str] = set()
        self.files: set[str] = set()  # all that a fork has to collect, if it is known

    def pass_point(self, point: str) -> None:
        """A fork starts before the `conftest` files, before `collection`, or before the `tests`."""
        SWITCH.enter(point, "")
        if hasattr(self, "fork"):
            return
        fork = self.forker.serve(GUARD.clock() - self.started) if point == "tests" else self.forker.leave_copy(point)
        if fork is None:
            return
        self.fork = fork
        SWITCH.read_active()
        SWITCH.enter(point, "")
        if "tests" in self.fork.request:
            # These tests stayed inside when they were watched, but a mutant may lead one out.
            GUARD.before_waiting = self.give_up
            if not GUARD.is_holding():
                GUARD.stand_down()
            self.files = {os.path.join(TREE, test.partition("::")[0]) for test in self.fork.request["tests"]}
            self.fork.begin("", self.fork.request["loading"] + self.fork.request["grace"])

    def give_up(self) -> None:
        """A wait would count against the test's time limit."""
        if self.fork.is_current():
            self.fork.end(is_unsettled=True)
        GUARD.stand_down()

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self) -> None:
        self.pass_point("collection")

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
        self.items = {tree_path(item.fspath) + "::" + item.nodeid.partition("::")[2]: item for item in session.items}
        for item in session.items:  # nobody reads a traceback here, and writing one takes longer than most tests
            item.repr_failure = item._repr_failure_py = lambda *_args, **_named: ""
        terminal = session.config.pluginmanager.get_plugin("terminalreporter")
        if hasattr(terminal, "_tw"):  # nor the dots, each of which would wake Gate
            terminal._tw.write = terminal._tw.write_raw = lambda *_args, **_named: None
        self.pass_point("tests")
        if "watch" in self.fork.request:
            Watcher(self.fork, list(self.items), self.outcomes_of, GUARD).watch()
        if self.fork.request["point"] != "tests" and self.has_errors:
            os._exit(1)
        self.run(session, self.fork.request["tests"])

    def outcomes_of(self, tests: list[str], at: int) -> set[str]:
        item, following = self.items[tests[at]], [self.items[test] for test in tests[at + 1 : at + 2]]
        self.outcomes.clear()
        item.ihook.pytest_runtest_protocol(item=item, nextitem=following[0] if following else None)
        return self.outcomes

    def run(self, session: Any, limits: dict[str, float]) -> None:
        tests = [test for test in limits if test in self.items]
        exclusive = set(self.fork.request["exclusive"])
        turn = os.open(_SHARED + "/turn", os.O_RDWR | os.O_CREAT)
        for at, test in enumerate(tests):
            # A test that fails on another worker's port or file would seem to catch the mutant.
            if test in exclusive or WHOLE_RUN in exclusive:
                self.fork.begin(test, 0)
                flock(turn, LOCK_EX)
            elif exclusive:
                flock(turn, LOCK_UN)
            SWITCH.deadline = SWITCH.spent() + limits[test]
            self.fork.begin(test, limits[test] + self.fork.request["grace"])
            if "failed" in self.outcomes_of(tests, at):
                self.fork.tell(failed=[test])
                try:
                    session._setupstate.teardown_exact(None)  # a fixture may hold something outside this process
                finally:
                    self.fork.end()
        self.fork.end(is_unsettled=len(tests) < len(limits))  # a mutant can change the parameters that name a test


RUNNER = Runner()


def cache_bytecode_in_tree() -> None:
    """Forks that collect would each compile every test. Outside the temporary checkout, the user's wish stands."""
    write = SourceFileLoader.set_data

    def write_in_tree(loader: Any, path: str, *data: Any, **options: Any) -> None:
        if os.path.realpath(path).startswith(TREE + os.sep):
            write(loader, path, *data, **options)

    SourceFileLoader.set_data = write_in_tree  # type: ignore[method-assign, assignment]
    sys.dont_write_bytecode = False


class SkipOtherFiles:
    def pytest_ignore_collect(self, collection_path: Any) -> bool | None:
        path = os.path.realpath(collection_path)
        is_other = RUNNER.files and path not in RUNNER.files and os.path.isfile(path)
        return True if is_other and not path.endswith("__init__.py") else None


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: Any) -> Any:
    # Tests that start pytest themselves must get an ordinary one.
    os.environ["PYTEST_ADDOPTS"] = os.environ.get("PYTEST_ADDOPTS", "").replace("-p gate_mutants --assert=plain", "")
    early_config.known_args_namespace.cov_source = []
    early_config.pluginmanager.register(RUNNER)
    if int(pytest.__version__.partition(".")[0]) >= 7:
        early_config.pluginmanager.register(SkipOtherFiles())
    if sys.dont_write_bytecode:
        cache_bytecode_in_tree()
    RUNNER.pass_point("conftest")
    yield


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_cmdline_main(config: Any) -> Any:
    config.option.maxfail = 0
    if getattr(config.option, "numprocesses", None):  # the suite's own run has no core to spare
        GUARD.wait()
    if hasattr(config.option, "numprocesses"):  # Gate has a worker for each core already
        config.option.numprocesses, config.option.dist, config.option.tx = 0, "no", []
    yield
