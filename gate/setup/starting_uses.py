"""What a column starts with in each role. A pass mark, a unit and a doubtful direction are left to the user."""

import numpy as np

from gate.base import name_hints, names
from gate.base.measures import COST_RATIO
from gate.base.scales import SHARES, scale_of
from gate.pairing.inventory import Role
from gate.pairing.inventory_problems import suggestion
from gate.policy.starting_limits import starting_limits
from gate.runs.contents import Kind
from gate.runs.flags import INVALID, read_flags
from gate.setup.survey import Surveyed
from gate.setup.uses import Use


def starting_use(column: Surveyed, role: str, why: str = "") -> Use:
    return Use(role, starting_entry(column, role), why)


def starting_entry(column: Surveyed, role: str | None) -> dict[str, object]:
    profile = column.profile
    if role == column.use.role:
        return dict(column.use.entry)
    if role == Role.SCORE and profile.kind == Kind.LABEL:
        return {"one_of": None, "better": None, **starting_limits(None, SHARES, np.zeros(0), is_yes_no=True)}
    if role == Role.SCORE:
        is_yes_no = profile.kind == Kind.YES_NO
        baseline = profile.baseline if is_yes_no else column.baseline
        limits = starting_limits(profile.better, scale_of(profile.name, baseline), baseline, is_yes_no=is_yes_no)
        return {"better": profile.better, **limits, **({"optional": True} if column.blanks_coincide else {})}
    if role == Role.COST:
        return {"max_ratio": COST_RATIO}
    if role == "latency":
        # The gate reads a unit from the end of a heading, which in a side-by-side sheet may be the run's name.
        unit = names.unit_of(column.name)
        return {"unit": unit} if unit and column.spec.baseline_column else {}
    return _test(column, role) if role in names.FLAG_FIELDS and profile.columns else {}


def _test(column: Surveyed, field: str) -> dict[str, object]:
    profile = column.profile
    if profile.kind == Kind.NUMBER:
        return {"at_most" if field == "ok" and profile.better == "lower" else "at_least": None}
    if profile.kind != Kind.YES_NO:
        return {"one_of": None}
    suggested = suggestion(field, profile.run, profile.column)
    if suggested.operands == (False,):
        return {"equals": False}
    if field == "ok":
        is_plain = not suggested.test or name_hints.suggests_a_verdict(column.name) or profile.better == "higher"
    else:
        is_plain = name_hints.says_that_yes_is(column.name, field)
    knows_every_word = all((read_flags(own.values, field) != INVALID).all() for own in profile.columns.values())
    return {} if is_plain and knows_every_word else {"equals": None}
