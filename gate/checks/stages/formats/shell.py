"""Just enough shell syntax to take a command out of a table cell and find its placeholders and variables."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_PIECE = re.compile(
    r"""(?P<single>'[^']*'?)|(?P<quote>")|(?P<open>\$?\()|(?P<close>\))"""
    r"""|(?P<operator>(?:\\*\|){1,2}|&&|;)|(?P<plain>\\+.?|[^'"()|&;\\$]+|.)""",
    re.DOTALL,
)
_QUOTED_PIECE = re.compile(r"""(?P<quote>")|(?P<open>\$\()|(?P<double>(?:\\.|\$(?!\()|[^"\\$])++|.)""", re.DOTALL)
_TOOL = re.compile(r"(?<![\w.-])([efz]?grep|rg|g?sed|jq|yq|g?awk|perl|python3?|node|(?:ba|z)?sh)(?![\w./-])")
_OTHER_SYNTAX = {
    "grep": re.compile(r"\s(?:-[a-zA-Z]*[EPF]|--(?:extended|perl)-regexp|--fixed-strings)"),
    "sed": re.compile(r"\s(?:-[a-z]*[Er]|--regexp-extended)"),
}
_AT_EDGE = re.compile(r"^'?\^?\\\||\\\|\$?'?$")
_PLACEHOLDER = re.compile(
    r"(?<!<)<[^\W\d][\w-]*(?: [\w-]+){0,4}>|(?<![$@^%])\{[^\W\d][\w-]*\}|(?<!\S)(?:\.\.\.|…|[同该]文件|同上)(?![^\s;])"
)
_VARIABLE = re.compile(r"(?<!\\)\$(?:([A-Za-z_]\w*)|\{([A-Za-z_]\w*+)(?!:?[-=+]))")
_ASSIGNED = re.compile(r"(?<![\w$-])([A-Za-z_]\w*)\+?=|\b(?:for|read|mapfile|readarray)((?: +-?\w+){1,8})")
_OF_THE_SHELL = re.compile(
    r"_|BASH\w*|(?:OLD)?PWD|RANDOM|SECONDS|PIPESTATUS|LINENO|REPLY|IFS|E?UID|PPID|OSTYPE|HOSTNAME"
)
_ALWAYS_SUCCEEDS = re.compile(r"\s*(?:echo|printf|true|:|tail|head|tee|cat|wc|sort|uniq|cut|tr|exit 0)(?![\w.-])")
_BARE_FILTER = re.compile(r"(?:wc|cat|head|tail|sort)(?: -\w+)*|[ef]?grep(?: -[ciEFnoqvwxABC\d]+)*(?: [\w\"]+)?")
_READER = re.compile(
    r"[\W_]*$|(?:! |xargs )?(?:\w+=|\[|(?:cd|test|if|echo|printf|[ef]?grep|rg|wc|ls|cat|head|tail|sort|uniq|cut|tr|bc"
    r"|diff|cmp|find(?!.* -delete)|awk|sed(?!.* -\w*i)|git (?:diff|status))\b)(?!.*(?<!2)>)"
)
_MAX_NESTING = 4


class Piece(NamedTuple):
    kind: str  # plain, single, double, quote, open, close or operator
    text: str
    command: int  # counts the simple commands


def pieces(command: str) -> Iterator[Piece]:
    outer: list[tuple[bool, int]] = []
    position, quoted, current, started = 0, False, 0, 0
    while found := (_QUOTED_PIECE if quoted else _PIECE).match(command, position):
        kind, position = found.lastgroup or "plain", found.end()
        yield Piece(kind, found[0], current)
        if kind == "quote":
            quoted = not quoted
        elif kind == "close" and outer:
            quoted, current = outer.pop()
        elif kind in ("open", "operator"):
            outer += [(quoted, current)] if kind == "open" else []
            quoted, current, started = False, started + 1, started + 1


def unescape_pipes(cell: str, depth: int = 0) -> str:
    """In a table `\\|` stands for a pipe, except where basic grep or sed needs the backslash to mean "or"."""
    parts = list(pieces(cell))
    words: dict[int, list[str]] = {}
    for piece in parts:
        words.setdefault(piece.command, []).append(piece.text if piece.kind == "plain" else " ")
    syntaxes = {number: _syntax("".join(texts)) for number, texts in words.items()}
    return "".join(_unescaped(piece, syntaxes[piece.command], depth) for piece in parts)


