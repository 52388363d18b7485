"""What a cell means: text, a flag, a label, a list, or the outcome of a policy's test."""

import ast
import json
import re
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from fractions import Fraction
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gate.column_spec import ColumnSpec, Operand
from gate.exact import number_text, parse_number
from gate.names import fold
from gate.readers.records import as_strings, cell_text

Flags = NDArray[np.int8]
Codes = NDArray[np.int32]
Mask = NDArray[np.bool_]

YES, NO, BLANK, UNKNOWN, INVALID = 1, 0, -1, -2, -3

_YES = ("true", "t", "yes", "y", "1", "1.0", "1.00", "1,0", "是", "wahr", "vrai", "verdadero", "ja", "oui", "✓", "✔")
_NO = ("false", "f", "no", "n", "0", "0.0", "0.00", "0,0", "否", "falsch", "faux", "falso", "nein", "non")
_PASS = ("pass", "passed", "ok", "correct", "success", "通过", "正确", "成功", "合格", "✅")
_FAIL = ("fail", "failed", "failure", "incorrect", "wrong", "不通过", "未通过", "错误", "失败", "不合格", "❌", "✗")
_EMPTY = ("null", "none", "nan", "n/a", "na", "<na>", "-", "–", "—")
_ERRORS = ("error", "errored", "skip", "skipped", "timeout", "unknown", "not_applicable", "(failed)", "跳过")
_FORMULA_ERRORS = (
    *("#n/a", "#value!", "#ref!", "#div/0!", "#name?", "#num!", "#null!", "#spill!", "#calc!", "#error!", "#data!"),
    *("#getting_data", "#blocked!", "#unknown!", "#field!", "#connect!", "#busy!", "#python!", "#nv", "#wert!"),
)
NO_VALUE_WORDS = (*_EMPTY, *_ERRORS, *_FORMULA_ERRORS)


def _vocabulary(yes: Iterable[str], no: Iterable[str], unknown: Iterable[str] = NO_VALUE_WORDS) -> dict[str, int]:
    return dict.fromkeys((*_YES, *yes), YES) | dict.fromkeys((*_NO, *no), NO) | dict.fromkeys(unknown, UNKNOWN)


# "pass" is no word for `leak`: it could mean a leak, or a leak check that found none.
_WORDS = {
    "ok": _vocabulary(_PASS, _FAIL),
    "leak": _vocabulary(("leak", "leaked", "泄露", "泄漏", "有"), ("no leak", "未泄露", "无泄露", "无")),
    "critical": _vocabulary(("critical", "x", "关键"), ("not critical", "non-critical", "非关键"), _EMPTY),
}
_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\"""")
_NUMPY_LIST = re.compile(rf"\[(?:(?:{_QUOTED.pattern})\s*)++\]")
_DECIMAL = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"


def text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Trimmed text, null where blank."""
    trimmed = pc.utf8_trim(as_strings(column), " \t\r\n\u00a0\u3000\u200b\ufeff")
    blank = pc.equal(pc.binary_length(trimmed), 0)
    return pc.if_else(blank, None, trimmed) if pc.any(blank).as_py() else trimmed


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
    values = pc.if_else(_is_formula_error(values), None, values)
    if len(values) - values.null_count > most:
        raise OverflowError(f"more than {most} labels")
    spellings, uses = values.to_pylist(), np.bincount(codes, minlength=len(values)).tolist()
    chosen: dict[str, str] = {}
    for _, spelling in sorted((-used, name) for used, name in zip(uses, spellings, strict=True) if name):
        chosen.setdefault(fold(spelling), spelling)
    position = {key: index for index, key in enumerate(sorted(chosen))}
    recode = np.array([position[fold(name)] if name else -1 for name in spellings], np.int32)
    return recode[codes], [chosen[key] for key in position]


def flags(column: pa.ChunkedArray, field: str, spec: ColumnSpec) -> Flags:
    codes, values = distinct(column)
    meanings = _tested(values, spec) if spec.test else _looked_up(values, _WORDS[field])
    meanings[mask(values.is_null())] = BLANK
    if field == "critical":
        # Any other gap in this column reads as not critical.
        meanings[_is_formula_error(values)] = INVALID
    return meanings[codes]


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
    parsers: tuple[Callable[[str], object], ...] = (json.loads, ast.literal_eval)
    for parse in parsers:
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            items = parse(cell)
            return items if isinstance(items, list) else None
    return None


def _is_formula_error(values: pa.ChunkedArray) -> Mask:
    return mask(pc.is_in(pc.utf8_lower(values), pa.array(_FORMULA_ERRORS)))


def _looked_up(values: pa.ChunkedArray, words: dict[str, int]) -> Flags:
    found = pc.index_in(pc.utf8_lower(values), pa.array(list(words)))
    meanings = np.array([*words.values(), INVALID], np.int8)
    return np.asarray(meanings[pc.fill_null(found, len(words)).to_numpy()])


def _tested(values: pa.ChunkedArray, spec: ColumnSpec) -> Flags:
    """A cell that holds no value is unknown under any test, unless the test names that very word."""
    no_value = mask(pc.is_in(pc.utf8_lower(values), pa.array(NO_VALUE_WORDS)))
    first = spec.operands[0]
    if spec.test in ("at_least", "at_most"):
        assert isinstance(first, Fraction)
        return np.where(no_value, UNKNOWN, _within(values, first, spec.test == "at_least")).astype(np.int8)
    if spec.test == "equals" and isinstance(first, bool):
        found = _looked_up(values, _WORDS["ok"])
        return np.where(found >= 0, found == first, found).astype(np.int8)
    test = _contains if spec.test == "contains" else _equals
    hit = np.array([any(test(cell or "", wanted) for wanted in spec.operands) for cell in values.to_pylist()], bool)
    return np.where(no_value & ~hit, UNKNOWN, hit).astype(np.int8)


def _within(values: pa.ChunkedArray, bound: Fraction, at_least: bool) -> Flags:
    # "1,200" stays unread, since its comma may separate thousands.
    scores = floats(pc.replace_substring_regex(values, r"^(0|\d+),(\d{1,2}|\d{4,})$|^(0),(\d{3})$", r"\1\3.\2\4"))
    nearest = float(bound)
    # Floats order as their decimals do; only a score that rounds to the bound's own float needs a closer look.
    on_bound = Fraction(repr(nearest)) >= bound if at_least else Fraction(repr(nearest)) <= bound
    inside = np.where(scores == nearest, on_bound, scores > nearest if at_least else scores < nearest)
    return np.where(np.isfinite(scores), inside, INVALID).astype(np.int8)


def _equals(cell: str, wanted: Operand) -> bool:
    """Yes and no match in any spelling: `equals = 0` must not miss a check that is stored as false."""
    spelled = fold(_operand_text(wanted))
    if (meaning := _WORDS["ok"].get(spelled, UNKNOWN)) >= 0 and _WORDS["ok"].get(cell.lower()) == meaning:
        return True
    if isinstance(wanted, Fraction):
        with suppress(ValueError):
            return parse_number(cell) == wanted
    return fold(cell) == spelled


def _operand_text(operand: Operand) -> str:
    return number_text(operand) if isinstance(operand, Fraction) else str(operand)


def _contains(cell: str, wanted: Operand) -> bool:
    """In a list, a whole item: the tag "non-critical" does not contain "critical"."""
    items = as_list(cell)
    if items is not None:
        return any(_equals(cell_text(item) or "", wanted) for item in items)
    return fold(_operand_text(wanted)) in fold(cell)
