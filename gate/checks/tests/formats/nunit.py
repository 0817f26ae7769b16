"""NUnit 3 XML."""

from xml.etree.ElementTree import Element

from gate.checks.tests.formats.results import Results, failure
from gate.core.xml import records


def read(data: bytes, timed: bool) -> Results:
    results = Results("nunit3", timed)
    for suites, elements in records(data, {"test-suite"}):
        for element in elements:
            if element.tag == "test-case":
                _read_case(results, suites[-1], element)
            elif element.tag == "failure" and _failed_by_itself(suites[-1]):
                results.add_crash(suites[-1].get("fullname", ""), element.findtext("message"), _trace(element))
    return results


def _failed_by_itself(suite: Element) -> bool:
    """A failed tear-down or an assembly that does not load fails no test case."""
    broken = suite.get("site") == "TearDown" or suite.get("label") in ("Invalid", "Cancelled")
    return suite.get("result") == "Failed" and (broken or suite.get("failed") == "0")


def _read_case(results: Results, suite: Element, case: Element) -> None:
    group, name = case.get("classname") or suite.get("fullname", ""), case.get("name", "")
    if len(case):
        results.add_tags(group, name, (entry.get("value") for entry in case.iterfind("properties/property")))
    results.add_seconds(group, name, case.get("duration"))
    result = case.get("result")
    if result in ("Passed", "Warning"):
        results.passed.add(group, name)
    elif result in ("Skipped", "Inconclusive"):
        results.skipped.add(group, name)
    else:
        problem, message = case.find("failure"), case.findtext("failure/message") or case.get("label")
        trace = "" if problem is None else _trace(problem)
        results.failed.append(failure(group, name, message, trace, variant=case.get("fullname", "")))


def _trace(problem: Element) -> str:
    return f"{problem.findtext('message') or ''}\n{problem.findtext('stack-trace') or ''}"
