"""The evidence that a handoff asks for and that a report cites."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from gate.checks.evidence.citations import Citation, Evidence, paths_in
from gate.checks.stages.formats.knowledge import Knowledge, read_entries, read_knowledge
from gate.checks.stages.formats.manifest import Entry
from gate.checks.stages.formats.names import date_in, short_slug
from gate.checks.stages.formats.report import Report
from gate.checks.stages.gather.task import Task
from gate.markdown.verdicts import ABSENT

_TOPICS = {"e2e": r"e2e|end-to-end|dogfood|端到端", "research": r"research|spike|调研|研究"}
_NOT_DONE = re.compile(r"^\[ \]|❌|\b(?:not?|n/a|without|skipped|pending|deferred|todo)\b|未|跳过")
_OWN_SLUG = re.compile(r"[<{](?:handoff[-_])?(?:slug|task)[>}]")
_BOOKKEEPING = re.compile(r"review|/journal/|/ralph-loops/|gate-?[34]|completion", re.IGNORECASE)
_RESEARCH = re.compile(r"evidence/research/|-research\.md$")
_OF_ALL_TASKS = re.compile(r"reviews(?:/(?:alex|blake))?/?(?:$|\*)")
_ACCEPTANCE = r"(?:gate-?4[\w-]*|acceptance(?:-report)?)"


def verify(task: Task, citation: Citation) -> list[Evidence]:
    """What a handoff cites under `active/` may have been archived since."""
    text = _OWN_SLUG.sub(lambda _: task.slug, citation.text)
    # A handoff foresees the report's name and place, and the work may end on a later day.
    if own := re.search(rf"(?i)/(HANDOFF|COMPLETION)-[\d-]{{8,10}}-{re.escape(task.slug)}\.md$", text):
        path = task.file.path if own[1].upper() == "HANDOFF" else task.report and task.report_path
        text = path.as_posix() if path else text
    # Templates and skills hold placeholders on purpose; evidence must not.
    is_evidence = "evidence/" in text
    found = task.evidence_files.verify(citation._replace(text=text), is_evidence)
    if any(evidence.problem == "missing-file" for evidence in found) and "active/" in text:
        moved = citation._replace(text=text.replace("active/", "archive/", 1))
        archived = task.evidence_files.verify(moved, is_evidence)
        return found if any(evidence.problem == "missing-file" for evidence in archived) else archived
    return found


def _any_valid(task: Task, citations: Iterable[Citation]) -> bool:
    """The handoff and the report are not evidence of their own claims."""
    found = (evidence for citation in citations for evidence in verify(task, citation))
    report = task.evidence_files.name(task.report_path.as_posix())
    return any(not (evidence.problem or "/handoffs/" in evidence.path or evidence.path == report) for evidence in found)


def manifest(task: Task, has_judge: bool) -> list[tuple[Entry, Sequence[Evidence]]]:
    """A configured judge's evaluation is in its record, not in a file."""
    entries = [entry for entry in task.handoff.manifest if not (has_judge and "rubric-eval" in entry.citation.text)]
    return [(entry, () if entry.prose else verify(task, entry.citation)) for entry in entries]


def _files(task: Task, below: str) -> list[tuple[str, str]]:
    """The files under `evidence/`, each with its name from there. Another task's stray link is no fault of this one."""
    folder = task.path("evidence")
    files = task.evidence_files.files(folder / below, strict=False)
    return [(file, file.removeprefix(f"{folder.as_posix()}/").lower()) for file in files]


def own_files(task: Task, below: str = "") -> list[tuple[str, str]]:
    longer = [slug for slug in task.slugs if task.slug in slug and slug != task.slug]
    own = re.compile(rf"(?<![^\W_]){re.escape(task.slug)}(?![^\W_])")
    named = _files(task, below)
    return [(file, name) for file, name in named if own.search(name) and not any(slug in name for slug in longer)]


def shortly_named(task: Task, below: str) -> dict[Path, str]:
    """The documents that are named after the task's slug or a short form of it, each with that form."""
    documents = ((Path(file), name) for file, name in _files(task, below) if name.endswith(".md"))
    recent = ((path, name) for path, name in documents if (date_in(path.name) or task.file.date) >= task.file.date)
    return {path: short for path, name in recent if (short := short_slug(name, task.slug, task.slugs))}


def _cited_evidence(task: Task) -> list[str]:
    lines = [*task.report.lines, *task.report.fenced] if task.report else []
    return [path for line in lines for path in paths_in(line.text) if "evidence/" in path]


def possible_reviews(task: Task) -> list[Path]:
    """Reviews that the report cites, and those in an epic's folder that may be the task's."""
    in_epic = (*task.phase_files.values(), *shortly_named(task, "yolo"))
    named = [*_cited_evidence(task), *(task.evidence_files.name(path.as_posix()) for path in in_epic)]
    named = [path for path in named if re.search("review|verdict", path.lower()) and not _OF_ALL_TASKS.search(path)]
    found = (evidence for path in named for evidence in verify(task, Citation(path)))
    files = (file for evidence in found if not evidence.problem for file in evidence.files if file.endswith(".md"))
    return [task.evidence_files.checkout.root / file for file in dict.fromkeys(files)]


def has_verification_report(task: Task) -> bool:
    named = [*_cited_evidence(task), f"evidence/acceptance-tests/{task.slug}/acceptance-verification-report.md"]
    return _any_valid(task, [Citation(path) for path in named if "acceptance-verification" in path])


