"""A calibration in words, as a table and as a chart."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from fractions import Fraction

import altair as alt
from markupsafe import Markup

from gate.base.display import count, fixed, percent, points, sentence, shorten
from gate.calibration.draws import RARE, Calibration, Frequency
from gate.calibration.noise_aware import FALSE_BLOCKS
from gate.judge.decision import Decision
from gate.measure.figures import Figures
from gate.policy.model import Policy
from gate.present.charts import GREY, INK, RED, chart_of, colours
from gate.present.markup import table, tag
from gate.rules import RULES
from gate.rules.definition import RuleResult

_BINS = 30
_KINDS = ("Draws that block", "Draws that pass")


def share(frequency: Frequency) -> str:
    """Whole points, since the draws support no more; but neither end is reached by rounding."""
    text = fixed(frequency.rate * 100, 0)
    if text in ("0", "100") and 0 < frequency.rate < 1:
        return "under 1%" if text == "0" else "over 99%"
    return f"{text}%"


def headline(calibration: Calibration, *, doubted: bool) -> str:
    blocks = calibration.any_rule
    how_often = f"{share(blocks)} of the time" if blocks.times else f"in none of {blocks.draws:,} draws"
    if doubted:
        return f"If these were one system, the policy would block it {how_often}."
    return f"This policy would block an unchanged system {how_often}."


def precision(calibration: Calibration) -> str:
    return (
        f"From {calibration.any_rule.draws:,} seeded draws. The 95% ranges cover the luck of those draws only. "
        "Questions that gave the same result twice count as steady, so another two runs may well be noisier."
    )


def small_print(figures: Figures) -> str:
    changed = figures.overall.fixes + figures.overall.regressions
    return (
        f"A limit is widened until it blocks at most {percent(FALSE_BLOCKS)} of the draws, so a real change that small "
        "gets past it too. Rules on leaks and critical questions are never loosened. The fresh draws still swap "
        f"the same {count(changed, 'changed result')}: expect more false blocks from new runs."
    )


def rates_table(calibrations: Mapping[str, Calibration]) -> Markup:
    names = [name for name in RULES if any(name in own.results for own in calibrations.values())]
    columns = {
        title: [
            *(_cell(own.blocks(name)) if name in own.results else _quiet("off") for name in names),
            _cell(own.any_rule),
        ]
        for title, own in calibrations.items()
    }
    return table({"Rule": [*(RULES[name].title for name in names), tag("b", "Any of them")], **columns})


def explanation(decision: Decision, figures: Figures, calibration: Calibration) -> Iterator[str]:
    overall = figures.overall
    yield (
        f"Of {count(overall.questions, 'question')}, {overall.fixes:,} got better and {overall.regressions:,} got "
        "worse. Between runs of one system, each could as easily have gone the other way."
    )
    for rule in decision.rules_that("block"):
        if rule.name == "leak":
            yield "A confirmed leak is never noise: it blocks, whatever is found here."
        elif as_bad := calibration.as_bad_as(rule):
            meaning = "chance hardly explains it" if as_bad.rate < RARE else "chance alone could explain it"
            yield f"{sentence(rule.clause)} {share(as_bad).capitalize()} of the draws did as badly or worse: {meaning}."
    if "macro_regression" in decision.reasons:
        yield from _group_average(figures, decision.policy)
    if (critical := figures.paired.critical) is not None and (unsteady := critical & (figures.paired.gain != 0)).any():
        yield f"Critical, and not steady: {figures.paired.name(unsteady)}. Fix the answer or its grader; keep the rule."


def charted_rules(decision: Decision, calibration: Calibration) -> dict[str, RuleResult]:
    """By title, the one that blocks most often first."""
    rules = [rule for rule in decision.rules if rule.comparison and calibration.comparisons(rule.name)]
    rules.sort(key=lambda rule: -sum(result.status == "block" for result in calibration.results[rule.name]))
    return {rule.title: rule for rule in rules}


def room_chart(calibration: Calibration, observed: RuleResult) -> alt.TopLevelMixin:
    assert observed.comparison is not None
    rooms = [compared.room * 100 for compared in calibration.comparisons(observed.name)]
    real = observed.comparison.room * 100
    shown = [*rooms, real, Fraction(0)]
    width = (max(shown) - min(shown)) / _BINS or Fraction(1)
    # Zero is an edge, so that no bar mixes draws that block with draws that pass.
    bins = Counter(math.floor(value / width) for value in rooms)
    rows = [
        {
            "from": float(step * width),
            "to": float((step + 1) * width),
            "share": n / len(rooms),
            "kind": _KINDS[step >= 0],
        }
        for step, n in bins.items()
    ]
    unit = "points" if observed.comparison.measure.unit == "rate" else "% of the limit"
    scale = alt.Scale(padding=20, nice=False)
    across = alt.X("from:Q", title=f"Room left before the limit, {unit}", scale=scale, axis=alt.Axis(tickCount=7))
    headroom = alt.Scale(domain=[0, min(1, 1.15 * max(bins.values()) / len(rooms))])
    up = alt.Y("share:Q", title="Share of draws", scale=headroom, axis=alt.Axis(format="%", tickCount=4))
    bars = (
        chart_of(rows).mark_rect().encode(across, up, colours("kind", _KINDS, (RED, GREY)), x2="to:Q", y2=alt.datum(0))
    )
    line = chart_of([{"from": float(real), "label": "these runs"}]).encode(across)
    return alt.layer(
        bars,
        line.mark_rule(color=INK, strokeDash=[5, 3], strokeWidth=2),
        line.mark_text(align="left", baseline="top", dx=5, dy=3, color=INK).encode(y=alt.value(0), text="label:N"),
    ).properties(height=340)


def _group_average(figures: Figures, policy: Policy) -> Iterator[str]:
    fallen = [
        (weight / group.questions, group)
        for weight, group in zip(figures.shares, figures.groups, strict=True)
        if group.change < 0
    ]
    if fallen and len(figures.groups) > 1:
        worth, group = max(fallen, key=lambda entry: entry[0])
        yield (
            f"Group {shorten(group.name, 50)} has {count(group.questions, 'question')}, so a single one there moves "
            f"the group average by {points(worth).lstrip('+')}."
        )
    if not policy.rules["macro_regression"]["max_drop"]:
        yield "The policy allows no fall at all, and noise moves an average down as often as up."


def _cell(frequency: Frequency | None) -> Markup:
    if frequency is None:
        return _quiet("not measured")
    low, high = frequency.interval
    bounds = f" ({math.floor(low * 100)} to {min(math.ceil(high * 100), 100)}%)"
    return tag("span", tag("b", share(frequency)), _quiet(bounds), classes="pg-unbroken")


def _quiet(text: str) -> Markup:
    return tag("span", text, classes="pg-quiet")
