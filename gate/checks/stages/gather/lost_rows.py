"""A change may weaken the rows that judge it, so they are compared with the base's."""

from gate.checks.evidence.files import read_page
from gate.checks.stages.formats.rows import SpecRow, read_rows
from gate.checks.stages.gather.task import Task
from gate.core.text import FormatError, decode
from gate.repo.checkout import Checkout


def lost_rows(checkout: Checkout, task: Task) -> list[SpecRow] | None:
    """The base's rows that the change edits, removes or keeps from running. None if they cannot be read."""
    now = {(row.method, row.expected_text) for row in task.handoff.rows if not row.before_work}
    for path in (task.file.path, task.path(f"active/handoffs/{task.file.path.name}")):
        name = checkout.repo_path(path) or ""
        if checkout.commits.base and checkout.change.touches(name) and (content := checkout.at_base(name)):
            try:
                rows = read_rows(read_page(name, decode(content, "replace")))[0]
            except FormatError:
                return None
            if now and not rows:  # a stray fence can hide the table
                return None
            binding = (row for row in rows if not (row.before_work or row.unfilled))
            return [row for row in binding if (row.method, row.expected_text) not in now]
    return []
