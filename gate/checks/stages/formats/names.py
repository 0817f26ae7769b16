"""What a file's name says: which task it belongs to, and for a review its kind and round."""

import re
from collections.abc import Collection
from typing import NamedTuple

KINDS = {
    "code": r"code-review(?:er)?|cr(?:-review)?",
    "security": r"sec(?:urity)?(?:-(?:review(?:er)?|audit(?:or)?))?",
    "performance": r"perf(?:ormance)?(?:-(?:review(?:er)?|optimi[sz]er))?",
    "ux": r"ux(?:-expert)?(?:-review(?:er)?)?",
    "testing": r"test(?:ing)?-(?:review(?:er)?|runner)",
    "rubric": r"rubric-eval(?:uation)?",
    # TAD 4 reviews by these lenses instead.
    "run": r"gate3-verdict|review-run|run-review",
    "consistency": r"review-consistency|consistency-review",
    "domain": r"review-domain|domain-review",
}
LENSES = ("run", "consistency", "domain")
OF_DESIGN = re.compile(r"pre-?impl|pre-handoff|(?:handoff|design)-review|gate-?2")
_DATE = re.compile(r"(?:^|-)(20\d\d)-?(\d\d)-?(\d\d)(?=-|$)")
# A word that says when a review was made, and not what it is of.
_MARK = (
    r"(?<!pre)-(?:final|(?:post-?)?impl|rerun|rework|re-?review|recheck|(?:r|v|round-?|iter-?|repair-?)\d{1,3}"
    r"|blake|layer-?2|gate-?[34](?!-verdict))(?=-|$)"
)
_ABOUT = (
    rf"{_MARK}|-(?:{'|'.join(KINDS.values())}|gate-?\d|acceptance|report|review|verdict"
    r"|code|safety|spec|compliance|scope|fit|tech)(?=-|$)"
)
_AROUND_TASK = re.compile(rf"^(?:{_ABOUT})++|(?:{_ABOUT}){{1,6}}$")


class ReviewName(NamedTuple):
    kind: str  # a key of KINDS, or the file's own word for it
    gate: str  # which gate it is for, if no date tells which came later
    date: str  # YYYYMMDD, when the name has one
    round: tuple[bool, int, bool]  # later rounds sort higher


def dashed(name: str) -> str:
    return name.lower().replace("_", "-").removesuffix(".md")


def date_in(name: str) -> str:
    return "".join(found.groups()) if (found := _DATE.search(dashed(name))) else ""


def short_slug(path: str, slug: str, slugs: Collection[str]) -> str:
    """Return the part of a path that has two or more of the slug's words and fits no other task, if there is one."""
    for part in dashed(path).split("/"):
        if (undated := _DATE.sub("", part).strip("-")) == dashed(slug):
            return undated
        short = _AROUND_TASK.sub("", f"-{undated}").strip("-")
        words = set(short.split("-"))
        fits = (other for other in slugs if other != slug and words.issubset(dashed(other).split("-")))
        if len(words) > 1 and words.issubset(dashed(slug).split("-")) and not any(fits):
            return short
    return ""


def review_name(path: str, slug: str, other_slugs: Collection[str]) -> ReviewName | None:
    """Parse a path below `reviews/`. Return None if the file belongs to another task."""
    *folders, name = dashed(path).split("/")
    slug = dashed(slug)
    if found := re.fullmatch(rf"(.+)-{re.escape(slug)}((?:{_MARK})*)", name):
        name = found[1] + found[2]
    # `login-v2` may be a second round of `login`, or a task of its own.
    longer = (f"{other}-" for other in other_slugs if len(other) > len(slug))
    if slug not in folders and (not found or f"{slug}{found[2]}-".startswith(tuple(longer))):
        return None
    date, rest = date_in(name), f"-{_DATE.sub('', name).strip('-')}"
    marks, title = "".join(re.findall(_MARK, rest)), re.sub(_MARK, "", rest).strip("-") or name
    other = re.fullmatch(r"([a-z-]+?)-review(?:er)?", title)  # a kind that is never required may still fail
    kind = next((kind for kind, words in KINDS.items() if re.fullmatch(f"{words}|(?:review-)?{kind}", title)), "")
    if not (kind or other or slug in folders):
        return None
    kind = kind or (other[1] if other and not OF_DESIGN.search(title) else title)
    rounds = map(int, re.findall(r"-(?:r|v|round-?|iter-?|repair-?)(\d+)", marks))
    order = "final" in marks, max(rounds, default=1), bool(re.search("-re|impl", marks))
    return ReviewName(kind, "" if date else "".join(re.findall(r"gate-?(\d)", marks)), date, order)
