"""A feature's line coverage by function. It is advice only, so nothing here can fail a run."""

import posixpath
import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from gate.checks.criteria.facts import Function, Origin, Sweep
from gate.checks.inputs import Inputs
from gate.config import Config
from gate.core import globs, paths
from gate.core.grouping import grouped
from gate.core.model import GateError
from gate.repo.checkout import Checkout
from gate.repo.syntax.source import Source
lazy from gate.checks.coverage.formats.lines import FileLines
lazy from gate.checks.coverage.formats.marks import generator_of
lazy from gate.checks.coverage.gather import gather_line_coverage

_ENTRY_POINT = re.compile(r"(?:^|/)(?:__main__\.py|main\.(?:go|rs|py)|Program\.cs)$")
_THIN_LINES = 25


def gather_sweeps(inputs: Inputs, origins: Sequence[Origin]) -> dict[str, Sweep]:
    scopes = ((origin, scope_of(inputs.checkout, inputs.config, origin)) for origin in origins if origin.documents)
    scoped = [(origin, scope) for origin, scope in scopes if scope]
    if not scoped:
        return {}
    with suppress(GateError):
        measured = gather_line_coverage(inputs) or {}
        sweeps = {origin.history_path: _sweep(inputs.checkout, scope, measured) for origin, scope in scoped}
        return {path: sweep for path, sweep in sweeps.items() if sweep.lines}
    return {}


def scope_of(checkout: Checkout, config: Config, origin: Origin) -> list[str]:
    """From the config, else the source files and folders that the documents cite."""
    if configured := config.section("criteria").get("scope", {}).get(origin.name):
        return list(configured)
    spans = (span for extraction in origin.extractions.values() for span in extraction.cited)
    cited = {re.sub(r"(?:::.*|:[\d-]+|/\.\.\.|/\*+)$", "", span).strip("/").removeprefix("./") for span in spans}
    files = {checkout.files.resolve(path) for path in cited if paths.language(path)}
    plausible = (path for path in cited if "/" in path and ".." not in path and len(path) < 200)
    folders = {path for path in plausible if (checkout.root / path).is_dir()}
    is_test = checkout.layout.is_test
    return sorted(path for path in (*files, *folders) if path and not is_test(path) and not is_test(f"{path}/"))


def _sweep(checkout: Checkout, scope: Sequence[str], measured: Mapping[str, FileLines]) -> Sweep:
    in_scope = globs.gitignore_matcher([pattern if "*" in pattern else f"/{pattern.lstrip('/')}" for pattern in scope])
    total = covered = 0
    found: list[Function] = []
    left_out = []
    for path in sorted(filter(in_scope, measured)):
        source = checkout.source(path)
        executable, hit = list(measured[path].executable_lines()), set(measured[path].covered_lines())
        is_thin = _ENTRY_POINT.search(path) and len(executable) <= _THIN_LINES
        if is_thin or generator_of(source.text) is not None:
            left_out.append(path)
            continue
        total, covered = total + len(executable), covered + len(hit)
        found += _functions(path, source, executable, hit)
    return Sweep(scope, total, covered, found, left_out)


def _functions(path: str, source: Source, executable: Sequence[int], hit: set[int]) -> Iterator[Function]:
    owner = dict.fromkeys(executable, f"{path}#{posixpath.basename(path)}")
    seen = Counter[str]()
    for span in source.functions():  # an inner function comes later, and takes its lines from the outer one
        seen[span.name] += 1
        key = f"{path}#{span.name}" + (f"~{seen[span.name]}" if seen[span.name] > 1 else "")
        inside = executable[bisect_left(executable, span.first) : bisect_right(executable, span.last)]
        owner |= dict.fromkeys(inside, key)
    missed = grouped((owner[line], line) for line in executable if line not in hit)
    return (Function(key, path, missed.get(key, [])) for key in dict.fromkeys(owner.values()))
