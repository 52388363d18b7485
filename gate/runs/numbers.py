"""Scores and latencies, as people and programs write them. A number that could be read in two ways is never guessed."""

from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gate.base.cell_words import FAIL_WORDS, NO_VALUE_WORDS, NO_WORDS, PASS_WORDS, YES_WORDS
from gate.base.limits import MAX_SCORE
from gate.base.measures import MS_EXPONENTS
from gate.base.names import UNIT_WORDS
from gate.runs import cells
from gate.runs.cells import Mask

_WHOLE_OVER_DOTTED = 50
"""How many times larger a column's whole numbers must be than its dotted ones for the dots to be in doubt."""
_SECONDS = r"(?P<seconds>\d{1,5})(?P<fraction>[.,]\d+|)"
_CLOCK_TIMES = (
    rf"^(?:(?P<days>\d{{1,3}}) days?,? )?(?P<hours>\d{{1,2}}):(?P<minutes>\d\d):{_SECONDS}$",
    # Without decimals, "1:30" could as well be hours and minutes.
    r"^(?P<minutes>\d{1,2}):(?P<seconds>\d\d)(?P<fraction>[.,]\d+)$",
    rf"^p(?:(?P<days>\d{{1,3}})d)?t(?:(?P<hours>\d{{1,2}})h)?(?:(?P<minutes>\d{{1,2}})m)?{_SECONDS}s$",
)
_SECONDS_IN = {"days": 86_400, "hours": 3_600, "minutes": 60, "seconds": 1}


# Scores


def read_scores(column: pa.ChunkedArray, comma_locale: bool) -> NDArray[np.float64]:
    """Yes is 1 and no is 0. A blank, a word or a number that could be read in two ways is NaN."""
    numbers, ambiguous = _scores(column, comma_locale)
    return np.where((np.abs(numbers) < MAX_SCORE) & ~ambiguous, numbers, np.nan)


def ambiguous_scores(column: pa.ChunkedArray, comma_locale: bool) -> Mask:
    """Those whose comma or dot could mark either thousands or decimals."""
    return _scores(column, comma_locale)[1]


def meets(numbers: NDArray[np.float64], bound: Fraction, *, at_least: bool) -> Mask:
    """Floats order as their decimals do; only one that rounds to the same float as the bound needs a closer look."""
    nearest = float(bound)
    on_bound = Fraction(repr(nearest)) >= bound if at_least else Fraction(repr(nearest)) <= bound
    return np.where(numbers == nearest, on_bound, numbers > nearest if at_least else numbers < nearest)


def _scores(column: pa.ChunkedArray, comma_locale: bool) -> tuple[NDArray[np.float64], Mask]:
    dots_may_group = comma_locale and column.type == pa.string()
    numbers, ambiguous = None if dots_may_group else _plain_floats(column), np.zeros(len(column), bool)
    if numbers is None:
        numbers, ambiguous = _typed_scores(column, dots_may_group)
    return numbers, ambiguous | _look_like_thousands(column, numbers)


def _typed_scores(column: pa.ChunkedArray, dots_may_group: bool) -> tuple[NDArray[np.float64], Mask]:
    """As people write them: "85%", "$0.02", "4 - good", "6/10" and "pass"."""
    codes, written = cells.distinct(column)
    written = pc.replace_substring_regex(written, cells.GRADE_AND_WORD, r"\1")
    parts = pc.extract_regex(
        _without_spaces(pc.replace_substring(pc.utf8_normalize(written, "NFKC"), "\N{MINUS SIGN}", "-")),
        r"^(?P<sign>[-+]?)[$€£¥]?\s*(?P<digits>[\d.,]+(?:[eE][-+]?\d+)?)\s*(?P<unit>[%$€£¥]?)$",
    )
    digits, ambiguous = _with_decimal_points(pc.struct_field(parts, "digits"), dots_may_group)
    # A spreadsheet writes 0.85 as 85%.
    hundredths = pc.if_else(pc.equal(pc.struct_field(parts, "unit"), "%"), "e-2", "")
    scores = cells.floats(pc.binary_join_element_wise(pc.struct_field(parts, "sign"), digits, hundredths, ""))
    # As a share, so that 6/10 never beats 5/5.
    part, whole = map(cells.floats, pc.extract_regex(written, cells.OUT_OF).flatten())
    scores = np.where(np.isnan(whole), scores, part / whole)
    scores[cells.is_one_of(written, (*YES_WORDS, *PASS_WORDS))] = 1
    scores[cells.is_one_of(written, (*NO_WORDS, *FAIL_WORDS))] = 0
    return scores[codes], ambiguous[codes]


