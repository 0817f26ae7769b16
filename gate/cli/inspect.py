"""`gate inspect`: tells what kind of file it is given, and sums up how Gate reads it."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from gate.checks.tests.formats import parse_tests
from gate.core import console
from gate.core.files import MAX_DOCUMENT_BYTES, MAX_REPORT_BYTES, MIB, read_bytes
from gate.core.paths import ending
from gate.core.sniff import opening
from gate.core.text import ForeignFormatError, FormatError, decode, reading
lazy from gate.checks.coverage.facts import measure
lazy from gate.checks.coverage.formats import parse_coverage
lazy from gate.checks.criteria.facts import Origin, Stated
lazy from gate.checks.criteria.formats import parse_criteria
lazy from gate.checks.criteria.judge.identity import identify

_DOCUMENT_ENDINGS = ("md", "markdown", "mdx", "feature")


@click.command("inspect", epilog="Example: gate inspect junit.xml --format json")
@click.argument("file", type=click.Path(path_type=Path, readable=False))
@click.option("--format", "style", type=click.Choice(["text", "json"], case_sensitive=False), default="text")
def command(file: Path, style: str) -> None:
    """Show how a test report, coverage report or criteria document is read."""
    description = _describe(read_bytes(file, str(file), MAX_REPORT_BYTES), str(file))
    if style == "json":
        console.write(console.inert_json(json.dumps(description)))
    else:
        console.write(console.inert("\n".join(_line(key, value) for key, value in description.items())))


def _line(key: str, value: Any) -> str:
    if not isinstance(value, list):
        return f"{key}: {value}"
    items = ("  ".join(map(str, filter(None, item.values()))) if isinstance(item, dict) else item for item in value)
    return "\n".join([f"{key}: {len(value)}", *(f"  {item}" for item in items)])


def _describe(data: bytes, name: str) -> dict[str, Any]:
    fix = "Give a whole test report, coverage report or Markdown document; docs/formats.md lists the formats."
    with reading(name, "unreadable-report", fix):
        # A document may quote a report, so its file name decides.
        if ending(name) in _DOCUMENT_ENDINGS:
            return _criteria(data, name)
        for describer in (_tests, _coverage):
            with suppress(ForeignFormatError):
                return describer(data)
        if opening(data)[:1] not in "<{" and (document := _criteria(data, name))["criteria"]:
            return document
        raise FormatError("not a test report, a coverage report or a document with criteria")


def _tests(data: bytes) -> dict[str, Any]:
    results = parse_tests(data)
    counts = {"passed": len(results.passed), "failed": len(results.failed), "skipped": len(results.skipped)}
    crashes = [f"{record.group}: {record.message}".removeprefix(": ") for record in results.uncounted if record.crash]
    return {"kind": "tests", "format": results.format, "tests": sum(counts.values()), **counts, "crashes": crashes}


def _coverage(data: bytes) -> dict[str, Any]:
    coverage = parse_coverage(data)
    _, files, lines, covered = measure(coverage.files)
    return {"kind": "coverage", "format": coverage.format, "files": len(files), "lines": lines, "covered": covered}


def _criteria(data: bytes, name: str) -> dict[str, Any]:
    if len(data) > MAX_DOCUMENT_BYTES:
        raise FormatError(f"not a report, and larger than the {MAX_DOCUMENT_BYTES // MIB} MiB that a document may be")
    extraction = parse_criteria(decode(data), name)
    items = identify(Origin(name, "", [Stated(criterion, name) for criterion in extraction.criteria]))
    criteria = [
        {"id": item.id, "text": item.criterion.text, "type": item.criterion.type, "line": item.criterion.line}
        for item in items
    ]
    empty = [f"line {line}" for line in extraction.empty_sections]
    return {"kind": "criteria", "criteria": criteria, "empty_sections": empty}
