"""JSON text to Python values."""

import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import jiter

from gate.base.limits import MAX_JSON_VALUES, MAX_NESTING
from gate.base.problems import UnreadableError
from gate.readers.table import too_deep, too_many

# An escaped backslash and a whole pair are matched too, so that neither is taken for a lone half.
_SURROGATES = re.compile(rb"(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f][0-9a-f]{2}", re.IGNORECASE)
_DEEP = re.compile(rb'(?:\[\s*|\{\s*"[^"]*"\s*:\s*){%d}' % (MAX_NESTING + 1))


def parse_json(data: bytes, line: int = 1) -> Any:
    """`line` is where `data` starts in its file."""
    if len(data) > MAX_JSON_VALUES and sum(map(data.count, b",{[")) > MAX_JSON_VALUES:
        raise too_many(MAX_JSON_VALUES, "values in one JSON document")
    with suppress(ValueError):
        return _parse(data)
    # JavaScript writes half a surrogate pair where it has cut a string inside an emoji.
    mended = _SURROGATES.sub(lambda found: found[1] or rb"\ufffd", data)
    try:
        # The blank lines make the parser count as the file does.
        return _parse(b"\n" * (line - 1) + mended)
    except ValueError as error:
        remedy = "It may be cut off. Export it again, as UTF-8."
        if _DEEP.search(data):
            raise too_deep() from None
        with suppress(ValueError):
            _parse(mended, unique_keys=False)
            remedy = "Keep each key once."
        raise UnreadableError(f"it is not valid JSON ({str(error)[:200]})", remedy) from None


def _parse(data: bytes, *, unique_keys: bool = True) -> Any:
    # Tools write a bare NaN. A repeated key is refused: its last value could hide a leak in its first.
    return jiter.from_json(data, allow_inf_nan=True, catch_duplicate_keys=unique_keys, cache_mode="keys")


def parse_lines(data: bytes, first_line: int = 1) -> Iterator[dict[str, Any]]:
    lines = enumerate(io.BytesIO(data), first_line)
    return objects(parse_json(line.rstrip(), number) for number, line in lines if not line.isspace())


def objects(rows: Iterable[Any]) -> Iterator[dict[str, Any]]:
    for row in rows:
        if type(row) is not dict:
            raise UnreadableError("one of its rows is not a JSON object", 'Write each row as {"id": ..., "ok": ...}.')
        yield row
