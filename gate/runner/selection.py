"""The arguments that make a test runner run one test. Nearly every red run needs them, so this imports little."""

import posixpath
import re
import shlex

PLAIN_COMMANDS = {"pytest": "python -m pytest", "jest": "npx jest", "vitest": "npx vitest", "go": "go test"}


def select_test(runner: str, file: str, name: str, folder: str) -> str:
    """Quoted for a POSIX shell in `folder`. An empty name is the whole file. Paths start at the repository's root."""
    file = file if folder == "." else posixpath.relpath(f"/{file}", f"/{folder}")
    quoted = shlex.join(_arguments(runner, f"./{file}" if file.startswith(("-", "@")) else file, name))
    # A log would put a space into these. To the shell an empty string between the characters is nothing.
    return quoted.replace("##[", "##''[").replace("<!--", "<!''--")


def _arguments(runner: str, file: str, name: str) -> list[str]:
    if runner == "pytest":
        return [f"{file}::{name}" if name else file]
    if runner == "go":
        levels = "/".join(f"^{name_pattern(level)}$" for level in name.split("/"))
        return [f"./{posixpath.dirname(file)}".rstrip("/"), "-count=1", *(["-run", levels] if name else [])]
    by_name = ["-t", f"^ ?{name_pattern(name)}$"] if name else []
    return ["--runTestsByPath" if runner == "jest" else "--run", file, *by_name]


def name_pattern(name: str) -> str:
    """Not re.escape: Go and JavaScript reject its escaped spaces. Runners join titles with a space or with ` > `."""
    return re.sub(r"[\\^$.*+?()\[\]{}|]", r"\\\g<0>", name.strip()).replace(" > ", " (?:> )?")


def in_folder(folder: str, command: str) -> str:
    """In a subshell, so that it can be pasted twice."""
    return command if folder == "." else f"(cd {shlex.quote(f'./{folder}')} && {command})"
