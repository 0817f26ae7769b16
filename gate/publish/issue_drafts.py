"""The text of the issues that Gate files. Titles keep the words by which ForgeDock finds its own."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from gate.core.model import Finding
from gate.core.text import printable
from gate.core.words import count, one_line, shorten, some
from gate.github.references import NUMBER
from gate.publish.markup import block, code, text

MAX_LISTED = 30
MAX_BODY_CHARS = 60_000  # with room for the markers below GitHub's 65,536
_DETAIL_CHARS = 3_000


class Draft(NamedTuple):
    title: str
    body: str


class Context(NamedTuple):
    target: str  # the branch that the change is bound for
    lines: Sequence[str]  # Markdown


def references(numbers: Sequence[int]) -> str:
    """Live links, which only Gate's own numbers may become."""
    return some([f"#{int(number)}" for number in numbers], MAX_LISTED)


def failure_draft(suite: str, command: str, failures: Sequence[Finding], context: Context) -> Draft:
    title = f"fix: test-gate cluster {suite} has {count(len(failures), 'new failure')} against {context.target}"
    problem = [
        f"These tests of {code(suite)} fail now, and are not known to fail on {code(context.target)}:",
        _list([f"{code(failure.subject)}: {text(failure.message, 200)}" for failure in failures]),
        *([block(failures[0].detail[-_DETAIL_CHARS:])] if failures[0].detail else []),
        *(["To reproduce:", block(shorten(command, _DETAIL_CHARS))] if command else []),
    ]
    culprits = [failure.extra["culprit"] for failure in failures if failure.extra.get("culprit", {}).get("commit")]
    blamed = dict.fromkeys(
        code(culprit["commit"][:12]) + (f" in #{culprit['pr']}" if culprit["pr"] else "") for culprit in culprits
    )
    cause = f"Bisection points to:\n\n{_list(list(blamed))}" if blamed else f"Not known. {code('--blame')} can find it."
    files = [failure.file for failure in failures if failure.file]
    return _draft(title, "\n\n".join(problem), cause, files, "The tests listed under Problem pass again", context)


def gap_draft(source: str, gaps: Sequence[Mapping[str, Any]], context: Context) -> Draft:
    is_issue = re.fullmatch(f"#{NUMBER}", source)
    types = ", ".join(sorted({gap["type"] for gap in gaps if gap.get("type")}))
    what = count(len(gaps), "criterion", "criteria") + (f" ({types})" if types else "")
    title = f"fix: test-gap in {'issue ' if is_issue else ''}{source}: no test for {what}"
    entries = [f"{code(gap['id'])} {text(gap['text'], 300)}<br>{text(gap.get('fix') or '')}" for gap in gaps]
    problem = f"No passing test is linked to these criteria of {source if is_issue else code(source)}:"
    pulls = sorted({number for gap in gaps for number in gap.get("pulls") or ()})
    cause = f"The work{f' in {references(pulls)}' if pulls else ''} came without such a test, or does not link to it."
    done = "Each criterion listed under Problem has a linked test that passes"
    return _draft(title, f"{problem}\n\n{_list(entries)}", cause, [] if is_issue else [source], done, context)


def flake_draft(flake: Mapping[str, Any], context: Context) -> Draft:
    suite = f" of {code(flake['label'])}" if flake["label"] else ""
    problem = f"{code(flake['test'])}{suite} flaked in {flake['flakes']} of its last {flake['runs']} runs."
    cause = "Not known. Look for order, time, randomness or state that tests share."
    return _draft(f"fix: flaky test {flake['test']}", problem, cause, [], "The test passes on every run", context)


def _list(entries: Sequence[str]) -> str:
    """As many as fit in a third of a body; escaping can make an entry several times longer than its text."""
    lines, room = [], MAX_BODY_CHARS // 3
    for entry in entries[:MAX_LISTED]:
        if (room := room - len(entry)) > 0:
            lines.append(f"- {entry}")
    return "\n".join(lines + ([f"- and {len(entries) - len(lines):,} more"] if entries[len(lines) :] else []))


def _draft(title: str, problem: str, cause: str, files: Sequence[str], done: str, context: Context) -> Draft:
    sections = {
        "Problem": problem,
        "Root Cause": cause,
        "Affected Files": _list([code(file) for file in dict.fromkeys(files)]) or "Not known.",
        # Manual, so that the pull request that closes this issue is not blocked for want of a test of it.
        "Acceptance Criteria": f"- [ ] {done} [type:manual]",
        "Context": _list(context.lines),
    }
    body = "\n\n".join(f"## {heading}\n\n{content}" for heading, content in sections.items())
    return Draft(shorten(one_line(printable(title)), 250), body)
