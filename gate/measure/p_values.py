"""P-values: the sign-flip test, the binomial distribution, and Holm's correction.

The sign-flip test asks how often coin tosses on the signs of some changes would add up to as much as the changes do.
Each method of working that out takes all slices at once, and its work grows in step with the number of changes.
"""

import math
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
_Owners = NDArray[np.intp]
"""For each change, the number of its slice."""
_Tails = tuple[Floats, Floats]
"""For each slice, the chance of a sum beyond the observed one on one side, and the chance of exactly that sum."""

_MOST_LISTED = 12
_MOST_STEPS = 2_047
_MOST_SUMS_AT_ONCE = 2**20
_ROUNDING = 1e-10
_ONE_SIZE = 1e-12
_NEAR_ZERO = 0.1
_MOST_ROUNDS = 100
_MOST_EXACT_TOSSES = 53
_erfc = np.vectorize(math.erfc, otypes=[float])


def sign_flip(changes: Floats, owners: _Owners, count: int) -> Floats:
    """Each slice's two-sided mid-p. No change may be zero. Where all have one size, this is McNemar's test."""
    beyond, tied = _tails(changes, owners, count)
    is_balanced = np.abs(np.bincount(owners, changes, count)) <= _ROUNDING * np.bincount(owners, np.abs(changes), count)
    p = np.where(is_balanced, 1 - tied / 2, 2 * beyond + tied)
    return np.clip(p, 0, 1)


def chance_of_at_least(changes: Floats) -> float:
    """The chance that coin tosses on their signs give a sum as large as theirs, or larger."""
    changes = changes[changes != 0]
    (beyond,), (tied,) = _tails(changes, np.zeros(len(changes), np.intp), 1)
    return float(beyond + tied if changes.sum() > 0 else 1 - beyond)


def _tails(changes: Floats, owners: _Owners, count: int) -> _Tails:
    """Each slice goes to the first method that suits it. All are exact but the last."""
    sizes = np.abs(changes)
    moved, rises = np.bincount(owners, minlength=count), np.bincount(owners[changes > 0], minlength=count)
    total, squares = np.bincount(owners, sizes, count), np.bincount(owners, sizes**2, count)
    # If all go one way, nothing is beyond them, and one choice of signs ties.
    beyond, tied = np.zeros(count), np.where(moved > 0, 0.5**moved, 0)
    is_open = (rises > 0) & (rises < moved)

    def take(chosen: NDArray[np.bool_], values: Floats) -> tuple[Floats, _Owners]:
        """Marks these slices as settled, and gives their values with the slices numbered anew from 0."""
        is_open[chosen] = False
        kept = np.flatnonzero(chosen[owners])
        return values[kept], (np.cumsum(chosen) - 1)[owners[kept]]

    if (alike := is_open & (total**2 >= moved * squares * (1 - _ONE_SIZE))).any():
        is_open[alike] = False
        beyond[alike], tied[alike] = _by_counting(moved[alike], np.minimum(rises, moved - rises)[alike])
    if (few := is_open & (moved <= _MOST_LISTED)).any():
        beyond[few], tied[few] = _by_listing(*take(few, changes))
    step = _common_step(sizes) if (is_open & (moved <= _MOST_STEPS)).any() else None
    if step and (short := is_open & (np.rint(total / step) <= _MOST_STEPS)).any():
        beyond[short], tied[short] = _by_convolution(*take(short, np.rint(changes / step)))
    if (rest := is_open.copy()).any():
        beyond[rest], tied[rest] = _by_saddlepoint(*take(rest, changes)), 0
    return beyond, tied


def _by_counting(moved: NDArray[np.intp], fewer: NDArray[np.intp]) -> _Tails:
    """For changes of one size, where only the number of each sign counts. Fagerland, Lydersen and Laake (2013)."""
    beyond, up_to = np.zeros((2, len(moved)))
    for tosses in set(moved.tolist()):
        chosen, fewer_than = moved == tosses, np.concatenate([[0], binomial_cdf(tosses, 0.5)])
        beyond[chosen], up_to[chosen] = fewer_than[fewer[chosen]], fewer_than[fewer[chosen] + 1]
    return beyond, up_to - beyond


