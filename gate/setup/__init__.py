"""`gate init`: a config and a workflow that fit the repository."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from string import Template

from gate.config.policy import DEFAULT_NAMES, is_config
from gate.core import console
from gate.core.files import write_atomic
from gate.core.model import GateError
from gate.repo.checkout import Checkout
from gate.setup.detect import Stack, evidence_settings, stacks

WORKFLOW = ".github/workflows/gate.yml"
_PLAIN = re.compile(r"[A-Za-z./][\w ./=,<>&@+-]*(?<! )")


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
    lines.append(
        _write(checkout, checkout.root / WORKFLOW, _workflow(checkout, found, advisory and bool(existing), action))
    )
    lines += ["", "Next: `gate check --run` gives a verdict here. Then commit both files."]
    if not advisory:
        lines.append("For a trial that never fails the build, set `posture: advisory`.")
    console.write(console.inert("\n".join(lines)))


def _write(checkout: Checkout, path: Path, content: str) -> str:
    if path.exists() or path.is_symlink():
        return f"Kept {checkout.name_of(path)}"
    write_atomic(path, content)
    return f"Wrote {checkout.name_of(path)}"


def _scalar(text: str) -> str:
    is_keyword = text.lower() in ("true", "false", "yes", "no", "on", "off", "null")
    return text if _PLAIN.fullmatch(text) and not is_keyword else json.dumps(text)


def _config(found: Sequence[Stack], settings: Sequence[str], advisory: bool, action: str) -> str:
    lines = [
        f"# yaml-language-server: $schema=https://raw.githubusercontent.com/{action}/v1/schemas/config.schema.json",
        "posture: advisory  # reports without failing; set `blocking` to enforce" if advisory else "posture: blocking",
        *(["suites:"] if found else []),
    ]
    for stack in found:
        name = stack.name if stack.folder == "." else f"{stack.folder}-{stack.name}"
        keys = {"working_dir": stack.folder != "." and stack.folder, "command": stack.command, "tests": stack.tests}
        lines += [
            f"  - name: {_scalar(name)}",
            *(f"    {key}: {_scalar(value)}" for key, value in keys.items() if value),
        ]
    return "\n".join([*lines, *settings]) + "\n"


def _workflow(checkout: Checkout, found: Sequence[Stack], advisory: bool, action: str) -> str:
    folder = checkout.repo_path(checkout.cwd) or "."
    inputs = {"working-directory": folder != "." and folder, "posture": advisory and "advisory"}
    return Template((Path(__file__).parent / "workflow.yml").read_text("utf-8")).safe_substitute(
        action=action,
        branch=json.dumps(_default_branch(checkout)),
        setup="".join(f"      {line}\n" for line in _steps(found, folder)),
        inputs="".join(f"          {name}: {_scalar(value)}\n" for name, value in inputs.items() if value),
        baseline=_scalar(Path(folder, "gate-out/baseline.json").as_posix()),
    )


def _steps(found: Sequence[Stack], start: str) -> Iterator[str]:
    for toolchain in dict.fromkeys(stack.toolchain for stack in found):
        yield from toolchain
    for folder, install in dict.fromkeys((stack.folder, stack.install) for stack in found if stack.install):
        yield f"- run: {_scalar(install)}"
        if (place := Path(start, folder).as_posix()) != ".":
            yield f"  working-directory: {_scalar(place)}"


def _default_branch(checkout: Checkout) -> str:
    if not checkout.git:
        return "main"
    remote = checkout.git.attempt("symbolic-ref", "--short", "refs/remotes/origin/HEAD").stdout.decode().strip()
    usual = (name for name in ("main", "master", "trunk") if checkout.git.commit(f"refs/heads/{name}"))
    return remote.removeprefix("origin/") or next(usual, "main")
