"""The weighted score, the cheapest way to raise it, and percentages as they are shown."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import ceil, floor
from typing import NamedTuple

from gate.checks.coverage.facts import Measure
from gate.checks.coverage.tiers import CHEAPEST_FIRST, DEFAULT_LEVELS, OVERALL, WEIGHTS


class Level(NamedTuple):
    name: str
    weight: Fraction
    measure: Measure | None  # None counts as 0
    proxy: bool = False  # a report with no level stands in

    @property
    def percent(self) -> Fraction:
        return self.measure.percent if self.measure else Fraction(0)


class Step(NamedTuple):
    level: Level
    target: int
    points: Fraction

    @property
    def lines(self) -> int:
        """How many more lines must be covered; 0 where the level has no line counts."""
        measure = self.level.measure
        return lines_needed(self.target, measure.lines, measure.covered) if measure else 0


def scored_levels(measures: Mapping[str, Measure], applicable: Sequence[str] | None) -> list[Level]:
    stand_in = measures.get("")
    if applicable is None:
        applicable = [*measures, *(DEFAULT_LEVELS if stand_in else ())]
    levels = [
        Level(name, weight, measures.get(name, stand_in), bool(stand_in) and name not in measures)
        for name, weight in WEIGHTS.items()
        if name in applicable
    ]
    return [Level(OVERALL, Fraction(1), stand_in, True)] if levels and all(level.proxy for level in levels) else levels


def score_of(levels: Sequence[Level]) -> Fraction:
    weights = sum(level.weight for level in levels)
    return sum((level.percent * level.weight for level in levels), Fraction(0)) / (weights or 1)


def cheapest_path(levels: Sequence[Level], threshold: int) -> list[Step]:
    """Fill the levels in order of cost, each to a whole percentage, until the gap closes."""
    steps, gap, weights = [], threshold - score_of(levels), sum(level.weight for level in levels)
    for level in sorted(levels, key=lambda level: CHEAPEST_FIRST.index(level.name)):
        if gap > 0 and level.percent < 100:
            target = min(100, ceil(level.percent + gap * weights / level.weight))
            steps.append(Step(level, target, (target - level.percent) * level.weight / weights))
            gap -= steps[-1].points
    return steps


def rounded(percent: Fraction, mark: Fraction | int | None = None, places: int = 4) -> float:
    """Rounding never makes a percentage seem to reach a mark that it misses."""
    scale: int = 10**places
    nearest = Fraction(floor(percent * scale + Fraction(1, 2)), scale)
    if (mark is not None and percent < mark <= nearest) or percent < 100 <= nearest:
        return floor(percent * scale) / scale
    return ceil(percent * scale) / scale if mark is not None and nearest < mark <= percent else float(nearest)


def shown(percent: Fraction, mark: Fraction | int | None = None) -> str:
    """One decimal; a figure that fails is rounded down."""
    fails = mark is not None and percent < mark
    return f"{floor(percent * 10) / 10 if fails else rounded(percent, mark, 1):.1f}"


def lines_needed(target: Fraction | int, lines: int, covered: int) -> int:
    return max(0, ceil(Fraction(target) * lines / 100) - covered)
