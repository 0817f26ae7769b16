"""Where a row's paths lead. Authors write them from the folder of the work, and from before the task is archived."""

import re
from collections.abc import Set
from pathlib import Path, PurePosixPath

from gate.checks.evidence.citations import is_path, paths_in
from gate.checks.stages.formats import shell
from gate.checks.stages.formats.rows import SpecRow
from gate.checks.stages.gather.task import FOLDER, Task
from gate.core import globs

# Such a row may be checking that a file has moved away.
_ASKS_FOR_ABSENCE = re.compile(r"!|\|\||\bcd ")
_ACTIVE = re.compile(rf"{re.escape(FOLDER)}/active/(\w+/[\w.-]{{1,200}}\.md)")


def located_rows(task: Task) -> list[SpecRow]:
    rows = [row._replace(command=_after_archiving(task, row.command)) for row in task.handoff.rows]
    lost = [_lost_paths(task.project, row) for row in rows]
    folder = _folder_of_work(task, {path for paths in lost for path in paths})
    return [
        row._replace(folder=folder) if paths and all(_exists(task.project / folder, path) for path in paths) else row
        for row, paths in zip(rows, lost, strict=True)
    ]


def _after_archiving(task: Task, command: str) -> str:
    def moved(found: re.Match[str]) -> str:
        active = task.project / found[0]
        own = [path for path in (task.file.path, task.report_path) if path.name == active.name]
        places = (active, *own, task.path(f"archive/{found[1]}"))
        return next(filter(Path.exists, places), active).relative_to(task.project).as_posix()

    return command if _ASKS_FOR_ABSENCE.search(shell.masked(command)) else _ACTIVE.sub(moved, command)


def _lost_paths(project: Path, row: SpecRow) -> list[str]:
    """The command's paths, if none of them leads anywhere from the project's folder."""
    words = shell.masked(row.command)
    paths = [word for word in re.findall(r"(?<!\S)[\w.][\w./*-]*(?![^\s;|)])", words) if is_path(word)]
    return [] if _ASKS_FOR_ABSENCE.search(words) or any(_exists(project, path) for path in paths) else paths


def _folder_of_work(task: Task, lost: Set[str]) -> str:
    """Of the folders that the handoff names, the one that holds most of these paths."""
    if not lost:
        return ""
    listed = {*task.handoff.files, *(entry.citation.text for entry in task.handoff.manifest)}
    named = (path for path in paths_in("\n".join(task.page.document.source)) if not re.match(r"/|.*\.\.", path))
    folders = {parent.as_posix() for path in named for parent in PurePosixPath(path, "_").parents}
    found = {folder: [path for path in lost if _exists(task.project / folder, path)] for folder in folders}
    # Of a folder and its mirror, the listed one wins.
    scores = {
        folder: (len(paths), sum(file.startswith(f"{folder}/") for file in listed))
        for folder, paths in found.items()
        # One match may be a namesake of a file that is simply missing, unless the handoff lists it there alone.
        if len(paths) > 1 or any(f"{folder}/{path}" in listed and path not in listed for path in paths)
    }
    best = [folder for folder, score in scores.items() if score == max(scores.values())]
    return best[0] if len(best) == 1 else ""


def _exists(folder: Path, path: str) -> bool:
    return bool(globs.find(path, folder))
