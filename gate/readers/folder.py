"""A folder of runs and policies. Only what it lists can be opened, and it lists nothing outside itself."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from gate.base.limits import MAX_FOLDER_FILES

_RUN_SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".ndjson", ".xlsx", ".parquet", ".gz", ".eval", ".xml")


@dataclass(frozen=True)
class Listing:
    """By name within the folder, newest first."""

    runs: dict[str, Path]
    policies: dict[str, Path]
    complete: bool


def list_folder(folder: Path) -> Listing:
    root = folder.resolve()
    found = list(islice(_files(root), MAX_FOLDER_FILES + 1))
    named = {name: path for _, name, path in sorted(found[:MAX_FOLDER_FILES], reverse=True)}
    return Listing(
        {name: path for name, path in named.items() if name.lower().endswith(_RUN_SUFFIXES)},
        {name: path for name, path in named.items() if name.lower().endswith(".toml")},
        len(found) <= MAX_FOLDER_FILES,
    )


def _is_private(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() == "secrets.toml"


def _files(root: Path) -> Iterator[tuple[int, str, Path]]:
    for parent, folders, names in os.walk(root):
        folders[:] = sorted(name for name in folders if not _is_private(name))
        for name in names:
            if name.lower().endswith((*_RUN_SUFFIXES, ".toml")) and name.isprintable() and not _is_private(name):
                # A link counts only if it leads to a file that would be listed anyway.
                with suppress(OSError, ValueError, RuntimeError):
                    path = Path(parent, name)
                    target = path.resolve(strict=True)
                    if target.is_file() and not any(map(_is_private, target.relative_to(root).parts)):
                        yield target.stat().st_mtime_ns, path.relative_to(root).as_posix(), target
