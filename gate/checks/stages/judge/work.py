"""The rest of Gate 3: risks, the commit and the required evidence."""

import re
from collections.abc import Iterator, Sequence

from gate.checks.evidence.citations import FIXES, some_paths
from gate.checks.stages.facts import Risk, StageFacts, finding, question, warning
from gate.checks.stages.formats.handoff import Handoff
from gate.checks.stages.formats.plan import is_listed
from gate.checks.stages.formats.report import Report
from gate.core.model import Finding
from gate.core.words import shorten
from gate.markdown.blocks import Line

FLAGS = ("e2e_required", "research_required", "skip_knowledge_assessment")
# The report comes before these reviews, and Gate 4 looks for the files themselves.
_LEFT_TO_REVIEWER = re.compile(
    r"(?:gate 3 run verdict|ac runs|(?:consistency|domain) review):|[\w /]+ review:.{0,20}待", re.IGNORECASE
)
_COMMIT_PROBLEMS = {"foreign": "is not an ancestor of HEAD", "unknown": "is not known to git"}


def is_intended(risk: Risk, handoff: Handoff) -> bool:
    """Return whether the handoff lists this risky path. A risky line never counts as intended."""
    return risk.line is None and is_listed(risk.match, handoff.files)


def risk_item(risk: Risk) -> str:
    return "risk:" + re.sub(r"[\s,%`]", lambda found: f"%{ord(found[0]):02X}", risk.path)


def risk_findings(facts: StageFacts, handoff: Handoff) -> Iterator[Finding]:
    if facts.work.may_start_earlier:
        message = "no base is known, so commits before those that the report names were not scanned for risks"
        fix = "Add `--base REF`, or check that the report names the task's first commit."
        yield warning("task-start-unknown", facts.slug, message, fix, handoff.name)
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
    paste = "**Commit**: <hash>"
    for likely in [line for line in report.hashes if line.text in facts.work.commits and not report.commits][:1]:
        message = f"the report has no `Commit:` line, but mentions commit {likely.text}"
        fix = "Check that it is the work's commit, and label it."
        yield warning("commit-unverified", likely.text, message, fix, report.name, likely.number, paste)
    is_named = report.commits or facts.work.commits
    problems = [] if is_named else [(facts.slug, "the report names no commit", report.commit_line)]
    for commit in report.commits:
        if commit.text != "NONE":
            cause = _COMMIT_PROBLEMS.get(facts.work.commits[commit.text], "")
        else:
            cause = f"is claimed, but the handoff lists `{handoff.files[0]}`" if handoff.files else ""
        problems += [(commit.text, f"commit {commit.text} {cause}", commit.number)] if cause else []
    fix = "Commit the work, and put its hash in the report."
    for subject, message, line in problems:
        yield finding("commit-unverified", subject, message, fix, report.name, line, paste=paste)


def required_work_findings(facts: StageFacts, handoff: Handoff) -> Iterator[Finding]:
    front, name = handoff.front, handoff.name
    for key in FLAGS:
        if front.flag(key) is None:
            message = f"`{key}` is `{front.text(key)}`"
            yield finding("unknown-status", key, message, "Write `yes` or `no`.", name, front.line(key))
    for topic in (topic for topic, present in facts.work.required_evidence.items() if not present):
        key, item, paste = f"{topic}_required", f"evidence:{topic}", f"{topic} evidence: <path>"
        if others := facts.work.other_evidence:
            message = f"`{key}` is set, and Gate cannot tell whether {some_paths(others)} is {topic} evidence"
            yield question(item, message, f"To let Gate decide it, add `{paste}` to the report.", name, front.line(key))
        else:
            message = f"`{key}` is set, but there is no {topic} evidence"
            fix = f"Put it in `.tad/evidence/{topic}/{facts.slug}/`, or cite it in the report."
            yield finding("missing-file", key, message, fix, name, front.line(key), item=item, paste=paste)
    for folder in facts.work.untracked_dirs:
        fix = "Commit its files, and check that .gitignore does not hide them."
        message = f"git tracks no file in `{folder}`"
        yield finding("folder-untracked", folder, message, fix, name, front.line("git_tracked_dirs"))
    # The handoff's own boxes are its plan, and nobody goes back to tick them.
    if report := facts.report:
        left = [line for line in report.open_tasks if _LEFT_TO_REVIEWER.match(line.text)]
        for line in left:
            message, fix = f"a box is left to a reviewer: {shorten(line.text, 160)}", "Check that the review was made."
            yield warning("task-open", facts.slug, message, fix, report.name, line.number)._replace(review=True)
        own = [line for line in report.open_tasks if line not in left]
        yield from admitted("task-open", "a task is not finished", "tasks", facts.slug, report, own)
    yield from _manifest_findings(facts, name)


def admitted(code: str, what: str, item: str, slug: str, report: Report, lines: Sequence[Line]) -> Iterator[Finding]:
    """What the report itself says is open. A person may read an empty box otherwise, but not a FAIL."""
    for line in lines:
        message, fix = f"{what}: {shorten(line.text, 160)}", "Finish it, then mark it as done in the report."
        yield finding(
            code, slug, message, fix, report.name, line.number, item="" if line.number in report.failures else item
        )


def _manifest_findings(facts: StageFacts, file: str) -> Iterator[Finding]:
    for entry, evidence in facts.work.manifest:
        cited, item = entry.citation, f"manifest@{entry.citation.line}"
        if entry.prose:
            message = f"the manifest asks for `{shorten(cited.text, 120)}`, which is not a path"
            fix = "To let Gate decide it, give the file's path instead."
            result = question(item, message, fix, file, cited.line)._replace(cause="not a path")
            yield result._replace(code="evidence-conditional", severity="warning") if entry.conditional else result
        for gap in (gap for gap in evidence if gap.problem):
            place = (gap.path, gap.line) if gap.line else (file, cited.line)
            # `must_contain` often describes the content, and does not quote it.
            lacking = [
                marker for marker in cited.contains if gap.cause.startswith("lacks ") and f"`{marker}`" in gap.cause
            ]
            message, fix = f"`{gap.path}` {gap.cause}", FIXES[gap.problem]
            if entry.conditional and gap.problem == "missing-file":
                yield warning(
                    "evidence-conditional", gap.path, message, "If the manifest's condition holds, produce it.", *place
                )
            elif any(len(marker.split()) > 3 for marker in lacking):
                message = f"the manifest describes what `{gap.path}` must hold, and does not quote it"
                yield question(
                    item, message, "To let Gate decide it, quote the text under `must_contain`.", file, cited.line
                )
            else:
                yield finding(gap.problem, gap.path, message, fix, *place, item=item if lacking else "")
