import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from gate.cli.describe import describe
from gate.core import console
from gate.core.files import MAX_REPORT_BYTES, read_bytes


@click.command("inspect", epilog="Example: gate inspect junit.xml --format json")
@click.argument("file", type=click.Path(path_type=Path, readable=False))
@click.option("--format", "style", type=click.Choice(["text", "json"], case_sensitive=False), default="text")
def command(file: Path, style: str) -> None:
    """Show how a test report, coverage report or criteria document is read."""
    description = describe(read_bytes(file, str(file), MAX_REPORT_BYTES), str(file))
    if style == "json":
        console.write(console.inert_json(json.dumps(description)))
    else:
        console.write(console.inert("\n".join(_line(key, value) for key, value in description.items())))


def _line(key: str, value: Any) -> str:
    if not isinstance(value, list):
        return f"{key}: {value}"
    return "\n".join([f"{key}: {len(value)}", *(f"  {_item(item)}" for item in value)])


def _item(item: Any) -> str:
    return "  ".join(str(part) for part in item.values() if part) if isinstance(item, Mapping) else str(item)
