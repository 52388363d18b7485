"""Rules on pass rates."""

from dataclasses import replace
from fractions import Fraction

from gate import settings as kinds
from gate.display import abridge, count, listing, p_value, percents, points
from gate.exact import number_text
from gate.metrics import Figures, Slice
from gate.names import fold
from gate.rules.definition import MAX_EVIDENCE, Comparison, Outcome, Rule, Settings, not_measured
from gate.settings import Setting

_NO_GROUP_COLUMN = not_measured("no column gives the questions' groups", absent=True)
_MAX_DROP = Setting(kinds.share, Fraction(0), "The largest fall allowed, as a share of 1: 0.05 is 5 points.", "higher")


def _by_more_than(drop: Fraction) -> str:
    return f"by more than {number_text(drop * 100)} points" if drop else "at all"


def _drop(subject: str, rates: tuple[Fraction, Fraction], plain: tuple[float, float], allowed: Fraction) -> Outcome:
    before, after = rates
    comparison = Comparison(after, before - allowed, (plain[1], plain[0] - float(allowed)), "rate")
    before_text, after_text, _ = percents(before, after, comparison.bound)
    clause = f"{subject} {'fell' if after < before else 'rose'} from {before_text} to {after_text}"
    return Outcome(
        comparison.status,
        points(after - before, -allowed),
        f"limit {points(-allowed, after - before)}" if allowed else "must not fall",
        clause if after != before else f"{subject} stayed at {after_text}",
        comparison=comparison,
    )


def _slice_drop(subject: str, part: Slice, allowed: Fraction) -> Outcome:
    return _drop(subject, (part.base, part.candidate), (float(part.base), float(part.candidate)), allowed)


def _by_groups(figures: Figures, outcome: Outcome) -> Outcome:
    """With no groups, all questions are one. A fall in it blocks, but a fall in some real group would go unseen."""
    return outcome if figures.measures_groups or outcome.status == "block" else _NO_GROUP_COLUMN


def _macro(figures: Figures, settings: Settings) -> Outcome:
    # Added one by one: from Python 3.12, sum() compensates for the rounding that this is meant to show.
    before = after = total = 0.0
    for group in figures.groups:
        weight = float(figures.policy.weight(group.name))
        before += weight * float(group.base)
        after += weight * float(group.candidate)
        total += weight
    rates = figures.base.macro, figures.candidate.macro
    subject = "the group average" if figures.measures_groups else "the pass rate"
    return _by_groups(figures, _drop(subject, rates, (before / total, after / total), settings["max_drop"]))


def _overall(figures: Figures, settings: Settings) -> Outcome:
    return _slice_drop("the overall pass rate", figures.overall, settings["max_drop"])


def _groups(figures: Figures, settings: Settings) -> Outcome:
    own: Settings = {fold(name): drop for name, drop in settings["per_group"].items()}
    allowed: dict[str, Fraction] = {
        group.name: own.get(fold(group.name), settings["max_drop"]) for group in figures.groups
    }
    ranked = sorted(figures.groups, key=lambda group: group.change + allowed[group.name])
    over = [group.name for group in ranked if group.change < -allowed[group.name]]
    worst = _slice_drop(f"group {abridge(ranked[0].name, 50)}", ranked[0], allowed[ranked[0].name])
    clause = worst.clause if over else f"no group fell past its limit (nearest: {worst.clause})"
    if len(over) > 1:
        clause += f" ({count(len(over) - 1, 'other group')} also fell too far)"
    observed = f"{abridge(ranked[0].name, 20)} {worst.observed}"
    return _by_groups(figures, replace(worst, observed=observed, clause=clause, evidence=tuple(over[:MAX_EVIDENCE])))


def _floor(figures: Figures, settings: Settings) -> Outcome:
    rate, floor = figures.overall.candidate, settings["min_rate"]
    comparison = Comparison(rate, floor, (float(rate), float(floor)), "rate")
    rate_text, floor_text = percents(rate, floor)
    relation = "is below" if rate < floor else "meets"
    clause = f"the overall pass rate of {rate_text} {relation} the floor of {floor_text}"
    return Outcome(comparison.status, rate_text, f"at least {floor_text}", clause, comparison=comparison)


def _significant(figures: Figures, settings: Settings) -> Outcome:
    found, alpha = figures.uncertainty, settings["alpha"]
    falls = [(found.overall.p, "the overall pass rate", "overall")] if figures.overall.change < 0 else []
    if figures.paired.has_groups:
        fallen = (group.name for group in figures.groups if group.change < 0)
        falls += [(found.groups[name].p_holm, f"group {abridge(name, 50)}", name) for name in fallen]
    falls.sort()
    clear = [fall for fall in falls if fall[0] < alpha]
    limit = f"blocks below {number_text(alpha)}"
    if clear:
        smallest = p_value(clear[0][0], alpha)
        clause = f"{listing([subject for _, subject, _ in clear])} fell by more than chance explains ({smallest})"
        return Outcome("block", smallest, limit, clause, tuple(name for *_, name in clear[:MAX_EVIDENCE]))
    if not figures.measures_groups:
        return _NO_GROUP_COLUMN
    if not falls:
        return Outcome("pass", "nothing fell", limit, "neither the overall pass rate nor any group fell")
    smallest = p_value(falls[0][0], alpha)
    return Outcome("pass", smallest, limit, f"{falls[0][1]} fell, but chance could explain it ({smallest})")


def _describe_groups(settings: Settings) -> str:
    own = [f"{name} {_by_more_than(drop)}" for name, drop in settings["per_group"].items()]
    exceptions = f" (with their own limits: {listing(own, most=10)})" if own else ""
    return f"any group's pass rate falls {_by_more_than(settings['max_drop'])}{exceptions}"


MACRO_REGRESSION = Rule(
    "macro_regression",
    "Group average",
    _macro,
    lambda settings: f"the group average falls {_by_more_than(settings['max_drop'])}",
    "group",
    {"max_drop": _MAX_DROP},
    on_by_default=True,
)
GROUP_REGRESSION = Rule(
    "group_regression",
    "Each group",
    _groups,
    _describe_groups,
    "group",
    {"max_drop": _MAX_DROP, "per_group": Setting(kinds.by_group(kinds.share), {}, "Groups with their own limit.")},
)
OVERALL_REGRESSION = Rule(
    "overall_regression",
    "Overall pass rate",
    _overall,
    lambda settings: f"the overall pass rate falls {_by_more_than(settings['max_drop'])}",
    "ok",
    {"max_drop": _MAX_DROP},
)
OVERALL_FLOOR = Rule(
    "overall_floor",
    "Pass rate floor",
    _floor,
    lambda settings: f"the overall pass rate is below {number_text(settings['min_rate'] * 100)}%",
    "ok",
    {"min_rate": Setting(kinds.share, None, "The lowest overall pass rate allowed, as a share of 1.", "lower")},
)
SIGNIFICANT_REGRESSION = Rule(
    "significant_regression",
    "Significant fall",
    _significant,
    lambda settings: (
        "the overall pass rate or a group falls by more than chance explains "
        f"(p < {number_text(settings['alpha'])}, corrected for the number of groups)"
    ),
    "group",
    {"alpha": Setting(kinds.significance, Fraction(1, 20), "The p-value below which a fall blocks.", "lower")},
)
