"""Which handoff is meant, and the completion report that belongs to it."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from gate.checks.evidence.files import EvidenceFiles
from gate.checks.inputs import Inputs
from gate.checks.stages.formats.handoff import Handoff, read_handoff
from gate.checks.stages.formats.report import Report, named_handoffs, read_report
from gate.checks.stages.gather.epics import phase_files
from gate.core.cache import cached
from gate.core.files import read_bytes
from gate.core.model import GateError
from gate.core.text import decode, reading
from gate.core.words import some, suggest
from gate.markdown.sections import Page
from gate.repo.checkout import Checkout

FOLDER = ".tad"
_NAME = re.compile(r"(handoff|completion)[-_](?:(\d{4})-?(\d\d)-?(\d\d)[-_])?(.+)\.md", re.IGNORECASE)
_FIX = "Correct that line."


class TaskFile(NamedTuple):
    """A handoff or a completion report, as its name and place describe it."""

    date: str  # YYYYMMDD, or empty
    slug: str
    active: bool
    path: Path


class Task(NamedTuple):
    file: TaskFile
    page: Page
    handoff: Handoff
    report: Report | None
    report_path: Path  # where it is, or should be
    evidence_files: EvidenceFiles
    slugs: frozenset[str]  # of every handoff
    phase_files: Mapping[str, Path]  # if it is a phase of an epic

    @property
    def slug(self) -> str:
        return self.file.slug

    @property
    def commands(self) -> dict[str, str]:
        """Each command, with the folder below the project's in which it runs."""
        return {row.command: row.folder for row in self.handoff.rows if row.command}

    @property
    def project(self) -> Path:
        return project_folder(self.evidence_files.checkout)

    def path(self, name: str) -> Path:
        """Return the path of a file or folder in the project's `.tad` folder."""
        return self.project / FOLDER / name


def stage_of(inputs: Inputs) -> int:
    if stage := inputs.options.stage or inputs.config.section("stages").get("stage"):
        return int(stage)
    raise GateError("bad-option", "no stage is named", "Add `--stage 1`, `2`, `3` or `4`.")


def project_folder(checkout: Checkout) -> Path:
    """Where `.tad` is, and where the rows' commands run."""
    folders = [folder for folder in (checkout.cwd, *checkout.cwd.parents) if folder.is_relative_to(checkout.root)]
    return next((folder for folder in folders if (folder / FOLDER).is_dir()), checkout.cwd)


def _evidence_files(inputs: Inputs) -> EvidenceFiles:
    project = project_folder(inputs.checkout)
    return EvidenceFiles(inputs.checkout, inputs.reader, [project, project / FOLDER, inputs.checkout.root])


def task_files(files: EvidenceFiles, kind: str) -> list[TaskFile]:
    """Active ones first, then the newest."""
    found = []
    for place in ("active/handoffs", "archive/handoffs", "evidence/completions"):
        for path in map(Path, files.files(project_folder(files.checkout) / FOLDER / place)):
            if (name := _NAME.fullmatch(path.name)) and name[1].lower() == kind:
                date = "".join(filter(None, name.group(2, 3, 4)))
                found.append(TaskFile(date, name[5].lower(), place.startswith("active"), path))
    return sorted(found, key=lambda file: (file.active, file.date), reverse=True)


def _requested(inputs: Inputs) -> str:
    return inputs.options.task or str(inputs.config.section("stages").get("task", ""))


@cached
def gather_task(inputs: Inputs) -> Task:
    files = _evidence_files(inputs)
    handoffs = task_files(files, "handoff")
    file = _choose(inputs.checkout, _requested(inputs), handoffs)
    page = files.page(file.path)
    with reading(page.name, "malformed", _FIX):
        handoff = read_handoff(page)
    phase = phase_files(files, project_folder(inputs.checkout) / FOLDER / "evidence/yolo", file.slug, handoff)
    path, report = _report_of(files, file, handoffs) or phase.get("completion.md"), None
    if path:
        written = files.page(path)
        with reading(written.name, "malformed", _FIX):
            report = read_report(written)
    expected = file.path.with_name("COMPLETION" + file.path.name[len("HANDOFF") :])
    slugs = frozenset(other.slug for other in handoffs)
    return Task(file, page, handoff, report, path or expected, files, slugs, phase)


def _choose(checkout: Checkout, requested: str, handoffs: Sequence[TaskFile]) -> TaskFile:
    if not handoffs:
        fix = f"Write `{FOLDER}/active/handoffs/HANDOFF-YYYYMMDD-SLUG.md`."
        raise GateError("no-handoff", f"there is no handoff under `{FOLDER}/`", fix)
    if requested:
        wanted = Path(requested).name.lower().removesuffix(".md")
        for file in handoffs:
            if wanted in (file.slug, f"{file.date}-{file.slug}", file.path.stem.lower()):
                return file
        slugs = list(dict.fromkeys(file.slug for file in handoffs))
        raise GateError("no-handoff", f"no handoff has the slug `{requested}`", suggest(wanted, slugs[:200]))
    candidates = _candidates(checkout, handoffs)
    if len(candidates) != 1:
        names = some([f"`{file.slug}`" for file in candidates])
        cause = f"several handoffs could be meant: {names}" if candidates else "no handoff is active"
        raise GateError("no-handoff", cause, "Name one with `--task SLUG`.")
    return candidates[0]


def _candidates(checkout: Checkout, handoffs: Sequence[TaskFile]) -> list[TaskFile]:
    """A change may archive its own handoff, and leave none active or only an older task's."""
    active = [file for file in handoffs if file.active]
    newest = max((file.date for file in active), default=None)
    later = (file for file in handoffs if not file.active and (newest is None or file.date > newest))
    return [*active, *(file for file in later if checkout.change.touches(checkout.name_of(file.path)))]


def _report_of(files: EvidenceFiles, handoff: TaskFile, handoffs: Sequence[TaskFile]) -> Path | None:
    """Find the handoff's report: by date and slug, then by slug, then by the handoff that a report names."""
    reports = task_files(files, "completion")
    if exact := [report for report in reports if (report.date, report.slug) == (handoff.date, handoff.slug)]:
        return exact[0].path
    others = {(other.date, other.slug) for other in handoffs}
    # A slug may be used again, and an earlier task's report must not serve.
    until = min((date for date, slug in others if slug == handoff.slug and date > handoff.date), default="9" * 8)
    unclaimed = (report for report in reports if (report.date, report.slug) not in others)
    candidates = [report for report in unclaimed if handoff.date <= (report.date or handoff.date) < until]
    if same_slug := [report for report in candidates if report.slug == handoff.slug]:
        return same_slug[0].path
    for report in candidates:
        text = decode(read_bytes(report.path, files.checkout.name_of(report.path)), "replace")
        if named_handoffs(text) == {handoff.path.stem.lower()}:
            return report.path
    return None


def chosen_task(inputs: Inputs, stage: int) -> Task | None:
    """Gate 1 comes before there is a handoff."""
    if stage == 1 and not _requested(inputs):
        handoffs = task_files(_evidence_files(inputs), "handoff")
        return gather_task(inputs) if any(handoff.active for handoff in handoffs) else None
    return gather_task(inputs)
