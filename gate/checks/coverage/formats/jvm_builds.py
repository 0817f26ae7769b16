"""What Maven and Gradle builds have JaCoCo or Kover leave out, each as a setting and its value."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, fromstring

from gate.core.xml import read_xml

_TOOL = re.compile(r"(?i)jacoco|kover")
_STRING = r""""(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'"""
_EXCLUDE = r"\b(?:exclude|excludes|setExcludes|excludedClasses|excludedSourceSets)\b"
_FILTERS = ("annotatedBy", "inheritedFrom", "packages")  # Kover's, besides classes


def maven_exclusions(text: str) -> Iterator[tuple[str, str]]:
    return _excluded(read_xml(text.encode(), lambda _, data: fromstring(data)))


def _excluded(element: Element, is_tool: bool = False, setting: str = "") -> Iterator[tuple[str, str]]:
    tag = element.tag.rpartition("}")[2]
    if tag in ("rules", "dependencies"):  # rules only set the tool's own thresholds
        return
    is_tool = is_tool or bool(_TOOL.search(element.findtext("{*}artifactId", "") if tag == "plugin" else tag))
    if (is_tool and tag.endswith("excludes")) or (setting and tag in _FILTERS):
        setting = tag
    if setting:
        yield from ((setting, value) for value in re.findall(r"[^\s,]+", element.text or ""))
    for child in element:
        yield from _excluded(child, is_tool, setting)


def gradle_exclusions(script: str) -> Iterator[tuple[str, str]]:
    """`script` has no comments. A list is often kept in a variable, which is followed one step."""
    # Blanking the strings keeps their brackets and words from being read as code.
    code = re.sub(_STRING, lambda found: " " * len(found[0]), script)
    for name in _TOOL.finditer(script):
        # Of a line such as `finalizedBy jacocoTestReport`, that is only the rest of the line.
        for keyword in re.compile(_EXCLUDE).finditer(code, name.end(), _end(code, name.end())):
            spans = [(keyword.start(), _end(code, keyword.end()))]
            for variable in set(re.findall(r"\w+", code[keyword.end() : spans[0][1]])):
                definitions = re.finditer(rf"(?:def|va[lr]|^|\.)\s*\b{variable}\b[^\n=(){{]*=", code, re.MULTILINE)
                spans += [(found.end(), _end(code, found.end())) for found in definitions]
            yield from (entry for start, end in spans for entry in _values(script[start:end]))


def _values(expression: str) -> Iterator[tuple[str, str]]:
    setting = "excludes"
    for word in re.findall(rf"{_STRING}|\w+", expression):
        if word[0] in "'\"":
            yield setting, word[1:-1]
        elif word in (*_FILTERS, "classes"):
            setting = word


def _end(code: str, start: int) -> int:
    """Where the expression ends: at a line's end outside brackets, or where the block around it closes."""
    depth = 0
    for mark in re.compile(r"[(\[{]|[)\]}]|(?<![,=+])\n").finditer(code, start):
        if mark[0] in "([{":
            depth += 1
        elif depth and mark[0] != "\n":
            depth -= 1
        elif not depth and mark[0] in "}\n":
            return mark.start()
    return len(code)
