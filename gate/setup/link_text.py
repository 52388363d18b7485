# SHIM
# ruff: noqa
from gate.setup.carry_over import (
    MOST_LINK_CHARACTERS as MOST_CHARACTERS,
    TOO_LONG,
    departures,
    from_link_text as from_text,
    to_link_text as to_text,
)

__all__ = ["MOST_CHARACTERS", "TOO_LONG", "departures", "from_text", "to_text"]
