from fractions import Fraction

import pytest

from gate.base.measures import LATENCY, OK, Measure
from gate.rules import limits
from gate.rules.outcomes import Figure, Number


def figure(measure, base, candidate):
    return Figure(measure, Number(Fraction(base), base), Number(Fraction(candidate), candidate))


@pytest.mark.parametrize("unit", ["rate", "ms", "plain"])
def test_a_floor_and_a_ceiling_hold_in_any_unit(unit):
    measure = Measure(name="grade", better="higher", unit=unit)
    assert limits.bound(figure(measure, 5, 3), "at least", Fraction(4)).status == "block"
    assert limits.bound(figure(measure, 5, 3), "at most", Fraction(4)).status == "pass"


@pytest.mark.parametrize(
    ("measure", "statuses"), [(OK, ["block", "pass", "pass"]), (LATENCY, ["pass", "pass", "block"])]
)
def test_worsening_follows_the_measures_direction(measure, statuses):
    assert [limits.worsening(figure(measure, 5, after), Fraction(1)).status for after in (3, 4, 7)] == statuses
