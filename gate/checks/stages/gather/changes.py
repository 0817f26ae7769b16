"""The task's commits, what it changes, and the risks in that."""

import re
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

lazy import regex  # unlike `re`, it can time out

from gate.checks.stages.facts import Risk
from gate.checks.stages.formats.handoff import read_handoff
from gate.checks.stages.formats.plan import is_listed
from gate.checks.stages.formats.report import Report
from gate.checks.stages.formats.risks import DEFAULT_RULE, RiskRule, read_risk_rules
from gate.checks.stages.gather.task import FOLDER, Task, project_folder, task_files
from gate.core import globs, paths
from gate.core.files import MIB, read_bytes
from gate.core.model import GateError
from gate.core.text import FormatError, decode, reading
from gate.markdown.blocks import Line
from gate.repo.change import Change, read_change
from gate.repo.changed_lines import changed_lines
from gate.repo.checkout import Checkout

MAX_SCANNED_BYTES = 64 * MIB
PATTERN_SECONDS = 2  # for one pattern on one file
SCAN_SECONDS = 60
_MAX_HASHES = 20
_CONFIGS = ("config-cognitive.yaml", "config-quality.yaml")  # TAD moved the rules from one to the other


class Span(NamedTuple):
    start: str
    end: str | None  # None for the working tree
    change: Change

    @property
    def paths(self) -> list[str]:
        """The changed paths, without the task's own documents."""
        return [path for path in self.change.status if not _is_task_document(path)]


def _is_task_document(path: str) -> bool:
    """A hook or a script in the folder is work like any other, unless it is a task's record or a backup."""
    is_kept = bool(
        re.search(rf"/{re.escape(FOLDER)}(?:/evidence/|/(?:active|archive)/handoffs/|\.backup\.)", f"/{path}")
    )
    return is_kept or (f"/{FOLDER}/" in f"/{path}" and not paths.language(path))


def _relation_to_head(checkout: Checkout, cited: str) -> str:
    """Return `ancestor`, `foreign` or `unknown`."""
    if not (checkout.git and checkout.commits.head):
        return "unknown"
    git, head = checkout.git, checkout.commits.head

    def find() -> str:
        commit = git.commit(cited) or ""
        if not commit.startswith(cited):  # a branch may have such a name
            return "unknown"
        return "ancestor" if git.is_ancestor(commit, head) else "foreign"

    if find() != "ancestor" and git.shallow_commits:
        checkout.history.reveal(head, lambda: find() == "ancestor", f"commit {cited}")
    return find()


def cited_commits(checkout: Checkout, task: Task) -> dict[str, str]:
    """Each commit that the report names, with its relation to HEAD."""
    named = (task.report.commits or _likely_commits(checkout, task, task.report)) if task.report else ()
    hashes = (commit.text for commit in named if commit.text != "NONE")
    return {commit: _relation_to_head(checkout, commit) for commit in hashes}


def _likely_commits(checkout: Checkout, task: Task, report: Report) -> Iterator[Line]:
    """Hashes with no known label that may be the work's: by their line, or by the slug in their subject."""
    git, handoff = checkout.git, "\n".join(task.page.document.source)
    for line in [line for line in report.hashes if line.text[:7] not in handoff][:_MAX_HASHES]:
        subject = git.text("log", "-1", "--format=%s", line.text, "--") if git and git.commit(line.text) else ""
        is_likely = subject and (line in report.called_commits or task.slug in subject.lower())
        if is_likely and _relation_to_head(checkout, line.text) == "ancestor":
            yield line


def task_spans(checkout: Checkout, task: Task) -> list[Span]:
    """The change, and the task's commits where the change does not hold them."""
    if not (checkout.git and checkout.commits.head):
        return []
    git, start = checkout.git, checkout.commits.merge_base or checkout.commits.head
    found = [Span(start, None, checkout.change)]
    commits = (commit for commit, relation in cited_commits(checkout, task).items() if relation == "ancestor")
    for commit in filter(None, map(git.commit, commits)):
        if git.is_ancestor(commit, start):
            parent = _parent(checkout, commit)
            # With no base, all that follows the task's commit may be the task's too.
            end, new = (commit, frozenset[str]()) if checkout.commits.base else (None, checkout.listing.untracked)
            found.append(Span(parent, end, read_change(git, parent, end, new)))
    return found


def files_of_other_tasks(checkout: Checkout, task: Task, spans: Sequence[Span]) -> list[str]:
    """The changed files that this task does not list, and that another one in the same commits answers for."""
    files, prefix = task.evidence_files, _prefix(checkout)
    touched = {Path(path).name for span in spans for path in span.change.status}
    completed = {report.slug for report in task_files(files, "completion") if report.path.name in touched} - {task.slug}
    others = []
    for file in (file for file in task_files(files, "handoff") if file.slug in completed):
        with suppress(GateError, FormatError):  # its own gate says what is wrong with it
            others.append(read_handoff(files.page(file.path)))
    changed = (path for span in spans for path in span.paths)
    unlisted = [path for path in changed if not is_listed(path.removeprefix(prefix), task.handoff.files)]
    # What nobody lists is left to the code tasks, whose reviews are due in any case.
    if task.handoff.declares_no_code and any(other.declares_code for other in others):
        return unlisted
    return [path for path in unlisted if any(is_listed(path.removeprefix(prefix), other.files) for other in others)]


