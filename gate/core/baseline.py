"""The envelope of baseline.json, in which each check keeps a section. See schemas/baseline.schema.json."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

FILE_NAME = "baseline.json"
KIND = "gate-baseline"
VERSION = 1
_KEYS_AT_ONCE = 32
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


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
