"""Every exception ends as a GateError, so no run ends in a traceback or an unknown exit code."""

import gc
import os
import signal
import sys
from collections.abc import Callable
from typing import NoReturn
lazy from threading import Timer
lazy from traceback import extract_tb

from gate.core import console
from gate.core.model import GateError


def as_gate_error(error: BaseException) -> GateError:
    if isinstance(error, GateError):
        return error
    if isinstance(error, KeyboardInterrupt):
        return GateError("interrupted", "the run was interrupted", "Run it again.")
    if isinstance(error, MemoryError):
        return GateError("input-too-large", "Gate ran out of memory", "Split the largest report into shards.")
    if isinstance(error, OSError):
        file = str(error.filename) if error.filename else None
        return GateError("io-error", error.strerror or str(error), "Check the path, its rights and the disk.", file)
    frame = extract_tb(error.__traceback__)[-1]
    cause = f"Gate failed with {type(error).__name__}: {error} (in {frame.name}, line {frame.lineno})"
    return GateError("internal-error", cause, "This is a bug in Gate. Please report it with this message.")


def run_to_exit(command: Callable[[], int | None]) -> NoReturn:
    code = _guarded(command)
    gc.freeze()  # or the interpreter would search every object for cycles as it exits
    sys.exit(code)


def _guarded(command: Callable[[], int | None]) -> int:
    """The exit code of a command. SIGTERM unwinds it like Ctrl-C, so that whatever it started is cleaned up."""
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), signal.default_int_handler)
    sys.unraisablehook = _repeat_lost_interrupt
    try:
        return command() or 0
    except (Exception, KeyboardInterrupt) as caught:
        error = as_gate_error(caught)
        console.log(f"ERROR {error.code}: {error}" + (f"\n  Fix: {error.fix}" if error.fix else ""))
        return 2


def _repeat_lost_interrupt(lost: sys.UnraisableHookArgs) -> None:
    """Python drops an interrupt that arrives inside a finalizer. This hook is such a place too, hence the delay."""
    if lost.exc_type is KeyboardInterrupt:
        Timer(0.01, os.kill, (os.getpid(), signal.SIGTERM)).start()
    else:
        sys.__unraisablehook__(lost)
