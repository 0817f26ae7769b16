"""The JSON Schemas that ship with Gate, and validation against them."""

import json
from functools import cache
from pathlib import Path
from typing import Any

lazy from jsonschema import Draft202012Validator, ValidationError
lazy from jsonschema.exceptions import best_match
lazy from referencing import Registry, Resource

_PACKAGE = Path(__file__).parents[1]
# A wheel holds the schemas inside the package; a checkout holds them beside it.
FOLDER = _PACKAGE / "schemas" if (_PACKAGE / "schemas").is_dir() else _PACKAGE.parent / "schemas"


@cache
def load(name: str) -> dict[str, Any]:
    schema: dict[str, Any] = json.loads((FOLDER / f"{name}.schema.json").read_bytes())
    return schema


def first_violation(value: Any, name: str) -> ValidationError | None:
    def sibling(uri: str) -> Resource[Any]:
        return Resource.from_contents(load(uri.removesuffix(".schema.json")))

    validator = Draft202012Validator(load(name), registry=Registry(retrieve=sibling))  # type: ignore[call-arg]
    violation: ValidationError | None = best_match(validator.iter_errors(value))
    return violation
