"""How a request leaves this machine: through which proxy, and trusting which certificates."""

from urllib.request import getproxies, proxy_bypass

import httpx


class Transport(httpx.BaseTransport):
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
