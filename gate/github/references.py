"""References to pull requests and issues in commit messages and descriptions."""

import re

# GitHub's numbers are 32-bit, and its GraphQL API refuses a whole query over a larger one.
NUMBER = r"[1-9][0-9]{0,8}"
_SUBJECT = re.compile(rf'Merge pull request #({NUMBER})\b|(?>(?:Revert|Reapply) ".*")?+.*\(#({NUMBER})\)')
_NAME = r"[\w.-]{1,100}/[\w.-]{1,100}"
_CLOSING = (
    r"(?<![^\W_])(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)[*_]{0,3}(?::[*_]{0,3}[^\S\n]*+|[^\S\n]++)[*_<]{0,3}"
    # A link's target counts and its text does not: quoted release notes show another project's issues as `#12`.
    r"(?:\[[^\]\n]{0,200}\]\((?=http))?"
    rf"(?:https?://[^\s/]{{1,255}}/(?P<linked>{_NAME})/issues/|(?P<named>{_NAME})?#|GH-)(?P<number>{NUMBER})(?![^\W_])"
)
_NOT_PROSE = (
    r"<!--(?s:.*?)(?:-->|\Z)"
    r"|^[ \t]*+(?P<fence>`{3,}+(?![^\n`]*`)|~{3,}+)(?s:.*?)(?:^[ \t]*+(?P=fence)|\Z)"
    r"|(?<!`)`++[^`\n]*+`++"
)
_IN_PROSE = f"{_NOT_PROSE}|{_CLOSING}"


def pull_number(subject: str) -> int | None:
    """The pull request that a merge or squash commit's subject names. Of several, the last is the newest."""
    found = _SUBJECT.match(subject)
    return int(found[1] or found[2]) if found else None


def closed_by_commit(message: str, repository: str) -> list[int]:
    """The issues of `repository` that a commit message closes with one of GitHub's keywords."""
    return [number for home, number in _closed(_CLOSING, message, repository) if home == repository.lower()]


def closed_by_body(body: str, repository: str) -> list[int]:
    """The same for Markdown, where code and comments, such as a template's example, close nothing."""
    return [number for home, number in _closed(_IN_PROSE, body, repository) if home == repository.lower()]


def closed_elsewhere(body: str, repository: str) -> list[str]:
    """In the owner's other repositories. Those of other owners are mostly quoted release notes."""
    ours, closed = repository.lower(), _closed(_IN_PROSE, body, repository)
    owner = ours.partition("/")[0]
    return [f"{home}#{number}" for home, number in closed if home != ours and home.startswith(f"{owner}/")]


def _closed(pattern: str, text: str, repository: str) -> list[tuple[str, int]]:
    closing = (found for found in re.finditer(pattern, text, re.IGNORECASE | re.MULTILINE) if found["number"])
    issues = (((found["linked"] or found["named"] or repository).lower(), int(found["number"])) for found in closing)
    return list(dict.fromkeys(issues))
