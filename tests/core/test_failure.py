import subprocess
import sys

import pytest

INTERRUPTED_IN_A_FINALIZER = """
import signal, time
from gate.core.failure import run_to_exit

class Garbage:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)
        time.sleep(1)

def command():
    Garbage()
    time.sleep(30)

run_to_exit(command)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="SIGTERM cannot be handled there")
def test_an_interrupt_inside_a_finalizer_still_ends_the_run():
    run = subprocess.run([sys.executable, "-c", INTERRUPTED_IN_A_FINALIZER], capture_output=True, text=True)
    assert (run.returncode, run.stderr.partition(":")[0]) == (2, "ERROR interrupted")
