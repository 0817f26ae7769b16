import pytest

from gate.core.layout import Layout
from support.coverage_reports import lcov

TESTS = [
    "tests/helpers.py",
    "tests/data/a.json",
    "shop/test_cart.py",
    "shop/cart_test.py",
    "conftest.py",
    "shop/tests/factory.py",
    "web/cart.spec.ts",
    "web/cart.test.jsx",
    "web/__mocks__/api.js",
    "web/__snapshots__/a.snap",
    "spec/cart_spec.rb",
    "spec/spec_helper.rb",
    "e2e/login.cy.ts",
    "e2e/page.ts",
    "go/cart_test.go",
    "go/testdata/a.txt",
    "src/test/java/Cart.java",
    "Shop.Tests/Cart.cs",
    "crate/tests/cart.rs",
]
SOURCE = [
    "shop/__init__.py",
    "shop/openapi_spec.py",
    "shop/spec/parser.py",
    "shop/testing.py",
    "shop/contest.py",
    "shop/checks/__init__.py",
    "shop/checks/tests/judge.py",
    "web/openapi-spec.ts",
    "web/test_utils.js",
    "src/spec/parse.ts",
    "src/spec/parse.test.ts.md",
    "go/spec/spec.go",
    "go/test_server.go",
    "src/main/java/OpenApiSpec.java",
]
FILES = {*TESTS, *SOURCE, "shop/tests/test_tax.py"}


@pytest.mark.parametrize("path", [*TESTS, *SOURCE])
def test_each_language_has_its_own_conventions(path):
    assert Layout(FILES, FILES).is_test(path) is (path in TESTS)


def test_a_change_cannot_turn_a_folder_of_source_into_tests():
    assert not Layout({"spec/parser.py", "spec/test_a.py"}, ["spec/parser.py"]).is_test("spec/parser.py")
    assert Layout({"spec/helper.py", "spec/test_a.py"}, []).is_test("spec/helper.py")


@pytest.mark.parametrize(("at_base", "verdict"), [(True, "PASS"), (False, "BLOCK")])
def test_the_names_that_the_base_gives_pytest_count(project, at_base, verdict):
    setting = {"pytest.ini": "[pytest]\npython_files = check_*.py\n"}
    project.commit({"cart.py": "a = 1\n", **{f"m{n}.py": "a = 1\n" for n in range(4)}, **(setting if at_base else {})})
    project.branch()
    project.commit({"cart.py": "a = 2\n", "check_cart.py": "a = 1\nb = 2\n", **setting})
    project.write({"lcov.info": lcov(dict.fromkeys(("cart.py", "m0.py", "m1.py", "m2.py", "m3.py"), "+"))})
    assert project.check("--coverage", "lcov.info", "--patch", "80", "--base", "main").verdict == verdict
