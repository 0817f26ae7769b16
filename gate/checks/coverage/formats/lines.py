"""What a coverage report says about each file, in a form that is small and quick to pass between processes."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain, compress
from operator import not_
from typing import NamedTuple

from gate.core.grouping import grouped
from gate.core.text import FormatError

MAX_LINE = 999_999_999

Block = tuple[int, int, int, int]  # first line and column, last line and column


class FileLines(NamedTuple):
    """One source file. A summary has the two counts alone; a Go profile counts statements, in `blocks`.

    Line numbers stay text, with spaces between them: only those of the changed files are ever needed as numbers.
    """

    total: int
    covered: int
    hit: str = ""
    missed: str = ""
    padding: int = 0  # how many lines of `hit` are docstrings
    blocks: Mapping[Block, int] | None = None  # statements in each, negative when it never ran
    last_line: int = 0

    @property
    def has_lines(self) -> bool:
        return bool(self.hit or self.missed or self.blocks or not self.total)

    @property
    def is_padded(self) -> bool:
        """Whether its lines include some that cannot run: comments inside a Go block, or docstrings."""
        return bool(self.blocks or self.padding)

    def covered_lines(self) -> list[int]:
        if self.blocks:
            return _lines_of(block for block, statements in self.blocks.items() if statements > 0)
        return sorted(map(int, self.hit.split()))

    def executable_lines(self) -> list[int]:
        return _lines_of(self.blocks) if self.blocks else sorted(map(int, f"{self.hit} {self.missed}".split()))

    def by_line(self) -> FileLines:
        if not self.blocks:
            return self
        return from_lines(line_numbers(self.covered_lines()), line_numbers(self.executable_lines()))

    def without(self, lines: Collection[int]) -> FileLines:
        if not (lines and (self.hit or self.missed)):
            return self
        hit, missed = ([line for line in text.split() if int(line) not in lines] for text in (self.hit, self.missed))
        return from_lines(hit, missed)


class Coverage(NamedTuple):
    format: str
    files: dict[str, FileLines]  # by the path as the report spells it
    roots: Sequence[str] = ()  # folders that those paths may start from
    repeats: Mapping[str, Sequence[FileLines]] = {}  # the records of each path that is listed more than once
    lists_files_once: bool = False  # so repeats are of different files, in the order of their full paths


def line_numbers(numbers: Iterable[int | str]) -> list[str]:
    """Return line numbers as canonical text, which is how the functions below compare them."""
    lines = list(map(int, numbers))
    if max(map(abs, lines), default=0) > MAX_LINE:
        raise FormatError("holds a line number too large for any file")
    return list(map(str, lines))


def from_lines(hit: Iterable[str], missed: Iterable[str], padding: int = 0) -> FileLines:
    """A line that is listed both ways was hit."""
    ran = dict.fromkeys(hit)
    never = [line for line in dict.fromkeys(missed) if line not in ran]
    covered = len(ran) - padding
    last = max(map(int, chain(ran, never)), default=0)
    return FileLines(covered + len(never), covered, " ".join(ran), " ".join(never), padding, last_line=last)


def from_flags(numbers: Sequence[str], ran: Sequence[object]) -> FileLines:
    """Build from line numbers and their hit flags, without a Python loop over the lines."""
    hit, missed = list(compress(numbers, ran)), compress(numbers, map(not_, ran))
    if len(set(numbers)) < len(numbers):
        return from_lines(hit, missed)
    last = max(map(int, numbers), default=0)
    return FileLines(len(numbers), len(hit), " ".join(hit), " ".join(missed), last_line=last)


def from_blocks(blocks: Mapping[Block, int]) -> FileLines:
    counts, last = blocks.values(), max((block[2] for block in blocks), default=0)
    return FileLines(sum(map(abs, counts)), sum(count for count in counts if count > 0), blocks=blocks, last_line=last)


def from_counts(total: object, covered: object) -> FileLines:
    if type(total) is not int or type(covered) is not int or not 0 <= covered <= total:
        raise FormatError(f"claims that {covered!r:.20} of {total!r:.20} lines are covered")
    return FileLines(total, covered)


def merge(records: Sequence[FileLines]) -> FileLines:
    """Merge the records of one file: a line is covered when any of them hit it."""
    if len(records) == 1:
        return records[0]
    detailed = [record for record in records if record.total and record.has_lines]
    if not detailed:  # summaries cannot be added up, so the best of them is all that is known
        return FileLines(max(record.total for record in records), max(record.covered for record in records))
    if all(record.blocks for record in detailed):
        blocks: dict[Block, int] = {}
        for block, statements in chain.from_iterable((record.blocks or {}).items() for record in detailed):
            blocks[block] = max(statements, blocks.get(block, statements))
        return from_blocks(blocks)
    exact = [record for record in detailed if not record.is_padded]
    by_line = [record.by_line() for record in detailed]
    hit = " ".join(record.hit for record in by_line).split()
    if len(exact) in (0, len(detailed)):
        missed = " ".join(record.missed for record in by_line).split()
        return from_lines(hit, missed, max(record.padding for record in detailed))
    executable = " ".join(f"{record.hit} {record.missed}" for record in exact).split()
    return from_lines(filter(set(executable).__contains__, hit), executable)


def added(records: Sequence[FileLines]) -> FileLines:
    """Sum records that may be of different files: the hits of one must not cover the lines of another."""
    return FileLines(sum(record.total for record in records), sum(record.covered for record in records))


def from_records(
    name: str, records: Iterable[tuple[str, FileLines]], roots: Sequence[str] = (), lists_files_once: bool = False
) -> Coverage:
    groups = grouped(records)
    repeats = {path: group for path, group in groups.items() if len(group) > 1}
    combine = added if lists_files_once else merge
    files = {path: combine(group) if path in repeats else group[0] for path, group in groups.items()}
    return Coverage(name, files, roots, repeats, lists_files_once)


def _lines_of(blocks: Iterable[Block]) -> list[int]:
    lines: list[int] = []
    for first, _, last, _ in sorted(blocks):
        lines += range(max(first, lines[-1] + 1) if lines else first, last + 1)
    return lines
