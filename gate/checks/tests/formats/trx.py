"""Visual Studio's TRX. Results come first and name their class only through a definition further on."""

import re
from xml.etree.ElementTree import Element

from gate.checks.tests.formats.results import Failure, Results, failure
from gate.core.xml import records

_NAMESPACE = "{http://microsoft.com/schemas/VisualStudio/TeamTest/2010}"
_CONTAINERS = frozenset(f"{space}{name}" for space in ("", _NAMESPACE) for name in ("Results", "TestDefinitions"))
_PASSED = frozenset({"Passed", "PassedButRunAborted", "Warning", "Completed"})
_SKIPPED = frozenset({"NotExecuted", "Inconclusive", "Pending"})


def read(data: bytes, timed: bool) -> Results:
    results = Results("trx", timed)
    outcomes: list[tuple[str, str, str, Failure | None]] = []
    definitions: dict[str, tuple[str, list[str | None], str]] = {}
    summary = None
    for _, elements in records(data, _CONTAINERS):
        for element in elements:
            tag = element.tag.removeprefix(_NAMESPACE)
            if tag == "UnitTestResult":
                outcomes.append(_outcome(element))
            elif tag == "UnitTest":
                definitions[element.get("id", "")] = _definition(element)
            elif tag == "ResultSummary":
                summary = element
    for test_id, full_name, outcome, failed in outcomes:
        group, tags, framework = definitions.get(test_id, ("", [], ""))
        name = full_name.removeprefix(f"{group}.")
        results.add_tags(group, name, tags)
        if failed:
            results.failed.append(failed._replace(group=group, name=name, variant=framework))
        else:
            (results.passed.add if outcome in _PASSED else results.skipped.add)(group, name)
    if summary is not None:
        _read_summary(results, summary)
    return results


def _outcome(result: Element) -> tuple[str, str, str, Failure | None]:
    outcome, failed = result.get("outcome", ""), None
    if outcome not in _PASSED and outcome not in _SKIPPED:
        message = result.findtext(".//{*}ErrorInfo/{*}Message") or outcome
        failed = failure("", "", message, f"{message}\n{result.findtext('.//{*}StackTrace') or ''}")
        rows = (row for row in result.iterfind("{*}InnerResults/*") if row.get("outcome") not in _PASSED | _SKIPPED)
        failed = failed._replace(parts=tuple(row.get("testName", "") for row in rows))
    return result.get("testId", ""), result.get("testName", ""), outcome, failed


def _definition(test: Element) -> tuple[str, list[str | None], str]:
    group, tags = "", []
    for child in test.iter():
        if class_name := child.get("className"):
            group = class_name.partition(", ")[0]  # MSTest appends the assembly
        elif child.tag.endswith(("TestCategoryItem", "Value")):
            tags.append(child.get("TestCategory") or child.text)
    framework = re.search(r"[/\\](net(?:coreapp|standard)?\d[\w.-]*)[/\\]", test.get("storage", "").lower())
    return group, tags, framework[1] if framework else ""


def _read_summary(results: Results, summary: Element) -> None:
    log = "\n".join(info.text or "" for info in summary.iterfind(".//{*}RunInfo/{*}Text"))
    outcome = summary.get("outcome")
    aborted = outcome in ("Aborted", "Error", "Timeout") or "test run was aborted" in log
    if aborted or (outcome == "Failed" and not results.failed):
        results.add_crash("", f"the test run ended as {'aborted' if aborted else 'failed'}", log, cut_short=aborted)
