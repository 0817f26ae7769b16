from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate.checks.coverage.classify import classify
from gate.checks.coverage.facts import ChangedFile, CoverageFacts, CoveragePolicy, Denominator, Measure, Patch, measure
from gate.checks.coverage.formats.lines import FileLines
from gate.checks.coverage.judge import judge
from gate.checks.coverage.judge.score import cheapest_path, lines_needed, rounded, score_of, scored_levels, shown
from gate.checks.coverage.tiers import THRESHOLDS, WEIGHTS, levels_of

FULL = {"": Measure(Fraction(100))}
percentages = st.fractions(0, 100, max_denominator=100_000)


def judged(levels, applicable=None, tier="public-facing"):
    measures = {name: Measure(Fraction(value)) for name, value in levels.items()}
    return judge(CoverageFacts(CoveragePolicy(tier, "option", levels=applicable), levels=measures))


@pytest.mark.parametrize(
    ("tier", "threshold"),
    [("prototype", 30), ("internal", 55), ("public-facing", 70), ("customer-facing-saas", 80), ("regulated", 90)],
)
def test_exactly_the_threshold_passes_and_a_hair_less_does_not(tier, threshold):
    assert judged(dict.fromkeys(WEIGHTS, threshold), tier=tier).verdict == "PASS"
    short = judged(dict.fromkeys(WEIGHTS, threshold - Fraction(1, 10**12)), tier=tier)
    assert (short.verdict, short.metrics["score"] < threshold) == ("BLOCK", True)
    assert f"score {threshold - 1}.9 is below" in short.headline


@pytest.mark.parametrize(
    ("levels", "applicable", "score"),
    [
        ({"smoke": 90}, None, 90),
        ({"smoke": 0, "integration": 90}, None, 40),
        ({"smoke": 0, "performance": 90}, None, 30),
        ({"smoke": 90}, ("smoke", "behavioral"), 45),
        ({"smoke": 40, "performance": 100}, ("smoke",), 40),
        ({"performance": 100}, ("smoke",), 0),
        ({"smoke": 100}, (), 0),
        ({"": 60}, tuple(WEIGHTS), 60),
        ({"": 0, "smoke": 84}, None, 30),
        ({"": 10, "smoke": 90}, ("smoke", "behavioral"), 50),
    ],
)
def test_which_levels_count(levels, applicable, score):
    assert judged(levels, applicable).metrics["score"] == score


@pytest.mark.parametrize(
    ("app_types", "modifiers", "initials"),
    [
        ("static", [], "s"),
        ("static", ["customer-facing", "pii-present"], "se"),
        ("spa library", [], "sbe"),
        ("spa", ["regulated"], "sbei"),
        ("cli-tool claude-code-plugin", [], "sbei"),
        ("spa-api full-stack-db api-service multi-tenant-saas", [], "sbeip"),
    ],
)
def test_the_levels_of_each_app_type(app_types, modifiers, initials):
    assert {"".join(level[0] for level in levels_of(one, modifiers)) for one in app_types.split()} == {initials}


@given(
    st.dictionaries(st.sampled_from(list(WEIGHTS)), percentages, min_size=1), st.sampled_from([*THRESHOLDS.values()])
)
def test_the_cheapest_path_passes_and_a_point_less_would_not(levels, threshold):
    def score(changes):
        return score_of(scored_levels({name: Measure(value) for name, value in (levels | changes).items()}, None))

    steps = cheapest_path(scored_levels({name: Measure(value) for name, value in levels.items()}, None), threshold)
    targets = {step.level.name: step.target for step in steps}
    assert score(targets) == score({}) + sum(step.points for step in steps) >= threshold
    assert bool(steps) == (score({}) < threshold)
    for last in steps[-1:]:
        assert score(targets | {last.level.name: last.target - 1}) < threshold


@given(percentages, st.integers(0, 10_000).map(lambda hundredths: Fraction(hundredths, 100)))
def test_rounding_never_crosses_the_mark(percent, mark):
    assert (
        (Fraction(str(rounded(percent, mark))) >= mark) == (Fraction(shown(percent, mark)) >= mark) == (percent >= mark)
    )
    assert abs(rounded(percent, mark) - percent) <= 0.0001


