"""The one HTTP client: timeouts, retries, rate limits, paging, and writes that happen once."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple
from urllib.parse import urlencode

from gate.core import console
from gate.core.model import GateError
from gate.core.secrets import redact
from gate.core.text import reading
from gate.github.api import replies
from gate.github.api.address import Address
from gate.github.api.replies import MISSING, REFUSED, TRY_AGAIN, UNAVAILABLE, Need, Reply, RetryableError
lazy from gate.github.api.transport import Connection

PAGE_SIZE = 100
MAX_PAGES = 200
_UNSPACED_WRITES = 5  # after these, a second apart, as GitHub asks


class RetryPolicy(NamedTuple):
    pauses: tuple[float, ...]  # seconds before each retry
    longest_wait: float  # for a rate limit
    connect_seconds: float
    silence_seconds: float
    retries_timeouts: bool


PATIENT = RetryPolicy((0.25, 0.75, 2.25), 90, 10, 30, retries_timeouts=True)
BRIEF = RetryPolicy((0.1, 0.4), 3, 3, 6, retries_timeouts=False)


class Client:
    def __init__(self, address: Address, token: str, sleep: Callable[[float], None] = time.sleep) -> None:
        if not (token.isascii() and token.isprintable()):
            raise GateError(REFUSED, "the token holds a line break or a character that no token has", "Set it again.")
        self.address, self.repository = address, address.repository
        self._connection, self._sleep = Connection(address, token), sleep
        self._policy = PATIENT
        self._outage = ""  # why a request last gave up
        self._writes = 0

    @contextmanager
    def optional(self, *, affects_verdict: bool) -> Iterator[None]:
        """For requests without which there is still a verdict. Those that cannot change it give up soon."""
        before, self._policy = self._policy, PATIENT if affects_verdict else BRIEF
        try:
            with reading("GitHub's answer", UNAVAILABLE, "Check that GITHUB_API_URL leads to GitHub."):
                yield
        finally:
            self._policy = before

    def get(self, path: str, need: Need, **query: str | int) -> Any:
        """`path` starts at the repository, here and below."""
        return self._with_retries(need, lambda: replies.parse(self._send("GET", self._url(path, **query), need)))

    def find(self, path: str, need: Need) -> Any:
        """Like `get`, but return None for something that is not there."""
        try:
            return self.get(path, need)
        except GateError as error:
            if error.code == MISSING:
                return None
            raise

    def download(self, path: str, need: Need) -> bytes:
        return self._with_retries(need, lambda: self._send("GET", self._url(path), need)).content

    def pages(self, path: str, need: Need, **query: str | int) -> Iterator[Any]:
        """Each page of a list, fetched when it is wanted."""
        url = self._url(path, per_page=PAGE_SIZE, **query)

        def page() -> tuple[Any, str]:
            reply = self._send("GET", url, need)
            return replies.parse(reply), reply.next_url

        for _ in range(MAX_PAGES):
            content, url = self._with_retries(need, page)
            yield content
            if not url:
                return
        raise too_many(need)

    def query(self, text: str, need: Need, **variables: object) -> Any:
        url, body = self.address.graphql_url, {"query": text, "variables": variables}
        return self._with_retries(need, lambda: replies.graphql_data(self._send("POST", url, need, body), need))

    def update(self, path: str, need: Need, body: object) -> None:
        self._space_writes()
        self._with_retries(need, lambda: self._send("PATCH", self._url(path), need, body))

    def create(self, path: str, need: Need, body: object, exists: Callable[[], object]) -> None:
        """When the reply to a write is lost, `exists` is asked whether it took effect before it is sent again."""
        in_doubt = False

        def attempt() -> None:
            nonlocal in_doubt
            if in_doubt and exists():
                return
            try:
                self._send("POST", self._url(path), need, body)
            except RetryableError as failure:
                in_doubt = in_doubt or failure.reached
                if not (failure.reached and failure.timed_out):
                    raise
                if not exists():  # GitHub may still be working on it
                    raise need.error(UNAVAILABLE, str(failure), TRY_AGAIN) from failure

        self._space_writes()
        self._with_retries(need, attempt)

    def _space_writes(self) -> None:
        self._writes += 1
        if self._writes > _UNSPACED_WRITES:
            self._sleep(1)

    def _url(self, path: str, **query: str | int) -> str:
        return f"{self.address.api_url}/repos/{self.repository}/{path}?{urlencode(query)}".removesuffix("?")

    def _with_retries[Result](self, need: Need, attempt: Callable[[], Result]) -> Result:
        policy = self._policy
        if policy is BRIEF and self._outage:
            raise need.error(UNAVAILABLE, self._outage, TRY_AGAIN)
        pauses = iter(policy.pauses)
        while True:
            try:
                return attempt()
            except RetryableError as failure:
                pause = next(pauses, None)
                hopeless = failure.wait > policy.longest_wait or (failure.timed_out and not policy.retries_timeouts)
                if pause is None or hopeless:
                    self._outage = str(failure)
                    raise need.error(UNAVAILABLE, str(failure), TRY_AGAIN) from failure
                if failure.wait > BRIEF.longest_wait:
                    console.log(f"Waiting: {failure}")
                self._sleep(max(pause, failure.wait))

    def _send(self, method: str, url: str, need: Need, body: object = None) -> Reply:
        content = None if body is None else redact(json.dumps(body))
        timeouts = self._policy.connect_seconds, self._policy.silence_seconds
        return replies.accept(self._connection.send(method, url, content, need, *timeouts), need)


def too_many(need: Need) -> GateError:
    return need.error("input-too-large", f"there are more than {MAX_PAGES * PAGE_SIZE:,}", "See docs/github.md.")
