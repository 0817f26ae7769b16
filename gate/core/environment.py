"""What the runner, or a local shell, tells the gate through environment variables. Read once, at the front door."""

import os
from typing import NamedTuple

from gate.core.secrets import take_token


class Token(str):
    """A secret that does not show in a traceback or a debugger."""

    __slots__ = ()

    def __repr__(self) -> str:
        return "'***'"


class Environment(NamedTuple):
    token: Token
    actions: bool  # publish annotations, the summary and outputs
    ci: bool  # any CI system: file times mean nothing, and local sign-offs do not count
    event_name: str
    event_path: str
    repository: str
    server_url: str
    api_url: str  # empty outside Actions
    graphql_url: str
    workspace: str
    workflow: str
    job: str
    run_id: str

    @property
    def run_url(self) -> str:
        known = self.repository and self.run_id
        return f"{self.server_url}/{self.repository}/actions/runs/{self.run_id}" if known else ""


def read_environment(actions: bool = False) -> Environment:
    def github(name: str) -> str:
        return os.environ.get(f"GITHUB_{name}", "")

    actions = actions or github("ACTIONS") == "true"
    return Environment(
        token=Token(take_token()),
        actions=actions,
        ci=actions or os.environ.get("CI", "").lower() in ("true", "1"),
        event_name=github("EVENT_NAME"),
        event_path=github("EVENT_PATH"),
        repository=github("REPOSITORY"),
        server_url=github("SERVER_URL").rstrip("/") or "https://github.com",
        api_url=github("API_URL").rstrip("/"),
        graphql_url=github("GRAPHQL_URL"),
        workspace=github("WORKSPACE"),
        workflow=github("WORKFLOW"),
        job=github("JOB"),
        run_id=github("RUN_ID"),
    )
