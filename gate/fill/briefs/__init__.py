"""Fills the brief of each role from its template."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from string import Template

from gate.checks.criteria.facts import Origin
from gate.config import Suite
from gate.core import schema
from gate.core.paths import RepoFiles
from gate.fill.tasks import Task

ROLES = ("validator", "skeptic", "prober", "implementer")
_FOLDER = Path(__file__).parent


def write_brief(role: str, tasks: Sequence[Task], origin: Origin, suites: Sequence[Suite], files: RepoFiles) -> str:
    items = [{key: value for key, value in task._asdict().items() if value} for task in tasks]
    template = "\n".join((_FOLDER / f"{name}.md").read_text("utf-8") for name in (role, "common"))
    return Template(template).substitute(
        feature=origin.name,
        documents=_bullets(origin.documents),
        background=_bullets(list(_background(origin, sorted(files.paths)))),
        commands=_bullets([f"{suite.command} (in {suite.working_dir})" for suite in suites]),
        items=json.dumps(items, indent=2, ensure_ascii=False),
        schema=json.dumps(schema.load(f"fill-{role}"), indent=1),
    )


def _background(origin: Origin, files: Sequence[str]) -> Iterator[str]:
    """The glossary and decision records, from the feature's folder upwards."""
    folders = [folder for document in origin.documents[:1] for folder in Path(document).parents] or [Path()]
    for folder in dict.fromkeys(place for above in folders for place in (above, above / "docs")):
        glossary, records = (folder / "CONTEXT.md").as_posix(), f"{(folder / 'adr').as_posix()}/"
        yield from (file for file in files if file == glossary or file.startswith(records))


def _bullets(lines: Sequence[str]) -> str:
    return "\n".join(f"- {line}" for line in lines) or "- none"
