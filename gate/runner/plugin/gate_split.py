"""Splits work evenly. The project's own Python loads this too, so it keeps to the syntax of 3.7."""

from __future__ import annotations

import hashlib
import heapq
from collections.abc import Iterable, Mapping


def share_of(names: Iterable[str], seconds: Mapping[str, float], number: int, shards: int) -> set[str]:
    """The longest goes to the emptiest shard, again and again. What has no recorded time takes the average."""
    names = set(names)
    known = sorted(seconds[name] for name in names if name in seconds)
    average = sum(known) / len(known) if known else 1.0
    # A report rounds a quick test to 0 s, and those must be spread too.
    work = sorted((-max(seconds.get(name, average), 0.001), name) for name in names)
    loads, share = [(0.0, shard) for shard in range(1, shards + 1)], set()
    for negated, name in work:
        load, shard = loads[0]
        heapq.heapreplace(loads, (load - negated, shard))
        if shard == number:
            share.add(name)
    return share


def digest(names: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(sorted(set(names))).encode(errors="replace")).hexdigest()[:16]
