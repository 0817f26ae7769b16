"""Names tests for a narrow run, as the head has them or as the base had them."""

from collections.abc import Iterable
from pathlib import Path

from gate.checks.tests.formats.names import TestId
from gate.checks.tests.formats.results import WHOLE_SUITE, Results
from gate.checks.tests.gather.places import Locator
from gate.checks.tests.gather.sources import Sources
from gate.runner.adapters.adapter import Target


def targets_for(tests: Iterable[TestId], results: Results, places: Locator, label: str) -> list[Target] | None:
    """None if a failure belongs to no file, so that only the whole suite can show it."""
    targets, folders = [], places.folders(label)
    for test in dict.fromkeys(tests):
        file = places.place(test, results, folders).file
        is_whole_file = test[1] == WHOLE_SUITE or (not test[0] and file is not None and file.endswith(".py"))
        if is_whole_file and not file:
            return None
        targets.append(Target(Path(file or "")) if is_whole_file else Target(Path(file or ""), *test))
    return targets


def base_targets(tests: Iterable[TestId], results: Results, sources: Sources) -> list[Target] | None:
    """The same tests where the base had them, without those that the source shows to be new."""
    targets, change = [], sources.head.checkout.change
    for test in tests:
        if (found := targets_for([test], results, sources.head, sources.label)) is None:
            return None
        file, pair = found[0].file.as_posix(), sources.pair_now(test, results)
        old_file = change.renamed_from.get(file, file)
        if pair and pair.old and pair.new and (pair.old.file != file or pair.is_edited or pair.is_renamed):
            targets.append(Target(Path(old_file if pair.new.file != file else pair.old.file), "", pair.old.block.name))
        elif not (pair and pair.old is None) and change.status.get(file) not in ("A", "?"):
            targets.append(found[0] if old_file == file else Target(Path(old_file)))
    return list(dict.fromkeys(targets))


def files_of(targets: Iterable[Target]) -> list[Target]:
    return [Target(file) for file in dict.fromkeys(target.file for target in targets)]
