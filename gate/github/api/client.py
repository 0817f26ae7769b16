"""The one HTTP client: timeouts, retries, rate limits, paging, and writes that happen once."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any, NamedTuple, TypeVar

import httpx

from gate import __version__
from gate.core import console
from gate.core.files import MIB
from gate.core.model import GateError
from gate.core.secrets import redact
from gate.core.text import reading
from gate.github.api import replies
from gate.github.api.address import Address
from gate.github.api.replies import MISSING, REFUSED, TRY_AGAIN, UNAVAILABLE, Need, Reply, RetryableError
from gate.github.api.transport import Transport

API_VERSION = "2022-11-28"
PAGE_SIZE = 100
MAX_PAGES = 200
MAX_REPLY_BYTES = 128 * MIB
MAX_REPLY_SECONDS = 180
_UNSPACED_WRITES = 5  # after these, a second apart, as GitHub asks

Result = TypeVar("Result")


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
        self._token, self._sleep = token, sleep
        self._policy = PATIENT
        self._outage = ""  # why a request last gave up
        self._writes = 0
        headers = {
            "Accept": "application/vnd.github+json",
            "User-Agent": f"gate/{__version__}",
            "X-GitHub-Api-Version": API_VERSION,
        }
        try:
            self._origins = {_origin(address.api_url), _origin(address.graphql_url)}
            # httpx drops the Authorization header from a redirect that leaves the origin.
            self._http = httpx.Client(headers=headers, follow_redirects=True, max_redirects=5, transport=Transport())
        except (httpx.InvalidURL, ImportError, OSError, ValueError) as error:
            fix = "Check GITHUB_API_URL, GH_HOST and HTTPS_PROXY."
            raise GateError(UNAVAILABLE, f"cannot set up a connection to GitHub ({error})", fix) from error

    def briefly(self) -> AbstractContextManager[None]:
        """For requests that cannot change the verdict: give up soon, and after one outage do not ask again."""
        return self._asking(BRIEF)

    def patiently(self) -> AbstractContextManager[None]:
        """For requests that can change the verdict, although there is one without them."""
        return self._asking(PATIENT)

    @contextmanager
    def _asking(self, policy: RetryPolicy) -> Iterator[None]:
        before, self._policy = self._policy, policy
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
        return str(httpx.URL(f"{self.address.api_url}/repos/{self.repository}/{path}", params=query))

    def _with_retries(self, need: Need, attempt: Callable[[], Result]) -> Result:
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
        if _origin(url) not in self._origins:
            raise need.error(REFUSED, "the next page is on another host", "Check GITHUB_API_URL.")
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": "application/json"}
        content = None if body is None else redact(json.dumps(body))
        timeout = httpx.Timeout(self._policy.silence_seconds, connect=self._policy.connect_seconds)
        try:
            with self._http.stream(method, url, headers=headers, content=content, timeout=timeout) as response:
                next_url = response.links.get("next", {}).get("url", "")
                reply = Reply(response.status_code, response.headers, _read(response, need), next_url)
                return replies.accept(reply, need)
        except httpx.HTTPError as error:
            cause = f"no answer from {httpx.URL(url).host} ({str(error) or type(error).__name__})"
            unsent = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
            timed_out = isinstance(error, httpx.TimeoutException)
            raise RetryableError(cause, reached=not unsent, timed_out=timed_out) from error


def too_many(need: Need) -> GateError:
    return need.error("input-too-large", f"there are more than {MAX_PAGES * PAGE_SIZE:,}", "See docs/github.md.")


def _origin(url: str) -> tuple[str, str, int | None]:
    parts = httpx.URL(url)
    return parts.scheme, parts.host, parts.port


def _read(response: httpx.Response, need: Need) -> bytes:
    content, deadline = bytearray(), time.monotonic() + MAX_REPLY_SECONDS
    for chunk in response.iter_bytes():
        content += chunk
        if len(content) > MAX_REPLY_BYTES:
            cause = f"it is larger than the limit of {MAX_REPLY_BYTES // MIB} MiB"
            raise need.error("input-too-large", cause, "See docs/github.md.")
        if time.monotonic() > deadline:
            raise httpx.ReadTimeout(f"still sending after {MAX_REPLY_SECONDS} s")
    return bytes(content)
