"""The evidence that a handoff asks for and that a report cites."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from gate.checks.evidence.citations import Citation, Evidence, paths_in
from gate.checks.stages.formats.knowledge import Knowledge, read_knowledge, title_of
from gate.checks.stages.formats.manifest import Entry
from gate.checks.stages.gather.task import Task
from gate.markdown.verdicts import ABSENT

_TOPICS = {"e2e": r"e2e|end-to-end|端到端", "research": r"research|调研|研究"}
_OWN_SLUG = re.compile(r"[<{](?:handoff[-_])?(?:slug|task)[>}]")
_ACCEPTANCE = r"(?:gate-?4|acceptance)(?:-(?:acceptance|report))*"


def verify(task: Task, citation: Citation) -> list[Evidence]:
    """What a handoff cites under `active/` may have been archived since."""
    text = _OWN_SLUG.sub(lambda _: task.slug, citation.text)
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
    return any(not evidence.problem and "/handoffs/" not in evidence.path for evidence in found)


def manifest(task: Task, has_judge: bool) -> list[tuple[Entry, Sequence[Evidence]]]:
    """A configured judge's evaluation is in its record, not in a file."""
    entries = [entry for entry in task.handoff.manifest if not (has_judge and "rubric-eval" in entry.citation.text)]
    return [(entry, () if entry.prose else verify(task, entry.citation)) for entry in entries]


def _own_files(task: Task) -> list[tuple[str, str]]:
    """The task's files under `evidence/`, each with its name from there."""
    folder = task.path("evidence")
    longer = [slug for slug in task.slugs if task.slug in slug and slug != task.slug]
    own = re.compile(rf"(?<![^\W_]){re.escape(task.slug)}(?![^\W_])")
    named = ((file, Path(file).relative_to(folder).as_posix().lower()) for file in task.evidence_files.files(folder))
    return [(file, name) for file, name in named if own.search(name) and not any(slug in name for slug in longer)]


def required_evidence(task: Task) -> dict[str, bool]:
    present = {}
    for topic, words in _TOPICS.items():
        if task.handoff.front.flag(f"{topic}_required"):
            listed = [entry.citation for entry in task.handoff.manifest if not entry.prose]
            cited = [citation for citation in listed if re.search(words, citation.text.lower().replace(task.slug, ""))]
            cited += task.report.cited(rf"^\W*(?:if yes\W+)?(?:{words})[\w ]*:") if task.report else ()
            cited += [Citation(file) for file, name in _own_files(task) if topic in name.replace(task.slug, "")]
            present[topic] = _any_valid(task, cited)
    return present


def substitutes(task: Task) -> frozenset[int]:
    rows = [row for row in (task.report.friction if task.report else ()) if row.status.word == "EQUIVALENT_SUBSTITUTE"]
    return frozenset(row.status.line for row in rows if _any_valid(task, map(Citation, paths_in(row.notes))))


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
    for file in sorted([*beside, *(file for file, _ in _own_files(task))], reverse=True):
        if re.fullmatch(name, Path(file).name.lower()):
            knowledge = read_knowledge(files.page(Path(file)), lambda _line: True)
            if knowledge.answer.word != ABSENT:
                return knowledge
    return None


def entries(task: Task, assessments: Iterable[Knowledge | None]) -> dict[str, frozenset[str]]:
    files, titles = task.evidence_files, {}
    for path in {path for knowledge in assessments if knowledge for path in knowledge.paths}:
        valid = [cited.path for cited in verify(task, Citation(path)) if not cited.problem]
        pages = [files.page(files.checkout.root / name) for name in valid if "/project-knowledge/" in name]
        titles[path] = frozenset(
            title_of(block.text) for page in pages for block in page.whole.walk() if block.kind == "heading"
        )
    return titles
