"""A pytest plugin that runs the tests that Gate asks for, each time in a fork of this process."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from hashlib import sha256
from importlib import import_module
from importlib.machinery import SourceFileLoader
from itertools import islice
from typing import Any

import pytest
from gate_forks import Fork, serve
from gate_switch import SWITCH

if not __debug__:  # Gate turns pytest's rewriting off, and `-O` drops every other assert
    raise SystemExit("Python runs with -O")

FORK_AT = os.environ.pop("GATE_FORK_AT")  # before the `conftest` files, before `collection`, or before the `tests`
TREE = os.environ["GATE_TREE"]
_now, _make_folder = time.monotonic, os.mkdir  # tests may replace these


@lru_cache(maxsize=None)  # noqa: UP033
def tree_path(path: Any) -> str:
    return os.path.relpath(os.path.realpath(path), TREE)


class Runner:
    fork: Fork
    items: dict[str, Any]

    def __init__(self) -> None:
        self.started, self.has_errors = _now(), False
        self.outcomes: set[str] = set()
        self.files: set[str] = set()  # all that a fork has to collect, if it is known

    def pass_point(self, point: str) -> None:
        SWITCH.enter(point, "")
        if point != FORK_AT:
            return
        standard = getattr(sys, "stdlib_module_names", ())
        for name in os.environ.pop("GATE_PRELOAD").split():  # or every fork would import them
            with suppress(Exception):
                import_module(name)
        self.fork = serve(_now() - self.started, [name for name in sys.modules if name.partition(".")[0] in standard])
        SWITCH.read_active()
        SWITCH.enter(point, "")
        if "tests" in self.fork.request:
            self.files = {os.path.join(TREE, test.partition("::")[0]) for test in self.fork.request["tests"]}
            self.fork.begin("", self.fork.request["loading"] + self.fork.request["grace"])

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self) -> None:
        self.pass_point("collection")

    def pytest_collectstart(self, collector: Any) -> None:
        SWITCH.enter("collection", tree_path(collector.fspath))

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
        self.pass_point("tests")
        if "watch" in self.fork.request:
            self.watch(self.share(self.fork.request["watch"]))
        if FORK_AT != "tests" and self.has_errors:
            os._exit(1)
        self.run(session, self.fork.request["tests"])

    def passes(self, tests: list[str], at: int) -> bool:
        item, following = self.items[tests[at]], [self.items[test] for test in tests[at + 1 : at + 2]]
        self.outcomes.clear()
        item.ihook.pytest_runtest_protocol(item=item, nextitem=following[0] if following else None)
        return "failed" not in self.outcomes

    def share(self, claims: str) -> Iterator[str]:
        """The tests of each file that no other worker has claimed by the time that this one gets there."""
        is_own: dict[str, bool] = {}
        for test in self.items:
            file = test.partition("::")[0]
            if file not in is_own:
                is_own[file] = False
                with suppress(FileExistsError):
                    _make_folder(f"{claims}/{sha256(os.fsencode(file)).hexdigest()}")
                    is_own[file] = True
            if is_own[file]:
                yield test

    def watch(self, share: Iterator[str]) -> None:
        tests, passed, failed, skips = list(islice(share, 1)), {}, [], 0
        first_to_reach: dict[int, str] = {}
        for at, test in enumerate(tests):
            tests += islice(share, 1)  # pytest has to know the next test, to keep the fixtures that they share
            SWITCH.enter("test", test)
            started = _now()
            if not self.passes(tests, at):
                failed.append(test)
            elif "passed" in self.outcomes:
                passed[test] = _now() - started
            skips += "skipped" in self.outcomes
            for number in SWITCH:
                first_to_reach.setdefault(number, test)
        getattr(sys.modules.get("sitecustomize"), "log_imports", list)()
        again = list(dict.fromkeys(first_to_reach.values()))
        for at, test in enumerate(again):
            SWITCH.enter("again", test)
            self.passes(again, at)
        self.fork.end(passed=passed, failed=failed, skips=skips, order=list(self.items))

    def run(self, session: Any, limits: dict[str, float]) -> None:
        tests = [test for test in limits if test in self.items]
        for at, test in enumerate(tests):
            SWITCH.deadline = SWITCH.spent() + limits[test]
            self.fork.begin(test, limits[test] + self.fork.request["grace"])
            if not self.passes(tests, at):
                self.fork.tell(failed=[test])
                try:
                    session._setupstate.teardown_exact(None)  # a fixture may hold something outside this process
                finally:
                    self.fork.end()
        self.fork.end(missing=len(tests) < len(limits))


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
    if hasattr(config.option, "numprocesses"):  # Gate has a worker for each core already
        config.option.numprocesses, config.option.dist, config.option.tx = 0, "no", []
    yield
