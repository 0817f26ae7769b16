"""GitHub's own descriptions of its API, which scripts/fetch_github_schemas.py downloads."""

import json
import os
from functools import cache
from pathlib import Path

import pytest
from jsonschema import Draft4Validator

FOLDER = Path(__file__).parents[3] / ".cache" / "github"
_SAMPLES = {"integer": 1, "number": 1, "boolean": False, "string": "", "array": []}


def require(present, reason):
    """Skip a test that lacks a tool, except where every tool is promised."""
    if not present:
        (pytest.fail if os.environ.get("GATE_REQUIRE_TOOLS") == "1" else pytest.skip)(reason)


def require_descriptions():
    present = all((FOLDER / name).exists() for name in ("schema.graphql.version", "openapi.json.version"))
    require(present, "needs GitHub's API descriptions: run `python scripts/fetch_github_schemas.py`")


@cache
def graphql_schema():
    from graphql import build_schema

    return build_schema((FOLDER / "schema.graphql").read_text("utf-8"), assume_valid=True, no_location=True)


@cache
def _openapi():
    def with_null(entry):
        return {"anyOf": [{"type": "null"}, entry]} if entry.get("nullable") is True else entry

    return json.loads((FOLDER / "openapi.json").read_bytes(), object_hook=with_null)


def _resolve(entry):
    while "$ref" in entry:
        _, _, kind, name = entry["$ref"].split("/")
        entry = _openapi()["components"][kind][name]
    return entry


def complete(value, schema):
    """The value, with a placeholder for every field that the schema requires and the value lacks."""
    schema = _resolve(schema)
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        if value is None or (value is ... and {"type": "null"} in choices):
            return None
        kind = "object" if isinstance(value, dict) else None
        fitting = [one for one in choices if one != {"type": "null"} and kind in (None, _resolve(one).get("type"))]
        return complete(value, fitting[0]) if fitting else value
    if schema.get("type") == "object" and (value is ... or isinstance(value, dict)):
        given = dict.fromkeys(schema.get("required", ()), ...) | ({} if value is ... else value)
        assert set(given) <= set(schema["properties"]), f"GitHub has no {set(given) - set(schema['properties'])}"
        return {key: complete(item, schema["properties"][key]) for key, item in given.items()}
    if isinstance(value, list):
        return [complete(item, schema["items"]) for item in value]
    return schema.get("enum", [_SAMPLES.get(schema.get("type"))])[0] if value is ... else value


class Operation:
    def __init__(self, method, template):
        self.described = _openapi()["paths"]["/repos/{owner}/{repo}/" + template][method.lower()]

    def check_request(self, query, body):
        known = {_resolve(parameter)["name"] for parameter in self.described["parameters"]}
        assert set(query) <= known, f"unknown parameters {set(query) - known}"
        if body is not None:
            _validate(body, self.described["requestBody"]["content"]["application/json"]["schema"])

    def reply(self, status, value):
        schema = _resolve(self.described["responses"][str(status)])["content"]["application/json"]["schema"]
        whole = complete(value, schema)
        _validate(whole, schema)
        return whole


def _validate(value, schema):
    Draft4Validator({**schema, "components": _openapi()["components"]}).validate(value)
