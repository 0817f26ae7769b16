"""The JSON that `jest --json` and `vitest --reporter=json` write."""

from typing import Any

from gate.checks.tests.formats.results import Results, failure

_SUITE_FAILED = "Test suite failed to run"
_SKIPPED = ("pending", "skipped", "todo", "disabled")


def read(document: Any, timed: bool) -> Results:
    results = Results("jest-json", timed)
    for suite in document["testResults"]:
        file = suite.get("name") or suite.get("testFilePath") or ""
        results.files[file] = file
        failed_before = len(results.failed)
        for test in suite["assertionResults"] if "assertionResults" in suite else suite["testResults"]:
            _read_test(results, file, test)
        failed = suite.get("status") == "failed" or suite.get("testExecError")
        if failed and (len(results.failed) == failed_before or _SUITE_FAILED in (suite.get("message") or "")):
            detail = suite.get("message") or suite.get("failureMessage") or "the file failed outside its tests"
            results.add_crash(file, detail.rpartition(_SUITE_FAILED)[2], detail, file)
    if document.get("wasInterrupted"):
        results.add_crash("", "the run was interrupted", cut_short=True)
    elif document.get("success") is False and not results.failures and document["testResults"]:
        results.add_crash("", "the run failed, but no test did")
    return results


def _read_test(results: Results, file: str, test: Any) -> None:
    name = " > ".join([*filter(None, test.get("ancestorTitles") or ()), test.get("title") or test.get("fullName", "")])
    results.add_seconds(file, name, test.get("duration"), 0.001)
    results.add_tags(file, name, test.get("tags") or ())
    status = test["status"]
    # Vitest keeps the errors of earlier attempts; Jest counts invocations.
    errors = test.get("failureMessages") or test.get("retryReasons") or ()
    if status in _SKIPPED:
        results.skipped.add(file, name)
    elif status == "passed" and not errors and (test.get("invocations") or 1) == 1:
        results.passed.add(file, name)
    else:
        line = (test.get("location") or {}).get("line")
        record = failure(file, name, "", "\n".join(map(str, errors)), file=file, line=line)
        (results.add_flaky if status == "passed" else results.failed.append)(record)
