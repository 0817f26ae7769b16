"""Finds the base's tests that the change breaks, and what became of each."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from gate.checks.integrity.record.api import ChangedNames
from gate.checks.integrity.record.sides import Files, Outcome, Sides
from gate.checks.integrity.successors import Successors, is_inverted
from gate.checks.tests.compare import stem_of
from gate.checks.tests.formats.names import TestId
from gate.checks.tests.formats.results import WHOLE_SUITE, Failure, Results
from gate.checks.tests.gather.places import base_locator
from gate.checks.tests.pairing import Definition

Entry = dict[str, Any]


class Trial:
    """`red` are tests that fail at the head too, which need no further run."""

    def __init__(self, sides: Sides, files: Files, red: Collection[TestId]) -> None:
        self.sides, self.sources, self.files, self.red = sides, sides.sources, files, red
        self.edits, self.checkout = self.sources.edits, self.sources.checkout
        self.names = ChangedNames(self.checkout, self.edits.source)

    def body(self) -> Entry:
        first = self.sides.run("base", "head", self.files)
        results = first.results
        ran = [*results.passed, *results.skipped, *(failure.id for failure in results.failed)]
        pairs = {self.sources.pair_before(test, results) for test in ran}
        body = {
            "tests": len(ran),
            "verified": sorted(key_of(pair.old) for pair in pairs if pair and pair.old),
            "skipped": list(results.skipped),
        }
        failures = [failure for failure in results.failures if failure.id not in self.red]
        return body | (self._explain(first, failures) if failures or first.unbuilt else {})

    def _explain(self, first: Outcome, failures: Sequence[Failure]) -> Entry:
        files = self._files_of([failure.id for failure in failures], first.results, {file for file, _ in first.unbuilt})
        base = self.sides.run("base", "base", files).results
        passed, failed = set(base.passed), {failure.id for failure in base.failures}
        suspects = [
            failure
            for failure in failures
            if failure.id in passed or (failure.crash and passed and failure.id not in failed)
        ]
        broken = [*self._failing_again(suspects, files), *self._unbuilt(first, base)]
        unsettled = [failure for failure in failures if failure.id in failed or not passed]
        body: Entry = {"unsettled": self._fail_as_they_are_now(unsettled, first.results)}
        if not broken:
            return body
        entries = self._entries(broken, base)
        # A block must not rest on chance, so what would be one has to fail a third time.
        doubted = [
            failure
            for failure, entry in zip(broken, entries, strict=True)
            if failure in suspects and not (entry["successors"] or entry["removed_name"])
        ]
        flaky = set(doubted) - set(self._failing_again(doubted, files))
        steady = [entry for failure, entry in zip(broken, entries, strict=True) if failure not in flaky]
        return body | {"broken": steady}

    def _files_of(self, tests: Sequence[TestId], results: Results, also: Collection[str] = ()) -> Files:
        files = {self.sources.file_before(test, results) for test in tests}.union(also)
        return self.files if None in files else sorted(filter(None, files))

    def _failing_again(self, suspects: Sequence[Failure], files: Files) -> list[Failure]:
        """A test that passes beside its own file's tests may still fail in the company in which it first did."""
        failing: set[TestId] = set()
        for company in (files, self.files) if files != self.files else (files,):
            if any(failure.id not in failing for failure in suspects):
                failing.update(failure.id for failure in self.sides.run("base", "head", company).results.failures)
        return [failure for failure in suspects if failure.id in failing]

    def _unbuilt(self, first: Outcome, base: Results) -> Iterator[Failure]:
        for test in base.passed if first.unbuilt else ():
            pair = self.sources.pair_before(test, base)
            if pair and pair.old and (error := first.unbuilt.get((pair.old.file, pair.old.block.name))):
                yield Failure(*test, message=error.lstrip(":0123456789 E"))

    def _fail_as_they_are_now(self, failures: Sequence[Failure], results: Results) -> list[list[str]]:
        """Of tests that fail on both commits there, those whose head version does too, for want of something."""
        pairs = [self.sources.pair_before(failure.id, results) for failure in failures]
        files = {
            pair.new.file if pair and pair.new else self._file_now(failure, results)
            for failure, pair in zip(failures, pairs, strict=True)
            if not pair or pair.new
        }
        if not files:
            return []
        now = self.sides.run("head", "head", None if None in files else sorted(filter(None, files))).results
        doubt = self.sides.doubt_about_failures("base", "base")
        # The base's failure means nothing either, if it had the head's dependencies or services.
        return [[*failure.id, doubt or failure.message] for failure in (*now.failures, *(failures if doubt else ()))]

    def _file_now(self, failure: Failure, results: Results) -> str | None:
        file = self.sources.file_before(failure.id, results)
        return next((edit.path for edit in self.edits.files if edit.old_path == file), file)

    def _entries(self, broken: Sequence[Failure], base: Results) -> list[Entry]:
        pairs = [self.sources.pair_before(failure.id, base) for failure in broken]
        search = Successors(self.edits.pairs)
        successors = [search.of(pair) if pair else [] for pair in pairs]
        files = {test.file for tests in successors for test in tests}.union(
            self._file_now(failure, base) or "" for failure, pair in zip(broken, pairs, strict=True) if not pair
        )
        present = [file for file in sorted(files) if file in self.checkout.files]
        ported = self.sides.run("head", "base", None if "" in files else present) if present or "" in files else None
        places, entries = base_locator(self.checkout, self.sources.config), []
        for failure, pair, candidates in zip(broken, pairs, successors, strict=True):
            place = places.place(failure.id, base, self.sources.folders, failure)
            old_files = {place.file, *(edit.old_path for edit in self.edits.files)}
            texts = (self.checkout.base_source(file).text for file in old_files if file)
            is_whole_file = failure.crash or failure.name == WHOLE_SUITE
            said = f"{failure.message}\n{failure.detail}" if is_whole_file else failure.message
            deleted = pair.old.block.text if pair and pair.old and not pair.new else ""
            entries.append(
                {
                    "test": failure.id,
                    "subject": place.subject,
                    "file": place.file,
                    "line": place.line,
                    "message": failure.message,
                    "detail": failure.detail,
                    "definition": pair and pair.old and key_of(pair.old),
                    "removed_name": self.names.behind(said, "\n".join(texts), deleted),
                    "successors": list(self._red_successors(failure, candidates if pair else None, ported, base))
                    if ported and (pair or not self._is_inverted(place.file, self._file_now(failure, base)))
                    else [],
                }
            )
        return entries

    def _is_inverted(self, old: str | None, new: str | None) -> bool:
        checkout = self.checkout
        return bool(old and new) and is_inverted(checkout.base_source(old or "").text, checkout.source(new or "").text)

    def _red_successors(
        self, failure: Failure, candidates: Sequence[Definition] | None, ported: Outcome, base: Results
    ) -> Iterator[Entry]:
        """Without a definition to go by, the successors are the test's own cases, and new tests beside it."""
        results, known = ported.results, set(base.passed)
        crashes = (red.id for red in results.failures if red.crash)
        crashed = {self.sources.head.place(test, results, self.sources.folders).file for test in crashes}
        for test in candidates or ():
            if (test.file, test.block.name) in ported.unbuilt or not crashed.isdisjoint([test.file, None]):
                yield {"test": None, "definition": key_of(test)}
        for red in results.failures:
            pair = self.sources.pair_now(red.id, results)
            if candidates is not None:
                if pair and pair.new and pair.new in candidates:
                    yield {"test": red.id, "definition": key_of(pair.new)}
            elif red.crash or failure.crash:
                yield {"test": None, "definition": None}
            elif stem_of(red.id) == stem_of(failure.id) or (
                red.group == failure.group and red.id not in known and not pair
            ):
                yield {"test": red.id, "definition": None}


def key_of(test: Definition) -> list[Any]:
    return [test.file, test.block.span.line]
