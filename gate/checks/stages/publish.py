"""`--write-back`: the report's `gate3_verdict`, and no other byte."""

from gate.checks.stages.facts import WriteBack
from gate.checks.stages.formats.front import with_verdict
from gate.checks.stages.gather.records import KIND
from gate.core.files import read_bytes, write_atomic
from gate.core.model import CheckResult, Report
from gate.repo.state import save_state, snapshot
from gate.session import Session


def publish(report: Report, result: CheckResult, session: Session) -> None:
    if not (session.options.write_back and result.payload) or any(note.fault for note in report.notes):
        return
    wanted: WriteBack = result.payload
    path = (session.root / wanted.report).resolve()
    old = read_bytes(path, wanted.report)
    if (new := with_verdict(old, wanted.verdict)) != old:
        before = snapshot(session)
        write_atomic(path, new)
        # Recorded as Gate's own edit, it leaves test results and sign-offs fresh.
        save_state(session, KIND, f"write-back {wanted.report}", None, before, {"gate3_verdict": wanted.verdict})
