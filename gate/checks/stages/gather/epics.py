"""When TAD runs a whole epic unattended, it keeps each phase's reviews and gate report in one folder for the epic."""

import re
from pathlib import Path

from gate.checks.stages.gather.task import Task


def phase_files(task: Task) -> dict[str, Path]:
    """The task's files in `evidence/yolo/EPIC/`, by their names after `phaseN-`."""
    in_slug = re.fullmatch(r"(.+)-(?:phase|p)(\d+)(?:-\D.*)?", task.slug)
    in_header = re.search(r"(?i)\bphase (\d+)\b", f"phase {task.handoff.front.text('phase')} {task.handoff.epic}")
    named = re.search(r"epic-\d{8}-([\w-]+)", task.handoff.epic.lower())
    if not (number := in_slug[2] if in_slug else in_header and in_header[1]):
        return {}
    folder, prefix = task.path("evidence/yolo"), f"phase{number}-"
    epics = dict.fromkeys(found[1] for found in (in_slug, named) if found)
    files = (Path(file) for epic in epics for file in task.evidence_files.files(folder / epic))
    return {file.name.removeprefix(prefix): file for file in files if file.name.startswith(prefix)}
