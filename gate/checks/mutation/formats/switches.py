"""Rewrites a file so that it holds all of its mutants at once, each behind a switch that is read at run time.

Asking a switch also notes that the code was reached, so the same file shows which tests matter to which mutant.
"""

import json
import re
from collections.abc import Callable, Mapping, Sequence

from gate.core import paths
from gate.core.fingerprint import digest_of
from gate.core.grouping import grouped
from gate.repo.syntax.mutations.header import header_end
from gate.repo.syntax.mutations.site import Host, Site

Versions = Sequence[tuple[int, str]]  # each mutant's number, and the host's text with its edit
GO_ERROR = re.compile(r"\bgate-mutant-(\d+):[\d:]+ (invalid operation: operator . not defined)?")

# It loads the switch by its path, so that a child process finds it in any environment.
_PYTHON_HEADER = """
hasattr(__import__("builtins"), "__gate__") or __import__("runpy").run_path({path!r})
"""
_JAVASCRIPT_FOOTER = """
function __gate(n) { return (__gate.ask || (__gate.ask = globalThis.process.gateSwitch(globalThis)))(n); }
"""
_GO_HEADER = '; import (gateos "os"; gatesync "sync")'
_GO_FOOTER = """
var SWITCHActive, _ = gateos.ReadFile(FOLDER + "/active")
var SWITCHSeen gatesync.Map

func SWITCH(n string) bool {
	if string(SWITCHActive) != n && string(SWITCHActive) != "watch" {
		return false
	}
	if _, seen := SWITCHSeen.LoadOrStore(n, true); !seen {
		if log, err := gateos.OpenFile(FOLDER+"/reached", gateos.O_APPEND|gateos.O_WRONLY, 0); err == nil {
			log.WriteString("[" + n + "]\\n")
			log.Close()
		}
	}
	return string(SWITCHActive) == n
}
"""


def with_switches(path: str, source: bytes, sites: Mapping[int, Site], folder: str) -> bytes:
    """`folder` holds the switch's own files. Every site must have a host."""
    language, name = paths.language(path), f"gateOn{digest_of(path)[:8]}"
    write: Callable[[Host, Versions, str], str]
    if language == "python":
        header, footer = _PYTHON_HEADER.format(path=f"{folder}/gate_switch.py"), ""
        write = lambda host, versions, original: _python(host, versions, original, source)  # noqa: E731
    elif language == "go":
        header, footer = _GO_HEADER, _GO_FOOTER.replace("SWITCH", name).replace("FOLDER", json.dumps(folder))
        write = lambda host, versions, original: _go(host, versions, original, name)  # noqa: E731
    else:
        header, footer, write = "// @ts-nocheck\n", _JAVASCRIPT_FOOTER, _javascript
    hosted = ((site.host, number, site) for number, site in sites.items() if site.host)
    versions = grouped((host, (number, site.in_host(source, host))) for host, number, site in hosted)
    # Outer hosts come off the end first.
    pending = sorted(versions, key=lambda host: (-host.start, host.end, host.kind == "statement"))

    def render(start: int, end: int) -> str:
        parts = []
        while pending and pending[-1].end <= end:
            host = pending.pop()
            parts += [source[start : host.start].decode(), write(host, versions[host], render(host.start, host.end))]
            start = host.end
        return "".join(parts) + source[start:end].decode()

    split = header_end(path, source)
    return (source[:split].decode() + header + render(split, len(source)) + footer).encode()


def _python(host: Host, versions: Versions, original: str, source: bytes) -> str:
    if host.kind != "statement":
        return "(" + "".join(f"({text}) if __gate__[{number}] else " for number, text in versions) + f"({original}))"
    indent = source[source.rfind(b"\n", 0, host.start) + 1 : host.start].decode()
    branches = "el".join(f"if __gate__[{number}]: {text}\n{indent}" for number, text in versions)
    return f"{branches}else: {original}"


def _javascript(host: Host, versions: Versions, original: str) -> str:
    if host.kind != "statement":
        return "(" + "".join(f"__gate({number}) ? ({text}) : " for number, text in versions) + f"({original}))"
    return "{" + "".join(f"if (__gate({number})) {{{text}}} else " for number, text in versions) + f"{{{original}}}}}"


def _go(host: Host, versions: Versions, original: str, switch: str) -> str:
    for number, text in versions:
        # With this directive, the compiler names the mutant that it refuses.
        mark, is_on = f"/*line gate-mutant-{number}:1*/", f'{switch}("{number}")'
        if host.kind == "condition":
            original = f"({is_on} && ({mark}{text}) || !{is_on} && ({original}))"
        elif host.kind == "statement":
            original = f"if {is_on} {{ {mark}{text} }} else {{ {original} }}"
        else:
            original = f"{original}; if {is_on} {{ {mark}{text.replace(':=', '=', 1)} }}"
    return original
