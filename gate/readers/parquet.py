"""Parquet files, whose unpacked size is checked before they are unpacked."""

from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from gate.base.limits import MAX_NESTING
from gate.base.problems import UnreadableError
from gate.readers.records import flatten, with_plain_types
from gate.readers.table import Table, check_size, check_unpacked, damaged, too_deep

_WIDEST_NUMBER_BYTES = 8
_BATCH_ROWS = 256


def read_parquet(data: bytes) -> Table:
    try:
        metadata = pq.read_metadata(pa.BufferReader(data))
        _check_declared_size(metadata)
        try:
            table = _read(data, metadata, as_dictionaries=True)
        except OSError:
            # Arrow cannot read delta-encoded text as dictionaries.
            table = _read(data, metadata, as_dictionaries=False)
        if len(table) != metadata.num_rows:
            raise damaged("Parquet file")
        return Table(with_plain_types(flatten(_with_its_index(table))), "Parquet")
    except UnreadableError:
        raise
    except (pa.ArrowException, OSError, ValueError):
        raise damaged("Parquet file") from None


def _read(data: bytes, metadata: pq.FileMetaData, *, as_dictionaries: bool) -> pa.Table:
    """One long value repeated on every row is tiny on disk, so text is read as dictionaries or a little at a time."""
    file = pq.ParquetFile(
        pa.BufferReader(data),
        read_dictionary=range(metadata.num_columns) if as_dictionaries else None,
        page_checksum_verification=True,
    )
    groups = map(file.read_row_group, range(metadata.num_row_groups))
    parts, size = [], 0
    for part in groups if as_dictionaries else map(pa.table, file.iter_batches(_BATCH_ROWS, use_threads=False)):
        part.validate(full=True)
        size += sum(_unpacked_bytes(chunk) for column in part.columns for chunk in column.chunks)
        check_unpacked(size)
        parts.append(part)
    table = pa.concat_tables(parts) if parts else file.schema_arrow.empty_table()
    return table if as_dictionaries else table.combine_chunks()


def _with_its_index(table: pa.Table) -> pa.Table:
    """pandas stores an index of evenly spaced numbers only as a note. A named one is a column."""
    with suppress(KeyError, TypeError, ValueError):
        for index in table.schema.pandas_metadata["index_columns"]:
            if isinstance(index, dict) and index["name"] and index["name"] not in table.column_names:
                numbers = range(index["start"], index["stop"], index["step"])
                # The note outlives a later filter of the rows, and is then wrong.
                if len(numbers[: len(table) + 1]) == len(table):
                    table = table.add_column(
                        0, str(index["name"]), pa.arange(numbers.start, numbers.stop, numbers.step)
                    )
    return table


def _check_declared_size(metadata: pq.FileMetaData) -> None:
    """Only the row groups are asked, since pyarrow aborts the process when asked about a damaged column chunk."""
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
