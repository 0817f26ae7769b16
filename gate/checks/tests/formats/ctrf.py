"""The Common Test Report Format."""

from typing import Any

from gate.checks.tests.formats.results import Results, failure
from gate.core.text import ForeignFormatError


def read(document: Any, timed: bool) -> Results:
    if not (isinstance(document["results"], dict) and "tests" in document["results"]):
        raise ForeignFormatError("JSON, but not a CTRF report: it has no `results.tests`")
    results = Results("ctrf", timed)
    for test in document["results"]["tests"]:
        suite = test.get("suite") or ""
        suite = suite if isinstance(suite, str) else " > ".join(suite)
        file = test.get("filePath") or test.get("filepath") or ""
        group, name, status = file or suite, str(test["name"]), test["status"].lower()
        if file:
            results.files[group] = file
        results.add_seconds(group, name, test.get("duration"), 0.001)
        results.add_tags(group, name, test.get("tags") or ())
        if status in ("skipped", "pending", "other"):
            results.skipped.add(group, name)
        elif status == "passed" and not (test.get("flaky") or test.get("retries")):
            results.passed.add(group, name)
        else:
            message, variant = test.get("message"), f"{suite}|{test.get('browser') or ''}"
            record = failure(group, name, message, test.get("trace"), file=file, line=test.get("line"), variant=variant)
            (results.add_flaky if status == "passed" else results.failed.append)(record)
    if (document["results"].get("summary") or {}).get("failed") and not (results.failed or results.flaky):
        results.add_crash("", "the report's summary counts failures, but no test shows one")
    return results
