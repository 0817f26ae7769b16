"""What is known about the base without running it: the `baseline` option, else the base's own artifact."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from gate.checks.inputs import Inputs
from gate.checks.tests.facts import BaselineSource
from gate.checks.tests.formats.baseline import Baseline, read_baseline
from gate.checks.tests.formats.results import Results
from gate.checks.tests.gather.regroup import settle
from gate.checks.tests.history import History
from gate.core.cache import cached
from gate.core.model import NOTHING, GateError
from gate.core.options import Options, split_label
from gate.core.words import count
from gate.github.remote import Remote
from gate.repo.checkout import Checkout
from gate.repo.reader import Reader
lazy from gate.github.api.replies import UNAVAILABLE
lazy from gate.github.baseline import download_baseline, upload_advice

_REFUSED = ("none",)
_DEFAULT_ARTIFACT = "gate-baseline"


@cached
def baseline_files(checkout: Checkout, options: Options) -> list[tuple[str, Path]]:
    items = () if options.baseline == _REFUSED else map(split_label, options.baseline)
    return list(dict.fromkeys((label, path) for label, glob in items for path in checkout.require(glob, "baseline")))


def prefetch_baseline(inputs: Inputs) -> None:
    inputs.reader.queue(read_baseline, [path for _, path in baseline_files(inputs.checkout, inputs.options)])


class LabelBaseline(NamedTuple):
    results: Results | None = None
    history: History = NOTHING
    is_exact: bool = False  # it is of the base itself, as raw reports are taken to be


def label_baselines(inputs: Inputs, labels: Collection[str]) -> dict[str, LabelBaseline]:
    """Under the head's labels. Dropped suites are the policy's finding, not a missing label."""
    if not (baseline := gather_baseline(inputs)):
        return {}
    commits, is_alone = inputs.checkout.commits, list(baseline.tests) == [""] and len(labels) == 1
    is_exact = not (baseline.commit and commits.base) or baseline.commit in (commits.base, commits.merge_base)
    found = {}
    for saved, results in baseline.tests.items():
        if (label := next(iter(labels)) if is_alone else inputs.policy.name_at_head(saved)) is not None:
            settled = settle(results, inputs.checkout, inputs.config, label)
            found[label] = LabelBaseline(settled, baseline.history.get(saved, {}), is_exact)
    return found


def gather_baseline(inputs: Inputs) -> Baseline | None:
    return find_baseline(inputs)[0]


@cached
def find_baseline(inputs: Inputs) -> tuple[Baseline | None, BaselineSource]:
    if files := baseline_files(inputs.checkout, inputs.options):
        return _from_files(inputs.checkout, inputs.reader, files)
    if not (inputs.remote.is_available and inputs.checkout.commits.base and not inputs.options.baseline):
        return None, BaselineSource()
    stem = inputs.config.section("baseline").get("artifact", _DEFAULT_ARTIFACT)
    return _from_artifact(inputs.remote, inputs.reader, "-".join(filter(None, (stem, inputs.options.name))))


@cached
def _from_artifact(remote: Remote, reader: Reader, name: str) -> tuple[Baseline | None, BaselineSource]:
    try:
        found = download_baseline(remote, name)
        baseline = read_baseline(found.content, found.name)
        if not isinstance(baseline, Baseline) or baseline.commit != found.commit:
            cause = f"it was not saved by Gate at {found.commit[:7]}"
            raise GateError("no-baseline", cause, upload_advice(name), found.name)
    except GateError as error:
        return None, BaselineSource(artifact=name, error=error, is_outage=error.code == UNAVAILABLE)
    reader.note(found.name, found.content)
    place = f"{count(found.commits_behind, 'commit')} before the base" if found.commits_behind else "the base"
    origin = f"the artifact of {found.commit[:7]} ({place}), saved {found.age}"
    return baseline, BaselineSource(origin, name, found.commits_behind)


def _from_files(checkout: Checkout, reader: Reader, files: list[tuple[str, Path]]) -> tuple[Baseline, BaselineSource]:
    tests: dict[str, Results] = {}
    names = [checkout.name_of(path) for _, path in files]
    combined, elsewhere = Baseline(None, tests), []
    for (label, path), name in zip(files, names, strict=True):
        if checkout.change.commits(name):
            fix = "Take the baseline from the base's own run, not from a file that this change edits."
            raise GateError("untrusted-evidence", "this change commits its own baseline", fix, name)
        content = reader.parse(read_baseline, path)
        saved = Baseline(None, {"": content}) if isinstance(content, Results) else content
        if saved.commit and not _is_of_the_base(checkout, saved.commit, name):
            elsewhere.append((name, saved.commit, checkout.start))
        for own_label, results in saved.tests.items():
            tests.setdefault(own_label or label, Results()).extend(results)
        combined = combined._replace(
            commit=saved.commit or combined.commit,
            regressions=combined.regressions | saved.regressions,
            coverage=saved.coverage or combined.coverage,
            history={**combined.history, **{own_label or label: known for own_label, known in saved.history.items()}},
        )
    origin = names[0] + (f" and {len(names) - 1} more" if names[1:] else "")
    return combined, BaselineSource(origin, elsewhere=elsewhere)


def _is_of_the_base(checkout: Checkout, commit: str, name: str) -> bool:
    """A baseline from inside the change is refused, since it would call the change's own failures old."""
    git, commits = checkout.git, checkout.commits
    if not (git and commits.head and commits.base) or commit in (commits.base, commits.merge_base):
        return True
    if git.is_ancestor(commit, commits.head) and git.is_ancestor(checkout.start, commit):
        cause = f"saved at {commit[:7]}, which is part of this change and not its base"
        raise GateError("untrusted-evidence", cause, f"Use the baseline of {commits.base[:7]}, or set `base`.", name)
    return False
