"""pandas DataFrames."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from gate.readers.inner import with_inner_tables
from gate.readers.records import as_json, table_of, with_plain_types
from gate.readers.table import Table, check_size, file_of, flatten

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
    return file_of(with_inner_tables(Table(pa.table(columns, names=names), "DataFrame")))


def _column(name: str, series: "pd.Series[Any]") -> pa.Table:
    if series.dtype != object:
        with suppress(pa.ArrowException, TypeError, UnicodeError):
            return with_plain_types(flatten(pa.table({name: pa.array(series)})))
    values = series.astype(object).where(series.notna(), None).tolist()
    return table_of([{name: as_json(value)} for value in values])
