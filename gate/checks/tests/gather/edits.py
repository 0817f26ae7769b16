"""Reads both versions of each file on the test side, pairs their tests and finds the files that an edit can affect."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence

from gate.checks.tests.edits import MANIFESTS, FileEdit, Reach, TestEdits
from gate.checks.tests.pairing import Definition, pair_tests
from gate.checks.tests.reach import acts_on_load, is_readable, reach_of
from gate.checks.tests.settings import with_settings_of
from gate.core import paths
from gate.core.files import MAX_DOCUMENT_BYTES
from gate.repo.checkout import Checkout
from gate.repo.syntax import has_grammar, read_source
from gate.repo.syntax.tree import TreeSource

_RUST_TESTS = "#[cfg(test)]"


def read_edits(
    checkout: Checkout,
    changed: Sequence[str],
    commands: Sequence[str],
    config: str | None,
    is_settings: Callable[[str], bool],
) -> TestEdits:
    change, layout = checkout.change, checkout.layout
    moved = {old: new for new, old in change.renamed_from.items() if new in changed}
    read = (_read(checkout, path, is_settings(path)) for path in changed if path not in moved)
    files = [edit for edit in read if edit]
    old = [test for edit in files for test in _definitions(edit.old_path, edit.before, edit.after)]
    new = [test for edit in files for test in _definitions(edit.path, edit.after, edit.before)]
    whole = {path for edit in files if edit.ported is None for path in (edit.path, edit.old_path)}
    whole.update(edit.path for edit in files if edit.ported is not None and edit.before == checkout.at_base(edit.path))
    source = [
        path for path in change.status if path not in whole and path != config and not layout.is_documentation(path)
    ]
    pairs = pair_tests(old, new, lambda path: moved.get(path, path))
    affected = {file: edit.path for edit in reversed(files) for file in _affected(checkout, edit)}
    return TestEdits(files, pairs, source, affected, commands)


def _read(checkout: Checkout, path: str, is_settings: bool) -> FileEdit | None:
    name, old_path = posixpath.basename(path), checkout.change.renamed_from.get(path, path)
    before, after = checkout.at_base(path), None if checkout.change.status[path] == "D" else checkout.content(path)
    if not (is_settings or checkout.layout.is_test(path)):
        return _read_mixed(path, before or b"", after) if after is not None and path == old_path else None
    if name.startswith("vite.") and b"test" not in (before or b"") + (after or b""):
        return None
    edit = FileEdit(path, old_path, before, after, "all")
    if before is None and checkout.change.status[path] not in "A?":
        return edit._replace(is_opaque=True)
    return edit._replace(reach=_reach(checkout, edit, is_settings))


def _read_mixed(path: str, before: bytes, after: bytes) -> FileEdit | None:
    """A manifest with a runner's settings in it, or Rust source with its tests inline."""
    name = posixpath.basename(path)
    if name in MANIFESTS:
        restored, ported = with_settings_of(name, after, before), with_settings_of(name, before, after)
    else:
        restored, ported = _with_inline_tests_of(path, after, before), _with_inline_tests_of(path, before, after)
    if restored == after:
        return None
    reach = "all" if name in MANIFESTS else reach_of(read_source(path, restored), read_source(path, after))
    return FileEdit(path, path, restored, after, reach, ported)


def _with_inline_tests_of(path: str, target: bytes, donor: bytes) -> bytes:
    def split(content: bytes) -> tuple[list[str], list[str]]:
        source = read_source(path, content)
        lines, inline = source.text.split("\n"), source.inline_test_lines()
        return [line for at, line in enumerate(lines, 1) if at not in inline], [lines[at - 1] for at in sorted(inline)]

    if _RUST_TESTS.encode() not in target + donor:
        return target
    (code, own), (_, theirs) = split(target), split(donor)
    return target if own == theirs else "\n".join([*code, *theirs]).encode()


