"""Reading criteria as people write them. The documents here are model-written."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate.checks.criteria.formats import parse_criteria

BOTH = ["Carts are saved", "Carts expire"]
SHAPES = {
    "checklist": "## Acceptance Criteria\n- [ ] Carts are saved\n- [X] Carts expire\n## Tasks\n- [ ] Add a table",
    "decorated": "### 3.1 ✅ ACCEPTANCE CRITERIA (v2):\n1) Carts are saved\n2) Carts expire",
    "bold": "**Acceptance criteria**:\n+ Carts are saved\n+ Carts expire\n**Ideas**\n+ Use a cache",
    "bold-groups": "**Acceptance criteria**\n\n**Saving**\n- Carts are saved\n\n"
    "**Ageing**\n- Carts expire\n\n**Notes**\n- Later",
    "plain": "Acceptance criteria\n• Carts are saved\n• Carts expire\n\nOut of scope:\n• Sharing",
    "short": "AC:\n[ ] Carts are saved\n[x] Carts expire",
    "nested-label": "- **Story**: shopping\n- **Acceptance Criteria**:\n"
    "  - Carts are saved\n  - Carts expire\n- **Size**: small",
    "details": "<details><summary>Acceptance criteria</summary>\n\n- Carts are saved\n- Carts expire\n\n</details>",
    "html": "<h2>Acceptance criteria</h2>\n<ul>\n<li>Carts are saved</li>\n<li>Carts expire</li>\n</ul>",
    "quoted": "> **Acceptance criteria**\n> - Carts are saved\n> - Carts expire\n\n- Something else",
    "paused": "## Acceptance criteria\n### A\n- Carts are saved\n### Out of scope\n- Sharing\n### B\n- Carts expire",
    "french": "## Critères d’acceptation\n- Carts are saved\n- Carts expire",
    "russian": "## Критерии приёмки\n- Carts are saved\n- Carts expire",
    "chinese": "## 二、验收标准\n- Carts are saved\n- Carts expire",
    "jira": "h3. Acceptance criteria\n# Carts are saved\n# Carts expire\nh3. Notes\n# Later",
    "table": "## Acceptance criteria\n| # | Criterion | Status |\n|-|-|-|\n"
    "| 1 | Carts are saved | ✅ |\n| 2 | Carts expire | |",
    "ids": "## Acceptance criteria\nAC 1. Carts are saved\n\n**AC 2** - Carts expire",
    "done": "## Definition of done\n- Carts are saved\n- Carts expire",
    "noise": "## Acceptance criteria\nSee below.\n- [ ] Carts are saved\n- [ ] ~~Carts sing~~\n- [ ] <fill in>\n"
    "- [Design](https://example.com)\n<!-- - [ ] Hidden -->\n- [ ] Carts expire\n\n```\n- [ ] Quoted\n```",
}
BLUEPRINT = """# Checkout

## Scope
- Everything

## Acceptance Criteria
1. Carts are saved
   - even empty ones

## User Stories
### Story 1: Pay
**Acceptance criteria:**
- Given a cart
- When it is paid
- Then it is closed
- Given no cart, when paying, then nothing happens

## Correctness Constraints
### State Invariants
- **Total:** never negative
### Behavioral Constraints
- No double charge

## Design
### Component-boundary contract
**Preconditions:**
- The cart exists

**Postconditions:**
- A receipt exists

## Invariant Preservation
- By a lock

## Testing
### Acceptance tests
- Run them all
"""


def texts(document):
    return [criterion.text for criterion in parse_criteria(document).criteria]


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_criteria(shape):
    assert texts(SHAPES[shape]) == texts(SHAPES[shape].replace("\n", "\r\n")) == BOTH


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_inspect_shows_a_blueprint_with_its_ids(project, encoding):
    project.write({"blueprint.md": BLUEPRINT.encode(encoding)})
    found = json.loads(project.gate("inspect", "blueprint.md", "--format", "json").stdout)["criteria"]
    assert [(one["id"], one["line"], one["text"]) for one in found] == [
        ("AC-1", 7, "Carts are saved even empty ones"),
        ("AC-2", 13, "Given a cart When it is paid Then it is closed"),
        ("AC-3", 16, "Given no cart, when paying, then nothing happens"),
        ("INV-1", 20, "Total: never negative"),
        ("CON-1", 22, "No double charge"),
        ("BND-1", 27, "The cart exists"),
        ("BND-2", 30, "A receipt exists"),
    ]


@pytest.mark.parametrize(
    ("item", "expected"),
    [
        ("**AC-07:** Saved [Type: API]", ("AC-07", "Saved", "api", ())),
        ("[CART-3] Saved", ("CART-3", "Saved", None, ())),
        ("UTF-8 names are saved", (None, "UTF-8 names are saved", None, ())),
        (
            "Saved [test: a/__init__.py::test_*_x[1], test_b]",
            (None, "Saved", None, ("a/__init__.py::test_*_x[1]", "test_b")),
        ),
        ("Saved [test: `saves one, or two`]", (None, "Saved", None, ("saves one, or two",))),
        ("Saved <!-- [test: test_a] -->", (None, "Saved", None, ())),
    ],
)
def test_ids_and_tags(item, expected):
    (found,) = parse_criteria(f"## Acceptance criteria\n- {item}").criteria
    assert (found.id, found.text, found.type, found.tests) == expected


@pytest.mark.parametrize(
    "document",
    [
        "Feature: Carts\n  Background:\n    Given a shop\n"
        "  @fast\n  Scenario: One\n    When a\n  Scenario: Two\n    When b\n",
        "## Acceptance criteria\n```\nGiven a\nThen b\n\nGiven c\nThen d\n```",
        "## Acceptance criteria\nGiven a\nWhen b\nThen c\n\nGiven d\nThen e",
        "## Acceptance criteria\n- When a, b\n- When c, d",
        "### Requirement: Carts\n#### Scenario: One\n- **WHEN** a\n#### Scenario: Two\n- **WHEN** b",
        "## Acceptance criteria\n### AC-1\nSaved.\n- at once\n### AC-2\nExpired.",
    ],
)
def test_a_scenario_is_one_criterion(document):
    assert len(texts(document)) == 2


def test_a_heading_that_yields_nothing_is_reported():
    assert parse_criteria("# A\n## Acceptance criteria\nIt should work.\n").empty_sections == [2]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"## Crit\xe8res\n", "not UTF-8"), (b"> " * 500 + b"a", "nested deeper"), (b"a" * (5 << 20), "larger than")],
    ids=["latin-1", "deep", "giant"],
)
def test_a_bad_document(project, content, cause):
    project.write({"spec.md": content})
    run = project.check("--criteria", "spec.md")
    assert (run.verdict, cause in run.report["reason"], project.gate("inspect", "spec.md").code) == ("ERROR", True, 2)


@given(
    st.lists(
        st.sampled_from([line for shape in (*SHAPES.values(), BLUEPRINT) for line in shape.split("\n")]), max_size=25
    )
)
def test_any_mix_of_shapes_gives_criteria_in_order_on_real_lines(lines):
    numbers = [criterion.line for criterion in parse_criteria("\n".join(lines)).criteria]
    assert numbers == sorted(numbers)
    assert all(1 <= number <= len(lines) for number in numbers)
