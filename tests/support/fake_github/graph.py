"""The world as GraphQL objects. A field with arguments is a function of them."""

from graphql import GraphQLError, graphql_sync

from support.fake_github.published import graphql_schema
from support.fake_github.world import REPOSITORY, VIEWER, WEB, DeniedError


class NotFoundError(Exception):
    """GitHub answers with null and an error."""


def execute(world, query, variables):
    root = {
        "repository": lambda _, owner, name, **__: _repository(world, f"{owner}/{name}"),
        "viewer": {"login": VIEWER},
    }
    result = graphql_sync(graphql_schema(), query, root, variable_values=variables)
    return {"data": result.data} | ({"errors": list(map(_error, result.errors))} if result.errors else {})


def _error(error: GraphQLError):
    kind = {NotFoundError: "NOT_FOUND", DeniedError: "FORBIDDEN"}.get(type(error.original_error))
    assert kind, f"GitHub would refuse this query: {error.message}"
    return {"type": kind, "path": error.path, "message": error.message}


def _connection(items, build, first=None, after=None, **_defaults):
    start = int(after or 0)

    def page(_):
        assert first and 1 <= first <= 100, "a list needs `first`, from 1 to 100"
        return [build(item) for item in items[start : start + first]]

    end = start + (first or 0)
    return {
        "nodes": page,
        "totalCount": len(items),
        "pageInfo": {"hasNextPage": end < len(items), "endCursor": str(end)},
    }


def _actor(login):
    kind = "Bot" if login and login.endswith("[bot]") else "User"
    return login and {"__typename": kind, "login": login.removesuffix("[bot]")}


def _repository(world, name):
    if name.lower() != REPOSITORY:
        raise NotFoundError(f"Could not resolve to a Repository with the name '{name}'.")

    def pull(_, number):
        world.need("pull-requests")
        if number not in world.pulls:
            raise NotFoundError(f"Could not resolve to a PullRequest with the number of {number}.")
        return _pull(world, world.pulls[number])

    def issue_or_pull(info, number):
        if number in world.pulls:
            return pull(info, number)
        world.need("issues")
        if number not in world.issues:
            raise NotFoundError(f"Could not resolve to an issue or pull request with the number of {number}.")
        return _issue(world.issues[number])

    def issues(_):
        world.need("issues")
        return _connection(list(world.issues.values()), _issue)

    return {
        "pullRequest": pull,
        "issueOrPullRequest": issue_or_pull,
        "issues": issues,
        "pullRequests": lambda _, **arguments: _pulls(world, **arguments),
        "object": lambda _, oid=None, expression=None: _commit(world, oid or _expand(world, expression)),
    }


def _pulls(world, states=None, headRefName=None, baseRefName=None, orderBy=None, **paging):
    world.need("pull-requests")
    found = [
        pull
        for pull in world.pulls.values()
        if pull.state in (states or [pull.state]) and headRefName in (None, pull.branch)
        if baseRefName in (None, pull.base)
    ]
    order = orderBy or {"field": "CREATED_AT", "direction": "ASC"}
    found.sort(key=lambda one: (getattr(one, order["field"].lower()), one.number), reverse=order["direction"] == "DESC")
    return _connection(found, lambda one: _pull(world, one), **paging)


def _issue(issue):
    fields = {"number": issue.number, "title": issue.title, "body": issue.body, "lastEditedAt": issue.edited_at}
    return {"__typename": "Issue", "url": f"{WEB}/issues/{issue.number}", **fields}


def _pull(world, pull):
    def link(item):
        repository, number = item if isinstance(item, tuple) else (REPOSITORY, item)
        return {"number": number, "repository": {"nameWithOwner": repository}}

    # GitHub hides the links from a token that may not read issues, and reports no error.
    linked = pull.linked if "issues" in world.grants else []
    return {
        "__typename": "PullRequest",
        **{key: getattr(pull, key) for key in ("number", "title", "body", "state")},
        "url": f"{WEB}/pull/{pull.number}",
        "author": _actor(pull.author),
        "createdAt": pull.created_at,
        "updatedAt": pull.updated_at,
        "mergedAt": pull.merged_at,
        "mergeCommit": pull.merge and {"oid": pull.merge, "message": pull.title},
        "commits": lambda _, **paging: _connection(pull.messages, lambda one: {"commit": {"message": one}}, **paging),
        "headRefOid": pull.head,
        "headRefName": pull.branch,
        "baseRefName": pull.base,
        "isCrossRepository": pull.fork,
        "headRepository": {"nameWithOwner": "fork/shop" if pull.fork else REPOSITORY},
        "closingIssuesReferences": lambda _, **paging: _connection(linked, link, **paging),
        "comments": _comments(world, pull.number),
    }


def _comments(world, on):
    def build(comment):
        return {
            "fullDatabaseId": str(comment.id),
            "body": comment.body,
            "url": f"{WEB}/comments/{comment.id}",
            "createdAt": comment.created_at,
            "lastEditedAt": comment.editor and comment.created_at,
            "author": _actor(comment.author),
            "editor": _actor(comment.editor),
            "isMinimized": comment.hidden,
            "viewerDidAuthor": comment.author == VIEWER,
        }

    return lambda _, **paging: _connection([one for one in world.comments if one.on == on], build, **paging)


def _expand(world, digits):
    known = {commit for pull in world.pulls.values() for commit in pull.commits} | {one.on for one in world.comments}
    matches = [commit for commit in known if str(commit).startswith(digits)]
    return matches[0] if len(matches) == 1 else None


def _commit(world, oid):
    def associated(_, **paging):
        held = [pull for pull in world.pulls.values() if oid in pull.commits and pull.state != "CLOSED"]
        return _connection(held if "pull-requests" in world.grants else [], lambda one: _pull(world, one), **paging)

    def ancestor(line):
        commit, *parents = line.split()
        return {"oid": commit, "parents": lambda _, **paging: _connection(parents, lambda one: {"oid": one}, **paging)}

    def history(_, **paging):
        return _connection(world.project.git("rev-list", "--parents", oid).splitlines(), ancestor, **paging)

    fields = {"associatedPullRequests": associated, "history": history, "comments": _comments(world, oid)}
    return oid and {"__typename": "Commit", "oid": oid, **fields}
