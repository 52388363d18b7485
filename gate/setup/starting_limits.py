"""What a column starts with in each role. A pass mark, a unit and a doubtful direction are left to the user."""

import math
from fractions import Fraction

import numpy as np

from gate.base import name_hints, names
from gate.base.measures import Direction
from gate.base.stated_scale import stated_scale
from gate.pairing.inventory_problems import suggestion
from gate.pairing.shown_measures import direction_of
from gate.runs.flags import INVALID, read_flags
from gate.setup.survey import Profile
from gate.setup.uses import COST, SCORE, Use

ALPHA = Fraction(1, 20)
MEAN_SHARE, QUESTION_SHARE, GROUP_SHARE = Fraction(1, 20), Fraction(1, 5), Fraction(1, 2)
"""Of a score's scale: how far its mean, one question and a group may worsen. From 1 to 5: 0.2, 1 and 2."""


def starting_use(profile: Profile, role: str, why: str = "") -> Use:
    return Use(role, starting_entry(profile, role), why)


def starting_entry(profile: Profile, role: str | None) -> dict[str, object]:
    if role == profile.use.role:
        return dict(profile.use.entry)
    if role == SCORE:
        better, (bottom, top) = known_direction(profile), scale_of(profile)
        # A harm that the baseline never shows gets no allowance.
        if better == "lower" and not profile.numbers[0].any():
            bottom = top = Fraction(0)
        limits = {"max_worse": (top - bottom) * MEAN_SHARE, "alpha": ALPHA, "question_tolerance": top * QUESTION_SHARE}
        # A small group could collapse within those: the mean hardly moves, and its own test cannot reach alpha.
        return {"better": better, **limits, "group_max_worse": (top - bottom) * GROUP_SHARE}
    if role == COST:
        return {"max_ratio": Fraction(6, 5)}
    if role == "latency":
        # The gate reads a unit from the end of a heading, which in a side-by-side sheet may be the run's name.
        unit = names.unit_of(profile.name)
        return {"unit": unit} if unit and profile.spec.baseline_column else {}
    return _test(profile, role) if role in names.FLAG_FIELDS and profile.sides else {}


def scale_of(profile: Profile) -> tuple[Fraction, Fraction]:
    """Its bottom and its top: the heading's, or else the baseline's, so that no candidate widens its own limits."""
    numbers = profile.numbers[0] if profile.sides else np.zeros(0)
    if stated := stated_scale(profile.name):
        return Fraction(stated[0]), Fraction(stated[1])
    # Not the very highest, which may be a slip of the hand or a code for an error.
    highest = float(np.quantile(np.abs(numbers), 0.9, method="lower")) if len(numbers) else 0
    if highest <= 10:
        return Fraction(int(highest > 1 and numbers.min() >= 1)), Fraction(max(math.ceil(highest), 1))
    return Fraction(0), Fraction(100) if 50 < highest <= 100 else Fraction(f"{highest:.1g}")


def known_direction(profile: Profile) -> Direction | None:
    if profile.entry is None:
        return name_hints.direction_of(profile.name) if profile.use.role == "ok" else None
    better, numbers = direction_of(profile.entry), profile.numbers[0]
    is_only_a_name = profile.entry.column.name not in profile.entry.run.table.directions
    # Some tools score "hallucination" 1 where there is none. A live system seldom does harm on most questions.
    is_high = len(numbers) and numbers.mean() > sum(scale_of(profile)) / 2
    return None if better == "lower" and is_only_a_name and is_high else better


def reads_plainly(profile: Profile, field: str) -> bool:
    """Whether every cell is a word that the field knows."""
    return all((read_flags(column.values, field) != INVALID).all() for column in profile.sides.values())


def _test(profile: Profile, field: str) -> dict[str, object]:
    run, column = list(profile.sides.items())[-1]
    if profile.kind == "numbers":
        lower = field == "ok" and known_direction(profile) == "lower"
        return {"at_most" if lower else "at_least": None}
    if profile.kind != "yes or no":
        return {"one_of": None}
    suggested = suggestion(field, run, column)
    if suggested.operands == (False,):
        return {"equals": False}
    if field == "ok":
        is_plain = not suggested.test or name_hints.suggests_a_verdict(profile.name)
    else:
        is_plain = name_hints.says_that_yes_is(profile.name, field)
    return {} if is_plain and reads_plainly(profile, field) else {"equals": None}
