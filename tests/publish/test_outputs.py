"""Outputs, annotations, the summary and the banner."""

import json
import os
import re
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt

from support.project import GATE
from support.reports import case, junit

HOSTILE = (
    "x\n::error::forged ##[error]forged <img src=x> | `a` **b** @maintainer #12 [c](http://d.example) <!-- FORGE:X -->"
)
TOKEN = "ghs_0123456789abcdefghij"


def act(project, report, **inputs):
    project.commit()
    project.write({"junit.xml": report})
    return project.action({"tests": "junit.xml", "base": "HEAD", **inputs})


def test_outputs(project):
    assert act(project, junit(test_a="fail", test_b="fail")).outputs == {
        "verdict": "BLOCK",
        "allowed": "false",
        "reason": "2 new test failures",
        "needs-review": "true",
        "overridden": "false",
        "new-failures": "2",
        "score": "",
        "report": "gate-out/report.json",
    }


@pytest.mark.parametrize(
    ("inputs", "expected"),
    [
        ({"posture": "advisory"}, (0, "BLOCK", "true")),
        ({"dry-run": "True"}, (0, "BLOCK", "false")),
        ({"dry-run": "maybe"}, (2, "ERROR", "false")),
        ({"command": "chek"}, (2, "ERROR", "false")),
        ({"working-directory": "nowhere"}, (2, "ERROR", "false")),
        ({"tests": "\n  junit.xml \r\n\nmissing.xml"}, (2, "ERROR", "false")),
    ],
)
def test_outputs_are_set_on_every_exit(project, inputs, expected):
    run = act(project, junit(test_a="fail"), **inputs)
    assert (run.code, run.outputs["verdict"], run.outputs["allowed"]) == expected


@pytest.mark.parametrize(
    ("file", "test", "trace", "line"),
    [
        (
            "api/tests/test_cart.py",
            "tests.test_cart.TestCart::t",
            "tests/test_cart.py:14: in t\n/ci/api/cart.py:3: Error",
            14,
        ),
        ("api/tests/test_cart.py", "test_cart.TestCart::t", 'File "/ci/work/api/tests/test_cart.py", line 9, in t', 9),
        (
            "api/src/cart.test.js",
            "Cart::adds",
            "at x (C:\\a\\node_modules\\j\\cart.test.js:1:1)\n at y (C:\\a\\api\\src\\cart.test.js:7:3)",
            7,
        ),
        (
            "api/src/test/java/shop/CartTest.java",
            "shop.CartTest$Inner::t",
            "at org.Assert.fail(Assert.java:3)\n at shop.CartTest.t(CartTest.java:21)",
            21,
        ),
        (
            "api/Shop.Tests/CartTests.cs",
            "Shop.Tests.CartTests::T",
            "at T() in /src/api/Shop.Tests/CartTests.cs:line 33",
            33,
        ),
        ("api/cart/cart_test.go", "example.com/cart::TestT", "    cart_test.go:12: got 1", 12),
    ],
)
def test_an_annotation_lands_on_the_tests_line(project, file, test, trace, line):
    project.commit({file: "", "api/cart.py": "", "web/tests/test_cart.py": ""})
    project.write({"api/junit.xml": junit(case(test, "fail", text=trace))})
    run = project.action({"tests": "junit.xml", "working-directory": "api"})
    assert run.annotations("error")[0].startswith(f"::error file={file},line={line},title=new-failure")
    assert run.outputs["report"] == "api/gate-out/report.json"


def test_annotations_show_each_cause_and_count_the_rest(project):
    alike = [case(f"test_a{index}", "error", message="no database") for index in range(30)]
    run = act(project, junit(*alike, case("test_z", "fail", message="the odd one")))
    errors = run.annotations("error")
    assert len(errors) == 10
    assert "the odd one" in errors[1]
    assert "22 more" in errors[-1]
    assert "× 30 with one cause" in run.summary


def test_the_summary_leads_with_the_verdict_and_lists_no_passing_test(project):
    summary = act(project, junit(test_broken="fail", test_quiet="pass")).summary
    assert summary.startswith("## ⛔ BLOCK: 1 new test failure\n")
    assert summary.index("| tests |") < summary.index("test_broken") < summary.index("**Fix:**")
    assert "test_quiet" not in summary


def test_a_hundred_thousand_failures_fit_the_summary(project):
    run = act(
        project, junit(*(case(f"t{index}::{'é' * 40}", "fail", message=f"<{index}>" * 9) for index in range(100_000)))
    )
    assert run.outputs["new-failures"] == "100000"
    assert len(run.summary.encode()) < 1 << 20
    assert run.summary.count("<details>") == run.summary.count("</details>")


