"""Text as a YAML value, without quotes where it needs none."""

import json
import re

_PLAIN = re.compile(r"(?:[A-Za-z/]|\.[A-Za-z/])(?:[ -\"$-9;-~]|:(?=\S))*(?<! )")
_KEYWORDS = ("true", "false", "yes", "no", "on", "off", "null", ".inf", ".nan")


def scalar(text: str) -> str:
    return text if _PLAIN.fullmatch(text) and text.lower() not in _KEYWORDS else json.dumps(text)
