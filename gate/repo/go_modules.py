"""The Go modules of a checkout."""

import posixpath
import re

from gate.repo.checkout import Checkout


def go_modules(checkout: Checkout) -> dict[str, str]:
    """Each module's import path, by its folder."""
    files = checkout.files.by_name.get("go.mod", ())
    declared = {file: re.search(rb'(?m)^[^\w/\n]*module[ \t]+"?([^\s"]+)', checkout.content(file)) for file in files}
    return {posixpath.dirname(file): found[1].decode(errors="replace") for file, found in declared.items() if found}
