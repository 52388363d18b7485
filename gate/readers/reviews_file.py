"""The table of corrections that reviewers export, and that CI reads."""

import hashlib
import os
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING

from gate.base import names
from gate.base.display import listing
from gate.base.limits import MAX_FILE_BYTES, MAX_REVIEWS
from gate.base.problems import Problem, UnreadableError
from gate.readers import read_table
from gate.readers.inputs import read_file
from gate.readers.records import as_strings

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Correction:
    """What a reviewer says of one cell. Where that is what the judge said, it records their agreement."""

    side: str
    sha256: str
    id: str
    trial: str
    field: str
    value: str
    reviewer: str
    reason: str


COLUMNS = [field.name for field in fields(Correction)]
_OPTIONAL = ("trial", "reviewer", "reason")


@dataclass(frozen=True, eq=False)
class Reviews:
    name: str
    sha256: str | None
    rows: tuple[Correction, ...] = ()
    problem: Problem | None = None


def load_reviews(source: "str | os.PathLike[str] | pd.DataFrame") -> Reviews:
    if not isinstance(source, str | os.PathLike):
        return parse_reviews("reviews", source.convert_dtypes().to_csv(index=False).encode())
    try:
        return parse_reviews(Path(source).name, read_file(source, MAX_FILE_BYTES))
    except UnreadableError as error:
        return _unreadable(Path(source).name, None, error)


def parse_reviews(name: str, data: bytes) -> Reviews:
    """A header alone is a table of no reviews."""
    digest = hashlib.sha256(data).hexdigest()
    try:
        table = read_table(data)
        found = dict(zip(map(names.words, table.data.column_names), table.data.columns, strict=True))
        if lacking := [column for column in COLUMNS if column not in found and column not in _OPTIONAL]:
            raise UnreadableError(f"it lacks {listing(lacking, most=5)}", f"Its header must be {','.join(COLUMNS)}.")
        if len(table.tables) > 1 or len(found) < table.data.num_columns or len(table.data) > MAX_REVIEWS:
            remedy = f"Keep to one table of up to {MAX_REVIEWS:,} rows."
            raise UnreadableError("it has several sheets, a column twice, or too many rows", remedy)
    except UnreadableError as error:
        return _unreadable(name, digest, error)
    cells = [as_strings(found[own]).to_pylist() if own in found else [""] * len(table.data) for own in COLUMNS]
    rows = (Correction(*((cell or "").strip() for cell in row)) for row in zip(*cells, strict=True))
    return Reviews(name, digest, tuple(rows))


def _unreadable(name: str, digest: str | None, error: UnreadableError) -> Reviews:
    return Reviews(name, digest, problem=Problem("invalid_review", name, str(error), error.remedy))
