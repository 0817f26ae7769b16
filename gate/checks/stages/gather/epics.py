"""When TAD runs a whole epic unattended, it keeps each phase's report and reviews in one folder for the epic."""

import re
from pathlib import Path

from gate.checks.evidence.files import EvidenceFiles
from gate.checks.stages.formats.handoff import Handoff


def phase_files(files: EvidenceFiles, folder: Path, slug: str, handoff: Handoff) -> dict[str, Path]:
    """The task's files in the epic's folder below `folder`, by their names after `phaseN-`."""
    in_slug = re.fullmatch(r"(.+)-(?:phase|p)(\d+[a-z]?)(?:-\D.*)?", slug)
    in_header = re.search(r"(?i)\bphase (\d+[a-z]?)\b", f"phase {handoff.front.text('phase')} {handoff.epic}")
    named = re.search(r"epic-\d{8}-([\w-]+)", handoff.epic.lower())
    if not (number := in_slug[2] if in_slug else in_header and in_header[1].lower()):
        return {}
    epics = dict.fromkeys(found[1] for found in (in_slug, named) if found)
    paths = (Path(file) for epic in epics for file in files.files(folder / epic))
    return {found[1]: path for path in paths if (found := re.fullmatch(rf"(?:phase|p){number}-(.+)", path.name))}
