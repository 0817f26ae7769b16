"""All glob matching. `*` stays inside one folder and `**` crosses folders."""

import os
import re
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from gate.core.model import GateError

Matcher = Callable[[str], bool]


def is_glob(text: str) -> bool:
    return "*" in text or "?" in text


@cache
def matcher(pattern: str, hidden: bool = True) -> Matcher:
    """Match whole paths. Without `hidden`, a wildcard skips names that start with a dot, as a shell's does."""
    from wcmatch import glob

    return glob.compile(pattern, flags=glob.GLOBSTAR | glob.FORCEUNIX | (glob.DOTGLOB if hidden else 0)).match


def literal_brackets(pattern: str) -> str:
    """For text that people cite, where `[id]` is a route's folder or a test's parameter."""
    return pattern.replace("\\", "\\\\").replace("[", "[[]")


def matches_name(name: str, pattern: str) -> bool:
    """Match text that is not a path, such as a test's name, so `*` also matches a slash."""
    return matcher(literal_brackets(pattern).replace("/", "\1"))(name.replace("/", "\1"))


def matches_within(path: str, pattern: str) -> bool:
    """Whether the pattern names the file, or a folder that holds it."""
    return matcher(pattern)(path) or matcher(f"{pattern.rstrip('/')}/**")(path)


def gitignore_matcher(patterns: Sequence[str]) -> Matcher:
    """Match repository paths against patterns in .gitignore syntax, where the last that matches decides."""
    rules = []
    for line in reversed([line.strip() for line in patterns if line.strip() and not line.startswith("#")]):
        pattern = re.sub(r"^\./", "/", line.removeprefix("!"))
        if (
            not pattern
            or pattern.endswith("\\")
            or any(low > high for low, high in re.findall(r"\[(\w)-(\w)]", pattern))
        ):
            raise GateError("bad-config", f"`{line}` is not a pattern in .gitignore syntax", "Correct it.")
        is_anchored = "/" in pattern.rstrip("/")
        rules.append((pattern.lstrip("/") if is_anchored else f"**/{pattern}", not line.startswith("!")))
    return lambda path: next((included for pattern, included in rules if matches_within(path, pattern)), False)


def find(pattern: str, folder: Path) -> list[Path]:
    """The files and folders that a glob names, in a fixed order. A name that exists is taken as it is."""
    names = [pattern := pattern.replace("\\", "/")]
    if not (folder / pattern).exists():
        from wcmatch import glob

        names = glob.glob(pattern, flags=glob.GLOBSTAR | glob.FOLLOW, root_dir=folder)
    return sorted({Path(os.path.normpath(folder / name)) for name in names})


def find_files(pattern: str, folder: Path) -> list[Path]:
    return [path for path in find(pattern, folder) if not path.is_dir()]
