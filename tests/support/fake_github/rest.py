"""The REST endpoints. Each returns a status and the fields that matter; the published schema fills in the rest."""

import re
from urllib.parse import unquote, urlencode

from support.fake_github.published import Operation
from support.fake_github.world import REPOSITORY, VIEWER, DeniedError

MAX_BODY = 65_536
_ROUTES = []


def route(method, template, scope=None):
    def register(handler):
        _ROUTES.append((method, template, re.compile(re.sub(r"\{\w+\}", "([^/]+)", template)), scope, handler))
        return handler

    return register


def answer(world, request):
    """The status, the JSON body and the headers of the reply."""
    path = re.sub(rf"(?i)^/(repos/{REPOSITORY}|repositories/1)/", "", request.path)
    for method, template, pattern, scope, handler in _ROUTES:
        if method == request.method and (found := pattern.fullmatch(path)):
            operation = Operation(method, template)
            operation.check_request(request.query, request.body)
            try:
                if scope:
                    world.need(scope, "read" if method == "GET" else "write")
            except DeniedError as error:
                return 403, {"message": str(error)}, {}
            if len((request.body or {}).get("body", "")) > MAX_BODY:
                return 422, {"message": "Validation Failed"}, {}
            request.subpath = path
            status, value = handler(
                world, request, *(int(one) if one.isdigit() else unquote(one) for one in found.groups())
            )
            return status, operation.reply(status, value) if status < 300 else {"message": value}, request.reply_headers
    assert path.startswith("/"), f"the fake has no {request.method} {path}"
    return 404, {"message": "Not Found"}, {}


def _page(world, request, items):
    size, number = min(int(request.query.get("per_page", 30)), 100), int(request.query.get("page", 1))
    if size * number < len(items):
        query = urlencode(request.query | {"page": number + 1})
        request.reply_headers["Link"] = f'<{world.api_url}/repositories/1/{request.subpath}?{query}>; rel="next"'
    return items[size * (number - 1) : size * number]


def _issue(issue):
    fields = {key: getattr(issue, key) for key in ("number", "title", "body", "state", "state_reason")}
    return {**fields, "user": {"login": issue.author}, "labels": [{"name": name} for name in issue.labels]}


@route("GET", "issues", "issues")
def list_issues(world, request):
    query = request.query
    found = [
        issue
        for issue in reversed(world.issues.values())
        if query.get("state", "open") in ("all", issue.state) and query.get("creator") in (None, issue.author)
        if query.get("labels") in (None, *issue.labels)
    ]
    return 200, list(map(_issue, _page(world, request, found)))


@route("GET", "issues/{issue_number}", "issues")
def get_issue(world, request, number):
    return (200, _issue(world.issues[number])) if number in world.issues else (404, "Not Found")


@route("POST", "issues", "issues")
def create_issue(world, request):
    number, labels = max([500, *world.issues, *world.pulls]) + 1, [] if world.drops_labels else request.body["labels"]
    return 201, _issue(world.issue(number, **request.body | {"labels": labels}, author=VIEWER))


@route("POST", "issues/{issue_number}/comments", "pull-requests")
def create_comment(world, request, number):
    return 201, {"id": world.comment(number, request.body["body"], VIEWER).id, **request.body}


@route("PATCH", "issues/comments/{comment_id}", "pull-requests")
def update_comment(world, request, number):
    for comment in world.comments:
        if comment.id == number:
            comment.body, comment.editor = request.body["body"], VIEWER
            return 200, {"id": number, **request.body}
    return 404, "Not Found"


@route("GET", "labels/{name}", "issues")
def get_label(world, request, name):
    return (200, {"name": name, "color": world.labels[name]}) if name in world.labels else (404, "Not Found")


@route("POST", "labels", "issues")
def create_label(world, request):
    if request.body["name"] in world.labels:
        return 422, "Validation Failed"
    world.labels[request.body["name"]] = request.body["color"]
    return 201, request.body


@route("GET", "collaborators/{username}/permission")
def permission(world, request, login):
    if (role := world.permissions.get(login, "read")) is None:
        return 404, f"{login} is not a user"
    return 200, {"permission": {"maintain": "write", "triage": "read"}.get(role, role), "role_name": role}


@route("GET", "pulls/{pull_number}", "pull-requests")
def get_pull(world, request, number):
    pull = world.pulls[number]
    return 200, {"head": {"sha": pull.head}, "merged": bool(pull.merge), "merge_commit_sha": pull.merge}


def _run(run):
    return {
        **{key: getattr(run, key) for key in ("id", "event", "created_at", "conclusion")},
        "status": "completed" if run.conclusion else "in_progress",
        "name": run.workflow,
        "path": f".github/workflows/{run.workflow}.yml",
        "head_sha": run.commit,
        "head_branch": run.branch,
        "head_repository": {"full_name": "fork/shop" if run.fork else REPOSITORY},
    }


@route("GET", "actions/runs", "actions")
@route("GET", "actions/workflows/{workflow_id}/runs", "actions")
def list_runs(world, request, workflow=None):
    query = request.query
    found = [
        run
        for run in sorted(world.runs.values(), key=lambda run: (run.created_at, run.id), reverse=True)
        if query.get("head_sha") in (None, run.commit) and query.get("branch") in (None, run.branch)
        if run.created_at < query.get("created", "<9").removeprefix("<") and query.get("event") in (None, run.event)
        if workflow in (None, f"{run.workflow}.yml")
    ]
    return 200, {"total_count": len(found), "workflow_runs": list(map(_run, _page(world, request, found)))}


@route("GET", "actions/runs/{run_id}", "actions")
def get_run(world, request, number):
    return 200, _run(world.runs[number])


@route("POST", "actions/runs/{run_id}/rerun-failed-jobs", "actions")
def rerun(world, request, number):
    world.runs[number].reruns += 1
    return 201, {}


def _artifact(artifact):
    run = artifact.run
    source = {"id": run.id, "head_sha": run.commit, "head_branch": run.branch}
    source |= {"repository_id": 1, "head_repository_id": 2 if run.fork else 1}
    fields = {key: getattr(artifact, key) for key in ("id", "name", "expired")}
    return {**fields, "created_at": run.created_at, "workflow_run": source}


@route("GET", "actions/artifacts", "actions")
@route("GET", "actions/runs/{run_id}/artifacts", "actions")
def list_artifacts(world, request, run=None):
    name = request.query.get("name")
    found = [
        one for one in reversed(world.artifacts.values()) if name in (None, one.name) and run in (None, one.run.id)
    ]
    return 200, {"total_count": len(found), "artifacts": list(map(_artifact, _page(world, request, found)))}


@route("GET", "actions/artifacts/{artifact_id}/{archive_format}", "actions")
def download(world, request, number, _format):
    if world.artifacts[number].expired:
        return 410, "Artifact has expired"
    request.reply_headers["Location"] = f"{world.storage_url}/{number}"
    return 302, "Found"
