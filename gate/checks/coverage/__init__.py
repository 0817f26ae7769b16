"""The coverage check: a score for the tier, an honest denominator, and tests for the changed lines."""

from gate.checks.check import Check
from gate.checks.inputs import Inputs
from gate.repo.checkout import Checkout

STATE_FOLDER = ".vibe-test/state"


def is_requested(inputs: Inputs) -> object:
    options, config = inputs.options, inputs.config
    by_option = options.coverage or options.tier or options.app_type or options.patch
    has_reports = any(suite.coverage for suite in (*config.suites, *inputs.policy.base_suites))
    return by_option or has_reports or config.names("coverage") or _has_vibe_test_state(inputs.checkout)


def _has_vibe_test_state(checkout: Checkout) -> bool:
    """At the base too, or a change could turn the check off by deleting the folder."""
    folder, git, base = checkout.path(STATE_FOLDER), checkout.git, checkout.commits.base
    return folder.is_dir() or bool(git and base and git.run("ls-tree", base, "--", checkout.name_of(folder)))


CHECK = Check("coverage", is_requested, ("prefetch", "read_ahead", "publish"), reads_suites=True)
