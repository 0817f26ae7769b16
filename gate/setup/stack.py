"""What `gate init` knows about one test runner, and the workflow step that sets up its language."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from gate.setup.folder import Folder

_SETUP_ACTIONS = {
    "python": "5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0",
    "node": "820762786026740c76f36085b0efc47a31fe5020 # v7.0.0",
    "go": "b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7.0.0",
    "java": "dd06d9cba3e5552c54d9f8ea23572deb30010f7c # v6.0.0",
    "dotnet": "a98b56852c35b8e3190ac28c8c2271da59106c68 # v6.0.0",
}
_IN_TOOL_VERSIONS = {"python": "python", "node": "node(?:js)?", "go": "golang", "java": "java"}


class Toolchain(NamedTuple):
    language: str
    inputs: tuple[tuple[str, str], ...]

    @property
    def action(self) -> str:
        return f"actions/setup-{self.language}@{_SETUP_ACTIONS[self.language]}"


class Stack(NamedTuple):
    name: str
    command: str
    toolchain: Toolchain | None = None
    install: str = ""
    tests: str = ""
    coverage: str = ""
    unmeasured: Sequence[str] = ()  # files and folders of source that the coverage report will leave out
    setup: str = ""
    needs_tags: bool = False  # the build takes its version from git
    folder: str = "."


def toolchain(folder: Folder, language: str, files: tuple[str, ...], default: str, manifest: str = "") -> Toolchain:
    """The version in one of `files`, else in the manifest that pins one, else the newest that CI uses today."""
    pinned = [path for name in files for path, _ in folder.upwards(name)]
    if name := _IN_TOOL_VERSIONS.get(language):
        pinned += [path for path, text in folder.upwards(".tool-versions") if re.search(rf"(?m)^{name} ", text)]
    if manifest:
        pinned.append(folder.prefix + manifest)
    if pinned:
        key = "global-json-file" if language == "dotnet" else f"{language}-version-file"
        return Toolchain(language, ((key, pinned[0]),))
    # A matrix lists its versions under the same key, or under the language's name.
    values = " ".join(re.findall(rf"(?m)^[ -]+{language}(?:-version)?: ([^#\n]*)", folder.workflows()))
    used = re.findall(r"""(?<![^\s'"\[,])\d+(?:\.\d+)*(?:\.x)?(?![^\s'"\],])""", values)
    return Toolchain(language, ((f"{language}-version", newest(used, default)),))


def newest(versions: list[str], default: str) -> str:
    return max(versions, key=lambda version: list(map(int, re.findall(r"\d+", version))), default=default)
