"""Source comments that affect coverage: the marks of generated files, and suppressions."""

import re
from collections.abc import Sequence

HEADER_LINES = 10
_GENERATED = r"^[ \t]*+(?://|#|/?\*|--).{0,80}(?:@generated|<auto-?generated|generated\b.{0,200}\bdo not edit)"
_COMMENT = (
    r"(?i:pragma[:\s]?\s*+no\s*+cover)|(?:istanbul|[cv]8) ignore (?!stop)|node:coverage (?:ignore|disable)|:nocov:"
    r"|(?:LCOV|GCOVR|GRCOV)_EXCL_(?:LINE|START)|@codeCoverageIgnore(?!End)|coverage:ignore-(?!end)|\$COVERAGE-OFF"
    r"|coveralls-ignore-(?!stop)|simplecov:disable"
)
_ATTRIBUTE = (
    r"[ \t]*+(?:#!?\[.*(?:coverage\(off\)|no_coverage|not\(tarpaulin)|\[.*ExcludeFromCodeCoverage|@\w*Generated\b)"
)
_HINTS = ("cov", "8 ignore", "istanbul", "tarpaulin", "generated")  # each mark holds one
_REGIONS = {"8 ignore start": "8 ignore stop", "node:coverage disable": "node:coverage enable", ":nocov:": ":nocov:"}


def may_suppress(text: str) -> bool:
    lowered = text.lower()
    return any(hint in lowered for hint in _HINTS) and re.search(f"(?m){_COMMENT}|^[-+]?{_ATTRIBUTE}", text) is not None


def is_suppression(line: str, code: str) -> bool:
    """Whether the line hides code from a coverage tool. `code` is the line without its comments."""
    return bool(re.match(_ATTRIBUTE, code) or (re.search(_COMMENT, line) and not re.search(_COMMENT, code)))


def suppressed_span(lines: Sequence[str], number: int) -> range:
    """The lines that the mark on this one names, for the tools that still list them."""
    line = lines[number - 1]
    for start, stop in _REGIONS.items():
        is_closing = start == stop and sum(start in earlier for earlier in lines[:number]) % 2 == 0
        if start in line and not is_closing:
            return range(number, next((at for at in range(number, len(lines)) if stop in lines[at]), len(lines)) + 1)
    if found := re.search(r"(?:[cv]8|node:coverage) ignore next(?: (\d{1,6}))?", line):
        is_alone = line.lstrip().startswith(("/*", "//"))
        return range(number, number + int(found[1] or is_alone) + 1)
    return range(0)


def generator_of(text: str) -> str | None:
    """Return the generator named in the file's header: empty if it has no name, None if the file is not marked."""
    header = text[:4096].lower()
    for line in header.splitlines()[:HEADER_LINES] if "generated" in header else ():
        if re.match(_GENERATED, line):
            named = re.search(r"\bby (?:the |an? )?\W?([\w-]++)", line)
            return named[1] if named else ""
    return None
