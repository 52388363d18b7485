"""A policy for future releases whose relative limits leave room for the noise that a calibration found."""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction

from gate.calibration.draws import SEED, Calibration, calibrate
from gate.measure.figures import Figures
from gate.policy.model import Policy
from gate.rules.definition import Comparison

FALSE_BLOCKS = Fraction(1, 40)
"""The share of draws that a widened limit may still block."""
FEWEST_QUESTIONS = 30

# For each setting that may move: its step, and the value at which a draw would be exactly on the limit.
# Floors and ceilings are requirements, and rules on leaks and critical questions have nothing to widen.
_WIDENED: Mapping[str, tuple[Fraction, Callable[[Fraction, Comparison], Fraction]]] = {
    "max_drop": (Fraction(1, 1000), lambda drop, compared: drop - compared.margin),
    "max_ratio": (Fraction(1, 100), lambda ratio, compared: ratio * compared.value / compared.bound),
}
_BACKSTOP = "significant_regression"


def noise_aware(figures: Figures, calibration: Calibration) -> Calibration | None:
    """The wider policy, calibrated on other draws than those that set it. None where no limit needs to move."""
    policy = calibration.policy
    for name, own in calibration.policy.rules.items():
        # A group's own limit is deliberate, and its draws would inflate the limit of all the others.
        if (drawn := calibration.comparisons(name)) and not own.get("per_group"):
            for key in own.keys() & _WIDENED.keys():
                policy = policy.with_rule(name, **{key: _limit(key, own[key], drawn)})
    if policy == calibration.policy:
        return None
    if figures.measures_groups and _allows_more_drop(calibration.policy, policy):
        # A wider limit would let a small but steady fall through; this rule still catches that.
        policy = policy.with_rule(_BACKSTOP)
    return calibrate(figures.paired, policy, SEED + 1)


def _limit(key: str, limit: Fraction, drawn: list[Comparison]) -> Fraction:
    step, on_the_limit = _WIDENED[key]
    worst_first = sorted((on_the_limit(limit, compared) for compared in drawn), reverse=True)
    needed = worst_first[math.floor(len(drawn) * FALSE_BLOCKS)]
    return limit if needed <= limit else math.ceil(needed / step) * step


def _allows_more_drop(old: Policy, new: Policy) -> bool:
    return any(own.get("max_drop") != new.rules[name].get("max_drop") for name, own in old.rules.items())
