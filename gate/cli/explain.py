import textwrap

import click

from gate.core import console
from gate.core.codes import catalogue
from gate.core.model import GateError
from gate.core.words import suggest


def _complete(_context: click.Context, _parameter: click.Parameter, typed: str) -> list[str]:
    return [code for code in catalogue() if code.startswith(typed)]


@click.command("explain", epilog="Example: gate explain new-failure")
@click.argument("code", required=False, shell_complete=_complete)
def command(code: str | None) -> None:
    """Say what a finding means and how to clear it. Without CODE, list the codes."""
    entries = catalogue()
    if code is None:
        console.write("\n".join(f"{name:30} {entry.title}" for name, entry in entries.items()))
        return
    name = code.strip().lower().replace("_", "-")
    if name not in entries:
        raise GateError("bad-option", f"`{code}` is not a finding code", suggest(name, entries))
    entry = entries[name]
    paragraphs = (f"{name}: {entry.title}", entry.meaning, f"Fix: {entry.fix}")
    console.write("\n\n".join(textwrap.fill(text, 100, break_on_hyphens=False) for text in paragraphs))
