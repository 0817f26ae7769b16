"""Vibe Test's state as evidence, for as long as it is fresh."""

from datetime import UTC, datetime, timedelta
from fractions import Fraction

from gate.checks.coverage.facts import CoverageFacts, Denominator, Measure
from gate.checks.coverage.formats.vibe_test import Audit, Measurement, cherry_picked_at, read_audit, read_measurement
from gate.checks.coverage.gather.policy import STATE_FOLDER, audit_name
from gate.checks.coverage.gather.scope import gather_scope, holds_code
from gate.checks.coverage.judge.part import finding
from gate.checks.coverage.tiers import APP_TYPES, DEFAULT_LEVELS, THRESHOLDS, UNSUPPORTED, WEIGHTS
from gate.core import paths
from gate.core.model import GateError
from gate.core.words import suggest
from gate.repo.change import read_change
from gate.session import Session

_AUDIT_HOURS = 24
_COVERAGE_HOURS = 1
_CLOCK_SKEW = timedelta(minutes=1)
_MEASURE_AGAIN = "Measure again after committing, or give Gate a report with `--coverage FILE`."


def fresh_audit(session: Session) -> Audit | None:
    """The base's audit if it has one, so that a change cannot lower its own tier."""
    name, base = audit_name(session), session.commits.base
    data = session.history.git.file_at(base, name) if base else None
    if base and session.change.commits(name):
        _ignored(session, "this change commits it, so " + ("the base's is used" if data else "it is not trusted"))
    elif data is None and (session.root / name).exists():
        data = session.reader.read(session.root / name)
    if data is None:
        return None
    audit = read_audit(data, name)
    if objection := _too_old(audit.updated, _AUDIT_HOURS):
        _ignored(session, objection)
        return None
    _require_known(audit.tier, "a tier", tuple(THRESHOLDS), name)
    _require_known(audit.app_type, "an app type", (*APP_TYPES, UNSUPPORTED), name)
    # Vibe Test says `unsupported-stack` of every language but JavaScript.
    return audit._replace(app_type=None) if audit.app_type == UNSUPPORTED else audit


def _ignored(session: Session, why: str) -> None:
    fix = "Run Vibe Test's audit again, or set `coverage.tier` and `coverage.app_type` in gate.yml."
    session.notes.append(
        finding("audit-ignored", "warning", audit_name(session), f"the audit was set aside: {why}", fix)
    )


def _require_known(value: str | None, what: str, choices: tuple[str, ...], name: str) -> None:
    if value is not None and value not in choices:
        raise GateError("unreadable-state", f"`{value}` is not {what}", suggest(value, choices), name)


def _too_old(time: datetime, hours: int) -> str | None:
    age = datetime.now(UTC) - time
    if age < -_CLOCK_SKEW:
        return "it is dated in the future"
    return f"it is more than {hours} h old" if age > timedelta(hours=hours) else None


def with_state(session: Session, facts: CoverageFacts) -> CoverageFacts:
    """The state gives the levels. Where `facts` hold a report's files and lines, those serve for all else."""
    path = session.path(f"{STATE_FOLDER}/coverage.json")
    name = session.name_of(path)
    if name in session.listing.tracked:
        fix = "Remove it from git, and measure again."
        raise GateError("untrusted-evidence", "committed state is not trusted", fix, name)
    state = read_measurement(session.reader.read(path), name)
    if objection := _too_old(state.measured, _COVERAGE_HOURS) or _of_other_code(session, state):
        raise GateError("stale-state", f"stale, and there is no coverage report: {objection}", _MEASURE_AGAIN, name)
    if facts.policy.patch is not None and not facts.levels:
        cause = "`patch` is set, but Vibe Test's state has no line data"
        raise GateError("no-line-data", cause, "Give Gate a report with `--coverage FILE`.", name)
    for level in state.levels:
        _require_known(level, "a level", tuple(WEIGHTS), name)
    levels, findings = _levels(state), list(facts.findings)
    fix = "Give Gate the report itself with `--coverage FILE`, made with `c8 --all`."
    if not state.honest or _summary_is_cherry_picked(session):
        message = "Vibe Test found that its report leaves out too many source files"
        findings.append(finding("cherry-picked-denominator", "error", name, message, fix))
    elif state.reported_files is None and not facts.levels:
        message = "nothing says how many files were measured, so Gate cannot check that they are most of them"
        findings.append(finding("denominator-unchecked", "warning", name, message, fix))
    counted = {one.language: one for one in (*_denominators(session, state, name), *facts.denominators)}
    return facts._replace(
        source=f"`{name}`" + (f", with files and lines from {facts.source}" if facts.levels else ""),
        from_state=True,
        levels=levels,
        total=facts.total or (levels.get("") if state.line_percent is None else Measure(state.line_percent)),
        denominators=list(counted.values()),
        findings=findings,
    )


def _summary_is_cherry_picked(session: Session) -> bool:
    """Vibe Test's CLI calls every state honest, and keeps what it really found in this file."""
    path = session.path("docs/vibe-test/coverage.json")
    found = path.is_file() and cherry_picked_at(session.reader.read(path), session.name_of(path))
    return bool(found and not _too_old(found, _COVERAGE_HOURS))


def _of_other_code(session: Session, state: Measurement) -> str | None:
    git, head = session.git, session.commits.head
    if not (git and head) or session.commits.absent_head:
        return "no commit is checked out that it could be of"
    if state.commit and not (len(state.commit) >= 7 and head.startswith(state.commit.lower())):
        return f"it is of commit {state.commit[:7]}, not {head[:7]}"
    committed = int(git.text("rev-list", "--no-walk", "--timestamp", head).split()[0])
    if not state.commit and state.measured.timestamp() < committed:
        return f"it names no commit, and was measured before {head[:7]} was made"
    uncommitted = read_change(git, head, None, session.listing.untracked).status
    return next((f"`{path}` has uncommitted changes" for path in sorted(uncommitted) if paths.language(path)), None)


def _levels(state: Measurement) -> dict[str, Measure]:
    figures = set(state.levels.values())
    if not figures and state.line_percent is not None:
        return {"": Measure(state.line_percent)}
    if len(figures) == 1 and len(state.levels) == len(WEIGHTS):  # its CLI copies the line percentage into each
        return {"": Measure(figures.pop())}
    # It writes 0 for a level that it did not measure. Those that it always scores keep their 0.
    measured = {level: Measure(percent) for level, percent in state.levels.items() if percent}
    return {level: Measure(Fraction(0)) for level in DEFAULT_LEVELS if level in state.levels or not measured} | measured


def _denominators(session: Session, state: Measurement, name: str) -> list[Denominator]:
    scope = gather_scope(session)
    sources = [path for path in session.files.paths if paths.language(path) and scope.is_expected(path)]
    if not sources or state.source_files == 0:
        raise GateError("empty-coverage", "there is no source file that it could measure", _MEASURE_AGAIN, name)
    if state.reported_files is None:
        return []
    here = [path for path in sources if (session.root / path).is_relative_to(session.cwd)]
    on_disk = sum(paths.language(path) == "javascript" and holds_code(session, path) for path in here)
    return [Denominator("javascript", state.reported_files, max(on_disk, state.source_files or 0))]
