"""Which checks exist. A check's modules are imported only when it is on.

The folder of a check holds:

    __init__    CHECK, which says what turns it on and which optional steps it has
    gather      gather(inputs) -> facts, with all the I/O; optionally prefetch(inputs), which queues reports,
                and read_ahead(inputs), which does what needs no report while those are parsed
    judge       judge(facts) -> CheckResult, pure
    record      record(inputs): executes commands and saves state, for `gate run` and `--run`
    publish     publish(report, result, inputs): files that only this check writes
"""

import time
from collections.abc import Sequence

from gate.checks import completion, coverage, criteria, integrity, mutation, stages, tests
from gate.checks.check import Check
from gate.checks.inputs import Inputs
from gate.core.files import chown_to_owner
lazy from gate.checks.discovery import discover_reports
lazy from gate.runner.worktree import remove_abandoned

CHECKS = (tests.CHECK, integrity.CHECK, coverage.CHECK, mutation.CHECK, criteria.CHECK, stages.CHECK, completion.CHECK)


def requested_checks(inputs: Inputs) -> list[Check]:
    return [check for check in CHECKS if check.is_requested(inputs)]


def active_checks(inputs: Inputs) -> list[Check]:
    """With nothing named, Gate looks for reports itself: it judges the tests and only shows the coverage."""
    if only := inputs.options.only:
        return [check for check in CHECKS if check.name in only or (check is integrity.CHECK and "tests" in only)]
    if requested := requested_checks(inputs):
        return requested
    return [tests.CHECK, integrity.CHECK, *([coverage.CHECK] if discover_reports(inputs.checkout).coverage else [])]


def record(inputs: Inputs, checks: Sequence[Check]) -> Inputs:
    """Let each check execute what it needs, and return the facts as they are afterwards."""
    started = time.time()
    remove_abandoned(inputs.checkout)
    try:
        if mutation.CHECK in checks:
            inputs, checks = _record_through_mutation(inputs, checks), checks[checks.index(mutation.CHECK) + 1 :]
        return _record_each(checks, inputs)
    finally:
        chown_to_owner(inputs.checkout.root, started)


def _record_each(checks: Sequence[Check], inputs: Inputs) -> Inputs:
    for check in checks:
        if "record" in check.steps:
            check.module("record").record(inputs)
            inputs = inputs.refreshed()
    return inputs


def _record_through_mutation(inputs: Inputs, checks: Sequence[Check]) -> Inputs:
    """Mutation works in the background while the checks before it record."""
    earlier = checks[: checks.index(mutation.CHECK)]
    with mutation.CHECK.module("record").Recording(inputs) as mutants:
        inputs = _record_each([check for check in earlier if check is tests.CHECK], inputs)
        # The criteria build on mutation, so it cannot ask them itself which tests are linked.
        links = criteria.CHECK.module("gather").linked_tests(inputs) if criteria.CHECK in checks else []
        mutants.suites_ran(inputs, links)
        inputs = _record_each([check for check in earlier if check is not tests.CHECK], inputs)
        mutants.finish()
    return inputs.refreshed()


def with_suites(checks: Sequence[Check]) -> list[Check]:
    """Some checks read what the suites recorded, even when the tests themselves are not judged."""
    is_needed = tests.CHECK not in checks and any(check.reads_suites for check in checks)
    return [tests.CHECK, *checks] if is_needed else list(checks)
