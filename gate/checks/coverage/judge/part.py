"""What one rule of the coverage check adds to the result."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from gate.core.model import NOTHING, Finding, Severity, Table


class Part(NamedTuple):
    headline: str = ""
    reason: str = ""  # why it blocks
    findings: Sequence[Finding] = ()
    metrics: Mapping[str, Any] = NOTHING
    extra: Mapping[str, Any] = NOTHING
    tables: Sequence[Table] = ()


def finding(code: str, severity: Severity, subject: str, message: str, fix: str, **more: Any) -> Finding:
    return Finding("coverage", code, severity, subject, message, fix, **more)
