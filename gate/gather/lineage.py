"""History that the evidence gates need and a shallow clone may lack."""

from collections.abc import Callable

from gate.model import GateError
from gate.session import Session
from gate.sources.history import DEPTHS, FULL_HISTORY


def deepen_until(session: Session, is_known: Callable[[], bool], what: str) -> None:
    """Fetch more of HEAD's history until `is_known`, or until there is no more."""
    history, head = session.history, session.commits.head or "HEAD"
    for depth in (0, *DEPTHS):
        if depth and not (history.may_fetch and history.git.fetch(head, depth=depth)):
            break
        if is_known() or not history.is_cut(head):
            return
    raise GateError("shallow-history", f"the clone is too shallow to show {what}", FULL_HISTORY)
