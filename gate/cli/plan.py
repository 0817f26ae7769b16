from typing import Any

import click

from gate.cli.options import open_inputs, shared_options
from gate.matrix import plan


@click.command("plan", epilog="Example: gate plan --base main")
@shared_options(command="plan")
def command(**given: Any) -> int:
    """Print the suites that this change needs, as an Actions matrix."""
    return plan(open_inputs(given))
