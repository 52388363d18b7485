"""The log's rows as reviews of the runs at hand."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from hashlib import sha256

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gate.base.names import ROLE_WORDS, SIDES
from gate.judge.decision import Decision
from gate.pairing.answer_hashes import hashed, however_saved, texts_of
from gate.pairing.corrections import has_a_pass_mark
from gate.readers.reviews_file import Review
from gate.review.leak_hold import Candidate
from gate.review.log_file import LogError, Row

HASH_DIGITS = 24
"""Of an answer's hash. A spreadsheet takes 12 for a number too often."""

_TEXTS = ("time", "author", "run_sha256", "side", "question", "trial", "field", "value", "judged", "reason")


def reviews_in(rows: Sequence[Row], decision: Decision) -> Iterator[tuple[Review, Row]]:
    """Those that may apply to these runs, or to a rerun of their questions."""
    assert decision.identified is not None
    rows, hashes = list(map(_checked, rows)), decision.run_hashes
    ids = pa.array([row["question"] for row in rows], pa.string())
    questions = pc.index_in(ids, decision.identified.index.ids).to_pylist()
    made_here = {(row["time"], row["question"]) for row in rows if row["run_sha256"] == hashes["candidate"]}
    is_marked = has_a_pass_mark(decision.reviewable_runs["candidate"], decision.policy.plan)
    is_narrowed = bool(decision.policy.where.get("both"))
    for row, question in zip(rows, questions, strict=True):
        review = _review(row, is_marked=is_marked)
        if _is_older(row) and (row["time"], row["question"]) not in made_here:
            # It may have been written beside another candidate's answer, and nothing says whether that one leaked.
            review = replace(review, reason="")
        is_of_these_runs = row["run_sha256"] in hashes.values()
        if confirms_a_leak(row):
            retold = list(_leak_in_these_runs(review, row, question, decision))
            yield from ((own, row) for own in retold or [review] * (question is not None or is_narrowed))
        elif is_of_these_runs or (review.answer_sha256 and question is not None):
            yield review, row


def confirms_a_leak(row: Row) -> bool:
    return bool(row["field"] == "leak" and row["value"] != "false")


def run_of(row: Row) -> Candidate:
    try:
        return Candidate(row["file_sha256"], {name: str(own) for name, own in json.loads(row["picked_by"]).items()})
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise _damaged(row) from None


def _review(row: Row, *, is_marked: bool) -> Review:
    only_if_agreed = row.get("only_if_agreed") or ""
    if row["value"] == row["judged"] and not only_if_agreed and not confirms_a_leak(row):
        only_if_agreed = "true" if row["field"] == "ok" and (is_marked or _is_older(row)) else ""
    answer, rubric = ("", "") if _is_older(row) else (row["answer_sha256"] or "", row["rubric_sha256"])
    cell = (row[name] for name in ("run_sha256", "question", "trial", "field", "value", "author", "reason"))
    return replace(
        Review(ROLE_WORDS[row["side"]], *cell),
        answer_sha256=answer,
        rubric_sha256=rubric,
        only_if_agreed=only_if_agreed,
    )


def _leak_in_these_runs(review: Review, row: Row, question: int | None, decision: Decision) -> Iterator[Review]:
    """The log knows a run's file, however it is read now. An older row knows its answers by a formula of its own."""
    assert decision.identified is not None
    has_one_file = decision.inputs["base"].sha256 == decision.inputs["candidate"].sha256
    share_their_rows = has_one_file and "base" not in decision.policy.where
    for side in SIDES:
        run, now = (
            decision.reviewable_runs[side],
            Candidate(decision.inputs[side].sha256, decision.policy.where.get(side, {})),
        )
        rows = np.flatnonzero(decision.identified.index.questions[run] == (-1 if question is None else question))
        answers = texts_of(run.columns, "answer", rows)
        is_its_run = run_of(row).may_be(now) and not (share_their_rows and side != row["side"])
        has_its_answers = _is_older(row) and row["answer_sha256"] in _older_hashes(review.id, answers)
        if is_its_run or has_its_answers:
            found = replace(review, side=ROLE_WORDS[side], sha256=decision.run_hashes[side])
            trials = texts_of(run.columns, "trial", rows).fill_null("").to_pylist()
            if (
                has_its_answers
                and review.trial in trials
                and (digest := hashed(answers)[trials.index(review.trial)].as_py())
            ):
                # So that the download carries it on.
                found = replace(found, answer_sha256=digest[:HASH_DIGITS])
            yield found


def _older_hashes(question: str, answers: pa.ChunkedArray) -> set[str]:
    spellings = (own.to_pylist() for own in however_saved(answers.drop_null()))
    return {sha256(ascii((question, sorted(own))).encode()).hexdigest() for own in spellings if own}


def _is_older(row: Row) -> bool:
    return row.get("rubric_sha256") is None


def _checked(row: Row) -> Row:
    """Skipping a row that cannot be read could drop the record of a leak, so it is an error."""
    hashes = (row.get(name) for name in ("answer_sha256", "rubric_sha256", "only_if_agreed"))
    are_texts = all(isinstance(row[name], str) for name in _TEXTS) and all(
        isinstance(own, str | None) for own in hashes
    )
    if not are_texts or row["side"] not in SIDES:
        raise _damaged(row)
    return row


def _damaged(row: Row) -> LogError:
    return LogError(f"Correction {row['id']} of the decision log is damaged. Restore the log from a backup.")
