from typing import Any

import click

from gate.cli.options import open_inputs, shared_options
from gate.fill import fill
from gate.fill.agent import DEFAULT_TIMEOUT_SECONDS


@click.command("fill", epilog="Example: gate fill --agent 'codex exec' --feature checkout")
@click.option("--agent", metavar="CMD", help="Command that takes a brief on stdin and prints a JSON reply.")
@click.option("--feature", metavar="SLUG", help="Work on this feature alone.")
@click.option("--print", "print_only", is_flag=True, help="Write the briefs and run nothing.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    default=DEFAULT_TIMEOUT_SECONDS,
    metavar="SECONDS",
    help=f"Limit for each call of the agent. Default: {DEFAULT_TIMEOUT_SECONDS}.",
)
@shared_options("criteria", "mutate", "base", "config", "out")
def command(agent: str | None, feature: str | None, print_only: bool, timeout: float, **given: Any) -> None:
    """Hand open gaps to a coding agent, then verify its work.

    Only work that the tests bear out reaches your files. Nothing is committed.
    """
    if not (agent or print_only):
        raise click.UsageError("Give --agent CMD, or --print to see the briefs.")
    fill(open_inputs(given | {"run": not print_only}), None if print_only else agent, feature, timeout)
