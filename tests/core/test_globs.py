import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate.core import globs

FILES = ["a.py", "b.md", "src/a.py", "src/b/a.py", "src/b/c.md", "lib/src/a.py", "b/b/b.md"]
patterns = st.lists(st.sampled_from(["src", "b", "*", "**", "*.py", "a.p?", "[ab].*"]), min_size=1, max_size=3).map(
    "/".join
)


@pytest.fixture
def tree(project):
    project.write(dict.fromkeys(FILES, ""))
    return project


@pytest.mark.parametrize(
    ("path", "pattern", "expected"),
    [
        ("src/a.py", "src/*.py", True),
        ("src/auth/a.py", "src/*.py", False),
        ("src/a.py", "src/**/a.py", True),
        ("src/b/c/a.py", "src/**/a.py", True),
        ("lib/src/a.py", "src/**", False),
    ],
)
def test_only_two_stars_cross_folders(path, pattern, expected):
    assert globs.matches(path, pattern) is expected


@given(pattern=patterns.filter(lambda pattern: not pattern.endswith("**")))
def test_matching_a_path_agrees_with_finding_it(tree, pattern):
    found = {path.relative_to(tree.path).as_posix() for path in globs.find_files(pattern, tree.path)}
    assert found == {path for path in FILES if globs.matches(path, pattern)}


@given(pattern=st.tuples(st.sampled_from(["", "/"]), patterns, st.sampled_from(["", "/"])).map("".join))
def test_gitignore_syntax_agrees_with_git(tree, pattern):
    command = ["git", "ls-files", "--others", "--ignored", f"--exclude={pattern}"]
    ignored = subprocess.run(command, cwd=tree.path, env=tree.env, capture_output=True, text=True).stdout.split()
    assert set(filter(globs.gitignore_matcher([pattern]), FILES)) == set(ignored)
