"""Finds the tests that a written reference means: `file::name`, `file:Name`, `Class.name`, a bare name or a glob."""

import posixpath
import re
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice, takewhile
from operator import itemgetter
from typing import NamedTuple

from gate.checks.criteria.facts import Group
from gate.core import globs
from gate.core.grouping import grouped
from gate.core.paths import language
from gate.repo.syntax.source import titles

_FILE_FIRST = re.compile(r"(\S+\.\w{1,6})(?:::?| > |#)(.+)")
_CLASS_FIRST = re.compile(r"([\w.$/+-]+)(?:::|[.#])(\w+(?:[\[(].*)?)")
_SEPARATOR = re.compile(r" [>›] |::")

Found = tuple[Group, str]
_name = itemgetter(1)


class Reading(NamedTuple):
    """One way to split a reference."""

    file: str
    owner: str  # a class or a package
    name: str


def readings(reference: str) -> list[Reading]:
    reference = reference.strip().removeprefix("./")
    if (split := _FILE_FIRST.fullmatch(reference)) and language(split[1]):
        file, rest = split[1].replace("\\", "/"), split[2]
    elif language(reference) and " " not in reference:
        return [Reading(reference, "", "*")]
    else:
        file, rest = "", reference
    found = [Reading(file, "", rest)]
    if owned := _CLASS_FIRST.fullmatch(rest.replace("::", ".", rest.partition("[")[0].count("::"))):
        found.append(Reading(file, owned[1], owned[2]))
    elif "::" in rest:
        found.append(Reading(file, *rest.split("::", 1)))
    return found


def is_open_ended(reference: str) -> bool:
    """Whether it stands for whichever tests match: a glob, or a whole file."""
    reading = readings(reference)[0]
    return globs.is_glob(reading.file) or "*" in reading.name.partition("[")[0] or "?" in reading.name.rstrip("?")


def _stem(name: str) -> str:
    """A name without its parameters, or a Go subtest's parent."""
    if name.startswith("Test") and "/" in name and " " not in name:
        return name.partition("/")[0]
    return name.partition("[")[0].partition("(")[0].partition("{")[0].rstrip() if name[-1:] in ("]", ")") else name


def _spellings(name: str) -> Collection[str]:
    if " " not in name and "::" not in name:
        return (name, _stem(name))
    return {name, _stem(name), _SEPARATOR.sub(" ", name), _stem(_SEPARATOR.split(name)[-1])}


def _candidates(names: Iterable[str], starts: Collection[str]) -> list[str]:
    """Most names are a plain word with or without parameters, which one look-up rules out."""
    return [
        name
        for name in names
        if (start := name.partition("[")[0]) in starts or not start.isidentifier() or " " in name or "::" in name
    ]


class References:
    def __init__(
        self, groups: Sequence[Group], references: Iterable[str], defined: Mapping[str, Collection[str]]
    ) -> None:
        self.groups, self.defined = groups, defined
        wanted = {name for reference in references for reading in readings(reference) for name in _wanted(reading.name)}
        self.by_name: dict[str, list[Found]] = {}
        known_titles = {title for each in defined.values() for title in each}
        starts = {name.partition("[")[0] for name in wanted}
        for group in groups if wanted else ():
            for name in _candidates(group.members, starts):
                # jest-junit joins titles with spaces, so only the source shows where the last one starts.
                own = known_titles.intersection(titles(name)) if name == group.name else ()
                for spelling in wanted.intersection((*_spellings(name), *own)):
                    self.by_name.setdefault(spelling, []).append((group, name))

    def resolve(self, reference: str) -> tuple[list[Found], bool]:
        """The tests meant, and whether the reference is ambiguous: namesakes in several places are never guessed at."""
        # A glob such as `*` or `test_*` says nothing about which tests it means.
        for reading in readings(reference) if re.sub(r"(?i)tests?|[\W_]", "", reference) else ():
            named = [found for name in _wanted(reading.name) for found in self.by_name.get(name, ())]
            if exact := [found for found in named if self._belongs(found, reading)]:
                homes = {(group.prefix, _stem(name)) for group, name in exact}
                return exact, len(homes) > 1 and not globs.is_glob(reading.file)
            if globs.is_glob(reading.name) and (globbed := list(self._globbed(reading))):
                return globbed, False
        return [], False

    def _globbed(self, reading: Reading) -> Iterator[Found]:
        if reading.file and not globs.is_glob(reading.file):
            groups = [*self._by_file_name.get(posixpath.basename(reading.file), ()), *self._by_file_name.get("", ())]
            pool: Iterable[Found] = ((group, name) for group in groups for name in group.members)
        else:
            start = re.split(r"[*?]", reading.name, maxsplit=1)[0]
            onwards = (self._sorted[at] for at in range(bisect_left(self._sorted, start, key=_name), len(self._sorted)))
            pool = takewhile(lambda found: found[1].startswith(start), onwards)
        named = (test for test in pool if any(globs.matches_name(name, reading.name) for name in _spellings(test[1])))
        return (found for found in named if self._belongs(found, reading))

    @cached_property
    def _by_file_name(self) -> dict[str, list[Group]]:
        return grouped((posixpath.basename(group.file or ""), group) for group in self.groups)

    @cached_property
    def _sorted(self) -> list[Found]:
        return sorted(((group, name) for group in self.groups for name in group.members), key=_name)

    def _belongs(self, found: Found, reading: Reading) -> bool:
        group, name = found
        owners = (f".{group.prefix}".replace("::", ".").replace("/", "."), f".{group.name}")
        if reading.owner and not any(owner.endswith(f".{reading.owner.replace('/', '.')}") for owner in owners):
            return False
        return not reading.file or self._is_in(group, name, reading.file)

    def _is_in(self, group: Group, name: str, file: str) -> bool:
        if home := group.file or (group.name if language(group.name) else None):
            if globs.is_glob(file):
                return globs.matches(home, f"**/{globs.literal_brackets(file)}")
            return f"/{home}".endswith(f"/{file}")
        module = posixpath.splitext(file)[0].replace("/", ".")
        if f".{module}." in f".{group.name}." or f".{module}".endswith(f".{group.name.partition('$')[0]}"):
            return True
        # The report names no file, as with Go and jest-junit: the file must define the test.
        folder = posixpath.basename(posixpath.dirname(file))
        in_package = not (file.endswith(".go") and folder) or f"/{group.name}".endswith(f"/{folder}")
        defined = self.defined.get(file, ())
        return in_package and not file.endswith(".py") and any(title in defined for title in islice(titles(name), 40))


def _wanted(name: str) -> set[str]:
    return {name, _SEPARATOR.sub(" ", name), *([name.replace(" ", "_")] if name.startswith("Test") else [])}
