"""Which edits are made, and that a file with switches in it does what the edited file does."""

import builtins
import collections

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate.checks.mutation.formats.switches import with_switches
from gate.repo.syntax.mutations.finder import Finder


def summaries(path, text):
    return [site.summary for site in Finder(path, text.encode(), range(1, 100)).sites()]


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.py", "y = a >= b", ["`>=` became `>` in `a >= b`"]),
        ("a.py", "if f.__name__ == b:\n    pass", ["`==` became `!=` in `f.__name__ == b`"]),
        ("a.py", "y = a is not b", ["`is not` became `is` in `a is not b`"]),
        (
            "a.py",
            "y = a < b < c or d + 2",
            ["`<` became `<=` in `a < b < c`", "`or` became `and` in `a < b < c or d + 2`"],
        ),
        ("a.py", "if x > top:\n    x = top", ["the condition `x > top` was negated"]),
        (
            "a.py",
            "def f(a):\n    a.b = c\n    d = c\n    return d",
            ["`a.b = c` was removed", "the returned `d` became `None`"],
        ),
        ("a.ts", "const y: Array<1> = a === b", ["`===` became `!==` in `a === b`"]),
        ("a.js", "const y = k in o ? 0.5 : n", ["the condition `k in o` was negated", "`0.5` became `1.5`"]),
        (
            "a.go",
            "package a\nfunc f() error {\n\tn++\n\treturn err\n}",
            ["`++` became `--` in `n++`", "`n++` was removed", "the returned `err` became `nil`"],
        ),
    ],
)
def test_edits(path, text, expected):
    assert summaries(path, text) == expected


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "def f(a: Literal[1]) -> Literal[2]:\n    '''1 + 2'''\n    logger.info('%d', a + 1)"),
        ("a.py", "def f():\n    if n > 3:\n        self.log.debug(n)"),
        ("a.py", "def f():\n    if n:\n        msg_list.append(n)\n    elif m:\n        log.info(m)"),
        ("a.py", "MAX_NESTING_DEPTH = 100"),
        ("a.py", "if TYPE_CHECKING:\n    X = 1\nif __name__ == '__main__':\n    main(2)"),
        ("a.py", "error = ValueError(n + 1)\nname = 'a' + b"),
        ("a.py", "if a < b:\n    y = c\nelse:\n    y = c"),
        ("a.py", "is_odd = WIN or sys.platform == 'os2'"),
        ("a.py", "m = n - 1  # pragma: no mutate"),
        ("a.py", "BUFFER_SIZE = 4096\nreply = get(url, timeout=30)"),
        ("a.py", "def __repr__(self):\n    return self.name"),
        ("a.ts", "import a from 'a'\ntype T = 1 | 2\nfunction f() { console.log(a + 1) }"),
        ("a.go", 'package a\nfunc f() {\n\tlog.Printf("%d", n+1)\n\tb := make([]byte, 0, 64)\n}'),
    ],
)
def test_nothing_that_an_author_would_dismiss(path, text):
    assert summaries(path, text) == []


def test_lines_that_do_not_parse_are_told_from_lines_with_nothing_to_edit():
    source = b"a = 1\n\ndef f(:\n    ? ?\n"
    assert [Finder("a.py", source, [line]).has_errors() for line in (1, 4)] == [False, True]


def test_only_changed_lines():
    assert [site.line for site in Finder("a.py", b"a = x < y\nb = (x <\n  y + z)\n", [3]).sites()] == [3]


OPERATORS = st.sampled_from(["+", "-", "*", "//", "<", ">=", "==", "and", "or"])
EXPRESSIONS = st.recursive(
    st.sampled_from(["a", "b", "2", "True", "-a"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(["{} {} {}", "({} {}\n          {})", "({0} if {2} {1} a else b)"]),
        inner,
        OPERATORS,
        inner,
    ),
    max_leaves=6,
)


def outcomes(source):
    scope, found = {}, []
    exec(source, scope)
    for a, b in ((0, 0), (1, 2), (2, 2), (5, -1)):
        try:
            found.append(scope["f"](a, b))
        except ZeroDivisionError:
            found.append("error")
    return found


@given(EXPRESSIONS, EXPRESSIONS, EXPRESSIONS)
def test_a_switch_does_what_the_edit_does(first, second, third):
    head = '"""Größe."""\nfrom __future__ import annotations\n'
    source = f"{head}def f(a, b):\n    if {first}:\n        a += {second}\n    return {third}, a\n".encode()
    sites = dict(enumerate(Finder("a.py", source, range(1, 100)).sites(), 1))
    switched = with_switches("a.py", source, sites, "unused")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(builtins, "__gate__", collections.defaultdict(bool), raising=False)
        assert outcomes(switched) == outcomes(source)
        for number, site in sites.items():
            patch.setattr(builtins, "__gate__", collections.defaultdict(bool, {number: True}))
            assert outcomes(switched) == outcomes(source[: site.start] + site.text.encode() + source[site.end :])
