"""What reviewers found, as the log keeps it: by run, so that it follows a candidate that becomes a baseline."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path

from gate.base.display import shorten
from gate.judge.decision import Decision
from gate.review import log_file
from gate.review.entry import Author, check_writable, now
from gate.review.leak_hold import Candidate
from gate.review.leaks_on_record import answers_hash, leaked_in_the_runs, sides_with
from gate.review.log_file import LogError
from gate.runs.withholding import HIDDEN

_FIRST_SCHEMA = 2


@dataclass(frozen=True)
class Finding:
    """Of one cell. Values are written as in a reviews file, and `judged` is empty where the judge gave none."""

    side: str
    question: str
    trial: str
    field: str
    value: str
    judged: str

    @property
    def cell(self) -> tuple[str, str, str, str]:
        return self.side, self.question, self.trial, self.field

    @property
    def agrees(self) -> bool:
        return self.value == self.judged


@dataclass(frozen=True)
class Recorded(Finding):
    id: int
    time: str
    author: str
    signed_in: bool
    reason: str
    run_sha256: str


_COLUMNS = [field.name for field in fields(Recorded)]
_WRITTEN = [*(column for column in _COLUMNS if column != "id"), "file_sha256", "picked_by", "answer_sha256"]
_INSERT = f"INSERT INTO corrections ({', '.join(_WRITTEN)}) VALUES (:{', :'.join(_WRITTEN)})"
_OF_BOTH_RUNS = "SELECT * FROM corrections WHERE run_sha256 IN (?, ?) ORDER BY id"
_AND_EVERY_LEAK = "SELECT * FROM corrections WHERE run_sha256 IN (?, ?) OR field = 'leak' ORDER BY id"


def latest(recorded: Iterable[Recorded]) -> list[Recorded]:
    """For each cell, the last finding, which is the one that counts."""
    return list({own.cell: own for own in recorded}.values())


def read(path: Path, decision: Decision) -> list[Recorded]:
    """Oldest first, each with the side that its run has in this decision. Notes on a leak are hidden."""
    hashes = list(decision.run_hashes.values())
    rows = log_file.read(path, _AND_EVERY_LEAK, hashes, since_schema=_FIRST_SCHEMA) if hashes else []
    found = [own for row in rows for own in _for_these_runs(row, decision)]
    leaked = leaked_questions(decision, found, (own.question for own in found))
    return [replace(own, reason=HIDDEN) if own.reason and own.question in leaked else own for own in found]


def leaked_questions(decision: Decision, recorded: Sequence[Recorded], among: Iterable[str]) -> set[str]:
    return {own.question for own in recorded if own.field == "leak"} | leaked_in_the_runs(decision, among)


def append(path: Path, decision: Decision, author: Author, found: Sequence[Finding], reason: str, seen: int) -> None:
    """`seen` is the id of the last finding that the reviewer could see, so that none is overruled unread."""
    check_writable(decision, author, reason)
    signed = {"author": author.name.strip(), "signed_in": author.signed_in, "reason": reason.strip()}
    with log_file.writing(path) as database:
        rows = database.execute(_OF_BOTH_RUNS, list(decision.run_hashes.values()))
        unseen = {own.cell: own for own in (_recorded(row, decision) for row in rows if row["id"] > seen)}
        for finding in found:
            last = unseen.get(finding.cell)
            if last and last.value != finding.value:
                raise LogError(
                    f"{shorten(last.author, 60)} has just reviewed this question differently. "
                    "Read that, and decide again."
                )
            # A key that was pressed twice.
            if last and signed.items() <= asdict(last).items():
                continue
            run = {
                "run_sha256": decision.run_hashes[finding.side],
                "file_sha256": decision.inputs[finding.side].sha256,
                "picked_by": json.dumps(dict(decision.policy.where.get(finding.side, {}))),
                "answer_sha256": answers_hash(decision, finding.side, finding.question)
                if finding.field == "leak"
                else None,
            }
            database.execute(_INSERT, asdict(finding) | signed | run | {"time": now()})


def leaking(path: Path, file_sha256: str | None) -> list[Candidate]:
    """The candidates in this file of which a reviewer confirmed a leak, however the file is read now."""
    query = "SELECT * FROM corrections WHERE field = 'leak' AND side = 'candidate' AND file_sha256 = ?"
    rows = log_file.read(path, query, [file_sha256], since_schema=_FIRST_SCHEMA)
    return [Candidate(file_sha256, _picked_by(row)) for row in rows]


def _for_these_runs(row: sqlite3.Row, decision: Decision) -> list[Recorded]:
    found = _recorded(row, decision)
    if found.run_sha256 in decision.run_hashes.values():
        return [found]
    sides = sides_with(decision, Candidate(row["file_sha256"], _picked_by(row)), found.question, row["answer_sha256"])
    return [found if len(sides) > 1 else replace(found, side=side) for side in sides[:1]]


def _picked_by(row: sqlite3.Row) -> dict[str, str]:
    try:
        return {name: str(value) for name, value in json.loads(row["picked_by"]).items()}
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise _damaged(row) from None


def _recorded(row: sqlite3.Row, decision: Decision) -> Recorded:
    cells = {column: row[column] for column in _COLUMNS}
    number, signed_in = cells.pop("id"), bool(cells.pop("signed_in"))
    if not all(isinstance(cell, str) for cell in cells.values()) or cells["side"] not in decision.run_hashes:
        raise _damaged(row)
    sides = [side for side, digest in decision.run_hashes.items() if digest == cells["run_sha256"]]
    # Where both runs have one hash, only the side tells them apart.
    side = sides[0] if len(sides) == 1 else cells["side"]
    return Recorded(**cells | {"side": side}, id=number, signed_in=signed_in)


def _damaged(row: sqlite3.Row) -> LogError:
    return LogError(f"Correction {row['id']} of the decision log is damaged. Restore the log from a backup.")
