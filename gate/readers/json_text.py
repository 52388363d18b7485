"""JSON text to Python values."""

import io
import re
from collections.abc import Iterable, Iterator
from typing import Any

import jiter

from gate.limits import MAX_JSON_VALUES
from gate.problems import UnreadableError
from gate.readers.table import too_deep, too_many

# An escaped backslash and a whole pair are matched too, so that neither is taken for a lone half.
_SURROGATES = re.compile(rb"(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f][0-9a-f]{2}", re.IGNORECASE)


def parse_json(data: bytes, line: int | None = None) -> Any:
    if len(data) > MAX_JSON_VALUES and sum(map(data.count, b",{[")) > MAX_JSON_VALUES:
        raise too_many(MAX_JSON_VALUES, "values in one JSON document")
    try:
        # Tools write a bare NaN. A repeated key is refused: its last value could hide a leak in its first.
        return jiter.from_json(data, allow_inf_nan=True, catch_duplicate_keys=True, cache_mode="keys")
    except ValueError as error:
        cause = str(error) if line is None else str(error).replace(" line 1 ", f" line {line} ")
    # JavaScript writes half a surrogate pair where it has cut a string inside an emoji.
    if "hex escape" in cause and (mended := _SURROGATES.sub(lambda found: found[1] or rb"\ufffd", data)) != data:
        return parse_json(mended, line)
    if cause.startswith("recursion limit"):
        raise too_deep()
    remedy = "Keep each key once." if "duplicate key" in cause else "It may be cut off. Export it again, as UTF-8."
    raise UnreadableError(f"it is not valid JSON ({cause[:200]})", remedy)


def parse_lines(data: bytes, first_line: int = 1) -> Iterator[dict[str, Any]]:
    lines = enumerate(io.BytesIO(data), first_line)
    return objects(parse_json(line.rstrip(), number) for number, line in lines if not line.isspace())


def objects(rows: Iterable[Any]) -> Iterator[dict[str, Any]]:
    for row in rows:
        if type(row) is not dict:
            raise UnreadableError("one of its rows is not a JSON object", 'Write each row as {"id": ..., "ok": ...}.')
        yield row
