from typing import Any

import click

from gate.cli.options import open_inputs, shared_options
lazy from gate.checks.stages.attest import attest


@click.command("attest", epilog='Example: gate attest AC4 --stage 3 --reason "Read the page on a phone"')
@click.argument("items", nargs=-1, metavar="[ITEM]...")
@click.option("--reason", metavar="TEXT", default="", help="What you checked.")
@click.option("--by", metavar="NAME", default="", help="Who signs. Default: git's user.name.")
@shared_options("stage", "task", "base", "config", "out")
def command(items: tuple[str, ...], reason: str, by: str, **given: Any) -> int:
    """Sign off what a stage gate cannot decide.

    The sign-off holds for this commit on this machine, and never in CI. With no ITEM, lists what awaits one.
    """
    return attest(open_inputs(given), items, reason, by)
