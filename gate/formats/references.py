"""References to pull requests and issues in commit messages and descriptions."""

import re

# GitHub's numbers are 32-bit, and its GraphQL API refuses a whole query over a larger one.
_NUMBER = r"([1-9]\d{0,8})"
_SUBJECTS = (re.compile(rf"Merge pull request #{_NUMBER}\b"), re.compile(rf".*\(#{_NUMBER}\)"))


def pull_number(subject: str) -> int | None:
    """The pull request that a merge or squash commit's subject names. Of several, the last is the newest."""
    return next((int(found[1]) for pattern in _SUBJECTS if (found := pattern.match(subject))), None)
