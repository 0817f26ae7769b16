"""Keeps tokens away from child processes, logs and files."""

import os
import re

_API_TOKENS = ("GITHUB_TOKEN", "GH_TOKEN")
_ENTERPRISE_TOKENS = ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
_GITHUBS_OWN_HOST = r"(?i)(?:https://)?(?:(?:api\.)?github\.com|[\w.-]+\.ghe\.com)(?:/.*)?"
_RUNNER_TOKENS = ("ACTIONS_RUNTIME_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_TOKEN")
# No real token is this short, and masking a short word would damage ordinary text.
_SHORTEST_SECRET = 8

_secrets: set[str] = set()


def take_token() -> str:
    """Return the GitHub token, and remove every variable that holds a token from this process's environment."""
    names = ("INPUT_TOKEN", *_ENTERPRISE_TOKENS, *_API_TOKENS, *_RUNNER_TOKENS)
    values = {name: os.environ.pop(name, "").strip() for name in names}
    _secrets.update(value for value in values.values() if len(value) >= _SHORTEST_SECRET)
    for name, value in list(os.environ.items()):
        if redact(value) != value:
            del os.environ[name]
    # An enterprise server's token must never be sent to github.com.
    host = os.environ.get("GITHUB_API_URL") or os.environ.get("GH_HOST")
    on_server = host and not re.fullmatch(_GITHUBS_OWN_HOST, host) and not os.environ.get("GITHUB_ACTIONS")
    usable = ("INPUT_TOKEN", *(_ENTERPRISE_TOKENS if on_server else ()), *_API_TOKENS)
    return next((values[name] for name in usable if values[name]), "")


def add_secret(value: str) -> None:
    """Mask another spelling of the token too."""
    _secrets.add(value)


def redact_bytes(data: bytes) -> bytes:
    for secret in _secrets:
        data = data.replace(secret.encode(), b"***")
    return data


def redact(text: str) -> str:
    for secret in _secrets:
        text = text.replace(secret, "***")
    return text
