"""What links a test to a criterion, and what each status then is."""

import pytest

from support.reports import case, junit
from support.suites import config
from support.tools import need

BLUEPRINT = "docs/features/checkout/blueprint.md"
GLOB = "docs/features/*/blueprint.md"


def blueprint(*criteria):
    return "## Acceptance Criteria\n" + "".join(f"- [ ] {one}\n" for one in criteria)


def judge(project, criteria, *cases, args=(), **outcomes):
    project.commit()
    project.write({BLUEPRINT: blueprint(*criteria), "junit.xml": junit(*cases, test_unrelated="pass", **outcomes)})
    return project.check("--tests", "junit.xml", "--criteria", GLOB, *args)


def items(run):
    return run.report["checks"]["criteria"]["items"]


def statuses(run):
    return [item["status"] for item in items(run)]


@pytest.mark.parametrize(
    ("test", "linked"),
    [
        ("test_checkout_ac2", True),
        ("test_checkout_AC_02_totals[eur]", True),
        ("test_ac2", True),
        ("shop.CheckoutTest::ac2SumsTheCart", True),
        ("tests.test_cart.TestCheckoutAc2::test_sums", True),
        ("example.com/shop::TestCheckout/AC-2_sums", True),
        ("cart.test.js::checkout > AC-2: sums", True),
        ("test_checkout_ac20", False),
        ("test_checkout_mac2", False),
        ("AC-2.1 sums", False),
        ("test_gh12_ac2", False),
        ("tests.test_gh12::test_ac2", False),
        ("test_search_ac2", False),
        ("test_PROJ_77_ac2", False),
        ("test_guest_checkout_ac2", False),
        ("test_express_checkout_ac2", False),
        ("test_checkout_v2_ac2", False),
        ("shop.ExpressCheckoutTest::ac2SumsTheCart", False),
        ("cart.test.js::sums the cart (checkout AC-2)", True),
        ("test_ac2_sums_at_checkout", True),
        ("test_parse[checkout-AC-2]", False),
        ('shop.Tests::Parse(text: "checkout AC-2")', False),
        ('cart.test.js::reads "checkout AC-2"', False),
        ("test_the_total_is_the_sum", False),
    ],
)
def test_a_link_in_a_tests_name(project, test, linked):
    project.write({f"docs/features/{other}/prd.md": "" for other in ("search", "guest-checkout")})
    run = judge(project, ["Saved", "The total is the sum"], case(test))
    assert statuses(run) == ["gap", "covered" if linked else "gap"]


def test_a_bare_id_that_two_documents_share_links_to_neither(project):
    project.write({"docs/features/search/blueprint.md": blueprint("Found")})
    assert statuses(judge(project, ["Saved", "Summed"], test_ac1="pass", test_ac2="pass")) == ["gap", "covered", "gap"]


@pytest.mark.parametrize("layout", ["docs/{}.md", ".kiro/specs/{}/requirements.md"])
def test_a_feature_that_is_not_judged_keeps_its_own_tests(project, layout):
    project.write(
        {layout.format("login"): blueprint("Signed in"), layout.format("cart"): blueprint("Saved", "Summed", "Taxed")}
    )
    project.write({"junit.xml": junit(test_ac1="pass", test_login_ac2="pass", test_ac3="pass")})
    assert statuses(project.check("--criteria", layout.format("cart"))) == ["gap", "gap", "covered"]


def test_a_glob_may_match_folders_and_files(project):
    project.write({"specs/a/spec.md": blueprint("Saved"), "specs/b.md": blueprint("Found"), "specs/README.md": ""})
    assert statuses(project.check("--criteria", "specs/*")) == ["gap", "gap"]


def test_a_change_cannot_renumber_through_a_new_document_or_retag_as_manual(project):
    project.commit({"docs/features/checkout/prd.md": blueprint("Saved", "Summed")})
    project.branch()
    run = judge(project, ["Taxed", "Summed [type:manual]"], test_ac1="pass", args=("--base", "main"))
    assert run.codes("error") == ["criterion-gap", "waiver-added"]


def test_a_link_in_a_property(project):
    tagged = '<testcase name="t"><properties><property name="covers" value="checkout AC-1"/></properties></testcase>'
    assert judge(project, ["Saved"], tagged).verdict == "PASS"


