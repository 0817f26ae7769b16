"""Writes each feature's review-tests.html: into the output folder, and beside its documents under `--write-back`."""

import time
from collections.abc import Mapping
from typing import Any

from gate.checks.criteria.facts import Sweep
from gate.checks.criteria.formats.review_history import FILE_NAME, read_history
from gate.checks.criteria.gather.documents import MAX_HISTORY_BYTES
from gate.checks.criteria.judge import Feature
from gate.checks.criteria.judge.history import append_run
from gate.checks.criteria.review_page import render_review
from gate.core.files import locked, read_bytes, write_atomic
from gate.core.model import CheckResult, Report
from gate.session import Session


def publish(report: Report, result: CheckResult, session: Session) -> None:
    features: list[Feature] = [feature for feature in result.payload or () if feature.origin.history_path]
    names = [feature.origin.name for feature in features]
    for index, feature in enumerate(features):
        page = (
            write_back(feature, session)
            if session.options.write_back
            else _page(feature, feature.origin.history, session)
        )
        folder = feature.origin.name + (f"-{index + 1}" if names.count(feature.origin.name) > 1 else "")
        write_atomic(session.output("features") / folder / FILE_NAME, page)


def write_back(
    feature: Feature, session: Session, findings: Mapping[str, Any] | None = None, sweep_before: Sweep | None = None
) -> str:
    name = feature.origin.history_path
    path = session.root / name
    # Another gate may have added a run since this one read the file.
    with locked(path.parent):
        history = (
            read_history(read_bytes(path, name, MAX_HISTORY_BYTES), name) if path.exists() else feature.origin.history
        )
        page = _page(feature, history, session, findings, sweep_before)
        write_atomic(path, page)
    return page


def _page(feature: Feature, history: dict[str, Any] | None, session: Session, *from_fill: Any) -> str:
    stamp = time.strftime("%Y-%m-%d %H:%M", time.gmtime())
    return render_review(append_run(history, feature, stamp, session.commits.head, *from_fill))
