"""What a reply from GitHub means: success, a reason to wait, or a refusal and how to fix it."""

import json
import time
from collections.abc import Mapping
from typing import Any, NamedTuple

from gate.core.model import GateError
from gate.core.words import one_line, shorten

REFUSED, MISSING, UNAVAILABLE = "github-refused", "github-not-found", "github-unavailable"
TRY_AGAIN = "Run it again later. If it persists, check the network and GitHub's status."
_SECONDARY_LIMIT_SECONDS = 60
_DENIALS = ("FORBIDDEN", "INSUFFICIENT_SCOPES")


class Need(NamedTuple):
    """Why a request is made, for the error that its failure becomes."""

    action: str  # completes "cannot ..."
    permission: str  # as a workflow's `permissions` spells it

    def error(self, code: str, cause: str, fix: str = "") -> GateError:
        grant = f"Give the token `{self.permission}`: in a workflow, under the job's `permissions`."
        if self.permission.endswith("write"):
            grant += " A fork's pull request gets a read-only token whatever that says."
        needs = "" if fix else f"; this needs `{self.permission}`"
        return GateError(code, f"cannot {self.action}: {cause}{needs}", fix or grant)


class Reply(NamedTuple):
    status: int
    headers: Mapping[str, str]
    content: bytes
    next_url: str = ""


class RetryableError(Exception):
    """A failure that may be temporary."""

    def __init__(self, cause: str, wait: float = 0, reached: bool = True, timed_out: bool = False) -> None:
        super().__init__(cause)
        self.wait = wait  # seconds that GitHub asks for
        self.reached = reached  # GitHub may have acted on the request
        self.timed_out = timed_out


def accept(reply: Reply, need: Need) -> Reply:
    """The reply, if its status is a success."""
    status, headers = reply.status, reply.headers
    if status < 300:
        return reply
    cause = f"GitHub answered {status}{_quoted_message(reply.content)}"
    limited = "retry-after" in headers or headers.get("x-ratelimit-remaining") == "0" or "rate limit" in cause.lower()
    if status == 429 or (status == 403 and limited):
        raise _rate_limit(headers)
    if status >= 500 or status == 408:
        raise RetryableError(cause)
    if status == 401:
        raise need.error(REFUSED, cause, "Give a token that is valid for this host and has not expired.")
    if status in (403, 404):  # a private repository hides behind a 404
        raise need.error(REFUSED if status == 403 else MISSING, cause)
    if status == 410:
        raise need.error(MISSING, cause, "It has expired, was deleted or is turned off in the repository's settings.")
    raise need.error(REFUSED, cause, "Correct what GitHub objects to.")


def parse(reply: Reply) -> Any:
    try:
        return json.loads(reply.content)
    except ValueError as error:
        raise RetryableError("the reply is not JSON, or is cut short") from error


def graphql_data(reply: Reply, need: Need) -> Any:
    """All of a query's data or none. Only something looked up in the repository may be absent, as null."""
    document = parse(reply)
    listed = document.get("errors") or ()
    errors = [error for error in listed if error.get("type") != "NOT_FOUND" or len(error.get("path") or ()) != 2]
    kinds = {error.get("type") or "": shorten(one_line(str(error.get("message"))), 200) for error in errors}
    if any(kind.startswith("RATE_LIMIT") for kind in kinds):
        raise _rate_limit(reply.headers)
    for kind in (*_DENIALS, "NOT_FOUND"):
        if kind in kinds:
            raise need.error(REFUSED if kind in _DENIALS else MISSING, f"GitHub said “{kinds[kind]}”")
    if errors or not document.get("data"):
        raise RetryableError(f"GitHub's answer is incomplete ({next(iter(kinds.values()), 'no data')})")
    return document["data"]


def _quoted_message(content: bytes) -> str:
    try:
        return f" ({shorten(one_line(json.loads(content)['message']), 200)})"
    except ValueError, LookupError, TypeError, AttributeError:
        return ""


def _rate_limit(headers: Mapping[str, str]) -> RetryableError:
    after, reset = headers.get("retry-after", ""), headers.get("x-ratelimit-reset", "")
    wait: float = _SECONDARY_LIMIT_SECONDS
    if after.isdecimal():
        wait = int(after)
    elif headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        wait = max(0, int(reset) - time.time()) + 1
    return RetryableError(f"the token's rate limit is used up for {wait:.0f} s", wait, reached=False)
