"""The baseline that the base commit's own run uploaded, else a near ancestor's."""

import os
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from functools import cached_property
from itertools import chain, islice, tee
from typing import NamedTuple

from gate.core.baseline import FILE_NAME
from gate.core.files import MIB
from gate.core.model import GateError
from gate.core.text import reading
from gate.core.words import count
from gate.github.api import artifacts
from gate.github.api.artifacts import Artifact, Run
from gate.github.api.client import PAGE_SIZE
from gate.github.archive import unpack
from gate.github.remote import Remote

DEFAULT_ARTIFACT = "gate-baseline"
MAX_ANCESTORS = 20
MAX_UNPACKED_BYTES = 256 * MIB
_MAX_PAGES = 3
_MAX_RUNS = 10
_MAX_FOREIGN_RUNS = 3
_RENEWING_EVENTS = ("schedule", "workflow_dispatch")
# Runs of any other event can execute a pull request's code under the name of a commit of ours.
_TRUSTED_EVENTS = ("push", "merge_group", *_RENEWING_EVENTS)
_AGES = (("day", 86_400), ("hour", 3_600), ("minute", 60))


class Download(NamedTuple):
    name: str  # for errors and the list of evidence
    content: bytes
    commit: str
    commits_behind: int  # the base
    age: str


def upload_advice(name: str, branch: str | None = None) -> str:
    where = f"`{branch}`" if branch else "the base branch"
    return f"Upload gate-out/{FILE_NAME} as the artifact `{name}` on every push to {where}."


def download_baseline(remote: Remote, name: str) -> Download:
    # With `archive: false`, upload-artifact names the artifact after its file.
    names = [name, FILE_NAME if name == DEFAULT_ARTIFACT else f"{name}.json"]
    with remote.client.optional(affects_verdict=True):
        searches = [_Search(remote, candidate) for candidate in names]
        for search in searches:
            if artifact := search.find():
                return search.download(artifact)
    if expired := searches[0].expired or searches[1].expired:
        fix = "Run the workflow on the base branch by `workflow_dispatch` or `schedule`; see docs/github.md."
        raise GateError("no-baseline", f"the artifact of {expired.commit[:7]} has expired", fix)
    cause = f"no run of {searches[0].base[:7]} or the {MAX_ANCESTORS} commits before it uploaded one"
    raise GateError("no-baseline", cause, searches[0].upload)


class _Search:
    def __init__(self, remote: Remote, name: str) -> None:
        self.remote, self.github, self.name = remote, remote.client, name
        # The code under test holds the base only as far as the merge base.
        self.base = remote.checkout.commits.merge_base or remote.checkout.commits.base or ""
        # Only a push sees what it broke, so another run's baseline could let the next push call that old.
        self.events = ("push",) if remote.event.name == "push" else _TRUSTED_EVENTS
        self.runs: dict[int, Run] = {}
        self.expired: Artifact | None = None
        self.upload = upload_advice(name, None if remote.named_base else remote.base_branch)

    def find(self) -> Artifact | None:
        """A push takes a renewed baseline only when no earlier push's is left."""
        candidates, again = tee(islice(self._candidates(), _MAX_RUNS))
        return self._best(candidates, self.events) or self._best(again, _RENEWING_EVENTS)

    def _best(self, candidates: Iterable[Artifact], events: Sequence[str]) -> Artifact | None:
        """The nearest from this workflow; failing that, from the one other workflow that uploads this name."""
        foreign: list[Artifact] = []
        for artifact in candidates:
            if artifact.expired:
                self.expired = self.expired or artifact
            elif (run := self._run(artifact)).event in events:
                if self._is_this_workflow(run):
                    return artifact
                foreign.append(artifact)
                if len(foreign) == _MAX_FOREIGN_RUNS:
                    break
        if len(workflows := sorted({self._run(artifact).path for artifact in foreign})) > 1:
            cause = f"{' and '.join(workflows)} each upload an artifact `{self.name}`"
            raise GateError("no-baseline", cause, "Give each gate its own `name`.")
        return foreign[0] if foreign else None

    def _candidates(self) -> Iterator[Artifact]:
        pages = artifacts.named(self.github, self.name)
        newest, total = next(pages)
        exact = [artifact for artifact in newest if artifact.commit == self.base]
        if not exact and total > PAGE_SIZE:  # a busy repository has pushed it far down the list
            runs = [run for run in artifacts.runs_of(self.github, self.base) if run.event in _TRUSTED_EVENTS]
            self.runs = {run.id: run for run in runs}
            runs.sort(key=lambda run: (run.event not in self.events, not self._is_this_workflow(run)))
            likeliest = runs[:_MAX_FOREIGN_RUNS]
            exact = [artifact for run in likeliest for artifact in artifacts.of_run(self.github, run.id, self.name)]
        yield from self._ranked(exact, [self.base])
        for page in chain([newest], (page for page, _ in islice(pages, _MAX_PAGES - 1))):
            if page:
                yield from self._ranked(page, self._lineage[1:])

    def _ranked(self, found: Sequence[Artifact], commits: Sequence[str]) -> list[Artifact]:
        """Nearest first; for one commit, the base branch's own and then the newest."""
        branch, own_run = self.remote.base_branch, self.remote.checkout.environment.run_id
        usable = [artifact for artifact in found if artifact.commit in commits and str(artifact.run) != own_run]
        return sorted(usable, key=lambda upload: (commits.index(upload.commit), upload.branch != branch, -upload.id))

    @cached_property
    def _lineage(self) -> list[str]:
        git = self.remote.checkout.history.git
        line = git.text("rev-list", "--first-parent", f"--max-count={MAX_ANCESTORS + 1}", self.base).split()
        if len(line) <= MAX_ANCESTORS and line[-1] in git.shallow_commits:
            return artifacts.first_parents(self.github, self.base, MAX_ANCESTORS)
        return line

    def _run(self, artifact: Artifact) -> Run:
        if artifact.run not in self.runs:
            self.runs[artifact.run] = artifacts.read_run(self.github, artifact.run)
        return self.runs[artifact.run]

    def _is_this_workflow(self, run: Run) -> bool:
        if reference := os.environ.get("GITHUB_WORKFLOW_REF"):
            return reference.partition("@")[0].endswith(f"/{run.path}")
        return self.remote.checkout.environment.workflow in (run.workflow, run.path)

    def download(self, artifact: Artifact) -> Download:
        name = f"artifact {self.name} of run {artifact.run}"
        with reading(name, "no-baseline", self.upload):
            archive = self.github.download(f"actions/artifacts/{artifact.id}/zip", artifacts.READ_ARTIFACTS)
            data = unpack(archive, FILE_NAME, MAX_UNPACKED_BYTES)
        behind = 0 if artifact.commit == self.base else self._lineage.index(artifact.commit)
        return Download(name, data, artifact.commit, behind, _age(artifact.created_at))


def _age(time: str) -> str:
    if not time:
        return "at an unknown time"
    seconds = (datetime.now(UTC) - datetime.fromisoformat(time)).total_seconds()
    return next((f"{count(int(seconds // span), unit)} ago" for unit, span in _AGES if seconds >= span), "just now")
