import math
from fractions import Fraction
from itertools import accumulate

import numpy as np
import pytest

from gate.measure import p_values, uncertainty
from gate.measure.p_values import binomial_cdf
from tests.small_runs import BASE, BLOCKED, check, from_results


def table(both, fixes, regressions, neither):
    base = "1" * both + "0" * fixes + "1" * regressions + "0" * neither
    candidate = "1" * both + "1" * fixes + "0" * regressions + "0" * neither
    return check(*from_results(g=(base, candidate))).figures.uncertainty


def test_published_tables():
    change = table(59, 6, 16, 80).overall
    assert (change.low, change.high, change.p) == pytest.approx((-0.119499, -0.003201, 0.034690), abs=1e-6)
    change = table(1, 1, 7, 12).overall
    assert (change.low, change.high) == pytest.approx((-0.508, -0.013), abs=1e-3)


def test_the_four_question_example():
    estimate = check(BASE, BLOCKED).figures.uncertainty
    assert estimate.macro == pytest.approx((-0.727965, 0.571964), abs=1e-6)
    assert estimate.overall.p == 0.75
    assert table(3, 0, 0, 1).overall.p == 1


def test_holm_never_reorders():
    assert p_values.holm(np.array([0.04, 0.01, 0.03, 0.5])) == pytest.approx([0.09, 0.04, 0.09, 0.5])


def test_questions_needed():
    estimate = uncertainty.Uncertainty(uncertainty.Change(0, 0, 1, 1), (0, 0), {}, discordance=0.1)
    assert estimate.questions_to_detect(0.05) == 312


def test_bounds_on_p95():
    assert uncertainty.count_for_upper_bound(0.95) == 72
    assert uncertainty.percentile_ranks(71, 0.95)[1] is None
    assert uncertainty.percentile_ranks(72, 0.95) == (64, 72)
    assert uncertainty.percentile_ranks(200, 0.95) == (184, 197)


def test_wilson():
    assert uncertainty.wilson(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)


@pytest.mark.parametrize("count", [0, 1, 53, 54, 700, 5_000])
@pytest.mark.parametrize("chance", [Fraction(1, 2), Fraction(19, 20)])
def test_binomial_chances_match_whole_number_arithmetic_far_into_the_tail(count, chance):
    wins, losses = chance.numerator, chance.denominator - chance.numerator
    terms = (math.comb(count, k) * wins**k * losses ** (count - k) for k in range(count + 1))
    want = [total / chance.denominator**count for total in accumulate(terms)]
    assert binomial_cdf(count, float(chance)).tolist() == pytest.approx(want, rel=1e-9, abs=1e-300)
