"""Rows that failed before they could look at the work. Such a failure says nothing, so a person decides the row."""

import re
from collections.abc import Set

from gate.checks.evidence.citations import paths_in
from gate.checks.stages.facts import Run
from gate.checks.stages.formats import shell
from gate.checks.stages.formats.handoff import Handoff
from gate.checks.stages.formats.rows import SpecRow
from gate.core import paths

_SYNTAX_ERROR = re.compile(r"\S*bash: -c: line \d+: (?:syntax error|unexpected EOF)")
_ABSENT = re.compile(r"^(.*?)['’]?(?: for reading)?: No such file", re.MULTILINE)
_OUTSIDE = re.compile(r"[ '‘]/")
_TESTS_OUTSIDE = re.compile(r"""test -[def] ["']?[/~][^&|;]*(?:$|&& echo \w+$)""")  # it fails in silence


def why_unread(row: SpecRow, run: Run, handoff: Handoff, top_names: Set[str]) -> str:
    if _SYNTAX_ERROR.match(run.stderr):
        return "bash cannot parse its command"
    if not shell.only_reads(row.command) or "PWD" in row.command:
        return ""
    errors = _ABSENT.findall(run.stderr)
    inside = [re.split(r"[ '‘]", error)[-1] for error in errors if not _OUTSIDE.search(error)]
    if not inside:
        is_absent = errors or _TESTS_OUTSIDE.match(row.command)
        return "it reads a path outside the repository, which is not there" if is_absent else ""
    stand_in = all(_may_stand_in(path, row, handoff, top_names) for path in inside)
    return "it reads a path that is not there, and that may stand for another" if stand_in else ""


def _may_stand_in(path: str, row: SpecRow, handoff: Handoff, top_names: Set[str]) -> bool:
    """As `original.md` may. Source, a file that the handoff asks for, and one in a real folder are simply missing."""
    top = path.removeprefix("./").partition("/")[0]
    asked = (*handoff.files, *(entry.citation.text for entry in handoff.manifest), *paths_in(row.criterion))
    is_known = top in top_names or "*" in top or any(top in name.split("/") for name in asked)
    must_exist = any(clause.kind == "exists" for clause in row.expected.clauses)
    return bool(handoff.files) and not (is_known or must_exist or row.folder or paths.language(path))
