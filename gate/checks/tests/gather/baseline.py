"""What is known about the base without running it: the `baseline` option, else the base's own artifact."""

from pathlib import Path

from gate.checks.tests.formats.baseline import Baseline, read_baseline
from gate.checks.tests.formats.results import Results
from gate.core.model import Finding, GateError
from gate.core.options import split_label
from gate.session import Session, once, once_for_good

_REFUSED = ("none",)


@once
def baseline_files(session: Session) -> list[tuple[str, Path]]:
    items = () if session.options.baseline == _REFUSED else map(split_label, session.options.baseline)
    return list(dict.fromkeys((label, path) for label, glob in items for path in session.require(glob, "baseline")))


def prefetch_baseline(session: Session) -> None:
    session.reader.queue(read_baseline, [path for _, path in baseline_files(session)])


@once_for_good
def gather_baseline(session: Session) -> Baseline | None:
    if files := baseline_files(session):
        return _from_files(session, files)
    if session.has_github and session.commits.base and not session.options.baseline:
        from gate.github.baseline import fetch_baseline

        return fetch_baseline(session)
    return None


def _from_files(session: Session, files: list[tuple[str, Path]]) -> Baseline:
    tests: dict[str, Results] = {}
    names = [session.name_of(path) for _, path in files]
    combined = Baseline(None, tests, origin=names[0] + (f" and {len(names) - 1} more" if names[1:] else ""))
    for (label, path), name in zip(files, names, strict=True):
        if session.change.commits(name):
            fix = "Take the baseline from the base's own run, not from a file that this change edits."
            raise GateError("untrusted-evidence", "this change commits its own baseline", fix, name)
        content = session.reader.parse(read_baseline, path)
        saved = Baseline(None, {"": content}) if isinstance(content, Results) else content
        _check_commit(session, saved, name)
        for own_label, results in saved.tests.items():
            tests.setdefault(own_label or label, Results()).extend(results)
        combined = combined._replace(
            commit=saved.commit or combined.commit,
            regressions=combined.regressions | saved.regressions,
            coverage=saved.coverage or combined.coverage,
        )
    return combined


def _check_commit(session: Session, saved: Baseline, name: str) -> None:
    """A baseline from inside the change would call the change's own failures old; any other only warns."""
    git, commits = session.git, session.commits
    if not (git and saved.commit and commits.head and commits.base) or saved.commit in (
        commits.base,
        commits.merge_base,
    ):
        return
    if git.is_ancestor(saved.commit, commits.head) and git.is_ancestor(
        commits.merge_base or commits.base, saved.commit
    ):
        cause = f"saved at {saved.commit[:7]}, which is part of this change and not its base"
        raise GateError("untrusted-evidence", cause, f"Use the baseline of {commits.base[:7]}, or set `base`.", name)
    message = f"it was saved at {saved.commit[:7]}, not at the base, {(commits.merge_base or commits.base)[:7]}"
    fix = "A test that was mended in between counts as an old failure. Use the base's own baseline."
    session.notes.append(Finding("tests", "baseline-elsewhere", "warning", name, message, fix))