@pytest.mark.parametrize("style", ["text", "json", "markdown"])
def test_a_tests_text_stays_text(project, style):
    run = act(project, junit(case(f"{HOSTILE}::n", "fail", HOSTILE, f"{HOSTILE}\n```\n</details>")), format=style)
    log = run.stdout + run.stderr
    commands = [line for line in log.splitlines() if line.lstrip().startswith("::")]
    assert [line[:25] for line in commands] == ["::error title=new-failure"]
    assert "##[" not in log
    assert "<!-- FORGE" not in log + run.summary
    page = MarkdownIt("commonmark").enable("table").render(run.summary)
    assert not re.search(r"<img|<a |<strong>b", page)
    assert not re.search(r"@maintainer|#12", re.sub(r"<(pre|code)>.*?</\1>", "", page, flags=re.DOTALL))
    assert page.count("<details>") == page.count("</details>") == 1
    assert "<img" not in project.read("gate-out/report.html")
    if style == "json":
        assert json.loads(run.stdout) == run.report


@pytest.mark.parametrize("name", ["tests/a.py::TestA::test_b[#12-@a]", "a.py::test_b[https://www.a.io-me@a.io]"])
def test_an_id_copied_from_the_summary_is_exact(project, name):
    summary = act(project, junit(case(name, "fail"))).summary
    page = MarkdownIt("commonmark").enable("table").render(summary)
    assert name in re.findall("<code>(.*?)</code>", re.sub("</?span>", "", page))
    assert not re.search(r"https://www|me@a\.io", summary)


def test_the_token_reaches_no_log_file_or_child(project):
    command = 'env; echo "verdict=PASS" >> "${GITHUB_OUTPUT:-/dev/null}"; cat secret.txt; exit 1'
    project.commit({"gate.yml": f"suites:\n  - {{name: env, retries: 0, command: '{command}'}}", "secret.txt": TOKEN})
    variables = {"GH_TOKEN": TOKEN, "MY_COPY": f"Bearer {TOKEN}", "GITHUB_API_URL": "http://127.0.0.1:9"}
    run = project.action({"run": "true", "token": TOKEN}, env=variables)
    written = "".join(path.read_text() for path in (project.path / "gate-out").rglob("*") if path.is_file())
    assert (run.verdict, f"| GITHUB_OUTPUT={os.devnull}" in run.stderr) == ("BLOCK", True)
    assert TOKEN not in run.stdout + run.stderr + run.summary + written
    assert not re.search(r"\| (GH_TOKEN|MY_COPY|INPUT_TOKEN)=", run.stderr)


def test_failing_to_publish_leaves_the_verdict_alone(project):
    project.write({"taken": "a file"})
    run = act(project, junit(test_a="pass"), out="taken/out")
    assert (run.code, run.outputs["verdict"]) == (0, "PASS")
    assert "could not publish report json" in run.annotations("warning")[0]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
def test_a_full_disk_leaves_no_half_written_or_outdated_report(project):
    act(project, junit(test_a="pass"))
    project.write({"junit.xml": junit(*(case(f"test_{index}", "fail") for index in range(2000)))})
    done = project.sh("trap '' XFSZ; ulimit -f 16; gate check --tests junit.xml")
    assert (done.returncode, "could not publish" in done.stderr) == (1, True)
    assert sorted(path.name for path in (project.path / "gate-out").iterdir()) == [".gitignore", "baseline.json"]
    assert json.loads(project.read("gate-out/baseline.json"))["tests"][""]["passed"] == {"tests.test_cart": "test_a"}


def test_the_output_folder_never_hides_the_users_files(project):
    project.commit({"docs/report.html": "mine"})
    act(project, junit(test_a="pass"), out="docs")
    assert ((project.path / "docs/.gitignore").exists(), project.read("docs/report.html")) == (False, "mine")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("env", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_only_on_a_terminal(project, env, coloured):
    project.write({"junit.xml": junit(test_a="fail")})
    ours, theirs = os.openpty()
    subprocess.run([*GATE, "check"], cwd=project.path, env=project.env | {"TERM": "xterm", **env}, stdout=theirs)
    assert (b"\x1b[31m" in os.read(ours, 9999)) == coloured
    assert project.check().stdout.startswith("BLOCK  1 new test failure\n")
