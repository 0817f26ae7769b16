"""The task's reviews and rubric evaluations: only its own, and of each kind the newest."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from gate.checks.evidence.citations import Citation
from gate.checks.evidence.files import EvidenceFiles
from gate.checks.inputs import Inputs
from gate.checks.stages.facts import Rubric
from gate.checks.stages.formats.reviews import Review, ReviewName, read_review, review_name
from gate.checks.stages.formats.rubric import number, read_evaluation
from gate.checks.stages.gather.records import recorded
from gate.checks.stages.gather.task import FOLDER, Task, project_folder
from gate.config import Config
from gate.core.files import file_digest
from gate.core.model import GateError
from gate.core.text import decode, reading
from gate.core.words import one_line, shorten
from gate.core.yaml import parse_yaml
from gate.markdown.sections import Page
from gate.repo.checkout import Checkout
from gate.repo.freshness import changed_after_document, code_among
from gate.repo.reader import Reader

_SHAPES = ("weighted", "categorical", "checklist")
_BOOKKEEPING = ("/evidence/reviews/", "/project-knowledge/", "/handoffs/", "/NEXT.md")  # written after the judging
_PACKS = "capability-packs/deliverable-rubrics.yaml"


def _newest(checkout: Checkout, store: EvidenceFiles, task: Task) -> Iterator[tuple[str, Path]]:
    """Within a folder a later date or round replaces an earlier one. Across folders, none does."""
    folder = project_folder(checkout) / FOLDER / "evidence/reviews"
    groups: dict[tuple[Path, str], list[tuple[ReviewName, Path]]] = {}
    for path in (Path(file) for file in store.files(folder) if file.lower().endswith(".md")):
        name = review_name(path.relative_to(folder).as_posix(), task.slug, task.slugs)
        # One that is older than the handoff is of an earlier task with the same slug.
        if name and (name.date or task.paper.date) >= task.paper.date:
            groups.setdefault((path.parent, name.kind), []).append((name, path))
    for (_, kind), members in groups.items():
        newest = max(name for name, _ in members)
        yield from ((kind, path) for name, path in members if name == newest or bool(name.date) != bool(newest.date))


def gather_reviews(checkout: Checkout, store: EvidenceFiles, task: Task) -> list[Review]:
    reviews = [read_review(store.page(path), kind) for kind, path in _newest(checkout, store, task) if kind != "rubric"]
    return [review._replace(changed=_source_after(checkout, review)) for review in reviews]


def _source_after(checkout: Checkout, review: Review) -> list[str]:
    with suppress(GateError):  # a warning is not worth failing a shallow clone for
        later = changed_after_document(checkout, review.name) or ()
        return [path for path in code_among(checkout, later) if f"{FOLDER}/evidence/" not in path]
    return []


def resolve_rubric(checkout: Checkout, reader: Reader, store: EvidenceFiles, task: Task) -> Rubric | None:
    front = task.handoff.front
    is_active = front.text("task_type").lower() == "deliverable" or front.text("rubric_ref")
    if not (is_active or any(row.by_rubric for row in task.handoff.rows)):
        return None
    pack = _pack(checkout, reader, store, front.text("pack"))
    if str(pack.get("status", "active")).lower() != "active":
        pack = {**pack, "rubric_ref": None}

    def setting(key: str, default: str = "") -> str:
        return front.text(key) or (default if pack.get(key) is None else str(pack[key]))

    shape, cited = setting("verdict_shape", "weighted").lower(), setting("rubric_ref").split(" §")[0].split("#")[0]
    rubric = Rubric(cited, shape, setting("pass_threshold"), setting("partial_threshold", "0.60"))
    if not cited:
        return rubric._replace(problem="this task needs a rubric, and none is named")
    if (evidence := store.verify(Citation(cited), placeholders=False)[0]).problem:
        return rubric._replace(problem=f"the rubric `{cited}` {evidence.cause}")
    if shape not in _SHAPES:
        return rubric._replace(problem=f"`{shape}` is not a verdict shape; use {', '.join(_SHAPES)}")
    if shape == "weighted" and not (0 < (number(rubric.threshold) or 0) <= 1 and number(rubric.partial) is not None):
        return rubric._replace(problem="a weighted rubric needs thresholds above 0 and up to 1")
    return rubric._replace(path=evidence.path)


def _pack(checkout: Checkout, reader: Reader, store: EvidenceFiles, name: str) -> Mapping[str, Any]:
    path = project_folder(checkout) / FOLDER / _PACKS
    if not (name and path.exists()):
        return {}
    store.confine(path)
    with reading(checkout.name_of(path), "malformed", "Correct `packs`."):
        packs = (parse_yaml(decode(reader.read(path))).value or {}).get("packs") or {}
        return dict(packs.get(name) or {})


def judge_input(store: EvidenceFiles, task: Task, rubric: Rubric) -> dict[str, Any]:
    """All that a judge is told. Paths start at the repository's root."""
    cited = task.handoff.front.texts("deliverable_paths") or task.handoff.files
    found = [one for path in cited for one in store.verify(Citation(path), placeholders=False) if one.files]
    paperwork = (task.handoff.name, store.name(task.report_path.as_posix()))
    artifacts = [path for path in dict.fromkeys(one.path for one in found) if path not in paperwork]
    threshold = number(rubric.threshold) if rubric.shape == "weighted" else None
    return {"artifacts": artifacts, "rubric": rubric.path, "threshold": threshold and float(threshold)}


