import pytest

from gate.markdown.sections import Page


@pytest.mark.parametrize("heading", ["## Blockers", "**Blockers**", "**Blockers**:", "**Blockers:**"])
def test_a_bold_line_is_a_heading_wherever_its_colon_is(heading):
    page = Page("", f"{heading}\n\n- Refunds fail\n\n## Notes\n\n- Slow\n")
    assert [entry.text for entry in page.entries("blockers")] == ["Refunds fail"]


def test_a_label_with_a_colon_does_not_end_a_bold_section():
    page = Page("", "**Blockers**\n\n**Payments:**\n\n- Refunds fail\n\n**Notes**\n\n- Slow\n")
    assert [entry.text for entry in page.entries("blockers")] == ["Payments:", "Refunds fail"]
