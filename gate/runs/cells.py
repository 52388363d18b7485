"""What a cell holds: text, a label, a number or a list."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gate.base.cell_words import FORMULA_ERRORS, NO_VALUE_WORDS
from gate.base.chunks import take
from gate.base.names import fold
from gate.readers.records import as_strings, parse_cell

Codes = NDArray[np.int32]
Mask = NDArray[np.bool_]

_SPACES = " \t\r\n\u00a0\u3000\u200b\ufeff"
_SAMPLE_ROWS = 400
_GOLDEN_RATIO = (1 + 5**0.5) / 2
_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\"""")
_NUMPY_LIST = re.compile(rf"\[(?:(?:{_QUOTED.pattern})\s*)++\]")
GRADE_AND_WORD = r"^(10|\d)\s*[-–=]\s*\pL.*$"
OUT_OF = r"^(?P<part>\d+(?:\.\d+)?)\s*/\s*(?P<whole>[1-9]\d*)$"
_TYPED = rf"^[-+]?[$€£¥]?\d+(?:[.,]\d+)*\s*(?:[%$€£¥]|m?s)?$|{GRADE_AND_WORD}|{OUT_OF}"
_DECIMAL = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"


def text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Trimmed text, null where blank."""
    trimmed = pc.utf8_trim(as_strings(column), _SPACES)
    empty = pc.equal(pc.binary_length(trimmed), 0)
    return pc.if_else(empty, None, trimmed) if pc.any(empty).as_py() else trimmed


def blank(column: pa.ChunkedArray) -> Mask:
    """As `text` would find them, without a copy of every long answer."""
    return ~mask(pc.match_substring_regex(as_strings(column), f"[^{_SPACES}]"))


def respelled(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """For comparing. Saving a file can change its line ends and Unicode form, but not the question."""
    return pc.replace_substring_regex(pc.utf8_normalize(values, "NFKC"), r"[\s\p{Z}]+", " ")


def mask(values: pa.ChunkedArray | pa.Array) -> Mask:
    return np.asarray(pc.fill_null(values, False).to_numpy(zero_copy_only=False), dtype=np.bool_)


def distinct(column: pa.ChunkedArray) -> tuple[Codes, pa.ChunkedArray]:
    """Each row's position among the column's distinct values, and those values as `text`."""
    if pa.types.is_nested(column.type) or pa.types.is_dictionary(column.type) or pa.types.is_null(column.type):
        column = as_strings(column)
    encoded = pc.dictionary_encode(column, null_encoding="encode").combine_chunks()
    return encoded.indices.to_numpy(), text(pa.chunked_array([encoded.dictionary]))


def labels(column: pa.ChunkedArray, most: int) -> tuple[Codes, list[str]]:
    """Codes into names, -1 where blank. Spellings that differ in case or spacing share the commonest one."""
    codes, values = distinct(column)
    values = pc.if_else(is_one_of(values, FORMULA_ERRORS), None, values)
    if len(values) - values.null_count > most:
        raise OverflowError(f"more than {most} labels")
    spellings, uses = values.to_pylist(), np.bincount(codes, minlength=len(values)).tolist()
    chosen: dict[str, str] = {}
    for _, spelling in sorted((-used, name) for used, name in zip(uses, spellings, strict=True) if name):
        chosen.setdefault(fold(spelling), spelling)
    position = {key: index for index, key in enumerate(sorted(chosen))}
    recode = np.array([position[fold(name)] if name else -1 for name in spellings], np.int32)
    return recode[codes], [chosen[key] for key in position]


def floats(values: pa.ChunkedArray) -> NDArray[np.float64]:
    """Plain decimals as floats, and anything else as NaN."""
    plain = pc.if_else(pc.match_substring_regex(values, _DECIMAL), values, None)
    return np.array(plain.cast(pa.float64()).to_numpy(), np.float64)


def as_list(cell: str) -> list[Any] | None:
    """A list written as JSON, or by Python as pandas saves it."""
    if not (cell.startswith("[") and cell.endswith("]")):
        return None
    if _NUMPY_LIST.fullmatch(cell):
        # NumPy writes no commas, and Python would join ['a' 'b'] into one text.
        cell = f"[{', '.join(_QUOTED.findall(cell))}]"
    items = parse_cell(cell)
    return items if isinstance(items, list) else None


def is_one_of(values: pa.ChunkedArray, words: Iterable[str]) -> Mask:
    """In any letter case."""
    return mask(pc.is_in(pc.utf8_lower(values), pa.array(list(words), pa.string())))


def sample(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """The filled cells of a few rows from all over a column, as `text`."""
    if len(column) > _SAMPLE_ROWS:
        # Steps of the golden ratio never fall in with a pattern, such as every third row being a first trial.
        column = take(column, np.sort((np.arange(_SAMPLE_ROWS) * _GOLDEN_RATIO % 1 * len(column)).astype(np.int64)))
    # In one chunk, since Arrow compiles a pattern anew for each.
    values = text(pa.chunked_array([column.combine_chunks()])).drop_null()
    return values.filter(~is_one_of(values, NO_VALUE_WORDS))


def is_numeric(column: pa.ChunkedArray) -> bool:
    """Mostly, going by a sample."""
    values = sample(column)
    plain = np.isfinite(floats(values))
    if plain.sum() * 2 > len(values):
        return True
    return bool((plain | mask(pc.match_substring_regex(values, _TYPED))).sum() * 2 > len(values))


def holds_lists(column: pa.ChunkedArray) -> bool:
    return bool(pc.any(pc.starts_with(sample(column), "[")).as_py())


def is_empty(column: pa.ChunkedArray) -> bool:
    return not len(sample(column)) and text(column).null_count == len(column)
