"""What a coverage report says about each file, in a form that is small and quick to pass between processes."""

from array import array
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, compress
from operator import not_
from typing import NamedTuple

from gate.formats.text import FormatError

Block = tuple[int, int, int, int]  # first line and column, last line and column


class FileLines(NamedTuple):
    """One source file. A summary has the two counts alone; a Go profile counts statements, in `blocks`."""

    total: int
    covered: int
    hit: Sequence[int] = ()
    missed: Sequence[int] = ()
    blocks: Mapping[Block, int] | None = None  # statements in each, negative when it never ran

    @property
    def has_lines(self) -> bool:
        return bool(self.hit or self.missed or self.blocks or not self.total)

    @property
    def is_padded(self) -> bool:
        """Whether its lines include some that cannot run: comments inside a Go block, or docstrings."""
        return bool(self.blocks) or len(self.hit) > self.covered

    def covered_lines(self) -> list[int]:
        if self.blocks:
            return _lines_of(block for block, statements in self.blocks.items() if statements > 0)
        return sorted(self.hit)

    def executable_lines(self) -> list[int]:
        return _lines_of(self.blocks) if self.blocks else sorted(chain(self.hit, self.missed))


class Coverage(NamedTuple):
    format: str
    files: dict[str, FileLines]  # by the path as the report spells it
    roots: Sequence[str] = ()  # folders that those paths may start from


def from_lines(hit: Iterable[int], missed: Iterable[int]) -> FileLines:
    """A line that is listed both ways was hit."""
    ran = set(hit)
    never = set(missed) - ran
    return FileLines(len(ran) + len(never), len(ran), array("i", ran), array("i", never))


def from_flags(numbers: Sequence[bytes | str | int], ran: Sequence[object]) -> FileLines:
    """From two columns, without a Python step for each line."""
    lines = list(map(int, numbers))
    hit, missed = list(compress(lines, ran)), list(compress(lines, map(not_, ran)))
    if len(set(lines)) < len(lines):
        return from_lines(hit, missed)
    return FileLines(len(lines), len(hit), array("i", hit), array("i", missed))


def from_blocks(blocks: Mapping[Block, int]) -> FileLines:
    counts = blocks.values()
    return FileLines(sum(map(abs, counts)), sum(count for count in counts if count > 0), blocks=blocks)


def from_counts(total: object, covered: object) -> FileLines:
    if type(total) is not int or type(covered) is not int or not 0 <= covered <= total:
        raise FormatError(f"claims that {covered!r:.20} of {total!r:.20} lines are covered")
    return FileLines(total, covered)


def merge(records: Sequence[FileLines]) -> FileLines:
    """Records of one file as one: a line is covered when any of them hit it."""
    if len(records) == 1:
        return records[0]
    detailed = [one for one in records if one.total and one.has_lines]
    if not detailed:  # summaries cannot be added up, so the best of them is all that is known
        return FileLines(max(one.total for one in records), max(one.covered for one in records))
    if all(one.blocks for one in detailed):
        blocks: dict[Block, int] = {}
        for block, statements in chain.from_iterable((one.blocks or {}).items() for one in detailed):
            blocks[block] = max(statements, blocks.get(block, statements))
        return from_blocks(blocks)
    hit = set(chain.from_iterable(one.covered_lines() for one in detailed))
    exact = [one for one in detailed if not one.is_padded]
    executable = set(chain.from_iterable(one.executable_lines() for one in exact or detailed))
    merged = from_lines(hit & executable, executable)
    padding = 0 if exact else max(len(one.hit) - one.covered for one in detailed if not one.blocks)
    return merged._replace(total=merged.total - padding, covered=merged.covered - padding)


def by_path(records: Iterable[tuple[str, FileLines]]) -> dict[str, FileLines]:
    grouped: dict[str, list[FileLines]] = {}
    for path, lines in records:
        grouped.setdefault(path, []).append(lines)
    return {path: merge(group) for path, group in grouped.items()}


def _lines_of(blocks: Iterable[Block]) -> list[int]:
    lines: list[int] = []
    for first, _, last, _ in sorted(blocks):
        lines += range(max(first, lines[-1] + 1) if lines else first, last + 1)
    return lines
