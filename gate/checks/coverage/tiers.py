"""Levels, tiers and app types, with Vibe Test's names and figures."""

from collections.abc import Collection
from fractions import Fraction

WEIGHTS = {
    "smoke": Fraction(1),
    "behavioral": Fraction(1),
    "edge": Fraction(4, 5),
    "integration": Fraction(4, 5),
    "performance": Fraction(1, 2),
}
OVERALL = "overall"  # the one level of a score that has only a proxy
CHEAPEST_FIRST = (OVERALL, "smoke", "behavioral", "edge", "performance", "integration")
THRESHOLDS = {"prototype": 30, "internal": 55, "public-facing": 70, "customer-facing-saas": 80, "regulated": 90}
DEFAULT_TIER = "public-facing"
DEFAULT_LEVELS = ("smoke", "behavioral", "edge")
UNSUPPORTED = "unsupported-stack"
# The required and the recommended levels of each.
APP_TYPES = {
    "static": ("smoke",),
    "spa": DEFAULT_LEVELS,
    "spa-api": tuple(WEIGHTS),
    "full-stack-db": tuple(WEIGHTS),
    "api-service": tuple(WEIGHTS),
    "multi-tenant-saas": tuple(WEIGHTS),
    "claude-code-plugin": (*DEFAULT_LEVELS, "integration"),
    "cli-tool": (*DEFAULT_LEVELS, "integration"),
    "library": DEFAULT_LEVELS,
}
MODIFIERS = {"regulated": "integration", "customer-facing": "edge"}  # the level that each adds


def levels_of(app_type: str, modifiers: Collection[str] = ()) -> tuple[str, ...]:
    added = {MODIFIERS.get(modifier) for modifier in modifiers}
    return tuple(level for level in WEIGHTS if level in APP_TYPES[app_type] or level in added)
