import sys

import click

from gate.core.environment import read_environment
from gate.repo.checkout import Checkout
from gate.repo.event import Event
from gate.repo.history import Commits
from gate.repo.workspace import open_workspace
from gate.setup import PLACEHOLDER, initialise


@click.command("init", epilog="Example: gate init --advisory")
@click.option("--advisory/--blocking", default=None, help="Report without failing the build, for a trial.")
@click.option(
    "--action",
    default=PLACEHOLDER,
    show_default=True,
    metavar="OWNER/REPO",
    help="The repository that holds your copy of Gate. The default is a placeholder.",
)
def command(advisory: bool | None, action: str) -> None:
    """Write a config and a workflow that fit this repository. No file is overwritten."""
    if advisory is None and sys.stdin.isatty() and sys.stdout.isatty():
        advisory = click.confirm("Start in advisory posture, which reports without failing the build?")
    initialise(Checkout(open_workspace(read_environment()), Event(), Commits()), bool(advisory), action)
