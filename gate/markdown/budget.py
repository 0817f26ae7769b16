"""Bounds the work of parsing one document. It counts steps and not seconds, so every machine gives one answer."""

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

from gate.core.text import FormatError

MAX_LINES = 100_000
MAX_STEPS = 300_000
BUDGET = "gate-budget"  # its key in markdown-it's environment


class Budget:
    def __init__(self) -> None:
        self.left = MAX_STEPS

    def spend(self, steps: int) -> None:
        self.left -= steps
        if self.left < 0:
            cause = f"has more markup than the limit of {MAX_STEPS:,} parsing steps; put logs and data in code fences"
            raise FormatError(cause)

    def spend_on_searches(self, text: str) -> None:
        """From each tag or link that is left open, the parser searches the rest of the paragraph."""
        self.spend(len(text) * (50 + text.count("<") + 5 * text.count("](")) // 2000)


def count_steps(parser: MarkdownIt) -> None:
    """Add rules that match nothing, at the head of every chain."""
    parser.block.ruler.before("table", "count", _count_block, {"alt": ["paragraph", "reference", "blockquote", "list"]})
    parser.inline.ruler.before("text", "count", _count_inline)


def _count_block(state: StateBlock, line: int, _end: int, _silent: bool) -> bool:
    # A table's row becomes three tokens for each of its columns, even those that it leaves out.
    in_table = state.parentType == "table"
    state.env[BUDGET].spend(_tokens_of_row(state) if in_table else 1 + (state.eMarks[line] - state.bMarks[line]) // 200)
    return False


def _tokens_of_row(state: StateBlock) -> int:
    return next(back for back, token in enumerate(reversed(state.tokens)) if token.type == "tr_open")


def _count_inline(state: StateInline, _silent: bool) -> bool:
    state.env[BUDGET].spend(1)
    return False
