"""The workflow that `gate init` writes."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from string import Template

from gate.repo.checkout import Checkout
from gate.setup.scalar import scalar
from gate.setup.stack import Stack

# Names of branches that take pull requests, each of which needs a baseline of its own.
_LONG_LIVED = re.compile(
    r"main|master|trunk|dev(?:elop(?:ment)?)?|staging|stable|next|(?:(releases?[/-]v?)|v?)\d[\d.x]*"
)


def render(checkout: Checkout, found: Sequence[Stack], advisory: bool, action: str) -> str:
    folder = checkout.repo_path(checkout.cwd) or "."
    inputs = {"working-directory": folder != "." and folder, "posture": advisory and "advisory"}
    extras = {
        "fetch-depth: 0 # the package's version comes from tags": any(stack.needs_tags for stack in found),
        "submodules: recursive": ".gitmodules" in checkout.files,
        "lfs: true": ".gitattributes" in checkout.files and b"filter=lfs" in checkout.content(".gitattributes"),
    }
    return Template((Path(__file__).parent / "workflow.yml").read_text("utf-8")).safe_substitute(
        action=action,
        branches=json.dumps(_branches(checkout)),
        checkout="".join(f"          {line}\n" for line, is_needed in extras.items() if is_needed),
        setup="".join(f"      {line}\n" for line in _steps(found, folder)),
        inputs="".join(f"          {name}: {scalar(value)}\n" for name, value in inputs.items() if value),
        baseline=scalar(Path(folder, "gate-out/baseline.json").as_posix()),
        report=scalar(Path(folder, "gate-out/report.html").as_posix()),
    )


def _steps(found: Sequence[Stack], start: str) -> Iterator[str]:
    # One job has one version of each language: that of its first suite.
    toolchains = [stack.toolchain for stack in found if stack.toolchain]
    for language in dict.fromkeys(toolchain.language for toolchain in toolchains):
        toolchain = next(toolchain for toolchain in toolchains if toolchain.language == language)
        yield from (f"- uses: {toolchain.action}", "  with:")
        yield from (f"    {key}: {scalar(value)}" for key, value in toolchain.inputs)
    for folder, install in dict.fromkeys((stack.folder, stack.install) for stack in found if stack.install):
        # No lock file can hold the package manager itself.
        yield f"- run: {scalar(install)}" + " # zizmor: ignore[adhoc-packages]" * ("--global" in install)
        if (place := Path(start, folder).as_posix()) != ".":
            yield f"  working-directory: {scalar(place)}"


def _branches(checkout: Checkout) -> list[str]:
    if not (git := checkout.git):
        return ["main"]
    default = git.attempt("symbolic-ref", "--short", "refs/remotes/origin/HEAD").stdout.decode().strip()
    names = git.text("for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/remotes/origin").split()
    usual = filter(None, (_LONG_LIVED.fullmatch(name.removeprefix("origin/")) for name in names))
    branches = [default.removeprefix("origin/"), *(f"{name[1]}[0-9]*" if name[1] else name[0] for name in usual)]
    return list(dict.fromkeys(filter(None, branches))) or ["main"]
