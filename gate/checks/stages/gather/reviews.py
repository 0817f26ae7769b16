"""The task's reviews and rubric evaluations: only its own, and of each kind the newest."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from pathlib import Path
from typing import Any

from gate.checks.evidence.citations import Citation
from gate.checks.inputs import Inputs
from gate.checks.stages.facts import Rubric
from gate.checks.stages.formats.reviews import (
    KINDS,
    OF_DESIGN,
    Review,
    ReviewName,
    kinds_named,
    read_review,
    review_name,
)
from gate.checks.stages.formats.rubric import number, read_evaluation
from gate.checks.stages.gather.cited import possible_reviews
from gate.checks.stages.gather.epics import phase_files
from gate.checks.stages.gather.records import recorded
from gate.checks.stages.gather.task import FOLDER, Task
from gate.config import Config
from gate.core.files import file_digest
from gate.core.model import GateError
from gate.core.text import decode, reading
from gate.core.words import one_line, shorten
from gate.core.yaml import parse_yaml
from gate.markdown.sections import Page
from gate.markdown.verdicts import ABSENT
from gate.repo.checkout import Checkout
from gate.repo.freshness import changed_after_document, code_among, undated

_SHAPES = ("weighted", "categorical", "checklist")
_BOOKKEEPING = re.compile(r"/(?:evidence/reviews/|project-knowledge/|handoffs/|NEXT\.md)")  # written after the judging
_PACKS = "capability-packs/deliverable-rubrics.yaml"


def _newest(task: Task) -> Iterator[tuple[str, Path]]:
    """Within a folder a later date or round replaces an earlier one. Across folders, none does."""
    folder = task.path("evidence/reviews")
    files = (Path(file) for file in task.evidence_files.files(folder) if file.lower().endswith(".md"))
    named = {path: path.relative_to(folder).as_posix() for path in files}
    phase = ((re.fullmatch(r"impl-review-(.+\.md)", rest), path) for rest, path in phase_files(task).items())
    named |= {path: f"{task.slug}/{found[1]}" for found, path in phase if found}
    groups: dict[tuple[Path, str], list[tuple[ReviewName, Path]]] = {}
    for path, text in named.items():
        name = review_name(text, task.slug, task.slugs)
        # One that is older than the handoff is of an earlier task with the same slug.
        if name and (name.date or task.file.date) >= task.file.date:
            groups.setdefault((path.parent, name.kind), []).append((name, path))
    for (_, kind), members in groups.items():
        newest = max(name for name, _ in members)
        yield from ((kind, path) for name, path in members if name == newest or bool(name.date) != bool(newest.date))


def gather_reviews(checkout: Checkout, task: Task, changed: Sequence[str]) -> list[Review]:
    newest = ((kind, path) for kind, path in _newest(task) if kind != "rubric")
    found = {path: read_review(task.evidence_files.page(path), kind) for kind, path in newest}
    present = {"testing", "rubric", *(review.kind for review in found.values() if not review.of_design)}
    for path in possible_reviews(task):
        if (path not in found or found[path].kind not in KINDS) and not OF_DESIGN.search(path.name):
            with suppress(GateError):  # it may be no review at all
                found |= _guessed(task, path, present)
    return [_dated(checkout, review, changed) for review in found.values()]


def _guessed(task: Task, path: Path, present: Set[str]) -> dict[Path, Review]:
    """A file that may be a missing review under another name. It serves for one kind, and mere notes for none."""
    page = task.evidence_files.page(path)
    for review in (read_review(page, kind) for kind in kinds_named(page) if kind not in present):
        if not review.of_design and (review.verdict.word != ABSENT or re.fullmatch(KINDS[review.kind], path.stem)):
            return {path: review._replace(is_guess=True)}
    return {}


def _dated(checkout: Checkout, review: Review, changed: Sequence[str]) -> Review:
    work = _source(checkout, changed)
    try:
        later = _source(checkout, changed_after_document(checkout, review.name) or ())
        return review._replace(changed=later, undated=undated(checkout, review.name, work))
    except GateError:  # a warning is not worth failing a shallow clone for
        return review._replace(undated=work)


def _source(checkout: Checkout, paths: Sequence[str]) -> list[str]:
    return [path for path in code_among(checkout, paths) if f"{FOLDER}/evidence/" not in path]


def resolve_rubric(task: Task) -> Rubric | None:
    front = task.handoff.front
    is_active = task.handoff.kind == "deliverable" or front.text("rubric_ref")
    if not (is_active or any(row.by_rubric for row in task.handoff.rows)):
        return None
    pack = _pack(task, front.text("pack"))
    if str(pack.get("status", "active")).lower() != "active":
        pack = {**pack, "rubric_ref": None}

    def setting(key: str, default: str = "") -> str:
        return front.text(key) or (default if pack.get(key) is None else str(pack[key]))

    shape, cited = setting("verdict_shape", "weighted").lower(), setting("rubric_ref").split(" §")[0].split("#")[0]
    rubric = Rubric(cited, shape, setting("pass_threshold"), setting("partial_threshold", "0.60"))
    if not cited:
        return rubric._replace(problem="this task needs a rubric, and none is named")
    if (evidence := task.evidence_files.verify(Citation(cited), placeholders=False)[0]).problem:
        return rubric._replace(problem=f"the rubric `{cited}` {evidence.cause}")
    if shape not in _SHAPES:
        return rubric._replace(problem=f"`{shape}` is not a verdict shape; use {', '.join(_SHAPES)}")
    if shape == "weighted" and not (0 < (number(rubric.threshold) or 0) <= 1 and number(rubric.partial) is not None):
        return rubric._replace(problem="a weighted rubric needs thresholds above 0 and up to 1")
    return rubric._replace(path=evidence.path)


def _pack(task: Task, name: str) -> Mapping[str, Any]:
    files, path = task.evidence_files, task.path(_PACKS)
    if not (name and path.exists()):
        return {}
    files.confine(path)
    with reading(files.checkout.name_of(path), "malformed", "Correct `packs`."):
        packs = (parse_yaml(decode(files.reader.read(path))).value or {}).get("packs") or {}
        return dict(packs.get(name) or {})


def judge_input(task: Task, rubric: Rubric) -> dict[str, Any]:
    """Return the judge's whole input. Paths start at the repository's root."""
    cited = task.handoff.front.texts("deliverable_paths") or task.handoff.files
    found = (match for path in cited for match in task.evidence_files.verify(Citation(path), placeholders=False))
    own_documents = (task.handoff.name, task.evidence_files.name(task.report_path.as_posix()))
    artifacts = list(dict.fromkeys(match.path for match in found if match.files and match.path not in own_documents))
    threshold = number(rubric.threshold) if rubric.shape == "weighted" else None
    return {"artifacts": artifacts, "rubric": rubric.path, "threshold": threshold and float(threshold)}


def judge_definition(config: Config, task: Task, rubric: Rubric) -> object:
    given = judge_input(task, rubric)
    evidence = task.evidence_files
    scored = [evidence.checkout.root / path for path in (*given["artifacts"], rubric.path)]
    files = [file for path in scored for file in (map(Path, evidence.files(path)) if path.is_dir() else [path])]
    return [config.section("stages")["judge"], given, [file_digest(file) for file in files]]


def gather_rubric(inputs: Inputs, task: Task) -> Rubric | None:
    rubric = resolve_rubric(task)
    if rubric is None or rubric.problem:
        return rubric
    if not inputs.config.section("stages").get("judge"):
        return _with_files(inputs.checkout, task, rubric)
    # With a judge in the config, an evaluation that somebody else wrote counts for nothing.
    states, why = recorded(inputs.states, f"judge {task.slug}", judge_definition(inputs.config, task, rubric))
    pages, failures = [], []
    for state in states:
        run, name = state.body["judge"], inputs.checkout.name_of(state.path.with_name("evaluation.md"))
        if cause := _failure(run):
            failures.append((name, f"{cause} {shorten(one_line(run['stderr']), 200)}".strip()))
        else:
            with reading(name, "malformed", "Run the judge again."):
                pages.append(Page(name, run["stdout"]))
    words = re.findall(r"[\w./-]+", inputs.config.section("stages")["judge"])
    edited = [word for word in words if inputs.checkout.change.touches(word.removeprefix("./"))]
    rubric = rubric._replace(by_command=True, edited_judge=edited)
    return rubric._replace(evaluations=list(map(read_evaluation, pages)), not_run=why, failures=failures)


def _with_files(checkout: Checkout, task: Task, rubric: Rubric) -> Rubric:
    pages = [task.evidence_files.page(path) for kind, path in _newest(task) if kind == "rubric"]
    folders = tuple(f"{path}/" for path in (*judge_input(task, rubric)["artifacts"], rubric.path))
    scored = _scored(checkout.files.paths, folders)
    later = {page.name: _scored(changed_after_document(checkout, page.name) or (), folders) for page in pages}
    return rubric._replace(
        evaluations=list(map(read_evaluation, pages)),
        outdated=[(name, files[0]) for name, files in later.items() if files],
        undated=[(page.name, files) for page in pages if (files := undated(checkout, page.name, scored))],
    )


def _scored(paths: Iterable[str], folders: tuple[str, ...]) -> list[str]:
    return [path for path in paths if f"{path}/".startswith(folders) and not _BOOKKEEPING.search(f"/{path}")]


def _failure(run: Mapping[str, Any]) -> str:
    if run["timed_out"] or run["cut"]:
        return "timed out" if run["timed_out"] else "printed too much"
    return f"exited with {run['exit_code']}" if run["exit_code"] else ""
