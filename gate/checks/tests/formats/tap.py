"""The Test Anything Protocol. A parent stands for its failed subtests; the others count one by one."""

import re

from gate.checks.tests.formats.results import Results, failure
from gate.core.sniff import opening
from gate.core.text import FormatError, lines, printable

_SIGN = re.compile(r"^(?:TAP version \d|1\.\.\d+ *(?:#|$)|(?:not )?ok(?: \d| -| *$)|Bail out!)", re.MULTILINE)
_POINT = re.compile(r"(not )?ok\b\s*(\d*)\s*(?:- )?(.*)")
_PLAN = re.compile(r"1\.\.(\d{1,12})\s*(?:#.*)?")
_DIRECTIVE = re.compile(r"(?:^|\s)#\s*(?:(?:skip\w*|todo)(?=[\s:]|$)|(time=))", re.IGNORECASE)
_FIELD = re.compile(r"^ +(?:message|error): *(?:[|>]-? *\n *)?['\"]?(.*?)['\"]?$", re.MULTILINE)
_KEPT_LINES = 200


def recognises(data: bytes) -> bool:
    return _SIGN.search(printable(opening(data))) is not None


def read(data: bytes, timed: bool) -> Results:
    stream = _Stream(timed)
    for line in lines(data):
        stream.take(printable(line) if "\x1b" in line else line)
    return stream.finish()


class _Stream:
    def __init__(self, timed: bool) -> None:
        self.results = Results("tap", timed)
        self.planned: int | None = None
        self.seen = 0
        self.bailed = False
        self.block_end = ""  # the line that closes the open YAML block, inside which nothing is a point
        self.before: list[str] = []  # the log of failed subtests, which precede their point
        self.failed_subtests: list[str] = []
        self.calm_subtests: list[tuple[int, str, bool]] = []  # the indentation, the name, and whether it was skipped
        self.failing: tuple[str, tuple[str, ...], list[str]] | None = None  # a name, its failed subtests, its log

    def take(self, line: str) -> None:
        if point := _POINT.match(line):
            self._close_failure()
            self._take_point(*point.groups())
        elif plan := _PLAN.fullmatch(line):
            self.planned = (self.planned or 0) + int(plan[1])  # streams are often concatenated
        elif line.lstrip()[:9].lower() == "bail out!" and not self.block_end:
            self.bailed = True
            self.results.add_crash("", line.strip(), cut_short=True)
        elif line.startswith("# Subtest"):
            self._close_failure()
        else:
            self._take_other(line)

    def _take_other(self, line: str) -> None:
        if self.block_end or line.strip() == "---":
            self.block_end = "" if line.rstrip() == self.block_end else self.block_end or line.rstrip()[:-3] + "..."
        elif subtest := line.startswith("    ") and _POINT.match(line.lstrip()):
            name, excused = _name(subtest[3])
            if subtest[1] and not excused:
                self.failed_subtests.append(name)
            depth = len(line) - len(line.lstrip())
            if not self._adopt_subtests(depth, name, excused) and (excused or not subtest[1]):
                self.calm_subtests.append((depth, name, excused))
        if self.failing and len(self.failing[2]) < 2 * _KEPT_LINES:
            self.failing[2].append(line)
        elif self.failed_subtests and len(self.before) < _KEPT_LINES:
            self.before.append(line)

    def _adopt_subtests(self, depth: int, parent: str, excused: bool) -> bool:
        """Put the parent's name before those of the subtests that came just before it."""
        start = len(self.calm_subtests)
        while start and self.calm_subtests[start - 1][0] > depth:
            start -= 1
        own = self.calm_subtests[start:]
        self.calm_subtests[start:] = [(depth, f"{parent} > {name}", skipped or excused) for _, name, skipped in own]
        return bool(own)

    def _take_point(self, negated: str | None, number: str, description: str) -> None:
        self.seen += 1
        self.block_end = ""
        name, excused = _name(description)
        name = name or f"test {number or self.seen}"
        has_subtests = self._adopt_subtests(0, name, excused)
        for _, subtest, skipped in self.calm_subtests:
            (self.results.skipped if skipped else self.results.passed).add("", subtest)
        if not (has_subtests or (negated and not excused)):
            (self.results.skipped if excused else self.results.passed).add("", name)
        if negated and not excused:
            self.failing = (name, tuple(sorted(self.failed_subtests)), self.before)
        elif not excused:
            message = "not ok, under a parent that is"
            self.results.uncounted += [failure(name, subtest, message) for subtest in self.failed_subtests]
        self.before, self.failed_subtests, self.calm_subtests = [], [], []

    def _close_failure(self) -> None:
        if self.failing:
            name, subtests, log = self.failing
            detail = "\n".join(log)
            field = _FIELD.search(detail)
            message = field[1] if field else detail.lstrip("# \n")
            self.results.failed.append(failure("", name, message, detail)._replace(parts=subtests))
            self.failing = None

    def finish(self) -> Results:
        self._close_failure()
        if self.bailed:
            return self.results
        if self.planned is None:
            raise FormatError("the TAP stream has no plan (`1..N`), so it may be cut short")
        if self.planned != self.seen:
            cause = f"the TAP stream plans {self.planned} tests but holds {self.seen}: it is cut short or mixed"
            raise FormatError(cause)
        return self.results


def _name(description: str) -> tuple[str, bool]:
    """A point's name, and whether a SKIP or TODO follows it."""
    directive = _DIRECTIVE.search(description) if "#" in description else None
    name = description[: directive.start() if directive else None].strip().replace("\\#", "#")
    return name, bool(directive and not directive[1])
