"""xUnit.net XML, versions 1 to 3."""

from xml.etree.ElementTree import Element

from gate.checks.tests.formats.results import Results, failure
from gate.core.xml import records


def read(data: bytes, timed: bool) -> Results:
    results = Results("xunit", timed)
    for ancestors, elements in records(data, {"assembly", "collection", "class", "errors"}):
        for element in elements:
            if element.tag == "test":
                _read_test(results, element, ancestors)
            elif element.tag == "error":
                results.add_crash(element.get("name") or element.get("type", ""), *_problem(element))
    return results


def _read_test(results: Results, test: Element, ancestors: list[Element]) -> None:
    group = test.get("type", "")
    name = test.get("name", "").removeprefix(f"{group}.")
    if len(test):
        results.add_tags(group, name, (f"{trait.get('name')}={trait.get('value')}" for trait in test.iter("trait")))
    if file := test.get("source-file"):
        results.files.setdefault(group, file)
    results.add_seconds(group, name, test.get("time"))
    result = test.get("result")
    if result == "Pass":
        results.passed.add(group, name)
    elif result in ("Skip", "NotRun"):
        results.skipped.add(group, name)
    else:
        framework = "".join(parent.get("target-framework", "") for parent in ancestors)
        record = failure(group, name, *_problem(test), variant=framework, file=file, line=test.get("source-line"))
        results.failed.append(record)


def _problem(element: Element) -> tuple[str, str]:
    message = element.findtext("failure/message") or ""
    return message, f"{message}\n{element.findtext('failure/stack-trace') or ''}"
