"""What the fake repository holds, and how a test fills it."""

import io
import zipfile
from datetime import UTC, datetime, timedelta
from itertools import count
from types import SimpleNamespace

REPOSITORY = "acme/shop"
WEB = f"https://github.example/{REPOSITORY}"
TOKEN = "fake-token-0123456789"
VIEWER = "github-actions[bot]"


def ago(**span):
    """A time as GitHub writes it: `ago(hours=2)`."""
    return (datetime.now(UTC) - timedelta(**span)).strftime("%Y-%m-%dT%H:%M:%SZ")


class DeniedError(Exception):
    """The token lacks a permission."""


class World:
    def __init__(self, project):
        self.project = project  # its history answers questions about a commit's ancestors
        self.issues, self.pulls, self.labels, self.runs, self.artifacts = {}, {}, {}, {}, {}
        self.comments = []
        self.permissions = {"maintainer": "write"}  # everyone else may read
        self.grants = {"contents": "read", "actions": "write", "issues": "write", "pull-requests": "write"}
        self.drops_labels = False  # as GitHub does for an author without push access
        self._ids = count(3_000_000_000)  # real ids are past 32 bits

    def need(self, scope, level="read"):
        if self.grants.get(scope) not in (level, "write"):
            raise DeniedError("Resource not accessible by integration")

    def issue(self, number, body="", **fields):
        """`edited_at`, `title`, `labels`, `author`, `state` and `state_reason` may be set."""
        defaults = {"title": f"Issue {number}", "author": "reporter", "edited_at": None, "labels": []}
        defaults |= {"state": "open", "state_reason": None, "created_at": ago(days=9)}
        self.issues[number] = SimpleNamespace(**defaults | fields, number=number, body=body)
        return self.issues[number]

    def pull(self, number, body="", head=None, merge=None, commits=(), **fields):
        """Open, or merged as the commit `merge`. `commits` are those besides `head` and `merge` that it holds.

        `linked` lists the issues that GitHub itself links to it, as numbers or `(repository, number)`.
        """
        defaults = {"title": f"Pull {number}", "author": "contributor", "branch": "feature", "base": "main"}
        defaults |= {"linked": [], "fork": False, "created_at": ago(days=2), "state": "MERGED" if merge else "OPEN"}
        defaults |= {"merged_at": ago() if merge else None, "updated_at": ago(), "messages": []}
        head = head or f"{number:040x}"
        held = {head, merge, *commits}
        pull = SimpleNamespace(**defaults | fields, number=number, body=body, head=head, merge=merge, commits=held)
        self.pulls[number] = pull
        return pull

    def comment(self, on, body, author="maintainer", **fields):
        """On a pull request's number or on a commit. A login that ends in `[bot]` is a bot's."""
        defaults = {"created_at": ago(), "editor": None, "hidden": False}
        self.comments.append(SimpleNamespace(**defaults | fields, id=next(self._ids), on=on, body=body, author=author))
        return self.comments[-1]

    def run(self, commit, event="push", **fields):
        defaults = {"branch": "main", "workflow": "ci", "fork": False, "created_at": ago(hours=3)}
        defaults |= {"conclusion": "success", "reruns": 0}
        run = SimpleNamespace(**defaults | fields, id=next(self._ids), commit=commit, event=event)
        self.runs[run.id] = run
        return run

    def artifact(self, run, content, name="gate-baseline", expired=False):
        """`content` is the text of baseline.json, or the bytes of a whole archive."""
        if isinstance(content, str):
            with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
                archive.writestr("baseline.json", content)
            content = stream.getvalue()
        artifact = SimpleNamespace(id=next(self._ids), run=run, content=content, name=name, expired=expired)
        self.artifacts[artifact.id] = artifact
        return artifact

    def comments_by_gate(self):
        return [comment for comment in self.comments if comment.author == VIEWER]

    def issues_by_gate(self):
        return [issue for issue in self.issues.values() if issue.author == VIEWER]
