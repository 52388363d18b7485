"""A leak that a reviewer confirmed belongs to the answer, however its file is read or grows later."""

from collections.abc import Iterable, Mapping
from hashlib import sha256

import numpy as np
import pyarrow.compute as pc

from gate.base.names import SIDES
from gate.judge.decision import Decision
from gate.review.leak_hold import Candidate
from gate.runs import cells


def answers_hash(decision: Decision, side: str, question: str) -> str | None:
    """Of all its trials' answers. None where the run records none."""
    run, identified = decision.run(side), decision.identified
    column = run.columns.one("answer") if run else None
    if run is None or column is None or identified is None or run not in identified.index.questions:
        return None
    rows = np.flatnonzero(identified.index.questions[run] == pc.index(identified.index.ids, question).as_py())
    answers = sorted(filter(None, cells.text(column.values.take(rows)).to_pylist()))
    return sha256(ascii((question, answers)).encode()).hexdigest() if answers else None


def sides_with(decision: Decision, leaking: Candidate, question: str, answers: str | None) -> list[str]:
    """The runs that may be the one that leaked: in its file, or in a table that has since grown."""

    def is_it(side: str) -> bool:
        rows: Mapping[str, str] = decision.policy.where.get(side, {})
        if leaking.may_be(Candidate(decision.inputs[side].sha256, rows)):
            return True
        is_picked_alike = bool(leaking.rows.keys() & rows.keys()) and leaking.may_be(Candidate(leaking.sha256, rows))
        return is_picked_alike and answers is not None and answers == answers_hash(decision, side, question)

    return list(filter(is_it, SIDES))


def leaked_in_the_runs(decision: Decision, questions: Iterable[str]) -> set[str]:
    """Among these."""
    paired = decision.pairing.paired if decision.pairing else None
    if paired is None or not (wanted := set(questions)):
        return set()
    leaked = paired.ids.filter(paired.leaked(paired.base) | paired.leaked(paired.candidate)).to_pylist()
    return wanted & {*leaked, *paired.outside.leaked}
