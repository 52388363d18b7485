"""A file, folder or DataFrame, read once: its table and its hash, or why it has no table."""

import hashlib
import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from gate.base.limits import MAX_FILE_BYTES
from gate.base.problems import Problem, UnreadableError
from gate.readers import folder_run, read_table
from gate.readers.frames import read_frame
from gate.readers.table import Table, with_rows

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Input:
    name: str
    sha256: str | None
    table: Table | None
    problem: Problem | None = None
    origin: object = None
    """Equal for one path or one DataFrame that is given twice."""
    prepared: dict[str, object] = field(default_factory=dict, repr=False)
    """The runs that were last prepared from it."""


def read_file(path: str | os.PathLike[str], limit: int) -> bytes:
    try:
        with Path(path).open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            check_bytes(size, limit)
            # A pipe has no size to check beforehand.
            return file.read() if size else file.read(limit + 1)
    except OSError as error:
        raise UnreadableError(f"it cannot be opened ({error.strerror})", "Check the path.") from None


def check_bytes(size: int, limit: int) -> None:
    if size > limit:
        raise UnreadableError(f"it is larger than {limit // 1024**2:,} MiB", "Leave out what the gate does not need.")


def load_path(path: str | os.PathLike[str], name: str = "") -> Input:
    name = name or Path(path).name or str(path)
    try:
        is_a_folder = os.path.isdir(path)  # noqa: PTH112 - Path("") would be the current folder.
        found = _load_folder(name, Path(path)) if is_a_folder else load_bytes(name, read_file(path, MAX_FILE_BYTES))
    except UnreadableError as error:
        return unreadable(name, error)
    return replace(found, origin=os.path.realpath(path))


def load_files(name: str, files: Sequence[tuple[str, bytes]]) -> Input:
    """As a folder that holds them."""
    try:
        folder_run.check_count(len(files))
        check_bytes(sum(len(data) for _, data in files), MAX_FILE_BYTES)
        return _load_together(name, files)
    except UnreadableError as error:
        return unreadable(name, error)


def load_bytes(name: str, data: bytes) -> Input:
    def read() -> Table:
        check_bytes(len(data), MAX_FILE_BYTES)
        return read_table(data)

    with ThreadPoolExecutor(1) as pool:
        digest = pool.submit(hashlib.sha256, data)
        return _load(name, read, lambda _: digest.result().hexdigest())


def load_frame(name: str, frame: "pd.DataFrame") -> Input:
    return replace(_load(name, lambda: read_frame(frame), _hash_columns), origin=id(frame))


def unreadable(name: str, error: UnreadableError, sha256: str | None = None) -> Input:
    return Input(name, sha256, None, Problem("unreadable", name, str(error), error.remedy))


def _load_folder(name: str, folder: Path) -> Input:
    def content(path: Path) -> bytes | UnreadableError:
        try:
            if path in sizes:
                return read_file(path, MAX_FILE_BYTES)
        except UnreadableError as error:
            return error
        return UnreadableError("it is a link to a folder, or no ordinary file", "Copy the results into the folder.")

    paths = folder_run.paths_in(folder)
    sizes = {path: path.stat().st_size for path in paths if os.path.isfile(path)}  # noqa: PTH113 - never raises.
    check_bytes(sum(sizes.values()), MAX_FILE_BYTES)
    return _load_together(name, ((own, content(path)) for path, own in paths.items()))


def _load_together(name: str, files: Iterable[folder_run.NamedBytes]) -> Input:
    table, sha256 = folder_run.read_files(files)
    return Input(name, sha256, table)


def _load(name: str, read: Callable[[], Table], digest: Callable[[Table | None], str | None]) -> Input:
    try:
        table = with_rows(read())
    except UnreadableError as error:
        return unreadable(name, error, digest(None))
    return Input(name, digest(table), table)


def _hash_columns(table: Table | None) -> str | None:
    if table is None:
        return None
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.data.schema) as stream:
        stream.write_table(table.data.combine_chunks())
    return hashlib.sha256(sink.getvalue()).hexdigest()