def _by_listing(changes: Floats, owners: _Owners) -> _Tails:
    """For a few changes, by trying every choice of signs."""
    moved, in_order = np.bincount(owners), changes[np.argsort(owners, kind="stable")]
    starts, (beyond, tied) = np.cumsum(moved) - moved, np.zeros((2, len(moved)))
    for size in set(moved.tolist()):
        # The last sign stays a plus: the other half of the sums mirror these.
        signs = 1.0 - 2 * (np.arange(2 ** (size - 1)) >> np.arange(size)[:, None] & 1)
        alike = np.flatnonzero(moved == size)
        for slices in np.array_split(alike, -(-len(alike) * 2**size // _MOST_SUMS_AT_ONCE)):
            terms = in_order[starts[slices, None] + np.arange(size)]
            terms /= np.abs(terms).sum(axis=1, keepdims=True)
            sums, observed = np.abs(terms @ signs), np.abs(terms.sum(axis=1, keepdims=True))
            beyond[slices] = np.count_nonzero(sums > observed + _ROUNDING, axis=1) / 2**size
            ties = np.count_nonzero(sums >= observed - _ROUNDING, axis=1) / 2**size - beyond[slices]
            tied[slices] = np.where(observed[:, 0] > _ROUNDING, ties, 2 * ties)
    return beyond, tied


def _common_step(sizes: Floats) -> float | None:
    """The largest step of which all are whole multiples, as 0.01 is of scores with two decimals."""
    shares, steps = sizes / sizes.max(), 1
    while len(off := np.flatnonzero(np.abs(shares * steps - np.rint(shares * steps)) > 1e-6 * shares * steps)):
        finer = Fraction(shares[off[0]] * steps).limit_denominator(_MOST_STEPS).denominator
        if finer == 1 or (steps := steps * finer) > _MOST_STEPS:
            return None
    return float(sizes.max()) / steps


def _by_convolution(steps: Floats, owners: _Owners) -> _Tails:
    """The chance of each sum of the steps that go one way, from the product of their Fourier transforms."""
    reach, rise = np.bincount(owners, np.abs(steps)), np.bincount(owners, np.maximum(steps, 0))
    fewer, lengths = np.minimum(rise, reach - rise).astype(np.intp), 2 ** np.frexp(reach)[1]
    sizes, kinds = np.unique(np.abs(steps).astype(np.intp), return_inverse=True)
    times = np.bincount(owners * len(sizes) + kinds, minlength=len(reach) * len(sizes)).reshape(len(reach), -1)
    beyond, tied = np.zeros((2, len(reach)))
    for length in set(lengths.tolist()):
        of_one_step = np.log((1 + np.exp(-2j * np.pi * np.arange(length) / length)) / 2)
        logs = of_one_step[np.outer(sizes, np.arange(length // 2 + 1)) & (length - 1)]
        alike = np.flatnonzero(lengths == length)
        for slices in np.array_split(alike, -(-len(alike) * length // _MOST_SUMS_AT_ONCE)):
            chances = np.fft.irfft(np.exp(times[slices] @ logs), length)
            beyond[slices] = (chances * (np.arange(length) < fewer[slices, None])).sum(axis=1)
            tied[slices] = chances[np.arange(len(slices)), fewer[slices]]
    return np.maximum(beyond, 0), np.maximum(tied, 0)


def _by_saddlepoint(changes: Floats, owners: _Owners) -> Floats:
    """Daniels (1955), as docs/statistics.md gives it. It is written in exp(-2·t·d), so that far tails stay exact."""
    changes = changes / np.sqrt(np.bincount(owners, changes**2))[owners]
    sizes, distance = np.abs(changes), np.abs(np.bincount(owners, changes))
    shortfall = 2 * np.minimum(*(np.bincount(owners, np.maximum(signed, 0)) for signed in (changes, -changes)))
    # Newton's first step from 0 lands on the distance.
    tilt = distance.copy()
    for _ in range(_MOST_ROUNDS):
        decay = np.exp(-2 * tilt[owners] * sizes)
        lost = 2 * sizes * decay / (1 + decay)
        curvature = np.bincount(owners, 2 * lost * sizes / (1 + decay))
        step = (np.bincount(owners, lost) - shortfall) / curvature
        if (step <= 1e-6 * np.maximum(tilt, _NEAR_ZERO)).all():
            break
        tilt += step
    exponent = np.bincount(owners, math.log(2) - np.log1p(decay)) - tilt * shortfall
    is_far = distance > _NEAR_ZERO
    w, u = (np.where(is_far, term, 1) for term in (np.sqrt(2 * np.abs(exponent)), tilt * np.sqrt(curvature)))
    tail = _erfc(np.where(is_far, w + np.log(u / w) / w, distance) / math.sqrt(2)) / 2
    # Where a few changes dwarf the rest it comes out too high, and Chernoff's bound, which always holds, is nearer.
    return np.asarray(np.minimum(tail, np.minimum(np.exp(-exponent), 0.5)))


def binomial_cdf(count: int, chance: float) -> Floats:
    """The chance of at most 0, 1, ... `count` successes. Importing SciPy for this would take a third of a check."""
    successes = np.arange(count + 1)
    if count <= _MOST_EXACT_TOSSES:
        ways = np.array([math.comb(count, chosen) for chosen in range(count + 1)], float)
        return np.cumsum(ways * chance**successes * (1 - chance) ** (count - successes))
    # Each term over the one before it, in logarithms, since the terms themselves would overflow.
    ratios = (count - successes[:-1]) / successes[1:] * (chance / (1 - chance))
    logs = np.concatenate([[0], np.cumsum(np.log(ratios))])
    running = np.cumsum(np.exp(logs - logs.max()))
    return np.asarray(running / running[-1])


def holm(p: Floats) -> Floats:
    """Each p-value, corrected for the number of the others. Holm (1979)."""
    order = np.argsort(p, kind="stable")
    adjusted = np.empty_like(p)
    adjusted[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)), 1)
    return adjusted
