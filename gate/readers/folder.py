"""A folder of runs and policies. Only what it lists can be opened, and it lists nothing outside itself."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path

from gate.base.limits import MAX_FOLDER_FILES
from gate.base.report_signatures import is_report

_RUN_SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".ndjson", ".xlsx", ".parquet", ".gz", ".eval", ".xml")


@dataclass(frozen=True)
class Listing:
    """Files by their names in the folder. They are in the order of those names, since a copy changes file times."""

    runs: dict[str, Path]
    policies: dict[str, Path]
    complete: bool


@dataclass(frozen=True)
class Version:
    """A file as it is now. Its times serve only to notice that it has changed."""

    path: Path
    status: tuple[int, ...]

    @classmethod
    def of(cls, path: Path) -> "Version":
        status = path.stat()
        return cls(path, (status.st_mtime_ns, status.st_ctime_ns, status.st_size))


def list_folder(folder: Path) -> Listing:
    files = list(islice(_files(folder.resolve()), MAX_FOLDER_FILES + 1))
    named = dict(sorted(files[:MAX_FOLDER_FILES], key=lambda file: name_order(file[0])))
    return Listing(
        {name: path for name, path in named.items() if name.lower().endswith(_RUN_SUFFIXES)},
        {name: path for name, path in named.items() if name.lower().endswith(".toml")},
        len(files) <= MAX_FOLDER_FILES,
    )


def name_order(name: str) -> tuple[str, str]:
    """A key by which v9 comes before v10."""
    return re.sub(r"[0-9]+", lambda number: number[0].zfill(20), name.casefold()), name


def sha256_of(path: Path) -> str | None:
    try:
        return _sha256(Version.of(path))
    except OSError:
        return None


@lru_cache(MAX_FOLDER_FILES)
def _sha256(file: Version) -> str:
    with file.path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


@lru_cache(2 * MAX_FOLDER_FILES)
def _is_report(file: Version) -> bool:
    return is_report(file.path)


def _is_private(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() == "secrets.toml"


def _files(root: Path) -> Iterator[tuple[str, Path]]:
    for parent, folders, names in os.walk(root):
        folders[:] = sorted(name for name in folders if not _is_private(name))
        for name in sorted(names):
            if name.lower().endswith((*_RUN_SUFFIXES, ".toml")) and name.isprintable() and not _is_private(name):
                # A link counts only if it leads to a file that would be listed anyway.
                with suppress(OSError, ValueError, RuntimeError):
                    path = Path(parent, name)
                    target = path.resolve(strict=True)
                    is_public = target.is_file() and not any(map(_is_private, target.relative_to(root).parts))
                    if is_public and not _is_report(Version.of(target)):
                        yield path.relative_to(root).as_posix(), target
