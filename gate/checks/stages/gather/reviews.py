"""The task's reviews and rubric evaluations: only its own, and of each kind the newest."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from pathlib import Path
from typing import Any

from gate.checks.evidence.citations import Citation
from gate.checks.inputs import Inputs
from gate.checks.stages.facts import Rubric
from gate.checks.stages.formats.names import KINDS, LENSES, OF_DESIGN, ReviewName, review_name
from gate.checks.stages.formats.reviews import Review, kinds_named, read_review
from gate.checks.stages.formats.rubric import number, read_evaluation
from gate.checks.stages.gather.cited import own_files, possible_reviews, shortly_named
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


def _newest(task: Task, names: Mapping[Path, ReviewName | None]) -> Iterator[tuple[str, Path]]:
    """Within a folder a later date or round replaces an earlier one. Across folders, none does."""
    groups: dict[tuple[Path, str, str], list[tuple[ReviewName, Path]]] = {}
    for path, name in names.items():
        # One that is older than the handoff is of an earlier task with the same slug.
        if name and path.suffix.lower() == ".md" and (name.date or task.file.date) >= task.file.date:
            groups.setdefault((path.parent, name.kind, name.gate), []).append((name, path))
    for members in groups.values():
        newest = max(name for name, _ in members)
        kept = ((name, path) for name, path in members if name == newest or bool(name.date) != bool(newest.date))
        yield from ((name.kind, path) for name, path in kept)


def _as_own(task: Task, name: str) -> ReviewName | None:
    return review_name(f"{task.slug}/{name}", task.slug, ())


def _named(task: Task) -> Iterator[tuple[str, Path]]:
    """The newest reviews that are named after the task."""
    folder = task.path("evidence/reviews")
    files = map(Path, task.evidence_files.files(folder))
    names = {path: review_name(path.relative_to(folder).as_posix(), task.slug, task.slugs) for path in files}
    for rest, path in task.phase_files.items():
        if found := re.fullmatch(r"impl-review-(?!consistency|domain)(.+)|((?:impl-review|gate3-verdict).*)", rest):
            names[path] = _as_own(task, found[1] or found[2].removeprefix("impl-"))
    return _newest(task, names)


def _perhaps_named(task: Task) -> Iterator[tuple[str, Path]]:
    """The newest of the files that may be its reviews: cited, or named after a part of its slug."""
    names = {path: _as_own(task, path.name) for path in possible_reviews(task)}
    for path, short in shortly_named(task, "reviews").items():
        names[path] = review_name(f"{short}/{path.name}", short, ())
    return _newest(task, names)


def gather_reviews(checkout: Checkout, task: Task, changed: Sequence[str]) -> list[Review]:
    unasked = () if task.handoff.lenses else LENSES  # before TAD 4, files of these names were notes
    newest = ((path.stem if kind in unasked else kind, path) for kind, path in _named(task) if kind != "rubric")
    found = {path: read_review(task.evidence_files.page(path), kind) for kind, path in newest}
    present = {"testing", "rubric", *unasked, *(review.kind for review in found.values() if not review.of_design)}
    others = [(review.kind, path) for path, review in found.items() if review.kind not in KINDS]
    for kind, path in [*others, *((kind, path) for kind, path in _perhaps_named(task) if path not in found)]:
        if not OF_DESIGN.search(path.name):
            with suppress(GateError):  # it may be no review at all
                found |= _guessed(task, path, kind, present)
    return [_dated(checkout, review, changed) for review in found.values()]


def design_reviews(task: Task) -> list[Review]:
    """The newest reviews of the handoff, which may stand for its record of Gate 2."""
    files = [*(Path(file) for file, _ in own_files(task, "reviews")), *shortly_named(task, "reviews")]
    names = {path: _as_own(task, path.name) for path in (*files, *task.phase_files.values())}
    found = []
    for kind, path in _newest(task, names):
        with suppress(GateError):
            found.append(read_review(task.evidence_files.page(path), kind))
    return [review for review in found if review.of_design]


def _guessed(task: Task, path: Path, named: str, present: Set[str]) -> dict[Path, Review]:
    """A file that may be a missing review under another name. It serves for one kind, and mere notes for none."""
    page = task.evidence_files.page(path)
    kinds = [kind for kind in (named, *kinds_named(page)) if kind in KINDS and kind not in present]
    for review in (read_review(page, kind) for kind in kinds):
        is_review = (
            review.verdict.word != ABSENT
            or review.kind == named
            or re.search(rf"(?:^|-)(?:{KINDS[review.kind]})(?:-|$)", path.stem)
        )
        if is_review and not review.of_design:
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
    pages = [task.evidence_files.page(path) for kind, path in _named(task) if kind == "rubric"]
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
