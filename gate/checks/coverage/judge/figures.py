"""Percentages as people and programs read them. Rounding never makes one seem to reach a mark that it misses."""

from fractions import Fraction
from math import ceil, floor


def rounded(percent: Fraction, mark: Fraction | int | None = None, places: int = 4) -> float:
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
