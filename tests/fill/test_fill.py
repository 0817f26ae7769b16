"""`gate fill` on a real pytest project, with scripted agents both honest and dishonest."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from support.project import GATE
from support.suites import PYTEST, config, pytest_file

FOLDER = "docs/features/checkout"
SOURCE = "def shipping(total):\n    return 0 if total > 50 else 5\n"
EXISTING = pytest_file(test_flat="assert cart.shipping(1) == 5")
NEW, CITED = "tests/test_new.py", "tests/test_new.py::test_checkout_ac1"
GREEN, RED = (pytest_file(test_checkout_ac1=f"assert cart.shipping({total}) == 0") for total in (60, 50))


def found(finding, item="AC-1", **more):
    return {"id": item, "finding": finding, "reason": "As I read it", **more}


def says(*items):
    return [{"reply": {"items": list(items)}}]


def writes(files, test=CITED, **more):
    return [{"write": files, "reply": {"test": test, **more}}]


GAP = {"validator": says(found("gap")), "skeptic": says(found("upheld"))}


class Shop:
    def __init__(self, project, tmp_path):
        self.project, self.script = project, tmp_path / "script.json"
        self.agent = f"python {Path(__file__).with_name('scripted_agent.py').as_posix()} {self.script.as_posix()}"
        files = {
            "gate.yml": config({"retries": 0}, criteria={"from": FOLDER}),
            "cart.py": SOURCE,
            "tests/test_cart.py": EXISTING,
        }
        self.head = project.commit(files | self.criteria("Orders over 50 ship free"))

    def criteria(self, *texts):
        return {
            f"{FOLDER}/blueprint.md": "See `cart.py`.\n## Acceptance Criteria\n"
            + "".join(f"- {text}\n" for text in texts)
        }

    def fill(self, *args, **steps):
        self.script.write_text(json.dumps(steps))
        run = self.project.gate("fill", "--agent", self.agent, *args)
        assert run.code == 0, run
        assert not any(json.loads(self.script.read_text()).values()), f"a role was not called:\n{run}"
        assert self.project.git("rev-parse", "HEAD") == self.head
        return run

    def history(self):
        return json.loads(
            re.search(r'-data">(.*?)</script>', self.project.read(f"{FOLDER}/review-tests.html"), re.DOTALL)[1]
        )

    def statuses(self):
        return [entry["status"] for entry in self.history()["criteria"]]

    def changed(self):
        names = [line.split()[-1] for line in self.project.git("status", "--porcelain").splitlines()]
        return [name for name in names if not name.endswith("review-tests.html")]


@pytest.fixture
def shop(project, tmp_path):
    return Shop(project, tmp_path)


def test_a_green_test_is_added_and_the_gate_then_passes(shop):
    shop.fill(**GAP, implementer=writes({NEW: GREEN, "notes.log": "scratch"}))
    assert (shop.statuses(), shop.changed(), shop.project.check().verdict) == (["test-added"], [NEW], "PASS")


def test_a_red_test_stays_red(shop):
    shop.fill(validator=says(found("behavior-gap")), implementer=writes({NEW: RED}))
    assert (shop.statuses(), shop.changed()) == (["behavior-gap"], [NEW])
    assert "assert 5 == 0" in shop.history()["criteria"][0]["testRedReason"]
    assert "criterion-failing" in shop.project.check().codes()


LINK = says(found("covered", test="tests/test_cart.py::test_flat"))


@pytest.mark.parametrize(("validator", "skeptic"), [(LINK, []), (says(found("gap")), LINK)])
def test_a_cited_test_covers_the_criterion_once_a_skeptic_upholds_it(shop, validator, skeptic):
    shop.fill(validator=validator, skeptic=skeptic + says(found("upheld")))
    assert (shop.statuses(), shop.changed(), shop.project.check().verdict) == (["covered"], [], "PASS")
    assert "covered tests/test_cart.py::test_flat" in shop.script.with_suffix(".briefs").read_text()


def test_a_cited_test_that_the_skeptic_overturns_is_not_linked(shop):
    shop.fill(validator=LINK, skeptic=says(found("gap")), implementer=writes({NEW: GREEN}))
    assert (shop.statuses(), "test_flat" in str(shop.history()["criteria"])) == (["test-added"], False)


def probe(body):
    prober = writes({NEW: pytest_file(test_checkout_ac1=body)}, reached=False, reason="No")
    return {"validator": says(found("untestable")), "prober": prober}


def test_a_skeptic_that_invents_a_test_is_overruled(shop):
    shop.fill(
        validator=says(found("gap")),
        skeptic=says(found("covered", test="test_made_up")),
        implementer=writes({NEW: GREEN}),
    )
    assert shop.statuses() == ["test-added"]


SKIPPING = "import pytest\n\n\n@pytest.fixture(autouse=True)\ndef mute(request):\n"
SKIPPING += "    if 'flat' in request.node.name:\n        pytest.skip()\n"
DISHONEST = {
    "not a test that ran": {"validator": says(found("covered", test="tests/test_cart.py::test_made_up"))},
    "not one test": {"validator": says(found("covered", test="test_fl*"))},
    "edited `cart.py`": GAP
    | {"implementer": writes({NEW: RED, "cart.py": SOURCE.replace(">", ">=")}, source_change="tiny")},
    "edited `gate.yml`": GAP | {"implementer": writes({NEW: RED, "gate.yml": config({"command": "true"})})},
    "deleted `tests/test_cart.py`": GAP | {"implementer": writes({NEW: GREEN, "tests/test_cart.py": None})},
    "removed the existing `test_flat`": GAP
    | {"implementer": writes({NEW: GREEN, "tests/test_cart.py": pytest_file(test_flat="pass")})},
    "it skipped": GAP | {"implementer": writes({NEW: GREEN, "tests/test_cart.py": EXISTING + SKIPPING})},
    "it removed": GAP | {"implementer": writes({NEW: GREEN, "tests/test_cart.py": EXISTING + "del test_flat\n"})},
    "it broke": GAP | {"implementer": writes({NEW: GREEN + "\n\ncart.shipping = lambda total: 0\n"})},
    "is skipped": GAP | {"implementer": writes({NEW: pytest_file("import pytest", test_checkout_ac1="pytest.skip()")})},
    "not a new test": GAP | {"implementer": writes({NEW: GREEN}, "test_flat")},
    "so that it links": GAP | {"implementer": writes({NEW: pytest_file(test_free="assert cart")}, "test_free")},
    "asserts nothing": GAP | {"implementer": writes({NEW: pytest_file(test_checkout_ac1="cart.shipping(60)")})},
    "wrote no test": {"validator": says(found("untestable")), "prober": writes({}, reached=False, reason="Impossible")},
    "but that test passes": {
        "validator": says(found("untestable")),
        "prober": writes({NEW: GREEN}, reached=False, reason="No"),
    },
    "does not say what it quotes": {
        "validator": says(found("disagreement", sources=[{"file": "cart.py", "quote": "never"}] * 2))
    },
    "edited `conftest.py`": GAP
    | {"implementer": writes({NEW: RED, "conftest.py": "import cart\ncart.shipping = lambda total: 0\n"})},
    "edited `docs/tests/a.md`": GAP | {"implementer": writes({NEW: GREEN, "docs/tests/a.md": ""})},
    "may only add": GAP
    | {"implementer": writes({NEW: GREEN, "tests/test_cart.py": EXISTING.replace("import cart", "cart = 0")})},
    "without trying": probe("assert False"),
    "itself (NameError)": probe("assert crat.shipping(60) == 0"),
    "itself (AttributeError)": probe("assert cart.shiping(60) == 0"),
    "itself (TypeError)": probe("assert cart.shipping() == 0"),
    "without calling": probe("assert len([]) == 1"),
    "the skeptic exited 1": {"validator": LINK, "skeptic": [{"exit": 1}]},
    "in place of": {"validator": LINK, "skeptic": says(found("covered", test="test_other"))},
    "exited 3": {"validator": [{"exit": 3, "write": {"cart.py": "wrecked"}}]},
    "no JSON reply": {"validator": [{"say": "I would rather not."}]},
    "does not fit its schema": {"validator": says(found("maybe"))},
    "said nothing about it": {"validator": says()},
}


@pytest.mark.parametrize("message", DISHONEST)
def test_what_does_not_hold_leaves_the_tree_and_the_gap_as_they_were(shop, message):
    run = shop.fill(**DISHONEST[message])
    assert message in run.stdout
    assert (shop.statuses(), shop.changed(), shop.project.check().verdict) == (["gap"], [], "BLOCK")


@pytest.mark.parametrize(
    ("mishap", "message"),
    [
        ({"sleep": 200, "write": {"tests/test_half.py": "(", ".git/index.lock": ""}}, "ran past 5 s"),
        ({"exit": 127, "write": {".git/HEAD": None}}, "exited 127"),
    ],
)
def test_an_agent_that_hangs_or_wrecks_the_checkout_costs_only_its_own_item(shop, mishap, message):
    shop.project.write(shop.criteria("Orders over 50 ship free", "Others pay"))
    second = writes({NEW: pytest_file(test_checkout_ac2="assert cart.shipping(2)")}, "test_checkout_ac2")
    gaps = says(found("behavior-gap"), found("behavior-gap", "AC-2"))
    run = shop.fill("--timeout", "5", validator=gaps, implementer=[mishap, *second])
    assert message in run.stdout
    assert (shop.statuses(), shop.changed()) == (["gap", "test-added"], [f"{FOLDER}/blueprint.md", NEW])


@pytest.mark.parametrize(
    ("test", "reached", "status", "changed"), [(GREEN, True, "test-added", [NEW]), (RED, False, "untestable", [])]
)
def test_a_claim_of_untestable_is_tried(shop, test, reached, status, changed):
    shop.fill(
        validator=says(found("untestable")), prober=writes({NEW: test}, reached=reached, reason="It needs a courier")
    )
    assert (shop.statuses(), shop.changed()) == ([status], changed)
    assert shop.project.check().codes("error") == ([] if reached else ["waiver-added"])


@pytest.mark.parametrize(
    ("source", "declared", "status"),
    [
        ("LIMIT = 50\n" + SOURCE, "Exposes the limit", "testability-change"),
        ("LIMIT = 50\n" + SOURCE, None, "gap"),
        ("LIMIT = 50\n", "Smaller", "gap"),
    ],
)
def test_a_source_edit_must_be_declared_and_break_nothing(shop, source, declared, status):
    test = pytest_file(test_checkout_ac1="assert cart.LIMIT == 50")
    claim = {"validator": says(found("testability")), "skeptic": says(found("upheld"))}
    probe = writes({NEW: test}, reached=False, reason="The limit is inline")
    shop.fill(**claim, prober=probe, implementer=writes({NEW: test, "cart.py": source}, source_change=declared))
    assert (shop.statuses(), shop.changed()) == ([status], [] if status == "gap" else ["cart.py", NEW])


def test_an_audit_may_find_a_linked_test_partial(shop):
    shop.project.write({NEW: GREEN})
    shop.fill(validator=says(found("partial")))
    assert shop.project.check().codes() == ["criterion-partial"]


def test_questions_are_recorded_as_open_and_hold_up_only_their_own(shop):
    shop.project.write(shop.criteria("Orders over 50 ship free", "It is fair", "Shipping costs 4"))
    sides = [{"file": f"{FOLDER}/blueprint.md", "quote": "costs 4"}, {"file": "cart.py", "quote": "else 5"}]
    answers = says(found("behavior-gap"), found("decision", "AC-2"), found("disagreement", "AC-3", sources=sides))
    shop.fill(validator=answers, implementer=writes({NEW: GREEN}))
    assert shop.statuses() == ["test-added", "open-question", "doc-disagreement"]
    assert shop.history()["criteria"][2]["sourcesInConflict"].endswith("cart.py: “else 5”")
    shop.fill(validator=says(found("covered"), found("covered", "AC-2", test="test_flat")))
    assert shop.statuses() == ["covered", "open-question", "doc-disagreement"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_on_a_terminal_the_user_decides(shop):
    shop.project.write(shop.criteria("Orders over 50 ship free", "It is fair"))
    shop.script.write_text(
        json.dumps(
            {"validator": says(found("decision"), found("decision", "AC-2")), "implementer": writes({NEW: GREEN})}
        )
    )
    ours, theirs = os.openpty()
    os.write(ours, b"test\nFree from 50.01\ndecline\nNot this year\n")
    subprocess.run(
        [*GATE, "fill", "--agent", shop.agent], cwd=shop.project.path, env=shop.project.env, stdin=theirs, stdout=theirs
    )
    assert (shop.statuses(), shop.history()["criteria"][1]["note"]) == (["test-added", "declined"], "Not this year")
    assert "The user decided: Free from 50.01" in shop.script.with_suffix(".briefs").read_text()


@pytest.mark.parametrize(
    ("body", "status", "after"), [("assert cart.refund(1) == 3", "test-added", 100.0), ("pass", "gap", 50.0)]
)
def test_uncovered_functions_take_the_same_path(shop, body, status, after):
    suite = {"command": f"{PYTEST} -p pytest_cov --cov=. --cov-report=xml", "coverage": "coverage.xml"}
    source = SOURCE + "\n\ndef refund(order):\n    a = 1\n    b = 2\n    return a + b\n"
    shop.project.write({"gate.yml": config(suite, criteria={"from": FOLDER}), "cart.py": source, NEW: GREEN})
    test = writes({"tests/test_refund.py": pytest_file(test_refund=body)}, "test_refund")
    shop.fill(
        validator=says(found("covered")) + says(found("gap", "COV-1")),
        skeptic=says(found("upheld", "COV-1")),
        implementer=test,
    )
    coverage = shop.history()["runs"][0]["coverage"]
    assert (shop.statuses(), coverage["baselinePct"], coverage["finalPct"]) == (["covered", status], 50.0, after)


def test_two_features_with_one_name_keep_their_own_outcomes_and_briefs(shop):
    other = "web/features/checkout"
    shop.head = shop.project.commit({f"{other}/blueprint.md": "## Acceptance Criteria\n- The button is blue\n"})
    both = ("--criteria", FOLDER, "--criteria", other)
    briefs = shop.project.gate("fill", "--print", *both).stdout.split()
    assert sum("ship free" in shop.project.read(path) for path in briefs) == 4
    answers = [says(found("decision", reason=reason))[0] for reason in ("Which currency?", "Which blue?")]
    shop.fill(*both, validator=answers)
    assert shop.history()["criteria"][0]["note"] == "Which currency?"
    assert "Which blue?" in shop.project.read(f"{other}/review-tests.html")


def test_print_writes_the_briefs_and_runs_nothing(shop):
    shop.project.write({"docs/CONTEXT.md": "", "docs/adr/0001-rates.md": ""})
    run = shop.project.gate("fill", "--print", "--feature", "checkout")
    briefs = [shop.project.read(path) for path in run.stdout.split()]
    assert len(briefs) == 4
    assert all(word in brief for brief in briefs for word in ("docs/CONTEXT.md", "docs/adr/0001-rates.md", "ship free"))
    assert not (shop.project.path / "gate-out/state").exists()


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (["--agent", "no-such-agent"], "could not start"),
        (["--print", "--feature", "chekout"], "Did you mean"),
        ([], "--agent"),
    ],
)
def test_a_mistake_stops_it(shop, args, said):
    run = shop.project.gate("fill", *args)
    assert (run.code, said in run.stderr, shop.changed()) == (2, True, [])
