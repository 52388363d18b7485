"""A folder, or several uploads, as one run. Every file is hashed, and becomes a part that is read or accounted for."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import pyarrow as pa

from gate.base.limits import MAX_FOLDER_FILES
from gate.base.name_hints import suggests_a_disclosure, suggests_unfinished_questions
from gate.base.problems import UnreadableError
from gate.readers import read_table
from gate.readers.header import known_names
from gate.readers.inner import OUTER_ROWS
from gate.readers.table import FILE, Part, Table, check_size, check_unpacked, file_of, too_many, with_rows
from gate.readers.tools import junit

# These come and go as a folder is looked at, and so are no part of the run or of its hash.
_LITTER = re.compile(r"\.DS_Store|Thumbs\.db|desktop\.ini|\.git(?:keep|ignore)|\._.*|~\$.*|\.~lock\..*#")
_NOTES = (".md", ".rst", ".txt", ".log", ".toml", ".html", ".pdf", ".png", ".jpg", ".jpeg", ".svg")

NamedBytes = tuple[str, bytes | UnreadableError]


def paths_in(folder: Path) -> dict[Path, str]:
    """With their names in the folder. A link to another folder is listed, and not followed."""
    paths = list(islice(_walk(folder), MAX_FOLDER_FILES + 1))
    check_count(len(paths))
    return {path: os.fsencode(path.relative_to(folder).as_posix()).decode(errors="replace") for path in paths}


def check_count(files: int) -> None:
    if files > MAX_FOLDER_FILES:
        raise too_many(MAX_FOLDER_FILES, "files")


def read_files(files: Iterable[NamedBytes]) -> tuple[Table, str]:
    """Their tables, and the hash of what `sha256sum` prints for them in the order of their names."""
    found, rows, growth = [], 0, 0
    for name, content in files:
        data = content if isinstance(content, bytes) else b""
        tables = _tables(name := unicodedata.normalize("NFC", name), content)
        check_size(rows := rows + sum(len(own.data) for own in tables), 1)
        check_unpacked(growth := growth + sum(own.data.nbytes for own in tables) - len(data))
        found.append((name, hashlib.sha256(data).hexdigest(), tables))
    found.sort(key=lambda file: file[:2])
    tables = junit.told_apart([table for _, _, own in found for table in own])
    if not any(len(table.data) for table in tables):
        raise _nothing_to_read(tables)
    listed = "".join(f"{digest}  {name}\n" for name, digest, _ in found)
    return file_of(tables), hashlib.sha256(listed.encode()).hexdigest()


def _walk(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise UnreadableError(f"a folder in it cannot be opened ({error.strerror})", "Check its permissions.")

    for parent, folders, names in os.walk(folder, onerror=refuse):
        yield from (Path(parent, name) for name in names if not _LITTER.fullmatch(name))
        yield from (path for name in folders if (path := Path(parent, name)).is_symlink())


def _tables(name: str, content: bytes | UnreadableError) -> list[Table]:
    """A file that cannot be read is a table without rows, whose part says why unless it is only notes."""
    whole = Part(FILE, name, file=name, hidden=any(step.startswith(".") for step in name.split("/")))
    try:
        if isinstance(content, UnreadableError):
            raise content
        tables = with_rows(read_table(content)).tables
    except UnreadableError as error:
        is_notes = isinstance(content, bytes) and _is_notes(name, content)
        return [Table(pa.table({}), "", part=replace(whole, refusal=None if is_notes else error))]

    def part_of(own: Part | None) -> Part:
        if own is None or own.name == OUTER_ROWS or len(tables) == 1:
            return replace(whole, refusal=own.refusal if own else None)
        return replace(own, file=name, hidden=own.hidden or whole.hidden)

    return [replace(table, part=part_of(table.part)) for table in tables]


def _is_notes(name: str, data: bytes) -> bool:
    """Prose or a picture by its name, and no damaged table by its first line."""
    first_line = data[:1000].decode(errors="ignore").partition("\n")[0]
    is_alarming = suggests_a_disclosure(name) or suggests_unfinished_questions(name)
    is_a_table = known_names(re.split(r"[,;:|\t]", first_line)) >= 2
    return name.lower().endswith(_NOTES) and not is_a_table and not (is_alarming and data.strip())


def _nothing_to_read(tables: list[Table]) -> UnreadableError:
    for part in (table.part for table in tables):
        if part and part.refusal:
            return UnreadableError(f'no file in it can be read; of "{part.file}", {part.refusal}', part.refusal.remedy)
    return UnreadableError("it holds no result files", "Check the path.")
