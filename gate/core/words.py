"""Small helpers for the sentences that users read."""

from collections.abc import Iterable, Sequence
lazy from difflib import get_close_matches


def count(number: int, singular: str, plural: str = "") -> str:
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def one_line(text: str) -> str:
    return " ".join(text.split())


def some(names: Sequence[str], limit: int = 5) -> str:
    """The first few names and a count of the rest."""
    rest = len(names) - limit
    return ", ".join(names[:limit]) + (f" and {rest:,} more" if rest > 0 else "")


def some_quoted(names: Iterable[str], limit: int = 5) -> str:
    return some([f"`{name}`" for name in names], limit)


def suggest(word: str, valid: Iterable[str]) -> str:
    """A sentence that names the nearest valid word, or all of them when none is near."""
    choices = list(valid)
    nearest = get_close_matches(word.lower(), choices, n=1)
    return f"Did you mean `{nearest[0]}`?" if nearest else f"Use one of: {', '.join(choices)}."
