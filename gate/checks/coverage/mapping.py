"""Which repository file each path of a report means.

A tool writes all its paths from a few starting points. So each path proposes the moves (drop this prefix, add
that folder) that would turn it into a repository file, and the moves that explain the most paths win. That
tells `/srv/app/app/utils.py` from `app/utils.py`, which no look at one path can.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from posixpath import join, normpath
from typing import NamedTuple

from gate.core import paths
from gate.core.grouping import grouped
from gate.core.layout import Layout
from gate.core.model import GateError
from gate.core.words import some_quoted

_MAX_NAMESAKES = 24  # past this, a path needs more of its folders to match before it proposes anything
_INSTALLED = ("site-packages/", "dist-packages/")


class Move(NamedTuple):
    """Each part is empty or ends with a slash."""

    drop: str
    add: str


PATH_FIX = (
    "Write the report inside the package that it measures, or map its paths with `coverage.paths` in gate.yml. "
    "With coverage.py and several source folders, write LCOV or JSON, which name files in full."
)


class Repository(NamedTuple):
    files: paths.RepoFiles
    checkouts: Sequence[str] = ()  # the repository's absolute paths on this machine
    prefixes: Mapping[str, str] = {}  # reported prefixes whose folder is known: Go modules, `coverage.paths`
    packages: Collection[str] = ()
    layout: Layout = Layout()


def map_paths(
    reported: Collection[str], roots: Sequence[str], near: str, repository: Repository
) -> dict[str, list[str]]:
    """The files that each path may mean: none, one, or several when it is ambiguous. `near` is the report's folder."""
    mapper = _Mapper(near, repository)
    names = {path: paths.normalise(path) for path in reported}
    starts = list(dict.fromkeys(map(paths.normalise, roots)))
    if starts and starts != ["."]:
        spellings = {path: {normpath(join(start, name)) for start in starts} for path, name in names.items()}
        found = mapper.find(set().union(*spellings.values()))
        meant = {path: _most_certain([found[name] for name in own]) for path, own in spellings.items()}
        if any(meant.values()):
            return meant
    found = mapper.find(set(names.values()))
    return {path: found[name][1] for path, name in names.items()}


def _most_certain(options: Sequence[tuple[bool, list[str]]]) -> list[str]:
    """A file found for certain under one source folder beats a similar name under another."""
    certain = [files for is_certain, files in options if is_certain and files]
    return sorted({file for files in certain or [files for _, files in options] for file in files})


