"""From the log's findings to the reviews file. The dashboard judges those very bytes, so CI can reproduce it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from gate.base.names import ROLE_WORDS
from gate.base.problems import Problem
from gate.judge.decision import Decision
from gate.judge.engine import reviewed
from gate.pairing.corrections import Cell, correctable, find_cells
from gate.present.spreadsheet import to_csv
from gate.readers.reviews_file import COLUMNS, Correction, Reviews, parse_reviews
from gate.review.entry import Author
from gate.review.findings import Finding, Recorded, latest, read
from gate.review.log_file import LogError

FILE_NAME = "reviews.csv"


@dataclass(frozen=True, eq=False)
class Reviewed:
    as_judged: Decision
    official: Decision
    on_record: Sequence[Recorded]
    applied: Sequence[Recorded]
    error: str | None
    """Why the log cannot be read, if it cannot."""


def applicable(as_judged: Decision, recorded: Sequence[Recorded]) -> list[Recorded]:
    """Those that bear on what this policy judges. Any other would keep the verdict undecided for good."""
    runs = as_judged.reviewable_runs
    if not recorded or not runs:
        return []
    fields = {side: correctable(run) for side, run in runs.items()}
    rows = [own for own in recorded if own.field in fields[own.side]]
    corrections = [_correction(as_judged, own, "", "") for own in rows]
    cells, _ = _place(as_judged, Reviews(FILE_NAME, None, tuple(corrections)))
    finding_of = dict(zip(corrections, rows, strict=True))
    # To agree with a pass at one pass mark is not to overrule a failure at a higher one.
    left_out = {finding_of[own.source].cell for own in cells if own.is_corrected and finding_of[own.source].agrees}
    if as_judged.policy.where.get("both"):
        placed = {finding_of[own.source].cell for own in cells}
        left_out |= {own.cell for own in rows if own.cell not in placed and own.field != "leak"}
    rows = [own for own in rows if own.cell not in left_out]
    # Agreement with the baseline's results, left from another comparison, is no review of this one.
    return rows if any(own.side == "candidate" or not own.agrees for own in latest(rows)) else []


def reviews_csv(as_judged: Decision, recorded: Sequence[Recorded]) -> bytes:
    return _csv([_correction(as_judged, own, own.author, own.reason) for own in recorded])


def after_review(as_judged: Decision, recorded: Sequence[Recorded]) -> Decision:
    return reviewed(as_judged, parse_reviews(FILE_NAME, reviews_csv(as_judged, recorded))) if recorded else as_judged


def under_the_log(log: Path | None, as_judged: Decision, last: Reviewed | None = None) -> Reviewed:
    """The log is always read. `last` is returned if it says the same, so that nothing is judged again."""
    try:
        on_record, error = read(log, as_judged) if log else [], None
    except LogError as unreadable:
        on_record, error = [], str(unreadable)
    if last and last.as_judged is as_judged and (last.on_record, last.error) == (on_record, error):
        return last
    applied = applicable(as_judged, on_record)
    official = _with_reviews_unknown(as_judged, error) if error is not None else after_review(as_judged, applied)
    return Reviewed(as_judged, official, on_record, applied, error)


def _with_reviews_unknown(as_judged: Decision, error: str) -> Decision:
    """Never a pass: the log may hold a correction that blocks."""
    problem = Problem("invalid_review", "the decision log", "its corrections cannot be read", error)
    return reviewed(as_judged, Reviews("the decision log", None, problem=problem))


def check_fit(as_judged: Decision, found: Sequence[Finding], author: Author, reason: str) -> None:
    """Comes before they are stored, since a row that the gate refuses could never be taken out again."""
    reviews = parse_reviews(FILE_NAME, _csv([_correction(as_judged, own, author.name, reason) for own in found]))
    if problem := reviews.problem or next(iter(_place(as_judged, reviews)[1]), None):
        raise LogError(f"The gate cannot use this: {problem.message}. {problem.remedy}")


def _place(as_judged: Decision, reviews: Reviews) -> tuple[list[Cell], list[Problem]]:
    assert as_judged.identified is not None
    return find_cells(reviews, as_judged.reviewable_runs, as_judged.run_hashes, as_judged.identified.index)


def _correction(as_judged: Decision, own: Finding, reviewer: str, reason: str) -> Correction:
    digest = as_judged.run_hashes[own.side]
    return Correction(ROLE_WORDS[own.side], digest, own.question, own.trial, own.field, own.value, reviewer, reason)


def _csv(corrections: Sequence[Correction]) -> bytes:
    return to_csv({column: [getattr(own, column) for own in corrections] for column in COLUMNS})
