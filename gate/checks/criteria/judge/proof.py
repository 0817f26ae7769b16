"""What running a linked test on the base's code shows."""

import re
from collections.abc import Mapping
from typing import Literal

from gate.checks.criteria.facts import LinkedTest, Proof
from gate.checks.tests.formats.results import Failure

ProofResult = Literal["fails", "does-not-build", "passes", "unknown"]

_BUILD_ERROR = re.compile(
    r"NameError|ReferenceError|"
    r"ImportError|ModuleNotFoundError|(?:module|type object) '[^']*' has no attribute|Cannot find (?:module|package)"
    r"|does not provide an export|Failed to (?:load url|resolve import)|is not a (?:function|constructor)|undefined: "
    r"|cannot find symbol|COMPILATION ERROR|Compilation failed|error\[E\d+\]|error (?:CS|TS)\d+|\[build failed\]"
)

# A temporary checkout lacks ignored files, so these would be red on any code.
_SURROUNDINGS = re.compile(r"FileNotFoundError|ENOENT|[Nn]o such file|failed on setup")


def result_on_base(test: LinkedTest, proofs: Mapping[str, Proof]) -> ProofResult:
    proof = proofs.get(test.label)
    if not (proof and proof.results and test.id in proof.targets):
        return "unknown"
    group, name = test.id
    if name in proof.results.passed.of(group):
        return "passes" if test.id in proof.edited and not proof.doubt else "unknown"
    for failure in proof.results.failures:
        if failure.id == test.id:
            if _BUILD_ERROR.search(failure.message):
                return "does-not-build"
            return "unknown" if _SURROUNDINGS.search(failure.message) else "fails"
    crashes = (one for one in proof.results.failures if one.crash and _concerns(one, group))
    return "does-not-build" if any(_BUILD_ERROR.search(one.detail) for one in crashes) else "unknown"


def _concerns(crash: Failure, group: str) -> bool:
    # pytest names the module that it could not import; a failed build names nothing.
    place = crash.group or ("" if crash.parts else crash.name)
    return not place or f"{group}.".startswith(f"{place}.")
