"""The draws of one rule, as a chart. It is apart from the words because the command line must not load Altair."""

import math
from collections import Counter
from fractions import Fraction

import altair as alt

from gate.calibration.draws import Calibration
from gate.judge.decision import Decision
from gate.present.charts import GREY, INK, RED, chart_of, colours
from gate.rules.definition import RuleResult
from gate.rules.outcomes import Comparison

_BINS = 30
_PAST, _WITHIN = _KINDS = ("Draws past the limit", "Draws within it")
_UNITS = {"rate": "points", "ms": "% of the limit", "own": "in the measure's own units"}


def charted_rules(decision: Decision, calibration: Calibration) -> dict[str, RuleResult]:
    """By title, the one that blocks most often first."""
    rules = [rule for rule in decision.rules if rule.comparison and calibration.comparisons(rule.name)]
    rules.sort(key=lambda rule: -sum(result.status == "block" for result in calibration.results[rule.name]))
    return {rule.title: rule for rule in rules}


def room_chart(calibration: Calibration, observed: RuleResult) -> alt.TopLevelMixin:
    assert observed.comparison is not None
    rooms = list(map(_room, calibration.comparisons(observed.name)))
    real = _room(observed.comparison)
    draws = calibration.any_rule.draws
    shown = [*rooms, real, Fraction(0)]
    width = (max(shown) - min(shown)) / _BINS or Fraction(1)
    # Zero is an edge, so that no bar mixes draws that block with draws that pass.
    bins = Counter(math.floor(room / width) for room in rooms)
    rows = [
        {
            "from": float(step * width),
            "to": float((step + 1) * width),
            "share": size / draws,
            "kind": _WITHIN if step >= 0 else _PAST,
        }
        for step, size in bins.items()
    ]
    unit = _UNITS[observed.comparison.measure.unit]
    scale = alt.Scale(padding=20, nice=False)
    across = alt.X("from:Q", title=f"Room left before the limit, {unit}", scale=scale, axis=alt.Axis(tickCount=7))
    headroom = alt.Scale(domain=[0, min(1, 1.15 * max(bins.values()) / draws)])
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


def _room(compared: Comparison) -> Fraction:
    return compared.margin if compared.measure.unit == "plain" else compared.room * 100
