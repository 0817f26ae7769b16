"""The workflow event, reduced to what decides the base and the pull request."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from gate.core.environment import Environment
from gate.core.files import MIB, read_bytes
from gate.core.model import GateError
from gate.core.text import FormatError, parse_json, reading

MAX_EVENT_BYTES = 32 * MIB  # GitHub caps a payload at 25 MB
_PULL_REQUEST_EVENTS = ("pull_request", "pull_request_target", "pull_request_review", "pull_request_review_comment")


class Event(NamedTuple):
    name: str = ""
    base: str | None = None  # the commit that the event compares with
    head: str | None = None  # the commit under review, where the checkout may be another
    pull_number: int | None = None
    default_branch: str | None = None
    forced: bool = False
    payload: Any = None
    base_branch: str | None = None  # of the pull request that a `workflow_run` follows


def read_event(environment: Environment) -> Event:
    name, path = environment.event_name, environment.event_path
    fix = "GITHUB_EVENT_PATH must name the JSON payload of the event in GITHUB_EVENT_NAME."
    if not path:
        if name in _PULL_REQUEST_EVENTS:
            raise GateError("bad-event", f"the `{name}` event has no payload", fix)
        return Event(name)
    data = read_bytes(Path(path), path, MAX_EVENT_BYTES)
    with reading(path, "bad-event", fix):
        payload = parse_json(data)
        default_branch = (payload.get("repository") or {}).get("default_branch")
        event = _with_commits(Event(name, default_branch=default_branch, payload=payload))
    if name == "issue_comment":
        raise GateError(
            "head-not-checked-out",
            "an `issue_comment` run belongs to the default branch, so its result never reaches the pull request",
            "Have the comment re-run the pull request's own workflow; see docs/overrides.md.",
        )
    return event


def _with_commits(event: Event) -> Event:
    payload = event.payload
    if event.name in _PULL_REQUEST_EVENTS:
        pull = payload["pull_request"]
        number = int(pull.get("number") or payload.get("number") or 0) or None
        return event._replace(base=_sha(pull["base"]["sha"]), head=_sha(pull["head"]["sha"]), pull_number=number)
    if event.name == "merge_group":
        group = payload["merge_group"]
        return event._replace(base=_sha(group["base_sha"]), head=_sha(group["head_sha"]))
    if event.name == "push":
        before = _sha(payload.get("before") or "0" * 40)
        return event._replace(base=before if before.strip("0") else None, forced=bool(payload.get("forced")))
    if event.name == "workflow_run":
        run = payload["workflow_run"]
        event = event._replace(head=_sha(run["head_sha"]))
        # The list is empty for a fork; the default branch is then the base.
        own = [pull for pull in run.get("pull_requests") or () if _is_of_run(pull, payload)]
        if pull := min(own, key=lambda pull: pull["base"]["ref"] != event.default_branch, default=None):
            base = pull["base"]
            return event._replace(base=_sha(base["sha"]), pull_number=int(pull["number"]), base_branch=base["ref"])
    return event


def _is_of_run(pull: Any, payload: Any) -> bool:
    """GitHub also lists pull requests from this branch into other repositories, and those of a later commit."""
    run = payload["workflow_run"]
    listed = pull["base"]["repo"]["id"], pull["head"]["repo"]["id"], pull["head"]["sha"]
    return bool(listed == (payload["repository"]["id"], run["head_repository"]["id"], run["head_sha"]))


def _sha(value: str) -> str:
    if not re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", value):
        raise FormatError(f"`{value}` is not a commit id")
    return value
