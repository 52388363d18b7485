"""Many runs of the same questions over time."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from gate.judge.engine import decide
from gate.measure.figures import Rates
from gate.pairing.table import Counts, Paired
from gate.policy.model import Policy
from gate.readers.inputs import Input


@dataclass(frozen=True, eq=False)
class Point:
    """All that is kept of a run, so that a long history takes little memory."""

    rates: Rates
    passes: NDArray[np.integer]
    """For each question of the reference comparison, in its order."""


def point_of(run: Input, baseline: Input, reference: Paired, policy: Policy, questions: Input | None) -> Point | str:
    """A run as the gate measures it against the baseline, or why it cannot."""
    decision = decide(baseline, run, policy, questions)
    if decision.figures is None:
        return str(next(problem for problem in decision.problems if problem.fatal))
    paired = decision.figures.paired
    if not paired.has_pass_rates:
        return f"{run.name} has no pass rates"
    order = slice(None) if paired.ids.equals(reference.ids) else pc.index_in(reference.ids, paired.ids).to_numpy()
    return Point(decision.figures.candidate, paired.candidate_passes[order].astype(np.int32))


def flipping(points: Sequence[Point], reference: Paired, most: int) -> tuple[Counts, Counts, int]:
    """The questions that changed result twice or more, how often, and how many such questions there are."""
    flips = np.zeros(len(reference), np.int64)
    for before, after in pairwise(points):
        flips += before.passes != after.passes
    restless = np.flatnonzero(flips >= 2)
    restless = restless[reference.id_order(restless)]
    worst = restless[np.argsort(-flips[restless], kind="stable")][:most]
    return worst, flips[worst], len(restless)
