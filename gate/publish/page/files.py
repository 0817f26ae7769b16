"""Which files the page draws, the riskiest first, and their text."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from gate.core import paths
from gate.core.files import MIB
from gate.core.model import Finding, LineRuns, Report
from gate.repo.checkout import Checkout
from gate.repo.diff import Hunk

_KINDS = {"A": "new", "?": "new", "D": "deleted", "R": "renamed", "M": "edited", "T": "of another type"}
_LARGEST_FILE = MIB


class File(NamedTuple):
    path: str
    kind: str
    findings: Mapping[int, Finding]  # by their number on the page
    runs: LineRuns | None  # None if no coverage report speaks of it
    old_path: str = ""

    @property
    def is_changed(self) -> bool:
        return self.kind in _KINDS.values()


class Text(NamedTuple):
    lines: Sequence[str] = ()  # as the change leaves them
    hunks: Sequence[Hunk] = ()
    absence: str = ""  # why there are none to draw


def needs_attention(finding: Finding) -> bool:
    return finding.blocks or finding.review


def ranked_files(report: Report, checkout: Checkout, findings: Mapping[int, Finding]) -> list[File]:
    """The changed files, and other tracked ones in which something blocks or must be read."""
    change, runs = checkout.change, {path: run for check in report.checks for path, run in check.line_runs.items()}
    new_names = {old: new for new, old in change.renamed_from.items()}
    by_file: dict[str, dict[int, Finding]] = {}
    for number, finding in findings.items():
        path = finding.file or finding.subject.partition("::")[0]  # a removed test has only its name
        path = new_names.get(path, path)
        if change.touches(path) or (finding.line and needs_attention(finding) and path in checkout.listing.tracked):
            by_file.setdefault(path, {})[number] = finding
    files = []
    for path in {*change.status.keys() - new_names.keys(), *by_file}:
        kind = _KINDS.get(change.status.get(path, ""), "not changed")
        files.append(File(path, kind, by_file.get(path, {}), runs.get(path), change.renamed_from.get(path, "")))
    return sorted(files, key=_risk)


def _risk(file: File) -> tuple[bool, int, int, int, int, bool, bool, bool, str]:
    found = file.findings.values()
    return (
        not file.is_changed,  # many failing tests must not push the change itself off the page
        -sum(finding.blocks for finding in found) if found else 0,
        -sum(finding.review for finding in found) if found else 0,
        -len(file.runs.missed) if file.runs else 0,
        -len(found),
        file.kind == "deleted",
        file.runs is None,
        not paths.language(file.path),
        file.path,
    )


def read_texts(checkout: Checkout, files: Sequence[File]) -> Iterator[Text]:
    """Lazily, since the page may fill up first. Git is asked once, and only for diffs that no check has read."""
    diffs = checkout.diffs(file.path for file in files if not _is_large(checkout, file.path))
    for file in files:
        if file.kind == "deleted":
            yield Text(absence="The file is deleted.")
        elif _is_large(checkout, file.path) or b"\0" in (content := checkout.content(file.path)):
            yield Text(absence="Not drawn: the file is binary, or larger than 1 MiB.")
        else:
            lines = content.decode(errors="replace").removesuffix("\n").split("\n") if content else []
            whole = [Hunk(range(0), range(1, len(lines) + 1), (), lines)] if file.kind == "new" else []
            hunks = list(diffs[file.path].hunks()) if file.path in diffs else whole
            # A link or a submodule has a diff, but no lines of its own.
            is_text = all(hunk.new.stop <= len(lines) + 1 for hunk in hunks)
            yield Text(lines, hunks) if is_text else Text(absence="Not drawn: it is not a plain file in this checkout.")


def _is_large(checkout: Checkout, path: str) -> bool:
    try:
        return os.lstat(f"{checkout.root}/{path}").st_size > _LARGEST_FILE
    except OSError:
        return False
