"""Single TOML values, for policy lines that are quoted in messages or written with comments."""

import json
import re
from collections.abc import Mapping
from fractions import Fraction

from gate.base.numbers import number_text


def key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else value(name)


def value(item: object) -> str:
    if isinstance(item, Fraction):
        text = number_text(item)
        return value(text) if "/" in text else text
    if isinstance(item, Mapping):
        return "{ " + ", ".join(line(name, inner) for name, inner in item.items()) + " }" if item else "{}"
    if isinstance(item, list | tuple):
        return f"[{', '.join(map(value, item))}]"
    # JSON's strings, integers and booleans are TOML's, except that TOML also wants DEL escaped.
    return json.dumps(item, ensure_ascii=False).replace("\x7f", "\\u007f")


def line(name: str, item: object) -> str:
    return f"{key(name)} = {value(item)}"


def section(name: str, entries: Mapping[str, object]) -> str:
    return "\n".join([f"[{name}]", *(line(entry, item) for entry, item in entries.items())])


def printable(text: str) -> str:
    """Control characters as escapes. Those mean the same in TOML, and cannot end a comment or drive a terminal."""
    return "".join(
        sign if sign.isprintable() else f"\\u{ord(sign):04x}" if ord(sign) <= 0xFFFF else f"\\U{ord(sign):08x}"
        for sign in text
    )
