"""The mutation check on real repositories, with real runners."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from support.mutation import SHIPPING, STRONG, WEAK, change, mutate, posix, statuses
from support.project import GATE, pull_request
from support.suites import pytest_file
from support.tools import need


def assert_agreement(project):
    fast, plain = mutate(project), mutate(project, GATE_MUTATION_PLAIN="1")
    assert " at mutant " not in fast.stderr
    assert statuses(plain) == {key: status.replace("not_covered", "survived") for key, status in statuses(fast).items()}
    assert project.git("status", "--porcelain") == ""
    return statuses(fast)


def test_survivors_are_annotated_and_for_review(project):
    base, head = change(project, {"cart.py": SHIPPING, "test_cart.py": WEAK})
    run = project.action({"run": "true", "mutate": "true"}, "pull_request", pull_request(base, head))
    assert (run.verdict, run.outputs["needs-review"]) == ("PASS", "true")
    expected = {"mutants": 4, "caught": 0, "survived": 3, "not_covered": 1, "not_run": 0, "percent": 0}
    assert run.metrics("mutation") == expected
    message = "`>=` became `>` in `total >= 50`, and test_cart.py::test_ac1_free still passed"
    assert any("file=cart.py,line=2" in line and message in line for line in run.annotations("warning"))
    assert run.finding("mutant-not-covered")["line"] == 4
    edits = {(found["before"].strip(), found["after"].strip()) for found in run.findings("mutant-survived")}
    assert ("if total >= 50:", "if total > 50:") in edits


def test_shards_share_the_mutants_and_min_blocks(project):
    change(project, {"cart.py": SHIPPING, "test_cart.py": WEAK}, {"shards": 2}, mutation={"min": "50%"})
    assert "2 mutants on" in project.gate("run", "--suite", "unit 1 of 2").stderr
    assert project.check("--only", "mutation").codes("error") == ["missing-state"]
    project.gate("run", "--suite", "unit 2 of 2")
    run = project.check()
    assert (run.verdict, run.codes("error"), run.metrics("mutation")["mutants"]) == ("BLOCK", ["mutation-below-min"], 4)
    project.write({"cart.py": SHIPPING + "\n"})
    assert project.check("--only", "mutation").codes("error") == ["stale-state"]


def test_a_maintainer_can_override_the_minimum(project, github):
    base, head = change(project, {"cart.py": SHIPPING, "test_cart.py": WEAK}, mutation={"min": 50})
    github.pull(7, head=head)
    blocked = project.action({"run": "true"}, "pull_request", pull_request(base, head), github.env)
    assert blocked.codes("error") == ["mutation-below-min"]
    github.comment(7, blocked.finding("override-line")["paste"].replace("<reason>", "a prototype"))
    run = project.action({}, "pull_request", pull_request(base, head), github.env)
    assert (run.verdict, run.outputs["overridden"], run.outputs["needs-review"]) == ("PASS", "true", "true")


def test_each_criterion_is_told_what_its_own_tests_catch(project):
    criteria = {"cart.md": "## Acceptance criteria\n- AC-1: Large orders ship free\n- AC-2: Others pay 5\n"}
    files = {"cart.py": SHIPPING, "test_free.py": WEAK, "test_rates.py": STRONG}
    change(project, files, base=criteria, criteria={"from": "cart.md"}, mutation={})
    run = project.check("--run")
    assert [item["mutants_caught"] for item in run.report["checks"]["criteria"]["items"]] == [0, 4]
    assert run.finding("test-catches-nothing")["subject"].endswith("AC-1")
    assert "(caught 4 mutants)" in run.stdout
    assert run.report["needs_review"]


def test_a_survivor_names_a_table_of_cases_once(project):
    table = "import cart, pytest\n@pytest.mark.parametrize('n', [60, 70, 80])\ndef test_free(n): cart.shipping(n)\n"
    change(project, {"cart.py": SHIPPING, "test_cart.py": table})
    message = mutate(project).findings("mutant-survived")[0]["message"]
    assert message.endswith("and test_cart.py::test_free[…] and 2 more still passed")


def test_asserts_still_catch_when_python_is_optimized(project):
    change(project, {"cart.py": SHIPPING, "test_cart.py": STRONG}, {"command": "python -OB -m pytest -q"})
    assert set(statuses(mutate(project)).values()) == {"caught"}


def test_a_red_suite_skips_it(project):
    change(project, {"cart.py": SHIPPING, "test_cart.py": pytest_file(test_red="assert not cart")}, {"retries": 0})
    assert mutate(project).report["reason"] == "red-suite"


def test_an_old_failure_catches_nothing(project):
    old = {"cart.py": "", "test_old.py": pytest_file(test_old="assert hasattr(cart, 'shipping') and cart.shipping(60)")}
    change(project, {"cart.py": SHIPPING, "test_cart.py": WEAK}, {"retries": 0}, base=old)
    metrics = mutate(project).metrics("mutation")
    assert (metrics["mutants"], metrics["caught"]) == (4, 0)


def test_what_was_not_tried_is_never_caught(project):
    files = {"cart.py": SHIPPING, "cart.rb": "puts 1 + 2\n", "test_cart.py": STRONG}
    change(project, files, mutation={"timeout": 0.001, "min": 1, "max_mutants": 3})
    run = mutate(project)
    assert (run.verdict, run.metrics("mutation")["not_run"]) == ("BLOCK", 3)
    assert "cart.rb" in run.finding("mutation-unsupported")["message"]
    assert "ran out" in run.finding("mutants-not-run")["message"]


def test_any_command_will_do_and_a_file_that_a_mutant_leaves_catches_no_other(project):
    source = "import os\ndef tidy():\n    os.remove('lock')\ndef spare():\n    return 1\n"
    check = "import cart, os\nopen('lock', 'x').close()\ncart.tidy()\nassert not os.path.exists('lock')\n"
    change(project, {"cart.py": source, "tests/check.py": check}, {"command": "PYTHONPATH=. python -B tests/check.py"})
    assert list(statuses(mutate(project)).values()) == ["caught", "survived"]


@pytest.mark.parametrize(
    ("last_line", "elsewhere", "lines"),
    [("pass", "", set()), ("print(self._depth)", "", {3, 5, 6, 7}), ("pass", "# cart._depth", {3, 5, 6})],
)
def test_a_counter_that_nothing_reads_has_no_mutants(project, last_line, elsewhere, lines):
    source = "class Cart:\n  def __init__(self):\n    self._depth = 0\n  def add(self):\n    self._depth += 1\n"
    source += f"    self._depth = max(0, self._depth - 1)\n    {last_line}\n"
    change(project, {"cart.py": source, "test_cart.py": pytest_file(test_add="cart.Cart().add()") + elsewhere})
    run = mutate(project)
    assert {line for line, _ in statuses(run)} == lines if lines else run.report["reason"] == "no-mutants"


@pytest.mark.parametrize(
    ("caller", "test", "has_mutants"),
    [
        ("cart.skip()", "", False),
        ("print(cart.skip())", "", True),
        ("cart.skip()", "cart.skip()", True),
        ("", "", True),
    ],
)
def test_a_flag_that_every_caller_drops_has_no_mutants_unless_a_test_calls_it(project, caller, test, has_mutants):
    base = {"shop.py": f"import cart\n{caller}\n", "test_cart.py": pytest_file(test_a=test or "assert cart")}
    change(project, {"cart.py": "def skip():\n    return True\n"}, base=base | {"cart.py": "def skip(): ..."})
    assert ("mutation" in mutate(project).report["checks"]) == has_mutants


@posix
def test_a_flag_keeps_its_mutants_when_the_search_for_its_callers_fails(project, tmp_path):
    git = tmp_path / "bin/git"
    git.parent.mkdir()
    git.write_text(
        f'#!/bin/sh\ncase " $* " in *" grep --untracked "*) exit 128;; esac\nexec {shutil.which("git")} "$@"\n'
    )
    git.chmod(0o755)
    base = {"cart.py": "def skip(): ...", "test_cart.py": pytest_file(test_a="assert cart")}
    change(project, {"cart.py": "def skip():\n    return True\nskip()\n"}, base=base)
    assert mutate(project).report["reason"] == "no-mutants"
    assert 2 in {line for line, _ in statuses(mutate(project, PATH=f"{git.parent}:{project.env['PATH']}"))}


def test_it_needs_a_suite(project):
    project.commit({"cart.py": SHIPPING})
    assert project.check("--mutate").finding("bad-option")["message"] == "mutation needs a suite that Gate can run"


AWKWARD = """\
import functools
LIMIT = 3
@functools.cache
def rate():
    return 7
