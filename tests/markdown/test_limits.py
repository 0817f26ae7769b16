import time

import pytest

from gate.core.text import FormatError
from gate.markdown.blocks import parse_markdown


@pytest.mark.parametrize(
    "piece", ["![a](b)", "*a_ ", "<!--", "[a](", "- a\n", "<div>", "\n|a|b|\n|-|-|\n" + "|a|b|" * 99]
)
def test_a_huge_tangle_is_refused_quickly(piece):
    text, started = "a " + piece * ((4 << 20) // len(piece)), time.process_time()
    with pytest.raises(FormatError, match="the limit of"):
        parse_markdown(text)
    assert time.process_time() - started < 10


@pytest.mark.parametrize("banner", [">" * 54 + " traceback " + ">" * 55, ">" * 80, "* " * 30 + "WARNING"])
def test_a_pasted_log_is_not_nesting(banner):
    assert [block.kind for block in parse_markdown(f"Log:\n{banner}\n- next\n").blocks] == [
        "paragraph",
        "paragraph",
        "item",
    ]
