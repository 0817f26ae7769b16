"""A suite's command, cut down to what starts its runner, so that a person can give it one test."""

import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from gate.runner.adapters import find_adapter
from gate.runner.shell import Word, steps_of

_RUNNER_WORD = {"pytest": r"py\.?test", "go": "test", "jest": r"jest(?:\.js)?", "vitest": r"vitest(?:\.mjs)?"}
# One test would overwrite the suite's reports, and fail its coverage threshold.
_DROPPED = r"--?json|--cov(?:-.*)?|--coverage(?:\..*)?|-cover\w*|--junit-?xml|--outputFile.*|--reporters?|--pyargs"
_DROPPED_WITH_VALUE = (
    r"--cov(?:-report|-config|-fail-under|-context)?|-cover(?:profile|pkg|mode)|--junit-?xml|--outputFile.*"
    r"|--reporters?|--pyargs"
)
# A path after one of these is the option's value, and selects no tests.
_TAKES_A_PATH = (
    r"-[ckmopCW]|--?(?:config|config-file|rootdir|rootDir|roots?|dir|confcutdir|basetemp|ignore|ignore-glob|deselect"
    r"|exclude|projects?|workspace|setupFiles\w*|doctest-glob|tags|modfile|overlay|outputdir|run|skip)"
)
_CANNOT_BE_CUT = r"[(){}#`]|<<|\b(?:if|case)\b"


class Launcher(NamedTuple):
    runner: str
    command: str  # a test's arguments go at its end
    moves_to: str  # where its `cd` steps lead


def find_launcher(command: str, folder: Path) -> Launcher | None:
    """It keeps the steps before the runner, and the runner's options. It drops paths, reports and later steps."""
    if (adapter := find_adapter(command, folder)) is None:
        return None
    steps = steps_of(command)
    is_runner = re.compile(rf"(?:.*/)?{_RUNNER_WORD[adapter.name]}").fullmatch
    calls = (step for step in steps if "install" not in step.texts and any(map(is_runner, step.texts)))
    if (step := next(calls, None) if adapter.name == "pytest" else adapter.step) is None:
        return None
    moves = [other.texts[-1] for other in steps[: steps.index(step)] if other.program == "cd"]
    before = command[: step.words[0].start]
    if re.search(_CANNOT_BE_CUT, re.sub(r"\$\{\w+\}|\$\([^()]*\)", "", before)) or re.search("[$~]", "".join(moves)):
        return None
    moves_to, words = posixpath.join(".", *moves), step.words
    if not adapter.script:
        own = 1 + next(at for at, word in enumerate(words) if is_runner(word.text))
        words = [*words[:own], *_options(words[own - 1 :], folder / moves_to)]
    started = " ".join(command[word.start : word.end] for word in words)
    return Launcher(adapter.name, f"{_on_one_line(before)}{started} {adapter.separator}".strip(), moves_to)


def _options(words: Sequence[Word], folder: Path) -> Iterator[Word]:
    for before, word in pairwise(words):
        if word.text.startswith("-"):
            is_kept = not re.fullmatch(_DROPPED, word.text.partition("=")[0])
        elif re.fullmatch(_DROPPED_WITH_VALUE, before.text):
            is_kept = False
        else:
            is_kept = bool(re.fullmatch(_TAKES_A_PATH, before.text)) or not _selects_tests(word.text, folder)
        if is_kept:
            yield word


def _selects_tests(word: str, folder: Path) -> bool:
    return bool(re.search(r"\*|::|\.\.\.$|^\$\(go list", word)) or os.path.exists(folder / word)  # noqa: PTH110


def _on_one_line(steps: str) -> str:
    joined = re.sub(r"\\\n\s*|(?<=[&|;])[ \t]*\n\s*", " ", steps.lstrip())
    return re.sub(r"[ \t]*\n\s*", "; ", joined)
