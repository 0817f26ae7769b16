"""The coverage policy in force: the option, then the config, then a fresh audit, then the default."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction

from gate.checks.coverage.facts import Policy
from gate.checks.coverage.gather.scope import home_of
from gate.checks.coverage.judge.part import finding
from gate.checks.coverage.scope import manifest_kind
from gate.checks.coverage.tiers import APP_TYPES, DEFAULT_TIER, THRESHOLDS, UNSUPPORTED, levels_of
from gate.config import Suite
from gate.core.files import read_bytes
from gate.core.model import Finding, GateError
from gate.core.options import choose
from gate.session import Session

STATE_FOLDER = ".vibe-test/state"
_MAX_MANIFESTS = 20


def spelled(name: str, raw: str, choices: Sequence[str]) -> str:
    return choose(name, re.sub(r"[ _]", "-", raw.strip()), choices)


def gather_policy(session: Session) -> Policy:
    options, section = session.options, session.config.section("coverage")
    tiers = {"option": options.tier and spelled("tier", options.tier, tuple(THRESHOLDS)), "config": section.get("tier")}
    app_types = {"option": _declared_type(options.app_type), "config": section.get("app_type")}
    patch = (
        _percent(options.patch) if options.patch else _percent(str(section["patch"])) if "patch" in section else None
    )
    modifiers = list(section.get("modifiers", ()))
    has_audit = session.path(STATE_FOLDER).is_dir() or session.change.touches(audit_name(session))
    if has_audit and not (any(tiers.values()) and any(app_types.values())):
        from gate.checks.coverage.gather.vibe_test import fresh_audit

        if audit := fresh_audit(session):
            tiers["audit"], app_types["audit"] = audit.tier, audit.app_type
            modifiers += audit.modifiers
    tiers["default"] = DEFAULT_TIER if patch is None else None
    tier_source, tier = next((pair for pair in tiers.items() if pair[1]), (None, None))
    type_source, app_type = next((pair for pair in app_types.items() if pair[1]), (None, None))
    levels = section.get("levels") or (levels_of(app_type, modifiers) if app_type else None)
    if tier and not levels and (app_type := _classified(session)):
        type_source = "classification"
    return Policy(tier, tier_source, patch, app_type, type_source, levels)


def audit_name(session: Session) -> str:
    return session.name_of(session.path(f"{STATE_FOLDER}/audit.json"))


def _declared_type(raw: str) -> str:
    if raw.lower() == UNSUPPORTED:
        fix = "Name the nearest type, or leave `app-type` out: Gate scores any language."
        raise GateError("bad-option", f"the app type `{UNSUPPORTED}` has no levels, so it has no score", fix)
    return raw and spelled("app-type", raw, tuple(APP_TYPES))


def _percent(raw: str) -> Fraction:
    found = re.fullmatch(r"([0-9]{1,3}(?:\.[0-9]{1,20})?) ?%?", raw)
    if not found or Fraction(found[1]) > 100:
        raise GateError("bad-option", f"`{raw}` is not a value of `patch`", "Give a percentage from 0 to 100, as `80`.")
    return Fraction(found[1])


def _classified(session: Session) -> str | None:
    from gate.checks.coverage.classify import classify

    here = home_of(session)
    inside = (path.removeprefix(here) for path in session.files.paths if path.startswith(here))
    shallow = frozenset(path for path in inside if path.count("/") < 3 or path.endswith("plugin.json"))
    names = sorted(filter(manifest_kind, shallow))
    manifests = {}
    for name in ([name for name in names if "/" not in name] or names)[:_MAX_MANIFESTS]:
        with suppress(GateError):  # the type only advises
            manifests[name] = read_bytes(session.path(name), name)
    return classify(manifests, shallow)


def _heirs(session: Session) -> Iterator[tuple[Suite, Suite]]:
    """Each suite that had coverage at the base, with what it has become."""
    now = {suite.name: suite for suite in session.config.suites}
    for old in session.policy.base_suites:
        if old.coverage and (new := now.get(session.policy.successors.get(old.name, old.name) or "")):
            yield old, new


def level_of(session: Session, suite: Suite) -> str:
    """A level is policy, so the base's holds until a new one is merged."""
    return next((old.level for old, new in _heirs(session) if new.name == suite.name), suite.level) or ""


def drops_every_report(session: Session) -> bool:
    """Such a change is blocked by `coverage-dropped` or `suite-removed`, which unlike an error can be overridden."""
    had, has = (any(one.coverage for one in suites) for suites in (session.policy.base_suites, session.config.suites))
    return had and not has


def dropped_reports(session: Session) -> Iterator[Finding]:
    config = session.config.path
    for old, new in _heirs(session):
        if not new.coverage:
            message = f"this change drops the coverage report of the suite `{old.name}`"
            fix = "Restore it, or have a maintainer override if it is meant to go."
            yield finding("coverage-dropped", "error", old.name, message, fix, file=config)
        elif new.level != old.level:
            message = f"this change alters the level of the suite `{old.name}`; the base's was applied"
            fix = "Nothing to do: the new level applies once it is merged."
            yield finding("policy-changed", "notice", old.name, message, fix, file=config)
