"""Vibe Test's audit.json and coverage.json."""

from collections.abc import Mapping
from datetime import UTC, datetime
from fractions import Fraction
from typing import Any, NamedTuple

from gate.core.text import FormatError, parse_json, reading

VERSION = 1
_FIX = "Run Vibe Test again, or delete the file."


class Audit(NamedTuple):
    updated: datetime
    tier: str | None = None
    app_type: str | None = None
    modifiers: tuple[str, ...] = ()


class Measurement(NamedTuple):
    measured: datetime
    commit: str | None
    levels: Mapping[str, Fraction]
    line_percent: Fraction | None
    honest: bool  # Vibe Test's own claim, which Gate trusts only when it is false
    reported_files: int | None
    source_files: int | None


def read_audit(data: bytes, name: str) -> Audit:
    with reading(name, "unreadable-state", _FIX):
        document = _document(data)
        found = document.get("classification") or {}
        tier, app_type = (str(found[key]).strip().lower() if found.get(key) else None for key in ("tier", "app_type"))
        modifiers = tuple(str(modifier).strip().lower() for modifier in found.get("modifiers") or ())
        return Audit(_time(document, "last_updated"), tier, app_type, modifiers)


def read_measurement(data: bytes, name: str) -> Measurement:
    with reading(name, "unreadable-state", _FIX):
        document = _document(data)
        commit = document.get("commit_hash") or (document.get("project") or {}).get("commit_hash")
        levels = {key: _percent(value) for key, value in (document.get("per_level") or {}).items() if value is not None}
        lines = (document.get("raw_coverage") or {}).get("lines")
        if not levels and lines is None:
            raise FormatError("holds no coverage: Vibe Test could not measure it")
        return Measurement(
            _time(document, "measured_at"),
            str(commit) if commit else None,
            levels,
            None if lines is None else _percent(lines),
            document.get("denominator_honest") in (True, None),
            _count(document.get("denominator_file_count")),
            _count(document.get("source_file_count")),
        )


def cherry_picked_at(data: bytes, name: str) -> datetime | None:
    """When the CLI's own summary was measured, if it found too few files in the report."""
    with reading(name, "unreadable-state", _FIX):
        document = _document(data)
        return _time(document, "measured_at") if (document.get("denominator") or {}).get("is_cherry_picked") else None


def _document(data: bytes) -> Any:
    document = parse_json(data)
    if document.get("schema_version", VERSION) != VERSION:
        raise FormatError(f"version {document['schema_version']!r:.20} of Vibe Test's state; Gate reads {VERSION}")
    return document


def _time(document: Any, key: str) -> datetime:
    try:
        time = datetime.fromisoformat(document[key].strip().upper())
    except (AttributeError, KeyError, ValueError) as error:
        raise FormatError(f"`{key}` must be a time in ISO 8601, such as 2026-03-01T12:00:00Z") from error
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def _percent(value: object) -> Fraction:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= 100:
        raise FormatError(f"`{value!s:.20}` is not a percentage from 0 to 100")
    return Fraction(str(value))


def _count(value: object) -> int | None:
    if value is None or (type(value) is int and value >= 0):
        return value
    raise FormatError(f"`{value!s:.20}` is not a number of files")
