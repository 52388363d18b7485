"""Two-sided mid-p values for paired changes, and Holm's correction."""

import math

import numpy as np
from numpy.typing import NDArray

from gate.base.chunks import rows_by_code
from gate.pairing.table import Counts

Floats = NDArray[np.float64]

# Past this much work for one slice, its sum has so many terms or steps that the normal curve stands in.
_MOST_STEPS = 2**18
_MOST_LISTED = 12
_MOST_EXACT_TOSSES = 53
_MOST_ADDED_ONE_BY_ONE = 500


def binomial_cdf(count: int, chance: float) -> Floats:
    """The chance of at most 0, 1, ... `count` successes. Importing SciPy for this would take a third of a check."""
    successes = np.arange(count + 1)
    if count <= _MOST_EXACT_TOSSES:
        ways = np.array([math.comb(count, own) for own in range(count + 1)], float)
        return np.cumsum(ways * chance**successes * (1 - chance) ** (count - successes))
    # Each term over the one before it, in logarithms, since the terms themselves would overflow.
    ratios = (count - successes[:-1]) / successes[1:] * (chance / (1 - chance))
    logs = np.concatenate([[0], np.cumsum(np.log(ratios))])
    running = np.cumsum(np.exp(logs - logs.max()))
    return np.asarray(running / running[-1])


def mcnemar(fixes: Counts, regressions: Counts) -> Floats:
    """McNemar's mid-p, as in Fagerland, Lydersen and Laake (2013)."""
    total, fewer = fixes + regressions, np.minimum(fixes, regressions)
    up_to, below = np.zeros((2, len(total)))
    for count in set(total.tolist()):
        chosen, fewer_than = total == count, np.concatenate([[0], binomial_cdf(count, 0.5)])
        up_to[chosen], below[chosen] = fewer_than[fewer[chosen] + 1], fewer_than[fewer[chosen]]
    return np.where(total == 0, 1.0, np.where(fixes == regressions, 1 - (up_to - below) / 2, up_to + below))


def sign_flip(gains: Counts, trials: Counts, owners: Counts, count: int) -> Floats:
    """For each slice, the mid-p of its summed changes when each changed question's sign is a coin toss."""
    p, sizes = np.full(count, np.nan), np.abs(gains) / trials
    if len(sizes) and sizes.min() < sizes.max():
        for owner, part in enumerate(rows_by_code(owners, count)):
            if len(own := sizes[part]) and own.min() < own.max():
                p[owner] = _mixed_sizes(gains[part], trials[part])
    # McNemar's test is this same test where all changes have one size.
    if (alike := np.isnan(p)).any():
        p[alike] = mcnemar(*(np.bincount(owners[own], minlength=count)[alike] for own in (gains > 0, gains < 0)))
    return p


def _mixed_sizes(gains: Counts, trials: Counts) -> float:
    scale = math.lcm(*np.flatnonzero(np.bincount(trials)).tolist()) if trials.max() > 1 else 1
    differences = gains / trials
    if scale > _MOST_STEPS or np.abs(differences).sum() * scale > _MOST_STEPS:
        if len(differences) > _MOST_LISTED:
            return math.erfc(abs(differences.sum()) / math.sqrt(2 * np.square(differences).sum()))
        distance, observed = np.abs(signed_sums(differences)), abs(differences.sum())
        tied = np.isclose(distance, observed, rtol=1e-12, atol=0)
        return float(((distance > observed) & ~tied).mean() + tied.mean() / 2)
    steps = gains * (scale // trials)
    reach = int(np.abs(steps).sum())
    chances = _chances_of_sums(np.abs(steps), reach)
    distance, observed = np.abs(2 * np.arange(reach + 1) - reach), abs(int(steps.sum()))
    return float(np.clip(chances[distance > observed].sum() + chances[distance == observed].sum() / 2, 0, 1))


def _chances_of_sums(steps: Counts, reach: int) -> Floats:
    """Of each sum from 0 to `reach`, when each step is taken on a coin toss: a convolution."""
    if len(steps) <= _MOST_ADDED_ONE_BY_ONE:
        ways, filled = np.zeros(reach + 1), 1
        ways[0] = 1
        for step in np.sort(steps).tolist():
            ways[step : step + filled] += ways[:filled].copy()
            filled += step
        return ways / 2.0 ** len(steps)
    length = 1 << reach.bit_length()
    turns = np.exp(-2j * np.pi * np.arange(length // 2 + 1) / length)
    transform = np.ones_like(turns)
    for size, times in zip(*np.unique(steps, return_counts=True), strict=True):
        transform *= ((1 + turns**size) / 2) ** times
    return np.fft.irfft(transform, length)[: reach + 1]


def signed_sums(terms: Floats) -> Floats:
    """The sum under every choice of signs, for a few terms."""
    sums = np.zeros(1)
    for term in terms.tolist():
        sums = np.concatenate([sums + term, sums - term])
    return sums


def chance_of_at_least(terms: Floats) -> float:
    """That their sum is as large as it is, or larger, when each one's sign is a coin toss."""
    terms = terms[terms != 0]
    if len(terms) <= _MOST_LISTED:
        return float((signed_sums(terms) >= terms.sum() - 1e-9 * np.abs(terms).sum()).mean())
    # Half the smallest step counts ties in, as the listing does.
    return math.erfc((terms.sum() - np.abs(terms).min()) / math.sqrt(2 * np.square(terms).sum())) / 2


def holm(p: Floats) -> Floats:
    """Holm (1979)."""
    order = np.argsort(p, kind="stable")
    adjusted = np.empty_like(p)
    adjusted[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)), 1)
    return adjusted
