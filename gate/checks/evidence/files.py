"""The one way to verify an evidence path: it is inside the repository, exists, has content and holds its markers."""

import os
import re
import stat
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from gate.checks.evidence import citations
from gate.checks.evidence.citations import Citation, Evidence
from gate.core import globs, paths
from gate.core.files import MAX_REPORT_BYTES, MIB
from gate.core.model import GateError
from gate.core.text import FormatError, decode, reading
from gate.markdown.sections import Page
from gate.repo.checkout import Checkout
from gate.repo.reader import Reader

INDEX_NAMES = ("index.md", "readme.md")
_OWN_OUTPUT = "is Gate's or git's own output, which is never evidence"


def read_page(name: str, text: str) -> Page:
    """Markdown takes a table directly below a quote into the quote, where its rows would go unread."""
    return Page(name, re.sub(r"(?m)^>.*(?=\n\|)", "", text))


class EvidenceFiles:
    """Reads and verifies evidence files. Paths are plain strings here: a tree of many files cannot afford `Path`."""

    def __init__(
        self,
        checkout: Checkout,
        reader: Reader,
        bases: Sequence[Path],
        own: Sequence[Path] = (),
        also: Path | None = None,
    ) -> None:
        """A citation starts at the first of `bases` that has it. `own` is output; `also` is allowed beside the repo."""
        self.checkout, self.reader = checkout, reader
        self.bases = list(dict.fromkeys(base.as_posix() for base in bases))
        self._prefix = checkout.root.as_posix().rstrip("/") + "/"
        self._areas = tuple(_real(area).rstrip("/") + "/" for area in (checkout.root, also or checkout.root))
        output = [] if any(base.is_relative_to(checkout.out) for base in bases) else [checkout.out]
        self._own = tuple(_real(folder) + "/" for folder in (checkout.root / ".git", *output, *own))

    def name(self, path: str) -> str:
        return path.removeprefix(self._prefix)

    def _is_inside(self, path: Path | str) -> bool:
        return (_real(path) + "/").startswith(self._areas)

    def confine(self, path: Path | str) -> None:
        if not self._is_inside(path):
            name = self.name(Path(path).as_posix())
            raise GateError("outside-root", "leads out of the repository", citations.FIXES["outside-root"], name, 1)

    def page(self, path: Path) -> Page:
        """Read a Markdown document, and record its digest."""
        self.confine(path)
        data, name = self.reader.read(path), self.checkout.name_of(path)
        with reading(name, "malformed", "Correct that line, and save the file as UTF-8."):
            return read_page(name, decode(data))

    def files(self, folder: Path | str, strict: bool = True) -> list[str]:
        """Every file below a folder, in a fixed order. Links are followed while they stay inside.

        One that leads out is an error. Unless `strict`, it is listed as a file, and fails only if it is read.
        """
        self.confine(folder)
        return sorted(self._walk(Path(folder).as_posix(), set(), strict)) if Path(folder).is_dir() else []

    def _walk(self, folder: str, seen: set[str], strict: bool) -> Iterator[str]:
        real = _real(folder)
        if real in seen or self._is_own(real):
            return
        seen.add(real)
        with os.scandir(folder) as listing:
            entries = list(listing)
        for entry in entries:
            path = f"{folder}/{entry.name}"
            if entry.is_symlink():
                if not (strict or self._is_inside(path)):
                    yield path
                    continue
                self.confine(path)
                if self._is_own(_real(path)):
                    continue
            if os.path.isdir(path) if entry.is_symlink() else entry.is_dir():  # noqa: PTH112
                yield from self._walk(path, seen, strict)
            else:
                yield path

    def _is_own(self, real: str) -> bool:
        return (real + "/").startswith(self._own)

    def verify(self, citation: Citation, placeholders: bool = True) -> list[Evidence]:
        """One result for each path that the citation stands for."""
        text, lines = citations.split_lines(citation.text.strip().replace("\\", "/"))
        if citations.is_template(text) or "\0" in text or not text:
            return [Evidence(citation, citation.text, "insufficient-evidence", "is a placeholder, not a path")]
        try:
            patterns = citations.alternatives(text)
        except FormatError as error:
            return [Evidence(citation, citation.text, "malformed", error.cause)]
        return [evidence for pattern in patterns for evidence in self._verify(citation, pattern, lines, placeholders)]

    def _verify(
        self, citation: Citation, pattern: str, lines: tuple[int, int] | None, placeholders: bool
    ) -> Iterator[Evidence]:
        try:
            found = self._locate(pattern, citation.beside)
        except (GateError, OSError) as error:
            found = []
            yield self._failed(citation, pattern, error)
        for path in found:
            try:
                yield self._inspect(citation, path, lines, placeholders)
            except (GateError, OSError, RecursionError) as error:
                yield self._failed(citation, self.name(path), error)

    def _failed(self, citation: Citation, name: str, error: Exception) -> Evidence:
        if isinstance(error, GateError):
            return Evidence(citation, error.file or name, error.code, error.message, error.line)
        return Evidence(citation, name, "malformed", f"cannot be read ({getattr(error, 'strerror', 'too deep')})")

    def _locate(self, pattern: str, beside: str) -> list[str]:
        spellings = [f"{folder}/{pattern}" for folder in citations.alternatives(beside) if folder] + [pattern]
        starts = [_normal(base, spelling) for spelling in spellings for base in self.bases]
        inside = [start for start in starts if self._is_inside(start.partition("*")[0])]
        for start in starts:
            if self._is_own(_real(start)):
                raise GateError("insufficient-evidence", _OWN_OUTPUT)
            if re.fullmatch(r"[*/]*", start.removeprefix(self.bases[0])) or f"{self.bases[0]}/".startswith(f"{start}/"):
                raise GateError("insufficient-evidence", "is the whole tree; cite the file that is the evidence")
            if found := [start] if os.path.lexists(start) else self._glob(start) if start in inside else []:
                return found
        if not inside:
            raise GateError("outside-root", "leads out of the repository")
        if " " in pattern and not citations.is_path(pattern):
            raise GateError("insufficient-evidence", "is a description, not a path")
        raise GateError("missing-file", "does not exist")

    def _glob(self, pattern: str) -> list[str]:
        if "*" not in pattern:
            return []
        start = pattern.partition("*")[0].rpartition("/")[0]
        found = {start}
        for part in pattern[len(start) + 1 :].split("/"):
            found = {path for folder in found if Path(folder).is_dir() for path in self._children(folder, part)}
        names = {path.rpartition("/")[2].lower() for path in found}
        if names and names.issubset(INDEX_NAMES) and "*" in pattern.rpartition("/")[2]:
            cause = "is an index, and the pattern matches nothing else"
            raise GateError("empty-file", cause, "", self.name(min(found)), 1)
        return sorted(found)

    def _children(self, folder: str, part: str) -> list[str]:
        self.confine(folder)
        if part == "**":
            holders = {file.rpartition("/")[0] for file in self.files(folder)}
            parents = {parent.as_posix() for holder in holders for parent in Path(holder, "_").parents}
            return [folder, *(parent for parent in parents if parent.startswith(f"{folder}/"))]
        visible = (name for name in os.listdir(folder) if name[0] != "." or part[0] == ".")  # noqa: PTH208
        names = (name for name in visible if globs.matches_name(name, part))
        return [path for name in names if not self._is_own(path := f"{folder}/{name}")]

    def _inspect(self, citation: Citation, path: str, lines: tuple[int, int] | None, placeholders: bool) -> Evidence:
        self.confine(path)
        if self._is_own(real := _real(path)):
            raise GateError("insufficient-evidence", _OWN_OUTPUT)
        if not Path(path).exists():
            raise GateError("missing-file", "is a link to nothing")
        is_folder = Path(path).is_dir()
        files = [file for file in self.files(path) if "/." not in file[len(path) :]] if is_folder else [path]
        wanted, size, length = set(citation.contains), 0, 0
        for file in files:
            text, file_size = self._read(file, placeholders)
            if text and not (is_folder and file.rpartition("/")[2].lower() in INDEX_NAMES):
                size += file_size
                wanted = wanted and {marker for marker in wanted if marker not in text.replace("\r\n", "\n")}
                length = text.count("\n") + (text[-1] != "\n") if lines and not is_folder else 0
        name = self.name(path)
        problem, cause = _shortfall(citation, size, wanted, lines, length, is_folder)
        names = [file.removeprefix(self._prefix) for file in files]
        # Git records a change under the name that a link leads to.
        if (target := real.removeprefix(self._areas[0])) != name:
            names += [target + file[len(path) :] for file in files]
        return Evidence(citation, name, problem, cause, 1 if problem and not is_folder else None, names)

    def _read(self, path: str, placeholders: bool) -> tuple[str, int]:
        name = path.removeprefix(self._prefix)
        data = _bytes(path, name)
        self.reader.note(name, data)
        ending = name.rpartition(".")[2].lower()
        try:
            text = citations.content_of(data, ending)
            if placeholders and not _is_source(ending):
                citations.refuse_placeholders(text)
        except FormatError as error:
            raise GateError("malformed", error.cause, file=name, line=error.line) from error
        return text, len(data)


