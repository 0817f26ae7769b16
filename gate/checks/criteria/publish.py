"""Writes each feature's review-tests.html: into the output folder, and beside its documents under `--write-back`."""

import time
from collections.abc import Iterator, Sequence

from gate.checks.criteria.formats.review_history import FILE_NAME, History, read_history
from gate.checks.criteria.gather.documents import MAX_HISTORY_BYTES
from gate.checks.criteria.judge import Feature
from gate.checks.criteria.judge.history import append_run
from gate.checks.criteria.review_page import render_review
from gate.checks.inputs import Inputs
from gate.core.files import locked, read_bytes, write_atomic
from gate.core.model import CheckResult, Report
from gate.repo.checkout import Checkout


def publish(report: Report, result: CheckResult, inputs: Inputs) -> None:
    features: list[Feature] = [feature for feature in result.payload or () if feature.origin.history_path]
    for folder, feature in with_folders(features):
        if inputs.options.write_back:
            page = write_back(feature, inputs.checkout)
        else:
            page = _page(feature, feature.origin.history, inputs.checkout)
        write_atomic(inputs.checkout.output("features") / folder / FILE_NAME, page)


def with_folders(features: Sequence[Feature]) -> Iterator[tuple[str, Feature]]:
    """Each with a folder's name of its own, even where two features share a name."""
    names = [feature.origin.name for feature in features]
    for number, (name, feature) in enumerate(zip(names, features, strict=True), 1):
        yield name.lstrip("#") + (f"-{number}" if names.count(name) > 1 else ""), feature


def write_back(feature: Feature, checkout: Checkout) -> str:
    name = feature.origin.history_path
    path = checkout.root / name
    # Another gate may have added a run since this one read the file.
    with locked(path.parent):
        saved = read_history(read_bytes(path, name, MAX_HISTORY_BYTES), name) if path.exists() else None
        page = _page(feature, saved or feature.origin.history, checkout)
        write_atomic(path, page)
    return page


def _page(feature: Feature, history: History | None, checkout: Checkout) -> str:
    stamp = time.strftime("%Y-%m-%d %H:%M", time.gmtime())
    return render_review(append_run(history, feature, stamp, checkout.commits.head))
