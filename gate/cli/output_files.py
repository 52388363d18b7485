"""Writing to a path without destroying anything but an earlier report."""

import os
from contextlib import suppress
from pathlib import Path

from gate.base.own_reports import is_report


def may_write(path: Path) -> bool:
    """Devices and pipes hold nothing to lose."""
    try:
        return not path.is_file() or bool(_standard_stream(path)) or not path.stat().st_size or is_report(path)
    except OSError:
        return False


def write(path: Path, report: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    # Opened by name, a /dev/stdout that the shell has sent to a file would be emptied.
    stream = _standard_stream(path)
    with open(stream or path, "w", encoding="utf-8", errors="replace", closefd=not stream) as file:
        file.write(report)


def create(path: Path, text: str) -> str | None:
    """Writes a new file, or says why not."""
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        return already_exists(path)
    except OSError as error:
        return f"{path} cannot be written ({error.strerror})."
    return None


def already_exists(path: Path) -> str:
    return f"{path} already exists, and was left as it is. Choose another name."


def _standard_stream(path: Path) -> int | None:
    """The descriptor of this process's output or errors, if that is where the path leads."""
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return descriptor
    return None
