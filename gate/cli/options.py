"""What the commands share: options from the one table, and the facts that those lead to."""

from collections.abc import Callable, Mapping
from typing import Any

import click

from gate.checks.inputs import Inputs, read_inputs
from gate.core.environment import read_environment
from gate.core.options import OPTIONS, read_options
from gate.repo.workspace import open_workspace


def shared_options[Function: Callable[..., Any]](*names: str, command: str = "") -> Callable[[Function], Function]:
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


def open_inputs(given: Mapping[str, Any]) -> Inputs:
    """For commands that give no verdict, where a bad option simply stops them."""
    options, errors = read_options(given)
    if errors:
        raise errors[0]
    return read_inputs(options, open_workspace(read_environment(options.ci), options.out))
