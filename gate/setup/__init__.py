"""`gate init`: a config and a workflow that fit the repository."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from gate.config.policy import DEFAULT_NAMES, is_config
from gate.core import console
from gate.core.files import write_atomic
from gate.core.model import GateError
from gate.repo.checkout import Checkout
from gate.setup import workflow
from gate.setup.detect import evidence_settings, stacks
from gate.setup.scalar import scalar
from gate.setup.stack import Stack

WORKFLOW = ".github/workflows/gate.yml"
PLACEHOLDER = "org/gate-action"
_PATCH = "coverage:\n  patch: 80 # percent of the changed lines; no tier applies until you set one"
_MUTATION = "# mutation: {} # reruns the tests that reach each changed line, once for each small edit"


def initialise(checkout: Checkout, advisory: bool, action: str) -> None:
    if not re.fullmatch(r"[\w.-]+/[\w.-]+", action):
        raise GateError("bad-option", f"`{action}` is not a repository", "Give it as OWNER/REPO.")
    found, settings = stacks(checkout), list(evidence_settings(checkout))
    existing = next((name for name in DEFAULT_NAMES if is_config(checkout.path(name))), None)
    if not (found or settings or existing):
        fix = "Write a gate.yml with a suite's `name` and `command`; docs/config.md has an example."
        raise GateError("no-reports", "no test runner that Gate knows was found here", fix)
    lines = [f"Found {stack.name}" + ("" if stack.folder == "." else f" in {stack.folder}/") for stack in found]
    lines += [f"Found {what}" for what, _ in settings]
    config = _config(found, [text for _, text in settings], advisory, action)
    # A new gate.yml would hide a config under one of the other names.
    lines.append(_write(checkout, checkout.path(existing or "gate.yml"), config))
    steps = workflow.render(checkout, found, advisory and bool(existing), action)
    lines.append(_write(checkout, checkout.root / WORKFLOW, steps))
    if action == PLACEHOLDER and lines[-1].startswith("Wrote"):
        lines += [
            "",
            f"`{PLACEHOLDER}` is a placeholder, so the workflow cannot run yet. Replace it with the repository that",
            "holds your copy of Gate, or delete the new files and run `gate init --action OWNER/REPO`.",
        ]
    lines += ["", "Next: with the project's test dependencies installed, `gate check --run` gives a verdict here."]
    lines.append("Then commit both files.")
    if not advisory:
        lines.append("For a trial that never fails the build, set `posture: advisory`.")
    console.write(console.inert("\n".join(lines)))


def _write(checkout: Checkout, path: Path, content: str) -> str:
    if path.exists() or path.is_symlink():
        return f"Kept {checkout.name_of(path)}"
    write_atomic(path, content)
    return f"Wrote {checkout.name_of(path)}"


def _config(found: Sequence[Stack], settings: Sequence[str], advisory: bool, action: str) -> str:
    lines = [
        f"# yaml-language-server: $schema=https://raw.githubusercontent.com/{action}/v1/schemas/config.schema.json",
        "posture: advisory # reports without failing; set `blocking` to enforce" if advisory else "posture: blocking",
        *(["suites:"] if found else []),
    ]
    for stack in found:
        name = stack.name if stack.folder == "." else f"{stack.folder}-{stack.name}"
        keys = {
            "working_dir": stack.folder != "." and stack.folder,
            "command": stack.command,
            "setup": stack.setup,
            "tests": stack.tests,
            "coverage": stack.coverage,
        }
        lines += [f"  - name: {scalar(name)}", *(f"    {key}: {scalar(value)}" for key, value in keys.items() if value)]
    if any(stack.coverage for stack in found) and not any(text.startswith("coverage:") for text in settings):
        measured = (stack for stack in found if stack.coverage)
        paths = [Path("/", stack.folder, path).as_posix() for stack in measured for path in stack.unmeasured]
        lines += [_PATCH, *([f"  exclude: {json.dumps(paths)} # the suites do not measure these"] if paths else [])]
    return "\n".join([*lines, *filter(None, settings), *([_MUTATION] if found else [])]) + "\n"
