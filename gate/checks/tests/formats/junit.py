"""JUnit XML in its many dialects. Only `testcase` elements count: header totals are often wrong."""

import re
from collections import Counter
from collections.abc import Mapping
from xml.etree.ElementTree import Element

from gate.checks.tests.formats.names import Names, single_line
from gate.checks.tests.formats.results import Failure, Results, failure
from gate.core.xml import records

_SUITES = frozenset({"testsuites", "testsuite"})
_FAILED = ("failure", "error")
_CONTENT = ("testcase", "testsuite", *_FAILED)
_RETRIED = ("flakyFailure", "flakyError", "rerunFailure", "rerunError", "rerun")
_SKIPPED_STATES = frozenset({"notrun", "skipped", "disabled", "suppressed", "pending", "untested"})
_FAILED_STATES = frozenset({"fail", "failed", "failure", "error", "errored", "broken", "timeout", "aborted", "crashed"})
_CRASH_MESSAGES = ("collection failure", "internal error")  # pytest's
_MODULE_MESSAGES = ("collection failure", "collection skipped")
_NODE_TEST_FILE = r"[/\\]([\w.-]+\.[cm]?[jt]s):\d"
_CRASH_NAMES = ("TestMain", "[build failed]", "initializationError", "executionError", "Test suite failed to run")


def read(data: bytes, timed: bool) -> Results:
    results = Results("junit", timed)
    claimed: dict[Element, bool] = {}  # the suites whose header counts failures, and whether each has no content
    pytest_total = ""
    for suites, elements in records(data, _SUITES):
        suite = suites[-1]
        if _total(suite, "failures") or _total(suite, "errors"):
            claimed[suite] = claimed.get(suite, True) and not any(child.tag.endswith(_CONTENT) for child in elements)
        if suite.get("name") == "pytest":
            pytest_total = suite.get("tests", "")
        _read_run(results, suites, elements)
    if pytest_total.isdecimal() and results.size > int(pytest_total):
        _fold_reruns(results)
    for name in _unexplained(results, claimed):
        results.add_crash(name, "the report's header counts failures, but no test case shows one")
    return results


def _unexplained(results: Results, claimed: Mapping[Element, bool]) -> list[str]:
    """Some runners count a crash in a header and write no case for it. Others count a skipped test as a failure."""
    # RSpec writes every failed example as a `failure`, so what it counts as errors happened outside them.
    names = [
        suite.get("name", "")
        for suite, is_empty in claimed.items()
        if is_empty or (suite.get("name") == "rspec" and _total(suite, "errors"))
    ]
    counted_skips = sum(_total(suite, "skipped") for suite in claimed if suite.tag == "testsuite")
    is_node = "test" in results.skipped.groups  # its header also counts a `todo` that fails
    has_suspects = results.failures or results.flaky or len(results.skipped) > counted_skips or is_node
    return names or ([""] if claimed and not has_suspects else [])


def _fold_reruns(results: Results) -> None:
    """pytest-rerunfailures writes each failed attempt but the last as an empty record, which reads as a pass."""
    outcomes = {*results.skipped, *(record.id for record in results.failed)}
    attempts = Counter(test for test in results.passed if test not in outcomes)
    results.passed = Names.of_tests(attempts)
    results.flaky += [Failure(*test) for test in attempts if attempts[test] > 1]


def _total(suite: Element, name: str) -> int:
    return int(total) if (total := suite.get(name, "")).isdecimal() else 0


def _read_run(results: Results, suites: list[Element], elements: list[Element]) -> None:
    suite = suites[-1]
    suite_name = suite.get("name", "")
    suite_file = suite.get("file") or suite.get("filepath") or (suite_name if "." in suite_name else "")
    group, passes = "", list[str]()
    for element in elements:
        attributes = element.attrib
        # Nearly every record is a plain pass in the same class as the one before, so this test comes first.
        is_plain = not len(element) and "status" not in attributes and "result" not in attributes
        if (
            is_plain
            and attributes.get("classname") == group
            and element.tag == "testcase"
            and (name := attributes.get("name"))
            and "\n" not in name
        ):
            passes.append(name)
        elif element.tag == "testcase":
            if (own := attributes.get("classname") or attributes.get("file") or suite_name) != group:
                results.passed.add_lines(group, passes)
                group, passes = own, []
                if file := attributes.get("file") or suite_file:
                    results.files.setdefault(own, file)
            if is_plain and (attributes.get("name") or own != "pytest"):
                passes.append(single_line(attributes.get("name", "")))
            else:
                _read_case(results, suites, element, own)
        else:
            _read_other(results, suites, element)
    results.passed.add_lines(group, passes)
    for case in elements if results.timed else ():
        if case.tag == "testcase":
            own = case.get("classname") or case.get("file") or suite_name
            results.add_seconds(own, case.get("name", ""), case.get("time"))


