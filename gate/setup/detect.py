"""Recognises test runners from a repository's manifests, and the files of the tools whose evidence Gate reads."""

import json
import posixpath
from collections.abc import Iterator

from gate.config.policy import is_config
from gate.repo.checkout import Checkout
from gate.setup import javascript, python
from gate.setup.compiled import cargo, dotnet, go, gradle, maven
from gate.setup.folder import Folder
from gate.setup.stack import Stack

_NOT_PROJECTS = ("example", "examples", "docs", "doc", "test", "tests", "benchmarks", "scripts", "tools", "website")
_DETECTORS = (python.detect, javascript.detect, go, maven, gradle, cargo, dotnet)


def stacks(checkout: Checkout) -> list[Stack]:
    """Each kind of project at the top, else in the folders just below it."""
    top = Folder(checkout, ".")
    names = sorted({file.partition("/")[0] for file in top.files if "/" in file})
    below = {name: Folder(checkout, name) for name in names if name not in _NOT_PROJECTS and name[0] != "."}
    found: list[Stack] = []
    for detect in _DETECTORS:
        nested = (stack._replace(folder=name) for name, folder in below.items() for stack in detect(folder))
        found += detect(top) or nested
    return found


def evidence_settings(checkout: Checkout) -> Iterator[tuple[str, str]]:
    """What was found, and the config lines that use it."""
    top = Folder(checkout, ".")
    if top.has(".vibe-test"):
        yield "Vibe Test's state", "coverage: {}  # tier and figures come from .vibe-test/state"
    if is_config(checkout.path("forge.yaml")):
        yield "ForgeDock's forge.yaml, which Gate reads as it is", ""
    if folders := sorted({posixpath.dirname(file) for file in top.files if file.endswith("/blueprint.md")}):
        globs = dict.fromkeys(posixpath.join(posixpath.dirname(folder), "*/blueprint.md") for folder in folders)
        yield "feature blueprints", f"criteria:\n  from: {json.dumps(list(globs))}"
    if top.has(".tad"):
        is_active = any(file.startswith(".tad/active/handoffs/HANDOFF-") for file in top.files)
        yield "TAD's folder", "stages: {stage: 3}" if is_active else "# stages: {stage: 3}  # once a handoff is active"
    if top.has(".crucible", "evidence/reviewer-consensus"):
        yield "Crucible's evidence", "completion: {root: evidence}"
