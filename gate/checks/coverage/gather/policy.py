"""The coverage policy in force: the option, then the config, then a fresh audit, then the default."""

import re
from collections.abc import Sequence
from fractions import Fraction

from gate.checks.coverage import STATE_FOLDER
from gate.checks.coverage.facts import CoverageFacts, CoveragePolicy
from gate.checks.coverage.scope import manifest_kind
from gate.checks.coverage.tiers import APP_TYPES, DEFAULT_TIER, THRESHOLDS, UNSUPPORTED, levels_of
from gate.checks.inputs import Inputs
from gate.config import Suite
from gate.config.policy import Policy
from gate.core.model import GateError
from gate.core.options import choose
from gate.repo.checkout import Checkout
lazy from gate.checks.coverage.classify import classify
lazy from gate.checks.coverage.gather.vibe_test import fresh_audit

_MAX_MANIFESTS = 20


def choose_loosely(name: str, raw: str, choices: Sequence[str]) -> str:
    """Like `choose`, but a space or an underscore may stand for a hyphen."""
    return choose(name, re.sub(r"[ _]", "-", raw.strip()), choices)


def gather_policy(inputs: Inputs) -> CoveragePolicy:
    options, checkout, section = inputs.options, inputs.checkout, inputs.config.section("coverage")
    named_tier = options.tier and choose_loosely("tier", options.tier, tuple(THRESHOLDS))
    tiers = {"option": named_tier, "config": section.get("tier")}
    if options.app_type.lower() == UNSUPPORTED:
        fix = "Name the nearest type, or leave `app-type` out: Gate scores any language."
        raise GateError("bad-option", f"the app type `{UNSUPPORTED}` has no levels, so it has no score", fix)
    named_type = options.app_type and choose_loosely("app-type", options.app_type, tuple(APP_TYPES))
    app_types = {"option": named_type, "config": section.get("app_type")}
    minimum = options.patch or section.get("patch")
    patch = None if minimum is None else _percent(str(minimum))
    modifiers = list(section.get("modifiers", ()))
    audit_name, objections = checkout.name_of(checkout.path(f"{STATE_FOLDER}/audit.json")), list[str]()
    has_audit = checkout.path(STATE_FOLDER).is_dir() or checkout.change.touches(audit_name)
    if has_audit and not (any(tiers.values()) and any(app_types.values())):
        audit, objections = fresh_audit(checkout, inputs.reader, audit_name)
        if audit:
            tiers["audit"], app_types["audit"] = audit.tier, audit.app_type
            modifiers += audit.modifiers
    tiers["default"] = DEFAULT_TIER if patch is None else None
    tier_source, tier = next((pair for pair in tiers.items() if pair[1]), (None, None))
    type_source, app_type = next((pair for pair in app_types.items() if pair[1]), (None, None))
    levels = section.get("levels") or (levels_of(app_type, modifiers) if app_type else None)
    if tier and not levels and (app_type := _classified(checkout)):
        type_source = "classification"
    ignored = [(audit_name, why) for why in objections]
    return CoveragePolicy(tier, tier_source, patch, app_type, type_source, levels, ignored)


def _percent(raw: str) -> Fraction:
    found = re.fullmatch(r"([0-9]{1,3}(?:\.[0-9]{1,20})?) ?%?", raw)
    if not found or Fraction(found[1]) > 100:
        raise GateError("bad-option", f"`{raw}` is not a value of `patch`", "Give a percentage from 0 to 100, as `80`.")
    return Fraction(found[1])


def _classified(checkout: Checkout) -> str | None:
    here = checkout.prefix
    inside = (path.removeprefix(here) for path in checkout.files.paths if path.startswith(here))
    shallow = frozenset(path for path in inside if path.count("/") < 3 or path.endswith("plugin.json"))
    names = sorted(filter(manifest_kind, shallow))
    nearest = ([name for name in names if "/" not in name] or names)[:_MAX_MANIFESTS]
    return classify({name: checkout.content(here + name) for name in nearest}, shallow)


def level_of(policy: Policy, suite: Suite) -> str:
    """A level is policy, so the base's holds until a new one is merged."""
    old = policy.at_base(suite)
    return (old.level if old and old.coverage else suite.level) or ""


def drops_every_report(policy: Policy) -> bool:
    """Such a change is blocked by `coverage-dropped` or `suite-removed`, which unlike an error can be overridden."""
    had, has = (any(suite.coverage for suite in suites) for suites in (policy.base_suites, policy.config.suites))
    return had and not has


def suite_changes(policy: Policy) -> CoverageFacts:
    now = {suite.name: suite for suite in policy.config.suites}
    measured = (old for old in policy.base_suites if old.coverage)
    pairs = [(old, new) for old in measured if (new := now.get(policy.name_at_head(old.name) or ""))]
    return CoverageFacts(
        config_path=policy.config.path,
        dropped_suites=[old.name for old, new in pairs if not new.coverage],
        relevelled_suites=[old.name for old, new in pairs if new.coverage and new.level != old.level],
    )
