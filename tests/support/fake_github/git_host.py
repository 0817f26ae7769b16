"""A private repository over HTTP, served by git's own backend to whoever has the token."""

import subprocess
import threading
from base64 import b64encode
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support.fake_github.world import TOKEN
from support.project import clean_environment

CREDENTIAL = b64encode(f"x-access-token:{TOKEN}".encode()).decode()


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        given = [value.split()[-1] for value in self.headers.get_all("Authorization", [])]
        self.server.credentials += given
        if given != [CREDENTIAL]:
            self.wfile.write(b"HTTP/1.0 401 Unauthorized\r\nWWW-Authenticate: Basic\r\n\r\n")
        elif self.server.moved_to:
            self.wfile.write(f"HTTP/1.0 301 Moved\r\nLocation: {self.server.moved_to}{self.path}\r\n\r\n".encode())
        else:
            self.wfile.write(b"HTTP/1.0 200 OK\r\n" + self.backend(sent))

    do_GET = do_POST = answer

    def backend(self, sent):
        path, _, query = self.path.partition("?")
        request = {"PATH_INFO": path.removeprefix("/acme/shop"), "QUERY_STRING": query, "REQUEST_METHOD": self.command}
        request |= {f"HTTP_{name.upper().replace('-', '_')}": value for name, value in self.headers.items()}
        request |= {"CONTENT_TYPE": self.headers.get("Content-Type", ""), "GIT_HTTP_EXPORT_ALL": "1"}
        env = clean_environment() | request | {"GIT_PROJECT_ROOT": str(self.server.repository)}
        return subprocess.run(["git", "http-backend"], input=sent, env=env, capture_output=True).stdout

    def log_message(self, *_):
        pass


@contextmanager
def git_host(project):
    """Serves the project at `url`/acme/shop. `credentials` are all that it was sent; `moved_to` makes it redirect."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.repository, server.credentials, server.moved_to = project.path / ".git", [], ""
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
