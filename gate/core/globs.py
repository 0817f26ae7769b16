"""All glob matching, on the standard library's `fnmatch`. `*` stays inside one folder and `**` crosses folders."""

import glob
import os
import re
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from gate.core.model import GateError


def is_glob(text: str) -> bool:
    return "*" in text or "?" in text


def matches(path: str, pattern: str) -> bool:
    names, reached = path.split("/"), {0}  # how many of the names the pattern so far can stand for
    for part in pattern.split("/"):
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        elif not (reached := {at + 1 for at in reached if at < len(names) and fnmatchcase(names[at], part)}):
            return False
    return len(names) in reached


def matches_within(path: str, pattern: str) -> bool:
    """Whether the pattern names the file, or a folder that holds it. With a slash at its end, only a folder."""
    return matches(path, f"{pattern}*/**" if pattern.endswith("/") else f"{pattern}/**")


def literal_brackets(pattern: str) -> str:
    """For text that people cite, where `[id]` is a route's folder or a test's parameter."""
    return pattern.replace("[", "[[]")


def matches_name(name: str, pattern: str) -> bool:
    """Match text that is not a path, such as a test's name, so `*` also matches a slash."""
    return fnmatchcase(name, literal_brackets(pattern))


def gitignore_matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    """Match repository paths against patterns in .gitignore syntax, where the last that matches decides."""
    rules = []
    for line in reversed([line.strip() for line in patterns if line.strip() and not line.startswith("#")]):
        pattern = re.sub(r"^\./", "/", line.removeprefix("!"))
        has_backward_range = any(low > high for low, high in re.findall(r"\[(\w)-(\w)]", pattern))
        if not pattern or pattern.endswith("\\") or has_backward_range:
            raise GateError("bad-config", f"`{line}` is not a pattern in .gitignore syntax", "Correct it.")
        pattern = re.sub(r"\\(.)", r"[\1]", pattern.replace("[^", "[!")).replace("[!]", "!")
        is_anchored = "/" in pattern.rstrip("/")
        pattern = re.sub(r"\*\*(/?)$", r"*\1", pattern)
        rules.append((pattern.lstrip("/") if is_anchored else f"**/{pattern}", not line.startswith("!")))
    return lambda path: next((included for pattern, included in rules if matches_within(path, pattern)), False)


def find(pattern: str, folder: Path) -> list[Path]:
    """The files and folders that a glob names, in a fixed order. A name that exists is taken as it is."""
    pattern = pattern.replace("\\", "/")
    names = [pattern] if (folder / pattern).exists() else glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207
    return sorted({Path(os.path.normpath(folder / name)) for name in names})


def find_files(pattern: str, folder: Path) -> list[Path]:
    return [path for path in find(pattern, folder) if not path.is_dir()]
