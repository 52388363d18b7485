"""The scale that a heading states, as "Accuracy (1-5)" does."""

import re

_SCALE = re.compile(r"(?<![\d.])([01])\s*(?:-|–|to|\.\.)\s*(\d{1,3})(?![\d.])")


def stated_scale(heading: str) -> tuple[int, int] | None:
    """Its bottom and its top."""
    found = _SCALE.search(heading)
    return (int(found[1]), int(found[2])) if found and int(found[2]) > int(found[1]) else None
