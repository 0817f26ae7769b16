"""Saves this run as the baseline for the changes that build on it."""

from gate.core.baseline import FILE_NAME, write_baseline
from gate.core.files import write_atomic
from gate.core.model import Report, Verdict
from gate.repo.checkout import Checkout
from gate.repo.freshness import code_among


def publish(report: Report, checkout: Checkout, was_given: bool) -> None:
    path = checkout.output(FILE_NAME)
    # Replacing the baseline that was just judged against would make a second run call its failures old.
    if checkout.name_of(path) in report.evidence or (was_given and report.verdict is Verdict.ERROR):
        return
    # This push could not learn what earlier ones broke; with nothing saved, the next falls back on theirs.
    if any(finding.extra.get("outage") for finding in report.findings):
        return
    sections = {check.name: check.baseline for check in report.checks if check.baseline}
    if sections:
        # A run that renews the base's own baseline carries on what earlier pushes broke.
        renews = checkout.environment.ci and checkout.commits.merge_base == checkout.commits.head
        landed = renews or checkout.event.name == "push"
        regressions = [found.regression for found in report.findings if landed and found.regression and found.blocks]
        write_atomic(path, write_baseline(report.commit, regressions, {"uncommitted": _is_dirty(checkout), **sections}))


def _is_dirty(checkout: Checkout) -> bool:
    """A baseline of the change's own commits is refused anyway, so only work on top of the base matters."""
    commits = checkout.commits
    on_the_base = not checkout.environment.ci and commits.merge_base in (None, commits.head)
    tracked = (path for path, status in checkout.change.status.items() if status != "?")
    return on_the_base and bool(code_among(checkout, tracked))
