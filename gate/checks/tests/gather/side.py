"""Which of a change's files are its test side. Most changes have none, so this reads no file."""

import posixpath
import re
from collections.abc import Sequence

from gate.checks.tests.edits import MANIFESTS, TestEdits
from gate.config import Suite
from gate.config.policy import Policy
from gate.core import paths
from gate.core.cache import cached
from gate.core.layout import Layout
from gate.repo.checkout import Checkout
lazy from gate.checks.tests.gather.edits import read_edits

_SETTINGS = (
    r"\.?pytest\.(?:ini|toml)|conftest\.py|(?:site|user)customize\.py|pytest\.py|noxfile\.py|\.mocharc.*|\.rspec|phpunit\.xml.*"
    r"|(?:jest|vitest|vite|ava|karma|playwright)[.-](?:.*\.)?(?:config|conf|setup|workspace|projects)\.\w+|setupTests\.\w+"
)


def is_settings(path: str, suites: Sequence[Suite]) -> bool:
    """A runner's config or set-up file, or a script that a suite's command runs."""
    name = posixpath.basename(path)
    if re.fullmatch(_SETTINGS, name):
        return True
    commands = " ".join(suite.command for suite in suites)
    if name == "Makefile":
        return re.search(r"\bmake\b", commands) is not None
    scripts = re.findall(r"(?:\$\w+)?([\w./-]+\.sh)(?![\w.-])", commands) if name.endswith(".sh") else ()
    return any(f"/{path}".endswith(f"/{script.lstrip('./')}") for script in scripts)


def _may_be_test_side(path: str, layout: Layout, suites: Sequence[Suite]) -> bool:
    """In whole or in part."""
    is_test = layout.is_test(path) and not layout.is_documentation(path)
    return is_test or is_settings(path, suites) or posixpath.basename(path) in MANIFESTS or path.endswith(".rs")


def _edits_command(old: Suite | None, new: Suite) -> bool:
    return bool(old and old.command and (old.command, old.working_dir) != (new.command, new.working_dir))


@cached
def gather_edits(checkout: Checkout, policy: Policy) -> TestEdits:
    layout, suites = checkout.layout, policy.base_suites
    own = (path for path in checkout.change.status if checkout.commits.base and not paths.is_by_product(path))
    changed = [path for path in own if _may_be_test_side(path, layout, suites)]
    commands = [suite.name for suite in policy.config.suites if _edits_command(policy.at_base(suite), suite)]
    if not (changed or commands):
        return TestEdits()
    return read_edits(checkout, changed, commands, policy.config.path, lambda path: is_settings(path, suites))
