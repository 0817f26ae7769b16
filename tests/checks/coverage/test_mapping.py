import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate.checks.coverage.mapping import Repository, map_paths
from gate.core.paths import RepoFiles


def mapped(files, reported, roots=(), near="", **setting):
    """What each reported path means: a file, `-` for none, or several joined by `|`."""
    found = map_paths(reported.split(), roots, near, Repository(RepoFiles(files.split()), ["/here"], **setting))
    return " ".join("|".join(found[path]) or "-" for path in reported.split())


TWINS = "a/src/x.js b/src/x.js"
MODULES = "a/src/main/java/p/U.java b/src/main/java/p/U.java a/src/main/java/p/A.java b/src/main/java/p/B.java"


@pytest.mark.parametrize(
    ("files", "reported", "more", "meant"),
    [
        ("src/a.py", "./src/a.py src\\a.py /here/src/a.py", {}, "src/a.py src/a.py src/a.py"),
        ("src/a.py", "D:\\a\\shop\\src\\a.py file:///ci/src/a.py", {}, "src/a.py src/a.py"),
        ("a.py", "/ci/shop/a.py", {}, "a.py"),
        ("src/a.js", "../src/a.js", {}, "src/a.js"),
        ("src/data.js", "a.js src/a.js rc/data.js", {}, "- - -"),
        ("src/a.py", "/other/lib/a.py", {}, "-"),
        ("src/a.py src/b.py", "lib/a.py lib/b.py", {"packages": ["src"], "near": "src"}, "- -"),
        ("u.py app/u.py app/m.py", "/w/app/u.py /w/app/app/u.py /w/app/app/m.py", {}, "u.py app/u.py app/m.py"),
        ("u.py app/u.py", "/w/app/u.py", {}, "app/u.py"),
        # Files that only look alike.
        ("index.js src/a.js", "src/a.js dist/index.js", {}, "src/a.js -"),
        ("index.js", "dist/index.js", {}, "-"),
        ("index.js", "/here/dist/index.js", {}, "-"),
        ("x.js y.js s/a.js s/b.js s/c.js", "s/a.js s/b.js s/c.js d/x.js d/y.js", {}, "s/a.js s/b.js s/c.js - -"),
        ("u.py s/a.py s/b.py", "/ci/s/a.py /ci/s/b.py /ci/gen/u.py /usr/lib/u.py", {}, "s/a.py s/b.py - -"),
        ("s/a.py s/b.py l/u.py", "s/a.py s/b.py /o/l/u.py /o/l/v.py", {}, "s/a.py s/b.py - -"),
        ("lib/x.js", "node_modules/dep/lib/x.js /ci/node_modules/lib/x.js", {}, "- -"),
        ("src/shop/a.py six.py", "/here/.tox/site-packages/shop/a.py /v/site-packages/six.py", {}, "src/shop/a.py -"),
        ("a.py", "example.com/shop/a.py", {}, "a.py"),
        ("s/a s/b s/c x y", "s/a s/b s/c /o/x /o/y", {}, "s/a s/b s/c x y"),
        ("src/shop/a.py lib/a.py", "/v/site-packages/dep/a.py", {}, "-"),
        ("lib/x.js vendor/a.go", "vendor/a.go lib/x.js gone.js", {}, "vendor/a.go lib/x.js -"),
        # Packages of a monorepo.
        (TWINS, "src/x.js", {}, "a/src/x.js|b/src/x.js"),
        (TWINS, "src/x.js", {"near": "b/coverage"}, "b/src/x.js"),
        (TWINS, "src/x.js", {"near": "c/coverage"}, "a/src/x.js|b/src/x.js"),
        (f"{TWINS} src/x.js", "src/x.js", {"near": "b/coverage"}, "b/src/x.js"),
        (f"{TWINS} src/x.js", "src/x.js", {"near": "out"}, "src/x.js"),
        (f"{TWINS} b/src/y.js", "src/x.js src/y.js", {}, "b/src/x.js b/src/y.js"),
        (f"{TWINS} b/src/y.js", "src/x.js src/y.js", {"near": "a"}, "a/src/x.js b/src/y.js"),
        ("u.py tests/u.py", "u.py", {"near": "tests"}, "u.py"),
        (TWINS, "/app/src/x.js", {"prefixes": {"/app": "b"}}, "b/src/x.js"),
        (TWINS, "/app/src/x.js", {"near": "b"}, "b/src/x.js"),
        (TWINS, "/app/src/x.js", {"packages": ["a"]}, "-"),
        ("api/a.py api/b.py", "/app/a.py /app/b.py", {"packages": ["api"]}, "api/a.py api/b.py"),
        ("api/a.py api/b.py", "/app/a.py /app/b.py", {}, "- -"),
        ("api/a.py api/b.py", "/x/a.py /x/b.py /x/c.py /x/d.py", {"packages": ["api"]}, "- - - -"),
        # Source roots.
        ("u.py api/u.py", "u.py", {"roots": ["/ci/shop/api"]}, "api/u.py"),
        ("u.py api/u.py", "u.py", {"roots": ["/here/api"]}, "api/u.py"),
        ("api/u.py", "u.py", {"roots": ["/app"]}, "api/u.py"),
        ("a/u.py b/u.py b/v.py", "u.py v.py", {"roots": ["/ci/a", "/ci/b"]}, "a/u.py|b/u.py b/v.py"),
        ("a/u.py b/u.py", "u.py", {"roots": ["/here/a", "/ci/b"]}, "a/u.py"),
        ("a/u.py u.py", "u.py", {"roots": ["a", "/ci/b"]}, "a/u.py"),
        (MODULES, "p/U.java", {"near": "a/target/site/jacoco"}, "a/src/main/java/p/U.java"),
        ("src/main/java/p/U.java src/test/java/p/U.java", "p/U.java", {}, "src/main/java/p/U.java"),
    ],
)  # fmt: skip
def test_a_path_means_one_file_or_is_not_guessed(files, reported, more, meant):
    assert mapped(files, reported, **more) == meant


def test_the_larger_of_two_modules_has_no_claim_to_a_shared_name():
    found = mapped(f"{MODULES} a/src/main/java/p/C.java", "p/U.java p/A.java p/B.java p/C.java")
    assert found.split()[0] == "a/src/main/java/p/U.java|b/src/main/java/p/U.java"


def test_many_files_of_one_name():
    files = " ".join(["index.js", *(f"src/part{number}/index.js" for number in range(200))])
    assert mapped(files, " ".join(f"/ci/{path}" for path in files.split())) == files
    assert mapped(files.removeprefix("index.js"), "index.js").count("|") == 199


segments = st.lists(st.sampled_from(["app", "src", "lib"]), max_size=3).map(
    lambda parts: "".join(f"{p}/" for p in parts)
)


@given(st.sets(st.tuples(segments, st.sampled_from(["a.py", "b.py"])).map("".join), min_size=1), segments)
def test_a_whole_checkout_maps_back_from_any_machine(files, checkout):
    listed = " ".join(sorted(files))
    assert mapped(listed, " ".join(f"/ci/{checkout}{path}" for path in sorted(files))) == listed
