"""What every test format is read into."""

import re
from collections.abc import Callable, Iterable, Mapping
from copy import copy
from typing import NamedTuple

from gate.checks.tests.formats.names import Names, TestId, single_line
from gate.core.model import NOTHING
from gate.core.text import printable
from gate.core.words import shorten

WHOLE_SUITE = "(whole suite)"
CUT_SHORT = "cut short"  # the variant of a crash that kept later tests from running
NEVER_EXCUSED = "never excused"  # as a part of a failure: it is new even if the base had it too
_MESSAGE_CHARS = 300
_DETAIL_HEAD, _DETAIL_TAIL = 1500, 2500


class Failure(NamedTuple):
    group: str
    name: str
    message: str = ""
    detail: str = ""
    file: str = ""
    line: int | None = None
    variant: str = ""  # tells apart records that share an id, such as one test in two browsers
    crash: bool = False  # a file, package or command failed, and may have taken tests with it
    parts: tuple[str, ...] = ()  # failed subtests, or a digest of a command's output: the base must have had each
    trace_file: str = ""  # the test's own file, where its trace names it
    trace_line: int | None = None
    kind: str = ""  # of a saved failure, which has no trace to tell it from

    @property
    def id(self) -> TestId:
        return self.group, self.name


def failure(
    group: str,
    name: str,
    message: str | None,
    detail: str | None = "",
    *,
    file: str | None = "",
    line: int | str | None = None,
    variant: str = "",
    crash: bool = False,
) -> Failure:
    """A Failure with a one-line message and a trace of bounded size."""
    text = detail or message or ""
    if len(text) > _DETAIL_HEAD + _DETAIL_TAIL:
        text = f"{text[:_DETAIL_HEAD]}\n…\n{text[-_DETAIL_TAIL:]}"
    text = printable(text).strip("\n").rstrip()
    headline = printable((message or "")[:_DETAIL_HEAD]).strip() or text.strip()
    first, _, rest = headline.partition("\n")
    if first.rstrip().endswith(":") or first.rpartition(":")[2].isdigit():  # only a label or a place so far
        first = f"{first} {rest.strip().partition(chr(10))[0]}"
    elif "expect(" in first:  # Jest's first line names only the matcher, which many failures share
        first = "; ".join([first.partition(" // ")[0], *re.findall(r"(?m)^\s*((?:Expected|Received)\b.*\S)", text)[:2]])
    number = (int(line) or None) if line and str(line).isdecimal() else None
    summary = shorten(first.strip(), _MESSAGE_CHARS)
    return Failure(group, single_line(name), summary, text, file or "", number, variant, crash)


class Results:
    def __init__(self, format_name: str = "", timed: bool = False) -> None:
        self.format, self.timed = format_name, timed
        self.passed = Names()
        self.skipped = Names()
        self.failed: list[Failure] = []
        self.flaky: list[Failure] = []  # passed on a marked retry, and so in `passed` too
        self.uncounted: list[Failure] = []  # failures that are no test's record: crashes, and Go's earlier repeats
        self.files: dict[str, str] = {}  # a group's file, as the report spells it
        self.tags: dict[TestId, list[str]] = {}
        self.seconds = Names()  # each entry is a duration, a space and a name
        self.packages: set[str] = set()  # every Go package that ended, with or without tests
        self.is_partial = False  # only some of the suite was run, on purpose

    def add_flaky(self, attempt: Failure) -> None:
        self.passed.add(*attempt.id)
        self.flaky.append(attempt)

    def add_crash(
        self, group: str, message: str | None, detail: str | None = "", file: str | None = "", cut_short: bool = False
    ) -> None:
        variant = CUT_SHORT if cut_short else ""
        self.uncounted.append(failure(group, WHOLE_SUITE, message, detail, file=file, variant=variant, crash=True))

    def add_tags(self, group: str, name: str, tags: Iterable[str | None]) -> None:
        if present := [str(tag) for tag in tags if tag]:
            self.tags.setdefault((group, single_line(name)), []).extend(present)

    def add_seconds(self, group: str, name: str, seconds: object, scale: float = 1) -> None:
        if self.timed and re.fullmatch(r"\d+\.?\d*(?:e-\d+)?", str(seconds)):
            self.seconds.add(group, f"{float(str(seconds)) * scale:.3f} {name}")

    def seconds_by_test(self) -> dict[str, dict[str, float]]:
        entries = {group: (entry.partition(" ") for entry in self.seconds.of(group)) for group in self.seconds.groups}
        return {group: {name: float(time) for time, _, name in times} for group, times in entries.items()}

    def with_failures(self, change: Callable[[Failure], Failure]) -> Results:
        changed = copy(self)
        changed.failed, changed.flaky = list(map(change, self.failed)), list(map(change, self.flaky))
        changed.uncounted = list(map(change, self.uncounted))
        return changed

    def regrouped(self, groups: Mapping[str, str]) -> Results:
        if not groups:
            return self
        results = Results(self.format)
        results.extend(self, groups)
        return results

    def renamed(self, tests: Mapping[TestId, TestId]) -> Results:
        def rename(record: Failure) -> Failure:
            group, name = tests.get(record.id, record.id)
            return record._replace(group=group, name=name)

        results = self.with_failures(rename)
        results.passed, results.skipped = self.passed.renamed(tests), self.skipped.renamed(tests)
        return results

    def extend(self, other: Results, renamed: Mapping[str, str] = NOTHING) -> None:
        """Add another report's tests, with new names for some of its groups."""
        self.passed.extend(other.passed, renamed)
        self.skipped.extend(other.skipped, renamed)
        self.seconds.extend(other.seconds, renamed)
        self.packages |= other.packages
        self.is_partial |= other.is_partial
        for mine, theirs in ((self.failed, other.failed), (self.flaky, other.flaky), (self.uncounted, other.uncounted)):
            mine += [test._replace(group=renamed[test.group]) if test.group in renamed else test for test in theirs]
        for group, file in other.files.items():
            self.files.setdefault(renamed.get(group, group), file)
        for (group, name), tags in other.tags.items():
            self.add_tags(renamed.get(group, group), name, tags)

    @property
    def failures(self) -> list[Failure]:
        return self.failed + self.uncounted

    @property
    def size(self) -> int:
        return len(self.passed) + len(self.skipped) + len(self.failed)

    @property
    def groups(self) -> set[str]:
        return {*self.passed.groups, *self.skipped.groups, *(record.group for record in self.failures)}
