"""Writing to a path without destroying anything but an earlier report."""

import os
import re
from contextlib import suppress
from pathlib import Path

# How each format starts, in every version so far. A format that changes its start needs another line here.
_REPORT_STARTS = (
    r"(PASS|BLOCK|UNDECIDED)  .*, policy ([0-9a-f]{8}|invalid)\b",
    r'\{\s*"format":\s*\d+,\s*("version":\s*"[^"]*",\s*)?"verdict":',
    r"## \S (PASS|BLOCK|UNDECIDED)\n\n\*\*",
    r"<!doctype html>\n.{,1000}<title>(PASS|BLOCK|UNDECIDED) · Paired Gate</title>",
    r'<\?xml [^>]*>\n<testsuites name="paired-gate"',
)
_MOST_CHARACTERS_READ = 1_000_000


def may_write(path: Path) -> bool:
    """Devices and pipes hold nothing to lose."""
    try:
        if not path.is_file() or _standard_stream(path):
            return True
        with path.open(encoding="utf-8", errors="replace") as file:
            start = file.read(_MOST_CHARACTERS_READ)
    except OSError:
        return False
    return not start or any(re.match(pattern, start, re.DOTALL) for pattern in _REPORT_STARTS)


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
