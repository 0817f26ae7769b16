"""A GitHub on the loopback interface, for the repository acme/shop.

    with FakeGitHub() as github:
        github.issue(12, "## Acceptance Criteria\\n- [ ] Returns 404")
        github.pull(7, "Closes #12", head=head)                   # open; add `merge=commit` for a merged one
        github.comment(7, f"GATE OVERRIDE: {head} known outage")  # by `maintainer`, who may write
        project.action({"criteria": "issues"}, "pull_request", pull_request(base, head), env=github.env)

Queries run on GitHub's published GraphQL schema, and REST traffic is checked against its OpenAPI description.
Leaving the block fails the test if either was broken.
"""

from support.fake_github.server import FakeGitHub, Fault
from support.fake_github.world import TOKEN, ago

__all__ = ["TOKEN", "FakeGitHub", "Fault", "ago"]
