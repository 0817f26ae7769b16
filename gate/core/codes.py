"""What each finding code means. Each folder has its own codes.toml; `gate explain` and docs/findings.md read them."""

import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple


class Entry(NamedTuple):
    area: str
    title: str
    meaning: str
    fix: str


@cache
def catalogue() -> dict[str, Entry]:
    return {
        code: Entry(file.parent.name, **fields)
        for file in sorted(Path(__file__).parents[1].rglob("codes.toml"))
        for code, fields in tomllib.loads(file.read_text("utf-8")).items()
    }
