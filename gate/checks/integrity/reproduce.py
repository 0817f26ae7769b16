"""A command that runs the base's version of one test on the change's code."""

import shlex

from gate.checks.tests.facts import Place
from gate.checks.tests.formats.results import Failure
from gate.checks.tests.gather.places import base_locator
from gate.checks.tests.gather.reproduce import Reproducer
from gate.checks.tests.gather.sources import Sources
from gate.config import Suite

_MOST_FILES = 8


def base_test_command(sources: Sources, suite: Suite | None, failure: Failure, place: Place) -> str:
    """It works in a copy, since putting the base's files into the checkout would overwrite the author's edits."""
    checkout, edits = sources.checkout, sources.edits
    run = Reproducer(base_locator(checkout, sources.config), sources.label, suite).command(failure, place)
    undone = [edit for edit in edits.files if edit.reach in ("file", "all") or edit.old_path == place.file]
    if not run or not undone or len(undone) > _MOST_FILES:
        return ""
    added = [edit.path for edit in undone if edit.before is None or edit.path != edit.old_path]
    edited = [edit.old_path for edit in undone if edit.before is not None]
    steps = ["d=$(mktemp -d)", 'cp -a . "$d"']
    steps += [f'git --work-tree="$d" restore -s {checkout.start[:12]} -- {shlex.join(edited)}'] if edited else []
    steps += ['cd "$d"', *([f"rm -- {shlex.join(added)}"] if added else [])]
    # A suite's own steps may be joined by `;`, which would go on after a failed `cd`.
    command = f"({' && '.join([*steps, f'({run})' if ';' in run or '||' in run else run])})"
    return command if command.isprintable() else ""