# Latencies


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
    # In seconds, "1.200" never means 1200: no answer takes that long.
    may_be_thousands = unit != "s"
    dots_may_group = may_be_thousands and comma_locale and column.type == pa.string()
    values = None if dots_may_group else _plain_floats(column)
    if values is None:
        latencies = _typed_latencies(column, unit, dots_may_group)
    else:
        latencies = _checked(values, unit, np.zeros(len(values), bool), np.zeros(len(values), bool))
    if may_be_thousands and (grouped := _look_like_thousands(column, latencies.values)).any():
        values = np.where(grouped, np.nan, latencies.values)
        return replace(latencies, values=values, ambiguous=latencies.ambiguous | grouped)
    return latencies


def _checked(values: NDArray[np.float64], unit: str | None, invalid: Mask, ambiguous: Mask) -> Latencies:
    invalid = invalid | (values < 0) | np.isinf(values)
    return Latencies(np.where(invalid | (values == 0), np.nan, values), unit, invalid, ambiguous)


def _clock_times_in_seconds(written: pa.ChunkedArray) -> pa.ChunkedArray:
    """Durations as Excel, Python and ISO 8601 write them: "0:01:02.5" and "PT1M2.5S" become "62.5 s"."""
    # Most columns have none, and this saves them a sixth of a check.
    if not pc.any(pc.match_substring_regex(written, ":|^p")).as_py():
        return written
    for pattern in _CLOCK_TIMES:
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


def _typed_latencies(column: pa.ChunkedArray, unit: str | None, dots_may_group: bool) -> Latencies:
    """As people write them: "1,2 s", "850ms" and "0:01:02"."""
    codes, written = cells.distinct(column)
    written = _clock_times_in_seconds(pc.utf8_lower(pc.utf8_normalize(written, "NFKC")))
    missing = cells.mask(written.is_null()) | cells.is_one_of(written, NO_VALUE_WORDS)
    parts = pc.extract_regex(written, rf"^(?P<number>.*?\d\.?)[\s\x{{a0}}]*(?P<unit>{'|'.join(UNIT_WORDS)}|)$")
    digits = _without_spaces(pc.struct_field(parts, "number"))
    numbers, ambiguous = _with_decimal_points(digits, dots_may_group)
    cell_unit = pc.index_in(pc.struct_field(parts, "unit"), pa.array(list(UNIT_WORDS)))
    has_unit = cells.mask(cell_unit.is_valid())
    if unit is None and has_unit.any() and (has_unit | missing).all():
        unit = "ms"
    if unit is not None:
        # Shifting the exponent in the text converts the unit with no rounding.
        shifts = [MS_EXPONENTS[name] - MS_EXPONENTS[unit] for name in UNIT_WORDS.values()]
        suffixes = pa.array([f"e{shift}" if shift else "" for shift in shifts]).take(cell_unit)
        numbers = pc.binary_join_element_wise(numbers, pc.fill_null(suffixes, ""), "")
    values = cells.floats(numbers)
    invalid = np.isnan(values) & ~missing & ~ambiguous
    latencies = _checked(np.where(ambiguous, np.nan, values)[codes], unit, invalid[codes], ambiguous[codes])
    return replace(latencies, mixes_units=unit is None and bool(has_unit.any()))


# What scores and latencies share: commas, dots and spaces


