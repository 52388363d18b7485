"""Parquet."""

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from gate.limits import MAX_NESTING
from gate.problems import UnreadableError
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
        parts = [file.read_row_group(group) for group in range(metadata.num_row_groups)]
        table = pa.concat_tables(parts) if parts else file.schema_arrow.empty_table()
        table.validate(full=True)
        if len(table) != metadata.num_rows:
            raise damaged("Parquet file")
        check_unpacked(sum(_unpacked_bytes(chunk) for column in table.columns for chunk in column.chunks))
        return Table(with_plain_types(flatten(table)), "Parquet")
    except UnreadableError:
        raise
    except (pa.ArrowException, OSError, ValueError):
        raise damaged("Parquet file") from None


def _check_declared_size(metadata: pq.FileMetaData) -> None:
    groups = [metadata.row_group(group) for group in range(metadata.num_row_groups)]
    check_size(max(metadata.num_rows, sum(group.num_rows for group in groups)), metadata.num_columns)
    size = 0
    for position in range(metadata.num_columns):
        column = metadata.schema.column(position)
        if column.path.count(".") >= MAX_NESTING:
            raise too_deep()
        for chunk in (group.column(position) for group in groups):
            size += max(chunk.total_uncompressed_size, chunk.num_values * max(column.length, _WIDEST_NUMBER_BYTES))
    check_unpacked(size)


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