def in_child():
    return 1
def shared():
    return 2
def unchecked():
    return 4
"""
AWKWARD_TESTS = """\
import subprocess, sys, pytest, cart
order = []
@pytest.fixture(scope="module")
def value():
    return cart.shared()
def test_first(value):
    order.append(cart.rate())
def test_later(value):
    cart.unchecked()
    assert (cart.rate(), value, cart.LIMIT, len(order)) == (7, 2, 3, 1)
def test_child():
    subprocess.run([sys.executable, "-ESB", "-c", "import cart; assert cart.in_child() == 1"], check=True)
"""


@posix
def test_pytest_agrees_with_the_plain_path_on_caches_fixtures_imports_and_children(project):
    change(project, {"cart.py": AWKWARD, "test_cart.py": AWKWARD_TESTS})
    assert list(assert_agreement(project).values()) == ["caught"] * 4 + ["survived"]


@posix
def test_pytest_agrees_with_the_plain_path_on_a_lazy_import(project):
    source = "lazy import math\nLIMIT = 3\ndef capped[T = int](total):\n    return math.floor(min(total, LIMIT))\n"
    tests = pytest_file("lazy import cart", test_first="cart.capped(1)", test_later="assert cart.capped(9) == 3")
    change(project, {"cart.py": source, "test_cart.py": tests})
    assert list(assert_agreement(project).values()) == ["caught"] * 2
    assert mutate(project).findings("mutation-unsupported") == []


@posix
@pytest.mark.parametrize("needs", ["", "assert cart.seen; "], ids=["apart", "one file needs the other"])
def test_workers_share_the_search_for_reaching_tests(project, needs):
    source = "seen = []\n" + "".join(f"def rate{n}():\n    return {n}\n" for n in range(6))
    first = pytest_file("import cart, time", test_a="time.sleep(0.3); cart.seen.append(1); assert cart.rate0() == 0")
    second = pytest_file(test_b=f"{needs}assert cart.rate1() == 1; cart.rate2()")
    change(project, {"cart.py": source, "test_a.py": first, "test_b.py": second})
    assert list(statuses(mutate(project)).values()) == ["caught"] * 2 + ["survived"] + ["not_covered"] * 3


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux shows a deadlock")
@pytest.mark.parametrize(("timeout", "status"), [("", "caught"), ("timeout=1", "survived")])
def test_a_deadlock_is_caught_and_a_wait_that_ends_is_not(project, timeout, status):
    test = f"done = threading.Event(); cart.finish(done); done.wait({timeout})"
    files = {"cart.py": "def finish(done):\n    done.set()\n"}
    change(project, files | {"test_cart.py": pytest_file("import cart, threading", test_wait=test)})
    assert list(statuses(mutate(project)).values()) == [status]


@posix
def test_a_mutant_that_is_only_slower_survives(project):
    source = "def is_cached():\n    return True\n"
    work = "end = time.process_time() + (0 if cart.is_cached() else 1)\n    while time.process_time() < end: pass"
    change(project, {"cart.py": source, "test_cart.py": pytest_file("import cart, time", test_work=work)})
    assert list(statuses(mutate(project)).values()) == ["survived"]


@posix
def test_a_miss_says_so_when_tests_skip_only_in_the_temporary_checkout(project):
    test = "os.path.exists('node_modules/data') or pytest.skip(); assert cart.shipping(49) == 5"
    tests = pytest_file("import cart, os, pytest", test_data=test, test_other="assert cart")
    change(project, {"cart.py": SHIPPING, "test_cart.py": tests})
    project.write({"node_modules/data": ""})
    assert "a temporary checkout skips 1 more test" in mutate(project).findings("mutant-not-covered")[0]["message"]


HOSTILE = """\
import os, subprocess
def guarded(loop, eat, leave, pids):
    while loop == 'yes':
        pass
    grown = bytearray(0x400000000000) if eat == 'yes' else None
    if leave == 'yes':
        print(subprocess.Popen(['sleep', '99']).pid, file=open(pids, 'a'), flush=True)  # pragma: no mutate
        os._exit(0)  # pragma: no mutate
