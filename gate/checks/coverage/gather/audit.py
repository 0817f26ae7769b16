"""Vibe Test's audit, which may set the tier and the app type."""

from datetime import UTC, datetime, timedelta

from gate.checks.coverage.formats.vibe_test import Audit, read_audit
from gate.checks.coverage.tiers import APP_TYPES, THRESHOLDS, UNSUPPORTED
from gate.core.model import GateError
from gate.core.words import suggest
from gate.repo.checkout import Checkout
from gate.repo.reader import Reader

_AUDIT_HOURS = 24
_CLOCK_SKEW = timedelta(minutes=1)


def fresh_audit(checkout: Checkout, reader: Reader, name: str) -> tuple[Audit | None, list[str]]:
    """The base's audit if it has one, so that a change cannot lower its own tier, and the objections to it."""
    base, objections = checkout.commits.base, []
    data = checkout.history.git.file_at(base, name) if base else None
    if base and checkout.change.commits(name):
        objections.append("this change commits it, so " + ("the base's is used" if data else "it is not trusted"))
    elif data is None and (checkout.root / name).exists():
        data = reader.read(checkout.root / name)
    if data is None:
        return None, objections
    audit = read_audit(data, name)
    if objection := too_old(audit.updated, _AUDIT_HOURS):
        return None, [*objections, objection]
    require_known(audit.tier, "a tier", tuple(THRESHOLDS), name)
    require_known(audit.app_type, "an app type", (*APP_TYPES, UNSUPPORTED), name)
    # Vibe Test says `unsupported-stack` of every language but JavaScript.
    return audit._replace(app_type=None) if audit.app_type == UNSUPPORTED else audit, objections


def require_known(value: str | None, what: str, choices: tuple[str, ...], name: str) -> None:
    if value is not None and value not in choices:
        raise GateError("unreadable-state", f"`{value}` is not {what}", suggest(value, choices), name)


def too_old(time: datetime, hours: int) -> str | None:
    age = datetime.now(UTC) - time
    if age < -_CLOCK_SKEW:
        return "it is dated in the future"
    return f"it is more than {hours} h old" if age > timedelta(hours=hours) else None
