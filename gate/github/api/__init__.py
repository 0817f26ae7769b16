"""GitHub's API. Importing this package does not import httpx; `connect` does."""

import os
from typing import TYPE_CHECKING

from gate.core.model import GateError
from gate.github.api.address import locate
from gate.session import Session, once_for_good

if TYPE_CHECKING:
    from gate.github.api.client import Client


@once_for_good
def connect(session: Session) -> "Client":
    """The session's one client. Nothing is sent until it is asked."""
    environment = session.environment
    if not environment.token:
        fix = "Set GITHUB_TOKEN or GH_TOKEN, for example to the output of `gh auth token`."
        raise GateError("github-no-token", "GitHub cannot be asked without a token", fix)
    origin = ""
    if session.git and not (environment.api_url and environment.repository):
        origin = session.git.attempt("remote", "get-url", "origin").stdout.decode(errors="replace").strip()
    repository = environment.repository or session.config.repository or ""
    address = locate(environment.api_url, environment.graphql_url, os.environ.get("GH_HOST", ""), repository, origin)
    from gate.github.api.client import Client

    return Client(address, environment.token)
