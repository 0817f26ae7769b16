"""Which of the configured suites this invocation is about."""

from gate.config import Config, Suite
from gate.core.model import GateError
from gate.core.options import Options, split_label
from gate.core.words import suggest


def unreplaced_suites(options: Options, config: Config) -> list[Suite]:
    """A report under a suite's label stands in for that suite."""
    labels = {split_label(item)[0] for item in options.tests}
    return [suite for suite in config.suites if suite.name not in labels]


def replaces_all(options: Options) -> bool:
    """A report with no label may be of any suite, so none can be demanded."""
    return not options.run and any(not split_label(item)[0] for item in options.tests)


def commanded_suites(options: Options, config: Config) -> list[Suite]:
    """Suites whose results must come from `gate run`."""
    return [] if replaces_all(options) else [suite for suite in unreplaced_suites(options, config) if suite.command]


def selected_suites(options: Options, config: Config) -> list[Suite]:
    suites = commanded_suites(options, config)
    names = [suite.name for suite in suites]
    for name in options.suite:
        if name not in names:
            fix = suggest(name, names) if names else "Add it under `suites` in gate.yml."
            raise GateError("bad-option", f"no suite with a command is named `{name}`", fix)
    return [suite for suite in suites if suite.name in (options.suite or names)]