@pytest.mark.parametrize(
    ("reference", "status"),
    [
        ("tests/test_cart.py::test_total", "covered"),
        ("test_cart.py:test_total", "covered"),
        ("tests/test_cart.py::TestTax::test_rate", "covered"),
        ("TestTax.test_rate", "covered"),
        ("test_rate", "covered"),
        ("test_rate[b]", "covered"),
        ("test_ra*", "covered"),
        ("tests/test_cart.py::test_t*", "covered"),
        ("tests/test_cart.py", "covered"),
        ("shop.CartTest#adds", "covered"),
        ("cart/cart_test.go:TestAdds", "covered"),
        ("src/cart.test.js::Cart > adds one", "covered"),
        ("adds one", "covered"),
        ("test_total", "gap"),
        ("cart.py::test_total", "gap"),
        ("tests/test_order.py::test_rate", "gap"),
        ("tests/test_cart.py::test_tot", "gap"),
        ("other/cart_test.go:TestAdds", "gap"),
        ("test_off", "gap"),
        ("*", "gap"),
        ("test_rate, test_off", "partial"),
        ("test_rate, test_missing", "partial"),
        ("test_rate, test_total", "partial"),
        ("test_rate, test_red", "behavior-gap"),
    ],
)
def test_a_link_in_the_criterion(project, reference, status):
    project.commit(
        {"tests/test_cart.py": "", "tests/test_order.py": "", "cart/cart_test.go": "func TestAdds(t *testing.T) {}"}
    )
    ran = [
        "test_total",
        "tests.test_order::test_total",
        *(f"tests.test_cart.TestTax::test_rate[{one}]" for one in "ab"),
    ]
    ran += ["shop.CartTest::adds(int)[1]", "example.com/shop/cart::TestAdds", "src/cart.test.js::Cart > adds one"]
    cases = [*map(case, ran), case("x::test_off", "skip"), case("x::test_red", "fail")]
    run = judge(project, [f"Summed [test: {reference}]"], *cases, args=("--only", "criteria"))
    assert (statuses(run), run.verdict) == ([status], "PASS" if status == "covered" else "BLOCK")


def test_a_gap_comes_with_a_fix_that_works_and_with_suggestions(project):
    criteria = ["Expired coupons are refused"]
    run = judge(project, criteria, test_refuses_an_expired_coupon="pass", test_coupon_page="pass")
    gap = run.finding("criterion-gap")
    assert (gap["file"], gap["line"], gap["suggestions"]) == (
        BLUEPRINT,
        2,
        ["tests.test_cart::test_refuses_an_expired_coupon"],
    )
    name, tag = gap["paste"].split("\n")
    assert judge(project, criteria, case(name)).verdict == "PASS"
    assert judge(project, [f"{criteria[0]} {tag}"], test_refuses_an_expired_coupon="pass").verdict == "PASS"


def test_a_failing_linked_test_blocks_even_when_it_is_old(project):
    project.write({"base.xml": junit(test_ac1="fail", test_unrelated="pass")})
    run = judge(project, ["Saved [type:manual]"], test_ac1="fail", args=("--baseline", "base.xml"))
    assert (run.report["checks"]["tests"]["verdict"], run.codes("error")) == ("PASS", ["criterion-failing"])


def test_a_test_that_fails_on_one_platform_fails(project):
    project.write({BLUEPRINT: blueprint("Saved"), "a.xml": junit(test_ac1="pass"), "b.xml": junit(test_ac1="fail")})
    assert statuses(project.check("--tests", "a=a.xml", "--tests", "b=b.xml", "--criteria", GLOB)) == ["behavior-gap"]


def test_a_manual_criterion_warns_and_a_mistyped_tag_excuses_nothing(project):
    run = judge(project, ["The light is green [type:manual]"])
    assert run.report["checks"]["criteria"]["skip_reason"] == "no-testable-criteria"
    assert run.codes() == ["criterion-manual"]
    assert judge(project, ["Saved [type:manul]"]).codes() == ["criterion-gap", "unknown-type"]


def test_one_test_cannot_stand_for_two_criteria_with_one_id(project):
    run = judge(project, ["AC-1: Saved", "AC-1: Summed"], test_ac1="pass", test_checkout_ac9="pass")
    assert (statuses(run), run.codes("warning")) == (["gap", "gap"], ["duplicate-id", "unknown-criterion"])


def test_a_link_by_position_is_a_gap_once_the_text_there_changes(project):
    project.commit({BLUEPRINT: blueprint("Saved", "Summed")})
    project.branch()
    tests = {"test_ac1": "pass", "test_ac2": "pass", "test_ac3": "pass", "args": ("--base", "main")}
    assert statuses(judge(project, ["saved.", "Summed", "Taxed"], **tests)) == ["covered"] * 3
    assert statuses(judge(project, ["Saved", "Taxed", "Summed"], **tests)) == ["covered", "gap", "covered"]
    run = judge(project, ["Saved", "AC-2: Summed up"], **tests)
    assert (run.verdict, run.codes()) == ("PASS", ["criterion-removed"])


def test_striking_a_criterion_out_does_not_renumber_the_rest(project):
    run = judge(project, ["~~Saved~~", "Summed"], test_ac1="pass")
    assert [(item["id"], item["status"]) for item in items(run)] == [("AC-2", "gap")]


