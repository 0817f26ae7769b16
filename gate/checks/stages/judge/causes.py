"""Groups a task's findings by cause, so that its author sees each thing to do once, with every line that it needs."""

from collections.abc import Sequence

from gate.core.model import Finding

# Findings of these codes differ only in their subjects. A failed row or a risk has a story of its own.
_ALIKE = frozenset(
    {
        "criterion-unmet",
        "design-incomplete",
        "evidence-conditional",
        "feedback-open",
        "friction-claimed",
        "friction-unexplained",
        "missing-file",
        "review-missing",
        "row-before-work",
        "task-open",
        "unknown-status",
    }
)


def grouped(findings: Sequence[Finding]) -> list[Finding]:
    """A group is shown with its first finding's `paste`, so each gets the lines of all."""
    lines: dict[tuple[str, str], dict[str, None]] = {}
    for result in (result for result in findings if result.code in _ALIKE):
        lines.setdefault((result.code, result.fix), {}).update(dict.fromkeys(result.paste.splitlines()))
    pastes = {key: "\n".join(group) for key, group in lines.items()}
    return [
        result._replace(cause=result.code, paste=pastes[result.code, result.fix]) if result.code in _ALIKE else result
        for result in findings
    ]
