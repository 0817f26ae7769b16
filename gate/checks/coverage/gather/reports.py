"""The head's coverage reports, from options, the config, suites or discovery, with their paths mapped."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from gate.checks.coverage.formats import read_coverage, read_if_coverage
from gate.checks.coverage.formats.lines import Coverage, FileLines, added
from gate.checks.coverage.gather.policy import choose_loosely, level_of
from gate.checks.coverage.gather.scope import source_tree
from gate.checks.coverage.mapping import PATH_FIX, Repository, ambiguity_error, map_paths
from gate.checks.coverage.tiers import WEIGHTS
from gate.checks.inputs import Inputs
from gate.config import Config, Suite
from gate.core import paths
from gate.core.cache import cached
from gate.core.grouping import grouped
from gate.core.model import GateError, collecting
from gate.core.options import Options, split_label
from gate.repo.checkout import Checkout
from gate.repo.freshness import require_fresh_report
from gate.repo.reader import Parser
lazy from gate.checks.discovery import discover_reports
lazy from gate.checks.tests.gather.recorded import suite_coverage
lazy from gate.repo.go_modules import go_modules

_ABSENCE = ("no-match", "missing-state", "stale-state")
_BAZEL = ("MODULE.bazel", "WORKSPACE", "WORKSPACE.bazel")


class _Source(NamedTuple):
    path: Path
    level: str
    folder: str  # where in the repository it was written
    recorded: bool = False
    parser: Parser[Coverage | None] = read_coverage


class Ambiguous(NamedTuple):
    reported: str
    candidates: Sequence[str]
    lines: FileLines


class Mapped(NamedTuple):
    name: str
    level: str
    files: Sequence[tuple[str, FileLines]]
    ambiguous: Sequence[Ambiguous]
    unmatched: Sequence[str]


class Reports(NamedTuple):
    mapped: Sequence[Mapped]
    errors: Sequence[GateError]

    @property
    def is_absent(self) -> bool:
        """Some report was not written, and nothing else is wrong."""
        return all(error.code in _ABSENCE for error in self.errors) and bool(self.errors or not self.mapped)


def _patterns(options: Options, config: Config) -> Sequence[str]:
    return options.coverage or config.section("coverage").get("reports", ())


def is_named(options: Options, config: Config) -> bool:
    return bool(_patterns(options, config)) or any(suite.coverage for suite in config.suites)


def prefetch(inputs: Inputs) -> None:
    for source in _sources(inputs)[0]:
        inputs.reader.queue(source.parser, [source.path])


@cached
def _sources(inputs: Inputs) -> tuple[list[_Source], list[GateError]]:
    if not is_named(inputs.options, inputs.config):
        found = discover_reports(inputs.checkout).coverage
        return [_Source(path, "", _folder_of(inputs.checkout, path), parser=read_if_coverage) for path in found], []
    sources, errors, replaced = [], list[GateError](), set()
    for label, glob in map(split_label, _patterns(inputs.options, inputs.config)):
        level = label and choose_loosely("level", label, tuple(WEIGHTS))
        replaced |= {level} if inputs.options.coverage else set()
        with collecting(errors):
            found = inputs.checkout.require(glob, "coverage report")
            sources += [_Source(path, level, _folder_of(inputs.checkout, path)) for path in found]
    # The option stands in for the suites of its level; with no level, for all of them.
    reporting = (suite for suite in inputs.config.suites if suite.coverage)
    suites = [suite for suite in reporting if level_of(inputs.policy, suite) not in replaced]
    with collecting(errors):
        sources += _suite_sources(inputs, suites) if suites and "" not in replaced else []
    return list(dict.fromkeys(sources)), errors


def _suite_sources(inputs: Inputs, suites: Sequence[Suite]) -> list[_Source]:
    sources = []
    for report in (report for report in suite_coverage(inputs) if report.suite in suites):
        home = _inside(inputs.checkout, inputs.checkout.path(report.suite.working_dir))
        folder = report.folder if not home or f"{report.folder}/".startswith(f"{home}/") else home
        sources.append(_Source(report.path, level_of(inputs.policy, report.suite), folder, report.recorded))
    return sources


def _folder_of(checkout: Checkout, report: Path) -> str:
    return _inside(checkout, report.parent) or _inside(checkout, checkout.cwd)


def _inside(checkout: Checkout, folder: Path) -> str:
    return "" if folder == checkout.root else checkout.repo_path(folder) or ""


@cached
def gather_reports(inputs: Inputs) -> Reports:
    sources, missing = _sources(inputs)
    mapped, errors = [], list(missing)
    for source in sources:
        with collecting(errors):
            if coverage := inputs.reader.parse(source.parser, source.path):
                if not source.recorded:
                    require_fresh_report(inputs.checkout, source.path)
                mapped.append(_mapped(inputs.checkout, inputs.config, source, coverage))
    return Reports(mapped, errors)


def _mapped(checkout: Checkout, config: Config, source: _Source, coverage: Coverage) -> Mapped:
    name = checkout.name_of(source.path)
    if not coverage.files:
        fix = "Check that the tests ran, and that the coverage tool was pointed at the source folders."
        raise GateError("empty-coverage", "the report lists no file", fix, name)
    prefixes = _go_prefixes(checkout) if coverage.format == "go-coverprofile" else {}
    prefixes |= config.section("coverage").get("paths", {})
    packages = {folder for _, folder in source_tree(checkout, config).packages}
    repository = Repository(checkout.files, [checkout.root.as_posix()], prefixes, packages, checkout.layout)
    files: list[tuple[str, FileLines]] = []
    ambiguous, unmatched = [], []
    for reported, candidates in map_paths(coverage.files, coverage.roots, source.folder, repository).items():
        lines = coverage.files[reported]
        if coverage.format == "jacoco":
            candidates = _by_package(checkout, reported, candidates, source.folder)
        records = coverage.repeats.get(reported) or [lines]
        own = records if coverage.lists_files_once else [lines]
        if len(candidates) == len(own):
            files += zip(sorted(candidates, key=_natural) if own[1:] else candidates, own, strict=True)
        elif candidates and lines.total:
            ambiguous.append(Ambiguous(reported, candidates, added(records)))
        elif lines.total:
            unmatched.append(reported)
    if ambiguous and not files:
        raise ambiguity_error(name, ambiguous[0].reported, ambiguous[0].candidates)
    if not files:
        cause = f"none of its paths, such as `{next(iter(coverage.files))}`, is a file of this repository"
        raise GateError("unmatched-coverage", cause, f"Check that it is this project's report. {PATH_FIX}", name)
    if coverage.format == "lcov":
        files = [(path, lines) for path, lines in files if lines.total or _may_have_no_lines(checkout, path)]
    return Mapped(name, source.level, files, ambiguous, unmatched)


def _by_package(checkout: Checkout, reported: str, candidates: list[str], near: str) -> list[str]:
    """JaCoCo names a file by its package, which in Kotlin or Scala need not be its folder."""
    folder, _, name = reported.rpartition("/")
    namesakes = checkout.files.by_name.get(name, [])
    if candidates == namesakes or (candidates and name.endswith(".java")):
        return candidates
    declaring = [path for path in namesakes if checkout.source(path).package() == folder.replace("/", ".")]
    if confirmed := [path for path in candidates if path in declaring]:
        return confirmed
    sources = [path for path in declaring if not checkout.layout.is_test(path)] or declaring
    in_module = [path for path in sources if f"{near}/".startswith(path.partition("/src/")[0] + "/")]
    return in_module or sources or candidates


def _natural(path: str) -> list[int | str]:
    """The order of coverage.py, in which `app2` comes before `app10`."""
    return [int(part) if at % 2 else part for at, part in enumerate(re.split(r"(\d+)", path))]


def _may_have_no_lines(checkout: Checkout, path: str) -> bool:
    """A module of exports has no statement. But Bazel lists a file that no test loads without any of its lines."""
    return paths.language(path) == "javascript" and checkout.files.paths.isdisjoint(_BAZEL)


def _go_prefixes(checkout: Checkout) -> dict[str, str]:
    """Each import path that only one module has, with its folder."""
    homes = grouped((module, folder) for folder, module in go_modules(checkout).items())
    return {module: folders[0] for module, folders in homes.items() if len(folders) == 1}