def test_a_test_that_exists_but_did_not_run_does_not_pass(project):
    project.write({BLUEPRINT: blueprint("Saved"), "tests/test_cart.py": "def test_checkout_ac1(): ...\n"})
    run = project.check("--criteria", "docs/features/checkout")
    assert (run.verdict, statuses(run), items(run)[0]["grade"]) == ("BLOCK", ["covered"], "reasoning-only")


def test_an_unreadable_report_is_an_error_here_too(project):
    project.write({BLUEPRINT: blueprint("Saved"), "a.xml": junit(test_ac1="pass"), "b.xml": "<"})
    assert project.check("--tests", "*.xml", "--criteria", GLOB, "--only", "criteria").verdict == "ERROR"


def test_a_feature_folder_and_documents_with_nothing_in_them(project):
    folder = "docs/features/checkout"
    project.write(
        {
            f"{folder}/prd.md": "# Why",
            f"{folder}/user-stories.md": blueprint("Saved"),
            "junit.xml": junit(test_ac1="pass"),
        }
    )
    assert (
        project.check("--criteria", folder).verdict == project.check("--criteria", f"{folder}/prd.md").verdict == "PASS"
    )
    project.write({BLUEPRINT: "## Acceptance criteria\nTBD\n"})
    assert [project.check("--criteria", one).codes() for one in (folder, "docs", "none.md")] == [
        ["no-criteria"]
    ] * 2 + [["no-match"]]


@pytest.mark.parametrize(
    ("text", "suite", "status"),
    [
        ("The Endpoint lists carts", {"name": "api-tests"}, "covered"),
        ("Returns 404", {"name": "backend", "type": "unit"}, "covered"),
        ("Clicking saves, in the backend too", {"name": "backend"}, "covered"),
        ("The endpoint lists carts", {"name": "rapid"}, "gap"),
        ("A rapid click saves", {"name": "api"}, "gap"),
        ("The endpoint lists carts", {"name": "api", "type": "e2e"}, "gap"),
        ("The endpoint lists carts", {"name": "api", "command": "false"}, "gap"),
        ("The community is told", {"name": "unit"}, "manual"),
    ],
)
def test_a_green_suite_of_the_right_type_under_require_suite(project, text, suite, status):
    project.write(
        {
            BLUEPRINT: blueprint(text),
            "gate.yml": config({"command": "true"} | suite, criteria={"from": GLOB, "require": "suite"}),
        }
    )
    assert statuses(project.check("--run")) == [status]
    project.write({"gate.yml": project.read("gate.yml").replace('"suite"}', '"test"}')})
    run = project.check("--run")
    assert (statuses(run), items(run)[0]["grade"]) == (["gap"], "suite-only" if status == "covered" else None)


def real_report(project, files, command):
    project.write({BLUEPRINT: blueprint("Saved", "Summed [test: sums]", "Taxed"), **files})
    project.sh(command)
    return statuses(project.check("--tests", "out.txt", "--criteria", GLOB))


@pytest.mark.parametrize("reporter", ["json", "junit"])
def test_real_vitest(project, reporter):
    source = (
        "describe('checkout', () => { it('AC-1 saves', () => {}); it('sums', () => {}); it.skip('AC-3', () => {}) })"
    )
    command = f"{need('vitest')} run --globals --reporter={reporter} --outputFile=out.txt"
    assert real_report(project, {"cart.test.js": source, ".gitignore": "node_modules"}, command) == [
        "covered",
        "covered",
        "gap",
    ]


def test_jest_junits_titles_link_and_its_todos_do_not(project):
    source = "describe('checkout', () => {\n  it.todo('AC-1 saves');\n  it('sums', () => {});\n})"
    ran = [case(f"checkout {title}::checkout {title}") for title in ("AC-1 saves", "sums")]
    project.commit({"cart.test.js": source, "package.json": "{}"})
    assert statuses(judge(project, ["Saved", "Summed [test: cart.test.js::sums]"], *ran)) == ["gap", "covered"]


def test_a_go_test_includes_its_subtests(project):
    ran = [case("shop::TestTax"), case("shop::TestTax/over_50", "skip"), case("shop::TestSum/no_items")]
    assert statuses(judge(project, ["Taxed [test: TestTax]", "Summed [test: TestSum/no items]"], *ran)) == [
        "partial",
        "covered",
    ]


def test_real_go(project):
    source = 'package cart\nimport "testing"\nfunc TestCheckoutAC1(t *testing.T) {}\n'
    source += "func TestCheckoutAC3(t *testing.T) { t.Skip() }\n"
    files = {"go.mod": "module example.com/cart\n", "cart_test.go": source}
    command = f"CGO_ENABLED=0 {need('go')} test -json ./... > out.txt"
    assert real_report(project, files, command) == ["covered", "gap", "gap"]
