"""Which GitHub, and which repository. Only the environment can choose a host, because the token goes there."""

import re
from typing import NamedTuple

from gate.core.model import GateError

UNKNOWN_REPOSITORY = "github-unknown-repository"
_PUBLIC_HOSTS = ("github.com", "www.github.com", "ssh.github.com")
_REPOSITORY = r"[\w-]+/(?!\.\.?$)[\w.-]+?"
_REMOTE = re.compile(rf"(?:[a-z+]+://)?(?:[^/]*@)?([^/:@]+)(?::\d+/|[:/]/?)({_REPOSITORY})(?:\.git)?/?", re.ASCII)


class Address(NamedTuple):
    api_url: str
    graphql_url: str
    repository: str  # owner/name


def locate(api_url: str, graphql_url: str, host: str, repository: str, origin: str) -> Address:
    """Each argument may be empty. `host` is GH_HOST, and `origin` the remote's URL."""
    remote = _REMOTE.fullmatch(origin)
    repository = repository or (remote[2] if remote else "")
    if not re.fullmatch(_REPOSITORY, repository, re.ASCII):
        cause = f"`{repository}` is not a repository's name" if repository else "no remote names a GitHub repository"
        raise GateError(UNKNOWN_REPOSITORY, cause, "Set GITHUB_REPOSITORY to `owner/name`.")
    if not (api_url or host or (remote and remote[1].lower() in _PUBLIC_HOSTS)):
        cause = "the remote `origin` is not on github.com, and no other host is set for the token"
        raise GateError(UNKNOWN_REPOSITORY, cause, "Set GH_HOST to the host that the token belongs to.")
    host = host.strip().lower().removeprefix("https://").rstrip("/") or "github.com"
    is_hosted = host == "github.com" or host.endswith(".ghe.com")
    api_url = api_url or (f"https://api.{host}" if is_hosted else f"https://{host}/api/v3")
    return Address(api_url, graphql_url or f"{api_url.removesuffix('/v3')}/graphql", repository)
