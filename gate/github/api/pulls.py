"""Queries about pull requests and the issues that they close."""

from collections.abc import Iterable, Iterator
from typing import Any

from gate.github.api import graph
from gate.github.api.client import Client
from gate.github.api.graph import PAGE, PAGE_INFO
from gate.github.api.replies import Need
from gate.github.model import Issue, PullRequest

READ_PULLS = Need("read pull requests", "pull-requests: read")
READ_ISSUES = Need("read issues", "issues: read")

_BRIEF = "number state headRefOid headRefName baseRefName isCrossRepository mergedAt mergeCommit { oid }"
_WHOLE = f"{_BRIEF} title body url createdAt updatedAt author {{ login }}"
_LINKS = f"{PAGE_INFO} nodes {{ number repository {{ nameWithOwner }} }}"
_LINKED = f"{_WHOLE} closingIssuesReferences(first: 25) {{ {_LINKS} }}"
_READ_LINKED = Need("read pull requests and their issues", "pull-requests: read` and `issues: read")


def _brief(node: Any) -> PullRequest:
    # An open pull request can show its test merge here.
    merge_commit = node["mergeCommit"]["oid"] if node["mergedAt"] and node["mergeCommit"] else None
    branches = node["headRefOid"], node["headRefName"], node["baseRefName"], node["isCrossRepository"]
    return PullRequest(node["number"], node["state"] == "OPEN", *branches, node["mergedAt"], merge_commit)


def _pull(github: Client, node: Any) -> PullRequest:
    brief, links = _brief(node), node["closingIssuesReferences"]
    selection = f"pullRequest(number: {brief.number}) {{ closingIssuesReferences({PAGE}) {{ {_LINKS} }} }}"
    issues = graph.all_nodes(github, READ_ISSUES, links, selection, "pullRequest.closingIssuesReferences")
    repository = github.repository.lower()
    ours = [issue["number"] for issue in issues if issue["repository"]["nameWithOwner"].lower() == repository]
    author = (node["author"] or {}).get("login", "")
    texts = {"title": node["title"], "body": node["body"], "url": node["url"], "created_at": node["createdAt"]}
    return brief._replace(author=author, linked=tuple(ours), **texts)


def read_pulls(github: Client, numbers: Iterable[int]) -> dict[int, PullRequest]:
    """A number that is no pull request's is left out."""
    found = graph.look_up(github, _READ_LINKED, f"pullRequest(number: KEY) {{ {_LINKED} }}", numbers)
    return {number: _pull(github, node) for number, node in found.items()}


def commit_messages(github: Client, numbers: Iterable[int]) -> dict[int, list[str]]:
    """Of each pull request's commits and its merge commit."""

    def field(number: object, arguments: str) -> str:
        commits = f"commits({arguments}) {{ {PAGE_INFO} nodes {{ commit {{ message }} }} }}"
        return f"pullRequest(number: {number}) {{ mergeCommit {{ message }} {commits} }}"

    messages = {}
    for number, node in graph.look_up(github, READ_PULLS, field("KEY", "first: 100"), numbers).items():
        found = graph.all_nodes(github, READ_PULLS, node["commits"], field(number, PAGE), "pullRequest.commits")
        commits = [node["mergeCommit"], *(node["commit"] for node in found)]
        messages[number] = [commit["message"] for commit in commits if commit]
    return messages


def merged_pulls(github: Client) -> Iterator[tuple[list[PullRequest], str]]:
    """Pages of merged pull requests, each with the time since which every updated one has now been given."""
    order = "orderBy: {field: UPDATED_AT, direction: DESC}"
    selection = f"pullRequests(states: MERGED, {order}, {PAGE}) {{ {PAGE_INFO} nodes {{ {_LINKED} }} }}"
    for page in graph.pages(github, _READ_LINKED, selection, "pullRequests"):
        if page:
            yield [_pull(github, node) for node in page], page[-1]["updatedAt"]


def pulls_holding(github: Client, commits: Iterable[str]) -> dict[str, list[PullRequest]]:
    """For each commit that GitHub has, the pull requests that it associates with it."""

    def field(commit: str, arguments: str) -> str:
        pulls = f"associatedPullRequests({arguments}) {{ {PAGE_INFO} nodes {{ {_BRIEF} }} }}"
        return f'object(oid: "{commit}") {{ ... on Commit {{ {pulls} }} }}'

    # Without the permission, a commit may seem to have no pull request; asking for the list itself is refused.
    probe = "pullRequests { totalCount }"
    held = {}
    for commit, node in graph.look_up(github, READ_PULLS, field("KEY", "first: 10"), commits, probe).items():
        first_page = node["associatedPullRequests"]
        found = graph.all_nodes(github, READ_PULLS, first_page, field(commit, PAGE), "object.associatedPullRequests")
        held[commit] = list(map(_brief, found))
    return held


def open_pulls_from(github: Client, branch: str) -> list[PullRequest]:
    selection = f"pullRequests(states: OPEN, headRefName: $branch, {PAGE}) {{ {PAGE_INFO} nodes {{ {_BRIEF} }} }}"
    return list(map(_brief, graph.every(github, READ_PULLS, selection, "pullRequests", branch=branch)))


def last_merged(github: Client, head_branch: str | None, base_branch: str | None) -> list[PullRequest]:
    """The newest pull requests that were merged from the one branch, and into the other. None is any branch."""
    newest = "states: MERGED, orderBy: {field: CREATED_AT, direction: DESC}, first: 100"
    selection = " ".join(
        f"{side}: pullRequests({side}RefName: ${side}, {newest}) {{ nodes {{ {_BRIEF} }} }}"
        for side in ("head", "base")
    )
    answer = graph.ask(github, READ_PULLS, selection, head=head_branch, base=base_branch)
    return list({_brief(node) for side in ("head", "base") for node in graph.nodes(answer[side], READ_PULLS)})


def read_issues(github: Client, numbers: Iterable[int]) -> tuple[list[Issue], list[int]]:
    """The issues among these numbers, and the numbers that name nothing."""
    wanted = sorted(numbers)
    field = "issueOrPullRequest(number: KEY) { __typename ... on Issue { number title body url lastEditedAt } }"
    # Without the permission GitHub hides a pull request's links and says nothing, so this is asked even of no issue.
    probe = "issues { totalCount }"
    found = graph.look_up(github, READ_ISSUES, field, wanted, probe)
    if not wanted:
        graph.ask(github, READ_ISSUES, probe)
    absent = [number for number in wanted if number not in found]
    if absent:
        # REST tells an issue that is hidden (403, an error) from one that is not there (404, 410).
        github.find(f"issues/{absent[0]}", READ_ISSUES)
    nodes = [node for node in found.values() if node["__typename"] == "Issue"]
    issues = [Issue(node["number"], node["title"], node["body"], node["url"], node["lastEditedAt"]) for node in nodes]
    return issues, absent


def still_open(github: Client, numbers: Iterable[int]) -> list[int]:
    found = graph.look_up(github, READ_PULLS, "pullRequest(number: KEY) { state }", numbers)
    return [number for number, node in found.items() if node["state"] == "OPEN"]
