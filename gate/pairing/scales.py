"""A score that one run gives out of 5 and the other out of 100 has not improved."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from gate.base.display import shorten
from gate.base.measures import Measure, Values
from gate.base.problems import Problem, unaccounted
from gate.base.scales import scale_of
from gate.runs.run import Run

_IF_MEANT = "Only if the values are meant, judge the column under [scores] with a ceiling at the top of its scale."
_LEAST_ROWS, _LEAST_GRADES = 10, 2


def scale_problems(base: Run, candidate: Run, bounded: Collection[Measure]) -> Iterator[Problem]:
    """Only a change for the better matters here: one for the worse blocks. A ceiling states the scale."""
    for measure in (own for own in base.scores if own.table == "costs"):
        yield from _unreal_cost(measure, base, candidate, is_bounded=measure in bounded)
    compared = {
        measure.name: (measure.better == "higher", values, candidate.scores[measure])
        for measure, values in base.scores.items()
        if measure.table == "scores" and measure not in bounded
    }
    for before, after in zip(base.columns.found.get("ok", ()), candidate.columns.found.get("ok", ()), strict=False):
        if after.spec.test in ("at_least", "at_most"):
            compared[after.name] = (
                after.spec.test == "at_least",
                base.contents_of(before).numbers,
                candidate.contents_of(after).numbers,
            )
    for name, (higher_is_better, before_values, after_values) in compared.items():
        runs = [(base, before_values), (candidate, after_values)]
        (low_run, low), (high_run, high) = runs if higher_is_better else runs[::-1]
        if code := _error_code(low, high):
            message = (
                f'"{shorten(name, 60)}" holds {code:g}, which is off its scale and looks like the code of an error'
            )
            yield unaccounted("different_scale", "", message, f"Blank those cells, or score them again. {_IF_MEANT}")
        elif top := _outgrown_top(low, high):
            yield unaccounted(
                "different_scale",
                "",
                f'"{shorten(name, 60)}" stays within {top} in {low_run.name}, '
                f"but is mostly over {2 * top} in {high_run.name}",
                f"Score both runs on one scale. {_IF_MEANT}",
            )


def _unreal_cost(measure: Measure, base: Run, candidate: Run, *, is_bounded: bool) -> Iterator[Problem]:
    before, after, name = base.scores[measure].numbers, candidate.scores[measure].numbers, shorten(measure.name, 60)
    if (negative := after < 0).any():
        message = f'the cost "{name}" is below 0, which looks like the code of an error'
        problem = unaccounted("different_scale", candidate.name, message, "Record those costs, or blank them.")
        yield replace(problem, count=int(negative.sum()), examples=tuple(candidate.name_rows(negative)))
    elif len(after) >= _LEAST_ROWS and (after == 0).all() and (before > 0).any() and not is_bounded:
        yield unaccounted(
            "different_scale",
            candidate.name,
            f'the cost "{name}" is 0 on every row, as it is where a price is unknown or a cache answered',
            "Record the real cost. Only if the candidate is free, give the cost a ceiling under [costs].",
        )


def _error_code(low: Values, high: Values) -> float | None:
    """A -1 in the run that should be low, or a 99 in the other, where all else is from 0 to 10."""
    codes = [*low.numbers[low.numbers == -1][:1], *high.numbers[np.isin(high.numbers, (99, 999))][:1]]
    if not codes:
        return None
    others = np.concatenate([own.numbers[~own.gaps & ~np.isin(own.numbers, (-1, 99, 999))] for own in (low, high)])
    if len(others) < _LEAST_ROWS or others.min() < 0 or others.max() > 10:
        return None
    # A scale of -1, 0 and 1 is a common one.
    return None if codes[0] == -1 and np.isin(others, (0, 1)).all() else float(codes[0])


def _outgrown_top(low: Values, high: Values) -> int | None:
    grades = low.known
    top = int(scale_of("", grades).holding(grades).top)
    # Past 10 it may be a count, which can well double.
    if top > 10 or np.count_nonzero(high.numbers > 2 * top) * 2 <= np.count_nonzero(~high.gaps):
        return None
    # A few answers, or all of them at the bottom of a scale, show no scale. Shares against percentages do.
    are_shares = top == 1 and (grades % 1 > 0).any() and np.nanmedian(high.numbers) > 10
    return top if are_shares or (len(grades) >= _LEAST_ROWS and len(np.unique(grades)) >= _LEAST_GRADES) else None
