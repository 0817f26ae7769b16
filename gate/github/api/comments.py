"""Queries about comments, the people who wrote them, and the commit that they were looking at."""

from typing import Any
from urllib.parse import quote

from gate.github.api import graph
from gate.github.api.client import Client
from gate.github.api.graph import PAGE, PAGE_INFO
from gate.github.api.replies import MISSING, Need
from gate.github.statements import Comment, Discussion

READ_COMMENTS = Need("read the pull request's comments", "pull-requests: read")
READ_COMMIT = Need("read the commit", "contents: read")
READ_RUNS = Need("read when the commit was pushed", "actions: read")

_PEOPLE = "viewerDidAuthor author { __typename login } editor { login }"
_FIELDS = f"body url createdAt lastEditedAt isMinimized {_PEOPLE}"
_COMMIT_COMMENTS = f"comments({PAGE}) {{ {PAGE_INFO} nodes {{ {_FIELDS} }} }}"
_PULL_COMMENTS = f"comments({PAGE}) {{ {PAGE_INFO} nodes {{ fullDatabaseId {_FIELDS} }} }}"
_PUSH_EVENTS = ("push", "pull_request", "pull_request_target")


def _comment(node: Any) -> Comment:
    author = node["author"] or {}
    editor = (node["editor"] or {}).get("login", "") if node["lastEditedAt"] else None
    return Comment(
        id=int(node.get("fullDatabaseId") or 0), body=node["body"], url=node["url"], created_at=node["createdAt"],
        login=author.get("login", "ghost"), by_person=author.get("__typename") == "User", editor=editor,
        hidden=node["isMinimized"], ours=node["viewerDidAuthor"],
    )  # fmt: skip


def pull_discussion(github: Client, number: int) -> Discussion:
    fields = "headRefOid headRefName headRepository { nameWithOwner } author { login }"
    selection = f"pullRequest(number: {number}) {{ {fields} {_PULL_COMMENTS} }}"
    answer = graph.ask(github, READ_COMMENTS, selection, after=None)
    if not (pull := answer["pullRequest"]):
        raise READ_COMMENTS.error(MISSING, f"GitHub shows no pull request #{number}")
    found = graph.all_nodes(github, READ_COMMENTS, pull["comments"], selection, "pullRequest.comments")
    source = (pull["headRepository"] or {}).get("nameWithOwner", "")
    author = (pull["author"] or {}).get("login", "")
    return Discussion(list(map(_comment, found)), pull["headRefOid"], number, author, pull["headRefName"], source)


def commit_discussion(github: Client, commit: str) -> Discussion:
    selection = f'object(oid: "{commit}") {{ ... on Commit {{ {_COMMIT_COMMENTS} }} }}'
    return Discussion(list(map(_comment, graph.every(github, READ_COMMIT, selection, "object.comments"))), commit)


def may_write(github: Client, login: str) -> bool:
    """`author_association` is no permission, so GitHub is asked. It reports `maintain` as `write`."""
    need = Need(f"read the permission of {login}", "metadata: read")
    found = github.find(f"collaborators/{quote(login, safe='')}/permission", need)
    return found is not None and found["permission"] in ("admin", "write")


def expand(github: Client, abbreviation: str) -> str | None:
    """The one commit that starts with these digits."""
    found = graph.ask(github, READ_COMMIT, "object(expression: $digits) { oid }", digits=abbreviation)["object"]
    return found["oid"] if found else None


def head_at(github: Client, discussion: Discussion, time: str) -> str | None:
    """The commit of the branch's last run before `time`. Run times are GitHub's own; commit dates can be forged."""
    for page in github.pages("actions/runs", READ_RUNS, branch=discussion.branch, created=f"<{time}"):
        runs = [
            (run["created_at"], run["id"], run["head_sha"])
            for run in page["workflow_runs"]
            if run["event"] in _PUSH_EVENTS
            and run["created_at"] < time
            and (run["head_repository"] or {}).get("full_name") == discussion.repository
        ]
        if runs:
            return str(max(runs)[2])
    return None
