"""Reads gate.yml or forge.yaml into a Config, or says which line is wrong."""

import math
import re
from collections.abc import Mapping
from typing import Any

lazy from jsonschema import ValidationError

from gate.config import Config, Suite
from gate.config.forge import is_forge, translate_forge
from gate.core import schema
from gate.core.model import GateError
from gate.core.text import FormatError, decode, reading
from gate.core.words import shorten, suggest
from gate.core.yaml import KeyPath, YamlDocument, parse_yaml
lazy from gate.core.codes import catalogue

_SEE_DOCS = "See docs/config.md."
_TYPE_NAMES = {"object": "a mapping", "array": "a list", "string": "text", "boolean": "true or false"}
_QUANTITY = re.compile(r"(\d+(?:\.\d+)?)\s*(%|s|m|min|h|)")
_UNITS = {"%": {"%": 1}, "seconds": {"s": 1, "m": 60, "min": 60, "h": 3600}}


def load_config(data: bytes, name: str) -> Config:
    with reading(name, "bad-config", _SEE_DOCS):
        document = parse_yaml(decode(data))
        forge = is_forge(document.value)
        config = Config(name, forge)
        if forge:
            document, config = translate_forge(document, config)
        lines: dict[KeyPath, int] = {}
        settings = _normalized(document, lines)
    if violation := schema.first_violation(settings, "config"):
        message, fix, path = _explain(violation)
        raise GateError("bad-config", message, fix, name, lines.get(path))
    if settings.get("severity"):
        settings["severity"] = _known_codes(settings["severity"], name, lines)
    suites = tuple(_suite(entry) for entry in settings.pop("suites", ()))
    for index, suite in enumerate(suites):
        if suite.name in (earlier.name for earlier in suites[:index]):
            message = f"two suites are named `{suite.name}`"
            raise GateError("bad-config", message, "Rename one.", name, lines.get(("suites", index)))
    return config._replace(suites=suites, settings=settings)


def _known_codes(levels: Mapping[str, str], name: str, lines: Mapping[KeyPath, int]) -> dict[str, str]:
    codes = {typed: typed.strip().lower().replace("_", "-") for typed in levels}
    for typed, code in codes.items():
        if code not in catalogue():
            line = lines.get(("severity", typed))
            raise GateError("bad-config", f"`{typed}` is not a finding code", suggest(code, catalogue()), name, line)
    return {code: levels[typed] for typed, code in codes.items()}


def _suite(entry: Mapping[str, Any]) -> Suite:
    values: dict[str, Any] = {key: tuple(value) if isinstance(value, list) else value for key, value in entry.items()}
    return Suite(**values)


def _normalized(document: YamlDocument, lines: dict[KeyPath, int]) -> Any:
    """Undo harmless differences in typing, as the schema allows: letter case, `80%`, one item for a list."""

    def walk(value: Any, rule: Mapping[str, Any], typed: KeyPath, path: KeyPath) -> Any:
        if typed in document.lines:
            lines[path] = document.lines[typed]
        kinds = rule.get("type", ())
        if "object" in kinds and (value is None or isinstance(value, dict)):
            known, mapping = rule.get("properties", {}), {}
            for key, item in (value or {}).items():
                name = plain if (plain := key.strip().lower().replace("-", "_")) in known else key
                if name in mapping:
                    raise FormatError(f"`{name}` is set twice", document.lines.get((*typed, key)))
                inner = known.get(name) or rule.get("additionalProperties") or {}
                mapping[name] = walk(item, inner, (*typed, key), (*path, name))
            return mapping
        if "array" in kinds and (value is None or isinstance(value, list) or "string" in kinds):
            items = value if isinstance(value, list) else [] if value is None else [value]
            return [walk(item, rule.get("items", {}), (*typed, at), (*path, at)) for at, item in enumerate(items)]
        return _scalar(value, rule)

    return walk(document.value, schema.load("config"), (), ())


def _scalar(value: Any, rule: Mapping[str, Any]) -> Any:
    if rule.get("type") == "string" and type(value) in (int, float, bool):
        return str(value).lower()
    if not isinstance(value, str):
        return str(value) if isinstance(value, float) and not math.isfinite(value) else value
    plain = value.strip().lower()
    if rule.get("type") == "boolean":
        return {"true": True, "false": False}.get(plain, value)
    if rule.get("type") in ("number", "integer") and (quantity := _QUANTITY.fullmatch(plain)):
        scale = {"": 1, **_UNITS.get(rule.get("x-unit", ""), {})}.get(quantity[2])
        return value if scale is None else (float if "." in quantity[1] else int)(quantity[1]) * scale
    hyphenated = re.sub(r"[ _]", "-", plain)
    return next((choice for choice in rule.get("enum", ()) if str(choice) in (plain, hyphenated)), value)


def _explain(violation: ValidationError) -> tuple[str, str, KeyPath]:
    path: KeyPath = tuple(violation.absolute_path)
    place = next((f"`{part}`" for part in reversed(path) if isinstance(part, str)), "the config")
    rule: Any = violation.schema
    value: Any = violation.instance
    if violation.validator == "additionalProperties":
        unknown = next(key for key in value if key not in rule["properties"])
        return f"unknown key `{unknown}`", suggest(unknown, rule["properties"]), (*path, unknown)
    if violation.validator == "enum":
        return f"`{value}` is not a value of {place}", suggest(str(value), map(str, rule["enum"])), path
    if violation.validator == "maxItems":
        message = f"{place} has {len(value):,} entries, more than the limit of {rule['maxItems']:,}"
        return message, "Merge some of them; docs/limits.md lists the limits.", path
    if violation.validator == "type":
        kind = rule["type"] if isinstance(rule["type"], str) else rule["type"][0]
        wanted = _TYPE_NAMES.get(kind, "a whole number" if kind == "integer" else "a number")
        given = "empty" if value is None else f"`{shorten(str(value), 60)}`"
        return f"{place} must be {wanted}, not {given}", rule.get("description", _SEE_DOCS), path
    return f"{place}: {shorten(violation.message, 200)}", rule.get("description", _SEE_DOCS), path
