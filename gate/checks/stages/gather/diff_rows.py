"""Rows such as `git diff --name-only FILE` are written for uncommitted work, and Gate 3 needs the work committed.

As typed they would always print nothing. So they are given the task's start to compare with, or are left to a person.
"""

import re

from gate.checks.stages.formats.git_queries import Query, git_queries, has_nested_query
from gate.checks.stages.formats.rows import SpecRow
from gate.checks.stages.gather.changes import task_spans
from gate.checks.stages.gather.row_paths import located_rows
from gate.checks.stages.gather.task import Task
from gate.repo.checkout import Checkout

_UNCOMMITTED = ("HEAD", "--cached", "--staged")
_BLIND = "its `git` command sees only uncommitted changes, and the task's are committed"
_WIDER = "the diff since the task's start may hold more than the work"
_NAMES_REVISION = re.compile(r"\w\.\.|^\.\.\w|\$\(git")


def with_runnable_rows(checkout: Checkout, task: Task) -> Task:
    rows = [_about_the_task(checkout, task, row) for row in located_rows(task)]
    return task._replace(handoff=task.handoff._replace(rows=rows))


def _about_the_task(checkout: Checkout, task: Task, row: SpecRow) -> SpecRow:
    queries = [query for query in git_queries(row.command) if _sees_uncommitted(checkout, query)]
    # With no path and nothing expected, the row asks for a clean tree, and means what it says.
    if row.expected.wants_nothing and re.search(r"status|--quiet|--exit-code", row.command):
        queries = [query for query in queries if query.names_paths or query.is_filtered]
    if not (queries or has_nested_query(row.command)):
        return row
    spans = task_spans(checkout, task)
    starts = [span.start for span in spans if span.start != checkout.commits.head]
    if not (starts and queries and all(map(_can_be_rewritten, queries))):
        return row._replace(doubt_of_pass=_BLIND, doubt_of_failure="" if row.expected.wants_nothing else _BLIND)
    start, command = starts[0], row.command
    for other in starts[1:]:
        start = start if checkout.history.git.is_ancestor(start, other) else other
    for query in reversed(queries):
        kept = (word for word in query.words if word not in _UNCOMMITTED)
        command = " ".join([command[: query.start], start[:12], *kept, command[query.end :]]).rstrip()
    # The whole tree includes the task's own documents, and a merged task is followed by others.
    is_exact = all(query.names_paths for query in queries) and not any(span.end for span in spans)
    return row._replace(command=command, doubt_of_failure="" if is_exact else _WIDER)


def _sees_uncommitted(checkout: Checkout, query: Query) -> bool:
    if query.verb == "status":
        return True
    names = (word for word in query.operands if word != "HEAD")
    has_revision = any(_NAMES_REVISION.search(name) or (checkout.git and checkout.git.commit(name)) for name in names)
    return not has_revision and "--no-index" not in query.words


def _can_be_rewritten(query: Query) -> bool:
    return query.verb == "diff" and not query.follows_writer and not any("$" in word for word in query.operands)
