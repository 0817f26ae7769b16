"""Mutation's workers run beside the suite and beside each other, and no run may disturb another."""

import os
import socket
import time
from pathlib import Path

import pytest

from gate.checks.mutation.record.engines.pytest import PytestEngine
from support.mutation import SHIPPING, STRONG, change, mutate, posix, statuses
from support.suites import pytest_file

pytestmark = [posix, pytest.mark.skipif((os.cpu_count() or 1) < 2, reason="one core has none to spare")]

BOUNDARY = (2, "`>=` became `>` in `total >= 50`")
# The suite's own run stays in this test until the early start has got as far as a file's last test.
WAITS_FOR_EARLY_START = """\
import glob, os, time
def test_wait():
    if "GATE_MUTATION" in os.environ:
        open("watched", "w").close()
        return
    {hold}
    for _ in range(600):
        if glob.glob(os.environ["TMPDIR"] + "/gate-*/tree/*/watched"):
            return
        time.sleep(0.05)
    raise AssertionError("nothing started early")
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.fixture
def temporary(tmp_path):
    (tmp_path / "temporary").mkdir()
    return {"TMPDIR": str(tmp_path / "temporary")}


@pytest.mark.parametrize(
    "reach_out",
    [
        "open({lock!r}, 'w').close()",
        "os.mkdir({lock!r}); os.rmdir({lock!r})",
        "sqlite3.connect({lock!r}).execute('create table if not exists orders (total)')",
        "subprocess.run(['touch', {lock!r}])",
        "os.system('touch {lock}')",
        "socket.create_server(('127.0.0.1', {port})).close()",
    ],
)
def test_a_test_that_reaches_outside_waits_while_the_others_go_ahead(project, tmp_path, temporary, reach_out):
    shared = tmp_path / "shared"
    shared.mkdir()
    port = free_port()
    outside = pytest_file(
        "import cart, os, socket, sqlite3, subprocess",
        test_out="'GATE_MUTATION' not in os.environ or reach(); assert cart.shipping(49) == 5",
    )
    outside += f"def reach():\n    {reach_out.format(lock=str(shared / 'lock'), port=port)}\n"
    # Had the early start got there, it would have failed on the port, or changed the folder.
    hold = f"import socket; server = socket.create_server(('127.0.0.1', {port}))"
    untouched = (
        f"def test_untouched(): assert 'GATE_MUTATION' in os.environ or os.stat({str(shared)!r}).st_mtime == 0\n"
    )
    os.utime(shared, (0, 0))
    files = {
        "cart.py": SHIPPING,
        "test_a.py": outside,
        "test_b.py": pytest_file(test_free="assert cart.shipping(60) == 0"),
        "test_c.py": WAITS_FOR_EARLY_START.format(hold=hold) + untouched,
    }
    change(project, files, {"retries": 0})
    run = mutate(project, **temporary)
    assert [edit for edit, status in statuses(run).items() if status != "caught"] == [BOUNDARY]
    assert "whole command" not in run.stderr


def test_what_a_file_before_the_wait_has_cached_still_gets_every_test(project, temporary):
    source = "import functools\n@functools.cache\ndef rate():\n    return 7\n"
    files = {
        "cart.py": source,
        "test_a.py": pytest_file(test_fills="cart.rate()", test_reads="assert cart.rate() == 7"),
        "test_b.py": pytest_file("import os", test_first="pass", test_out="os.system('true')"),
        "test_c.py": WAITS_FOR_EARLY_START.format(hold=""),
    }
    change(project, files)
    assert list(statuses(mutate(project, **temporary)).values()) == ["caught"]


def test_no_test_is_lost_when_files_take_turns(project, temporary):
    files = {
        "cart.py": SHIPPING,
        "conftest.py": "def pytest_collection_modifyitems(items): items.sort(key=lambda item: item.name)\n",
        "test_a.py": pytest_file(test_1="assert cart", test_4="assert [cart.shipping(n) for n in (49, 50)] == [5, 0]"),
        "test_b.py": pytest_file("import os", test_2="os.system('true')", test_3="pass"),
        "test_c.py": WAITS_FOR_EARLY_START.format(hold=""),
    }
    change(project, files)
    assert set(statuses(mutate(project, **temporary)).values()) == {"caught"}


def test_a_conftest_that_reaches_outside_waits_for_the_suite(project, tmp_path):
    log = str(tmp_path / "log")
    conftest = f"import os\nprint('early' if 'GATE_MUTATION' in os.environ else 'own', file=open({log!r}, 'a'))\n"
    slow = pytest_file("import os, time", test_slow="'GATE_MUTATION' in os.environ or (time.sleep(2), check())")
    slow += f"def check(): assert open({log!r}).read() == 'own\\n'\n"
    files = {"cart.py": SHIPPING, "conftest.py": conftest, "test_cart.py": STRONG, "test_slow.py": slow}
    change(project, files, {"retries": 0})
    assert set(statuses(mutate(project)).values()) == {"caught"}


@pytest.mark.parametrize(("scope", "plain"), [("function", ""), ("module", ""), ("function", "1")])
def test_losing_a_port_to_another_worker_catches_nothing(project, scope, plain):
    # With no mutant the port is left alone, as if the other worker had just let go of it.
    serves = f"""\
