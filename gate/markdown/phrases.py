"""Cleans up short texts, and recognises placeholders and ways to write "none"."""

import re
import unicodedata

_INVISIBLE = dict.fromkeys(map(ord, "\ufe0f\u200b\u200c\u200d\u2060\ufeff"))
_PLACEHOLDER = re.compile(r"\[[^\]]*\]|<[^>]*>|\{[^}]*\}|todo|tbd|x{3,}|待填写?|待定", re.IGNORECASE)
_NOTHING = re.compile(
    r"(?:none|n/?a|nil|nothing|无|没有|暂无)(?: (?:found|identified|raised|open|known|remaining|blocking))?"
    r"\s*(?:$|[.。,;:(—–-])"
    r"|(?:no|0|zero) (?:(?:known|open|critical|cited|remaining|outstanding|unresolved|blocking|major) ){0,2}"
    r"(?:blockers?|issues?|deviations?)\b|(?:无|没有)(?:已知)?(?:阻塞|问题|偏离)",
    re.IGNORECASE,
)
_EXCEPTION = re.compile(r"\b(?:except|apart from|other than|besides|but one)\b|除了", re.IGNORECASE)


def normalize(text: str) -> str:
    """Convert full-width punctuation to ASCII, and remove invisible characters."""
    return text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_INVISIBLE)


def strip_symbols(text: str) -> str:
    """Remove everything before the first letter or digit, such as an emoji or a bullet."""
    return re.sub(r"^[\W_]+", "", text)


def is_unfilled(text: str) -> bool:
    """Return whether the text is blank or still a template's placeholder."""
    return not strip_symbols(text) or _PLACEHOLDER.fullmatch(text.strip(" .。")) is not None


def means_none(text: str) -> bool:
    """Return whether the text says that a list is empty, as `None` and `No blockers` do."""
    return not strip_symbols(text) or bool(_NOTHING.match(strip_symbols(text)) and not _EXCEPTION.search(text))
