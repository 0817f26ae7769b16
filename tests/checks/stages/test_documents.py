"""The readers on their own, for spellings too many to give a repository each."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate.checks.stages.facts import Run
from gate.checks.stages.formats.expected import parse_expected
from gate.checks.stages.formats.front import read_front, with_verdict
from gate.checks.stages.formats.handoff import read_handoff
from gate.checks.stages.formats.report import read_report
from gate.checks.stages.formats.shell import pieces, unescape_pipes
from gate.checks.stages.judge.compare import compare
from gate.markdown.blocks import split_row
from gate.markdown.sections import Page

SHELL = st.text("ab |\\'\"$();&`<>{}-E", max_size=40)


@pytest.mark.parametrize(
    "heading",
    [
        "## 9.1 Spec Compliance Checklist ⚠️ PRIMARY VERIFICATION SOURCE — Gate 3 executes each row",
        "### §9.1 Spec Compliance",
        "#### 5.1 SPEC COMPLIANCE CHECKLIST",
        "## 9. Acceptance Criteria (Spec Compliance)",
        "**Spec Compliance Checklist**",
    ],
)
@pytest.mark.parametrize(
    "header",
    [
        "AC# | Description | Verification Type | Verification Method | Expected Evidence | Verified Output",
        "AC | Description | Verification Type | Verification | Expected | Verified Output",
        "# | 要求 | 类型 | Command (run at the root) | 预期 | 实测",
    ],
)
def test_the_table_is_found_by_title_and_columns(heading, header):
    text = f"{heading}\n\n| {header} |\n{'|---' * 6}|\n| AC1 | Works | post | `a | b` | ≥ 2 | 9 |\n"
    (row,) = read_handoff(Page("", text)).rows
    assert (row.id, row.criterion, row.command, row.expected.clauses[0].low) == ("AC1", "Works", "a | b", 2)


@pytest.mark.parametrize(
    "body",
    [
        "```\nsrc/a.py  # new, see b.md\nMakefile\n```",
        "| # | File | Change |\n|---|---|---|\n| 1 | `src/a.py` | like b.md |\n| 2 | Makefile | |",
        "- `src/a.py` — like b.md\n- Makefile\n\n### Grounded Against\n\n- b.md",
    ],
)
def test_planned_files_in_a_fence_a_table_or_a_list(body):
    assert read_handoff(Page("", f"## 7. File Structure\n\n{body}\n")).files == ["src/a.py", "Makefile"]


@pytest.mark.parametrize(
    "text",
    [
        "**Git Commit:** `1A2B3C4` (20260301)",
        "- **Commit Hash**: 1a2b3c4",
        "**Date**: today | **Commit**: 1a2b3c4 | **Tag**: 9f8e7d6",
        "| Check | Status | Notes |\n|---|---|---|\n| Changes Committed | ✅ | 1a2b3c4 |",
        "---\ngit_commit: '1a2b3c4'\n---",
        "## Git Commit\n\n`1a2b3c4`",
    ],
)
def test_spellings_of_the_commit(text):
    assert [commit.text for commit in read_report(Page("", text + "\n")).commits] == ["1a2b3c4"]


@pytest.mark.parametrize(
    ("text", "word", "has_reason"),
    [
        ("New discovery: No — routine work", "No", True),
        ("**是否有新发现？** ❌ No（常规实现）", "No", True),
        ("No new discoveries.", "No", False),
        ("No.\n\nThe change was routine.", "No", True),
        ("New discoveries: No\n\nReason: N/A", "No", False),
        ("| Check | Status | Notes |\n|---|---|---|\n| ⚠️ New Discoveries Documented | ✅ | No: routine |", "No", True),
        ("| Check | Status | Notes |\n|---|---|---|\n| New Discoveries | ✅/❌ | [Yes/No] |", "unfilled", None),
        ("**是否有新发现？**\n✅ 是", "Yes", None),
    ],
)
def test_spellings_of_the_knowledge_answer(text, word, has_reason):
    knowledge = read_report(Page("", f"## 📖 Knowledge Assessment (MANDATORY)\n\n{text}\n")).knowledge
    assert knowledge.answer.word == word
    assert has_reason in (None, knowledge.has_reason)


def test_front_matter_below_a_title_is_read():
    front = read_front(["# Handoff", "", "---", "E2E-Required: Yes", "---", ""])
    assert (front.flag("e2e_required"), front.line("e2e_required")) == (True, 4)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("---\ngate3_verdict:\n---\ngate3_verdict: x", "---\ngate3_verdict: pass\n---\ngate3_verdict: x"),
        ("\ufeff---\r\ngate3_verdict:  # later\r\n---\r\n", "\ufeff---\r\ngate3_verdict: pass  # later\r\n---\r\n"),
        ('---\ngate3_verdict: "" \na: é\n---\n', '---\ngate3_verdict: "pass" \na: é\n---\n'),
        ("---\r\na: 1\r\n---\r\n完成", "---\r\na: 1\r\ngate3_verdict: pass\r\n---\r\n完成"),
        ("\ufeff# Report\n", "\ufeff---\ngate3_verdict: pass\n---\n# Report\n"),
    ],
)
def test_writing_the_verdict_keeps_every_other_byte(before, after, encoding):
    assert with_verdict(before.encode(encoding), "pass") == after.encode(encoding)
    assert with_verdict(before.encode(encoding), "fail") == with_verdict(after.encode(encoding), "fail")


@given(st.lists(st.text("ab |$'", min_size=1, max_size=8), min_size=1, max_size=5))
def test_a_code_span_stays_in_its_cell(commands):
    cells = [f"`{command}`" for command in commands]
    assert split_row(f"| {' | '.join(cells)} |") == cells


@given(SHELL)
def test_reading_a_command_drops_nothing_but_backslashes(command):
    assert "".join(piece.text for piece in pieces(command)) == command
    assert unescape_pipes(command).replace("\\", "") == command.replace("\\", "")


@given(st.text('012 ≥<=+-`"(),;OK行', max_size=12) | st.sampled_from(["empty", "exit 0", "exists"]), st.text("012OK\n"))
def test_no_expected_value_passes_a_timeout_or_a_missing_command(cell, output):
    for run in (Run(0, output, timed_out=True), Run(127, output)):
        assert compare("tool", parse_expected(cell), run).status == "FAIL"
