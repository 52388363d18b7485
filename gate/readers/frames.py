"""pandas DataFrames."""

from typing import TYPE_CHECKING

import pyarrow as pa

from gate.readers.records import table_of, with_plain_types
from gate.readers.table import Table, check_size, flatten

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
        if series.dtype == object:
            values = series.where(series.notna(), None).tolist()
            part = table_of([{str(name): value.tolist() if hasattr(value, "tolist") else value} for value in values])
        else:
            part = with_plain_types(flatten(pa.table({str(name): pa.array(series)})))
        names += part.column_names
        columns += part.columns
    return Table(pa.table(columns, names=names), "DataFrame")
