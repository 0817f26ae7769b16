"""Queries about workflow artifacts and the runs that uploaded them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from gate.github.api import graph
from gate.github.api.client import Client
from gate.github.api.replies import Need

READ_ARTIFACTS = Need("read artifacts", "actions: read")
_READ_HISTORY = Need("read the base's history", "contents: read")


class Artifact(NamedTuple):
    id: int
    run: int
    commit: str
    branch: str
    created_at: str
    expired: bool


class Run(NamedTuple):
    id: int
    event: str
    workflow: str  # its name, or the title of a run that sets `run-name`
    path: str


def _own(page: Any, name: str) -> list[Artifact]:
    """A fork can reuse both a name and a branch."""
    return [
        Artifact(row["id"], run["id"], run["head_sha"], run["head_branch"], row["created_at"] or "", row["expired"])
        for row in page["artifacts"]
        if row["name"] == name
        and (run := row.get("workflow_run"))
        and run["head_repository_id"] == run["repository_id"]
    ]


def _run(run: Any) -> Run:
    return Run(run["id"], run["event"], run.get("name") or "", run["path"].partition("@")[0])


def named(github: Client, name: str) -> Iterator[tuple[list[Artifact], int]]:
    """Pages of the repository's own artifacts, newest first, each with the length of the whole list."""
    for page in github.pages("actions/artifacts", READ_ARTIFACTS, name=name):
        yield _own(page, name), page["total_count"]


def of_run(github: Client, run: int, name: str) -> list[Artifact]:
    return _own(github.get(f"actions/runs/{run}/artifacts", READ_ARTIFACTS, name=name), name)


def runs_of(github: Client, commit: str) -> list[Run]:
    return list(map(_run, next(github.pages("actions/runs", READ_ARTIFACTS, head_sha=commit))["workflow_runs"]))


def read_run(github: Client, run: int) -> Run:
    return _run(github.get(f"actions/runs/{run}", READ_ARTIFACTS))


def first_parents(github: Client, commit: str, limit: int) -> list[str]:
    """The commit and up to `limit` of the commits that its branch pointed to before it, nearest first."""
    history = "history(first: 100) { nodes { oid parents(first: 1) { nodes { oid } } } }"
    found = graph.ask(github, _READ_HISTORY, f'object(oid: "{commit}") {{ ... on Commit {{ {history} }} }}')["object"]
    commits = graph.nodes(found["history"], _READ_HISTORY) if found else []
    parents = {node["oid"]: parent["oid"] for node in commits for parent in graph.nodes(node["parents"], _READ_HISTORY)}
    line = [commit]
    while line[-1] in parents and len(line) <= limit:
        line.append(parents[line[-1]])
    return line
