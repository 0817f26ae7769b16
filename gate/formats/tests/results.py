"""What every test format is read into. Passing tests are nearly all of a run, so they are only names."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gate.formats.text import printable
from gate.words import shorten

WHOLE_SUITE = "(whole suite)"
CUT_SHORT = "cut short"  # the variant of a crash that kept later tests from running
NEVER_EXCUSED = "never excused"  # as a part of a failure: it is new even if the base had it too
_MESSAGE_CHARS = 300
_DETAIL_HEAD, _DETAIL_TAIL = 1500, 2500

TestId = tuple[str, str]  # the class or file, and the name
Names = dict[str, list[str]]  # test names by class or file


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
    number = int(line) if str(line).isdecimal() and line else None
    return Failure(
        group, name, shorten(first.strip(), _MESSAGE_CHARS), text, file or "", number or None, variant, crash
    )


class Results:
    def __init__(self, format_name: str = "") -> None:
        self.format = format_name
        self.passed: Names = {}
        self.skipped: Names = {}
        self.failed: list[Failure] = []
        self.flaky: list[Failure] = []  # passed on a marked retry, and so in `passed` too
        self.uncounted: list[Failure] = []  # failures that are no test's record: crashes, and Go's earlier repeats
        self.files: dict[str, str] = {}  # a group's file, as the report spells it
        self.tags: dict[TestId, list[str]] = {}

    def add_passed(self, group: str, name: str) -> None:
        self.passed.setdefault(group, []).append(name)

    def add_skipped(self, group: str, name: str) -> None:
        self.skipped.setdefault(group, []).append(name)

    def add_flaky(self, attempt: Failure) -> None:
        self.add_passed(*attempt.id)
        self.flaky.append(attempt)

    def add_crash(
        self, group: str, message: str | None, detail: str | None = "", file: str | None = "", cut_short: bool = False
    ) -> None:
        variant = CUT_SHORT if cut_short else ""
        self.uncounted.append(failure(group, WHOLE_SUITE, message, detail, file=file, variant=variant, crash=True))

    def add_tags(self, group: str, name: str, tags: Iterable[str | None]) -> None:
        if present := [str(tag) for tag in tags if tag]:
            self.tags.setdefault((group, name), []).extend(present)

    def extend(self, other: "Results") -> None:
        for mine, theirs in ((self.passed, other.passed), (self.skipped, other.skipped)):
            for group, names in theirs.items():
                mine.setdefault(group, []).extend(names)
        self.failed += other.failed
        self.flaky += other.flaky
        self.uncounted += other.uncounted
        self.files = other.files | self.files
        for test, tags in other.tags.items():
            self.add_tags(*test, tags)

    @property
    def failures(self) -> list[Failure]:
        return self.failed + self.uncounted

    @property
    def groups(self) -> set[str]:
        return {*self.passed, *self.skipped, *(one.group for one in self.failures)}


def size(names: Names) -> int:
    return sum(map(len, names.values()))


def ids(names: Names) -> Iterator[TestId]:
    return ((group, name) for group, members in names.items() for name in members)
