"""Latencies as people and programs write them."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gate.base.cell_words import NO_VALUE_WORDS
from gate.base.measures import MS_EXPONENTS
from gate.base.names import UNIT_WORDS
from gate.runs import cells
from gate.runs.cells import Mask
from gate.runs.numbers import look_like_thousands, plain_floats, with_decimal_points, without_spaces

_SECONDS = r"(?P<seconds>\d{1,5})(?P<fraction>[.,]\d+|)"
_CLOCK_TIMES = (
    rf"^(?:(?P<days>\d{{1,3}}) days?,? )?(?P<hours>\d{{1,2}}):(?P<minutes>\d\d):{_SECONDS}$",
    # Without decimals, "1:30" could as well be hours and minutes.
    r"^(?P<minutes>\d{1,2}):(?P<seconds>\d\d)(?P<fraction>[.,]\d+)$",
    rf"^p(?:(?P<days>\d{{1,3}})d)?t(?:(?P<hours>\d{{1,2}})h)?(?:(?P<minutes>\d{{1,2}})m)?{_SECONDS}s$",
)
_SECONDS_IN = {"days": 86_400, "hours": 3_600, "minutes": 60, "seconds": 1}


@dataclass(frozen=True, eq=False)
class Latencies:
    values: NDArray[np.float64]
    """As written, in `unit`; NaN where there is no measurement."""
    unit: str | None
    invalid: Mask
    ambiguous: Mask
    mixes_units: bool = False
    """Some cells give a unit, and nothing gives that of the others."""


def read_latencies(column: pa.ChunkedArray, unit: str | None, comma_locale: bool) -> Latencies:
    # A thousand seconds is no plausible reading of "1.200".
    dots_may_group = comma_locale and column.type == pa.string() and unit != "s"
    values = None if dots_may_group else plain_floats(column)
    if values is None:
        found = _typed_by_hand(column, unit, dots_may_group)
    else:
        found = _checked(values, unit, np.zeros(len(values), bool), np.zeros(len(values), bool))
    if unit != "s" and (grouped := look_like_thousands(column, found.values)) is not None:
        return replace(found, values=np.where(grouped, np.nan, found.values), ambiguous=found.ambiguous | grouped)
    return found


def _checked(values: NDArray[np.float64], unit: str | None, invalid: Mask, ambiguous: Mask) -> Latencies:
    invalid = invalid | (values < 0) | np.isinf(values)
    return Latencies(np.where(invalid | (values == 0), np.nan, values), unit, invalid, ambiguous)


def _clock_times_in_seconds(written: pa.ChunkedArray) -> pa.ChunkedArray:
    """Durations as Excel, Python and ISO 8601 write them: "0:01:02.5" and "PT1M2.5S" become "62.5 s"."""
    for pattern in _CLOCK_TIMES if pc.any(pc.match_substring_regex(written, ":|^p")).as_py() else ():
        parts = pc.extract_regex(written, pattern)
        whole = sum(
            np.nan_to_num(cells.floats(pc.struct_field(parts, name))) * seconds
            for name, seconds in _SECONDS_IN.items()
            if name in parts.type.names
        )
        fraction = pc.replace_substring(pc.struct_field(parts, "fraction"), ",", ".")
        digits = pa.chunked_array([pa.array(whole).cast(pa.int64()).cast(pa.string())])
        written = pc.coalesce(pc.binary_join_element_wise(digits, fraction, " s", ""), written)
    return written


def _typed_by_hand(column: pa.ChunkedArray, unit: str | None, dots_may_group: bool) -> Latencies:
    codes, written = cells.distinct(column)
    written = _clock_times_in_seconds(pc.utf8_lower(pc.utf8_normalize(written, "NFKC")))
    missing = cells.mask(written.is_null()) | cells.is_one_of(written, NO_VALUE_WORDS)
    parts = pc.extract_regex(written, rf"^(?P<number>.*?\d\.?)[\s\x{{a0}}]*(?P<unit>{'|'.join(UNIT_WORDS)}|)$")
    digits = without_spaces(pc.struct_field(parts, "number"))
    numbers, ambiguous = with_decimal_points(digits, dots_may_group)
    own_unit = pc.index_in(pc.struct_field(parts, "unit"), pa.array(list(UNIT_WORDS)))
    has_unit = cells.mask(own_unit.is_valid())
    if unit is None and has_unit.any() and (has_unit | missing).all():
        unit = "ms"
    if unit is not None:
        # Shifting the exponent in the text converts the unit with no rounding.
        shifts = [MS_EXPONENTS[name] - MS_EXPONENTS[unit] for name in UNIT_WORDS.values()]
        suffixes = pa.array([f"e{shift}" if shift else "" for shift in shifts]).take(own_unit)
        numbers = pc.binary_join_element_wise(numbers, pc.fill_null(suffixes, ""), "")
    values = cells.floats(numbers)
    invalid = np.isnan(values) & ~missing & ~ambiguous
    found = _checked(np.where(ambiguous, np.nan, values)[codes], unit, invalid[codes], ambiguous[codes])
    return replace(found, mixes_units=unit is None and bool(has_unit.any()))
