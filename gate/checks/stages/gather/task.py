"""Which handoff is meant, and the completion report that belongs to it."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from gate.checks.evidence.files import EvidenceFiles
from gate.checks.inputs import Inputs
from gate.checks.stages.formats.handoff import Handoff, read_handoff
from gate.checks.stages.formats.report import Report, named_handoffs, read_report
from gate.config import Config
from gate.core.cache import cached
from gate.core.files import read_bytes
from gate.core.model import GateError
from gate.core.options import Options
from gate.core.text import decode, reading
from gate.core.words import some, suggest
from gate.markdown.sections import Page
from gate.repo.checkout import Checkout
from gate.repo.reader import Reader

FOLDER = ".tad"
_NAME = re.compile(r"(handoff|completion)[-_](?:(\d{4})-?(\d\d)-?(\d\d)[-_])?(.+)\.md", re.IGNORECASE)
_FIX = "Correct that line."


class Paper(NamedTuple):
    date: str  # YYYYMMDD, or empty
    slug: str
    active: bool
    path: Path


class Task(NamedTuple):
    paper: Paper
    page: Page
    handoff: Handoff
    report: Report | None
    report_path: Path  # where it is, or should be
    slugs: frozenset[str]  # of every handoff

    @property
    def slug(self) -> str:
        return self.paper.slug


def stage_of(options: Options, config: Config) -> int:
    if stage := options.stage or config.section("stages").get("stage"):
        return int(stage)
    raise GateError("bad-option", "no stage is named", "Add `--stage 1`, `2`, `3` or `4`.")


def project_folder(checkout: Checkout) -> Path:
    """Where `.tad` is, and where the rows' commands run."""
    folders = [folder for folder in (checkout.cwd, *checkout.cwd.parents) if folder.is_relative_to(checkout.root)]
    return next((folder for folder in folders if (folder / FOLDER).is_dir()), checkout.cwd)


def evidence_files(checkout: Checkout, reader: Reader) -> EvidenceFiles:
    project = project_folder(checkout)
    return EvidenceFiles(checkout, reader, [project, project / FOLDER, checkout.root])


def papers(checkout: Checkout, reader: Reader, kind: str) -> list[Paper]:
    """Active ones first, then the newest."""
    store, found = evidence_files(checkout, reader), []
    for place in ("active", "archive"):
        for path in map(Path, store.files(project_folder(checkout) / FOLDER / place / "handoffs")):
            if (name := _NAME.fullmatch(path.name)) and name[1].lower() == kind:
                date = "".join(filter(None, name.group(2, 3, 4)))
                found.append(Paper(date, name[5].lower(), place == "active", path))
    return sorted(found, key=lambda paper: (paper.active, paper.date), reverse=True)


def requested_task(options: Options, config: Config) -> str:
    return options.task or str(config.section("stages").get("task", ""))


@cached
def gather_task(inputs: Inputs) -> Task:
    store, handoffs = evidence_files(inputs.checkout, inputs.reader), papers(inputs.checkout, inputs.reader, "handoff")
    paper = _choose(inputs, handoffs)
    page = store.page(paper.path)
    with reading(page.name, "malformed", _FIX):
        handoff = read_handoff(page)
    path, report = _report_of(inputs.checkout, inputs.reader, paper, handoffs), None
    if path:
        written = store.page(path)
        with reading(written.name, "malformed", _FIX):
            report = read_report(written)
    expected = paper.path.with_name("COMPLETION" + paper.path.name[len("HANDOFF") :])
    return Task(paper, page, handoff, report, path or expected, frozenset(one.slug for one in handoffs))


def _choose(inputs: Inputs, handoffs: Sequence[Paper]) -> Paper:
    if not handoffs:
        fix = f"Write `{FOLDER}/active/handoffs/HANDOFF-YYYYMMDD-SLUG.md`."
        raise GateError("no-handoff", f"there is no handoff under `{FOLDER}/`", fix)
    if requested := requested_task(inputs.options, inputs.config):
        wanted = Path(requested).name.lower().removesuffix(".md")
        for paper in handoffs:
            if wanted in (paper.slug, f"{paper.date}-{paper.slug}", paper.path.stem.lower()):
                return paper
        slugs = list(dict.fromkeys(paper.slug for paper in handoffs))
        raise GateError("no-handoff", f"no handoff has the slug `{requested}`", suggest(wanted, slugs[:200]))
    candidates = _candidates(inputs.checkout, handoffs)
    if len(candidates) != 1:
        names = some([f"`{paper.slug}`" for paper in candidates])
        cause = f"several handoffs could be meant: {names}" if candidates else "no handoff is active"
        raise GateError("no-handoff", cause, "Name one with `--task SLUG`.")
    return candidates[0]


def _candidates(checkout: Checkout, handoffs: Sequence[Paper]) -> list[Paper]:
    """A change may archive its own handoff, and leave none active or only an older task's."""
    active = [paper for paper in handoffs if paper.active]
    newest = max((paper.date for paper in active), default=None)
    later = (paper for paper in handoffs if not paper.active and (newest is None or paper.date > newest))
    return [*active, *(paper for paper in later if checkout.change.touches(checkout.name_of(paper.path)))]


def _report_of(checkout: Checkout, reader: Reader, handoff: Paper, handoffs: Sequence[Paper]) -> Path | None:
    """By date and slug, then by slug, then by the handoff that a report names."""
    reports = papers(checkout, reader, "completion")
    if exact := [one for one in reports if (one.date, one.slug) == (handoff.date, handoff.slug)]:
        return exact[0].path
    others = {(one.date, one.slug) for one in handoffs}
    # A slug may be used again, and an earlier task's report must not serve.
    until = min((date for date, slug in others if slug == handoff.slug and date > handoff.date), default="9" * 8)
    free = [
        one
        for one in reports
        if (one.date, one.slug) not in others and handoff.date <= (one.date or handoff.date) < until
    ]
    if same_slug := [one for one in free if one.slug == handoff.slug]:
        return same_slug[0].path
    for one in free:
        text = decode(read_bytes(one.path, checkout.name_of(one.path)), "replace")
        if named_handoffs(text) == {handoff.path.stem.lower()}:
            return one.path
    return None
