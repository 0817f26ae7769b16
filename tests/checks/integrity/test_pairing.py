"""Properties of the pairing of tests."""

from hypothesis import given
from hypothesis import strategies as st

from gate.checks.tests.pairing import Definition, Index, pair_tests
from gate.repo.syntax import read_source

NUMBERS = st.lists(st.integers(0, 30), unique=True, max_size=8)


def definitions(file, numbers, prefix="test"):
    text = "".join(f"def {prefix}_{number}():\n    assert fee({number}) == {number % 3}\n" for number in numbers)
    return [Definition(file, block) for block in read_source(file, text.encode()).blocks if block.kind == "test"]


@given(NUMBERS, NUMBERS)
def test_every_test_is_in_exactly_one_pair(before, after):
    old, new = definitions("test_a.py", before), definitions("test_a.py", after)
    pairs = pair_tests(old, new, str)
    assert sorted(pair.old.block.name for pair in pairs if pair.old) == sorted(test.block.name for test in old)
    assert sorted(pair.new.block.name for pair in pairs if pair.new) == sorted(test.block.name for test in new)


@given(NUMBERS.flatmap(lambda numbers: st.tuples(st.just(numbers), st.permutations(numbers))))
def test_moving_renaming_and_reordering_edit_nothing(orders):
    pairs = pair_tests(definitions("test_a.py", orders[0]), definitions("test_b.py", orders[1], "test_new"), str)
    assert [bool(pair.old and pair.new) and not pair.is_edited for pair in pairs] == [True] * len(orders[0])


def test_a_computed_title_belongs_to_its_own_group():
    groups = (
        f"describe('{name}', () => {{\n  for (const t of all) {{ it({title}, () => {{}}); }}\n}});\n"
        for name, title in [("tax", "`${t.a}`"), ("fee", "t.name()")]
    )
    blocks = read_source("a.test.js", "".join(groups).encode()).blocks
    index = Index([Definition("a.test.js", block) for block in blocks if block.kind == "test"])
    found = [index.find(("a.test.js", f"{group} > 50"), "a.test.js", False) for group in ("tax", "fee", "other")]
    assert [test and test.block.span.line for test in found] == [2, 5, None]
