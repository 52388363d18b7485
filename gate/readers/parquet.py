"""Parquet."""

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from gate.base.limits import MAX_NESTING
from gate.base.problems import UnreadableError
from gate.readers.records import with_plain_types
from gate.readers.table import Table, check_size, check_unpacked, damaged, flatten, too_deep

_WIDEST_NUMBER_BYTES = 8


def read_parquet(data: bytes) -> Table:
    try:
        metadata = pq.read_metadata(pa.BufferReader(data))
        _check_declared_size(metadata)
        # Text is read as dictionaries, since one long value repeated on every row is tiny on disk.
        file = pq.ParquetFile(
            pa.BufferReader(data), read_dictionary=range(metadata.num_columns), page_checksum_verification=True
        )
        parts, size = [], 0
        for group in range(metadata.num_row_groups):
            parts.append(file.read_row_group(group))
            parts[-1].validate(full=True)
            size += sum(_unpacked_bytes(chunk) for column in parts[-1].columns for chunk in column.chunks)
            check_unpacked(size)
        table = pa.concat_tables(parts) if parts else file.schema_arrow.empty_table()
        if len(table) != metadata.num_rows:
            raise damaged("Parquet file")
        return Table(with_plain_types(flatten(table)), "Parquet")
    except UnreadableError:
        raise
    except (pa.ArrowException, OSError, ValueError):
        raise damaged("Parquet file") from None


def _check_declared_size(metadata: pq.FileMetaData) -> None:
    """From the row groups alone: asked about a damaged column chunk, pyarrow aborts the process."""
    groups = [metadata.row_group(group) for group in range(metadata.num_row_groups)]
    columns = [metadata.schema.column(position) for position in range(metadata.num_columns)]
    rows = max(metadata.num_rows, sum(group.num_rows for group in groups))
    check_size(rows, len(columns))
    if any(column.path.count(".") >= MAX_NESTING for column in columns):
        raise too_deep()
    check_unpacked(sum(group.total_byte_size for group in groups))
    check_unpacked(rows * sum(max(column.length, _WIDEST_NUMBER_BYTES) for column in columns))


def _unpacked_bytes(array: pa.Array) -> int:
    kind = array.type
    if isinstance(kind, pa.BaseExtensionType):
        return _unpacked_bytes(array.storage)
    if pa.types.is_struct(kind):
        return sum(map(_unpacked_bytes, array.flatten()))
    if pa.types.is_nested(kind):
        return _unpacked_bytes(array.values)
    if pa.types.is_dictionary(kind):
        return int(pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0)
    return int(array.nbytes)