def judge_definition(checkout: Checkout, config: Config, store: EvidenceFiles, task: Task, rubric: Rubric) -> object:
    given = judge_input(store, task, rubric)
    scored = [checkout.root / path for path in (*given["artifacts"], rubric.path)]
    files = [file for path in scored for file in (map(Path, store.files(path)) if path.is_dir() else [path])]
    return [config.section("stages")["judge"], given, [file_digest(file) for file in files]]


def gather_rubric(inputs: Inputs, store: EvidenceFiles, task: Task) -> Rubric | None:
    rubric = resolve_rubric(inputs.checkout, inputs.reader, store, task)
    if rubric is None or rubric.problem:
        return rubric
    if not inputs.config.section("stages").get("judge"):
        pages = [store.page(path) for kind, path in _newest(inputs.checkout, store, task) if kind == "rubric"]
        stale = _stale(inputs.checkout, pages, [*judge_input(store, task, rubric)["artifacts"], rubric.path])
        return rubric._replace(evaluations=list(map(read_evaluation, pages)), outdated=list(stale))
    # With a judge in the config, an evaluation that somebody else wrote counts for nothing.
    states, why = recorded(
        inputs.states, f"judge {task.slug}", judge_definition(inputs.checkout, inputs.config, store, task, rubric)
    )
    pages, failures = [], []
    for state in states:
        run, name = state.body["judge"], inputs.checkout.name_of(state.path.with_name("evaluation.md"))
        if cause := _failure(run):
            failures.append((name, f"{cause} {shorten(one_line(run['stderr']), 200)}".strip()))
        else:
            with reading(name, "malformed", "Run the judge again."):
                pages.append(Page(name, run["stdout"]))
    return rubric._replace(evaluations=list(map(read_evaluation, pages)), not_run=why, failures=failures)


def _stale(checkout: Checkout, evaluations: Sequence[Page], scored: Sequence[str]) -> Iterator[tuple[str, str]]:
    folders = tuple(f"{path}/" for path in scored)
    for page in evaluations:
        later = (path for path in changed_after_document(checkout, page.name) or () if f"{path}/".startswith(folders))
        if changed := next((path for path in later if not any(part in f"/{path}" for part in _BOOKKEEPING)), None):
            yield page.name, changed


def _failure(run: Mapping[str, Any]) -> str:
    if run["timed_out"] or run["cut"]:
        return "timed out" if run["timed_out"] else "printed too much"
    return f"exited with {run['exit_code']}" if run["exit_code"] else ""
