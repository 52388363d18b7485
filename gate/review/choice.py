"""A reviewer's choice on the two answers on screen, from the form to the log."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from gate.base.display import shorten
from gate.base.names import ROLE_WORDS
from gate.pairing.corrections import has_a_pass_mark
from gate.pairing.placing import place
from gate.readers.reviews_file import Review, Reviews, table_of
from gate.review.answer import Answer
from gate.review.entry import Author
from gate.review.log import Log, Seen
from gate.review.log_file import LogError, Row
from gate.review.notes import Secrets
from gate.review.recorded import HASH_DIGITS
from gate.review.reviewed import FILE_NAME, Reviewed
from gate.runs.withholding import HIDDEN

Changes = Sequence[tuple[Answer, Mapping[str, str]]]
"""Each answer on screen, with its new values by field. All else is confirmed as it stands."""


def save(
    log: Log,
    reviewed: Reviewed,
    author: Author,
    changes: Changes,
    seen: Seen,
    *,
    cause: str = "",
    note: str = "",
    on_a_sample: bool = False,
) -> None:
    """Raises LogError, and then nothing is recorded."""
    if reviewed.error:
        raise LogError(reviewed.error)
    decision, question = reviewed.as_judged, changes[0][0].question
    found = _agreeing_with_each_other([own for answer, new in changes for own in _said(reviewed, answer, new)])
    _check(reviewed, found)
    # The row goes on to other runs, which cannot tell that this question was withheld. The entry keeps the note.
    is_secret = note.strip() and Secrets(decision).may_quote_a_leak(pa.chunked_array([[question]]))[0]
    rows = [_row(reviewed, own) | {"reason": HIDDEN if is_secret else note.strip()} for own in found]
    log.review(reviewed.official, author, question, rows, seen, cause=cause, note=note, on_a_sample=on_a_sample)


@dataclass(frozen=True)
class _Said:
    review: Review
    answer: Answer
    is_chosen: bool
    """Not merely left as it stood."""


def _said(reviewed: Reviewed, answer: Answer, new: Mapping[str, str]) -> list[_Said]:
    decision, rows = reviewed.as_judged, np.array([answer.row])
    assert decision.identified is not None
    run = decision.reviewable_runs[answer.side]
    hashes = decision.identified.hashes.answers(run, rows), decision.identified.hashes.rubrics(run, rows)
    answer_hash, rubric_hash = ((own[0].as_py() or "")[:HASH_DIGITS] for own in hashes)
    whose = ROLE_WORDS[answer.side], decision.run_hashes[answer.side], answer.question, answer.trial
    found = []
    for name, value in {**answer.standing, **new}.items():
        review = Review(*whose, name, value, answer_sha256=answer_hash, rubric_sha256=rubric_hash)
        if name == "ok" and value == answer.judged[name]:
            # Under another pass mark the judge may say what a correction does, and it must not become mere agreement.
            is_firm = name not in new and answer.has_a_firm_result
            has_a_mark = has_a_pass_mark(run, decision.policy.plan)
            review = replace(review, only_if_agreed=str(not is_firm).lower() if has_a_mark else "")
        found += [_Said(review, answer, name in new)] if value else []
    return found


def _agreeing_with_each_other(found: Sequence[_Said]) -> list[_Said]:
    """Where both runs gave the very same answer, a review of one is a review of the other."""

    def settled(own: _Said) -> _Said:
        key = own.review.answer_sha256, own.review.rubric_sha256, own.review.field
        twins = [
            other
            for other in found
            if key == (other.review.answer_sha256, other.review.rubric_sha256, other.review.field)
        ]
        chosen = {other.review.value for other in twins if other.is_chosen}
        if not own.review.answer_sha256 or len({other.review.value for other in twins}) == 1:
            return own
        if len(chosen) == 1:
            return replace(own, review=replace(own.review, value=chosen.pop(), only_if_agreed=""))
        # Confirming two results that differ must change neither, so each stays with its run.
        return replace(own, review=replace(own.review, answer_sha256=""))

    return list(map(settled, found))


def _check(reviewed: Reviewed, found: Sequence[_Said]) -> None:
    """A row that the gate refuses could never be taken out of the log again."""
    decision = reviewed.as_judged
    assert decision.identified is not None
    for own in (own for own in found if own.is_chosen and own.review.field in own.answer.scales):
        scale = own.answer.scales[own.review.field]
        if not float(scale.bottom) <= float(own.review.value) <= float(scale.top):
            raise LogError(f"{shorten(own.review.field, 40)} cannot be {own.review.value}. Give {scale}.")
    reviews = Reviews(FILE_NAME, table=table_of([own.review for own in found]))
    for problem in place(reviews, decision.reviewable_runs, decision.run_hashes, decision.identified.hashes).problems:
        raise LogError(f"The gate cannot use this: {problem.message}. {problem.remedy}")


def _row(reviewed: Reviewed, said: _Said) -> Row:
    review, side, decision = said.review, said.answer.side, reviewed.as_judged
    kept = ("trial", "field", "value", "answer_sha256", "rubric_sha256", "only_if_agreed")
    return {name: getattr(review, name) for name in kept} | {
        "side": side,
        "question": review.id,
        "judged": said.answer.judged.get(review.field, ""),
        "run_sha256": review.sha256,
        "file_sha256": decision.inputs[side].sha256,
        "picked_by": json.dumps(dict(decision.policy.where.get(side, {}))),
    }