def _reach(checkout: Checkout, edit: FileEdit, is_settings: bool) -> Reach:
    path, before, after = edit.path, edit.before, edit.after
    if before is None:
        return "all" if is_settings or _may_intrude(checkout, path, after or b"") else "none"
    if "__snapshots__/" in path or path.endswith(".snap"):
        remaining = iter((after or b"").split(b"\n\n"))
        is_kept = all(any(entry.strip() == other.strip() for other in remaining) for entry in before.split(b"\n\n"))
        return "none" if is_kept else "file"
    if not paths.language(path) or max(len(before), len(after or b"")) > MAX_DOCUMENT_BYTES:
        return "all"
    reach = reach_of(read_source(edit.old_path, before), read_source(path, after or b""))
    if reach == "all" and paths.language(path) == "javascript":
        reach = "file"  # its runners load each test file apart
    is_test_module = checkout.layout.has_test_name(edit.old_path) and not is_settings
    if path != edit.old_path and reach == "none":
        return "file" if is_test_module else "all"
    # A new fixture in conftest.py can take the name of one that tests elsewhere use.
    return reach if is_test_module or (reach == "none" and not _adds_known_name(checkout, edit)) else "all"


def _adds_known_name(checkout: Checkout, edit: FileEdit) -> bool:
    before, after = (read_source(edit.path, content or b"") for content in (edit.before, edit.after))
    if not (isinstance(before, TreeSource) and isinstance(after, TreeSource)):
        return False
    old, new = ({block.name for block in source.blocks if block.kind == "function"} for source in (before, after))
    names, folder = (f"-e{name}" for name in new - old), posixpath.dirname(edit.path) or "."
    search = ("grep", "--quiet", "-wF", *names, checkout.start, "--", folder)
    return bool(new - old) and checkout.history.git.attempt(*search).returncode != 1


def _may_intrude(checkout: Checkout, path: str, content: bytes) -> bool:
    """Whether a new file may affect old tests: as a mock, by hiding a module of its name, or when it is loaded."""
    name = posixpath.basename(path)
    if "__mocks__/" in path:
        return True
    if paths.language(path) == "python" and not checkout.layout.has_test_name(path):
        module = posixpath.basename(posixpath.dirname(path)) if name == "__init__.py" else name.removesuffix(".py")
        same = (
            *checkout.base_files.ending_with(f"{module}.py"),
            *checkout.base_files.ending_with(f"{module}/__init__.py"),
        )
        if not all(map(checkout.layout.is_test, same)):
            return True
    return paths.language(path) in ("python", "go") and acts_on_load(read_source(path, content))


def _definitions(path: str, content: bytes | None, other: bytes | None) -> list[Definition]:
    """If either version does not parse, the whole file stands for its tests."""
    if not has_grammar(path) or content is None or len(content) > MAX_DOCUMENT_BYTES:
        return []
    source = read_source(path, content)
    if not (isinstance(source, TreeSource) and is_readable(source) and is_readable(read_source(path, other or b""))):
        return []
    return [Definition(path, block) for block in source.blocks if block.kind == "test"]


def _affected(checkout: Checkout, edit: FileEdit) -> Iterator[str]:
    """The file itself, the tests of a snapshot, the rest of a Go package, and test files that import this one."""
    path, files = edit.old_path, checkout.base_files
    if edit.reach not in ("tests", "file"):
        return
    if path.endswith(".snap") or "__snapshots__/" in path:
        owner = posixpath.basename(path).removesuffix(".snap").replace(".ambr", ".py")
        yield from files.by_name.get(owner) or filter(checkout.layout.has_test_name, files.paths)
        return
    yield path
    if path.endswith(".go") and edit.reach == "file":
        folder = posixpath.dirname(path)
        yield from (file for file in files.paths if file.endswith("_test.go") and posixpath.dirname(file) == folder)
    elif not path.endswith(".go"):
        module = posixpath.splitext(posixpath.basename(path))[0]
        pattern = f"(import|require|from|extends).*[^[:alnum:]_]{re.escape(module)}([^[:alnum:]_]|$)"
        search = ("grep", "-lzE", pattern, checkout.start)
        found = checkout.history.git.attempt("--no-literal-pathspecs", *search, "--", f"*.{paths.ending(path)}").stdout
        importers = (name.partition(":")[2] for name in found.decode(errors="replace").split("\0"))
        yield from filter(checkout.layout.is_test, importers)
