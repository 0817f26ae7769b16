"""A suite's attempts, folded into one set of results."""

import hashlib
import re
from collections.abc import Sequence
from typing import NamedTuple

from gate.checks.tests.formats.names import Names, TestId
from gate.checks.tests.formats.results import CUT_SHORT, NEVER_EXCUSED, WHOLE_SUITE, Failure, Results, failure
from gate.config.commands import fails_outside_tests

_FATAL_SIGNALS = (134, 137, 139)  # abort, kill and segfault, as a shell reports them
_VOLATILE = (
    r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)?|\b\d\d?:\d\d:\d\d(?:[.,]\d+)?"
    r"|(?<![\d.])\d+(?:[.,]\d+)? ?(?:[nµum]?s|secs?|seconds?|m|min|minutes?)\b|duration_ms:? [\d.]+"
    r"|\(\d+\)(?= panicked)"
    r"|\b1\d{9,18}(?:\.\d+)?\b|0x[0-9a-fA-F]{6,}|(?:/tmp|/var/folders)/\S+|={3,}|-{3,}|[ \t]+"
)


class Attempt(NamedTuple):
    exit_code: int
    output: str  # its end
    signature: str  # a digest of all the output, without times and paths
    expects_report: bool
    partial: bool  # only some tests were run
    results: Results | None


def signature_of(output: str, roots: Sequence[str]) -> str:
    for root in roots:
        output = output.replace(root, "")
    return hashlib.sha256(re.sub(_VOLATILE, "", output).encode(errors="replace")).hexdigest()[:16]


def fold(attempts: Sequence[Attempt]) -> Results:
    results = outcome_of(attempts[0])
    for attempt in attempts[1:]:
        results = _retried(results, outcome_of(attempt), attempt.partial)
    return results


def outcome_of(attempt: Attempt) -> Results:
    """What one attempt shows. A command that fails with no failed test to account for it is a failure itself."""
    results = Results()
    if attempt.results:
        results.extend(attempt.results)
    code = attempt.exit_code
    if code == 0 and not attempt.expects_report:
        results.passed.add("", WHOLE_SUITE)
    elif code and attempt.partial and results.passed and not _was_killed(code):
        pass  # what else the command checks, such as a coverage threshold, is for the whole run to show
    elif code and (not results.failures or _was_killed(code) or fails_outside_tests(attempt.output)):
        # A suite without a report counts as one test, red or green.
        (results.uncounted if attempt.expects_report else results.failed).append(_command_failure(attempt))
    return results


def _was_killed(code: int) -> bool:
    return code < 0 or code in _FATAL_SIGNALS


def _command_failure(attempt: Attempt) -> Failure:
    message, mark = f"the command exited {attempt.exit_code}", f"{attempt.exit_code}:{attempt.signature}"
    if attempt.results:
        message += ", which no failed test accounts for" if attempt.results.groups else " and ran no test"
    elif attempt.expects_report:
        message += " and wrote no report"
    if not attempt.signature or (attempt.expects_report and not attempt.results):
        mark = NEVER_EXCUSED
    variant = CUT_SHORT if _was_killed(attempt.exit_code) else ""
    record = failure("", WHOLE_SUITE, message, attempt.output, variant=variant, crash=attempt.expects_report)
    return record._replace(parts=(mark,))


def _retried(first: Results, later: Results, partial: bool) -> Results:
    red_later = {record.id for record in later.failures}
    green_later = set(later.passed) - red_later
    green_first = set(first.passed)
    merged = Results(first.format)
    merged.extend(first)
    merged.failed, merged.uncounted = [], []
    for before, kept in ((first.failed, merged.failed), (first.uncounted, merged.uncounted)):
        for record in before:
            if record.id in green_later:
                merged.add_flaky(record)
            elif record.crash and not partial and record.id not in red_later and green_later:
                merged.flaky.append(record)
            else:
                kept.append(record)
    if not partial:
        known = green_first | {record.id for record in first.failures}
        # A failure may skip the tests after it, which the retry then reaches.
        reached = red_later | green_later
        merged.skipped = Names.of_tests(test for test in first.skipped if test not in reached)
        _add_unseen(merged, later, known | set(merged.skipped))
        merged.flaky += [record for record in later.failed if record.id in green_first]
    return merged


def _add_unseen(merged: Results, later: Results, known: set[TestId]) -> None:
    """A later attempt may get further than the first, and what it finds there counts."""
    for names, add in ((later.passed, merged.passed.add), (later.skipped, merged.skipped.add)):
        for test in names:
            if test not in known:
                add(*test)
    merged.failed += [record for record in later.failed if record.id not in known]
    if not merged.failures:
        merged.uncounted += [record for record in later.uncounted if record.id not in known]
    merged.files = later.files | merged.files
    merged.tags = later.tags | merged.tags


def fold_base(attempts: Sequence[Attempt], trusts_failures: bool) -> Results:
    """What any number of runs of the base show together. A test that passed in one of them counts as passing."""
    results = Results()
    outcomes = [outcome_of(attempt) for attempt in sorted(attempts, key=lambda run: not run.partial)]
    for outcome in outcomes:
        results = overlaid(results, outcome)
    for outcome in outcomes if results.failures else ():
        green = {record.id for record in results.failures}.intersection(outcome.passed)
        green -= {record.id for record in outcome.failures}
        if green:
            passing = Results()
            passing.passed = Names.of_tests(sorted(green))
            results = overlaid(results, passing)
    results.is_partial = all(attempt.partial for attempt in attempts)
    if not trusts_failures:
        results.failed, results.uncounted = [], []
    return results


def overlaid(below: Results, above: Results) -> Results:
    """One set of results in which `above` has the last word on the tests that it holds."""
    held = (*above.passed, *above.skipped, *(record.id for record in above.failures)) if below.groups else ()
    dropped: dict[TestId, TestId | None] = dict.fromkeys(held)
    results = Results(below.format or above.format)
    results.passed, results.skipped = below.passed.renamed(dropped), below.skipped.renamed(dropped)
    results.files = dict(below.files)
    results.failed = [record for record in below.failed if record.id not in dropped]
    results.uncounted = [record for record in below.uncounted if record.id not in dropped]
    results.extend(above)
    results.is_partial = below.is_partial
    return results
