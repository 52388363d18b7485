"""The files that ship with the dashboard: its pages, and its synthetic samples.

In a wheel they are inside the package. In a checkout they are beside it.
"""

import io
import tomllib
import zipfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
APP_FOLDER = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
_SAMPLES = APP_FOLDER / "sample_data"

# How `gate ui` tells the dashboard about its arguments.
FOLDER_VARIABLE = "GATE_FOLDER"
LOG_VARIABLE = "GATE_LOG"


@dataclass(frozen=True)
class Sample:
    folder: str
    title: str
    story: str
    verdict: str
    baseline: str
    candidate: str
    questions: str | None = None

    @property
    def paths(self) -> dict[str, Path]:
        names = {"baseline": self.baseline, "candidate": self.candidate, "policy": "policy.toml"}
        names |= {"questions": self.questions} if self.questions else {}
        return {slot: _SAMPLES / self.folder / name for slot, name in names.items()}

    def zipped(self) -> bytes:
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            for path in self.paths.values():
                archive.write(path, f"synthetic-{self.folder}/{path.name}")
        return buffer.getvalue()


@cache
def samples() -> tuple[Sample, ...]:
    return tuple(Sample(**entry) for entry in tomllib.loads((_SAMPLES / "samples.toml").read_text("utf-8"))["sample"])
