"""Reading one entry of a policy's [columns]. Each ValueError continues the field's name."""

from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction

from gate.base.column_spec import BLANK_CELL, TESTS, ColumnSpec, Operand, in_order
from gate.base.measures import MS_EXPONENTS
from gate.base.names import FLAG_FIELDS, UNIT_WORDS
from gate.rules import settings

SCORE_TESTS = (*TESTS, "otherwise")
_KEYS = {"ok": TESTS, "critical": TESTS, "leak": SCORE_TESTS, "score": SCORE_TESTS, "latency": ("unit",)}
_SIDES = ("baseline", "candidate")


def read_columns(field: str, value: object) -> tuple[ColumnSpec, ...]:
    items = value if isinstance(value, list) and value and field in FLAG_FIELDS else [value]
    return in_order(_column(field, item) for item in items)


def read_score_column(entry: Mapping[str, object]) -> ColumnSpec:
    """From the keys of its table that say where it is read."""
    return _column("score", entry)


def _column(field: str, value: object) -> ColumnSpec:
    if field == "id" and isinstance(value, Mapping) and value.get("row_number") is True and len(value) == 1:
        return ColumnSpec(None)
    is_only_names = not isinstance(value, Mapping) or value.keys() <= set(_SIDES)
    entry = dict(value) if isinstance(value, Mapping) and not is_only_names else {"column": value}
    column, allowed = entry.pop("column", None), _KEYS.get(field, ())
    for key in entry:
        if key in _SIDES:
            raise ValueError(f'has {key}, which goes inside column = {{ baseline = "...", candidate = "..." }}')
        if key not in allowed:
            raise ValueError(f"has {key}, which it does not take{settings.nearest(key, ('column', *allowed))}")
    in_baseline, in_candidate = _names(column)
    tests = [key for key in entry if key in TESTS]
    if len(tests) > 1:
        raise ValueError(f"takes only one of {', '.join(tests)}")
    if "otherwise" in entry and tests not in (["equals"], ["one_of"]):
        raise ValueError("has otherwise, which goes with equals or one_of")
    found = {}
    for key, operand in entry.items():
        try:
            found[key] = read_operands(key, operand, may_be_blank=field == "score" and key != "contains")
        except ValueError as error:
            raise ValueError(f"has {key}, which {error}") from None
    return ColumnSpec(
        in_candidate,
        test=tests[0] if tests else None,
        operands=found[tests[0]] if tests else (),
        unit=str(found["unit"][0]) if "unit" in found else None,
        otherwise=found.get("otherwise", ()),
        baseline_column=None if in_baseline == in_candidate else in_baseline,
    )


def _names(column: object) -> list[str]:
    """The baseline's and the candidate's."""
    if isinstance(column, Mapping) and column and column.keys() != set(_SIDES):
        raise ValueError('must name a column for each side, as in { baseline = "Old score", candidate = "New score" }')
    found = [column.get(side) if isinstance(column, Mapping) else column for side in _SIDES]
    if not all(isinstance(name, str) and name.strip() for name in found):
        raise ValueError("must name a column")
    return [settings.settled(str(name)) for name in found]


def read_operands(key: str, value: object, *, may_be_blank: bool = False) -> tuple[Operand, ...]:
    items = value if key in ("one_of", "otherwise") else [value]
    if not isinstance(items, list) or not items:
        raise ValueError("must be a list of one or more values")
    items = [settings.settled(item) if isinstance(item, str) else item for item in items]
    if key == "unit":
        return (settings.one_of(*MS_EXPONENTS)(UNIT_WORDS.get(str(value).lower())),)
    if key in ("at_least", "at_most"):
        return (settings.number(value),)
    given = [item for item in items if not (may_be_blank and item == BLANK_CELL)]
    if not all(
        isinstance(item, int | float | Decimal | Fraction) or (isinstance(item, str) and item.strip()) for item in given
    ):
        raise ValueError("must be text, a number, true or false")
    return tuple(sorted((item if isinstance(item, bool | str) else settings.number(item) for item in items), key=str))
