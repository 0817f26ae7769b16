import pytest

from gate.markdown import verdicts
from gate.markdown.blocks import Line


@pytest.mark.parametrize("text", ["Failed", "Rejected", "Blocked", "Not passed", "Not met", "❌ PASS", "✗", "未通过"])
def test_a_failure_is_a_failure_in_every_kind_of_document(text):
    for vocabulary in (verdicts.STATUS, verdicts.REVIEW, verdicts.REVIEWER_VOTE, verdicts.CHECKLIST_RESULT):
        assert verdicts.read_status(Line(1, text), vocabulary).word == "FAIL"
    assert verdicts.read_status(Line(1, text), verdicts.ORACLE_VOTE).word == "BLOCK"
    assert verdicts.is_unmet(Line(1, text))


@pytest.mark.parametrize("text", ["Done", "Yes", "OK", "N/A"])
def test_a_passing_status_is_not_a_passing_vote(text):
    assert verdicts.read_status(Line(1, text)).word == "PASS"
    for vocabulary in (verdicts.REVIEW, verdicts.REVIEWER_VOTE, verdicts.ORACLE_VOTE):
        assert verdicts.read_verdict(Line(1, text), vocabulary).word == verdicts.UNKNOWN


def test_a_choice_between_passing_and_any_failure_is_unfilled():
    assert verdicts.read_status(Line(1, "PASS / REJECTED")).word == verdicts.UNFILLED
