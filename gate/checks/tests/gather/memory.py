"""Which runs add to the history that the baseline carries."""

from gate.checks.tests.formats import read_tests, read_timed_tests
from gate.checks.tests.formats.results import Results
from gate.repo.checkout import Checkout
from gate.repo.reader import Parser


def is_default_branch_run(checkout: Checkout) -> bool:
    """A pull request's run never counts, so it cannot make its own failure a known flake."""
    event, commits = checkout.event, checkout.commits
    if event.name in ("push", "schedule", "workflow_dispatch"):
        branch = str((event.payload or {}).get("ref", "")).removeprefix("refs/heads/")
        return not (branch and event.default_branch) or branch == event.default_branch
    return not event.name and commits.head is not None and commits.merge_base == commits.head


def report_reader(checkout: Checkout) -> Parser[Results]:
    return read_timed_tests if is_default_branch_run(checkout) else read_tests
