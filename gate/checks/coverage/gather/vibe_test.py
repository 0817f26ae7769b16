"""Vibe Test's state, for as long as it is fresh: coverage as evidence, and an audit that may set the policy."""

from datetime import UTC, datetime, timedelta
from fractions import Fraction

from gate.checks.coverage import STATE_FOLDER
from gate.checks.coverage.facts import CoverageFacts, Denominator, Measure, StateDenominator
from gate.checks.coverage.formats.vibe_test import Audit, Measurement, cherry_picked_at, read_audit, read_measurement
from gate.checks.coverage.gather.scope import SourceTree, source_tree
from gate.checks.coverage.tiers import APP_TYPES, DEFAULT_LEVELS, DEFAULT_TIER, THRESHOLDS, UNSUPPORTED, WEIGHTS
from gate.checks.inputs import Inputs
from gate.core import paths
from gate.core.model import GateError
from gate.core.words import suggest
from gate.repo.checkout import Checkout
from gate.repo.freshness import code_among, uncommitted
from gate.repo.reader import Reader

_COVERAGE_HOURS = 1
_MEASURE_AGAIN = "Measure again after committing, or give Gate a report with `--coverage FILE`."
_AUDIT_HOURS = 24
_CLOCK_SKEW = timedelta(minutes=1)


def with_state(inputs: Inputs, facts: CoverageFacts) -> CoverageFacts:
    """The state gives the levels. Where `facts` hold a report's files and lines, those serve for all else."""
    path = inputs.checkout.path(f"{STATE_FOLDER}/coverage.json")
    name = inputs.checkout.name_of(path)
    if name in inputs.checkout.listing.tracked:
        fix = "Remove it from git, and measure again."
        raise GateError("untrusted-evidence", "committed state is not trusted", fix, name)
    state = read_measurement(inputs.reader.read(path), name)
    if objection := _too_old(state.measured, _COVERAGE_HOURS) or _why_not_of_this_code(inputs.checkout, state):
        raise GateError("stale-state", f"stale, and there is no coverage report: {objection}", _MEASURE_AGAIN, name)
    if facts.policy.patch is not None and not facts.levels:
        cause = "`patch` is set, but Vibe Test's state has no line data"
        raise GateError("no-line-data", cause, "Give Gate a report with `--coverage FILE`.", name)
    for level in state.levels:
        _require_known(level, "a level", tuple(WEIGHTS), name)
    levels = _levels(state)
    is_cherry_picked = not state.honest or _summary_is_cherry_picked(inputs.checkout, inputs.reader)
    tree = source_tree(inputs.checkout, inputs.config)
    counted = {count.language: count for count in (*_denominators(tree, state, name), *facts.denominators)}
    return facts._replace(
        source=f"`{name}`" + (f", with files and lines from {facts.source}" if facts.levels else ""),
        levels=levels,
        total=facts.total or (levels.get("") if state.line_percent is None else Measure(state.line_percent)),
        denominators=list(counted.values()),
        state=StateDenominator(name, is_cherry_picked, is_unknown=state.reported_files is None and not facts.levels),
    )


def _summary_is_cherry_picked(checkout: Checkout, reader: Reader) -> bool:
    """Vibe Test's CLI calls every state honest, and keeps what it really found in this file."""
    path = checkout.path("docs/vibe-test/coverage.json")
    found = path.is_file() and cherry_picked_at(reader.read(path), checkout.name_of(path))
    return bool(found and not _too_old(found, _COVERAGE_HOURS))


def _why_not_of_this_code(checkout: Checkout, state: Measurement) -> str | None:
    git, head = checkout.git, checkout.commits.head
    if not (git and head) or checkout.commits.absent_head:
        return "no commit is checked out that it could be of"
    if state.commit and not (len(state.commit) >= 7 and head.startswith(state.commit.lower())):
        return f"it is of commit {state.commit[:7]}, not {head[:7]}"
    if not state.commit and state.measured.timestamp() < git.commit_time(head):
        return f"it names no commit, and was measured before {head[:7]} was made"
    edited = code_among(checkout, sorted(uncommitted(checkout)))
    return f"`{edited[0]}` has uncommitted changes" if edited else None


def _levels(state: Measurement) -> dict[str, Measure]:
    figures = set(state.levels.values())
    if not figures and state.line_percent is not None:
        return {"": Measure(state.line_percent)}
    if len(figures) == 1 and len(state.levels) == len(WEIGHTS):  # its CLI copies the line percentage into each
        return {"": Measure(figures.pop())}
    # It writes 0 for a level that it did not measure. Those that it always scores keep their 0.
    measured = {level: Measure(percent) for level, percent in state.levels.items() if percent}
    return {level: Measure(Fraction(0)) for level in DEFAULT_LEVELS if level in state.levels or not measured} | measured


def _denominators(tree: SourceTree, state: Measurement, name: str) -> list[Denominator]:
    sources = [path for path in tree.checkout.files.paths if paths.language(path) and tree.is_expected(path)]
    if not sources or state.source_files == 0:
        raise GateError("empty-coverage", "there is no source file that it could measure", _MEASURE_AGAIN, name)
    if state.reported_files is None:
        return []
    here = [path for path in sources if (tree.checkout.root / path).is_relative_to(tree.checkout.cwd)]
    on_disk = sum(paths.language(path) == "javascript" and tree.statements(path) > 0 for path in here)
    return [Denominator("javascript", state.reported_files, max(on_disk, state.source_files or 0))]


def fresh_audit(checkout: Checkout, reader: Reader, name: str) -> tuple[Audit | None, list[str]]:
    """Return the audit and any reasons to ignore it. The base's wins, so a change cannot lower its own tier."""
    base, objections = checkout.commits.base, []
    data = checkout.history.git.file_at(base, name) if base else None
    is_committed = data is not None or name in checkout.listing.tracked
    if base and checkout.change.commits(name):
        objections.append("this change commits it, so " + ("the base's is used" if data else "it is not trusted"))
    elif data is None and (checkout.root / name).exists():
        data = reader.read(checkout.root / name)
    if data is None:
        return None, objections
    audit = read_audit(data, name)
    _require_known(audit.tier, "a tier", tuple(THRESHOLDS), name)
    # Gate cannot audit again. So a committed audit is policy, and age never lowers the bar.
    holds = is_committed or THRESHOLDS[audit.tier or DEFAULT_TIER] > THRESHOLDS[DEFAULT_TIER]
    if not holds and (objection := _too_old(audit.updated, _AUDIT_HOURS)):
        return None, [*objections, objection]
    _require_known(audit.app_type, "an app type", (*APP_TYPES, UNSUPPORTED), name)
    # Vibe Test says `unsupported-stack` of every language but JavaScript.
    return audit._replace(app_type=None) if audit.app_type == UNSUPPORTED else audit, objections


def _require_known(value: str | None, what: str, choices: tuple[str, ...], name: str) -> None:
    if value is not None and value not in choices:
        raise GateError("unreadable-state", f"`{value}` is not {what}", suggest(value, choices), name)


def _too_old(time: datetime, hours: int) -> str | None:
    age = datetime.now(UTC) - time
    if age < -_CLOCK_SKEW:
        return "it is dated in the future"
    return f"it is more than {hours} h old" if age > timedelta(hours=hours) else None