"""


def has_ended(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip()[:1] in ("", "Z")


def wait_for(condition):
    limit = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < limit
        time.sleep(0.05)


@posix
def test_hostile_mutants_are_contained_and_caught(project, tmp_path):
    test = pytest_file(test_calm=f"cart.guarded('', '', '', {str(tmp_path / 'pids')!r})")
    change(project, {"cart.py": HOSTILE, "test_cart.py": test})
    assert list(statuses(mutate(project)).values()) == ["caught"] * 3
    wait_for(lambda: all(map(has_ended, (tmp_path / "pids").read_text().split())))


@posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_signal_leaves_no_mutant_and_no_process(project, tmp_path, name):
    pids, source = tmp_path / "pids", "def ready():\n    return True\n"
    stall = f"cart.ready() or (print(os.getpid(), file=open({str(pids)!r}, 'w'), flush=True), time.sleep(99))"
    change(project, {"cart.py": source, "test_cart.py": pytest_file("import cart, os, time", test_ready=stall)})
    env = project.env | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen([*GATE, "run", "--mutate"], cwd=project.path, env=env) as gate:
        wait_for(lambda: pids.exists() and pids.read_text())
        os.kill(gate.pid, getattr(signal, name))
    wait_for(lambda: has_ended(pids.read_text().strip()))
    assert project.git("status", "--porcelain", "--ignored") == "!! gate-out/"
    assert project.check("--mutate", "--only", "mutation").codes("error") == ["missing-state"]


@posix
@pytest.mark.parametrize("runner", ["jest", "vitest"])
def test_javascript_agrees_with_the_plain_path(project, runner):
    need("node"), need(runner)
    body = "function free(total) {\n  return total > limit\n}\nconst limit = 50\n"
    test = "describe('cart', () => { test('large', () => expect([free(49), free(51)]).toEqual([false, true])) })"
    if runner == "jest":
        files = {"cart.js": body + "exports.free = free", "cart.test.js": f"const {{free}} = require('./cart')\n{test}"}
    else:
        files = {"cart.ts": f"export {body}", "cart.test.ts": f"import {{free}} from './cart'\n{test}"}
    command = "jest" if runner == "jest" else "vitest run --globals"
    change(project, files, {"command": command}, base={"package.json": "{}"})
    assert list(assert_agreement(project).values()) == ["caught", "survived", "caught"]


@posix
def test_an_endless_javascript_loop_is_caught_even_if_the_test_swallows_errors(project):
    need("node"), need("jest")
    source = "exports.count = (end) => {\n  let at = end - end\n  while (at !== end)\n    at++\n}\n"
    test = "test('ends', () => { try { require('./cart').count(3) } catch {} })"
    change(project, {"cart.js": source, "cart.test.js": test}, {"command": "jest"}, base={"package.json": "{}"})
    assert [status for (line, _), status in statuses(mutate(project)).items() if line == 4] == ["caught"] * 2


GO = """\
package cart

