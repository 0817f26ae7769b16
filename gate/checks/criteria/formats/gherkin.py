"""The scenarios of a feature file or a fence."""

import re
from collections.abc import Iterable, Iterator

from gate.checks.criteria.formats import leads
from gate.checks.criteria.formats import vocabulary as words
from gate.markdown.blocks import Line

LANGUAGES = ("", "gherkin", "feature", "cucumber", "bdd", "text", "txt", "plain", "plaintext")
_BACKGROUND = words.listed(words.BACKGROUND)
_NOT_SCENARIO = words.listed(words.NOT_SCENARIO)


def is_feature_file(text: str) -> bool:
    return re.match(r"(?:[ \t]*+(?:[#@].*+)?\n){0,50}[ \t]*Feature:", text) is not None


def scenarios(lines: Iterable[Line]) -> Iterator[list[Line]]:
    for part in _parts(lines):
        steps = {"and" if line.text.startswith("* ") else leads.step_of(line.text) for line in part} - {""}
        is_titled = leads.is_scenario(part[0].text) or (steps and _keyword(part[0]) == "example")
        if is_titled or (_is_steps(part) and (len(steps) > 1 or leads.has_then(part[0].text))):
            yield part


def _keyword(line: Line) -> str:
    keyword, colon, _ = line.text.partition(":")
    return keyword.strip().lower() if colon else ""


def _parts(lines: Iterable[Line]) -> Iterator[list[Line]]:
    """Split at each keyword and, where scenarios have no titles, at the first step of each."""
    part: list[Line] = []
    titled = has_then = quoting = False
    for line in (line._replace(text=line.text.strip()) for line in lines):
        quoting ^= line.text.startswith('"""')
        if not quoting and line.text[:1] in ("", "#", "@"):
            continue
        keyword, step = _keyword(line), leads.step_of(line.text)
        holds_steps = leads.is_scenario(line.text) or keyword == "example" or keyword in _BACKGROUND
        is_first_step = step in ("given", "when") and not titled and (has_then or not _is_steps(part))
        if not quoting and (holds_steps or keyword in _NOT_SCENARIO or is_first_step):
            yield from [part] if part else ()
            part, titled, has_then = [], holds_steps, False
        part.append(line)
        has_then = has_then or (bool(step) and leads.has_then(line.text))
    yield from [part] if part else ()


def _is_steps(part: list[Line]) -> bool:
    return bool(part and leads.step_of(part[0].text))
