"""What a green retry has to show, and what the baseline remembers."""

import pytest

from support.project import pull_request
from support.reports import case, junit
from support.suites import config, pytest_file, run_change

GREEN = pytest_file(test_export="assert cart.export()", test_fine="assert cart")
BASE = {"gate.yml": config(), ".gitignore": "out\n", "test_cart.py": GREEN, "cart.py": "def export():\n    return 1\n"}


def test_a_retry_that_owes_its_pass_to_a_leftover_blocks(project):
    cart = "import os\n\n\ndef export():\n    found = os.path.isdir('out')\n    os.makedirs('out', exist_ok=True)\n"
    run = run_change(project, BASE, {"cart.py": cart + "    return found\n"})
    assert (run.verdict, run.subjects("flaky-test")) == ("BLOCK", ["test_cart.py::test_export"])


class Branch:
    """Pushes to the default branch, each judged against the baseline of the one before."""

    def __init__(self, project, env=None):
        self.project, self.env, self.pushes = project, env, 0
        project.commit({"cart.py": "", ".gitignore": "*.xml\nout*\n"})

    def judge(self, outcome, message, event, **inputs):
        before, after = self.project.git("rev-parse", "HEAD"), self.project.commit({"cart.py": f"# {self.pushes}\n"})
        self.project.write({"junit.xml": junit(case("test_sync", outcome, message), test_fine="pass")})
        self.pushes += 1
        inputs |= {"tests": "junit.xml", "out": f"out{self.pushes}"}
        inputs["baseline"] = f"out{self.pushes - 1}/baseline.json" if self.pushes > 1 else "none"
        push = {"before": before, "after": after, "ref": "refs/heads/main", "repository": {"default_branch": "main"}}
        return self.project.action(inputs, event, push if event == "push" else pull_request(before, after), self.env)

    def push(self, outcome, **inputs):
        return self.judge(outcome, "TimeoutError: no answer in 31 ms", "push", **inputs)

    def propose(self, outcome, message):
        return self.judge(outcome, message, "pull_request")


@pytest.mark.parametrize(
    ("message", "verdict"), [("TimeoutError: no answer in 48 ms", "PASS"), ("KeyError: 'total'", "BLOCK")]
)
def test_a_known_flake_is_excused_only_as_it_flaked_before(project, message, verdict):
    branch = Branch(project)
    summaries = [branch.push(outcome).summary for outcome in ("pass", "flaky", "pass")]
    run = branch.propose("fail", message)
    assert (run.verdict, verdict == "BLOCK" or run.report["needs_review"]) == (verdict, True)
    assert "1 in its last 3 runs" in summaries[-1]


def test_a_pull_request_cannot_make_a_flake_known(project):
    branch = Branch(project)
    branch.push("pass")
    branch.propose("flaky", "TimeoutError")
    assert branch.propose("fail", "TimeoutError").verdict == "BLOCK"


def test_a_persistent_flake_gets_one_issue(project, github):
    branch, filed = Branch(project, github.env), []
    for outcome in ("pass", "flaky", "flaky", "flaky", "flaky"):
        branch.push(outcome, **{"file-issues": "true"})
        filed.append(len(github.issues_by_gate()))
    assert filed == [0, 0, 0, 1, 1]
    assert github.issues_by_gate()[0].title == "fix: flaky test tests.test_cart::test_sync"
