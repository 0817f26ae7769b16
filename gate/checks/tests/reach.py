"""How far one edit of a test file can reach: whether the base's tests need to run again because of it."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from difflib import SequenceMatcher

from gate.checks.tests.edits import Reach
from gate.repo.syntax.block import Block
from gate.repo.syntax.source import Source
from gate.repo.syntax.tree import TreeSource

# Runners look for these names, so defining one changes tests that never mention it.
_HOOKS = re.compile(
    r"(?i)(?:async)?(?:set_?up|tear_?down).*|pytest.*|__\w+__|collect_ignore.*|load_tests|run|assert.*|fail.*|\*"
)


def is_readable(source: Source) -> bool:
    return isinstance(source, TreeSource) and not source.root.has_error


def reach_of(before: Source, after: Source) -> Reach:
    if not (isinstance(before, TreeSource) and isinstance(after, TreeSource)):
        return "none" if _only_inserts_tests(before, after) else "file"
    if not (is_readable(before) and is_readable(after)) or before.respelt_lines() != after.respelt_lines():
        return "file"
    lost, added = _difference(before.blocks, after.blocks), _difference(after.blocks, before.blocks)
    known = {word for block in before.blocks for word in (*block.words, *block.names)} if added else set()
    groups = {(*block.scope, *block.names) for block in before.blocks if block.kind == "group"} | {()}
    tests = {(block.scope, block.name) for block in before.blocks}
    if any(block.outlasts_itself for block in added) and not lost:
        return "all"
    if any(block.kind != "test" for block in lost) or not _keeps_imports(before, after, known):
        return "file"
    if any(block.kind != "test" and block.scope in groups and _may_interfere(block, known) for block in added):
        return "file"
    # A second test of one name replaces the first.
    return "tests" if lost or any((block.scope, block.name) in tests for block in added) else "none"


def _key(block: Block) -> Hashable:
    return block.scope, block.names, block.tokens


def _difference(blocks: Sequence[Block], others: Sequence[Block]) -> list[Block]:
    """The blocks that the others lack, imports apart. Most are the same to the letter, which is quicker to see."""
    for key in (lambda block: (block.scope, block.node.text), _key):
        own, theirs = Counter(map(key, blocks)), Counter(map(key, others))
        only_own, only_theirs = own - theirs, theirs - own
        blocks = [block for block in blocks if key(block) in only_own]
        others = [block for block in others if key(block) in only_theirs]
    return [block for block in blocks if block.kind != "import"]


def _keeps_imports(before: TreeSource, after: TreeSource, known: set[str]) -> bool:
    """Each old import is still there, and no new one takes over a name."""
    old, new = ({line for block in source.blocks for line in block.imports} for source in (before, after))
    if old == new:
        return True
    known = known or {word for block in before.blocks for word in (*block.words, *block.names)}
    bound = Counter(name for block in after.blocks if block.kind == "import" for name in block.names)
    bound -= Counter(name for block in before.blocks if block.kind == "import" for name in block.names)
    return old <= new and known.union("*", ".", "_").isdisjoint(bound)


def _may_interfere(block: Block, known: set[str]) -> bool:
    if block.kind == "group":
        return block.name in known
    return block.kind == "effect" or any(name in known or _HOOKS.fullmatch(name) for name in block.names)


def _only_inserts_tests(before: Source, after: Source) -> bool:
    old_names = {test.name for test in before.tests()}
    fresh = {line for test in after.tests() if test.name not in old_names for line in range(test.first, test.last + 1)}
    other_code = set(after.code_lines()) - fresh
    edits = SequenceMatcher(None, before.text.split("\n"), after.text.split("\n"), autojunk=False).get_opcodes()
    return all(
        tag == "equal" or (tag == "insert" and other_code.isdisjoint(range(start + 1, end + 1)) and fresh)
        for tag, _, _, start, end in edits
    )


def acts_on_load(source: Source) -> bool:
    """Whether a new file may change other files' tests just by being there."""
    if not isinstance(source, TreeSource):
        return False
    is_go = source.text.lstrip("/ ").startswith("package") or "\npackage " in source.text
    effects = (block for block in source.blocks if block.kind == "effect" and not block.scope)
    runs_first = is_go and any(block.node.type == "function_declaration" for block in effects)
    return runs_first or any(block.outlasts_itself for block in source.blocks)
