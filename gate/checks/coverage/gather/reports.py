"""The head's coverage reports, from options, the config, suites or discovery, with their paths mapped."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gate.checks.coverage.formats import read_coverage, read_if_coverage
from gate.checks.coverage.formats.lines import Coverage, FileLines, added
from gate.checks.coverage.gather.policy import level_of, spelled
from gate.checks.coverage.gather.scope import gather_scope
from gate.checks.coverage.mapping import Setting, map_paths
from gate.checks.coverage.tiers import WEIGHTS
from gate.config import Suite
from gate.core import paths
from gate.core.files import read_bytes
from gate.core.model import GateError
from gate.core.options import split_label
from gate.core.text import decode
from gate.core.words import some
from gate.session import Session, once

PATH_CURE = (
    "Write the report inside the package that it measures, or map its paths with `coverage.paths` in gate.yml. "
    "With coverage.py and several source folders, write LCOV or JSON, which name files in full."
)
_ABSENCE = ("no-match", "missing-state", "stale-state")
_BAZEL = ("MODULE.bazel", "WORKSPACE", "WORKSPACE.bazel")


class _Source(NamedTuple):
    path: Path
    level: str
    folder: str  # where in the repository it was written
    recorded: bool = False
    discovered: bool = False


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


def _patterns(session: Session) -> Sequence[str]:
    return session.options.coverage or session.config.section("coverage").get("reports", ())


def is_named(session: Session) -> bool:
    return bool(_patterns(session)) or any(suite.coverage for suite in session.config.suites)


def prefetch_reports(session: Session) -> None:
    for source in _sources(session)[0]:
        session.reader.queue(read_if_coverage if source.discovered else read_coverage, [source.path])


@once
def _sources(session: Session) -> tuple[list[_Source], list[GateError]]:
    if not is_named(session):
        from gate.checks.discovery import discover_reports

        found = discover_reports(session).coverage
        return [_Source(path, "", _folder_of(session, path), discovered=True) for path in found], []
    sources, errors, replaced = [], [], set()
    for label, glob in map(split_label, _patterns(session)):
        level = label and spelled("level", label, tuple(WEIGHTS))
        replaced |= {level} if session.options.coverage else set()
        try:
            found = session.require(glob, "coverage report")
            sources += [_Source(path, level, _folder_of(session, path)) for path in found]
        except GateError as error:
            errors.append(error)
    # The option stands in for the suites of its level; with no level, for all of them.
    suites = [suite for suite in session.config.suites if suite.coverage and level_of(session, suite) not in replaced]
    try:
        sources += _suite_sources(session, suites) if suites and "" not in replaced else []
    except GateError as error:
        errors.append(error)
    return list(dict.fromkeys(sources)), errors


def _suite_sources(session: Session, suites: Sequence[Suite]) -> list[_Source]:
    from gate.checks.tests.gather.recorded import suite_coverage

    sources = []
    for one in (one for one in suite_coverage(session) if one.suite in suites):
        home = _inside(session, session.path(one.suite.working_dir))
        folder = one.folder if not home or f"{one.folder}/".startswith(f"{home}/") else home
        sources.append(_Source(one.path, level_of(session, one.suite), folder, one.recorded))
    return sources


def _folder_of(session: Session, report: Path) -> str:
    return _inside(session, report.parent) or _inside(session, session.cwd)


def _inside(session: Session, folder: Path) -> str:
    return "" if folder == session.root else session.repo_path(folder) or ""


@once
def gather_reports(session: Session) -> Reports:
    sources, missing = _sources(session)
    mapped, errors = [], list(missing)
    for source in sources:
        try:
            if coverage := session.reader.parse(read_if_coverage if source.discovered else read_coverage, source.path):
                if not source.recorded:
                    session.vouch_for(source.path)
                mapped.append(_mapped(session, source, coverage))
        except GateError as error:
            errors.append(error)
    return Reports(mapped, errors)


def _mapped(session: Session, source: _Source, coverage: Coverage) -> Mapped:
    name = session.name_of(source.path)
    if not coverage.files:
        fix = "Check that the tests ran, and that the coverage tool was pointed at the source folders."
        raise GateError("empty-coverage", "the report lists no file", fix, name)
    prefixes = _go_modules(session) if coverage.format == "go-coverprofile" else {}
    prefixes |= session.config.section("coverage").get("paths", {})
    packages = {folder for _, folder in gather_scope(session).packages}
    setting = Setting(session.files, [session.root.as_posix()], prefixes, packages)
    files: list[tuple[str, FileLines]] = []
    ambiguous, unmatched = [], []
    for reported, candidates in map_paths(coverage.files, coverage.roots, source.folder, setting).items():
        lines = coverage.files[reported]
        records = coverage.repeats.get(reported) or [lines]
        own = records if coverage.lists_files_once else [lines]
        if len(candidates) == len(own):
            files += zip(sorted(candidates, key=_natural) if own[1:] else candidates, own, strict=True)
        elif candidates and lines.total:
            ambiguous.append(Ambiguous(reported, candidates, added(records)))
        elif lines.total:
            unmatched.append(reported)
    if ambiguous and not files:
        raise GateError("ambiguous-coverage-path", ambiguity(ambiguous[0]), PATH_CURE, name)
    if not files:
        cause = f"none of its paths, such as `{next(iter(coverage.files))}`, is a file of this repository"
        raise GateError("unmatched-coverage", cause, f"Check that it is this project's report. {PATH_CURE}", name)
    if coverage.format == "lcov":
        files = [(path, lines) for path, lines in files if lines.total or _may_have_no_lines(session, path)]
    return Mapped(name, source.level, files, ambiguous, unmatched)


def _natural(path: str) -> list[int | str]:
    """The order of coverage.py, in which `app2` comes before `app10`."""
    return [int(part) if at % 2 else part for at, part in enumerate(re.split(r"(\d+)", path))]


def _may_have_no_lines(session: Session, path: str) -> bool:
    """A module of exports has no statement. But Bazel lists a file that no test loads without any of its lines."""
    return paths.language(path) == "javascript" and session.files.paths.isdisjoint(_BAZEL)


def ambiguity(path: Ambiguous) -> str:
    return f"`{path.reported}` could be any of {some([f'`{name}`' for name in path.candidates])}"


def _go_modules(session: Session) -> dict[str, str]:
    """Each module's import path, with its folder."""
    modules = []
    for path in session.files.by_name.get("go.mod", ()):
        with suppress(GateError):
            text = decode(read_bytes(session.root / path, path), "replace")
            if found := re.search(r'^module[ \t]+"?([^\s"]+)', text, re.MULTILINE):
                modules.append((found[1], path.removesuffix("go.mod")))
    uses = Counter(module for module, _ in modules)
    return {module: folder for module, folder in modules if uses[module] == 1}
