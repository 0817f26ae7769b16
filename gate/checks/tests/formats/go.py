"""The event stream of `go test -json`, with whatever else the build printed between its lines."""

import json
import re
from collections import defaultdict, deque
from typing import Any

from gate.checks.tests.formats.names import TestId
from gate.checks.tests.formats.results import Failure, Results, failure
from gate.core.sniff import opening
from gate.core.text import FormatError, lines

_EVENT = re.compile(r'^[ \t]*+\{[^\n{]{0,400}"Action": ?"', re.MULTILINE)
_PLAIN_BUILD_FAILURE = re.compile(r"FAIL\s+(\S+) \[(?:build|setup) failed\]")  # before Go 1.24
_FRAMING = ("=== ", "--- ")
_KEPT_LINES = 200
_DECODER = json.JSONDecoder(strict=False)


def recognises(data: bytes) -> bool:
    return _EVENT.search(opening(data, 1 << 20)) is not None


def read(data: bytes, timed: bool) -> Results:
    stream = _Stream(timed)
    for number, line in enumerate(lines(data), 1):
        if '"Output":"=== ' in line or '"Output":"--- ' in line:
            continue  # half of all events only repeat that a test started or ended
        try:
            event = _DECODER.decode(line) if line.lstrip().startswith("{") else None
        except json.JSONDecodeError as error:
            if line.startswith(('{"Time"', '{"Action"')):
                raise FormatError("a `go test -json` event is cut short", number) from error
            event = None
        if event and "Action" in event:
            stream.take(event)
        elif broken := _PLAIN_BUILD_FAILURE.match(line):
            stream.take({"Action": "fail", "Package": broken[1], "Output": line})
    return stream.finish()


class _Stream:
    def __init__(self, timed: bool) -> None:
        self.results = Results("go-test-json", timed)
        self.last: dict[TestId, Failure | str] = {}
        self.output: dict[TestId, deque[str]] = defaultdict(lambda: deque(maxlen=_KEPT_LINES))
        self.running: dict[str, set[str]] = {}  # unfinished packages, and their unfinished tests
        self.explained: set[str] = set()  # packages whose current run has a failed test
        self.panicked: set[str] = set()

    def take(self, event: Any) -> None:
        action, test = event["Action"], event.get("Test", "")
        package = event.get("Package") or event.get("ImportPath", "").partition(" ")[0]
        if (text := event.get("Output")) and not text.lstrip().startswith(_FRAMING):
            self.output[package, test].append(text)
        if action in ("start", "run"):
            self.running.setdefault(package, set()).add(test)
        elif action in ("pass", "fail", "skip") and test:
            self._end_test(package, test, action)
            self.results.add_seconds(package, test, event.get("Elapsed"))
        elif action in ("pass", "fail", "skip"):
            if (unbuilt := event.get("FailedBuild", package).partition(" ")[0]) != package:
                self.output[package, ""].extendleft(reversed(self.output[unbuilt, ""]))
            self._end_package(package, action)

    def _end_test(self, package: str, test: str, action: str) -> None:
        self.running.setdefault(package, set()).discard(test)
        log = "".join(self.output.pop((package, test), ()))
        if isinstance(earlier := self.last.get((package, test)), Failure):
            self.results.uncounted.append(earlier)
        self.last[package, test] = failure(package, test, "", log) if action == "fail" else action
        if action == "fail":
            (self.panicked if "\ngoroutine " in log and "panic: " in log else self.explained).add(package)

    def _end_package(self, package: str, action: str) -> None:
        self.results.packages.add(package)
        # Benchmarks start and never report an end.
        unfinished = sorted(test for test in self.running.pop(package, ()) if test[:9] not in ("", "Benchmark"))
        log = "".join(line for test in (*unfinished, "") for line in self.output.pop((package, test), ()))
        if action == "fail" and (unfinished or package in self.panicked or package not in self.explained):
            cause = "by a panic" if package in self.panicked else "outside its tests"
            cause = f"during {unfinished[0]}" if unfinished else cause
            if error := re.search(r"(?m)^# .*\n(?:# .*\n)*(.+)", log if "failed]" in log else ""):
                cause = f"to build: {error[1]}"
            cut_short = bool(unfinished) or package in self.panicked
            self.results.add_crash(package, f"the package failed {cause}", log, cut_short=cut_short)
        self.explained.discard(package)
        self.panicked.discard(package)

    def finish(self) -> Results:
        if self.running:
            raise FormatError(f"the stream is cut short: package `{min(self.running)}` never finishes")
        for test, outcome in self.last.items():
            if isinstance(outcome, Failure):
                self.results.failed.append(outcome)
            else:
                (self.results.passed.add if outcome == "pass" else self.results.skipped.add)(*test)
        return self.results
