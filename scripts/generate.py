"""Writes the files that restate the code: both action manifests and the reference pages. A test fails on drift."""

import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from gate.core import schema
from gate.core.codes import catalogue
from gate.core.options import CHECK_NAMES, OPTIONS, Option
from gate.core.severity import REVIEW_CODES
from gate.publish.outputs import OUTPUTS

ROOT = Path(__file__).parents[1]
_NOTICE = "Written by `make generate`."
_ACTION_ONLY = {
    "command": ("`check`, `run` or `plan`.", "check"),
    "working-directory": ("Folder, from the workspace, where relative paths start.", "."),
    "token": ("GitHub token. Read access is enough, unless `comment` or `file-issues` is on.", "${{ github.token }}"),
}
_AREAS = {"core": "Any check", "runner": "Running suites", "github": "GitHub"}


def _inputs() -> dict[str, tuple[str, str]]:
    def described(option: Option) -> tuple[str, str]:
        shape = f" One `{option.metavar}` to a line." if option.kind == "list" else ""
        return option.help + shape, "false" if option.kind == "flag" else ""

    return {option.name: described(option) for option in OPTIONS} | _ACTION_ONLY


def _manifest(name: str, description: str, output_values: bool) -> Iterator[str]:
    yield from (f"# {_NOTICE}", f"name: {name}", f"description: {description}")
    yield from ("branding:", "  icon: shield", "  color: green", "inputs:")
    for key, (text, default) in _inputs().items():
        yield from (f"  {key}:", f"    description: {json.dumps(text)}")
        yield from [f"    default: {json.dumps(default)}"] if default else ()
    yield "outputs:"
    for key, text in OUTPUTS.items():
        yield from (f"  {key}:", f"    description: {json.dumps(text)}")
        yield from [f"    value: ${{{{ steps.gate.outputs.{key} }}}}"] if output_values else ()


def container_manifest() -> Iterator[str]:
    yield from _manifest(
        "Gate verdict", "One deterministic verdict for a change, from tests, coverage and criteria.", False
    )
    yield from ("runs:", "  using: docker", "  image: Dockerfile")


def host_manifest() -> Iterator[str]:
    yield from _manifest(
        "Gate verdict on the host", "Gate with the caller's toolchain, on Linux, macOS or Windows.", True
    )
    yield from ("runs:", "  using: composite", "  steps:")
    yield from ("    - id: install", "      shell: bash", '      run: bash "$GITHUB_ACTION_PATH/install.sh"')
    yield from ("    - id: gate", "      shell: bash")
    # exec, so that no shell stays behind with the token, and a cancelled job's signal reaches Gate.
    yield '      run: exec "$GATE_PYTHON" -I "$GITHUB_ACTION_PATH/../entrypoint.py"'
    yield from ("      env:", "        GATE_PYTHON: ${{ steps.install.outputs.python }}")
    yield from (f"        INPUT_{key.upper().replace('-', '_')}: ${{{{ inputs.{key} }}}}" for key in _inputs())


def _table(columns: Iterable[str], rows: Iterable[Iterable[str]]) -> Iterator[str]:
    names = list(columns)
    for row in (names, ["---"] * len(names), *rows):
        yield "| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |"


def options_table() -> Iterator[str]:
    rows = [
        (f"`{one.name}`", f"`{one.metavar}`" if one.metavar else "flag", ", ".join(one.commands), one.help)
        for one in OPTIONS
    ]
    rows += [
        (f"`{name}`", f"default `{default}`", "action only", text) for name, (text, default) in _ACTION_ONLY.items()
    ]
    return _table(("Name", "Value", "Commands", "Meaning"), rows)


def outputs_table() -> Iterator[str]:
    return _table(("Output", "Value"), ((f"`{name}`", text) for name, text in OUTPUTS.items()))


def _keys(rule: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, str, str]]:
    for name, inner in rule.get("properties", {}).items():
        choices = inner.get("enum") or inner.get("items", {}).get("enum")
        meaning = inner.get("description", "") + (
            f" One of {', '.join(f'`{one}`' for one in choices)}." if choices else ""
        )
        default = inner.get("default")
        shown = "" if default is None else f"`{default if isinstance(default, str) else json.dumps(default)}`"
        yield f"`{prefix}{name}`", shown, meaning
        yield from _keys(inner, f"{prefix}{name}.")
        yield from _keys(inner.get("items", {}), f"{prefix}{name}[].")


def config_table() -> Iterator[str]:
    return _table(("Key", "Default", "Meaning"), _keys(schema.load("config"), ""))


def findings_tables() -> Iterator[str]:
    entries = catalogue()
    for area in ("core", *CHECK_NAMES[:2], "runner", *CHECK_NAMES[2:], "github"):
        yield from ("", f"## {_AREAS.get(area, area.capitalize())}", "")
        own = {code: entry for code, entry in entries.items() if entry.area == area}
        yield from _table(
            ("Code", "Meaning", "Fix"),
            (
                (f"`{code}`" + " (review)" * (code in REVIEW_CODES), f"{one.title}. {one.meaning}", one.fix)
                for code, one in own.items()
            ),
        )


def _with_tables(path: str, tables: Mapping[str, Iterable[str]]) -> str:
    page = (ROOT / path).read_text("utf-8")
    for name, lines in tables.items():
        start, end = f"<!-- {name}: {_NOTICE} -->\n", f"<!-- end of {name} -->"
        page = page[: page.index(start)] + start + "".join(f"{line}\n" for line in lines) + page[page.index(end) :]
    return page


def generated() -> dict[str, str]:
    return {
        "action.yml": "\n".join(container_manifest()) + "\n",
        "host/action.yml": "\n".join(host_manifest()) + "\n",
        "docs/reference.md": _with_tables(
            "docs/reference.md", {"options": options_table(), "outputs": outputs_table()}
        ),
        "docs/config.md": _with_tables("docs/config.md", {"keys": config_table()}),
        "docs/findings.md": _with_tables("docs/findings.md", {"codes": findings_tables()}),
    }


if __name__ == "__main__":
    for name, content in generated().items():
        (ROOT / name).write_text(content, "utf-8")
