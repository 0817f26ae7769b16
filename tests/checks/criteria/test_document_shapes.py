"""Where sections and criteria start and end. The documents here are model-written."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate.checks.criteria.formats import parse_criteria
from gate.checks.criteria.formats.covers import Claim, parse_covers, unread_covers
from gate.markdown.blocks import parse_markdown

H = "## Acceptance criteria\n\n"
BOLD = "**Acceptance criteria**\n"
LIST = "- Saved\n- Expired\n"
BOXES = "- [ ] Saved\n- [ ] Expired\n"


def texts(document):
    return [criterion.text for criterion in parse_criteria(document).criteria]


@pytest.mark.parametrize(
    "opener",
    [
        "**Acceptance criteria:** all must be true",
        "**Acceptance criteria** (all must pass):",
        "## Requirements (Acceptance Criteria)",
        "## 完了の定義（Acceptance Criteria）",
        "## :white_check_mark: Acceptance Criteria :rocket:",
        "## Story 1.2 Acceptance Criteria for checkout",
        "### What are the acceptance criteria for this feature?",
        "## Definition of Done / Acceptance Criteria for release",
        "## Acceptance Test Criteria",
        "## Critério de Aceitação",
        "##Acceptance Criteria",
        "【受け入れ条件】",
        "2.1 Acceptance criteria",
        "- **Story**: shopping\n- **Acceptance criteria**:",
        "Feature: carts\n\n**Acceptance criteria**",
        "# Carts\nFeature: carts\n\nAcceptance criteria:",
        H + "### Functional requirements",
        H + "Done when:",
        "```\nh1. A Jira sample\n```\n" + H,
    ],
)
def test_openers(opener):
    assert texts(f"{opener}\n{LIST}") == ["Saved", "Expired"]


@pytest.mark.parametrize(
    "markers",
    [
        *("✅ |✅ ", "a) |b) ", "(1) |(2) ", "1.1 |1.2 ", "1.|2.", "-|-", "・|・", "①|②", "1、|2、", "[] |[x] "),
        *("AC #1: |AC #2: ", "**Criterion 1:** |**Criterion 2:** ", "> - |> - ", "    - |    - ", "### 1. |### 2. "),
    ],
)
def test_markers(markers):
    first, second = markers.split("|")
    assert texts(f"{H}{first}Saved\n{second}Expired") == ["Saved", "Expired"]


SHAPES = {
    "example": H + "- Saved\n\nExample:\n```json\n{}\n```\n\n- Expired",
    "note": H + "- Saved\n\nNote:\nthe API is v2\n\n- Expired",
    "listed-notes": H + LIST + "\nNotes:\n- Later",
    "alert": H + "- Saved\n\n> [!NOTE]\n> - Later\n\n- Expired",
    "quoted-heading": H + "- Saved\n\n> ## From the log\n> - Later\n\n- Expired",
    "output": "Acceptance criteria:\n- Saved\n\nExpected output:\n```\n{}\n```\n\n- Expired",
    "late-group": BOLD + "- [ ] Saved\n\n**Error handling**\n- [ ] Expired",
    "introduced-groups": BOLD + "\nAll must hold.\n\n**Shop**\n- Saved\n\n**Till**\n- Expired",
    "numbering-goes-on": H + "**Shop**\n1. Saved\n\n**Till**\n2. Expired",
    "numbered-groups": H + "### 1. Shop\nAbout it.\n- Saved\n### 2. Till\n- Expired",
    "numbered-labels": BOLD + "\n**1. Shop**\n- Saved\n\n**2. Till**\n- Expired\n\n**Design**\n- Blue",
    "notes-between-boxes": H + "- [ ] Saved\n\n**Notes**\nAs agreed.\n\n- [ ] Expired",
    "inline-aside": H + LIST + "\n**Out of scope:** all of these\n- Shared",
    "repeated": H + LIST + "## Acceptance criteria verification\n- [x] Saved",
    "unclosed-tag": H + "- <del> Saved\n- Expired",
    "case-label": "Acceptance criteria:\n- Saved\n\nFor admins:\n- Expired",
    "links-group": H + "- [ ] Saved\n### Links\n- [ ] Expired",
    "links-aside": H + BOXES + "### Links\n- The design",
    "lazy-emoji": H + "- Saved\n✅ Expired",
    "id-then-boxes": H + "AC-1: Saved\n\n- [ ] Expired",
    "ids-in-asides": "### Functional Requirements\n**Notes**\n- **FR-002**: Saved\n#### Tasks\n- **FR-003**: Expired",
    "cited-ids": H + "- AC-1: Saved\n- AC-2: Expired\n### Notes\n- AC-2: needs a clock\n- AC-9 was dropped",
    "excluded-ids": H + LIST + "### Out of scope\n- AC-3: Shared",
    "plain-requirements": "## Requirements\n- **FR-001**: Saved\n- R1: Other\n- Nice\n- **FR-002**: Expired",
    "id-headings": "## AC 1\nSaved\n## AC 2\nExpired",
    "id-headings-elsewhere": H + LIST + "## Testing\n### AC-1\nBy hand",
    "breaks": H + "AC-1: Saved<br>AC-2: Expired",
    "stories": "1. As a buyer\n   - Acceptance criteria:\n     - Saved\n   - Size: small\n"
    "2. As a seller\n\n   **Acceptance criteria:**\n   - Expired\n3. As a guest",
    "column": "## Spec\n| ID | Acceptance Criteria |\n|-|-|\n| AC-1 | Saved |\n| AC-2 | Expired |",
    "notes-column": H + "| ID | Notes |\n|-|-|\n| AC-1 | Saved |\n| AC-2 | Expired |",
    "progress-column": H + "| Criterion | Result |\n|-|-|\n| Saved | Pass |\n| Expired | ❌ |",
    "between-rules": f"---\nAcceptance criteria\n{LIST}---\n",
    "task-list": f"```[tasklist]\n### Acceptance Criteria\n{BOXES}```\n- Other",
    "details": f"<details>\n<summary><b>Acceptance Criteria</b></summary>\n\n{BOXES}</details>\n\n- [ ] Other",
    "html-line": "<h2>Acceptance Criteria</h2><ul><li>Saved</li><li><del>Sung</del></li><li><p>Expired</p></li></ul>",
    "html-table": H + "<table>\n<tr><th>ID</th><th>Criterion</th></tr>\n<tr>\n<td>AC-1</td>\n<td>Saved</td>\n</tr>\n\n"
    "<tr><td>AC-2</td><td>Expired</td></tr>\n</table>",
    "jira-label": "*Acceptance Criteria:*\n# Saved\n# Expired",
    "jira-panel": "{panel:title=Acceptance Criteria}\n* Saved\n* Expired\n{panel}\n* Other",
    "jira-colour": "h2. {color:red}Acceptance Criteria{color}\n* (/) Saved\n* (x) Expired",
    "jira-table": "h2. Acceptance Criteria\n||ID||Criterion||\n|AC-1|Saved|\n|AC-2|Expired|",
    "jira-noise": "h3. Acceptance Criteria\n* Saved\n* -Sung-\n{code}\n# comment\n{code}\n* Expired",
    "bare-end": H + LIST + "\nOut of scope\n- Shared",
    "italic-end": "_Acceptance criteria_\n" + LIST + "\n_Out of scope_\n- Shared",
    "bracket-end": "【受け入れ条件】\n" + LIST + "【備考】\n- Shared",
    "struck": H + "- ~~Sung~~ - moved to #4\n- ~Hummed~\n- <s>Played</s>\n" + LIST,
}


@pytest.mark.parametrize("shape", SHAPES)
def test_shapes(shape):
    found = parse_criteria(SHAPES[shape])
    assert ([one.text for one in found.criteria], found.empty_sections) == (["Saved", "Expired"], [])


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("- Shows acceptance criteria\n  - in bold\n- b", ["Shows acceptance criteria in bold", "b"]),
        ("- Has:\n  - **Acceptance criteria**: a box\n- b", ["Has: Acceptance criteria: a box", "b"]),
        ("- Given a, b\n- When c, d\n- When e, f", ["Given a, b", "When c, d", "When e, f"]),
        ("- Given a\n- And b\n- When c\n- Then d\n- And e\n- f", ["Given a And b When c Then d And e", "f"]),
        ("- Given a\n- When b\n- Then c\n- When d\n- Then e", ["Given a When b Then c", "When d Then e"]),
        ("1. GIVEN a it SHALL b\n2. WHEN c it SHALL d", ["GIVEN a it SHALL b", "WHEN c it SHALL d"]),
        ("WHEN a THEN b\nWHEN c THEN d\nTHE app SHALL e", ["WHEN a THEN b", "WHEN c THEN d", "THE app SHALL e"]),
        ("Scenario: a\nGiven b\nThen c\n\n- [ ] d\n- [ ] e", ["Scenario: a Given b Then c", "d", "e"]),
        ("- Scenario: a\n- Given b\n- Then c\n- d", ["Scenario: a Given b Then c", "d"]),
        ("- Python\n3.11 or later\n- Family and\nGiven names", ["Python 3.11 or later", "Family and Given names"]),
        ("- a\nGiven b\nThen c", ["a", "Given b Then c"]),
        ("```gherkin\nExample: a\n* b\nScenario: c\nThen d\n```", ["Example: a * b", "Scenario: c Then d"]),
        ("- Cafe\u0301\n\x1b[32m- b\x1b[0m", ["Caf\u00e9", "b"]),
        ("Given a\nThen I see:\n- b\n- c", ["Given a Then I see: b c"]),
        ("Given the above, these hold:\n- a\n- b", ["a", "b"]),
        ("Given a, then b\n\nGiven c, then d\n---\nFooter", ["Given a, then b", "Given c, then d"]),
        ("> **Given** a\n> **Then** b\n\n> **Given** c\n> **Then** d", ["Given a Then b", "Given c Then d"]),
        ("Dada a, entonces b\n\nDado c, entonces d", ["Dada a, entonces b", "Dado c, entonces d"]),
        ("Background:\nGiven a\n\nScenario: b\nWhen c", ["Scenario: b When c"]),
        ("- When a, b\n\n| ID | Criterion |\n|-|-|\n| AC-2 | c |", ["When a, b", "c"]),
        ("Scenario: a\nThen b\n\nExamples:\n| n |\n|-|\n| 1 |", ["Scenario: a Then b"]),
        ("| Input | Result |\n|-|-|\n| 5 | Accepted |", ["5 Accepted"]),
        ("### AC-1: a\n```gherkin\nGiven b\nThen c\n```", ["a Given b Then c"]),
        ("### AC-1: a\n**Checks**\n- [ ] b\n- [ ] c\n### Speed\n- d", ["a Checks b c", "d"]),
        ("### 1. a\nb\n### 2. c\nd", ["a b", "c d"]),
        ("```gherkin\nWhen a\nThen b\n\nWhen c\nThen d\n```", ["When a Then b", "When c Then d"]),
        (
            "```\nSzenario: a\nDann b\nSzenariogrundriss: c\nDann d\n```",
            ["Szenario: a Dann b", "Szenariogrundriss: c Dann d"],
        ),
        ("- ~~Carts are kept for a week~~ - legal has asked us to wait for them", []),
        ("- ~~Carts are kept for a week~~ see the thread", []),
        ("- ~Carts are kept~ (later)", []),
        ("- ~~Carts are kept for a week~~ Carts are kept for a day", ["Carts are kept for a day"]),
        ("- Carts are ~~kept for a week~~, then deleted", ["Carts are , then deleted"]),
        ("- ~~The old page~~, the cart and the till load", [", the cart and the till load"]),
        ("- ~~Redis~~ - use the cache in memory instead", ["- use the cache in memory instead"]),
        (
            "- P95: under 200ms\n- HTTP404: shown\n- SHA-256: used",
            ["P95: under 200ms", "HTTP404: shown", "SHA-256: used"],
        ),
        ("1. a\na) b\n2. c takes\n   1.5 seconds", ["a a) b", "c takes 1.5 seconds"]),
    ],
)
def test_borders_between_criteria(body, expected):
    assert texts(H + body) == expected


def test_a_criterion_on_the_line_of_its_label():
    assert texts("**Acceptance Criteria:** Given a, when b, then c") == ["Given a, when b, then c"]


@pytest.mark.parametrize(
    "document",
    [
        "## Checklist\n- [x] I added acceptance criteria\n  - yes",
        "# Parse acceptance criteria from issues\n## Motivation\n- Slow",
        "We have yet to agree acceptance criteria for this.\n- Browser: any",
        "## REMOVED Requirements\n### Requirement: Old\n#### Scenario: Old\n- **WHEN** a",
    ],
)
def test_documents_without_criteria(document):
    found = parse_criteria(document)
    assert (found.criteria, found.empty_sections) == ([], [])


@pytest.mark.parametrize(
    ("document", "empty_sections", "unread"),
    [
        (H + "It should work.", [1], [1]),
        (H + "```markdown\n- [ ] Saved\n```", [1], [1]),
        ("Acceptance criteria: it should work", [1], [1]),
        (H + "_No response_\n## Definition of done\n- Reviewed", [1], []),
        (H + "Done once these hold:\n- [ ] TBD\n- [ ] ~~Sung~~\n<!-- Fill in -->", [1], []),
        (H + "- Scenario [The name]\n- Given [..]\n- When [..]\n- Then [..]", [1], []),
        (BOLD + "TBD\n\n**Rollout**\n- Slowly", [1], []),
        ("```\nnever closed\n" + H + LIST, [3], []),
        ("## Our acceptance criteria agreed last week\n" + LIST, [1], []),
        ("Carts.\n\nAC-1: Saved\nAC-2: Expired", [3], []),
    ],
)
def test_criteria_that_are_announced_and_not_read(document, empty_sections, unread):
    found = parse_criteria(document)
    assert (found.criteria, found.empty_sections, found.unread) == ([], empty_sections, unread)


@pytest.mark.parametrize(
    ("document", "uncertain_ends"),
    [
        (BOLD + BOXES + "\n**Gift cards**\n- [ ] Redeemed", [5]),
        (BOLD + LIST + "\n**Error handling**\n- Retried", [5]),
        (H + LIST + "## Edge cases\n- Empty", [5]),
        (f"<details>\n\n{H}{LIST}\n</details>\n\n- Shared", [10]),
        (BOLD + BOXES + "\n**Tasks**\n- [ ] Deploy", []),
        (H + LIST + "## Design\n- Blue", []),
    ],
)
def test_a_list_that_seems_to_go_on_past_its_section_is_reported(document, uncertain_ends):
    found = parse_criteria(document)
    assert (len(found.criteria), found.uncertain_ends) == (2, uncertain_ends)


def test_struck_items_are_counted_so_that_positions_hold():
    found = parse_criteria(H + "1. ~~a~~\n2. ~~b~~\n3. Saved\n4. Expired").criteria
    assert [one.struck_before for one in found] == [2, 0]


def test_criteria_on_one_line_keep_their_own_tests():
    found = parse_criteria(H + "AC-1: Saved [test: test_a]<br>AC-2: Expired").criteria
    assert [(one.line, one.tests) for one in found] == [(3, ("test_a",)), (3, ())]


@pytest.mark.parametrize(
    "line",
    [
        "Covers #12 AC-2: a/__init__.py::test_*_x*",
        "**Covers #12 AC-2:** a/__init__.py::test_*_x*",
        "**Covers #12 AC-2: a/__init__.py::test_*_x***",
        "- [x] Covers #12 **AC-2**: `a/__init__.py::test_*_x*` <!-- or test_b -->",
        "`Covers #12 AC-2: a/__init__.py::test_*_x*`",
        "Done.<br>Covers #12 AC-2: a/__init__.py::test_*_x*<br>Thanks",
        "A `span\nof code`\n~~Covers #12 AC-1: test_b~~\nCovers #12 AC-2: a/__init__.py::test_*_x*",
    ],
)
def test_covers_lines(line):
    assert parse_covers(line) == [Claim("#12", "AC-2", "a/__init__.py::test_*_x*")]


@pytest.mark.parametrize(
    ("rest", "tests"),
    [
        (": test_x.", ["test_x"]),
        (": test_x (new)", ["test_x"]),
        (": test_x and a.py::test_y[1]", ["test_x", "a.py::test_y[1]"]),
        (": [test_x](https://example.com/a_b)", ["test_x"]),
        (": test_x — checks `save()`", ["test_x"]),
        (" - test_x", ["test_x"]),
        (":\n- test_x\n- `a/__init__.py::test_y`\n\nThanks", ["test_x", "a/__init__.py::test_y"]),
        (": a.test.js::adds and totals (twice)", ["a.test.js::adds and totals (twice)"]),
    ],
)
def test_the_tests_of_a_covers_line(rest, tests):
    assert [claim.test for claim in parse_covers(f"Covers #12 AC-1{rest}")] == tests


def test_covers_lines_that_link_nothing_are_reported():
    attempts = ["Covers AC-1: test_x", "Covers acme/shop#12 AC-1: test_x", "Covers #12 AC-1"]
    assert unread_covers("\n".join([*attempts, "Covers the cart", "Covers #12 AC-2: test_x"])) == attempts


def test_deep_quotes():
    assert parse_criteria(">" * 35 + " Acceptance criteria").empty_sections == [1]
    assert parse_covers(">" * 60 + " covers") == []


@given(st.lists(st.sampled_from(["- a", "- [ ] *b*", "1. c_d", "2) **e** f", "  - g", "h", "", "- # i", "---", "- "])))
def test_long_lists_read_the_same_as_any_other_markdown(lines):
    # Inside a quote no short cut is taken.
    (quote,) = parse_markdown("\n".join(f"> {line}" for line in ["# T", *lines])).blocks
    assert parse_markdown("\n".join(["# T", *lines])).blocks == quote.children


@given(st.lists(st.sampled_from([line for shape in SHAPES.values() for line in shape.split("\n")]), max_size=25))
def test_any_mix_of_shapes_names_real_lines(lines):
    found = parse_criteria("\n".join(lines))
    assert all(1 <= number <= len(lines) for number in [*(one.line for one in found.criteria), *found.empty_sections])
    assert set(found.unread) <= set(found.empty_sections)
