"""The repository on GitHub, as seen from one change. Importing this does not import httpx; asking for `client` does."""

import os
from functools import cached_property
from typing import Final

from gate.config import Config
from gate.core.model import GateError
from gate.repo.checkout import Checkout
lazy from gate.github.api.address import locate
lazy from gate.github.api.client import Client


class Remote:
    def __init__(self, checkout: Checkout, config: Config, named_base: str, named_pulls: str) -> None:
        self.checkout: Final = checkout
        self.event: Final = checkout.event
        self.config: Final = config
        self.named_base: Final = named_base
        self.named_pulls: Final = named_pulls
        self.is_available: Final = bool(checkout.environment.token)

    @cached_property
    def client(self) -> Client:
        """Nothing is sent until it is asked."""
        environment, git, origin = self.checkout.environment, self.checkout.git, ""
        if not environment.token:
            fix = "Set GITHUB_TOKEN or GH_TOKEN, for example to the output of `gh auth token`."
            raise GateError("github-no-token", "GitHub cannot be asked without a token", fix)
        if git and not (environment.api_url and environment.repository):
            origin = git.attempt("remote", "get-url", "origin").stdout.decode(errors="replace").strip()
        repository, host = environment.repository or self.config.repository or "", os.environ.get("GH_HOST", "")
        return Client(locate(environment.api_url, environment.graphql_url, host, repository, origin), environment.token)

    @property
    def has_landed(self) -> bool:
        """The commit is the result of merging, and no pull request's head."""
        return self.event.name in ("push", "merge_group")

    @property
    def judged_commit(self) -> str:
        """A pull request's head rather than its test merge; otherwise the checkout."""
        return self.event.head or self.checkout.commits.head or ""

    @property
    def head_branch(self) -> str | None:
        payload, git = self.event.payload or {}, self.checkout.git
        named = (
            payload.get("pull_request", {}).get("head", {}).get("ref")
            or payload.get("workflow_run", {}).get("head_branch")
            or payload.get("ref")
            or (git and git.attempt("symbolic-ref", "--quiet", "HEAD").stdout.decode(errors="replace").strip())
        )
        return str(named).removeprefix("refs/heads/") if named else None

    @property
    def base_branch(self) -> str | None:
        """The name of the branch that the change is bound for, where it has one."""
        event, payload = self.event, self.event.payload or {}
        named = (
            self.named_base
            or payload.get("pull_request", {}).get("base", {}).get("ref")
            or payload.get("merge_group", {}).get("base_ref")
            or event.base_branch
            or (event.name == "push" and event.base and payload.get("ref"))
            or self.config.default_branch
            or event.default_branch
        )
        return str(named).removeprefix("refs/heads/").removeprefix("origin/") if named else None
