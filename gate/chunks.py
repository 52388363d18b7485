"""Picking rows from a chunked column."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

_FEW = 2_000


def take(column: pa.ChunkedArray, rows: NDArray[np.int64]) -> pa.ChunkedArray:
    """Arrow's own `take` first copies all the chunks into one, which for a few long answers is most of the work."""
    if len(rows) > _FEW or not len(rows):
        return column.take(rows)
    return pa.chunked_array([chunk for row in rows.tolist() for chunk in column.slice(row, 1).chunks], column.type)