import builtins, socket, time, pytest, cart
@pytest.fixture(scope="{scope}")
def server():
    is_watched = getattr(getattr(builtins, "__gate__", None), "active", "") == "watch"
    has_mutant = [getattr(cart, f"rate{{n}}")() for n in range(6)] != list(range(6))
    with socket.create_server(("127.0.0.1", {free_port()} if has_mutant or is_watched else 0)):
        yield
def test_first(server):
    pass
def test_slow(server):
    time.sleep(0.4)
"""
    source = "".join(f"def rate{n}():\n    return {n}\n" for n in range(6))
    change(project, {"cart.py": source, "test_cart.py": serves})
    assert list(statuses(mutate(project, GATE_MUTATION_PLAIN=plain)).values()) == ["survived"] * 6


def test_an_early_catch_by_a_test_that_turns_out_to_be_an_old_failure_does_not_stand(project, temporary):
    # It fails in the user's checkout and at the base, but passes in a worker's, until a mutant makes it fail there.
    old = """\
import glob, os, time, cart
def test_old():
    if "GATE_MUTATION" in os.environ:
        assert cart.rate() == 7 or open("caught", "w").close()
    else:
        for _ in range(600 if hasattr(cart, "rate") and not os.path.exists(os.environ["TMPDIR"] + "/waited") else 0):
            time.sleep(0 if glob.glob(os.environ["TMPDIR"] + "/gate-*/tree/*/caught") else 0.05)
        open(os.environ["TMPDIR"] + "/waited", "w").close()
        raise OSError("old")
def test_other():
    assert cart
"""
    change(project, {"cart.py": "def rate():\n    return 7\n"}, {"retries": 0}, base={"cart.py": "", "test_a.py": old})
    assert list(statuses(mutate(project, **temporary)).values()) == ["survived"]


def test_a_mutant_that_leads_a_test_outside_waits_for_the_suite(project, tmp_path, temporary):
    log = str(tmp_path / "log")
    source = f"def save(is_real):\n    if is_real:\n        open({log!r}, 'w')  # pragma: no mutate\n"
    untouched = (
        f"def test_later(): 'GATE_MUTATION' in os.environ or time.sleep(1); assert not os.path.exists({log!r})\n"
    )
    files = {
        "cart.py": source,
        "test_a.py": pytest_file(test_dry="cart.save(False)"),
        "test_b.py": WAITS_FOR_EARLY_START.format(hold="") + untouched,
    }
    change(project, files, {"retries": 0})
    assert mutate(project, **temporary).metrics("mutation")["not_run"] == 0
    assert Path(log).exists()


def test_a_red_suite_stops_the_early_start(project, temporary):
    stall = "def test_stall(): assert 'GATE_MUTATION' in os.environ; time.sleep(99)\n"
    change(project, {"cart.py": SHIPPING, "test_a.py": WAITS_FOR_EARLY_START.format(hold="") + stall}, {"retries": 0})
    started = time.monotonic()
    assert mutate(project, **temporary).report["reason"] == "red-suite"
    assert time.monotonic() - started < 99
    assert not any(Path(temporary["TMPDIR"]).iterdir())


def test_a_file_that_the_suite_builds_reaches_the_workers(project, temporary):
    build = "open('rates.bin', 'w').write('5')"
    uses = "import cart\ndef test_rate(): assert cart.shipping(49) == int(open('rates.bin').read())\n"
    builds = WAITS_FOR_EARLY_START.format(hold="") + f"def test_build(): 'GATE_MUTATION' in os.environ or {build}\n"
    base = {".gitignore": "gate-out\n*.bin\n"}
    change(project, {"cart.py": SHIPPING, "test_a.py": builds, "test_b.py": uses}, base=base)
    assert statuses(mutate(project, **temporary))[4, "`5` became `6`"] == "caught"


@pytest.mark.parametrize(
    ("command", "is_safe"),
    [
        ("pytest -q", True),
        ("cd shop && PYTHONPATH=src .venv/bin/python -B -m pytest", True),
        ("uv run coverage run -m pytest", True),
        ("docker compose up -d && pytest", False),
        ("./reset-database.sh pytest", False),
        ("pytest --port $(reserve-port)", False),
        ("pytest > /tmp/log", False),
    ],
)
def test_only_a_command_that_is_pytest_alone_starts_early(command, is_safe):
    assert PytestEngine.may_start_early(command) == is_safe