const one = 0x1

func Free(total int) bool {
	net := total - one
	return net > 0x31
}

func Join(a, b string) string { return a + b }
"""
GO_TEST = """\
package cart

import "testing"

func TestFree(t *testing.T) {
	if !Free(60) || Free(49) {
		t.Fail()
	}
}
"""


@posix
def test_go_agrees_with_the_plain_path_and_drops_what_does_not_compile(project):
    need("go")
    files = {"cart.go": GO, "cart_test.go": GO_TEST}
    change(project, files, {"command": "CGO_ENABLED=0 go test -vet=off -cover ./..."}, base={"go.mod": "module cart\n"})
    assert list(assert_agreement(project).values()) == ["caught", "survived"]


def test_fill_accepts_only_a_test_that_fails_on_the_mutant(project, tmp_path):
    files = {
        "cart.py": "def free(total):\n    return total >= 50\n",
        "test_cart.py": pytest_file(test_a="cart.free(1)"),
    }
    change(project, files, {"retries": 0})
    steps = [
        {"write": {"test_new.py": pytest_file(test_new=body)}, "reply": {"test": "test_new.py::test_new"}}
        for body in ("assert cart.free(60)", "assert cart.free(50)")
    ]
    (script := tmp_path / "script.json").write_text(json.dumps({"implementer": steps}))
    agent = Path(__file__).parents[2] / "fill/scripted_agent.py"
    run = project.gate("fill", "--mutate", "--agent", f"python {agent.as_posix()} {script.as_posix()}")
    assert "passes on the mutant too" in run.stdout
    assert "test-added" in run.stdout
    assert "cart.free(50)" in project.read("test_new.py")
    assert project.git("status", "--porcelain") == "?? test_new.py"


def test_one_missing_command_is_one_finding_however_many_checks_need_it(project):
    change(project, {"cart.py": SHIPPING}, {"command": "no-such-runner", "coverage": "c.xml"}, coverage={"patch": 80})
    assert project.check("--run", "--mutate").codes("error") == ["command-not-found"]
