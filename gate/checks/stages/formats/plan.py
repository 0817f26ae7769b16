"""The files that a handoff plans to change. One that it lists to be read or kept is not among them."""

import re
from collections.abc import Iterator, Sequence

from gate.checks.evidence.citations import paths_in
from gate.core import globs
from gate.markdown.blocks import Line
from gate.markdown.phrases import means_none, strip_symbols
from gate.markdown.sections import Page, Section

_CHANGE = r"(?:be )?(?:creat|modif|chang|edit|updat|add|delet|remov|renam|mov|touch|writ|rewrit|replac|fix|migrat)"
_TITLE = (
    rf"files? (?:to {_CHANGE}|structure|changed|affected|list)|(?:new|modified|changed) files"
    r"|(?:修改|新增|新建|涉及)的?文件|文件(?:结构|清单|变更)"
)
_LEFT_ALONE = (
    r"read[ -]only|(?:for )?reference only|un(?:changed|touched|modified)|no changes?|keep as[ -]is"
    r"|(?:do not|don't|must not|never|not to|not) (?:be )?(?:modif|touch|chang|edit)\w*"
    r"|只读|不修改|不改动?|保持不变|仅参考"
)
_ROLE = r"read|keep|kept|preserved?|references?|inputs?|context|参考|保留|阅读"
_OTHER_TITLE = (
    rf"grounded against|files? not|files? to (?!{_CHANGE})|do not|out of scope|{_LEFT_ALONE}"
    rf"|(?:{_ROLE})(?: files?|文件)?\s*(?:$|[(:])"
)
# The whole remark must say so: `keep the old name as an alias` describes a change.
_REMARK = re.compile(rf"(?:{_LEFT_ALONE}|{_ROLE})\W*", re.IGNORECASE)
_REMARK_START = re.compile(r"(?:^|\s)[#(]| [—–-] ")


def planned_files(page: Page) -> list[str]:
    others = page.sections(_OTHER_TITLE)
    files: list[str] = []
    for line, cells in (entry for section in page.sections(_TITLE) for entry in _entries(section)):
        text, *remarks = _REMARK_START.split(line.text.strip())
        labels = [*remarks, *cells, *text.split(":")]
        is_left_alone = any(_REMARK.fullmatch(strip_symbols(label)) for label in labels)
        if not (is_left_alone or means_none(text) or any(other.contains(line.number) for other in others)):
            files += paths_in(text) or re.findall(r"^\w+file$", text)
    return list(dict.fromkeys(path.replace("\\", "/").removeprefix("./") for path in files))


def is_listed(path: str, planned: Sequence[str]) -> bool:
    # A catch-all such as `**` does not show that the author considered this path.
    named = (file for file in planned if re.match(r"[^*]+/|[^*]+$", file))
    return any(globs.matches_within(path, globs.literal_brackets(file)) for file in named)


def _entries(section: Section) -> Iterator[tuple[Line, Sequence[str]]]:
    """Yield each line that may name a file, with the cells of its row."""
    yield from ((line, ()) for block in section.of_kind("fence") for line in block.lines)
    for table in section.tables():
        yield from ((row.cell(table.column(".*file|path|文件|路径") or 0), row.texts) for row in table.rows)
    yield from ((line, ()) for block in section.blocks if block.kind == "item" for line in list(block.all_lines())[:1])
