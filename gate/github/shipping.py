"""Adds to a judged report the pull requests and issues that are shipping."""

import re

from gate.core.grouping import grouped
from gate.core.model import Finding, GateError, Report, Table
from gate.core.words import count
from gate.github.model import Bundle
from gate.github.references import closed_elsewhere, pull_number
from gate.github.remote import Remote
lazy from gate.github.bundle import gather_bundle, listed, requested_pulls

_RELEASE_BRANCH = re.compile(r"staging|stage|develop|development|dev|next|releases?([/-].*)?")


def with_release_contents(report: Report, remote: Remote) -> Report:
    is_judged = any(check.about_bundle for check in report.checks)
    if not (remote.named_pulls or is_judged or _looks_like_release(remote)):
        return report
    try:
        requested_pulls(remote)  # a mistyped option is an error even without a token
        with remote.client.optional(affects_verdict=False):
            bundle = gather_bundle(remote)
    except GateError as error:
        message = f"what is shipping is not listed: {error}"
        note = Finding("github", "bundle-unknown", "notice", "", message, error.fix)
        if any(finding.code == error.code for finding in report.findings):  # a check that needed it has said so
            return report
        return report.with_notes(error.finding("gate") if error.code == "bad-option" else note)
    if absent := listed(bundle.absent_issues):
        message = f"the change says that it closes {absent}, which {remote.client.repository} does not have"
        fix = "Correct the number. Another repository's issue is written `owner/name#12`."
        report = report.with_notes(Finding("github", "issue-not-found", "warning", absent, message, fix))
    bodies = [pull.body for pull in bundle.all_pulls if is_judged]
    for name in sorted({name for body in bodies for name in closed_elsewhere(body, remote.client.repository)}):
        message = "it belongs to another repository, so its criteria were not judged"
        fix = "Check them by reading, or state them in an issue of this repository."
        report = report.with_notes(Finding("github", "issue-elsewhere", "warning", name, message, fix))
    for name, share in bundle.inexact_reverts.items() if is_judged else ():
        message = f"its criteria were not judged, although its revert undoes only {int(share * 100)}% of its lines"
        fix = "Check that none of its behaviour still ships."
        report = report.with_notes(Finding("github", "revert-inexact", "warning", name, message, fix))
    if not (bundle.pulls or bundle.issues):
        return report
    pulls = [{key: getattr(pull, key) for key in ("number", "title", "author", "url")} for pull in bundle.pulls]
    issues = [{key: getattr(issue, key) for key in ("number", "title", "url", "pulls")} for issue in bundle.issues]
    record = {"own": bundle.own.number if bundle.own else None, "pulls": pulls, "issues": issues}
    return report._replace(tables=[*report.tables, _table(bundle)], extra={**report.extra, "bundle": record})


def _looks_like_release(remote: Remote) -> bool:
    """Decided from what is at hand, so that an ordinary change costs no request and no fetch."""
    commits = remote.checkout.commits
    if not (remote.checkout.git and commits.base and commits.head) or commits.base == commits.head:
        return False
    if remote.event.pull_number and _RELEASE_BRANCH.fullmatch(remote.head_branch or ""):
        return True
    span = f"{commits.base}..{commits.head}"
    log = remote.checkout.git.attempt("log", "--format=%s", "--max-count=200", span, "--").stdout
    return len(set(map(pull_number, log.decode(errors="replace").splitlines())) - {None}) > 1


def _table(bundle: Bundle) -> Table:
    shipping = {pull.number for pull in bundle.pulls}
    issues = {f"#{issue.number} {issue.title}": issue.pulls for issue in bundle.issues}
    closes = grouped((number, issue) for issue, closers in issues.items() for number in closers)
    rows = [
        (f"#{pull.number}", pull.title, pull.author, "; ".join(closes.get(pull.number, ()))) for pull in bundle.pulls
    ]
    others = (issue for issue, closers in issues.items() if shipping.isdisjoint(closers))
    rows += [("", "Closed by a commit or the release itself", "", issue) for issue in others]
    note = f"{count(len(bundle.pulls), 'pull request')}, closing {count(len(bundle.issues), 'issue')}."
    is_own_alone = list(bundle.pulls) == [bundle.own]
    return Table("What is shipping", ("Pull request", "Title", "Author", "Closes"), rows, note, folded=is_own_alone)
