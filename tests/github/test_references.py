import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate.github.references import closed_by_body, closed_by_commit, pull_number
from gate.github.statements import statements

HEAD = "1a2b3c4d" * 5


@pytest.mark.parametrize(
    ("subject", "number"),
    [
        ("Merge pull request #12 from acme/fix-(#3)", 12),
        ("Add totals (#12)", 12),
        ("Add totals (#3) (#12) [skip ci]", 12),
        ('Revert "Add totals (#3)" (#12)', 12),
        ('Revert "Add totals (#3)"', None),
        ('Revert "Merge pull request #3 from acme/x"', None),
        ("Fix #12", None),
        ("Port it (other/repo#12)", None),
        ("Huge (#99999999999)", None),
    ],
)
def test_the_pull_request_that_a_subject_names(subject, number):
    assert pull_number(subject) == number


@pytest.mark.parametrize(
    ("body", "numbers"),
    [
        (
            "close #1, Closes #2, CLOSED #3\r\nfix #4 fixes #5 Fixed: #6; resolve #7 resolves #8 resolved #9.",
            range(1, 10),
        ),
        ("Fixes #1, #2 and #3", [1]),
        ("**Closes** #1\n**Fixes:** #2\n- _resolves #3_\nFixes\u00a0GH-4", [1, 2, 3, 4]),
        ("Closes other/repo#12, closes Acme/Shop#13, closes acme/shop-2#14", [13]),
        ("Fixes https://github.example/acme/shop/issues/1 fixes https://github.example/other/repo/issues/2", [1]),
        ("Fixes [#1](https://github.example/acme/shop/issues/1) fixes [#2](https://github.example/a/b/issues/2)", [1]),
        ('<li>Fix <a href="https://github.example/other/repo/issues/2">#2</a></li>', []),
        ("<!-- such as\nCloses #1 -->\n`fixes #2`\n```\nfixes #3\n```\nFixes #4", [4]),
        ("A stray ` and fixes #1\n```one line``` fixes #2", [1, 2]),
        ("prefixes #1, see #2, fix #3a, fixes\n#4, fix #0", []),
    ],
)
def test_the_issues_that_a_description_closes(body, numbers):
    assert closed_by_body(body, "acme/shop") == list(numbers)


def test_a_commit_message_has_no_markup():
    assert closed_by_commit("Tidy\n\n`fixes #2`", "acme/shop") == [2]


@given(st.lists(st.tuples(st.sampled_from(["", "acme/shop", "acme/other", "x/shop"]), st.integers(1, 10**8))))
def test_only_this_repositorys_issues_are_closed(references):
    body = ", ".join(f"closes {name}#{number}" for name, number in references)
    ours = [number for name, number in references if name in ("", "acme/shop")]
    assert closed_by_body(body, "acme/shop") == list(dict.fromkeys(ours))


@pytest.mark.parametrize(
    ("body", "said"),
    [
        (f"GATE ATTEST {HEAD} review: fine", [("review: fine", HEAD)]),
        (f"\ufeff GATE\u00a0ATTEST `{HEAD[:7].upper()}` — one\r\ntwo", [("one\ntwo", HEAD[:7])]),
        (f"GATE ATTEST {HEAD} one\nGATE ATTEST {HEAD} two", [("one", HEAD), ("two", HEAD)]),
        (f"GATE ATTEST fine at {HEAD[:9]}", [("fine at", HEAD[:9])]),
        (f"GATE ATTEST https://github.example/acme/shop/pull/7/commits/{'9' * 40} fine", [("fine", "9" * 40)]),
        ("GATE ATTEST defaced since 9999999", [("defaced since 9999999", "")]),
        ("GATE ATTESTATION is due", []),
    ],
)
def test_what_a_sign_off_says(body, said):
    assert [(one.text, one.commit) for one in statements(body, "GATE ATTEST", [HEAD])] == said


@pytest.mark.parametrize("dash", ["—", "–", "-", "--"])
def test_any_dash_stands_for_the_dash_of_a_phrase(dash):
    (one,) = statements(f"OVERRIDE: shipping {dash} outage", "OVERRIDE: shipping —", [HEAD])
    assert (one.text, one.exact_case) == ("outage", True)


@given(st.text(min_size=1).filter(lambda text: text[0].isalnum() and text[0] not in "Gg"))
def test_a_phrase_that_does_not_open_the_comment_says_nothing(before):
    assert statements(f"{before}\nGATE ATTEST {HEAD} fine", "GATE ATTEST", [HEAD]) == []
