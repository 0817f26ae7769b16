"""A finding on the page: in full as a card, or as a short entry that leads to its card."""

from collections.abc import Container, Mapping, Sequence
from itertools import compress, count
from operator import ne

from gate.core.model import Badge, Finding, Tone, Verdict
from gate.core.secrets import redact
from gate.core.words import shorten
from gate.publish.groups import level_of, place_of, title_of
from gate.publish.page import cell_html, escaped, name_code, prose, shown

_LONGEST_LINE = 400
_OPEN_MEMBERS = 5
_WORD_CHARACTERS = "".join(filter(str.isalnum, map(chr, range(128))))
_TONES: dict[str, Tone] = {
    Verdict.PASS: "good",
    Verdict.SKIP: "muted",
    "warning": "warn",
    "notice": "muted",
    "waived": "warn",
    "review": "warn",
}


def badge(text: str) -> Badge:
    return Badge(text, _TONES.get(text, "bad"))


def source_line(line: str) -> str:
    """Characters that hide or reorder text are spelled out, since a reviewer must see that they are there."""
    line = shorten(redact(line.removesuffix("\r")), _LONGEST_LINE)
    if line.replace("\t", "").isprintable():
        return line
    return "".join(char if char.isprintable() or char == "\t" else ascii(char)[1:-1] for char in line)


def contrasted(before: Sequence[str], after: Sequence[str]) -> tuple[list[str], list[str]]:
    """Both sides as HTML. Where each line has a counterpart, the part in which they differ is marked."""
    old, new = list(map(source_line, before)), list(map(source_line, after))
    if len(old) != len(new):
        return list(map(escaped, old)), list(map(escaped, new))
    pairs = list(map(_marked, old, new, strict=True))
    return [pair[0] for pair in pairs], [pair[1] for pair in pairs]


def _shared_start(first: str, second: str) -> str:
    """Up to the word in which they first differ."""
    end = next(compress(count(), map(ne, first, second, strict=False)), min(len(first), len(second)))
    is_in_word = first[end : end + 1].isalnum() or second[end : end + 1].isalnum()
    return first[:end].rstrip(_WORD_CHARACTERS) if is_in_word else first[:end]


def _marked(old: str, new: str) -> tuple[str, str]:
    start = _shared_start(old, new)
    end = _shared_start(old[len(start) :][::-1], new[len(start) :][::-1])[::-1]
    if old == new or not (start + end).strip():
        return escaped(old), escaped(new)
    left, right = f"{escaped(start)}<mark>", f"</mark>{escaped(end)}"
    removed, added = old[len(start) : len(old) - len(end)], new[len(start) : len(new) - len(end)]
    return f"{left}{escaped(removed)}{right}", f"{left}{escaped(added)}{right}"


def _heading(finding: Finding, title: str) -> str:
    return f"{cell_html(badge(level_of(finding))._replace(text=finding.code))} {title}"


def _title(finding: Finding) -> str:
    place = place_of(finding)
    if place == finding.subject:
        place = ""
    elif finding.line and finding.file and finding.subject.startswith(finding.file):
        place = f"line {place.rpartition(':')[2]}"
    subject = name_code(title_of(finding)) if finding.subject else ""
    return f"{subject} <small>{shown(place)}</small>" if place else subject


def entry(group: Mapping[int, Finding], placed: Container[int]) -> str:
    """Findings with one cause, by number. Each leads to its card in the change, or holds it if it is not `placed`."""
    (number, first), *others = group.items()
    if not (others or number in placed):
        return card(first, number)
    members = [_member(finding, number, number in placed, first.message) for number, finding in group.items()]
    heading = _heading(first, f"<small>× {len(group):,}</small>" if others else members[0])
    listed = "".join(f"<li>{member}" for member in members[:_OPEN_MEMBERS])
    if rest := "".join(f"<li>{member}" for member in members[_OPEN_MEMBERS:]):
        listed += f"<li><details><summary>{len(members) - _OPEN_MEMBERS} more</summary><ul>{rest}</ul></details>"
    body = f"<p>{prose(first.message)}</p>" + (f"<ul>{listed}</ul>" if others else "")
    return f'<div class="card {badge(level_of(first)).tone}">{heading}{body}</div>'


def _member(finding: Finding, number: int, is_placed: bool, said: str) -> str:
    title = _title(finding)
    if not is_placed:
        return f"<details><summary>{title}</summary>{card(finding, number)}</details>"
    remark = f" {prose(finding.message)}" if finding.message != said else ""
    return f'<a href="#finding-{number}">{title}</a>{remark}'


def card(finding: Finding, number: int) -> str:
    level = level_of(finding)
    parts = [_heading(finding, f"{_title(finding)} <small>· {level}</small>"), f"<p>{prose(finding.message)}</p>"]
    if finding.before or finding.after:
        parts.append(_side_by_side(finding.before, finding.after))
    if finding.fix:
        parts.append(f"<p><b>Fix:</b> {prose(finding.fix)}</p>")
    if finding.paste:
        parts.append(f'<pre class="copy">{shown(finding.paste)}</pre>')
    if finding.reproduce:
        parts.append(f'<p><b>Reproduce:</b></p><pre class="copy">{shown(finding.reproduce)}</pre>')
    if finding.detail and finding.detail != finding.message:
        parts.append(f"<details><summary>Output</summary><pre>{shown(finding.detail)}</pre></details>")
    return f'<div class="card {badge(level).tone}" id="finding-{number}" tabindex="-1">{"".join(parts)}</div>'


def _side_by_side(before: str, after: str) -> str:
    sides = contrasted(*(text.split("\n") if text else [] for text in (before, after)))
    old, new = ("\n".join(lines) or "<i>nothing</i>" for lines in sides)
    if not after:
        return f'<small>Removed</small><pre class="del">{old}</pre>'
    return (
        f'<div class="sides"><div><small>Before</small><pre class="del">{old}</pre></div>'
        f'<div><small>After</small><pre class="add">{new}</pre></div></div>'
    )