def _prefix(checkout: Checkout) -> str:
    return f"{checkout.repo_path(project_folder(checkout))}/".removeprefix("./")


def _parent(checkout: Checkout, commit: str) -> str:
    git = checkout.history.git
    if not (parents := git.parents(commit)):
        return git.text("hash-object", "-t", "tree", "--stdin")
    if not git.commit(parents[0]):
        head = checkout.commits.head or "HEAD"
        checkout.history.reveal(head, lambda: git.commit(parents[0]) is not None, f"what commit {commit[:7]} changes")
    return parents[0]


def gather_risks(checkout: Checkout, task: Task, found: Sequence[Span]) -> list[Risk]:
    name, rules = _rules(checkout, task)
    prefix = _prefix(checkout)
    risks = []
    for rule in rules:
        matches = globs.gitignore_matcher(rule.paths)
        touched = (path for span in found for path in span.paths if matches(path.removeprefix(prefix)))
        risks += [Risk(path, None, rule.name, rule.critical, path.removeprefix(prefix)) for path in touched]
    added = (file for span in found for file in _added(checkout, span))
    return list(dict.fromkeys([*risks, *_risky_lines(name, rules, added)]))


def _rules(checkout: Checkout, task: Task) -> tuple[str, list[RiskRule]]:
    """Like all policy, they come from the base."""
    found, rules, has_base = _CONFIGS[0], [], False
    for path in map(task.path, _CONFIGS):
        name, base = checkout.name_of(path), checkout.commits.base
        data = checkout.history.git.file_at(base, name) if base else None
        if data is None and path.exists():
            task.evidence_files.confine(path)
            data = task.evidence_files.reader.read(path)
        if data and re.search("fatal_operations|safety_net", decode(data, "replace")):
            with reading(name, "malformed", "Correct `fatal_operations`."):
                rules += read_risk_rules(decode(data))
            found, has_base = name, has_base or checkout.change.status.get(name) not in ("A", "?")
    # Rules that the change itself brings may add to the default, and not replace it.
    return found, rules if has_base else [*rules, DEFAULT_RULE]


def _added(checkout: Checkout, span: Span) -> Iterator[tuple[str, Mapping[int, str]]]:
    """Yield each file's added lines. Documentation is skipped, because it only mentions commands."""
    git, status = checkout.history.git, span.change.status
    names = [path for path in span.paths if status[path] != "D" and not checkout.layout.is_documentation(path)]
    edited = [path for path in names if status[path] not in "A?"]
    numbers = changed_lines(git, span.start, span.end, edited, span.change.renamed_from)
    for name in names:
        path = checkout.root / name
        if span.end:
            data = git.file_at(span.end, name) or b""
        elif path.is_file() and not path.is_symlink() and not _is_binary(path):
            data = read_bytes(path, name, MAX_SCANNED_BYTES)
        else:
            continue
        text = decode(data, "replace")
        lines = text.split("\n") if "\0" not in text[:8_000] else []
        wanted = range(1, len(lines) + 1) if status[name] in "A?" else numbers.get(name, ())
        yield name, {number: lines[number - 1] for number in wanted if number <= len(lines)}


def _is_binary(path: Path) -> bool:
    """Read only the start, so that a large asset is not held to the limit on text."""
    with path.open("rb") as stream:
        return "\0" in decode(stream.read(8_000), "replace")


def _risky_lines(
    config: str, rules: Sequence[RiskRule], added: Iterable[tuple[str, Mapping[int, str]]]
) -> Iterator[Risk]:
    """In each file, the first line that each pattern matches."""
    flags, spent = regex.IGNORECASE | regex.MULTILINE, 0.0
    try:
        patterns = [(rule, regex.compile(pattern, flags)) for rule in rules for pattern in rule.patterns]
    except regex.error as error:
        raise GateError("malformed", f"a risk pattern is not valid ({error})", "Correct it.", config, 1) from error
    for path, lines in added:
        text = "\n".join(lines.values())
        for rule, pattern in patterns if text else ():
            started = time.monotonic()
            timeout = max(0.001, min(PATTERN_SECONDS + len(text) / MIB, SCAN_SECONDS - spent))
            try:
                found = pattern.search(text, timeout=timeout)
            except TimeoutError as error:
                cause = f"the risk pattern `{pattern.pattern}` is too slow on `{path}`"
                raise GateError("input-too-large", cause, "Simplify the pattern.", config, 1) from error
            spent += time.monotonic() - started
            if found:
                number = list(lines)[text.count("\n", 0, found.start())]
                yield Risk(path, number, rule.name, rule.critical, lines[number].strip()[:200])
