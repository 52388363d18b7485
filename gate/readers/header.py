"""Finding a sheet's header below whatever title people put above it."""

from collections.abc import Sequence

from gate.names import field_of

HEADER_SEARCH_ROWS = 50


def known_names(row: Sequence[str]) -> int:
    return len({field_of(cell) for cell in row} - {None})


def find_header(rows: Sequence[Sequence[str]]) -> int:
    """The first row that names two fields, or failing that, the first that is about as full as the fullest."""
    filled = [sum(1 for cell in row if cell.strip()) for row in rows]
    # One short of the fullest: pandas leaves the header of its index blank.
    full = max(max(filled) - 1, min(max(filled), 2))
    first_full = next(position for position, cells in enumerate(filled) if cells >= full)
    # Rows below a full one are data, where "pass" or "critical" is a value, unless one names the id too.
    for position, row in enumerate(rows):
        if known_names(row) >= 2 and (position <= first_full or "id" in map(field_of, row)):
            return position
    return first_full
