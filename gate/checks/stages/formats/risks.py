"""Which paths and added lines need a person's review, from TAD's `fatal_operations`."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from gate.core.text import FormatError
from gate.core.yaml import parse_yaml


class RiskRule(NamedTuple):
    name: str
    critical: bool
    paths: Sequence[str]  # in .gitignore syntax
    patterns: Sequence[str]


DEFAULT_RULE = RiskRule(
    "safety_net",
    True,
    ("database/migrations/*", "auth/*", "payment/*", "billing/*", "**/middleware/auth*", "**/api/admin/*"),
    (
        r"\bDROP\s+(?:TABLE|INDEX|DATABASE)\b",
        r"\bDELETE\s+FROM\s.{1,200}\sWHERE\s+1\b",
        r"\bprocess\.env\.(?:SECRET|KEY|TOKEN|PASSWORD)",
        r"\bchmod\s+(?:-R\s+)?0?(?:777|666)\b",
        r"\bsudo\b|--force\b|--no-verify\b",
    ),
)


def read_risk_rules(text: str) -> list[RiskRule]:
    config = parse_yaml(text).value or {}
    fatal = config.get("fatal_operations") or {}
    net = fatal.get("safety_net") or config.get("safety_net")
    if net is None:
        return [DEFAULT_RULE, *_categories(fatal)]
    own = RiskRule("safety_net", True, _texts(net, "always_review_paths"), _texts(net, "always_review_patterns"))
    return [own, *_categories(fatal)]


def _categories(fatal: Mapping[str, Any]) -> Iterator[RiskRule]:
    """A category's `operations` are prose. It can be matched once it has `paths` or `patterns`."""
    for group in ("universal_preset", "project_custom"):
        for name, rule in (fatal.get(group) or {}).items():
            if isinstance(rule, dict):
                critical = str(rule.get("severity", "critical")).lower() not in ("high", "medium", "low")
                yield RiskRule(name, critical, _texts(rule, "paths"), _texts(rule, "patterns"))


def _texts(rule: Mapping[str, Any], key: str) -> list[str]:
    value = rule.get(key) or []
    items = value if isinstance(value, list) else [value]
    if not all(isinstance(item, str) for item in items):
        raise FormatError(f"`{key}` must be a list of quoted strings")
    return items
