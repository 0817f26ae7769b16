"""A run that shows nothing about the change, because the machine or the command is at fault."""

from collections import Counter

from gate.checks.tests.facts import LabelFacts
from gate.checks.tests.failures import masked
from gate.checks.tests.formats.results import WHOLE_SUITE
from gate.config.commands import shows_a_pass
from gate.core.model import Finding

_FEW = 4  # so few old failures are not a sign of anything, however small the suite


def environment_fault(label: LabelFacts) -> Finding | None:
    comparison = label.comparison
    head, base, old, name = comparison.head, comparison.base, comparison.old, comparison.label
    if name and not head.groups:
        fix = "Check that job's command and filters: it ran nothing."
        message = f"the report labelled `{name}` holds no test"
        return Finding("tests", "no-tests-ran", "error", name, message, fix, fault=True)
    if base and base.failures and not (head.passed or base.passed):
        old = old or head.failures  # a command that never gets to its tests is never an old failure
    if not (old and base):
        return None
    is_unreported = old[0].id == ("", WHOLE_SUITE) and not old[0].crash
    if not (head.passed or base.passed or (is_unreported and shows_a_pass(old[0].detail))):
        what = "no test passes on either commit"
    elif len(old) > max(_FEW, len(head.passed) + len(comparison.new)):
        what = f"{len(old):,} of {len(head.passed) + len(head.failed):,} tests fail on both commits"
    else:
        return None
    commonest = Counter(masked(failure.message) for failure in old).most_common(1)[0][0]
    example = next(failure for failure in old if masked(failure.message) == commonest)
    cause = example.detail.strip().rpartition("\n")[2] if example.id == ("", WHOLE_SUITE) else example.message
    fix = "Repair the environment, such as a missing dependency, variable or service."
    message = f"{what}: {cause or example.message or 'no cause is given'}"
    # Without a report, only the output suggests that nothing passed, so a maintainer may override.
    finding = Finding("tests", "broken-environment", "error", name, message, fix, detail=example.detail)
    return finding._replace(fault=not is_unreported)
