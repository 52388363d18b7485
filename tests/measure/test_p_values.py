from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate.measure.p_values import chance_of_at_least, sign_flip
from tests.setup.setups import sheet
from tests.small_runs import check


def p_of(changes):
    return sign_flip(np.array(changes, float), np.zeros(len(changes), int), 1)[0]


def ways_to_each_sum(steps):
    ways = Counter({0: 1})
    for step in steps:
        before, ways = ways, Counter()
        for total, times in before.items():
            ways.update({total + step: times, total - step: times})
    return ways


def exact(steps):
    ways, observed = ways_to_each_sum(steps), abs(sum(steps))
    doubled = sum(times * (2 * (abs(total) > observed) + (abs(total) == observed)) for total, times in ways.items())
    return doubled / 2 ** (len(steps) + 1) if steps else 1


STEPS = st.lists(st.integers(-9, 9).filter(bool), max_size=30)


@given(st.lists(STEPS, min_size=1, max_size=4), st.sampled_from([1, 0.01, 1 / 3]))
def test_few_steps_are_exact_in_every_slice_at_once(slices, unit):
    changes = np.array([step * unit for steps in slices for step in steps], float)
    owners = np.array([number for number, steps in enumerate(slices) for _ in steps], int)
    assert sign_flip(changes, owners, len(slices)).tolist() == pytest.approx(list(map(exact, slices)), abs=1e-12)


@given(STEPS)
def test_the_one_sided_chance_counts_ties_in(steps):
    want = sum(times for total, times in ways_to_each_sum(steps).items() if total >= sum(steps)) / 2 ** len(steps)
    assert chance_of_at_least(np.array(steps) / 10) == pytest.approx(want, abs=1e-12)


def test_a_p_value_that_a_float_can_hold_is_exact_since_it_may_equal_alpha():
    assert [p_of([-1] * 3), p_of([1] + [-1] * 4), p_of([-1] * 50)] == [1 / 8, 7 / 32, 2.0**-50]


def test_changes_that_span_nine_powers_of_ten():
    assert p_of([1, 1e-4, -1e-9]) == 0.375


@pytest.mark.parametrize("shift", [0, 2, 6, 12])
def test_many_steps_are_within_a_hundredth_of_the_exact_value(shift):
    steps = [int(step) for step in np.random.default_rng(shift).integers(-60, 60, 120) + shift if step]
    assert p_of(steps) == pytest.approx(exact(steps), rel=0.01)


def test_skewed_changes_that_are_beyond_chance_are_seldom_missed():
    random = np.random.default_rng(0)
    drawn = [np.ceil(random.lognormal(6, 1.5, 14)) * random.choice([-1, 1], 14, p=[0.85, 0.15]) for _ in range(120)]
    clear = [changes for changes in drawn if exact(changes.astype(int).tolist()) < 0.05]
    assert len(clear) > 40
    assert sum(p_of(changes) >= 0.05 for changes in clear) <= 0.05 * len(clear)


def test_one_tiny_change_the_other_way_hides_nothing():
    assert p_of([-1] * 12 + [1e-9]) == pytest.approx(3 / 2**13, rel=0.4)


@pytest.mark.parametrize("worse", [12, 13, 40])
def test_one_more_worse_question_never_turns_a_block_into_a_pass(worse):
    after = [0.05, *(0.949 - 0.0001237 * n for n in range(worse - 1))]
    policy = 'groups = ["all"]\n[scores.s]\nbetter = "higher"\nalpha = 0.05'
    decision = check(sheet(id=range(worse), s=[0.95] * worse), sheet(id=range(worse), s=after), policy)
    assert (decision.reasons, decision.measures["s"].p) == (["scores.s"], 2.0**-worse)
