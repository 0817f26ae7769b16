"""One small project for each test runner that Gate steers."""

import json
from pathlib import Path

from support.suites import PYTEST, config, pytest_file
from support.tools import need


class Python:
    command, source, tests = PYTEST, "cart.py", "tests/test_{}.py"

    def files(self, project):
        return {}

    def code(self, rate):
        return f"RATE = {rate}\n"

    def test_file(self, **rates):
        """Each test passes while the rate is at most its own."""
        return pytest_file(**{f"test_{name}": f"assert cart.RATE <= {rate}" for name, rate in rates.items()})

    def project(self, project, test_files, rate=1, **suite):
        tests = {self.tests.format(name): self.test_file(**rates) for name, rates in test_files.items()}
        settings = config({"command": self.command, **suite})
        return self.files(project) | tests | {self.source: self.code(rate), "gate.yml": settings}


class Jest(Python):
    command, source, tests = "npm test", "cart.js", "{}.test.js"
    tool, script, imports = "jest", "jest", "const cart = require('./cart');\n"

    def files(self, project):
        (project.path / "node_modules").symlink_to(Path(need(self.tool)).parents[1])
        return {"package.json": json.dumps({"scripts": {"test": self.script}}), ".gitignore": "node_modules\n"}

    def code(self, rate):
        return f"exports.rate = {rate};\n"

    def test_file(self, **rates):
        tests = (
            f"  it('{name} (x)', () => {{ expect(cart.rate).toBeLessThanOrEqual({rate}); }});\n"
            for name, rate in rates.items()
        )
        return f"{self.imports}describe('a > b', () => {{\n{''.join(tests)}}});\n"


class Vitest(Jest):
    command, tool, script = "npx vitest run", "vitest", "vitest run"
    imports = "import { describe, it, expect } from 'vitest';\nimport * as cart from './cart.js';\n"

    def code(self, rate):
        return f"export const rate = {rate};\n"


class Go(Python):
    command, source, tests = "go test -vet=off ./...", "cart.go", "{}_test.go"

    def files(self, project):
        need("go")
        return {"go.mod": "module example.com/cart\n\ngo 1.22\n"}

    def code(self, rate):
        return f"package cart\n\nvar Rate = {rate}\n"

    def test_file(self, **rates):
        tests = (
            f'func Test_{name}(t *testing.T) {{\n\tif Rate > {rate} {{\n\t\tt.Fatal("too high")\n\t}}\n}}\n'
            for name, rate in rates.items()
        )
        return 'package cart\n\nimport "testing"\n\n' + "\n".join(tests)


RUNNERS = {"pytest": Python(), "jest": Jest(), "vitest": Vitest(), "go": Go()}
