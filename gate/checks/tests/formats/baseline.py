"""The saved baseline: what a later run needs to know about this commit. See schemas/baseline.schema.json."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from gate.checks.tests.formats import read_tests
from gate.checks.tests.formats.names import Names
from gate.checks.tests.formats.results import Failure, Results
from gate.core.model import NOTHING
from gate.core.sniff import opening
from gate.core.text import FormatError, parse_json, reading

FILE_NAME = "baseline.json"
KIND = "gate-baseline"
VERSION = 1
_KEYS_AT_ONCE = 32
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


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
    if not all(isinstance(text, str) for key in ("passed", "skipped", "files") for text in saved[key].values()):
        raise FormatError("its test names are not text")
    results.passed, results.skipped, results.files = Names(saved["passed"]), Names(saved["skipped"]), saved["files"]
    for key, failures in (("failed", results.failed), ("uncounted", results.uncounted)):
        for one in saved[key]:
            identity = Failure(one["group"], one["name"], variant=one["variant"], crash=one["crash"])
            failures.append(identity._replace(parts=tuple(one["parts"])))
    return results


def save_results(results: Results) -> dict[str, Any]:
    def identities(failures: Sequence[Failure]) -> list[dict[str, Any]]:
        return [{key: getattr(one, key) for key in ("group", "name", "variant", "crash", "parts")} for one in failures]

    return {
        "passed": results.passed.as_texts(),
        "skipped": results.skipped.as_texts(),
        "failed": identities(results.failed),
        "uncounted": identities(results.uncounted),
        "files": results.files,
    }


def write_baseline(commit: str | None, regressions: Sequence[str], fields: Mapping[str, Any]) -> Iterator[str]:
    header = {"kind": KIND, "schema_version": VERSION, "commit": commit, "regressions": sorted(regressions)}
    yield from _in_pieces(header | dict(fields))
    yield "\n"


def _in_pieces(mapping: Mapping[str, Any]) -> Iterator[str]:
    """JSON a few keys at a time: one text of many megabytes costs more to allocate than to encode."""
    yield "{"
    if any(isinstance(value, dict) for value in mapping.values()):
        for index, (key, value) in enumerate(mapping.items()):
            yield f"{',' * bool(index)}{_encode(key)}:"
            yield from _in_pieces(value) if isinstance(value, dict) else [_encode(value)]
    else:
        items = list(mapping.items())
        for start in range(0, len(items), _KEYS_AT_ONCE):
            yield "," * bool(start) + _encode(dict(items[start : start + _KEYS_AT_ONCE]))[1:-1]
    yield "}"
