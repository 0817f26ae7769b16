"""Keeps tokens away from child processes, logs and files."""

import os

_API_TOKENS = ("INPUT_TOKEN", "GITHUB_TOKEN", "GH_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
_RUNNER_TOKENS = ("ACTIONS_RUNTIME_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_TOKEN")
# No real token is this short, and masking a short word would damage ordinary text.
_SHORTEST_SECRET = 8

_secrets: set[str] = set()


def take_token() -> str:
    """Return the GitHub token, and remove every variable that holds a token from this process's environment."""
    values = {name: os.environ.pop(name, "").strip() for name in (*_API_TOKENS, *_RUNNER_TOKENS)}
    _secrets.update(value for value in values.values() if len(value) >= _SHORTEST_SECRET)
    for name, value in list(os.environ.items()):
        if redact(value) != value:
            del os.environ[name]
    return next((values[name] for name in _API_TOKENS if values[name]), "")


def redact_bytes(data: bytes) -> bytes:
    for secret in _secrets:
        data = data.replace(secret.encode(), b"***")
    return data


def redact(text: str) -> str:
    for secret in _secrets:
        text = text.replace(secret, "***")
    return text
