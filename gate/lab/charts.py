"""Number lines: a lane for each way of working, with its limit and where it puts the candidate."""

import json
from collections.abc import Callable, Sequence
from fractions import Fraction

import altair as alt

from gate.lab.latency_limit import LatencyPair
from gate.lab.percentile import LatencyLists
from gate.lab.working import Working
from gate.present.charts import BLUE, INK, RED, chart_of, colours

_FLOATS_EACH_SIDE = 2
_CANDIDATE, _OVER = "Candidate", "Over the limit"


def float_line(pair: LatencyPair) -> alt.TopLevelMixin:
    """Positions count the gaps between floats, since a chart's own floats could not tell these values apart."""
    floats = pair.floats_around_limit(_FLOATS_EACH_SIDE)
    middle, next_up = map(Fraction, floats[_FLOATS_EACH_SIDE : _FLOATS_EACH_SIDE + 2])

    def place(ms: Fraction) -> float:
        return float((ms - middle) / (next_up - middle))

    ticks = [place(Fraction(value)) for value in floats]
    # The shortest form would label a float 121.2 and draw it beside the real 121.2.
    labels = f"{json.dumps([f'{value:.18g}' for value in floats])}[indexof({ticks}, datum.value)]"
    title = "Each grey line is a float, in ms. There are none in between."
    axis = alt.Axis(
        values=ticks, labelExpr=labels, labelLimit=200, labelOverlap="parity", labelFlush=False, title=title, grid=False
    )
    return _lanes(pair.workings, place, ticks, (ticks[0] - 0.6, ticks[-1] + 0.6), axis)


def percentile_line(lists: LatencyLists) -> alt.TopLevelMixin:
    measured = sorted(set(lists.candidate))
    ends = [*measured, *(float(working.comparison.bound) for working in lists.workings if working.comparison)]
    room = (max(ends) - min(ends) or max(ends)) / 12
    axis = alt.Axis(title="Each grey line is a latency that the candidate really had, in ms.", grid=False, tickCount=8)
    return _lanes(lists.workings, float, measured, (max(0, min(ends) - room), max(ends) + room), axis)


def _lanes(
    workings: Sequence[Working],
    place: Callable[[Fraction], float],
    uprights: Sequence[float],
    span: tuple[float, float],
    axis: alt.Axis,
) -> alt.TopLevelMixin:
    low, high = span
    rows = []
    for working in workings:
        assert working.comparison is not None
        at = place(working.comparison.value)
        rows.append(
            {
                "lane": working.title,
                "at": min(high, max(low, at)),
                "limit": min(high, max(low, place(working.comparison.bound))),
                "end": high,
                "shape": "triangle-left" if at < low else "triangle-right" if at > high else "circle",
                "below": "off the chart" * (at < low),
                "above": "off the chart" * (at > high),
            }
        )
    scale = alt.Scale(domain=list(span), nice=False, zero=False)
    at_x, limit_x = (alt.X(field, type="quantitative", scale=scale, axis=axis) for field in ("at", "limit"))
    names = alt.Axis(title=None, ticks=False, domain=False, labelLimit=170, labelPadding=10)
    lane = chart_of(rows).encode(alt.Y("lane:N", sort=None, axis=names, scale=alt.Scale(paddingInner=0.18)))
    colour = colours("part", (_CANDIDATE, _OVER), (BLUE, RED))
    zone, candidate = (lane.transform_calculate(part=json.dumps(part)).encode(colour) for part in (_OVER, _CANDIDATE))
    return alt.layer(
        chart_of([{"at": at} for at in uprights]).mark_rule(color=INK, opacity=0.25).encode(at_x),
        zone.mark_rect(opacity=0.16).encode(limit_x, alt.X2("end:Q")),
        lane.mark_rect(stroke=RED, strokeWidth=2).encode(limit_x, alt.X2("limit:Q")),
        candidate.mark_point(filled=True, size=150, opacity=1).encode(at_x, alt.Shape("shape:N", scale=None)),
        lane.mark_text(align="left", dx=10, color=INK).encode(at_x, text="below:N"),
        lane.mark_text(align="right", dx=-10, color=INK).encode(at_x, text="above:N"),
    ).properties(height=alt.Step(34))
