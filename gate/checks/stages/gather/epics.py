"""When TAD runs a whole epic unattended, it keeps each phase's reviews and gate report in one folder for the epic."""

import re
from pathlib import Path

from gate.checks.stages.gather.task import Task


def phase_files(task: Task) -> dict[str, Path]:
    """The task's files in `evidence/yolo/EPIC/`, by their names after `phaseN-`."""
    if not (phase := re.fullmatch(r"(.+)-(?:phase|p)(\d+)", task.slug)):
        return {}
    named = re.search(r"epic-\d{8}-([\w-]+)", task.handoff.epic.lower())
    folder, prefix = task.path("evidence/yolo"), f"phase{phase[2]}-"
    epics = dict.fromkeys([phase[1], named[1] if named else phase[1]])
    files = (Path(file) for epic in epics for file in task.evidence_files.files(folder / epic))
    return {file.name.removeprefix(prefix): file for file in files if file.name.startswith(prefix)}
