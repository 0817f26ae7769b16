"""Compares the slowest of 8 shards under Gate's split and pytest-split's, for skewed durations."""

from random import Random
from types import SimpleNamespace

from pytest_split.algorithms import Algorithms

from gate.runner.plugin.gate_split import share_of

SHARDS = 8


class Item(SimpleNamespace):
    __hash__ = object.__hash__


def slowest(seconds: dict[str, float]) -> dict[str, float]:
    shares = (share_of(seconds, seconds, number + 1, SHARDS) for number in range(SHARDS))
    times = {"Gate": max(sum(seconds[name] for name in share) for share in shares)}
    for algorithm in Algorithms:
        groups = algorithm.value(SHARDS, [Item(nodeid=name) for name in seconds], seconds)
        times[algorithm.name] = max(group.duration for group in groups)
    return times


if __name__ == "__main__":
    for tests in (50, 500, 5_000):
        worst: dict[str, float] = {}
        for random in map(Random, range(20)):
            seconds = {f"test_{number}": random.lognormvariate(0, 1.5) for number in range(tests)}
            bound = max(sum(seconds.values()) / SHARDS, *seconds.values())  # no split can beat either
            worst = {name: max(taken / bound, worst.get(name, 0)) for name, taken in slowest(seconds).items()}
        print(
            f"{tests:,} tests, worst of 20 seeds:", ", ".join(f"{name} {ratio:.3f}x" for name, ratio in worst.items())
        )
