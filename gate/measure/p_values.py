"""The binomial distribution, and Holm's correction."""

import math

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_MOST_EXACT_TOSSES = 53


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


def holm(p: Floats) -> Floats:
    """Holm (1979)."""
    order = np.argsort(p, kind="stable")
    adjusted = np.empty_like(p)
    adjusted[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)), 1)
    return adjusted
