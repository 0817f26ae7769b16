"""Evidence paths as documents cite them, and what a cited file must hold."""

import json
import posixpath
import re
from collections.abc import Sequence
from typing import NamedTuple

from gate.core.text import FormatError, decode
from gate.core.words import some
from gate.markdown.blocks import Line

MAX_ALTERNATIVES = 256
_LINES = re.compile(r"(?::|#L)(\d{1,9})(?:[-–]L?(\d{1,9}))?$")
_CHOICE = re.compile(r"\{([^{}]*,[^{}]*)\}")
_VARIABLE = re.compile(r"<[^<>/]*>|\{[^{}/]*\}")
_TEMPLATE = re.compile(r"[<{](?:[^<>{}]*\b)?(?:path|file|filename|todo|tbd|placeholder)\b[^<>{}]*[>}]", re.IGNORECASE)
_WORD = re.compile(r"(?:\{[^{}\s]*\}|[^\s,;()\"'“”，；。、（）：→|])+")
_PATH = re.compile(r"[\w*>}.][/\\]|[\w*>}\]]\.[A-Za-z]\w{0,9}(?:[:#][\dL–-]+)?$")
_TEXT_ENDINGS = frozenset({"md", "markdown", "txt", "json", "jsonl", "ndjson", "yaml", "yml"})
_BLANK = " \t\r\n\f\v\0\xa0\u3000\u200b\ufeff"
_PLACEHOLDERS = {
    "<": re.compile(r"<(?:TODO|todo|placeholder|PLACEHOLDER)>(?!`)"),
    "(": re.compile(r"\.\.\. \(truncated\)(?!`)"),
}
# What to do about each problem of an `Evidence`.
FIXES = {
    "missing-file": "Produce the evidence, or correct the path.",
    "empty-file": "Put the real output in it.",
    "missing-marker": "Produce the evidence again, whole, or correct what is asked of it.",
    "malformed": "Produce the file again, whole and as UTF-8.",
    "outside-root": "Put the file itself in the repository.",
    "insufficient-evidence": "Cite the path of a file, or of the folder that is the artifact.",
}


class Citation(NamedTuple):
    text: str
    line: int = 1  # of the document that cites it
    beside: str = ""  # the folder of the path cited just before, where a bare name is looked for first
    contains: Sequence[str] = ()
    min_bytes: int = 0


class Evidence(NamedTuple):
    """The result of checking a citation. `problem` is a finding's code, and empty when the evidence is in order."""

    citation: Citation
    path: str  # from the repository's root; as cited when nothing is there
    problem: str = ""
    cause: str = ""
    line: int | None = None  # where the problem is, when it is inside `path`
    files: Sequence[str] = ()


def is_path(word: str) -> bool:
    return _PATH.search(word) is not None and "://" not in word and word.lower() not in ("n/a", "and/or", "yes/no")


def paths_in(text: str) -> list[str]:
    """Return the words of a sentence that look like paths."""
    words = (word.rstrip(".:").strip("`") for word in _WORD.findall(text))
    return [word for word in words if is_path(word)]


def some_paths(paths: Sequence[str]) -> str:
    return some([f"`{path}`" for path in paths], 3)


def citations_in(line: Line) -> list[Citation]:
    """Return the paths on an `Evidence:` line. Text without a path becomes one citation, which fails later."""
    text = re.sub(r"(?:^|\s)\([^()]*\)", " ", line.text)
    spans = [span for span in line.code if span in text]
    for span in sorted(spans, key=len, reverse=True):
        text = text.replace(span, " ")
    words = [*spans, *paths_in(text)]
    if not spans and all(" " not in part.strip() for part in re.split(r"[,;]| \+ ", text)):
        words = [word for word in _WORD.findall(text) if word != "+"]
    cited: list[Citation] = []
    for word in words or [text.strip()]:
        before = _LINES.sub("", cited[-1].text) if cited else ""
        if before and re.fullmatch(r"\.(?:md|json|jsonl|log|txt|html|csv|xml|png)", word):
            word = posixpath.splitext(before)[0] + word
        beside = (posixpath.dirname(before) or cited[-1].beside) if before and "/" not in word else ""
        cited.append(Citation(word.removesuffix(".") or word, line.number, beside))
    return [citation for citation in cited if citation.text]


def split_lines(text: str) -> tuple[str, tuple[int, int] | None]:
    """Split `main.py:42-46` into its path and its first and last line."""
    found = _LINES.search(text)
    return (text[: found.start()], (int(found[1]), int(found[2] or found[1]))) if found else (text, None)


def is_template(text: str) -> bool:
    return any(_TEMPLATE.fullmatch(variable) for variable in _VARIABLE.findall(text))


def alternatives(text: str) -> list[str]:
    """Return one pattern for each choice of `{a,b}`, with `*` for a variable such as `<id>`."""
    done, pending = [], [text]
    while pending:
        pattern = pending.pop()
        if choice := _CHOICE.search(pattern):
            head, tail = pattern[: choice.start()], pattern[choice.end() :]
            pending += [head + option.strip() + tail for option in reversed(choice[1].split(","))]
        else:
            done.append(_VARIABLE.sub("*", pattern))
        if len(done) + len(pending) > MAX_ALTERNATIVES:
            raise FormatError(f"names more than the limit of {MAX_ALTERNATIVES} alternatives")
    return done


def content_of(data: bytes, ending: str) -> str:
    """Return a file's text, or "" if it is blank. Documents and JSON must be well formed; logs and images need not."""
    text = decode(data, "strict" if ending in _TEXT_ENDINGS else "replace")
    if not text.lstrip(_BLANK):
        return ""
    if ending == "json":
        _parse_json(text, 0)
    elif ending in ("jsonl", "ndjson"):
        for before, line in enumerate(text.split("\n")):
            if line.strip():
                _parse_json(line, before)
    return text


def _parse_json(text: str, lines_before: int) -> None:
    try:
        json.loads(text)
    except json.JSONDecodeError as error:
        raise FormatError(f"not valid JSON ({error.msg.removesuffix(' at')})", lines_before + error.lineno) from error
    except (RecursionError, ValueError) as error:
        raise FormatError("JSON nested too deeply, or with too long a number", lines_before + 1) from error


def refuse_placeholders(text: str) -> None:
    """Raise an error if the text has a placeholder or a truncation marker, unless that is quoted as code."""
    for mark, pattern in _PLACEHOLDERS.items():
        if mark in text and (found := pattern.search(text)):
            raise FormatError(f"still holds `{found[0]}`", text.count("\n", 0, found.start()) + 1)
