"""The repository as the coverage check sees it: its packages, and the text of its source files."""

import re

from gate.checks.coverage.formats.marks import HEADER_LINES, generator_of
from gate.checks.coverage.scope import Scope, manifest_kind
from gate.config import Config
from gate.core import paths
from gate.core.cache import cached
from gate.core.text import decode
from gate.repo.checkout import Checkout


@cached
def gather_scope(checkout: Checkout, config: Config) -> Scope:
    section = config.section("coverage")
    manifests = filter(manifest_kind, checkout.files.paths)
    return Scope(
        manifests,
        checkout.layout,
        section.get("exclude", ()),
        section.get("include", ()),
        checkout.prefix,
    )


def holds_code(checkout: Checkout, config: Config, path: str) -> bool:
    source = checkout.source(path)
    return not is_generated(checkout, config, path, source.text) and bool(source.code_lines())


def is_generated(checkout: Checkout, config: Config, path: str, text: str) -> bool:
    """Anyone can type the mark, so the base must bear it out: on this file or, for a new one, on another like it."""
    if (generator := generator_of(text)) is None or gather_scope(checkout, config).is_included(path):
        return False
    status = checkout.change.status.get(path)
    if status is None or (status == "?" and checkout.environment.ci):  # unchanged, or written by an earlier step
        return True
    if status not in "MR":
        return (paths.language(path), generator) in _generators_at_base(checkout)
    before = checkout.at_base(path)
    return generator_of(decode(before or b"", "replace")) is not None


@cached
def _generators_at_base(checkout: Checkout) -> set[tuple[str | None, str | None]]:
    endings = {f"*.{paths.ending(path)}" for path in checkout.change.present if paths.language(path)}
    search = ("grep", "-z", "-n", "-I", "-i", "--no-color", "--no-column", "--no-recurse-submodules", "-e", "generated")
    found = checkout.history.git.attempt("--no-literal-pathspecs", *search, checkout.start, "--", *sorted(endings))
    hits = re.findall(r"(?m)^\w++:([^\0\n]++)\0(\d++)\0(.*)", found.stdout.decode(errors="replace"))
    return {(paths.language(path), generator_of(line)) for path, number, line in hits if int(number) <= HEADER_LINES}
