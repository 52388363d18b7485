"""Rules on pass rates."""

from dataclasses import replace
from fractions import Fraction

from gate.base.display import abridge, count, listing, p_value
from gate.base.measures import OK
from gate.base.names import fold
from gate.base.numbers import number_text
from gate.measure.figures import Figures
from gate.rules import limits, scopes
from gate.rules import settings as kinds
from gate.rules.definition import MAX_EVIDENCE, Outcome, Rule, Scope, Settings
from gate.rules.settings import Setting

_OVERALL = "the overall pass rate"
_MAX_DROP = Setting(
    kinds.share, Fraction(0), "The largest fall allowed, as a share of 1: 0.05 is 5 points.", looser="higher"
)


def _by_more_than(drop: Fraction) -> str:
    return f"by more than {number_text(drop * 100)} points" if drop else "at all"


def _drop(rule: Rule, figures: Figures, settings: Settings) -> Outcome:
    if rule.scope == Scope.OVERALL:
        return limits.worsening(rule.measure, scopes.mean_of(figures.overall, _OVERALL), settings["max_drop"])
    figure = scopes.group_average(
        figures.means(OK), "the group average of the pass rate" if figures.measures_groups else "the pass rate"
    )
    return scopes.if_grouped(figures, limits.worsening(rule.measure, figure, settings["max_drop"]))


def _drop_in_any_group(rule: Rule, figures: Figures, settings: Settings) -> Outcome:
    own: Settings = {fold(name): drop for name, drop in settings["per_group"].items()}
    allowed = {group.name: own.get(fold(group.name), settings["max_drop"]) for group in figures.groups}
    ranked = sorted(figures.groups, key=lambda group: group.change + allowed[group.name])
    over = [group.name for group in ranked if group.change < -allowed[group.name]]
    figure = scopes.mean_of(ranked[0], f"group {abridge(ranked[0].name, 50)}")
    worst = limits.worsening(rule.measure, figure, allowed[ranked[0].name])
    clause = worst.clause if over else f"no group fell past its limit (nearest: {worst.clause})"
    if len(over) > 1:
        clause += f" ({count(len(over) - 1, 'other group')} also fell too far)"
    observed = f"{abridge(ranked[0].name, 20)} {worst.observed}"
    return scopes.if_grouped(
        figures, replace(worst, observed=observed, clause=clause, evidence=tuple(over[:MAX_EVIDENCE]))
    )


def _floor(rule: Rule, figures: Figures, settings: Settings) -> Outcome:
    return limits.bound(rule.measure, scopes.mean_of(figures.overall, _OVERALL), "at least", settings["min_rate"])


def _beyond_chance(_: Rule, figures: Figures, settings: Settings) -> Outcome:
    found, alpha = figures.uncertainty, settings["alpha"]
    falls = [(found.overall.p, _OVERALL, "overall")] if figures.overall.change < 0 else []
    if figures.paired.has_groups:
        fallen = (group.name for group in figures.groups if group.change < 0)
        falls += [(found.groups[name].p_holm, f"group {abridge(name, 50)}", name) for name in fallen]
    limit = f"blocks below {number_text(alpha)}"
    if not falls:
        clause = "neither the overall pass rate nor any group fell"
        return scopes.if_grouped(figures, Outcome(status="pass", observed="nothing fell", limit=limit, clause=clause))
    falls.sort()
    clear, smallest = [fall for fall in falls if fall[0] < alpha], p_value(falls[0][0], alpha)
    if not clear:
        clause = f"{falls[0][1]} fell, but chance could explain it ({smallest})"
        return scopes.if_grouped(figures, Outcome(status="pass", observed=smallest, limit=limit, clause=clause))
    clause = f"{listing([subject for _, subject, _ in clear])} fell by more than chance explains ({smallest})"
    evidence = tuple(name for *_, name in clear[:MAX_EVIDENCE])
    return Outcome(status="block", observed=smallest, limit=limit, clause=clause, evidence=evidence)


def _describe_groups(settings: Settings) -> str:
    own = [f"{name} {_by_more_than(drop)}" for name, drop in settings["per_group"].items()]
    exceptions = f" (with their own limits: {listing(own, most=10)})" if own else ""
    return f"any group's pass rate falls {_by_more_than(settings['max_drop'])}{exceptions}"


MACRO_REGRESSION = Rule(
    name="macro_regression",
    title="Group average",
    limit=_drop,
    measure=OK,
    scope=Scope.GROUP_AVERAGE,
    describe=lambda settings: f"the group average falls {_by_more_than(settings['max_drop'])}",
    settings={"max_drop": _MAX_DROP},
    on_by_default=True,
)
GROUP_REGRESSION = Rule(
    name="group_regression",
    title="Each group",
    limit=_drop_in_any_group,
    measure=OK,
    scope=Scope.EACH_GROUP,
    describe=_describe_groups,
    settings={
        "max_drop": _MAX_DROP,
        "per_group": Setting(kinds.by_group(kinds.share), {}, "Groups with their own limit."),
    },
)
OVERALL_REGRESSION = Rule(
    name="overall_regression",
    title="Overall pass rate",
    limit=_drop,
    measure=OK,
    scope=Scope.OVERALL,
    describe=lambda settings: f"the overall pass rate falls {_by_more_than(settings['max_drop'])}",
    settings={"max_drop": _MAX_DROP},
)
OVERALL_FLOOR = Rule(
    name="overall_floor",
    title="Pass rate floor",
    limit=_floor,
    measure=OK,
    scope=Scope.OVERALL,
    describe=lambda settings: f"the overall pass rate is below {number_text(settings['min_rate'] * 100)}%",
    settings={
        "min_rate": Setting(kinds.share, None, "The lowest overall pass rate allowed, as a share of 1.", looser="lower")
    },
)
SIGNIFICANT_REGRESSION = Rule(
    name="significant_regression",
    title="Significant fall",
    limit=_beyond_chance,
    measure=OK,
    scope=Scope.EACH_GROUP,
    describe=lambda settings: (
        "the overall pass rate or a group falls by more than chance explains "
        f"(p < {number_text(settings['alpha'])}, corrected for the number of groups)"
    ),
    settings={
        "alpha": Setting(kinds.significance, Fraction(1, 20), "The p-value below which a fall blocks.", looser="lower")
    },
)
