from typing import Any

import click

from gate import pipeline
from gate.cli import shared_options
from gate.core.environment import read_environment
from gate.core.options import read_options
from gate.session import Session


@click.command("check", epilog="Example: gate check --tests 'out/*.xml' --coverage coverage.xml --base main")
@shared_options(command="check")
def command(**given: Any) -> int:
    """Judge the evidence and publish the verdict.

    Exits 0 for PASS and SKIP, 1 for BLOCK and 2 for ERROR.
    """
    options, errors = read_options(given)
    return pipeline.check(Session(options, read_environment(options.ci)), errors)
