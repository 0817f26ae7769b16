"""A review-tests.html that the review-tests skill wrote, with each criterion in its own words."""

import json

import pytest

from support.reports import case, junit

FOLDER = "docs/features/cart"
BLUEPRINT, PAGE = f"{FOLDER}/blueprint.md", f"{FOLDER}/review-tests.html"
TEXT = "Large orders ship free."


def reviewed(project, source, **fields):
    entry = {"id": "AC-7", "kind": "functional", "text": "shipping() is 0 above 50", "source": source}
    entry |= {"status": "covered", "coveringTests": ["test_free"], **fields}
    data = json.dumps({"feature": "cart", "schemaVersion": 1, "runs": [{"n": 1}], "criteria": [entry]})
    page = f'<script type="application/json" id="review-tests-data">{data}</script>'
    project.commit({BLUEPRINT: f"## Acceptance Criteria\n- {TEXT}\n", PAGE: page})
    project.branch()


def judge(project, criterion=TEXT, *args):
    project.commit({BLUEPRINT: f"## Acceptance Criteria\n- {criterion}\n"})
    project.write({"junit.xml": junit(case("test_free"))})
    return project.check("--tests", "junit.xml", "--criteria", FOLDER, "--base", "main", *args)


@pytest.mark.parametrize("source", [f"blueprint.md: {TEXT}", f'Acceptance Criteria ("{TEXT}")', f"§3 — AC-7: {TEXT}"])
def test_a_quoted_criterion_keeps_its_links(project, source):
    reviewed(project, source)
    assert judge(project, TEXT, "--write-back").codes() == []
    assert "shipping() is 0 above 50" in project.read(PAGE)
    assert judge(project).codes() == []


@pytest.mark.parametrize("fields", [{}, {"status": "declined", "note": "Not this year", "coveringTests": []}])
def test_writing_the_id_keeps_links_and_decisions(project, fields):
    reviewed(project, "blueprint.md#acceptance-criteria", **fields)
    assert "`AC-7:`" in judge(project).finding("criterion-removed")["fix"]
    assert judge(project, f"AC-7: {TEXT}").codes("error") == []


@pytest.mark.parametrize("criterion", ["AC-7: All orders ship free.", "AC-7: orders ship free."])
def test_a_reworded_criterion_does_not(project, criterion):
    reviewed(project, f"blueprint.md: {TEXT}")
    assert judge(project, criterion).verdict == "BLOCK"