def _syntax(words: str) -> str:
    tool = next(iter(_TOOL.findall(words)), "").removeprefix("z").replace("gsed", "sed")
    if tool.endswith("sh"):
        return "shell"
    if tool in _OTHER_SYNTAX and not _OTHER_SYNTAX[tool].search(words):
        return "basic"
    is_fixed = tool == "fgrep" or re.search(r"\s(?:-[a-zA-Z]*F|--fixed-strings)", words)
    return "extended" if tool in ("grep", "egrep", "rg") and not is_fixed else ""


def _unescaped(piece: Piece, syntax: str, depth: int) -> str:
    text = piece.text
    if "\\|" not in text:
        return text
    if syntax == "shell" and piece.kind == "single" and depth < _MAX_NESTING:
        return "'" + unescape_pipes(text[1:], depth + 1)
    # An empty alternative matches every line, so a pipe at a pattern's edge is a table's pipe to be searched for.
    is_literal = _AT_EDGE.search(text) is not None and (piece.kind == "single" or text.startswith(("^", "\\|")))
    is_alternation = syntax == "basic" and not is_literal and not text.startswith(("'s\\|", "s\\|"))
    keeps = is_alternation or (syntax == "extended" and is_literal)
    if keeps and piece.kind in ("single", "double"):
        return text.replace("\\\\|", "\\|")
    return text.replace("\\|", "|")


def masked(command: str) -> str:
    """Return the command with its quoted text blanked, and everything else in its place."""
    quoted = ("single", "double")
    return "".join("_" * len(piece.text) if piece.kind in quoted else piece.text for piece in pieces(command))


def placeholder_in(command: str) -> str:
    # In quotes, brackets are usually text to search for, but not where they start a path.
    found = _PLACEHOLDER.search(masked(command)) or re.search(r"""(?<=\s['"])<\w[\w-]*>(?=/)""", command)
    return found[0] if found else ""


def lacks_input(command: str) -> bool:
    """Return whether it starts with a filter that is given no file, as `wc -l` is, and so would read nothing."""
    return _BARE_FILTER.fullmatch(masked(command).partition("|")[0].strip()) is not None


def free_variables(command: str) -> list[str]:
    """Return the variables that the command reads, with no default, and does not set."""
    text = "".join(" " if piece.kind == "single" else piece.text for piece in pieces(command))
    assigned = {name for single, several in _ASSIGNED.findall(text) for name in (single, *several.split())}
    read = {plain or braced for plain, braced in _VARIABLE.findall(text)}
    return sorted(name for name in read - assigned if not _OF_THE_SHELL.fullmatch(name))


def is_simple(command: str) -> bool:
    """Return whether its exit code covers the whole command: it has no pipe, `||` or `;`."""
    return not re.search(r"[|;]", masked(command).rstrip("; "))


def hides_exit(command: str) -> bool:
    """Return whether it ends in something that succeeds whatever came before, such as `| tail`, `; echo $?` or `&`."""
    text = masked(command).rstrip("; ")
    if text.endswith("&"):
        return True
    before, last = ("", *re.split(r"[|;]", text))[-2:]
    is_compound = bool(before) or "||" in command
    return is_compound and ")" not in last and _ALWAYS_SUCCEEDS.match(last) is not None


def is_negated(command: str) -> bool:
    """Return whether it succeeds by finding nothing."""
    return re.search(r"(?:^|[\s(])(?:! (?:[ef]?grep|rg|git grep)|-z) ", masked(command)) is not None


def has_fallback(command: str) -> bool:
    """Return whether it prints a fallback message when it finds nothing."""
    return re.search(r"\|\|\s*(?:echo|printf)\b", masked(command)) is not None


def only_reads(command: str) -> bool:
    """Return whether it only looks at files, and runs nothing of the project's."""
    return all(map(_READER.match, simple_commands(re.sub(r"\\[();]", "", command))))


def simple_commands(command: str) -> list[str]:
    """Return each simple command, without its quoted text."""
    return [part.strip() for part in re.split(r"[|;()]|&&", masked(command)) if part.strip()]
