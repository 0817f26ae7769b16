"""JUnit XML in its many dialects. Only `testcase` elements count: header totals are often wrong."""

import re
from xml.etree.ElementTree import Element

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


def read(data: bytes) -> Results:
    results = Results("junit")
    claims_failures, caseless = False, dict[Element, bool]()
    for suites, elements in records(data, _SUITES):
        if _claims_failures(suite := suites[-1]):
            claims_failures = True
            caseless[suite] = caseless.get(suite, True) and not any(child.tag.endswith(_CONTENT) for child in elements)
        _read_run(results, suites, elements)
    # Some runners count a crash in a header and write no case for it.
    unexplained = [suite.get("name", "") for suite, is_caseless in caseless.items() if is_caseless]
    if claims_failures and not (unexplained or results.failures or results.flaky or results.skipped):
        unexplained = [""]
    for name in unexplained:
        results.add_crash(name, "the report's header counts failures, but no test case shows one")
    return results


def _claims_failures(suite: Element) -> bool:
    return any(suite.get(total, "").lstrip("0").isdecimal() for total in ("failures", "errors"))


def _read_run(results: Results, suites: list[Element], elements: list[Element]) -> None:
    suite = suites[-1]
    suite_name = suite.get("name", "")
    suite_file = suite.get("file") or suite.get("filepath") or (suite_name if "." in suite_name else "")
    group = None
    for element in elements:
        if element.tag != "testcase":
            _read_other(results, suites, element)
            continue
        get = element.get
        if (own := get("classname") or get("file") or suite_name) != group:
            group = own
            if file := get("file") or suite_file:
                results.files.setdefault(own, file)
        if len(element) or get("status") or get("result"):
            _read_case(results, suites, element, own)
        elif (name := get("name")) or own != "pytest":
            results.passed.add(own, name or "")
        else:  # all that pytest writes of the test that Ctrl-C or pytest.exit ended
            results.add_crash("", "the run was interrupted", cut_short=True)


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
    if len(case) == 1 and case[0].tag == "skipped" and case.get("classname"):  # the commonest by far
        results.skipped.add(group, name)
        return
    children = {child.tag: child for child in reversed(case)}
    states = {case.get("status", "").lower(), case.get("result", "").lower()}
    if not case.get("classname") and any(child.get("message") in _MODULE_MESSAGES for child in case):
        group = ""  # the name is the module's own
    if "properties" in children:
        tags = (f"{entry.get('name', '')}={entry.get('value', entry.text or '')}" for entry in children["properties"])
        results.add_tags(group, name, tags)
    if tag := next((tag for tag in _FAILED if tag in children), None):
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


def _failure(suites: list[Element], case: Element, group: str, problem: Element) -> Failure:
    name, message = case.get("name", ""), problem.get("message", "")
    detail = "".join(problem.itertext()).strip() and "".join(problem.itertext())
    crash = message in _CRASH_MESSAGES or name in _CRASH_NAMES
    if message == _CRASH_MESSAGES[0]:
        message = f"{message}: {detail.strip().rpartition(chr(10))[2].removeprefix('E').strip()}"
    elif message.lower() in ("failed", "test failed"):  # says nothing that the trace does not
        message = ""
    return failure(
        group,
        name,
        message or ("" if detail else problem.get("type")),
        detail or case.findtext("system-out"),
        file=case.get("file") or problem.get("file"),
        line=problem.get("line") or case.get("line"),
        variant=_variant(suites, case, detail),
        crash=crash,
    )


def _variant(suites: list[Element], case: Element, detail: str) -> str:
    # Playwright, whose root has an `id`, puts the browser in `hostname`; elsewhere it is the machine.
    project = suites[-1].get("hostname", "") if "id" in suites[0].attrib else ""
    places = [*(suite.get("name", "") for suite in suites if suite.tag == "testsuite"), case.get("file", "")]
    # Node calls every class `test`, so only a trace tells one file's test from its namesake in another.
    places += re.findall(_NODE_TEST_FILE, detail)[:1] if case.get("classname") == "test" else []
    return "|".join([project, *(_portable(place.replace("\\", "/")) for place in places)])


def _portable(place: str) -> str:
    return place.rpartition("/")[2] if place.startswith("/") or place[1:3] == ":/" else place
