"""The arguments that make a test runner run one test. Nearly every red run needs them, so this imports little."""

import posixpath
import re
import shlex
from typing import NamedTuple

PLAIN_COMMANDS = {"pytest": "python -m pytest", "jest": "npx jest", "vitest": "npx vitest", "go": "go test"}


class Selection(NamedTuple):
    runner: str
    file: str  # from the repository's root
    name: str  # empty for the whole file; for pytest, the node id after the file

    def arguments(self, folder: str) -> str:
        """Quoted for a POSIX shell that is in this folder of the repository."""
        file = self.file if folder == "." else posixpath.relpath(f"/{self.file}", f"/{folder}")
        quoted = shlex.join(self._words(f"./{file}" if file.startswith(("-", "@")) else file))
        # A log would put a space into these. To the shell an empty string between the characters is nothing.
        return quoted.replace("##[", "##''[").replace("<!--", "<!''--")

    def _words(self, file: str) -> list[str]:
        if self.runner == "pytest":
            return [f"{file}::{self.name}" if self.name else file]
        if self.runner == "go":
            levels = "/".join(f"^{name_pattern(level)}$" for level in self.name.split("/"))
            return [f"./{posixpath.dirname(file)}".rstrip("/"), "-count=1", *(["-run", levels] if self.name else [])]
        by_name = ["-t", f"^ ?{name_pattern(self.name)}$"] if self.name else []
        return ["--runTestsByPath" if self.runner == "jest" else "--run", file, *by_name]


def name_pattern(name: str) -> str:
    """Not re.escape: Go and JavaScript reject its escaped spaces. Runners join titles with a space or with ` > `."""
    return re.sub(r"[\\^$.*+?()\[\]{}|]", r"\\\g<0>", name.strip()).replace(" > ", " (?:> )?")


def in_folder(folder: str, command: str) -> str:
    """In a subshell, so that it can be pasted twice."""
    return command if folder == "." else f"(cd {shlex.quote(f'./{folder}')} && {command})"
