"""The saved baseline: what a later run needs to know about this commit. See schemas/baseline.schema.json."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from gate.formats.sniff import opening
from gate.formats.tests import read_tests
from gate.formats.tests.results import Failure, Results
from gate.formats.text import FormatError, parse_json, reading
from gate.model import NOTHING

FILE_NAME = "baseline.json"
KIND = "gate-baseline"
VERSION = 1


class Baseline(NamedTuple):
    commit: str | None
    tests: Mapping[str, Results]  # by label
    regressions: frozenset[str] = frozenset()
    coverage: Mapping[str, Any] = NOTHING
    origin: str = ""  # where it came from, in words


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
        return Baseline(document["commit"], tests, regressions, dict(document.get("coverage", {})), name)


def _results(saved: Any) -> Results:
    results = Results()
    results.passed, results.skipped, results.files = saved["passed"], saved["skipped"], dict(saved["files"])
    if not all(isinstance(names, list) for names in (*results.passed.values(), *results.skipped.values())):
        raise FormatError("a list of test names is not a list")
    for key, failures in (("failed", results.failed), ("uncounted", results.uncounted)):
        for one in saved[key]:
            identity = Failure(one["group"], one["name"], variant=one["variant"], crash=one["crash"])
            failures.append(identity._replace(parts=tuple(one["parts"])))
    return results


def save_results(results: Results) -> dict[str, Any]:
    def identities(failures: Sequence[Failure]) -> list[dict[str, Any]]:
        return [{key: getattr(one, key) for key in ("group", "name", "variant", "crash", "parts")} for one in failures]

    return {
        "passed": results.passed,
        "skipped": results.skipped,
        "failed": identities(results.failed),
        "uncounted": identities(results.uncounted),
        "files": results.files,
    }


def write_baseline(commit: str | None, regressions: Sequence[str], fields: Mapping[str, Any]) -> Iterator[str]:
    header = {"kind": KIND, "schema_version": VERSION, "commit": commit, "regressions": sorted(regressions)}
    yield json.dumps(header | dict(fields), separators=(",", ":"))
    yield "\n"