def _read_other(results: Results, suites: list[Element], element: Element) -> None:
    suite = suites[-1]
    if element.tag in _FAILED:
        results.add_crash(suite.get("name", ""), element.get("message"), element.text, suite.get("file"))
    elif element.tag.endswith(("}testsuite", "}testcase")):
        for inner in element.iter():
            inner.tag = inner.tag.rpartition("}")[2]
        is_suite = element.tag == "testsuite"
        _read_run(results, [*suites, element] if is_suite else suites, element[:] if is_suite else [element])
    elif len(element) and element.tag != "properties":
        _read_run(results, [*suites, element] if element.tag in _SUITES else suites, element[:])


def _read_case(results: Results, suites: list[Element], case: Element, group: str) -> None:
    name = case.get("name", "")
    only = case[0].tag if len(case) == 1 and "status" not in case.attrib and "result" not in case.attrib else ""
    if only in ("skipped", "system-out") and case.get("classname") and name:  # the commonest by far
        (results.skipped if only == "skipped" else results.passed).add(group, name)
    elif name or group != "pytest" or len(case):
        _read_outcome(results, suites, case, group)
    else:  # all that pytest writes of the test that Ctrl-C or pytest.exit ended
        results.add_crash("", "the run was interrupted", cut_short=True)


def _read_outcome(results: Results, suites: list[Element], case: Element, group: str) -> None:
    name = case.get("name", "")
    children = {child.tag: child for child in reversed(case)}
    states = {case.get("status", "").lower(), case.get("result", "").lower()}
    if not case.get("classname") and any(child.get("message") in _MODULE_MESSAGES for child in case):
        group = ""  # the name is the module's own
    if "properties" in children:
        tags = (f"{entry.get('name', '')}={entry.get('value', entry.text or '')}" for entry in children["properties"])
        results.add_tags(group, name, tags)
    skip = children.get("skipped")
    if skip is not None and skip.get("type") == "todo":  # it is allowed to fail
        results.skipped.add(group, name)
    elif skip is not None and _could_not_start(case, skip):
        results.failed.append(_failure(suites, case, group, skip))
    elif tag := next((tag for tag in _FAILED if tag in children), None):
        # Subtests share a record, so a second failure in it is one that the base must have had too.
        further = tuple(f"failure {n}" for n in range(2, sum(child.tag in _FAILED for child in case) + 1))
        results.failed.append(_failure(suites, case, group, children[tag])._replace(parts=further))
    elif "skipped" in children or states & _SKIPPED_STATES:
        results.skipped.add(group, name)
    elif states & _FAILED_STATES:
        results.failed.append(_failure(suites, case, group, case))
    elif tag := next((tag for tag in _RETRIED if tag in children), None):
        results.add_flaky(_failure(suites, case, group, children[tag]))
    else:
        results.passed.add(group, name)
    if "testcase" in children:
        _read_run(results, suites, case.findall("testcase"))


def _could_not_start(case: Element, skip: Element) -> bool:
    """CTest fails a test that is "Not Run", but writes it as skipped. Its real skips say SKIP_ and why."""
    is_not_run = case.get("status") == "notrun" and "result" not in case.attrib
    is_ctest = is_not_run and case.get("name") == case.get("classname")
    return is_ctest and not skip.get("message", "SKIP_").startswith(("SKIP_", "Disabled"))


def _failure(suites: list[Element], case: Element, group: str, problem: Element) -> Failure:
    name, message = case.get("name", ""), problem.get("message", "")
    detail = "".join(problem.itertext()).strip() and "".join(problem.itertext())
    crash = message in _CRASH_MESSAGES or name in _CRASH_NAMES
    if message == _CRASH_MESSAGES[0]:
        raised = re.findall(r"(?m)^E +([\w.]+(?:Error|Exception|Warning)\b.*)", detail) or detail.strip().split("\n")
        message = f"{message}: {raised[-1].removeprefix('E ').strip()}"
    elif message.startswith('failed on setup with "file ') and (cause := re.search(r"(?m)^E +(.*)", detail)):
        message = f'failed on setup with "{cause[1]}"'
    elif message.lower() in ("failed", "test failed"):  # says nothing that the trace does not
        message = ""
    message = message or ("" if detail else problem.get("type", ""))
    file, line = case.get("file") or problem.get("file"), problem.get("line") or case.get("line")
    trace, variant = detail or case.findtext("system-out"), _variant(suites, case, detail)
    return failure(group, name, message, trace, file=file, line=line, variant=variant, crash=crash)


def _variant(suites: list[Element], case: Element, detail: str) -> str:
    # Playwright, whose root has an `id`, puts the browser in `hostname`; elsewhere it is the machine.
    project = suites[-1].get("hostname", "") if "id" in suites[0].attrib else ""
    places = [*(suite.get("name", "") for suite in suites if suite.tag == "testsuite"), case.get("file", "")]
    # Node calls every class `test`, so only a trace tells one file's test from its namesake in another.
    places += re.findall(_NODE_TEST_FILE, detail)[:1] if case.get("classname") == "test" else []
    return "|".join([project, *(_portable(place.replace("\\", "/")) for place in places)])


def _portable(place: str) -> str:
    return place.rpartition("/")[2] if place.startswith("/") or place[1:3] == ":/" else place
