"""The synthetic samples that ship with the dashboard."""

import io
import tomllib
import zipfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from gate.base.app_files import APP_FOLDER

_FOLDER = APP_FOLDER / "sample_data"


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
        return {slot: _FOLDER / self.folder / name for slot, name in names.items()}

    def zipped(self) -> bytes:
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            for path in self.paths.values():
                archive.write(path, f"synthetic-{self.folder}/{path.name}")
        return buffer.getvalue()


@cache
def samples() -> tuple[Sample, ...]:
    return tuple(Sample(**entry) for entry in tomllib.loads((_FOLDER / "samples.toml").read_text("utf-8"))["sample"])
