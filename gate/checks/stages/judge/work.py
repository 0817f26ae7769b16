"""The rest of Gate 3: risks, the commit, the required evidence, and knowledge."""

import re
from collections.abc import Iterator, Sequence

from gate.checks.evidence.citations import FIXES
from gate.checks.stages.facts import Risk, StageFacts, finding, question, warning
from gate.checks.stages.formats.handoff import Handoff
from gate.checks.stages.formats.knowledge import Knowledge
from gate.checks.stages.formats.report import Report
from gate.core import globs
from gate.core.model import Finding
from gate.core.words import shorten
from gate.markdown.verdicts import ABSENT, CONFLICTING

FLAGS = ("e2e_required", "research_required", "skip_knowledge_assessment")
_COMMIT_PROBLEMS = {"foreign": "is not an ancestor of HEAD", "unknown": "is not known to git"}


def is_intended(risk: Risk, handoff: Handoff) -> bool:
    """Return whether the handoff lists this risky path. A risky line never counts as intended."""
    # A catch-all such as `**` does not show that the author considered this path.
    listed = [path for path in handoff.files if re.match(r"[^*]+/|[^*]+$", path)]
    return risk.line is None and any(globs.matches_within(risk.match, globs.literal_brackets(path)) for path in listed)


def risk_item(risk: Risk) -> str:
    return "risk:" + re.sub(r"[\s,%`]", lambda found: f"%{ord(found[0]):02X}", risk.path)


def risk_findings(facts: StageFacts, handoff: Handoff) -> Iterator[Finding]:
    for risk in facts.work.risks:
        if is_intended(risk, handoff):
            continue
        if risk.line is None:
            message = f"the change touches `{risk.path}`, which needs review ({risk.rule}) and is not in the handoff"
            fix = "If it is intended, list it under `Files to Modify`."
        else:
            message = f"the change adds `{shorten(risk.match, 100)}`, which needs review ({risk.rule})"
            fix = "Remove it if it is not needed."
        if risk.critical:
            yield question(risk_item(risk), f"critical risk: {message}", fix, risk.path, risk.line or 1)
        else:
            yield warning("high-risk", risk.path, message, fix, risk.path, risk.line or 1)


def commit_findings(facts: StageFacts, handoff: Handoff, report: Report) -> Iterator[Finding]:
    fix = "Commit the work, and put its hash in the report as `**Commit**: 1a2b3c4`."
    if not report.commits:
        message = "the report names no commit"
        yield finding("commit-unverified", facts.slug, message, fix, report.name, report.commit_line)
    for commit in report.commits:
        if commit.text != "NONE":
            cause = _COMMIT_PROBLEMS.get(facts.work.commits[commit.text], "")
        else:
            cause = f"is claimed, but the handoff lists `{handoff.files[0]}`" if handoff.files else ""
        if cause:
            message = f"commit {commit.text} {cause}"
            yield finding("commit-unverified", commit.text, message, fix, report.name, commit.line)


def required_work_findings(facts: StageFacts, handoff: Handoff) -> Iterator[Finding]:
    front, name = handoff.front, handoff.name
    for key in FLAGS:
        if front.flag(key) is None:
            message = f"`{key}` is `{front.text(key)}`"
            yield finding("unknown-status", key, message, "Write `yes` or `no`.", name, front.line(key))
    for topic in (topic for topic, present in facts.work.required_evidence.items() if not present):
        key = f"{topic}_required"
        message = f"`{key}` is set, but there is no {topic} evidence"
        fix = f"Put it in `.tad/evidence/{topic}/{facts.slug}/`, or cite it in the report as `{topic} evidence: PATH`."
        yield finding("missing-file", key, message, fix, name, front.line(key))
    for folder in facts.work.untracked_dirs:
        fix = "Commit its files, and check that .gitignore does not hide them."
        message = f"git tracks no file in `{folder}`"
        yield finding("folder-untracked", folder, message, fix, name, front.line("git_tracked_dirs"))
    documents: list[Handoff | Report] = [handoff, facts.report] if facts.report else [handoff]
    for document in documents:
        for task in document.open_tasks:
            message = f"a task is not finished: {shorten(task.text, 120)}"
            fix = "Finish it, then mark it as done in that document."
            yield finding("task-open", facts.slug, message, fix, document.name, task.number)
    yield from _manifest_findings(facts, name)


def _manifest_findings(facts: StageFacts, file: str) -> Iterator[Finding]:
    for entry, evidence in facts.work.manifest:
        cited = entry.citation
        if entry.prose:
            message = f"the manifest asks for `{shorten(cited.text, 120)}`, which is not a path"
            fix = "To let Gate decide it, give the file's path instead."
            result = question(f"manifest@{cited.line}", message, fix, file, cited.line)
            yield result._replace(code="evidence-conditional", severity="warning") if entry.conditional else result
        for gap in (gap for gap in evidence if gap.problem):
            place = (gap.path, gap.line) if gap.line else (file, cited.line)
            result = finding(gap.problem, gap.path, f"`{gap.path}` {gap.cause}", FIXES[gap.problem], *place)
            if entry.conditional and gap.problem == "missing-file":
                fix = "If the manifest's condition holds, produce it."
                result = result._replace(code="evidence-conditional", severity="warning", fix=fix)
            yield result


def knowledge_findings(facts: StageFacts, knowledge: Knowledge, gate: int) -> Iterator[Finding]:
    answer, subject = knowledge.answer, f"Gate {gate} knowledge"
    where = "`## Knowledge Assessment`" + (" in a `## Gate 4` section of the report" if gate == 4 else "")
    fix = (
        f"Under {where}, write `New discoveries: No, because …`, "
        "or `Yes` with the file in `.tad/project-knowledge/` and the entry's `### Title - YYYY-MM-DD`."
    )
    if answer.problem:
        causes = {ABSENT: "is not answered", CONFLICTING: "is answered both Yes and No"}
        cause = causes.get(answer.word, f"is not answered: `{shorten(answer.text, 80)}`")
    elif answer.word == "No":
        cause = "" if knowledge.has_reason else "is answered No without a reason"
    else:
        is_recorded = knowledge.paths and knowledge.titles
        cause = "" if is_recorded else "is answered Yes without both a file and an entry's title"
    if cause:
        message = f"the Gate {gate} knowledge assessment {cause}"
        yield finding("knowledge-unanswered", subject, message, fix, knowledge.file, answer.line)
    elif answer.word == "Yes" and (absent := _absent_titles(facts, knowledge)):
        message = f"`{knowledge.paths[0]}` has no entry titled `{absent[0]}`"
        fix = "Write the entry, under `### Title - YYYY-MM-DD`."
        result = finding("knowledge-entry-missing", subject, message, fix, knowledge.file, answer.line)
        yield result if facts.stage == 4 else result._replace(severity="warning")


def _absent_titles(facts: StageFacts, knowledge: Knowledge) -> Sequence[str]:
    written = {title for path in knowledge.paths for title in facts.work.entries.get(path, ())}
    return [title for title in knowledge.titles if title not in written]
