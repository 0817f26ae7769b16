"""The command line. Each command is a module here with a `command`, imported only when it is used."""

from collections.abc import Callable
from importlib import import_module
from typing import Any, TypeVar

import click

from gate import __version__
from gate.core.environment import read_environment
from gate.core.failure import run_to_exit
from gate.core.options import OPTIONS, read_options
from gate.session import Session

COMMANDS = ("check", "run", "plan", "inspect", "explain", "init", "attest", "fill")

Function = TypeVar("Function", bound=Callable[..., Any])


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


def shared_options(*names: str, command: str = "") -> Callable[[Function], Function]:
    """Add a command's options from the one table, or the ones named."""

    def decorate(function: Function) -> Function:
        for option in reversed(OPTIONS):
            if command in option.commands or option.name in names:
                function = click.option(
                    f"--{option.name}",
                    is_flag=option.kind == "flag" or None,
                    multiple=option.kind == "list",
                    metavar=option.metavar or None,
                    help=option.help + (" Repeatable." if option.kind == "list" else ""),
                    shell_complete=_completer(option.choices) if option.choices else None,
                )(function)
        return function

    return decorate


def _completer(choices: tuple[str, ...]) -> Callable[[click.Context, click.Parameter, str], list[str]]:
    return lambda _context, _parameter, typed: [choice for choice in choices if choice.startswith(typed)]


def open_session(given: dict[str, Any]) -> Session:
    """For commands that give no verdict, where a bad option simply stops them."""
    options, errors = read_options(given)
    if errors:
        raise errors[0]
    return Session(options, read_environment(options.ci))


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
