"""Small projects for the mutation check."""

import sys

import pytest

from support.suites import config, pytest_file

SHIPPING = "def shipping(total):\n    if total >= 50:\n        return 0\n    return 5\n"
WEAK = pytest_file(test_ac1_free="assert cart.shipping(60) is not None")
STRONG = pytest_file(test_ac2_rates="assert [cart.shipping(n) for n in (49, 50)] == [5, 0]")
posix = pytest.mark.skipif(sys.platform == "win32", reason="Windows has only the plain path")


def change(project, files, *suites, base=None, **settings):
    start = project.commit(
        {"gate.yml": config(*suites, **settings), ".gitignore": "gate-out\nnode_modules\n"} | (base or {})
    )
    project.branch()
    return start, project.commit(files)


def mutate(project, **env):
    return project.check("--run", "--mutate", "--only", "mutation", env=env)


def statuses(run):
    return {
        (mutant["line"], mutant["summary"]): mutant["status"] for mutant in run.report["checks"]["mutation"]["mutants"]
    }
