"""A policy for future releases whose relative limits leave room for the noise that a calibration found."""

import math
from collections.abc import Iterator
from fractions import Fraction

from gate.calibration.draws import SEED, Calibration, calibrate
from gate.policy.model import Policy
from gate.rules.definition import Comparison, Rule

FALSE_BLOCKS = Fraction(1, 40)
"""The share of draws that a widened limit may still block. The limits on scores and costs have one between them."""

# Floors and ceilings are requirements. Pass marks and tolerances say whether a critical question regressed.
_WIDENED = ("max_drop", "max_ratio", "max_worse", "group_max_worse")
_STEPS = {"max_drop": Fraction(1, 1000), "max_ratio": Fraction(1, 100)}
_ALPHA = Fraction(1, 20)


def noise_aware(calibration: Calibration) -> Calibration | None:
    """The wider policy, calibrated on other draws than those that set it. None where no limit needs to move."""
    policy = old = calibration.policy
    limits = list(_movable(calibration))
    on_scores = [name for name, _ in limits if old.definitions[name].measure.table]
    for name, key in limits:
        false_blocks = FALSE_BLOCKS / len(on_scores) if name in on_scores else FALSE_BLOCKS
        limit = old.rules[name][key]
        worst_first = sorted((_needed(key, limit, own) for own in calibration.comparisons(name, key)), reverse=True)
        if (needed := worst_first[math.floor(len(worst_first) * false_blocks)]) > limit:
            wider = policy.with_rule(name, **{key: _rounded_up(key, needed)})
            policy = _with_backstop(wider, old.definitions[name], calibration.pairs[0].has_groups)
    return None if policy == old else calibrate(calibration.pairs, policy, SEED + 1)


def _movable(calibration: Calibration) -> Iterator[tuple[str, str]]:
    for name, own in calibration.policy.rules.items():
        # A group's own limit is deliberate, and its draws would inflate the limit of all the others.
        if calibration.comparisons(name) and not own.get("per_group"):
            yield from ((name, key) for key in _WIDENED if own.get(key) is not None)


def _needed(key: str, limit: Fraction, compared: Comparison) -> Fraction:
    """The setting at which this draw would be exactly on the limit. No ratio reaches up from a cost of nothing."""
    if key != "max_ratio":
        return limit - compared.margin
    return limit * compared.value / compared.bound if compared.bound > 0 else limit


def _rounded_up(key: str, needed: Fraction) -> Fraction:
    """A score's own unit has no natural step, so it keeps two digits."""
    step = _STEPS.get(key) or Fraction(10) ** (math.floor(math.log10(needed)) - 1)
    return math.ceil(needed / step) * step


def _with_backstop(policy: Policy, widened: Rule, has_groups: bool) -> Policy:
    """A wider limit would let a small but steady fall through. A test against chance still catches that."""
    if widened.measure.table == "scores":
        return policy.with_rule(widened.name, alpha=policy.rules[widened.name]["alpha"] or _ALPHA)
    # That test needs groups, so it would leave undecided a policy that does without them.
    can_test = has_groups or policy.groups is not None or widened.needs == "group"
    return policy.with_rule("significant_regression") if widened.measure.counts_passes and can_test else policy
