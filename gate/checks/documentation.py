"""Whether a change is documentation alone, which means that no test can see it."""

import posixpath
import re
from collections.abc import Collection, Sequence

from gate.config import Config
from gate.core import globs, paths
from gate.repo.checkout import Checkout
from gate.repo.freshness import names_in_code, untracked_work


def is_documentation_only(checkout: Checkout, config: Config, criteria: Sequence[str]) -> bool:
    """An empty change is not documentation, and neither is one that cannot be seen whole."""
    if not (checkout.commits.base and checkout.change.status) or checkout.commits.absent_head:
        return False
    listed = config.documentation
    is_documentation = checkout.layout.is_documentation if listed is None else globs.gitignore_matcher(listed)
    if not all(map(is_documentation, checkout.change.status)):
        return False
    work = {*checkout.change.status, *(path for path in untracked_work(checkout) if path != config.path)}
    if not all(map(is_documentation, work)) or any(_states_criteria(checkout, path, criteria) for path in work):
        return False
    return listed is not None or not _may_be_read(checkout, config, work)


def _states_criteria(checkout: Checkout, path: str, sources: Sequence[str]) -> bool:
    patterns = [checkout.name_of(checkout.path(source)) for source in sources]
    # The other files of a feature's folder, and the history beside a document, speak of its criteria too.
    folders = [posixpath.dirname(pattern) for pattern in patterns if pattern.endswith(("blueprint.md", "prd.md"))]
    return path.endswith("review-tests.html") or any(
        globs.matches_within(path, pattern) for pattern in (*patterns, *folders)
    )


def _may_be_read(checkout: Checkout, config: Config, documents: Collection[str]) -> bool:
    commands = " ".join(suite.command for suite in config.suites)
    names = {name for path in documents for name in (posixpath.basename(path), *path.split("/")[:-1][-1:])}
    if any(re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w.-])", commands) for name in names):
        return True
    with_code = {posixpath.dirname(path) for path in checkout.files.paths if paths.language(path)} - {""}
    beside_code = (
        path for path in documents if posixpath.dirname(path) in with_code and not path.startswith(("docs/", "doc/"))
    )
    if any(not paths.is_notice(path) for path in beside_code) or names_in_code(checkout, names):
        return True
    has_examples = any(b">>> " in checkout.content(path) + (checkout.at_base(path) or b"") for path in documents)
    search = (
        "--no-literal-pathspecs",
        "grep",
        "-qiE",
        "doctest|sybil",
        "--",
        *(f":!*.{ending}" for ending in ("md", "rst", "lock")),
    )
    return has_examples and checkout.history.git.attempt(*search).returncode != 1
