"""Requests about the issues that Gate files, and their labels."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from urllib.parse import quote

from gate.core.model import GateError
from gate.github.api.client import Client
from gate.github.api.replies import Need

FILE_ISSUES = Need("file issues", "issues: write")


@cache
def _login(github: Client) -> str:
    return str(github.query("query { viewer { login } }", FILE_ISSUES)["viewer"]["login"])


def existing_issues(github: Client, label: str) -> Iterator[tuple[str, str]]:
    """Title and body of each issue with the label that is open or was declined, and of the token's own open ones."""
    # GitHub silently drops the labels of an author without push access.
    for query in ({"labels": label, "state": "all"}, {"creator": _login(github), "state": "open"}):
        for page in github.pages("issues", FILE_ISSUES, **query):
            for issue in page:
                is_current = issue["state"] == "open" or issue.get("state_reason") in ("not_planned", "duplicate")
                if is_current and "pull_request" not in issue:
                    yield issue["title"], issue.get("body") or ""


def ensure_label(github: Client, name: str, colour: str) -> None:
    def exists() -> bool:
        return bool(github.find(f"labels/{quote(name, safe='')}", FILE_ISSUES))

    # Another job may have just made it, and an issue without its label is better than none.
    with suppress(GateError):
        if not exists():
            github.create("labels", FILE_ISSUES, {"name": name, "color": colour}, exists)