def _shortfall(
    citation: Citation, size: int, wanted: set[str], lines: tuple[int, int] | None, length: int, is_folder: bool
) -> tuple[str, str]:
    if not size:
        return "empty-file", "holds nothing but blank, index or hidden files" if is_folder else "is blank"
    if wanted:
        return "missing-marker", "lacks " + ", ".join(f"`{marker}`" for marker in sorted(wanted))
    if size < citation.min_bytes:
        return "missing-marker", f"has {size:,} bytes, fewer than the {citation.min_bytes:,} required"
    if lines and not 1 <= lines[0] <= lines[1] <= length:
        return "missing-marker", f"has {length:,} lines, so lines {lines[0]} to {lines[1]} are not in it"
    return "", ""


def _bytes(path: str, name: str) -> bytes:
    # Opening a named pipe would otherwise wait for a writer.
    descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0))
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_REPORT_BYTES:
            raise GateError("malformed", f"is not a regular file of at most {MAX_REPORT_BYTES // MIB} MiB", file=name)
        data = os.read(descriptor, status.st_size)
        while len(data) < status.st_size and (more := os.read(descriptor, status.st_size)):
            data += more
        return data
    finally:
        os.close(descriptor)


def _real(path: Path | str) -> str:
    return os.path.realpath(path).replace(os.sep, "/")


def _normal(base: str, path: str) -> str:
    return Path(os.path.normpath(Path(base, path))).as_posix()


def natural(name: str) -> list[tuple[int, str]]:
    """A sort key under which `run-10` follows `run-9`."""
    return [(int(part), "") if part.isdecimal() else (-1, part) for part in re.split(r"(\d{1,30})", name.lower())]


@cache
def _is_source(ending: str) -> bool:
    """In source code, `<placeholder>` is a tag or a string."""
    return paths.language(f"file.{ending}") is not None
