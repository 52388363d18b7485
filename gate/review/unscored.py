"""The questions with an answer that the judge did not score. A review can score them."""

from dataclasses import replace
from fractions import Fraction
from functools import reduce

import numpy as np

from gate.judge.decision import Decision
from gate.pairing.matching import pair
from gate.pairing.table import Paired


def unscored(decision: Decision) -> Paired | None:
    """For reading only: no figure or verdict is taken from it. None where there are no such questions."""
    runs = decision.reviewable_runs
    gaps = (own.missing.any() for run in runs.values() for measure, own in run.values.items() if measure.judges_quality)
    if decision.identified is None or not any(gaps):
        return None
    allowance = replace(decision.policy.allowance, max_gaps=Fraction(0))
    paired = pair(decision.identified.index, runs, allowance, fill_gaps=True, leak_rule_on=False).paired
    if paired is None:
        return None
    lacking = (
        paired.having(side, own.missing)
        for side in paired.sides
        for measure, own in side.values.items()
        if measure.judges_quality
    )
    is_in_both = paired.trials == np.bincount(paired.candidate.question, minlength=len(paired))
    chosen = reduce(np.logical_or, lacking) & is_in_both
    return replace(paired, withholding=decision.withholding).keep(chosen) if chosen.any() else None


def unscored_ids(decision: Decision) -> set[str]:
    return set() if (paired := unscored(decision)) is None else set(paired.ids.to_pylist())