@pytest.mark.parametrize(("measured", "sources", "verdict"), [(75, 100, "PASS"), (749, 1000, "BLOCK"), (0, 1, "BLOCK")])
def test_three_quarters_of_the_files_must_be_measured(measured, sources, verdict):
    counts = [Denominator("go", 9, 9), Denominator("python", measured, sources)]
    assert judge(CoverageFacts(CoveragePolicy("internal"), levels=FULL, denominators=counts)).verdict == verdict


@pytest.mark.parametrize(("lines", "covered", "verdict"), [(1000, 700, "PASS"), (1000, 699, "BLOCK"), (1, 0, "BLOCK")])
def test_one_line_decides_the_tier_and_the_patch(lines, covered, verdict):
    levels = {"": measure({"a.py": FileLines(lines, covered)})}
    patch = Patch([ChangedFile("a.py", range(1, covered + 1), range(covered + 1, lines + 1))])
    assert judge(CoverageFacts(CoveragePolicy("public-facing"), levels=levels)).verdict == verdict
    assert judge(CoverageFacts(CoveragePolicy(patch=Fraction(70)), levels=FULL, patch=patch)).verdict == verdict
    assert lines_needed(70, lines, covered) == (verdict == "BLOCK")


def test_a_figure_is_never_rounded_up_to_100_or_down_below_its_mark():
    assert shown(Fraction(9999, 100)) == "99.9"
    assert shown(Fraction(8004, 100), Fraction(8002, 100)) == "80.1"


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), max_size=3), st.integers(0, 100))
def test_the_patch_blocks_exactly_below_its_minimum(counts, least):
    files = [ChangedFile(f"{n}.py", range(1, hit + 1), range(9, 9 + missed)) for n, (hit, missed) in enumerate(counts)]
    covered, lines = sum(hit for hit, _ in counts), sum(map(sum, counts))
    result = judge(CoverageFacts(CoveragePolicy(patch=Fraction(least)), levels=FULL, patch=Patch(files)))
    assert result.verdict == ("SKIP" if not lines else "BLOCK" if 100 * covered < least * lines else "PASS")


@pytest.mark.parametrize(
    ("files", "app_type"),
    [
        ({"package.json": '{"dependencies": {"react": "1"}}'}, "spa"),
        ({"package.json": '{"devDependencies": {"vite": "1"}, "exports": {}}'}, "library"),
        ({"package.json": '{"dependencies": {"vue": "1", "hono": "1"}}'}, "spa-api"),
        ({"package.json": "{}", "next.config.mjs": None, "prisma/schema.prisma": None}, "full-stack-db"),
        ({"package.json": '{"bin": "x"}'}, "cli-tool"),
        ({"package.json": "[broken"}, "static"),
        ({"package.json": '{"bin": "x"}', "plugins/a/.claude-plugin/plugin.json": None}, "claude-code-plugin"),
        ({"pyproject.toml": '[project]\ndependencies = ["FastAPI[all]>=1"]'}, "api-service"),
        ({"pyproject.toml": '[project]\ndescription = "Flask helpers"'}, "library"),
        ({"pyproject.toml": '[project.scripts]\nx = "x:main"'}, "cli-tool"),
        ({"requirements.txt": "# web\r\nflask\r\n"}, "api-service"),
        ({"go.mod": "module x\nrequire (\n\tgithub.com/labstack/echo/v4 v4.1.0\n)"}, "api-service"),
        ({"go.mod": "module x\nrequire github.com/spf13/cobra v1.0.0 // indirect\n"}, "library"),
        ({"Cargo.toml": '[dependencies]\nclap = "4"'}, "cli-tool"),
        ({"pom.xml": "<artifactId>spring-boot-starter-web</artifactId>"}, "api-service"),
        ({"build.gradle.kts": 'implementation("io.ktor:ktor-server-core:2")'}, "api-service"),
        ({"src/Shop/Shop.csproj": '<Project Sdk="Microsoft.NET.Sdk.Web">'}, "api-service"),
        ({"README.md": None}, None),
    ],
)
def test_the_app_type_is_judged_from_manifests(files, app_type):
    assert classify({path: text.encode() for path, text in files.items() if text}, frozenset(files)) == app_type
