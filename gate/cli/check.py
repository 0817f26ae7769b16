from collections.abc import Mapping, Sequence
from typing import Any

import click

from gate import pipeline
from gate.cli.options import shared_options
from gate.core.environment import read_environment
from gate.core.model import GateError
from gate.core.options import read_options
from gate.repo.workspace import open_workspace


class _Check(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """A mistyped option also ends in an ERROR report, so that no earlier PASS stays in its place."""
        try:
            return super().parse_args(ctx, list(args))
        except click.UsageError as error:
            if ctx.resilient_parsing:
                return []
            error.show()
            given = self.make_context(None, args, resilient_parsing=True, ignore_unknown_options=True).params
            mistake = GateError("bad-option", error.format_message(), "See `gate check --help`.")
            ctx.exit(_check({key: given.get(key) for key in ("out", "format", "ci")}, [mistake]))


def _check(given: Mapping[str, Any], mistakes: Sequence[GateError] = ()) -> int:
    options, errors = read_options(given)
    return pipeline.check(options, open_workspace(read_environment(options.ci), options.out), [*mistakes, *errors])


@click.command(
    "check", cls=_Check, epilog="Example: gate check --tests 'out/*.xml' --coverage coverage.xml --base main"
)
@shared_options(command="check")
def command(**given: Any) -> int:
    """Judge the evidence and publish the verdict.

    Exits 0 for PASS and SKIP, 1 for BLOCK and 2 for ERROR.
    """
    return _check(given)
