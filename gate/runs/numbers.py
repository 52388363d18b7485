"""Numbers as people and programs write them."""

from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gate.base.cell_words import FAIL_WORDS, NO_WORDS, PASS_WORDS, YES_WORDS
from gate.base.limits import MAX_SCORE
from gate.runs import cells
from gate.runs.cells import Mask

_WHOLE_OVER_DOTTED = 50


def read_scores(column: pa.ChunkedArray, comma_locale: bool) -> NDArray[np.float64]:
    """Yes is 1 and no is 0. A blank, a word or a number that could be read in two ways is NaN."""
    numbers, ambiguous = _scores(column, comma_locale)
    return np.where((np.abs(numbers) < MAX_SCORE) & ~ambiguous, numbers, np.nan)


def ambiguous_scores(column: pa.ChunkedArray, comma_locale: bool) -> Mask:
    """Those whose comma or dot could mark either thousands or decimals."""
    return _scores(column, comma_locale)[1]


def _scores(column: pa.ChunkedArray, comma_locale: bool) -> tuple[NDArray[np.float64], Mask]:
    dots_may_group = comma_locale and column.type == pa.string()
    numbers, ambiguous = None if dots_may_group else plain_floats(column), np.zeros(len(column), bool)
    if numbers is None:
        codes, written = cells.distinct(column)
        written = pc.replace_substring_regex(written, cells.GRADE_AND_WORD, r"\1")
        parts = pc.extract_regex(
            without_spaces(pc.replace_substring(pc.utf8_normalize(written, "NFKC"), "\N{MINUS SIGN}", "-")),
            r"^(?P<sign>[-+]?)[$€£¥]?\s*(?P<digits>[\d.,]+(?:[eE][-+]?\d+)?)\s*(?P<unit>[%$€£¥]?)$",
        )
        digits, either_way = with_decimal_points(pc.struct_field(parts, "digits"), dots_may_group)
        # A spreadsheet writes 0.85 as 85%.
        hundredths = pc.if_else(pc.equal(pc.struct_field(parts, "unit"), "%"), "e-2", "")
        found = cells.floats(pc.binary_join_element_wise(pc.struct_field(parts, "sign"), digits, hundredths, ""))
        # As a share, so that 6/10 never beats 5/5.
        part, whole = (cells.floats(own) for own in pc.extract_regex(written, cells.OUT_OF).flatten())
        found = np.where(np.isnan(whole), found, part / whole)
        found[cells.is_one_of(written, (*YES_WORDS, *PASS_WORDS))] = 1
        found[cells.is_one_of(written, (*NO_WORDS, *FAIL_WORDS))] = 0
        numbers, ambiguous = found[codes], either_way[codes]
    grouped = look_like_thousands(column, numbers)
    return numbers, ambiguous if grouped is None else ambiguous | grouped


def without_spaces(numbers: pa.ChunkedArray) -> pa.ChunkedArray:
    """Those between thousands, as in 1 200 and 1'200."""
    return pc.replace_substring_regex(numbers, r"[ '](\d{3})", r"\1")


def look_like_thousands(column: pa.ChunkedArray, values: NDArray[np.float64]) -> Mask | None:
    """As "2.400" does beside 870: every dotted cell has three decimals, and the whole ones are far larger."""
    could_be_grouped = (values >= 1) & (values <= np.fmax.reduce(values, initial=0) / _WHOLE_OVER_DOTTED)
    if column.type != pa.string() or not could_be_grouped.any():
        return None
    dotted = cells.mask(pc.match_substring(column, ".")) & ~np.isnan(values)
    whole = ~dotted & ~np.isnan(values)
    if not (dotted.any() and whole.any()) or np.median(values[whole]) < _WHOLE_OVER_DOTTED * np.median(values[dotted]):
        return None
    three_decimals = pc.match_substring_regex(column.filter(dotted), r"^\s*[1-9]\d{0,2}\.\d{3}\s*(?:ms|[uµμ]s)?\s*$")
    return dotted if pc.all(three_decimals).as_py() else None


def meets(numbers: NDArray[np.float64], bound: Fraction, *, at_least: bool) -> Mask:
    """Floats order as their decimals do; only one that rounds to the bound's own float needs a closer look."""
    nearest = float(bound)
    on_bound = Fraction(repr(nearest)) >= bound if at_least else Fraction(repr(nearest)) <= bound
    return np.where(numbers == nearest, on_bound, numbers > nearest if at_least else numbers < nearest)


def plain_floats(column: pa.ChunkedArray) -> NDArray[np.float64] | None:
    """None unless every cell is a number as programs write it."""
    if pa.types.is_boolean(column.type):
        return None
    if column.type != pa.float64() and not pa.types.is_integer(column.type) and not pa.types.is_nested(column.type):
        # By way of text, a float32 or a decimal keeps the digits that were written.
        column = column.cast(pa.string())
    with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return np.asarray(column.cast(pa.float64()).to_numpy())
    return None


def with_decimal_points(numbers: pa.ChunkedArray, dots_may_group: bool) -> tuple[pa.ChunkedArray, Mask]:
    """The column as a whole shows what its commas and dots mean. "1,200" by itself does not."""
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


@dataclass(frozen=True, eq=False)
class _Sign:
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
