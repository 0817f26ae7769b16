"""Files an issue for each suite with new failures, source of untested criteria and persistent flake, once."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from gate.core.fingerprint import fingerprint
from gate.core.grouping import grouped
from gate.core.model import GateError, Report
from gate.core.words import count
from gate.github.api.tracker import FILE_ISSUES, ensure_label, existing_issues
from gate.github.remote import Remote
from gate.publish.issue_drafts import Context, Draft, failure_draft, flake_draft, gap_draft, references
from gate.publish.markup import code

MAX_PER_RUN = 10
MAX_GAPS_PER_ISSUE = 200
FAILURE_LABELS = {"test-failure": "B60205", "priority:P1": "D93F0B"}
GAP_LABELS = {"test-gap": "E4E669"}
FLAKE_LABELS = {"flaky-test": "FBCA04"}
_MARKER = re.compile(r"^<!-- gate:issue ([0-9a-f ]+) -->", re.MULTILINE)


class _Filing(NamedTuple):
    draft: Draft
    labels: Mapping[str, str]  # colours by name; the first is the one that the issues are listed by
    keys: Sequence[str]


class _Filed:
    """What the tracker already holds under one label. Listed, because search lags behind."""

    def __init__(self, remote: Remote, labels: Mapping[str, str]) -> None:
        self.keys: set[str] = set()
        self.foreign_titles: list[str] = []
        for title, body in existing_issues(remote.client, next(iter(labels))):
            if marker := _MARKER.search(body):
                self.keys.update(marker[1].split())
            else:
                self.foreign_titles.append(title)

    def has_title(self, *words: str) -> bool:
        """Whether another tool, or a person, has filed it."""
        patterns = [re.compile(rf"(?<![\w-]){re.escape(word)}(?![\w-])", re.IGNORECASE) for word in words]
        return any(all(pattern.search(title) for pattern in patterns) for title in self.foreign_titles)


def publish(report: Report, remote: Remote, gate_name: str) -> None:
    filings = [*_failures(report, remote, gate_name), *_gaps(report, remote), *_flakes(report, remote, gate_name)]
    if not filings:
        return
    github, limit = remote.client, remote.config.section("issues").get("max_per_run", MAX_PER_RUN)
    for name, colour in {name: colour for filing in filings[:limit] for name, colour in filing.labels.items()}.items():
        ensure_label(github, name, colour)
    for filing in filings[:limit]:
        body = f"{filing.draft.body}\n\n<!-- gate:issue {' '.join(filing.keys)} -->"
        issue = {"title": filing.draft.title, "body": body, "labels": list(filing.labels)}
        github.create("issues", FILE_ISSUES, issue, partial(_exists, remote, filing))
    if rest := len(filings[limit:]):
        cause = f"{count(rest, 'more issue')} would pass the limit of {limit} a run (`issues.max_per_run`)"
        raise GateError("input-too-large", cause)


def _exists(remote: Remote, filing: _Filing) -> bool:
    return filing.keys[0] in _Filed(remote, filing.labels).keys


def _failures(report: Report, remote: Remote, gate_name: str) -> Iterator[_Filing]:
    new = (finding for finding in report.findings if finding.code == "new-failure")
    suites = grouped((finding.extra.get("label") or gate_name or "tests", finding) for finding in new)
    if not suites:
        return
    filed, commands = _Filed(remote, FAILURE_LABELS), {suite.name: suite.command for suite in remote.config.suites}
    for suite, failures in sorted(suites.items()):
        key = fingerprint("test-failure", suite)
        if key not in filed.keys and not filed.has_title("test-gate", "cluster", suite):
            draft = failure_draft(suite, commands.get(suite, ""), failures, _context(report, remote))
            yield _Filing(draft, FAILURE_LABELS, [key])


def _gaps(report: Report, remote: Remote) -> Iterator[_Filing]:
    items = [item for check in report.checks if check.name == "criteria" for item in check.extra.get("items", ())]
    if not (gaps := [item for item in items if item["status"] == "gap"]):
        return
    filed = _Filed(remote, GAP_LABELS)
    sources: dict[str, dict[str, Any]] = {}
    for gap in gaps:
        # By its words, because an id by position moves when a criterion is added above it.
        if (key := fingerprint("test-gap", gap["source"], gap["text"])) not in filed.keys:
            sources.setdefault(gap["source"], {})[key] = gap
    for source, unfiled in sources.items():
        if not filed.has_title("test-gap", "issue", source):
            keys = list(unfiled)[:MAX_GAPS_PER_ISSUE]
            yield _Filing(gap_draft(source, [unfiled[key] for key in keys], _context(report, remote)), GAP_LABELS, keys)


def _flakes(report: Report, remote: Remote, gate_name: str) -> Iterator[_Filing]:
    flakes = [flake for check in report.checks for flake in check.extra.get("persistent_flakes", ())]
    filed = _Filed(remote, FLAKE_LABELS).keys if flakes else set()
    for flake in flakes:
        if (key := fingerprint("flaky-test", gate_name, flake["label"], flake["test"])) not in filed:
            yield _Filing(flake_draft(flake, _context(report, remote)), FLAKE_LABELS, [key])


def _context(report: Report, remote: Remote) -> Context:
    bundle, run_url = report.extra.get("bundle", {}), remote.checkout.environment.run_url
    own = remote.event.pull_number or bundle.get("own")
    facts = {
        "Commit": report.commit and code(report.commit[:12]),
        "Base": report.base and code(report.base[:12]),
        "Found in": own and references([own]),
        "Pull requests": references([pull["number"] for pull in bundle.get("pulls", ())]),
        "Issues that they close": references([issue["number"] for issue in bundle.get("issues", ())]),
        "Run": run_url,
    }
    lines = [f"{name}: {value}" for name, value in facts.items() if value]
    return Context(remote.base_branch or "the base", [*lines, f"Verdict: {report.verdict}"])
