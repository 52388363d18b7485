"""A ranking's charts. Users' text is only ever a value."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import altair as alt

from gate.base.display import abridge_all, amounts, approximate, change_of
from gate.base.measures import LATENCY, Measure
from gate.present.charts import AMBER, BLUE, GREY, INK, RED, ROW_LABEL, chart_of, colours, row_keys
from gate.ranking import words
from gate.ranking.ranking import Ranking
from gate.ranking.trend import Trend

MOST_GROUPS = 12

_KINDS = {"baseline": "square", "pass": "circle", "undecided": "diamond", "block": "triangle-down"}
_SHADES = (GREY, BLUE, AMBER, RED)


def groups_of(ranking: Ranking, measure: Measure) -> list[str]:
    """Those that lost the most in any run come first."""
    losses: dict[str, list[Fraction]] = {}
    for run in ranking.having(measure):
        for group, change in run.measures[measure.name].groups.items():
            losses.setdefault(group, []).append(measure.worsening(change))
    return sorted(losses, key=lambda group: (-max(losses[group]), group))


def heat_map(ranking: Ranking, measure: Measure) -> alt.TopLevelMixin:
    runs, groups = ranking.having(measure), groups_of(ranking, measure)[:MOST_GROUPS]
    rows: list[dict[str, Any]] = [
        {
            "row": row,
            "column": column,
            "run": run.name,
            "group": group,
            "gain": -approximate(measure.worsening(change)),
            "label": change_of(measure, change).removesuffix(" pts"),
        }
        for row, run in zip(row_keys([run.name for run in runs], 34), runs, strict=True)
        for column, group in zip(row_keys(groups, 24), groups, strict=True)
        if (change := run.measures[measure.name].groups.get(group)) is not None
    ]
    reach = max(abs(row["gain"]) for row in rows) or 1
    plain: dict[str, Any] = {
        "labelExpr": ROW_LABEL,
        "ticks": False,
        "domain": False,
        "labelOverlap": False,
        "labelFlush": False,
    }
    slant = -25 if len(groups) > 8 else 0
    base = chart_of(rows).encode(
        alt.X("column:N", title=None, scale=alt.Scale(paddingInner=0.03)).axis(
            orient="top", labelAngle=slant, labelLimit=125, **plain
        ),
        alt.Y("row:N", title=None, scale=alt.Scale(paddingInner=0.1)).axis(labelLimit=220, **plain),
        tooltip=_tooltip(run="Run", group="Group", label="Change"),
    )
    shade = alt.Scale(type="linear", domain=[-reach, 0, reach], range=[RED, GREY, BLUE], interpolate="rgb")
    strength = alt.ExprRef(f"0.12 + 0.55 * abs(datum.gain) / {reach!r}")
    return alt.layer(
        base.mark_rect(opacity=strength, cornerRadius=3).encode(alt.Color("gain:Q", scale=shade, legend=None)),
        base.mark_text(color=INK, fontSize=12).encode(text="label:N"),
    ).properties(height=alt.Step(28))


def trade_off(ranking: Ranking, quality: Measure, price: Measure) -> alt.TopLevelMixin:
    runs = ranking.having(quality, price)
    first = runs[0].measures
    points = [(ranking.baseline, "baseline", first[price.name].base, first[quality.name].base)]
    points += [
        (run.name, run.verdict, run.measures[price.name].candidate, run.measures[quality.name].candidate)
        for run in runs
    ]
    rows = [
        {"run": name, "short": short, "kind": kind, "x": approximate(x), "y": approximate(y)}
        | {"label": f"{amounts(quality, y)[0]} at {amounts(price, x)[0]}"}
        for short, (name, kind, x, y) in zip(abridge_all([name for name, *_ in points], 26), points, strict=True)
    ]
    base = chart_of(rows).encode(
        alt.X("x:Q", scale=alt.Scale(zero=False, padding=110, nice=False), axis=_axis(price)),
        alt.Y("y:Q", scale=alt.Scale(zero=False, padding=24, nice=False), axis=_axis(quality)),
        tooltip=_tooltip(run="Run", kind="Verdict", label="Result"),
    )
    # More names than this lie on top of each other; the others are in the tooltips.
    named = base.transform_window(place="row_number()").transform_filter("datum.place <= 7")
    names = named.mark_text(align="left", dx=10, fontSize=11, color=INK).encode(text="short:N")
    return alt.layer(_points(base), names).properties(height=320)


def over_time(trend: Trend, measure: Measure) -> alt.TopLevelMixin:
    values = trend.values(measure)
    rows = [
        {"step": step, "run": name, "y": approximate(values[name]), "label": amounts(measure, values[name])[0]}
        | {"kind": "baseline" if run is None else run.verdict}
        for step, (name, run) in zip(row_keys(list(values), 24), trend.runs.items(), strict=True)
    ]
    up = alt.Y("y:Q", scale=alt.Scale(zero=False, padding=12), axis=_axis(measure))
    across = alt.Axis(labelExpr=ROW_LABEL, labelAngle=-30, labelLimit=150, labelOverlap=len(rows) > 12)
    base = chart_of(rows).encode(
        alt.X("step:O", title=None, axis=across), up, tooltip=_tooltip(run="Run", kind="Verdict", label="Result")
    )
    level = chart_of([{"y": approximate(trend.first.measures[measure.name].base)}])
    baseline = level.mark_rule(color=GREY, strokeDash=[5, 3]).encode(up)
    return alt.layer(baseline, base.mark_line(color=GREY), _points(base)).properties(height=320)


def _points(base: alt.Chart) -> alt.Chart:
    shape = alt.Shape("kind:N", title=None, scale=alt.Scale(domain=list(_KINDS), range=list(_KINDS.values())))
    marks: alt.Chart = base.mark_point(filled=True, size=130, opacity=1)
    return marks.encode(colours("kind", list(_KINDS), _SHADES), shape)


def _axis(measure: Measure) -> alt.Axis:
    title = f"{words.title(measure)}{', ms' if measure == LATENCY else ''}"
    return alt.Axis(title=title, format="~%" if measure.unit == "rate" else ",~r", tickCount=5)


def _tooltip(**titles: str) -> Sequence[alt.Tooltip]:
    return [alt.Tooltip(f"{field}:N", title=title) for field, title in titles.items()]
