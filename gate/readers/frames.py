"""pandas DataFrames."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from gate.limits import MAX_NESTING
from gate.readers.records import table_of, with_plain_types
from gate.readers.table import Table, check_size, flatten, too_deep

if TYPE_CHECKING:
    import pandas as pd


def read_frame(frame: "pd.DataFrame") -> Table:
    # A named index is a column that was set aside; an unnamed one is a position, and no identity.
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    if named:
        frame = frame.reset_index(named)
    check_size(*frame.shape)
    names, columns = [], []
    for name, series in frame.items():
        part = _column(str(name), series)
        names += part.column_names
        columns += part.columns
    return Table(pa.table(columns, names=names), "DataFrame")


def _column(name: str, series: "pd.Series[Any]") -> pa.Table:
    if series.dtype != object:
        with suppress(pa.ArrowException, TypeError, UnicodeError):
            return with_plain_types(flatten(pa.table({name: pa.array(series)})))
    values = series.astype(object).where(series.notna(), None).tolist()
    return table_of([{name: _as_json(value)} for value in values])


def _as_json(value: Any, depth: int = 0) -> Any:
    """A cell may hold any object, and the readers expect what JSON can."""
    if depth > MAX_NESTING:
        raise too_deep()
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, dict):
        return {_as_json(str(key)): _as_json(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple | set):
        return [_as_json(item, depth + 1) for item in value]
    return value if value is None or isinstance(value, int | float) else str(value).encode(errors="replace").decode()
