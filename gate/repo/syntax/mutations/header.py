"""Where a line of one's own can go at the top of a source file."""

from gate.core import paths
from gate.repo.syntax import grammar_of
from gate.repo.syntax.mutations.dismissed import bare, operands
from gate.repo.syntax.mutations.rules import STRINGS
from gate.repo.syntax.tree import TreeSource

_BOM = "\ufeff".encode()


def header_end(path: str, content: bytes) -> int:
    """The end of what has to come first: a shebang, a docstring and future imports, or a package clause."""
    end = len(_BOM) if content.startswith(_BOM) else 0
    if paths.language(path) == "javascript":
        return content.find(b"\n") + 1 if content.startswith(b"#!", end) else end
    root = TreeSource(content.decode(), grammar_of(path)).root
    for node in operands(root):
        if node.type not in ("package_clause", "future_import_statement") and bare(node).type not in STRINGS:
            return max(end, node.start_byte - node.start_point.column) if path.endswith(".py") else end
        end = node.end_byte
    return end
