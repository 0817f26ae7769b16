from typing import Any

import click

from gate.cli.options import open_inputs, shared_options
from gate.matrix import run


@click.command("run", epilog="Example: gate run --suite api --blame")
@shared_options(command="run")
def command(**given: Any) -> int:
    """Execute the suites and record what happened.

    Exits 0 once everything is recorded, red or green; `gate check` gives the verdict.
    """
    return run(open_inputs(given))
