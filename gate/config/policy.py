"""The config in force: the head's suites under the base's policy, so that a change cannot weaken its own gate."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from gate.config import Config, Suite
from gate.config.commands import is_plain_pytest
from gate.core.files import read_bytes
from gate.core.model import Finding, GateError
from gate.repo.checkout import Checkout
from gate.repo.git import Git
from gate.repo.reader import Reader
from gate.repo.workspace import Workspace
lazy from gate.config.forge import is_foreign
lazy from gate.config.load import load_config

DEFAULT_NAMES = ("gate.yml", "gate.yaml", ".github/gate.yml", ".github/gate.yaml", "forge.yaml")
_RUNS_GATE = rb"(?i)uses: *\S*gate|\bgate (?:check|run|plan)\b"
_HOW_IT_RUNS = ("command", "working_dir", "setup", "rerun", "tests")


class Policy(NamedTuple):
    config: Config
    findings: Sequence[Finding] = ()
    base_suites: Sequence[Suite] = ()
    successors: Mapping[str, str | None] = {}  # a base suite's name at the head; None when it was dropped

    def name_at_head(self, base_name: str) -> str | None:
        return self.successors.get(base_name, base_name)

    def at_base(self, suite: Suite) -> Suite | None:
        """The base's entry for one of the head's suites."""
        return next((old for old in self.base_suites if self.name_at_head(old.name) == suite.name), None)


def read_policy(workspace: Workspace, reader: Reader, base_commit: str | None, requested: str) -> Policy:
    candidates = [workspace.path(name) for name in ([requested] if requested else DEFAULT_NAMES)]
    head_path = next((path for path in candidates if (requested and path.exists()) or is_config(path)), None)
    head_file = (reader.read(head_path), workspace.name_of(head_path)) if head_path else None
    base_file = _at_base(workspace.git, base_commit, list(filter(None, map(workspace.repo_path, candidates))))
    if requested and not (head_file or base_file):
        read_bytes(candidates[0], requested)
    head = _load(head_file)
    if base_file is None:
        return _first_config(head) if base_commit else Policy(head)
    if base_file == head_file:
        return Policy(head, base_suites=head.suites)
    try:
        base = _load(base_file)
    except GateError as error:
        message = f"the base's config is invalid, so this change is judged by its own ({error})"
        fix = "Have a maintainer review the config in this change and override."
        invalid = Finding("policy", "base-config-invalid", "error", base_file[1], message, fix, head.path)
        return Policy(_without_severity(head), [invalid])
    return _combine(base, head)


def is_config(path: Path) -> bool:
    """Return whether a file under one of the default names is there, and is not another tool's."""
    if path.name == "forge.yaml" and path.is_file():
        return not is_foreign(read_bytes(path, path.name), path.name)
    return path.exists() or path.is_symlink()


def _without_severity(config: Config) -> Config:
    return config._replace(settings={key: value for key, value in config.settings.items() if key != "severity"})


def _first_config(head: Config) -> Policy:
    """With no policy at the base the head's has to do, but it cannot move its own findings."""
    if not head.names("severity"):
        return Policy(head)
    return Policy(_without_severity(head), [_changed(head, "the base has no config, so `severity` was not applied")])


def _changed(head: Config, message: str) -> Finding:
    fix = "Check that this is meant. It applies once it is merged."
    return Finding("policy", "policy-changed", "notice", head.path or "", message, fix, head.path)


def _at_base(git: Git | None, commit: str | None, names: Sequence[str]) -> tuple[bytes, str] | None:
    if not (git and commit and names):
        return None
    present = git.fields("ls-tree", "-z", "--name-only", commit, "--", *names)
    for name in names:
        if name in present and (data := git.file_at(commit, name)) is not None:
            return None if is_foreign(data, name) else (data, name)
    return None


def _load(file: tuple[bytes, str] | None) -> Config:
    if file is None:
        return Config()
    return load_config(*file)


def _combine(base: Config, head: Config) -> Policy:
    successors = _successors(base.suites, head.suites)
    now = {suite.name: suite for suite in head.suites}
    findings = []
    for suite in base.suites:
        successor = now.get(successors[suite.name] or "")
        if successor is None or (_reports_tests(suite) and not _reports_tests(successor)):
            what = "the suite" if successor is None else "the per-test report of the suite"
            message = f"this change drops {what} `{suite.name}`"
            fix = "Restore it, or have a maintainer override if it is meant to go."
            findings.append(Finding("policy", "suite-removed", "error", suite.name, message, fix, head.path))
        elif edited := [key for key in _HOW_IT_RUNS if getattr(suite, key) != getattr(successor, key)]:
            before, after = ("\n".join(f"{key}: {getattr(side, key)}" for key in edited) for side in (suite, successor))
            finding = _changed(head, f"this change edits how the suite `{suite.name}` runs")
            findings.append(finding._replace(fix="Check that it still runs every test.", before=before, after=after))
    keys = sorted(key for key in {*base.settings, *head.settings} if base.settings.get(key) != head.settings.get(key))
    if keys:
        message = f"the config differs from the base's in {', '.join(keys)}; the base's policy was applied"
        findings.append(_changed(head, message))
    return Policy(base._replace(suites=head.suites), findings, base.suites, successors)


def _reports_tests(suite: Suite) -> bool:
    return bool(suite.tests) or is_plain_pytest(suite.command)


def _successors(before: Sequence[Suite], after: Sequence[Suite]) -> dict[str, str | None]:
    """A suite was renamed when a new one in the same folder has its command or its report."""
    kept = {suite.name for suite in before} & {suite.name for suite in after}
    unclaimed = [suite for suite in after if suite.name not in kept]
    successors: dict[str, str | None] = {name: name for name in kept}
    for old in (suite for suite in before if suite.name not in kept):
        renamed = next((new for new in unclaimed if _is_renamed(old, new)), None)
        successors[old.name] = renamed.name if renamed else None
        unclaimed = [new for new in unclaimed if new is not renamed]
    return successors


def _is_renamed(old: Suite, new: Suite) -> bool:
    same_command = bool(old.command) and new.command in (old.command, old.command.replace(old.name, new.name))
    return old.working_dir == new.working_dir and (same_command or (bool(old.tests) and old.tests == new.tests))


def unjudged_edits(checkout: Checkout, policy: Policy) -> Iterator[Finding]:
    """Edits that decide how Gate runs, and that the base has no version of for Gate to apply instead."""
    if not checkout.commits.base:
        return
    change, config = checkout.change, policy.config.path or ""
    if change.status.get(config) == "A" and change.commits(config) and not policy.findings:
        yield _changed(policy.config, "this change adds the config by which it is judged")
    for path in (path for path in change.status if path.startswith((".github/workflows/", ".github/actions/"))):
        if re.search(_RUNS_GATE, (checkout.at_base(path) or b"") + checkout.content(path)):
            message = "this change edits a workflow that runs Gate"
            fix = "Check that every test still runs and is judged."
            yield Finding("policy", "policy-changed", "notice", path, message, fix, path)
