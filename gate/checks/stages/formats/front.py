"""Front matter, which may come below a title, and the one key of it that Gate writes."""

import codecs
import json
import re
from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Any, NamedTuple

from gate.core.text import FormatError
from gate.core.yaml import parse_yaml
from gate.markdown.verdicts import read_flag

_KEY = re.compile(r"""["']?[\w-]+["']? ?:(?:\s|$)""")
_VERDICT_KEY = r"""["']?gate3[_-]verdict["']?\s*:"""


class Front(NamedTuple):
    values: Mapping[str, Any]
    lines: Mapping[str, int]

    def text(self, key: str) -> str:
        value = self.values.get(key)
        return "" if value is None else str(value).strip()

    def line(self, key: str) -> int:
        return self.lines.get(key, 1)

    def flag(self, key: str) -> bool | None:
        """Return None when the value is neither yes nor no."""
        return read_flag(self.text(key) or "no")

    def texts(self, key: str) -> list[str]:
        value = self.values.get(key) or []
        return [str(item).strip() for item in (value if isinstance(value, list) else str(value).split(","))]


def _span(lines: Sequence[str]) -> range:
    """Return the zero-based indexes of the lines between the two `---` lines."""
    texts = [line.strip("\ufeff \t\r\n") for line in lines]
    start = next((index for index, text in enumerate(texts) if text and not text.startswith(("# ", "<!--"))), 0)
    if texts[start : start + 1] != ["---"]:
        return range(0)
    end = next((index for index in range(start + 1, len(texts)) if texts[index] in ("---", "...")), 0)
    if texts[:2] == ["---", "---"]:
        return range(1, 1)
    first = next((text for text in texts[start + 1 : end] if text and not text.startswith("#")), "")
    return range(start + 1, end) if _KEY.match(first) else range(0)


def read_front(source: Sequence[str]) -> Front:
    span = _span(source)
    document = parse_yaml("\n" * span.start + "\n".join(source[span.start : span.stop]))
    if span and not isinstance(document.value, dict):
        raise FormatError("the front matter is not a mapping", span.start + 1)
    names = {key: key.strip().lower().replace("-", "_") for key in document.value or ()}
    return Front(
        {name: document.value[key] for key, name in names.items()},
        {name: document.lines[key,] for key, name in names.items()},
    )


def with_verdict(data: bytes, verdict: str) -> bytes:
    """Return the report with `gate3_verdict` set, and every other byte as it was."""
    encoding = json.detect_encoding(data).removesuffix("-sig")
    if encoding in ("utf-16", "utf-32"):  # named with its byte order, a codec keeps the mark as a character
        encoding += "-le" if data.startswith(codecs.BOM_UTF16_LE) else "-be"
    lines = re.split(r"(?<=\n)|(?<=\r)(?!\n)", data.decode(encoding))
    newline = lines[0][len(lines[0].rstrip("\r\n")) :] or "\n"
    span, entry = _span(lines), f"gate3_verdict: {verdict}{newline}"
    content = [index for index in span if lines[index].strip()[:1] not in ("", "#")]
    indent = _indent(lines[content[0]]) if content else ""
    index = next((index for index in content if re.match(indent + _VERDICT_KEY, lines[index], re.IGNORECASE)), None)
    if index is not None:
        lines[index] = _with_value(lines[index], verdict)
        # The old value may go on below its key.
        below = [other for other in content if other > index]
        for more in takewhile(lambda other: _indent(lines[other]) > indent, below):
            lines[more] = ""
    elif span.start:
        lines.insert(span.stop, indent + entry)
    else:
        mark = "\ufeff" if lines[0].startswith("\ufeff") else ""
        lines[0] = f"{mark}---{newline}{entry}---{newline}{lines[0].removeprefix(mark)}"
    return "".join(lines).encode(encoding)


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" "))]


def _with_value(line: str, value: str) -> str:
    """Replace the line's value, keeping its spacing, quotes and comment."""
    key, _, rest = line.partition(":")
    quoted = re.match(r"""\s*(["']).*?\1""", rest)
    old = (quoted[0] if quoted else re.split(r"(?:^|[ \t])#", rest)[0]).strip()
    if not old:
        return f"{key}: {value}{'' if rest[:1] != '#' else ' '}{rest}"
    quote = old[0] if old[0] in "\"'" and old.endswith(old[0]) else ""
    return f"{key}:{'' if rest[0].isspace() else ' '}{rest.replace(old, quote + value + quote, 1)}"
