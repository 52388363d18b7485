"""Facts about a whole run, from beside its rows or from columns that hold one value."""

from collections.abc import Container, Mapping

import pyarrow as pa

from gate.base import names
from gate.base.display import BLANK_NAME
from gate.readers.table import Table
from gate.readers.tools.facts import without_locations
from gate.runs import cells

Facts = Mapping[str, tuple[str, ...]]
"""Each fact with the first few values that it takes in the run."""


def read_facts(table: Table, used: Container[str]) -> Facts:
    facts: dict[str, tuple[str, ...]] = {names.fact_name(name) or name: (value,) for name, value in table.facts.items()}
    for own, column in zip(table.data.column_names, table.data.columns, strict=True):
        name = names.fact_name(own)
        if name is None or (own in used and not is_frozen(name)):
            continue
        values = tuple(map(without_locations, _values(column))) if table.fields else _values(column)
        # Any other column that varies by row, such as a rendered prompt, is no fact about the run.
        if values != (BLANK_NAME,) and (is_frozen(name) or len(values) == 1):
            facts[name] = tuple(dict.fromkeys((*facts.get(name, ()), *values)))
    return dict(sorted(facts.items()))


def is_frozen(name: str) -> bool:
    return names.frozen_condition(name) is not None


def _values(column: pa.ChunkedArray) -> tuple[str, ...]:
    values = cells.distinct(column)[1].unique()[:3].to_pylist()
    return tuple(sorted(value or BLANK_NAME for value in values))