def required_evidence(task: Task) -> dict[str, bool]:
    present = {}
    for topic, words in _TOPICS.items():
        if task.handoff.front.flag(f"{topic}_required"):
            listed = [entry.citation for entry in task.handoff.manifest if not entry.prose]
            cited = [citation for citation in listed if re.search(words, citation.text.lower().replace(task.slug, ""))]
            cited += [Citation(path) for path in _planned(task, topic, words)]
            cited += _reported(task, task.report, words) if task.report else ()
            cited += [Citation(file) for file, name in own_files(task) if topic in name.replace(task.slug, "")]
            present[topic] = _any_valid(task, cited)
    return present


def other_evidence(task: Task) -> list[str]:
    """The task's evidence other than reviews. Only a reader can tell what it is evidence of."""
    cited = _cited_evidence(task)
    cited += [path for path in paths_in("\n".join(task.page.document.source)) if _RESEARCH.search(path)]
    cited += [task.evidence_files.name(file) for file, name in own_files(task) if name.split("/")[0] not in _TOPICS]
    candidates = (path for path in dict.fromkeys(cited) if not _BOOKKEEPING.search(path))
    return [path for path in candidates if _any_valid(task, [Citation(path)])]


def _planned(task: Task, topic: str, words: str) -> list[str]:
    """What a research task delivers is research, whatever its folder is called."""
    pattern = "/evidence/|research" if task.handoff.kind == topic == "research" else rf"evidence/(?:{words})s?/."
    return [path for path in task.handoff.files if re.search(pattern, path)]


def _reported(task: Task, report: Report, words: str) -> list[Citation]:
    """Paths after a label such as `E2E evidence:`, and evidence that the report or its path says is on the topic."""
    cited = report.cited(rf"^(?:\[x\])?\W*(?:if yes\W+)?(?:{words})[\w ]*:")
    for line in (*report.lines, *report.fenced):
        text = line.text.lower().replace(task.slug, "")
        if re.search(rf"(?<![a-z0-9])(?:{words})", text) and not _NOT_DONE.search(text):
            paths = (path for path in paths_in(line.text) if re.search(r"evidence/.+/.*\w\.\w+$", path))
            cited += [Citation(path, line.number) for path in paths if "/reviews/" not in path]
    return cited


def substitutes(task: Task) -> frozenset[int]:
    rows = task.report.friction if task.report else ()
    beside = f"evidence/**/{task.slug}"  # where a bare name is looked for
    cited = ((row, [Citation(path, beside=beside) for path in paths_in(row.notes.replace(":", ": "))]) for row in rows)
    return frozenset(row.status.line for row, citations in cited if _any_valid(task, citations))


def feedback(task: Task) -> frozenset[str]:
    cited = task.report.cited("feedback|反馈") if task.report and task.handoff.feedback_line else []
    pages = [citation for citation in cited if citation.text.endswith(".html")]
    exports = [citation for citation in cited if citation.text.endswith(".json")]
    exports += [Citation(page.text.removesuffix("html") + "json") for page in pages]
    return frozenset(kind for kind, found in (("html", pages), ("json", exports)) if _any_valid(task, found))


def acceptance_knowledge(task: Task) -> Knowledge | None:
    """Gate 4's own answer, when it is in an acceptance report and not in the completion report."""
    if task.report and task.report.acceptance_knowledge.answer.word != ABSENT:
        return None
    name = rf"(?:[\d-]+-)?{_ACCEPTANCE}(?:-[\d-]+)?(?:-{re.escape(task.slug)})?\.md"
    files = task.evidence_files
    beside = [file for file in files.files(task.report_path.parent) if file.lower().endswith(f"-{task.slug}.md")]
    own = map(Path, sorted([*beside, *(file for file, _ in own_files(task))], reverse=True))
    reports = [file for file in own if re.fullmatch(name, file.name.lower())]
    short = (*shortly_named(task, "acceptance-tests"), *shortly_named(task, "reviews"))
    reports += [file for file in short if re.fullmatch(name, file.name.lower()) or file.parent.name == "gate4"]
    reports += [file for rest, file in sorted(task.phase_files.items()) if re.match(r"gate4?-report.*\.md$", rest)]
    found = [read_knowledge(files.page(file), lambda _line: True, gate=4) for file in reports]
    # With no answer anywhere, the finding points at the report that should have one.
    return min(found, key=lambda knowledge: (knowledge.answer.word == ABSENT, not knowledge.has_prose), default=None)


def journals(task: Task) -> frozenset[str]:
    """The cited journals that exist and have content. If none is cited, those that are named after the task."""
    cited = task.report.knowledge.journals if task.report else ()
    cited = cited or [*(file for file, _ in own_files(task, "journal")), *map(str, shortly_named(task, "journal"))]
    return frozenset(path for path in cited if _any_valid(task, [Citation(path)]))


def entries(task: Task, assessments: Iterable[Knowledge | None]) -> dict[str, dict[str, str]]:
    files, found = task.evidence_files, {}
    for path in {path for knowledge in assessments if knowledge for path in knowledge.paths}:
        valid = [cited.path for cited in verify(task, Citation(path)) if not cited.problem]
        pages = [files.page(files.checkout.root / name) for name in valid if "/project-knowledge/" in name]
        found[path] = {title: text for page in pages for title, text in read_entries(page)}
    return found
