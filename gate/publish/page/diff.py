"""One file of the change: its lines, whether each one ran, and the findings on them."""

from collections.abc import Collection, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from gate.core.grouping import grouped
from gate.core.model import Finding, LineRuns
from gate.core.words import count
from gate.publish.page import anchor, escaped, name_code
from gate.publish.page.cards import card, contrasted, source_line
from gate.publish.page.files import File, Text

_CONTEXT = 3
_HEAD = "<thead><tr><th>Line</th><th>Tests</th><th>Source</th></tr></thead>"


class Drawn(NamedTuple):
    html: str
    lines: Collection[int]  # of the file as it is now
    rows: int


def file_facts(file: File) -> str:
    """What a reader needs to choose a file, without its text."""
    facts = [f"renamed from {name_code(file.old_path)}" if file.old_path else file.kind]
    if file.runs and (lines := len(file.runs.ran) + len(file.runs.missed)):
        tone = "bad" if file.runs.missed else "good"
        facts.append(f'<b class="{tone}">{len(file.runs.ran):,} of {count(lines, "changed line")} ran</b>')
    if found := file.findings.values():
        tone = "bad" if any(finding.blocks for finding in found) else "warn"
        facts.append(f'<b class="{tone}">{count(len(found), "finding")}</b>')
    return " · ".join(facts)


def draw_file(file: File, text: Text, room: int, linked: Collection[int]) -> Drawn:
    """In about `room` rows. `linked` are the lines that need an id."""
    cards = grouped((_line_of(finding, text), card(finding, number)) for number, finding in file.findings.items())
    lines = _chosen_lines(file, text, filter(None, cards), room)
    rows = _Rows(file, text, lines, max(room - len(lines), room // 2), linked)
    body = "".join(rows.draw(cards))
    added, removed = sum(len(hunk.new) for hunk in text.hunks), sum(len(hunk.old) for hunk in text.hunks)
    left_out = added + removed - rows.changed
    note = f"{count(left_out, 'more changed line')} of this file did not fit." if left_out else text.absence
    size = f" · +{added:,} −{removed:,}" if added or removed else ""
    html = (
        f'<details class="file" id="{anchor(file.path)}" open><summary>{name_code(file.path)} '
        f"<small>{file_facts(file)}{size}</small></summary>"
        + "".join(chain.from_iterable(cards.values()))  # those that stand on no drawn line
        + (f'<table class="diff">{_HEAD}<tbody>{body}</tbody></table>' if body else "")
        + (f"<p>{note}</p>" if note else "")
        + "</details>"
    )
    return Drawn(html, lines, len(lines) + rows.removed)


def _first_line(new: range) -> int:
    """Git numbers a hunk that only removes by the line before it."""
    return new.start if new else new.start + 1


def _line_of(finding: Finding, text: Text) -> int:
    """Zero for none. A finding about removed text has no line, and goes where that text was."""
    if finding.line or not finding.before:
        return finding.line if finding.line and finding.line <= len(text.lines) else 0
    first = finding.before.partition("\n")[0].strip()
    lines = (_first_line(hunk.new) for hunk in text.hunks if first in map(str.strip, hunk.removed))
    return min(next(lines, 0), len(text.lines))


def _chosen_lines(file: File, text: Text, with_findings: Iterable[int], room: int) -> set[int]:
    """When not all fit: the lines with findings, then those that did not run, then the rest from the top."""
    chosen, last = set[int](), len(text.lines)
    changed = (line for hunk in text.hunks for line in hunk.new or [_first_line(hunk.new)])
    for line in chain(with_findings, file.runs.missed if file.runs else (), changed):
        if len(chosen) >= room:
            break
        chosen.update(range(max(line - _CONTEXT, 1), min(line + _CONTEXT, last) + 1))
    return chosen


class _Rows:
    def __init__(self, file: File, text: Text, lines: set[int], room_for_removed: int, linked: Collection[int]) -> None:
        self._path, self._text, self._lines, self._linked = file.path, text, lines, linked
        self._ran, self._missed = map(set, file.runs or LineRuns())
        self._added: dict[int, str] = {}
        self._removed: dict[int, str] = {}  # rows, by the line that follows them
        self.removed = 0
        end = len(text.lines) + 1
        for hunk in text.hunks:
            new, first = [line for line in hunk.new if line in lines], _first_line(hunk.new)
            old = hunk.removed[: room_for_removed - self.removed] if first in lines or first == end else ()
            before, after = contrasted(old, [text.lines[line - 1] for line in new])
            self._added.update(zip(new, after, strict=True))
            self._removed[first] = "".join(
                map('<tr class="del"><td>{}<td><td>{}</tr>'.format, hunk.old, before, strict=False)
            )
            self.removed += len(old)
        self.changed = self.removed + len(self._added)

    def draw(self, cards: dict[int, list[str]]) -> Iterator[str]:
        """Takes out of `cards` those that it places."""
        previous = 0
        for line in sorted(self._lines):
            if previous and line > previous + 1:
                yield '<tr class="gap"><td colspan="3">⋯</td></tr>'
            yield self._removed.get(line, "")
            yield self._row(line)
            if line in cards:
                yield f'<tr class="cards"><td colspan="3">{"".join(cards.pop(line))}</td></tr>'
            previous = line
        yield self._removed.get(len(self._text.lines) + 1, "")

    def _row(self, line: int) -> str:
        name = f' id="{anchor(self._path, line)}"' if line in self._linked else ""
        # An unchanged line can be the start of a statement whose later lines are changed.
        style, run = (" missed", "not run") if line in self._missed else ("", "ran" if line in self._ran else "")
        is_added = line in self._added
        source = self._added[line] if is_added else escaped(source_line(self._text.lines[line - 1]))
        return f'<tr class="{"add" if is_added else "same"}{style}"{name}><td>{line}<td>{run}<td>{source}</tr>'
