"""Joins the tests in a report to their definitions, on either side of the change."""

from gate.checks.tests.formats.names import TestId
from gate.checks.tests.formats.results import Results
from gate.checks.tests.gather.places import base_locator, locator
from gate.checks.tests.gather.side import gather_edits
from gate.checks.tests.pairing import Pair
from gate.config.policy import Policy
from gate.repo.checkout import Checkout


class Sources:
    def __init__(self, checkout: Checkout, policy: Policy, label: str) -> None:
        self.checkout, self.config, self.label = checkout, policy.config, label
        self.suite = next((suite for suite in policy.config.suites if suite.name == label), None)
        self.edits = gather_edits(checkout, policy)
        self.head = locator(checkout, policy.config)
        self.folders = self.head.folders(label)

    def file_before(self, test: TestId, results: Results) -> str | None:
        """The file of one of the base's tests, whose id may already have been renamed with its file."""
        if file := base_locator(self.checkout, self.config).place(test, results, self.folders).file:
            return file
        file = self.head.place(test, results, self.folders).file
        return self.checkout.change.renamed_from.get(file or "", file)

    def pair_before(self, test: TestId, results: Results) -> Pair | None:
        """None unless the change edits the file that defined this test."""
        if not self.edits.pairs:
            return None
        file = self.file_before(test, results)
        is_there = bool(file and base_locator(self.checkout, self.config).line_of(test[1], file))
        return self.edits.pair_of.get(self.edits.old.find(test, file, is_there))

    def pair_now(self, test: TestId, results: Results) -> Pair | None:
        if not self.edits.pairs:
            return None
        place = self.head.place(test, results, self.folders)
        return self.edits.pair_of.get(self.edits.new.find(test, place.file, place.line is not None))
