"""What the coverage check is given, and what each of its rules adds to the result."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from gate.checks.coverage.formats.lines import FileLines
from gate.checks.coverage.tiers import THRESHOLDS
from gate.core.model import NOTHING, Finding, GateError, Severity, Table
lazy from gate.checks.coverage.formats.exclusions import Exclusion

type NewExclusion = tuple[str, Exclusion]  # a coverage tool's config file, and an entry that the change adds to it


class CoveragePolicy(NamedTuple):
    """A source is `option`, `config`, `audit`, `classification` or `default`."""

    tier: str | None = None
    tier_source: str | None = None
    patch: Fraction | None = None
    app_type: str | None = None
    app_type_source: str | None = None
    levels: Sequence[str] | None = None  # those that count; None leaves that to what was measured
    audit_objections: Sequence[tuple[str, str]] = ()  # the audit's file, and why it was set aside

    @property
    def threshold(self) -> int | None:
        return THRESHOLDS.get(self.tier or "")


class Measure(NamedTuple):
    """The coverage of one level. Vibe Test's state gives the percentage alone."""

    percent: Fraction
    files: Mapping[str, FileLines] = NOTHING
    lines: int = 0
    covered: int = 0


class Denominator(NamedTuple):
    """How many of one language's source files, and of their lines, the reports measure."""

    language: str
    measured: int
    sources: int
    missing: Sequence[str] = ()
    lines: int = 0
    missing_lines: int = 0  # an upper bound, unless it could decide the verdict


class ChangedFile(NamedTuple):
    """The changed lines of one file that can run."""

    path: str
    covered: Sequence[int]
    missed: Sequence[int]
    edited: frozenset[int] = frozenset()  # every changed line, whether it can run or not
    omitted: bool = False  # no report measures the file
    claims_generated: bool = False
    suppressions: Sequence[int] = ()  # where the change adds a mark such as `pragma: no cover`
    unlisted_functions: Sequence[str] = ()  # new ones, of which the report has no line


class Patch(NamedTuple):
    files: Sequence[ChangedFile] = ()
    unmeasured: Sequence[str] = ()  # changed source in a language or package that no report measures
    left_out: Sequence[str] = ()  # changed source that is generated, vendored, tooling or excluded
    newly_marked: Sequence[str] = ()  # new files among those, with nothing but their header to show it
    moved_out: Sequence[str] = ()  # those among them that counted under their old names


class PathProblems(NamedTuple):
    """The paths in one report that mean several files of the repository, or none."""

    report: str
    ambiguous: Mapping[str, Sequence[str]]
    unmatched: Sequence[str]


class StateDenominator(NamedTuple):
    """What Vibe Test's state says about the files that it measured."""

    file: str
    is_cherry_picked: bool
    is_unknown: bool


class CoverageFacts(NamedTuple):
    policy: CoveragePolicy = CoveragePolicy()
    enforced: bool = True
    source: str = ""  # where the coverage came from, in words
    levels: Mapping[str, Measure] = NOTHING  # the empty name holds reports with no level
    total: Measure | None = None
    denominators: Sequence[Denominator] = ()
    patch: Patch | None = None
    exclusions: Sequence[NewExclusion] = ()
    base_percent: float | None = None
    errors: Sequence[GateError] = ()
    config_path: str | None = None
    dropped_suites: Sequence[str] = ()  # had a coverage report at the base, and have none now
    relevelled_suites: Sequence[str] = ()
    path_problems: Sequence[PathProblems] = ()
    state: StateDenominator | None = None
    skip_reason: str | None = None


def measure(files: Mapping[str, FileLines]) -> Measure:
    lines, covered = sum(lines.total for lines in files.values()), sum(lines.covered for lines in files.values())
    return Measure(Fraction(100 * covered, lines or 1), files, lines, covered)


class Part(NamedTuple):
    headline: str = ""
    reason: str = ""  # why it blocks
    findings: Sequence[Finding] = ()
    metrics: Mapping[str, Any] = NOTHING
    extra: Mapping[str, Any] = NOTHING
    tables: Sequence[Table] = ()


def finding(code: str, severity: Severity, subject: str, message: str, fix: str, **more: Any) -> Finding:
    return Finding("coverage", code, severity, subject, message, fix, **more)
