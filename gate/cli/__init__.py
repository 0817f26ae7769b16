"""The command line. Each command is a module here with a `command`, imported only when it is used."""

from importlib import import_module

import click

from gate import __version__
from gate.core.failure import run_to_exit

COMMANDS = ("check", "run", "plan", "inspect", "explain", "init", "attest", "fill")


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"gate.cli.{cmd_name}").command if cmd_name in COMMANDS else None


@click.group(
    cls=_LazyGroup,
    epilog="Example: gate check --tests junit.xml",
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="gate")
def group() -> None:
    """May this change ship? One verdict from evidence: PASS, BLOCK, SKIP or ERROR."""


def _dispatch() -> int | None:
    try:
        code: int | None = group.main(prog_name="gate", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        return 2
    except click.Abort as error:
        raise KeyboardInterrupt from error
    return code


def main() -> None:
    run_to_exit(_dispatch)
