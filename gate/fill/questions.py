"""What only the user can decide. Gate never picks a side."""

import sys
from collections.abc import Mapping
from typing import Any

import click

from gate.core import console
from gate.fill.tasks import Task

WAITING = ("open-question", "doc-disagreement")


def can_ask() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def ask(task: Task, entry: Mapping[str, Any]) -> tuple[str, str]:
    """The user's choice of `test`, `decline` or `open`, and their words."""
    about = (f"\n{task.id}: {task.text}", entry.get("note"), entry.get("sourcesInConflict"))
    console.write(console.inert("\n".join(map(str, filter(None, about)))))
    question = "Write a test, decline it as out of scope, or leave it open"
    choice: str = click.prompt(question, type=click.Choice(["test", "decline", "open"]), default="open")
    if choice == "open":
        return choice, ""
    return choice, click.prompt("What should the test expect" if choice == "test" else "Why")
