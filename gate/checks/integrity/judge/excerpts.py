"""The few lines of an edit that a reviewer needs to see, before and after."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from textwrap import dedent
from typing import NamedTuple

from gate.checks.tests.edits import FileEdit
from gate.checks.tests.pairing import Definition
from gate.repo.syntax import source_text

_LINES = 10
_LONGEST_COMPARED = 5_000


class Excerpt(NamedTuple):
    before: str = ""
    after: str = ""
    file: str | None = None
    line: int | None = None


def of_tests(old: Definition | None, new: Definition | None) -> Excerpt:
    before, after = (test.block.text if test else "" for test in (old, new))
    return _differing(before, after, new.file if new else None, new.block.span.first if new else 1)


def of_file(edit: FileEdit) -> Excerpt:
    before, after = (source_text(content or b"") for content in (edit.before, edit.after))
    if "\0" in before + after:
        return Excerpt(file=edit.path)
    return _differing(before, after, edit.path if edit.after is not None else None, 1)


def _differing(before: str, after: str, file: str | None, first: int) -> Excerpt:
    old, new = (text.split("\n") if text else [] for text in (before, after))
    compared = ([line.strip() for line in lines[:_LONGEST_COMPARED]] for lines in (old, new))
    hunks = [hunk for hunk in SequenceMatcher(None, next(compared), next(compared)).get_opcodes() if hunk[0] != "equal"]
    # What is taken away or replaced says more than what is only added.
    hunks = [hunk for hunk in hunks if hunk[0] != "insert"] or hunks
    removed = [line for _, start, end, _, _ in hunks for line in old[start:end]]
    added = [line for _, _, _, start, end in hunks for line in new[start:end]]
    line = first + min(hunks[0][3] if hunks else 0, max(len(new) - 1, 0))
    return Excerpt(shown(removed), shown(added), file, line if file else None)


def shown(lines: Sequence[str]) -> str:
    lines = [line for line in lines if line.strip()]
    return dedent("\n".join(lines[:_LINES])) + (f"\n… and {len(lines) - _LINES} more lines" if lines[_LINES:] else "")
