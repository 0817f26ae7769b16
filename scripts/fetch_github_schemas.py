"""Puts GitHub's published GraphQL schema and OpenAPI description in .cache/github/, for the tests' fake GitHub.

Needs npm. Does nothing when the pinned versions are already there.
"""

import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parents[1] / ".cache" / "github"


def _without_prose(data: bytes) -> bytes:
    """The tests load the description in every process, and need only its schemas."""

    def trim(entry: dict[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in entry.items() if key != "examples"}

    return json.dumps(json.loads(data, object_hook=trim), separators=(",", ":")).encode()


FILES: dict[str, tuple[str, str, Callable[[bytes], bytes]]] = {
    "schema.graphql": ("@octokit/graphql-schema@16.0.0", "package/schema.graphql", bytes),
    "openapi.json": ("@octokit/openapi@24.0.0", "package/generated/api.github.com.json", _without_prose),
}


def _member(npm: str, package: str, name: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([npm, "pack", "--silent", "--ignore-scripts", package], cwd=folder, check=True)
        with tarfile.open(next(Path(folder).glob("*.tgz")), "r|gz") as archive:
            for member in archive:
                if member.name == name and (stream := archive.extractfile(member)):
                    return stream.read()
    sys.exit(f"{package} has no {name}")


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    for file, (package, member, convert) in FILES.items():
        stamp = FOLDER / f"{file}.version"
        if (FOLDER / file).exists() and stamp.exists() and stamp.read_text() == package:
            continue
        if not (npm := shutil.which("npm")):
            sys.exit("npm is needed to download GitHub's API descriptions. Install Node.js.")
        stamp.unlink(missing_ok=True)
        (FOLDER / file).write_bytes(convert(_member(npm, package, member)))
        stamp.write_text(package)


if __name__ == "__main__":
    main()
