"""How one request leaves this machine and its reply comes back. Only this module loads httpx, which is slow."""

import time
from urllib.request import getproxies, proxy_bypass

import httpx

from gate import __version__
from gate.core.files import MIB
from gate.core.model import GateError
from gate.github.api.address import Address
from gate.github.api.replies import REFUSED, UNAVAILABLE, Need, Reply, RetryableError

API_VERSION = "2022-11-28"
MAX_REPLY_BYTES = 128 * MIB
MAX_REPLY_SECONDS = 180


class Connection:
    def __init__(self, address: Address, token: str) -> None:
        headers = {
            "Accept": "application/vnd.github+json",
            "Authorization": f"Bearer {token}",  # httpx drops it from a redirect that leaves the origin
            "Content-Type": "application/json",
            "User-Agent": f"gate/{__version__}",
            "X-GitHub-Api-Version": API_VERSION,
        }
        try:
            self._origins = {_origin(address.api_url), _origin(address.graphql_url)}
            self._http = httpx.Client(headers=headers, follow_redirects=True, max_redirects=5, transport=_Transport())
        except (httpx.InvalidURL, ImportError, OSError, ValueError) as error:
            fix = "Check GITHUB_API_URL, GH_HOST and HTTPS_PROXY."
            raise GateError(UNAVAILABLE, f"cannot set up a connection to GitHub ({error})", fix) from error

    def send(self, method: str, url: str, content: str | None, need: Need, connect: float, silence: float) -> Reply:
        if _origin(url) not in self._origins:
            raise need.error(REFUSED, "the next page is on another host", "Check GITHUB_API_URL.")
        timeout = httpx.Timeout(silence, connect=connect)
        try:
            with self._http.stream(method, url, content=content, timeout=timeout) as response:
                next_url = response.links.get("next", {}).get("url", "")
                return Reply(response.status_code, response.headers, _read(response, need), next_url)
        except httpx.HTTPError as error:
            cause = f"no answer from {httpx.URL(url).host} ({str(error) or type(error).__name__})"
            unsent = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
            timed_out = isinstance(error, httpx.TimeoutException)
            raise RetryableError(cause, reached=not unsent, timed_out=timed_out) from error


class _Transport(httpx.BaseTransport):
    """httpx would refuse to start over an IPv6 range in NO_PROXY, or an SSL_CERT_FILE that a container lacks."""

    def __init__(self) -> None:
        trust = httpx.create_ssl_context(trust_env=False)
        trust.load_default_certs()  # adds the system's store, SSL_CERT_FILE and SSL_CERT_DIR to the public roots
        self._direct = httpx.HTTPTransport(verify=trust)
        self._proxied = {
            scheme: httpx.HTTPTransport(verify=trust, proxy=url if "://" in url else f"http://{url}")
            for scheme, url in getproxies().items()
            if scheme in ("http", "https", "all")
        }

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        proxied = self._proxied.get(request.url.scheme) or self._proxied.get("all")
        route = proxied if proxied and not proxy_bypass(request.url.netloc.decode()) else self._direct
        return route.handle_request(request)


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
