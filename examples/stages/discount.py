"""Discount codes."""

PERCENT_OFF = {"TEA10": 10}


def total(cents: int, code: str = "") -> int:
    return cents - cents * PERCENT_OFF.get(code.upper(), 0) // 100