def _without_spaces(numbers: pa.ChunkedArray) -> pa.ChunkedArray:
    """Without those between thousands, as in 1 200 and 1'200."""
    return pc.replace_substring_regex(numbers, r"[ '](\d{3})", r"\1")


def _look_like_thousands(column: pa.ChunkedArray, values: NDArray[np.float64]) -> Mask:
    """As "2.400" does beside 870: every dotted cell has three decimals, and the whole ones are far larger."""
    none = np.zeros(len(values), bool)
    could_be_grouped = (values >= 1) & (values <= np.fmax.reduce(values, initial=0) / _WHOLE_OVER_DOTTED)
    if column.type != pa.string() or not could_be_grouped.any():
        return none
    dotted = cells.mask(pc.match_substring(column, ".")) & ~np.isnan(values)
    whole = ~dotted & ~np.isnan(values)
    if not (dotted.any() and whole.any()) or np.median(values[whole]) < _WHOLE_OVER_DOTTED * np.median(values[dotted]):
        return none
    three_decimals = pc.match_substring_regex(column.filter(dotted), r"^\s*[1-9]\d{0,2}\.\d{3}\s*(?:ms|[uµμ]s)?\s*$")
    return dotted if pc.all(three_decimals).as_py() else none


def _plain_floats(column: pa.ChunkedArray) -> NDArray[np.float64] | None:
    """None unless every cell is a number as programs write it. Trying this first halves a check of five scores."""
    if pa.types.is_boolean(column.type):
        return None
    if column.type != pa.float64() and not pa.types.is_integer(column.type) and not pa.types.is_nested(column.type):
        # By way of text, a float32 or a decimal keeps the digits that were written.
        column = column.cast(pa.string())
    with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return np.asarray(column.cast(pa.float64()).to_numpy())
    return None


def _with_decimal_points(numbers: pa.ChunkedArray, dots_may_group: bool) -> tuple[pa.ChunkedArray, Mask]:
    """The numbers in plain form, and those that could be read in two ways.

    "1,200" by itself could be either. Beside "0,5" it is 1.2, and beside "0.5" it is 1200.
    """
    comma, dot = _sign(numbers, ",", other="."), _sign(numbers, ".", other=",")
    has_decimal_commas = bool(comma.surely_decimal.any() or dot.surely_groups.any())
    has_decimal_dots = bool(dot.surely_decimal.any() or comma.surely_groups.any())
    ambiguous = np.zeros(len(numbers), bool)
    if has_decimal_commas == has_decimal_dots:
        dots_are_in_doubt = dots_may_group or has_decimal_commas
        ambiguous = comma.either_way | dot.either_way if dots_are_in_doubt else comma.either_way
    dots_group = dot.may_group if has_decimal_commas else dot.surely_groups
    commas_group = comma.may_group if has_decimal_dots else comma.surely_groups
    numbers = pc.if_else(dots_group, pc.replace_substring(numbers, ".", ""), numbers)
    numbers = pc.if_else(commas_group, pc.replace_substring(numbers, ",", ""), numbers)
    return pc.replace_substring(numbers, ",", "."), ambiguous


class _Sign(NamedTuple):
    """For each number, what a comma, or a dot, can mean in it."""

    may_group: Mask
    may_be_decimal: Mask

    @property
    def either_way(self) -> Mask:
        return self.may_group & self.may_be_decimal

    @property
    def surely_groups(self) -> Mask:
        return self.may_group & ~self.may_be_decimal

    @property
    def surely_decimal(self) -> Mask:
        return self.may_be_decimal & ~self.may_group


def _sign(numbers: pa.ChunkedArray, sign: str, other: str) -> _Sign:
    grouping = rf"^[1-9]\d{{0,2}}(?:\{sign}\d{{3}})+(?:\{other}\d+)?$"
    return _Sign(
        may_group=cells.mask(pc.match_substring_regex(numbers, grouping)),
        may_be_decimal=cells.mask(pc.match_substring_regex(numbers, rf"^\d*\{sign}\d+$")),
    )
