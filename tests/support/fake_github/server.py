"""The two servers, the API and the artifact storage, and the faults that a test can order."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

from support.fake_github import rest
from support.fake_github.published import require_descriptions
from support.fake_github.world import REPOSITORY, TOKEN, World


@dataclass
class Fault:
    """What happens instead to requests whose method, path or query text contains `on`."""

    on: str = ""
    status: int | None = None  # None drops the connection
    body: dict | bytes = field(default_factory=lambda: {"message": "Trouble"})
    headers: dict = field(default_factory=dict)
    times: int = 1_000
    after_acting: bool = False  # the request takes effect, and only its reply is lost


class FakeGitHub(World):
    """`enterprise` puts the API under the paths of GitHub Enterprise Server. `tls` is a server's SSL context."""

    def __init__(self, project=None, enterprise=False, tls=None):
        require_descriptions()
        super().__init__(project)
        self.requests, self.downloads, self.faults, self.complaints = [], [], [], []
        self._prefix, self._graphql = ("/api/v3", "/api/graphql") if enterprise else ("", "/graphql")
        self._lock, self._tls = threading.Lock(), tls

    def __enter__(self):
        self._servers = [self._serve(self._api), self._serve(self._storage)]
        scheme = "https" if self._tls else "http"
        home, self.storage_url = (f"{scheme}://127.0.0.1:{server.server_port}" for server in self._servers)
        self.api_url = home + self._prefix
        self.env = {
            "GITHUB_TOKEN": TOKEN,
            "GITHUB_REPOSITORY": REPOSITORY,
            "GITHUB_API_URL": self.api_url,
            "GITHUB_GRAPHQL_URL": home + self._graphql,
            "no_proxy": "127.0.0.1",
        }
        return self

    def __exit__(self, *_):
        for server in self._servers:
            server.shutdown()
            server.server_close()
        assert not self.complaints, self.complaints

    def fail(self, *arguments, **fields):
        self.faults.append(Fault(*arguments, **fields))

    def writes(self):
        return [one for one in self.requests if one.method != "GET" and one.path != self._graphql]

    def _serve(self, respond):
        fake = self

        class Handler(BaseHTTPRequestHandler):
            def answer(self):
                with fake._lock:
                    try:
                        reply = respond(_request(self))
                    except Exception as error:
                        fake.complaints.append(f"{self.command} {self.path}: {error!r}"[:2000])
                        reply = 400, {"message": "the fake objects"}, {}
                if reply[0] is not None:
                    _send(self, *reply)

            do_GET = do_POST = do_PATCH = answer

            def log_message(self, *_):
                pass

        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if self._tls:
            server.socket = self._tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        return server

    def _api(self, request):
        self.requests.append(request)
        fault = next((one for one in self.faults if one.times and one.on in request.text), None)
        if fault is None:
            return self._act(request)
        fault.times -= 1
        if fault.after_acting:
            self._act(request)
        return fault.status, fault.body, fault.headers

    def _act(self, request):
        if request.authorization != f"Bearer {TOKEN}":
            return 401, {"message": "Bad credentials"}, {}
        if request.path == self._graphql:
            from support.fake_github.graph import execute

            return 200, execute(self, request.body["query"], request.body["variables"]), {}
        assert request.path.startswith(self._prefix)
        assert request.version == "2022-11-28", "a later version of the API has other fields"
        request.path = request.path.removeprefix(self._prefix)
        return rest.answer(self, request)

    def _storage(self, request):
        self.downloads.append(request)
        assert request.authorization is None, "the token followed a redirect to another host"
        return 200, self.artifacts[int(request.path[1:])].content, {}


def _request(handler):
    url, sent = urlsplit(handler.path), handler.rfile.read(int(handler.headers.get("Content-Length", 0)))
    body = json.loads(sent) if sent else None
    return SimpleNamespace(
        method=handler.command,
        path=url.path,
        query=dict(parse_qsl(url.query)),
        body=body,
        text=f"{handler.command} {url.path} {(body or {}).get('query', '')}",
        authorization=handler.headers.get("Authorization"),
        version=handler.headers.get("X-GitHub-Api-Version"),
        reply_headers={},
    )


def _send(handler, status, body, headers):
    content = body if isinstance(body, bytes) else json.dumps(body).encode()
    handler.send_response(status)
    for name, value in {"Content-Length": len(content), **headers}.items():
        handler.send_header(name, str(value))
    handler.end_headers()
    handler.wfile.write(content)
