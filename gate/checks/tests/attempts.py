"""A suite's attempts, folded into one set of results."""

import hashlib
import re
from collections.abc import Sequence
from typing import NamedTuple

from gate.checks.tests.formats.names import Names, TestId
from gate.checks.tests.formats.results import CUT_SHORT, NEVER_EXCUSED, WHOLE_SUITE, Failure, Results, failure
from gate.config.commands import fails_outside_tests

_FATAL_SIGNALS = (134, 137, 139)  # abort, kill and segfault, as a shell reports them
_VOLATILE = re.compile(
    r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)?|\b\d\d?:\d\d:\d\d(?:[.,]\d+)?"
    r"|(?<![\d.])\d+(?:[.,]\d+)? ?(?:[nµum]?s|secs?|seconds?|m|min|minutes?)\b|duration_ms:? [\d.]+"
    r"|\(\d+\)(?= panicked)"
    r"|\b1\d{9,18}(?:\.\d+)?\b|0x[0-9a-fA-F]{6,}|(?:/tmp|/var/folders)/\S+|={3,}|-{3,}|[ \t]+"
)
# A fresh checkout lacks ignored and generated files, which fails tests for reasons of its own.
_MISSING_PIECE = re.compile(
    r"ModuleNotFoundError|ImportError|FileNotFoundError|ENOENT|Cannot find (?:module|package)|[Nn]o such file"
)


class Attempt(NamedTuple):
    exit_code: int
    output: str  # its end
    signature: str  # a digest of all the output, without times and paths
    expects_report: bool
    partial: bool  # only the failed tests were run
    results: Results | None


def signature_of(output: str, roots: Sequence[str]) -> str:
    for root in roots:
        output = output.replace(root, "")
    return hashlib.sha256(_VOLATILE.sub("", output).encode(errors="replace")).hexdigest()[:16]


def fold(attempts: Sequence[Attempt]) -> Results:
    results = _outcome(attempts[0])
    for attempt in attempts[1:]:
        results = _retried(results, _outcome(attempt), attempt.partial)
    return results


def _outcome(attempt: Attempt) -> Results:
    """What one attempt shows. A command that fails with no failed test to account for it is a failure itself."""
    results = Results()
    if attempt.results:
        results.extend(attempt.results)
    code = attempt.exit_code
    if code == 0 and not attempt.expects_report:
        results.passed.add("", WHOLE_SUITE)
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
    return failure("", WHOLE_SUITE, message, attempt.output, variant=variant, crash=attempt.expects_report)._replace(
        parts=(mark,)
    )


def _retried(first: Results, later: Results, partial: bool) -> Results:
    red_later = {one.id for one in later.failures}
    green_later = set(later.passed) - red_later
    green_first = set(first.passed)
    merged = Results(first.format)
    merged.extend(first)
    merged.failed, merged.uncounted = [], []
    for before, kept in ((first.failed, merged.failed), (first.uncounted, merged.uncounted)):
        for one in before:
            if one.id in green_later:
                merged.add_flaky(one)
            elif one.crash and not partial and one.id not in red_later and green_later:
                merged.flaky.append(one)
            else:
                kept.append(one)
    if not partial:
        known = green_first | {one.id for one in first.failures}
        # A failure may skip the tests after it, which the retry then reaches.
        reached = red_later | green_later
        merged.skipped = Names()
        for test in first.skipped:
            if test not in reached:
                merged.skipped.add(*test)
        _add_unseen(merged, later, known | set(merged.skipped))
        merged.flaky += [one for one in later.failed if one.id in green_first]
    return merged


def _add_unseen(merged: Results, later: Results, known: set[TestId]) -> None:
    """A later attempt may get further than the first, and what it finds there counts."""
    for names, add in ((later.passed, merged.passed.add), (later.skipped, merged.skipped.add)):
        for test in names:
            if test not in known:
                add(*test)
    merged.failed += [one for one in later.failed if one.id not in known]
    if not merged.failures:
        merged.uncounted += [one for one in later.uncounted if one.id not in known]
    merged.files = later.files | merged.files
    merged.tags = later.tags | merged.tags


def drop_checkout_artefacts(base: Results, head: Results) -> None:
    """Forget base failures that may be the fresh checkout's doing: those of another kind than the head's."""
    causes = {one.id: one.message for one in head.failures}

    def is_real(one: Failure) -> bool:
        cause = causes.get(one.id, one.message)
        if _MISSING_PIECE.search(one.message):
            return _unrooted(one.message) == _unrooted(cause)
        return _kind(one.message) == _kind(cause)

    for one in base.failed:
        if not is_real(one):
            base.skipped.add(*one.id)
    base.failed, base.uncounted = list(filter(is_real, base.failed)), list(filter(is_real, base.uncounted))


def _kind(message: str) -> str:
    """The exception that a message starts with; every way to fail an assertion is one kind."""
    raised = re.match(r"(?:[\w.]+\.)?(\w+(?:Error|Exception))\b", message.removeprefix('failed on setup with "'))
    return raised[1] if raised and "Assert" not in raised[1] else ""


def _unrooted(message: str) -> str:
    return re.sub(r"(?<![\w.-])(?:[/\\][\w.-]+)+[/\\]", "", message)
