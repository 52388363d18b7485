"""Picking rows from long columns."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

_FEW = 2_000


def take(column: pa.ChunkedArray, rows: NDArray[np.int64]) -> pa.ChunkedArray:
    """Arrow's own `take` first copies all the chunks into one, which for a few long answers is most of the work."""
    if len(rows) > _FEW or not len(rows):
        return column.take(rows)
    ends = np.cumsum([len(chunk) for chunk in column.chunks])
    owners = np.searchsorted(ends, rows, side="right")
    stretches = np.split(np.arange(len(rows)), np.flatnonzero(np.diff(owners)) + 1)
    chunks = [(column.chunk(owners[own[0]]), rows[own] - ends[owners[own[0]]]) for own in stretches]
    return pa.chunked_array([chunk.take(from_end + len(chunk)) for chunk, from_end in chunks], column.type)


def rows_by_code(codes: NDArray[Any], count: int) -> list[NDArray[np.intp]]:
    """For each code below `count`, the rows that have it."""
    # NumPy sorts 16-bit keys by radix, in linear time.
    order = np.argsort(codes.astype(np.min_scalar_type(count)), kind="stable")
    return np.split(order, np.cumsum(np.bincount(codes, minlength=count))[:-1])
