"""The success criteria, from the config, a plan or a PRD, each with its citations checked."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from gate.checks.completion.formats.plans import Criterion, read_plan
from gate.checks.completion.gather.root import AUDITS, OUTPUT, REVIEWS
from gate.checks.completion.judge import NO_INDEX
from gate.checks.evidence.citations import Citation, Evidence
from gate.checks.evidence.files import EvidenceFiles, natural
from gate.config import Config
from gate.core import globs, paths
from gate.core.text import FormatError, decode
from gate.markdown.sections import Page
from gate.repo.checkout import Checkout

Verified = tuple[Criterion, Sequence[Evidence]]

# Crucible's own list, by position. MSC-16 (an index in every folder) and MSC-21 (no open blocker) are not citations.
_CRUCIBLE = (
    "documentation-research/SUMMARY.md", "prd/PRD.md", "architecture/ARCHITECTURE.md", "tbox-installation/build",
    "tbox-installation", "{tbox-installation,plugin-records}", "plugin-discovery", "plugin-records", "agent-sdk",
    "agent-sdk/planning", "agent-sdk/validation", "robust-trials/trial-0{1,2,3,4}", "session-logs", "session-logs",
    "validation-artifacts", "", f"{REVIEWS}/decision.md", AUDITS, f"{AUDITS}/oracle-{{1,2,3}}.md",
    f"{AUDITS}/decision.md", f"{AUDITS}/blockers",
)  # fmt: skip


def gather_criteria(config: Config, tree: EvidenceFiles, root: Path) -> tuple[str, list[Verified]]:
    """Return the name of the file that defines the criteria, and the criteria."""
    settings = config.section("completion")
    source = config.path or ""
    if entries := settings.get("criteria"):
        lines = _id_lines(tree, source)
        return source, [_configured(tree, entry, lines.get(entry["id"], 1)) for entry in entries]
    if settings.get("from", "").lower() == "crucible":
        return source, [_of_crucible(tree, root, number) for number in range(1, len(_CRUCIBLE) + 1)]
    if not (document := _document(tree, root, settings.get("from"))):
        return "", []
    page = tree.page(document)
    return page.name, [_verified(tree, criterion) for criterion in read_plan(page)]


def weakened(checkout: Checkout, plan: str, criteria: Sequence[Verified]) -> list[str]:
    """The base's criteria that the change drops from the plan, or drops a path from."""
    before = checkout.at_base(plan) if checkout.change.touches(plan) else None
    now = {criterion.id: {cited.text for cited in criterion.citations} for criterion, _ in criteria}
    with suppress(FormatError):  # the change may be what repairs it
        earlier = read_plan(Page(plan, decode(before))) if before else []
        return [old.id for old in earlier if not {cited.text for cited in old.citations} <= now.get(old.id, set())]
    return []


def _verified(tree: EvidenceFiles, criterion: Criterion) -> Verified:
    return criterion, [evidence for citation in criterion.citations for evidence in tree.verify(citation)]


def _configured(tree: EvidenceFiles, entry: Mapping[str, Any], line: int) -> Verified:
    cited = entry.get("evidence", ())
    marked = [path for path in cited if paths.ending(path) in ("md", "markdown")] or cited
    rules = {"contains": entry.get("contains", ()), "min_bytes": entry.get("min_bytes", 0)}
    citations = [Citation(path, line, **(rules if path in marked else {})) for path in cited]
    return _verified(tree, Criterion(entry["id"], entry.get("text", ""), citations, line))


def _id_lines(tree: EvidenceFiles, config_path: str) -> dict[str, int]:
    """Return the line of each id in the checkout's config. The criteria may come from the base's config."""
    path = tree.checkout.root / config_path
    lines = decode(tree.reader.read(path), "replace").split("\n") if path.is_file() else []
    found = ((number, re.search(r"\bid: *[\"']?([^\s,\"'}]+)", line)) for number, line in enumerate(lines, 1))
    return {match[1]: number for number, match in found if match}


def _document(tree: EvidenceFiles, root: Path, named: str | None) -> Path | None:
    if named:
        found = globs.find_files(named, root) or tree.checkout.require(named, "plan or PRD")
    else:
        found = _named(tree, root / "oracle-plan-reviews", "plan.md") or _named(tree, root / "prd", "prd.md")
    return max(found, key=lambda path: natural(path.parent.as_posix() + "/ " + path.name), default=None)


def _named(tree: EvidenceFiles, folder: Path, name: str) -> list[Path]:
    return [Path(file) for file in tree.files(folder) if file.lower().endswith(f"/{name}")]


def _of_crucible(tree: EvidenceFiles, root: Path, number: int) -> Verified:
    cited = _CRUCIBLE[number - 1]
    criterion = Criterion(f"MSC-{number}", "", [Citation((root / cited).as_posix())])
    if number == len(_CRUCIBLE):
        return criterion, [Evidence(criterion.citations[0], tree.name(criterion.citations[0].text))]
    if cited:
        return _verified(tree, criterion)
    evidence = []
    for folder in sorted(path for path in root.rglob("*") if path.is_dir()):
        parts = folder.relative_to(root).parts
        if parts[0] != OUTPUT and not any(part.startswith(".") for part in parts):
            index = Citation((folder / "INDEX.md").as_posix())
            absent = Evidence(index, tree.name(folder.as_posix()), "missing-marker", NO_INDEX)
            evidence += tree.verify(index) if Path(index.text).exists() else [absent]
    return criterion, evidence
