"""One engine for each test runner that can switch mutants without starting again."""

from gate.checks.mutation.record.engines.engine import Engine
from gate.checks.mutation.record.engines.go import GoEngine
from gate.checks.mutation.record.engines.javascript import JavaScriptEngine
from gate.checks.mutation.record.engines.pytest import PytestEngine

ENGINES: dict[str, type[Engine]] = {
    "pytest": PytestEngine,
    "jest": JavaScriptEngine,
    "vitest": JavaScriptEngine,
    "go": GoEngine,
}
