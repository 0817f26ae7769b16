"""Whether an edit of a manifest or a lock file changes what gets installed."""

import json
import posixpath
import re
import tomllib
from collections.abc import Iterator
from typing import Any

from gate.repo.checkout import Checkout

_KEYS = re.compile(r"(?i)depend|requires|overrides|resolutions|^sources$|^workspaces?$|^pnpm$|^entry-points$|^plugins$")
_OWN_VERSION = r"(?m)^\s*version\s*=.*"


def changes_dependencies(checkout: Checkout, path: str) -> bool:
    before, after = checkout.at_base(path), checkout.content(path)
    try:
        return before is None or _dependencies(path, before) != _dependencies(path, after)
    except ValueError, LookupError, AttributeError, TypeError:
        return True


def _dependencies(path: str, content: bytes) -> Any:
    name, text = posixpath.basename(path), content.decode("utf-8-sig")
    if name in ("pyproject.toml", "package.json"):
        return dict(_entries(tomllib.loads(text) if name.endswith(".toml") else json.loads(text), ""))
    # A lock file also holds the project's own version.
    if name == "package-lock.json":
        lock = json.loads(text)
        installed = {key: entry for key, entry in lock.get("packages", {}).items() if "node_modules" in key}
        return installed, lock.get("dependencies")
    if name == "uv.lock":
        return [entry for entry in tomllib.loads(text)["package"] if not {"editable", "virtual"} & set(entry["source"])]
    return re.sub(r"(?m)(?:^|\s)#.*", "", re.sub(_OWN_VERSION, "", text) if name.startswith("setup.") else text).split()


def _entries(table: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if _KEYS.search(key):
            yield prefix + key, value
        elif isinstance(value, dict):
            yield from _entries(value, f"{prefix}{key}.")
