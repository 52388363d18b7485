"""Latencies as people and programs write them."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gate import cells
from gate.cell_words import NO_VALUE_WORDS
from gate.cells import Mask
from gate.names import UNIT_WORDS

_EXPONENTS = {"us": -3, "ms": 0, "s": 3}
_WHOLE_OVER_DOTTED = 50
_GROUPED = r"^[1-9]\d{{0,2}}(?:\{separator}\d{{3}})+(?:\{decimal}\d+)?$"
_EITHER_WAY = r"^[1-9]\d{{0,2}}\{separator}\d{{3}}$"


@dataclass(frozen=True, eq=False)
class Latencies:
    values: NDArray[np.float64]
    """As written, in `unit`; NaN where there is no measurement."""
    unit: str | None
    invalid: Mask
    ambiguous: Mask


def read_latencies(column: pa.ChunkedArray, unit: str | None, comma_locale: bool) -> Latencies:
    # A thousand seconds is no plausible reading of "1.200".
    dots_may_group = comma_locale and unit != "s"
    values = None if dots_may_group else _plain(column)
    if values is None:
        found = _typed_by_hand(column, unit, dots_may_group)
    else:
        found = _checked(values, unit, np.zeros(len(values), bool), np.zeros(len(values), bool))
    if unit != "s" and (grouped := _look_like_thousands(column, found.values)) is not None:
        return replace(found, values=np.where(grouped, np.nan, found.values), ambiguous=found.ambiguous | grouped)
    return found


def _look_like_thousands(column: pa.ChunkedArray, values: NDArray[np.float64]) -> Mask | None:
    """As "2.400" does beside 870: every dotted cell has three decimals, and the whole ones are far larger."""
    could_be_grouped = values * _WHOLE_OVER_DOTTED <= np.fmax.reduce(values, initial=0)
    if column.type != pa.string() or not could_be_grouped.any():
        return None
    dotted = cells.mask(pc.match_substring(column, ".")) & ~np.isnan(values)
    whole = ~dotted & ~np.isnan(values)
    if not (dotted.any() and whole.any()) or np.median(values[whole]) < _WHOLE_OVER_DOTTED * np.median(values[dotted]):
        return None
    three_decimals = pc.match_substring_regex(column.filter(dotted), r"^\s*[1-9]\d{0,2}\.\d{3}\s*(?:ms|[uµμ]s)?\s*$")
    return dotted if pc.all(three_decimals).as_py() else None


def _plain(column: pa.ChunkedArray) -> NDArray[np.float64] | None:
    if pa.types.is_boolean(column.type):
        return None
    if column.type != pa.float64() and not pa.types.is_integer(column.type) and not pa.types.is_nested(column.type):
        # By way of text, a float32 or a decimal keeps the digits that were written.
        column = column.cast(pa.string())
    with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return np.asarray(column.cast(pa.float64()).to_numpy())
    return None


def _checked(values: NDArray[np.float64], unit: str | None, invalid: Mask, ambiguous: Mask) -> Latencies:
    invalid = invalid | (values < 0) | np.isinf(values)
    return Latencies(np.where(invalid | (values == 0), np.nan, values), unit, invalid, ambiguous)


def _typed_by_hand(column: pa.ChunkedArray, unit: str | None, dots_may_group: bool) -> Latencies:
    codes, written = cells.distinct(column)
    written = pc.utf8_lower(written)
    missing = cells.mask(written.is_null()) | cells.is_one_of(written, NO_VALUE_WORDS)
    parts = pc.extract_regex(written, rf"^(?P<number>.*?\d\.?)[\s\x{{a0}}]*(?P<unit>{'|'.join(UNIT_WORDS)}|)$")
    digits = pc.replace_substring_regex(pc.struct_field(parts, "number"), r"[ '\x{a0}\x{202f}](\d{3})", r"\1")
    numbers, ambiguous = _with_decimal_points(digits, dots_may_group)
    own_unit = pc.index_in(pc.struct_field(parts, "unit"), pa.array(list(UNIT_WORDS)))
    has_unit = cells.mask(own_unit.is_valid())
    if unit is None and has_unit.any() and (has_unit | missing).all():
        unit = "ms"
    if unit is not None:
        # Shifting the exponent in the text converts the unit with no rounding.
        shifts = [_EXPONENTS[name] - _EXPONENTS[unit] for name in UNIT_WORDS.values()]
        suffixes = pa.array([f"e{shift}" if shift else "" for shift in shifts]).take(own_unit)
        numbers = pc.binary_join_element_wise(numbers, pc.fill_null(suffixes, ""), "")
    values = cells.floats(numbers)
    invalid = np.isnan(values) & ~missing & ~ambiguous
    return _checked(np.where(ambiguous, np.nan, values)[codes], unit, invalid[codes], ambiguous[codes])


def _with_decimal_points(numbers: pa.ChunkedArray, dots_may_group: bool) -> tuple[pa.ChunkedArray, Mask]:
    """The column as a whole shows what its commas and dots mean. "1,200" by itself does not."""

    def matching(pattern: str) -> Mask:
        return cells.mask(pc.match_substring_regex(numbers, pattern))

    unclear_comma, unclear_dot = (matching(_EITHER_WAY.format(separator=sign)) for sign in ",.")
    comma_groups = matching(_GROUPED.format(separator=",", decimal="."))
    dot_groups = matching(_GROUPED.format(separator=".", decimal=","))
    decimal_comma = ((matching(r"^\d*,\d+$") | dot_groups & ~unclear_dot) & ~unclear_comma).any()
    decimal_dot = ((matching(r"^\d*\.\d+$") | comma_groups & ~unclear_comma) & ~unclear_dot).any()
    ambiguous = np.zeros(len(numbers), bool)
    if decimal_comma == decimal_dot:
        ambiguous = unclear_comma | (unclear_dot & (dots_may_group or decimal_comma))
    grouped = dot_groups & (~unclear_dot | decimal_comma) | comma_groups & (~unclear_comma | decimal_dot)
    ungrouped = pc.if_else(dot_groups, pc.replace_substring(numbers, ".", ""), pc.replace_substring(numbers, ",", ""))
    return pc.replace_substring(pc.if_else(grouped, ungrouped, numbers), ",", "."), ambiguous
