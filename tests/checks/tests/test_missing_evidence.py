"""Evidence that looks whole and may not be: a Go stream that ends early, and a base that may run the head's build."""

import pytest

from support.suites import config, run_change
from support.tools import need


def go_test(package, header=""):
    return f'{header}package {package}\n\nimport "testing"\n\nfunc TestIt(t *testing.T) {{ t.Log() }}\n'


@pytest.fixture
def module(project):
    need("go")
    project.env["CGO_ENABLED"] = "0"
    files = {
        "go.mod": "// module shop sells things\nmodule example.com/shop\n",
        "shop_test.go": go_test("shop"),
        "cart/cart_test.go": go_test("cart"),
        "tax/tax_test.go": go_test("tax"),
        "e2e/e2e_test.go": go_test("e2e", "//go:build e2e\n\n"),
        "cart/testdata/sample_test.go": go_test("sample"),
        "tools/go.mod": "module example.com/shop/tools\n",
        "tools/tools_test.go": go_test("tools"),
    }
    project.commit({f"api/{name}": content for name, content in files.items()})
    return project


def test_a_go_report_that_ends_between_two_packages_is_for_review(module):
    module.sh("cd api && go test -json ./... > ../whole.json && grep -v shop/tax ../whole.json > ../cut.json")
    assert not module.check("--tests", "whole.json").report["needs_review"]
    cut = module.check("--tests", "cut.json")
    assert cut.report["needs_review"]
    assert cut.finding("package-not-reported")["message"].endswith("1 Go package with tests: example.com/shop/tax")
    assert not module.check("--tests", "cut.json", "--outcome", "success").report["needs_review"]


def test_with_a_baseline_only_a_new_go_package_is_missed(module):
    module.sh("cd api && go test -json ./cart > ../cart.json && cp ../cart.json ../base.json")
    arguments = ("--tests", "cart.json", "--baseline", "base.json", "--base", "main")
    assert not module.check(*arguments).findings("package-not-reported")
    module.branch()
    module.commit({"api/vat/vat_test.go": go_test("vat")})
    module.sh("touch cart.json")
    assert "shop/vat" in module.check(*arguments).finding("package-not-reported")["message"]


def test_a_go_that_cannot_start_is_quoted(module):
    suite = {"command": "GOFLAGS=-mod=none go test ./...", "working_dir": "api"}
    run = run_change(module, {"gate.yml": config(suite)}, {"api/shop.go": "package shop\n"})
    assert (run.verdict, "-mod=none" in run.finding("broken-environment")["message"]) == ("ERROR", True)


@pytest.mark.parametrize(
    ("imports", "helper", "review"),
    [("", "", False), ("require('node:child_process');\n", "", True), ("", "require('node:child_process');\n", True)],
)
def test_an_old_failure_of_a_test_that_starts_programs_is_for_review(project, imports, helper, review):
    need("node")
    tests = "const {test} = require('node:test');\ntest('ok', () => {});\ntest('old', () => { throw Error('no'); });\n"
    suite = {"command": "node --test --test-reporter=junit test/cli.test.js > junit.xml", "tests": "junit.xml"}
    before = {"gate.yml": config(suite), "test/cli.test.js": imports + tests, "test/run.js": helper, "cli.js": ""}
    run = run_change(project, before, {"cli.js": "console.log(1);\n"})
    assert (run.verdict, run.finding("preexisting-failure")["review"]) == ("PASS", review)


@pytest.mark.parametrize(("options", "review"), [("", False), ("-pl web", True), ("-pl web -am", False)])
def test_an_old_failure_is_for_review_when_maven_takes_installed_modules(project, options, review):
    report = '<testsuite><testcase name="a"/><testcase name="b"><failure message="no"/></testcase></testsuite>'
    suite = {"command": f"sh mvnw {options} test", "tests": "TEST-web.xml"}
    before = {"gate.yml": config(suite), "mvnw": f"echo '{report}' > TEST-web.xml; exit 1\n"}
    run = run_change(project, before, {"core/src/main/java/Cart.java": "class Cart {}\n"})
    assert (run.verdict, run.finding("preexisting-failure")["review"]) == ("PASS", review)
