from typing import Any

import click

from gate.cli import open_session, shared_options
from gate.runner import plan


@click.command("plan", epilog="Example: gate plan --base main")
@shared_options(command="plan")
def command(**given: Any) -> int:
    """Print the suites that this change needs, as an Actions matrix."""
    return plan(open_session(given))