class _Mapper:
    def __init__(self, near: str, repository: Repository) -> None:
        self.near = f"{near}/".removeprefix("/")
        self.packages, self.is_test, self.files = repository.packages, repository.layout.is_test, repository.files
        known = dict.fromkeys(repository.checkouts, "") | dict(repository.prefixes)
        moves = (Move(_folder(prefix), _folder(folder)) for prefix, folder in known.items())
        self.known = sorted(moves, key=lambda move: -len(move.drop))

    def find(self, names: set[str]) -> dict[str, tuple[bool, list[str]]]:
        """For each name: whether a known prefix settled it, and the files that it may mean."""
        found, rest = {}, []
        for name in names:
            move = next((move for move in self.known if name.startswith(move.drop)), None)
            target = move and move.add + name.removeprefix(move.drop)
            if target and (target in self.files or not _installed_tail(name)):
                found[name] = (True, [target] if target in self.files else [])
            else:
                rest.append(name)
        nearer = (folder + name for folder in _prefixes(self.near) for name in rest)
        if self.files.paths.issuperset(rest) and self.files.paths.isdisjoint(nearer):
            return found | {name: (False, [name]) for name in rest}
        return found | {name: (False, files) for name, files in self._vote(rest).items()}

    def _vote(self, names: Sequence[str]) -> dict[str, list[str]]:
        proposals = {name: self._proposals(name) for name in names}
        votes = Counter(move for moves in proposals.values() for move in moves)
        ranks = {move: self._rank(move, votes[move]) for move in votes}
        trusted = self._trusted(proposals, ranks)
        choices = {
            name: sorted(trusted.intersection(moves), key=ranks.__getitem__, reverse=True)
            for name, moves in proposals.items()
        }
        needed = {moves[0] for moves in choices.values() if moves}
        meant = {}
        for name, moves in choices.items():
            # Of two source roots that the report both uses, the larger has no better claim to a shared name.
            alike = (move for move in moves if ranks[move][1:] == ranks[moves[0]][1:])
            rivals = (move for move in alike if move in needed or ranks[move] == ranks[moves[0]])
            meant[name] = sorted(proposals[name][move] for move in rivals)
        return meant

    def _proposals(self, name: str) -> dict[Move, str]:
        if tail := _installed_tail(name):  # the project's own package, as tox installs it
            candidates = self.files.ending_with(tail) if "/" in tail else []
        elif paths.is_third_party(name):
            candidates = [name] if name in self.files else []
        else:
            candidates = self._namesakes(name)
        folder = name[: name.rfind("/") + 1]
        return {_move(folder, file[: file.rfind("/") + 1]): file for file in candidates}

    def _namesakes(self, name: str) -> list[str]:
        segments = name.split("/")
        candidates = self.files.by_name.get(segments[-1], [])
        if len(candidates) <= _MAX_NAMESAKES:
            return candidates
        tails = ["/".join(segments[-length:]) for length in range(1, len(segments) + 1)]
        matches = map(self.files.ending_with, tails)
        few = next((files for files in matches if len(files) <= _MAX_NAMESAKES), self.files.ending_with(name))
        return [*few, *(tail for tail in tails if tail in self.files)]

    def _rank(self, move: Move, votes: int) -> tuple[int, int, int, bool, bool]:
        nearness = self._nearness(move.add)
        weight = votes * (2 if nearness else 1)
        return weight, nearness, -move.drop.count("/"), not move.add, not self.is_test(move.add)

    def _nearness(self, folder: str) -> int:
        """The depth of the folder, or of the module whose `src` it is in, when the report was written inside it."""
        module = f"/{folder}".partition("/src/")[0].lstrip("/") + "/"
        owners = [owner for owner in (folder, module) if self.near.startswith(owner) and not self.is_test(owner)]
        return owners[0].count("/") if owners else 0

    def _trusted(self, proposals: Mapping[str, Mapping[Move, str]], ranks: Mapping[Move, tuple[int, ...]]) -> set[Move]:
        """Return the moves that are supported by more than two similar names."""
        explained = grouped((move, name) for name, moves in proposals.items() for move in moves)
        under = Counter(prefix for name in proposals for prefix in _prefixes(name))
        trusted: set[Move] = set()
        drops: set[str] = set()
        for move in sorted(ranks, key=lambda move: (ranks[move], move), reverse=True):
            if not move.drop or move.drop in drops or self._may_drop(move, explained[move], under[move.drop], drops):
                trusted.add(move)
                drops.add(move.drop)
        return trusted

    def _may_drop(self, move: Move, names: Sequence[str], others: int, drops: Collection[str]) -> bool:
        """`others` counts the report's paths under the prefix, and `drops` are the prefixes of better moves."""
        if _installed_tail(names[0]):
            return True
        is_outside = move.drop.startswith(("/", "../"))
        # Inside a checkout that is already placed, `dist/index.js` is not another name for `index.js`.
        if any(prefix in drops for prefix in (*_prefixes(move.drop), *([] if is_outside else [""]))):
            return False
        is_majority = 2 * len(names) > others
        if move.add:  # one package, mounted on its own
            is_package = move.add[:-1] in self.packages and len(names) > 1
            return is_outside and is_majority and (is_package or self._nearness(move.add) > 0)
        has_support = len(names) > 1 or "/" in names[0].removeprefix(move.drop)
        return (is_majority and has_support) if drops else (is_outside or has_support or move.drop.count("/") > 1)


def _folder(path: str) -> str:
    name = paths.normalise(path)
    return "" if name == "." else name.rstrip("/") + "/"


def _prefixes(path: str) -> list[str]:
    return [path[: at + 1] for at, letter in enumerate(path) if letter == "/"]


def _installed_tail(name: str) -> str:
    return next((name.rpartition(mark)[2] for mark in _INSTALLED if mark in name), "")


@cache
def _move(reported: str, actual: str) -> Move:
    """What is left of two folders without the segments that both end with."""
    drop, add = reported.split("/")[:-1], actual.split("/")[:-1]
    while drop and add and drop[-1] == add[-1]:
        del drop[-1], add[-1]
    return Move("".join(f"{part}/" for part in drop), "".join(f"{part}/" for part in add))


def ambiguity_error(report: str, reported: str, candidates: Sequence[str]) -> GateError:
    cause = f"`{reported}` could be any of {some_quoted(candidates)}"
    return GateError("ambiguous-coverage-path", cause, PATH_FIX, report)
