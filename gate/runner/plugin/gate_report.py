"""A pytest plugin that makes reports cheaper. It runs in the project's own Python, from 3.7.

pytest's writer adds a tenth to a suite of small tests. A test that simply passed needs only a name and a time, so it
is kept from the writer. Everything else goes to the writer as it came. Most of the time for a failure goes into
parsing the files of its traceback, so the syntax trees are kept for the next one.
"""

from __future__ import annotations

import os
import sys
from typing import Any
from xml.etree.ElementTree import Element

import pytest

PHASES = ("setup", "call", "teardown")
NEEDED = ("ET", "LogXML", "bin_xml_escape", "mangle_test_address")
FINDER_PARAMETERS = ("lineno", "source", "assertion", "astnode")


class Sieve:
    def __init__(self, writer: Any, junitxml: Any) -> None:
        self.writer, self.junitxml, self.write = writer, junitxml, writer.pytest_runtest_logreport
        self.held: dict[str, list[Any]] = {}
        self.written: set[str] = set()
        self.passed: list[tuple[str, float]] = []

    def take(self, report: Any) -> None:
        if report.outcome == "passed" and type(report).__name__ == "SubtestReport":  # its test reports too
            return
        test = report.nodeid
        reports = self.held.setdefault(test, [])
        reports.append(report)
        is_plain = report.outcome == "passed" and report.when == PHASES[len(reports) - 1] and not report.user_properties
        if not is_plain or test in self.written:
            self.written.add(test)
            for each in self.held.pop(test):
                self.write(each)
        elif report.when == "teardown":
            self.passed.append((test, sum(each.duration for each in self.held.pop(test))))

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self) -> None:
        for report in (report for reports in self.held.values() for report in reports):
            self.write(report)
        self.writer.stats["passed"] += len(self.passed)
        self.writer.node_reporters_ordered += [Passed(self.junitxml, *test) for test in self.passed]


class Passed:
    def __init__(self, junitxml: Any, test: str, seconds: float) -> None:
        self.junitxml, self.test, self.seconds = junitxml, test, seconds

    def to_xml(self) -> Element:
        *classes, name = self.junitxml.mangle_test_address(self.test)
        name = self.junitxml.bin_xml_escape(name)
        return Element("testcase", classname=".".join(classes), name=name, time=f"{self.seconds:.3f}")


def share_syntax_trees() -> None:
    module: Any = sys.modules.get("_pytest._code.code")
    find = getattr(module, "getstatementrange_ast", None)
    if find is None or find.__code__.co_varnames[: find.__code__.co_argcount] != FINDER_PARAMETERS:
        return
    trees: dict[str, Any] = {}

    def find_in_known_tree(lineno: int, source: Any, assertion: bool = False, astnode: Any = None) -> Any:
        text = str(source)
        found = find(lineno, source, assertion, astnode or trees.get(text))
        trees[text] = found[0]
        return found

    module.getstatementrange_ast = find_in_known_tree


def pytest_configure() -> None:
    share_syntax_trees()
    # Tests get the search path that they would have had.
    own = os.path.dirname(__file__)
    sys.path[:] = [entry for entry in sys.path if entry != own]
    kept = [entry for entry in os.environ.pop("PYTHONPATH", own).split(os.pathsep) if entry != own]
    if kept:
        os.environ["PYTHONPATH"] = os.pathsep.join(kept)


def pytest_collection_finish(session: Any) -> None:
    """Steps in only where the writer is as expected, and records nothing more of a test that passed."""
    plugins = session.config.pluginmanager
    junitxml = plugins.get_plugin("junitxml")
    if not all(hasattr(junitxml, name) for name in NEEDED):
        return
    writer: Any = next((plugin for plugin in plugins.get_plugins() if isinstance(plugin, junitxml.LogXML)), None)
    settings = [getattr(writer, name, None) or "" for name in ("family", "prefix", "report_duration", "logging")]
    if settings != ["xunit2", "", "total", "no"] or not hasattr(writer, "node_reporters_ordered"):
        return
    if any("record_xml_attribute" in getattr(item, "fixturenames", ()) for item in session.items):
        return
    plugins.unregister(writer)
    sieve = Sieve(writer, junitxml)
    writer.pytest_runtest_logreport = sieve.take
    plugins.register(writer)
    plugins.register(sieve)
