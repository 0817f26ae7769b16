"""Go's coverprofile. Its totals are statements, so they equal those of `go tool cover -func`."""

import re

from gate.checks.coverage.formats.lines import Block, Coverage, from_blocks
from gate.core.text import FormatError, lines

MAX_LINE = 2_000_000
_BLOCK = re.compile(r"(\d{1,9})\.(\d{1,9}),(\d{1,9})\.(\d{1,9}) (\d{1,9}) (\d{1,20})")
_MODES = frozenset({"set", "count", "atomic"})


def read(data: bytes) -> Coverage:
    files: dict[str, dict[Block, int]] = {}
    for number, line in enumerate(lines(data), 1):
        path, _, rest = line.strip().rpartition(":")
        if not (path and (found := _BLOCK.fullmatch(rest))):
            # Profiles that were joined with `cat` repeat the mode.
            if not line.strip() or (path == "mode" and rest.strip() in _MODES):
                continue
            raise FormatError("not a block of a Go coverprofile; the report may be cut short", number)
        first, first_column, last, last_column, statements, runs = map(int, found.groups())
        if not first <= last <= MAX_LINE:
            raise FormatError(f"a block must run forwards and end by line {MAX_LINE:,}", number)
        blocks, block = files.setdefault(path, {}), (first, first_column, last, last_column)
        if statements and runs:
            blocks[block] = statements
        elif statements:
            blocks.setdefault(block, -statements)
    return Coverage("go-coverprofile", {path: from_blocks(blocks) for path, blocks in files.items()})
