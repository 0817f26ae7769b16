"""How a test failed, so that an old failure excuses only itself."""

import re

from gate.checks.tests.formats.results import Failure
from gate.core.fingerprint import fingerprint

ASSERTION = "assertion"
_PREFIX = r'(?:failed on \w+ with "|collection failure: |thrown: )?'
_RAISED = (
    _PREFIX + r"(?:[\w$]+(?:\.|::))*(\w*(?:Error|Exception|Warning|Exit|Interrupt|Timeout)|panic|StopIteration)\b(.*)"
)
_IS_ASSERTION = r"Assert|Expectation|Comparison|Xunit|^Error: (?:expect|\[?assert)"
_MISSING = r"(?i)\bENOENT\b|cannot find (?:module|package)|no such file"
_PATH = r"(?<![\w.-])(?:[A-Za-z]:)?(?:[\w.~-]*[/\\])+(?=[\w.-])"
_INCIDENTAL = r"0x[0-9a-fA-F]+|\b(?=[a-f]*\d)[0-9a-f]{6}[0-9a-f-]*\b|\btmp\w{6,}|\d+(?:\.\d+)? ?[mµn]?s\b"


def masked(message: str) -> str:
    """Without addresses, times and folders, which differ from run to run."""
    return re.sub(_INCIDENTAL, "…", re.sub(_PATH, "", message))


def _wording(message: str) -> str:
    return re.sub(r"\d+", "0", masked(message))[:200]


def kind_of(failure: Failure) -> str:
    """The error that was raised, in its own words. Every way to fail an assertion is one kind. Empty if unknown."""
    if failure.kind or not (failure.message or failure.detail):
        return failure.kind
    for text in (failure.message, failure.detail.lstrip().partition("\n")[0]):
        if raised := re.match(_RAISED, text):
            is_assertion = re.search(_IS_ASSERTION, text.partition(raised[2] or "\0")[0] + raised[2][:12])
            return ASSERTION if is_assertion else raised[1] + _wording(raised[2])
    if re.search(_MISSING, failure.message):
        return _wording(failure.message)
    return "set-up" if failure.message.startswith("failed on setup") else ASSERTION


def fails_alike(now: Failure, before: Failure) -> bool:
    """Another kind of error, or an earlier line, is another failure. What one side does not say cannot differ."""
    if now.trace_line and before.trace_line and now.trace_line < before.trace_line:
        return False
    kinds = {kind_of(now), kind_of(before)}
    return len(kinds) == 1 or "" in kinds


def signature(failure: Failure) -> str:
    """The same whenever a test flakes in the same way, on any commit."""
    shown = re.search(r"(?m)^ *> +(?:\d+ \| *)?(.*)", failure.detail)  # the failing line, as pytest and Jest mark it
    wording = re.sub(r"\d+(?:\.\d+)?", "0", masked(failure.message))
    return fingerprint(kind_of(failure), wording, shown[1] if shown else "")
