"""The part of a manifest that configures a test runner, and how to put another version of that part into it."""

import json
import re
import tomllib
from collections.abc import Callable
from typing import Any

_SECTIONS = {"pyproject.toml": r"tool\.pytest", "setup.cfg": r"tool:pytest", "tox.ini": r"pytest\]"}
_PACKAGE_KEYS = ("jest", "vitest", "mocha", "ava")
_TEST_SCRIPT = re.compile(r"test|jest|vitest|mocha")


def with_settings_of(name: str, target: bytes, donor: bytes) -> bytes:
    """`target` with the runner's settings from `donor`. It is `target` itself where they agree."""
    try:
        return _in_package(target, donor) if name == "package.json" else _in_sections(name, target, donor)
    except ValueError, AttributeError, TypeError:  # a manifest that cannot be read stands as a whole
        return donor


def _in_package(target: bytes, donor: bytes) -> bytes:
    def mixed(ours: Any, theirs: Any, is_setting: Callable[[str], object]) -> dict[str, Any]:
        kept = {key: value for key, value in ours.items() if not is_setting(key)}
        return kept | {key: value for key, value in theirs.items() if is_setting(key)}

    ours, theirs = json.loads(target or b"{}"), json.loads(donor or b"{}")
    package = mixed(ours, theirs, _PACKAGE_KEYS.__contains__)
    package["scripts"] = mixed(ours.get("scripts", {}), theirs.get("scripts", {}), _TEST_SCRIPT.search)
    return target if package == {"scripts": {}} | ours else json.dumps(package, indent=2).encode()


def _in_sections(name: str, target: bytes, donor: bytes) -> bytes:
    section = re.compile(rf"(?ms)^\[{_SECTIONS[name]}.*?(?=^\[[\w\[]|\Z)")
    ours, theirs = target.decode("utf-8-sig"), donor.decode("utf-8-sig")
    mixed = "\n".join([section.sub("", ours), *section.findall(theirs)])
    if name != "pyproject.toml":
        own, given = ("".join(section.findall(text)).split() for text in (ours, theirs))
        return target if own == given else mixed.encode()
    before, wanted, result = (tomllib.loads(text).get("tool", {}).get("pytest") for text in (ours, theirs, mixed))
    # TOML can also spell the table inline, where no header shows it.
    return target if before == wanted else mixed.encode() if result == wanted else donor
