"""Questions that the policy lets stand outside the comparison: new ones, those set aside, and a few with gaps."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gate.base.display import count, name_ids
from gate.base.measures import Values
from gate.base.problems import Problem, unaccounted
from gate.pairing.identity import Index
from gate.runs import cells
from gate.runs.cells import Mask
from gate.runs.flags import INVALID, NO, UNFORESEEN, UNKNOWN, YES
from gate.runs.run import Run

_ROUNDING = 1e-12


@dataclass(frozen=True)
class Allowance:
    reports_new: bool = False
    max_gaps: Fraction = Fraction(0)
    set_aside: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Outside:
    """Ids, sorted."""

    new: Sequence[str] = ()
    set_aside: Sequence[str] = ()
    with_gaps: Sequence[str] = ()
    leaked: Sequence[str] = ()
    """Of all three kinds."""
    failing: Sequence[str] = ()
    """New, critical and failed."""
    kept: Sequence[str] = ()
    """Set aside by the policy, but critical."""
    problems: Sequence[Problem] = field(default=(), repr=False)


def leave_out(
    index: Index, base: Run, candidate: Run, allowance: Allowance, *, leak_rule_on: bool
) -> tuple[Mask | None, Outside]:
    """A question that the candidate lacks is never among them."""
    if allowance == Allowance():
        return None, Outside()

    def having(run: Run, rows: Mask | None) -> Mask:
        return np.zeros(len(index.ids), bool) if rows is None else index.having(run, rows)

    def ids(questions: Mask) -> list[str]:
        return list(index.shown_ids.filter(questions).drop_null().sort().to_pylist())

    in_base, in_candidate = (index.rows_per_question(run) > 0 for run in (base, candidate))
    marked = [having(run, None if run.critical is None else run.critical == YES) for run in index.questions]
    critical = np.logical_or.reduce(marked)
    listed = in_candidate & cells.mask(pc.is_in(index.ids, pa.array(allowance.set_aside, pa.string())))
    set_aside = listed & ~critical
    new = in_candidate & ~in_base & ~set_aside & allowance.reports_new
    compared = in_base & in_candidate & ~set_aside
    gaps = compared & np.logical_or.reduce([having(run, _lacks_a_result(run)) for run in (base, candidate)])
    gaps &= ~critical & (int(gaps.sum()) <= allowance.max_gaps * int(compared.sum()))
    if gaps.any():
        gaps &= ~_is_known_to_be_worse(index, base, candidate)
        gaps &= _has_company(index, candidate, compared & ~gaps)
    outside, leak = new | set_aside | gaps, candidate.leak
    doubts = (UNKNOWN, UNFORESEEN, INVALID) if leak_rule_on else (UNFORESEEN, INVALID)
    unproven = {
        "whose leak result is unknown": outside & having(candidate, None if leak is None else np.isin(leak, doubts)),
        "new and critical, with no pass or fail": new
        & critical
        & (candidate.ok is None or having(candidate, candidate.ok < 0)),
    }
    return outside, Outside(
        new=ids(new),
        set_aside=ids(set_aside),
        with_gaps=ids(gaps),
        leaked=ids(outside & having(candidate, None if leak is None else leak == YES)),
        failing=ids(new & critical & having(candidate, None if candidate.ok is None else candidate.ok == NO)),
        kept=ids(listed & critical),
        problems=list(
            _problems(candidate, {what: ids(own) for what, own in unproven.items()}, (compared & ~gaps).any())
        ),
    )


def _lacks_a_result(run: Run) -> Mask:
    """A missing cost is no reason to look away from an answer's quality."""
    judged = (own.missing for measure, own in run.values.items() if measure.judges_quality)
    return reduce(np.logical_or, judged, np.zeros(len(run), bool))


def _is_known_to_be_worse(index: Index, base: Run, candidate: Run) -> Mask:
    """By the values that it does have. A gap is no reason to look away from those."""
    worse = np.zeros(len(index.ids), bool)
    for measure in (own for own in base.values if own.judges_quality and own in candidate.values):
        before, after = (_known_mean(index, run, run.values[measure]) for run in (base, candidate))
        worse |= measure.worsening(after - before) > float(measure.tolerance or 0) + _ROUNDING
    return worse


def _known_mean(index: Index, run: Run, values: Values) -> NDArray[np.float64]:
    questions, known = index.questions[run][~values.gaps], values.numbers[~values.gaps]
    with np.errstate(invalid="ignore"):
        return np.bincount(questions, known, len(index.ids)) / np.bincount(questions, minlength=len(index.ids))


def _has_company(index: Index, run: Run, staying: Mask) -> Mask:
    """The questions whose group keeps some other question, so that no group goes unjudged."""
    if run.group is None:
        return np.ones(len(index.ids), bool)
    codes = run.group[0]
    return index.having(run, np.isin(codes, codes[staying[index.questions[run]]]) | (codes < 0))


def _problems(candidate: Run, unproven: Mapping[str, list[str]], any_is_left: object) -> Iterator[Problem]:
    for what, ids in unproven.items():
        if ids:
            message = f"{count(len(ids), 'question')} outside the comparison, {what}: {name_ids(ids, len(ids))}"
            yield unaccounted(
                "unproven_outside", candidate.name, message, "Score them: no policy looks away from that."
            )
    if not any_is_left:
        remedy = "Evaluate both systems on the same questions, or leave fewer out."
        yield Problem("nothing_compared", "", "no question is left to compare", remedy)
