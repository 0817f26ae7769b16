"""Chooses the change's mutants, the same way on every machine."""

import os
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import zip_longest
from typing import NamedTuple

from gate.checks.coverage.gather.scope import source_tree
from gate.checks.coverage.gather.sources import source_diff
from gate.checks.mutation.facts import Mutant
from gate.checks.mutation.gather import limits
from gate.config import Config
from gate.core import paths
from gate.core.grouping import grouped
from gate.repo.checkout import Checkout
from gate.repo.syntax import has_grammar
from gate.repo.syntax.mutations.finder import Finder
from gate.repo.syntax.mutations.rules import RULES
from gate.repo.syntax.mutations.site import KINDS, Site
from gate.repo.syntax.source import Source

_MOST_FILES_READ = 50  # a name that more files hold is taken to be in use


class Candidate(NamedTuple):
    number: int  # from 1
    file: str
    site: Site

    @property
    def mutant(self) -> Mutant:
        site = self.site
        return Mutant(self.file, site.line, site.function, site.summary, site.start, site.end, site.text)


class Choice(NamedTuple):
    candidates: Sequence[Candidate]
    unsupported: Sequence[str]
    left_out: int


def choose(checkout: Checkout, config: Config) -> Choice:
    by_file, unsupported = [], []
    for path, lines in _changed_code(checkout, config):
        content = checkout.content(path)
        if paths.language(path) in RULES and has_grammar(path) and content.decode(errors="ignore").encode() == content:
            finder = Finder(path, content, lines)
            sites = finder.sites(partial(_other_files, checkout, path))
            by_file.append([(path, site) for site in _across_functions(sites)])
            unsupported += [path] * finder.has_errors()
        elif not set(lines).isdisjoint(checkout.source(path).code_lines()):
            unsupported.append(path)
    every = _in_turn(by_file)
    kept = sorted(every[: limits(config)["max_mutants"]], key=lambda pair: (pair[0], pair[1].start, pair[1].kind))
    candidates = [Candidate(number, *pair) for number, pair in enumerate(kept, 1)]
    return Choice(candidates, unsupported, len(every) - len(kept))


def _changed_code(checkout: Checkout, config: Config) -> Iterator[tuple[str, Sequence[int]]]:
    """The files that patch coverage would expect tests for, with their changed lines."""
    tree = source_tree(checkout, config)
    for path in sorted(checkout.change.present):
        if paths.language(path) and tree.is_expected(path):
            text = checkout.source(path).text
            if not tree.is_generated(path, text):
                diff = source_diff(tree).get(path)
                yield path, range(1, text.count("\n") + 2) if diff is None else diff.lines


def _other_files(checkout: Checkout, own: str, names: Collection[str]) -> Iterator[tuple[str, Source | None]]:
    search = ("grep", "--untracked", "-lzIF", "-f", "-")
    done = checkout.history.git.attempt(*search, stdin="\n".join(names).encode())
    found = os.fsdecode(done.stdout).split("\0")[:-1]
    if done.returncode or len(found) > _MOST_FILES_READ:  # a search that works finds at least the file itself
        yield from ((name, None) for name in names)
        return
    for path in found:
        if path != own and not paths.is_prose(path):
            source = checkout.source(path)
            yield from (
                (name, None if checkout.layout.is_test(path) else source) for name in names if name in source.text
            )


def _across_functions(sites: Sequence[Site]) -> list[Site]:
    most_telling_first = sorted(sites, key=lambda site: KINDS.index(site.kind))
    return _in_turn(list(grouped((site.function, site) for site in most_telling_first).values()))


def _in_turn[Item](groups: Sequence[Sequence[Item]]) -> list[Item]:
    """The first of each group, then the second of each, and so on."""
    return [item for turn in zip_longest(*groups) for item in turn if item is not None]
