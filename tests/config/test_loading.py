"""The config, and the rule that a change cannot weaken its own gate."""

import pytest

from support.reports import junit

API = "suites:\n  - {name: api, tests: api.xml}\n"
BOMB = "a: &a [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"{name}: &{name} [{', '.join([f'*{before}'] * 9)}]\n"
    for before, name in zip("abcdefghi", "bcdefghij", strict=True)
)


@pytest.fixture
def red(project):
    project.write({"api.xml": junit(test_a="fail", test_b="pass")})
    return project


def change(project, before, after):
    project.commit(before)
    project.branch()
    project.commit(after)
    return project.check("--base", "main")


@pytest.mark.parametrize(
    ("config", "line", "said"),
    [
        ("\npostur: advisory\n", 2, "unknown key `postur` Did you mean `posture`?"),
        ("posture: advisery\n", 1, "Did you mean `advisory`?"),
        ("suites:\n  - name: api\n    comand: pytest\n", 3, "Did you mean `command`?"),
        ("suites:\n  - name: api\n    command: x\n    retries: many\n", 4, "`retries` must be a whole number"),
        ("suites:\n  - name: api\n", 2, "needs a `name`, and a `command`"),
        (API + "  - {name: api, command: x}\n", 3, "two suites are named `api`"),
        ("posture: blocking\nposture: advisory\n", 2, "set twice"),
        ("posture: blocking\nPosture: advisory\n", 2, "set twice"),
        pytest.param("suites:\n" + "  - {name: a, command: x}\n" * 257, 1, "the limit of 256", id="many-suites"),
        ("suites:\n\t- name: api\n", 2, "invalid YAML"),
        ("- posture\n", 1, "must be a mapping"),
        ("tests: {max_lost_percent: .nan}\n", 1, "must be a number"),
        ("posture: !!python/object/apply:os.getcwd ''\n", 1, "invalid YAML"),
        (b"# caf\xe9\n", 1, "not UTF-8"),
        (BOMB, None, "aliases"),
        pytest.param("a: " + "[" * 5000, None, "nested deeper", id="deep"),
    ],
)
def test_a_bad_config_names_the_line_and_the_nearest_name(red, config, line, said):
    red.write({"gate.yml": config})
    run = red.check("--tests", "api.xml")
    error = run.finding("bad-config")
    assert (run.code, error["file"], error["line"]) == (2, "gate.yml", line)
    assert said in f"{error['message']} {error['fix']}"


@pytest.mark.parametrize(
    "config",
    [
        f"posture: advisory\n{API}".replace("\n", "\r\n").encode("utf-8-sig"),
        f"posture: advisory\n{API}".encode("utf-16"),
        "---\n# Gate\n\nPosture: ADVISORY\nSuites:\n"
        "  - Name: api\n    Tests: [api.xml]\n    Working-Dir: .\n    timeout: 5m\n",
        "posture: advisory\ntests:\nsuites:\n  - &one {name: 2024, tests: api.xml}\n  - {<<: *one, name: two}\n",
    ],
)
def test_a_config_as_people_type_it(red, config):
    red.write({".github/gate.yml": config})
    run = red.check()
    assert (run.verdict, run.code) == ("BLOCK", 0)


def test_a_named_config_must_exist(red):
    assert red.check("--config", "other.yml").codes() == ["unreadable-file"]


@pytest.mark.parametrize(
    "after",
    [
        {"gate.yml": f"posture: advisory\n{API}"},
        {"gate.yml": None, ".github/gate.yml": f"posture: advisory\n{API}"},
        {"gate.yml": f"documentation: '*'\n{API}", "api.xml": junit(test_a="fail")},
    ],
)
def test_policy_comes_from_the_base(red, after):
    run = change(red, {"gate.yml": API}, after)
    assert (run.code, run.codes("notice")) == (1, ["policy-changed"])


def test_policy_comes_from_the_bases_tip_not_from_where_the_branch_began(red):
    red.commit({"gate.yml": f"posture: advisory\n{API}"})
    red.git("branch", "old")
    red.commit({"gate.yml": API})
    red.git("checkout", "--quiet", "old")
    assert red.check("--base", "main").code == 1
    assert red.check("--base", "main", "--posture", "advisory").code == 0


def test_a_first_config_is_used_as_it_is(red):
    assert change(red, {"README.md": ""}, {"gate.yml": f"posture: advisory\n{API}"}).code == 0


@pytest.mark.parametrize(
    ("after", "removed"),
    [
        ("suites:\n  - {name: web, tests: web.xml}\n", True),
        ("suites:\n  - {name: web, tests: web.xml}\n  - {name: api, coverage: api.lcov}\n", True),
        ("suites:\n  - {name: web, tests: web.xml}\n  - {name: backend, tests: api.xml}\n", False),
    ],
)
def test_dropping_a_suite_blocks_and_renaming_one_does_not(project, after, removed):
    project.write({"api.xml": junit(test_old="fail", test_a="pass"), "web.xml": junit(test_b="pass")})
    project.commit({"gate.yml": API + "  - {name: web, tests: web.xml}\n"})
    project.check("--out", "saved")
    project.branch()
    project.commit({"gate.yml": after})
    run = project.check("--base", "main", "--baseline", "saved/baseline.json", "--only", "tests")
    assert run.subjects("suite-removed") == (["api"] if removed else [])
    assert removed or run.verdict == "PASS"
    assert run.verdict != "PASS" or not removed


def test_deleting_the_config_blocks(red):
    assert change(red, {"gate.yml": API}, {"gate.yml": None}).codes("error") == ["suite-removed"]


def test_an_invalid_base_config_blocks_the_change_that_repairs_it(project):
    project.write({"api.xml": junit(test_a="pass")})
    run = change(project, {"gate.yml": "postur: x"}, {"gate.yml": API})
    assert (run.verdict, run.codes(), run.report["checks"]["tests"]["verdict"]) == (
        "BLOCK",
        ["base-config-invalid"],
        "PASS",
    )


@pytest.mark.parametrize("base", ["no-such-branch", "--output=x"])
def test_an_unknown_base_is_an_error(red, base):
    red.commit()
    assert red.check("--tests", "api.xml", f"--base={base}").codes() == ["unknown-base"]
