"""Work that several checks need is done once."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from gate.core.model import GateError


def cached[**Facts, Result](gather: Callable[Facts, Result]) -> Callable[Facts, Result]:
    """Remember the result, or the GateError, for these very arguments. Facts never change, so nothing expires."""
    outcomes: dict[tuple[int | str, ...], tuple[object, Any]] = {}

    @wraps(gather)
    def lookup(*facts: Facts.args, **named: Facts.kwargs) -> Result:
        key = tuple(fact if isinstance(fact, str) else id(fact) for fact in (*facts, *named.values()))
        if key not in outcomes:
            # The arguments are kept too, or another object could take their id.
            try:
                outcomes[key] = (facts, named), gather(*facts, **named)
            except GateError as error:
                outcomes[key] = (facts, named), error
        outcome: Result | GateError = outcomes[key][1]
        if isinstance(outcome, GateError):
            raise outcome
        return outcome

    return lookup
