"""Criteria and the stage gates read a table in the same way."""

import pytest

from gate.checks.criteria.formats import parse_criteria
from gate.markdown.sections import Page

HEADER = "| Criterion |\n|---|\n"


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (HEADER + "| Saved |\n\n| Expired |", ["Saved", "Expired"]),
        (HEADER + "| Saved |\n<!-- new -->\n| Expired |", ["Saved", "Expired"]),
        (HEADER + "| Saved |\n\n" + HEADER + "| Expired |", ["Saved", "Expired"]),
        ("| Criterion |\n|---|---|\n| Saved |", ["Saved"]),
        (HEADER + "| Runs `a | b` |\n| Runs `c \\| d` |", ["Runs a | b", "Runs c | d"]),
        ("<table><tr><th>Criterion</th></tr><tr><td>Saved</td></tr></table>", ["Saved"]),
        ("||Criterion||\n|Saved|\n\n||Criterion||\n|Expired|", ["Saved", "Expired"]),
    ],
)
def test_both_readers_find_the_same_rows(table, expected):
    text = f"**Acceptance criteria**\n\n{table}\n"
    tables = Page("", text).whole.tables()
    assert [row.text(table.column("criterion")) for table in tables for row in table.rows] == expected
    assert [criterion.text for criterion in parse_criteria(text).criteria] == expected


def test_a_list_marker_is_not_a_cell():
    (table,) = Page("", "- | A | B |\n  |---|---|\n  | 1 | 2 |\n").whole.tables()
    assert (table.header, table.rows[0].texts) == (["A", "B"], ["1", "2"])
