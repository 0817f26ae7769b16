"""Short, stable names for things that Gate must recognise in a later run."""

import hashlib


def fingerprint(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:10]
