"""Small projects with real suites."""

import json

# Third-party plugins only slow these runs down.
PYTEST = "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python -B -m pytest -q -p no:cacheprovider"


def config(*suites, **settings):
    """A gate.yml. Each suite is `unit` running pytest, unless it says otherwise."""
    return json.dumps(
        {"suites": [{"name": "unit", "command": PYTEST, **suite} for suite in suites or [{}]], **settings}
    )


def pytest_file(imports="import cart", **bodies):
    return f"{imports}\n" + "".join(f"\n\ndef {name}():\n    {body}\n" for name, body in bodies.items())


class Tally:
    """Counts runs of a command, in a file outside the repository."""

    def __init__(self, folder):
        self.path = folder / "tally"
        self.path.write_text("")
        self.step = f"pwd >> '{self.path.as_posix()}'; "

    def runs(self):
        return self.path.read_text().splitlines()


def run_change(project, before, after, *args):
    """Commit the base, commit the change on a branch, and run the suites."""
    project.commit(before)
    project.branch()
    project.commit(after)
    return project.check("--run", "--base", "main", *args)
