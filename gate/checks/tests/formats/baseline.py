"""The saved baseline: what a later run needs to know about this commit. See schemas/baseline.schema.json."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from gate.checks.tests.formats import read_tests
from gate.checks.tests.formats.names import Names, TestId
from gate.checks.tests.formats.results import Failure, Results
from gate.core.baseline import KIND, VERSION
from gate.core.model import NOTHING
from gate.core.sniff import opening
from gate.core.text import FormatError, parse_json, reading

_SAVED = ("group", "name", "variant", "crash", "parts", "message", "kind", "trace_file", "trace_line")


class Record(NamedTuple):
    """One test's recent runs on the default branch."""

    outcomes: str  # a character for each, oldest first
    signatures: tuple[str, ...]  # of the ways in which it has flaked


class Baseline(NamedTuple):
    commit: str | None
    tests: Mapping[str, Results]  # by label
    regressions: frozenset[str] = frozenset()
    coverage: Mapping[str, Any] = NOTHING
    history: Mapping[str, Mapping[TestId, Record]] = NOTHING  # by label


def read_baseline(data: bytes, name: str) -> Baseline | Results:
    """A saved baseline, or a raw test report."""
    with reading(name, "unreadable-baseline", "Give a baseline.json that Gate saved, or the base's test reports."):
        start = opening(data, 4096)
        if not (start.startswith("{") and f'"{KIND}"' in start):
            return read_tests(data, name)
        document = parse_json(data)
        if document["schema_version"] != VERSION:
            raise FormatError(f"baseline version {document['schema_version']} needs a newer Gate than this one")
        if document.get("uncommitted"):
            raise FormatError("it was saved with uncommitted edits to the source, so it describes no commit")
        tests = {label: _results(saved) for label, saved in document.get("tests", {}).items()}
        regressions = frozenset(document["regressions"])
        history = {label: _history(saved) for label, saved in document.get("tests", {}).items()}
        return Baseline(document["commit"], tests, regressions, dict(document.get("coverage", {})), history)


def _history(saved: Any) -> dict[TestId, Record]:
    records = saved.get("history", ())
    return {(group, name): Record(str(outcomes), tuple(signatures)) for group, name, outcomes, signatures in records}


def _results(saved: Any) -> Results:
    results = Results()
    if not all(isinstance(text, str) for key in ("passed", "skipped", "files") for text in saved[key].values()):
        raise FormatError("its test names are not text")
    results.passed, results.skipped, results.files = Names(saved["passed"]), Names(saved["skipped"]), saved["files"]
    results.seconds = Names(saved.get("seconds"))
    results.failed, results.uncounted = list(map(_failure, saved["failed"])), list(map(_failure, saved["uncounted"]))
    return results


def _failure(entry: Any) -> Failure:
    return Failure(**{field: entry[field] for field in _SAVED if field in entry})._replace(parts=tuple(entry["parts"]))


def save_results(results: Results, history: Mapping[TestId, Record]) -> dict[str, Any]:
    def saved(failures: Sequence[Failure]) -> list[dict[str, Any]]:
        return [{field: getattr(failure, field) for field in _SAVED} for failure in failures]

    return {
        "passed": results.passed.as_texts(),
        "skipped": results.skipped.as_texts(),
        "failed": saved(results.failed),
        "uncounted": saved(results.uncounted),
        "files": results.files,
        "seconds": results.seconds.as_texts(),
        "history": [[*test, *record] for test, record in history.items()],
    }
