"""Altair charts of bars, points and lines, and what all charts share.

Data is aggregated first and has fixed column names. Users' text is only ever a value.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, Literal

import altair as alt

from gate.base.display import (
    abridge_all,
    amounts,
    approximate,
    change_of,
    duration,
    durations,
    percentile_name,
    points,
    score,
    span,
)
from gate.base.measures import Measure
from gate.explore.groups import GroupRow
from gate.explore.latency import Distribution
from gate.measure.figures import Figures, worst_groups
from gate.measure.means import Slice
from gate.present.changes import Contribution, direction

GREY, BLUE, RED, AMBER = "#98a2b3", "#2f6fde", "#d64545", "#d98a1f"
INK = "currentColor"
"""The page's own text colour, light or dark."""

ROW_LABEL = "slice(datum.value, 4)"
"""Undoes `row_keys` on an axis."""

PICK = "pick"
"""The selection that a click on a chart makes, and the field that it reports."""

RUNS = ("Baseline", "Candidate")
_MEASURES = ("Overall pass rate", "Group average")


def chart_of(rows: Sequence[Mapping[str, Any]]) -> alt.Chart:
    return alt.Chart(alt.InlineData(values=list(rows)))


def spec_of(chart: alt.TopLevelMixin) -> dict[str, Any]:
    """The tests validate each chart against the schema, which takes longer than drawing it."""
    return chart.to_dict(validate=False)


def colours(field: str, names: Sequence[str], shades: Sequence[str]) -> alt.Color:
    legend = alt.Legend(orient="top", title=None, offset=2, padding=0, symbolOpacity=1)
    return alt.Color(field, type="nominal", scale=alt.Scale(domain=list(names), range=list(shades)), legend=legend)


def rows_axis(limit: int) -> alt.Y:
    """Rows are keyed by position, since a group may be named like a summary row, and long names must stay apart."""
    axis = alt.Axis(
        labelExpr=ROW_LABEL, labelLimit=limit, ticks=False, domain=False, labelOverlap=False, labelFlush=False
    )
    return alt.Y("row:N", title=None, axis=axis)


def row_keys(names: Sequence[str], most: int) -> list[str]:
    return [f"{position:03d} {label}" for position, label in enumerate(abridge_all(names, most))]


def counts(sizes: Mapping[str, int]) -> alt.TopLevelMixin:
    """A bar for each of a few kinds of question. A click picks a position in `sizes`."""
    rows = [
        {PICK: position, "row": key, "size": size, "label": f"{size:,}", "about": f"{name}: {size:,}"}
        for position, (key, (name, size)) in enumerate(zip(row_keys(list(sizes), 50), sizes.items(), strict=True))
    ]
    scale = alt.Scale(range=[0, alt.ExprRef("max(20, width - 50)")], nice=False)
    base = chart_of(rows).encode(alt.X("size:Q", axis=None, scale=scale), rows_axis(260))
    bars = base.mark_bar(cornerRadiusEnd=2, color=AMBER, cursor="pointer").encode(description="about:N")
    return alt.layer(
        bars.add_params(alt.selection_point(PICK, fields=[PICK], toggle=False)),
        base.mark_text(align="left", dx=5, fontSize=13, color=INK, aria=False).encode(text="label:N"),
    ).properties(height=alt.Step(28))


def latency_bars(latencies: Sequence[Fraction], limit: Fraction | None, unit: str) -> alt.TopLevelMixin:
    *labels, limit_label = durations(*latencies, limit or latencies[0], unit=unit)
    rows = [
        {"run": run, "ms": approximate(ms), "label": f"{run} {label}"}
        for run, ms, label in zip(RUNS, latencies, labels, strict=True)
    ]
    scale = alt.Scale(domain=[0, approximate(max(*latencies, limit or Fraction(0)) * Fraction(103, 100))], nice=False)
    across = alt.X("ms:Q", axis=None, scale=scale)
    base = chart_of(rows).encode(alt.Y("run:N", axis=None, scale=alt.Scale(paddingOuter=0.2)))
    layers = [
        base.mark_bar(cornerRadiusEnd=2, size=22).encode(across, colours("run", RUNS, (GREY, BLUE)).legend(None)),
        base.mark_text(align="left", dy=-20, fontSize=13, color=INK).encode(x=alt.value(0), text="label:N"),
    ]
    if limit is not None:
        line = chart_of([{"ms": approximate(limit), "label": f"limit {limit_label}"}]).encode(across)
        side: Literal["left", "right"] = "right" if 2 * limit > max(latencies) else "left"
        layers += [
            line.mark_rule(color=RED, strokeDash=[5, 3], strokeWidth=2),
            line.mark_text(align=side, dy=8, fontSize=12, color=INK).encode(y=alt.value("height"), text="label:N"),
        ]
    return alt.layer(*layers).properties(height=alt.Step(52))


def changes(rows: Sequence[GroupRow]) -> alt.TopLevelMixin:
    """Each slice's change in one measure, with its interval."""
    measure = rows[0].measure
    worse, better = (direction(measure, measure.worsening(sign)) for sign in (1, -1))
    kinds = (f"Clearly {worse}", "Not certain", "Could be chance", f"Clearly {better}")
    factor, title = (100, "Change, points") if measure.unit == "rate" else (1, "Change in the mean")

    def kind_of(row: GroupRow) -> str:
        clear = kinds[0] if measure.worsening(row.part.change) > 0 else kinds[3]
        return {"clear": clear, "stands out": kinds[1], "chance": kinds[2]}[row.change.standing]

    data = [
        {
            "row": key,
            "name": row.part.name,
            "change": float(row.part.change) * factor,
            "low": row.change.low * factor,
            "high": row.change.high * factor,
            "kind": kind_of(row),
            "label": f"{change_of(measure, row.part.change)} (likely {span(measure, row.change.low, row.change.high)})",
        }
        for key, row in zip(row_keys([row.part.name for row in rows], 30), rows, strict=True)
    ]
    tooltip = [alt.Tooltip("name:N", title="Group"), alt.Tooltip("label:N", title="Change")]
    base = chart_of(data).encode(rows_axis(190), colours("kind", kinds, (RED, AMBER, GREY, BLUE)), tooltip=tooltip)
    shape = alt.Shape("kind:N", scale=alt.Scale(domain=list(kinds), range=["cross", "diamond", "circle", "square"]))
    return alt.layer(
        _zero_line(),
        base.mark_rule(strokeWidth=2).encode(alt.X("low:Q", title=title), alt.X2("high:Q")),
        base.mark_point(filled=True, size=110, opacity=1).encode(alt.X("change:Q"), shape.title(None)),
    ).properties(height=alt.Step(28))


def contributions(parts: Sequence[Contribution]) -> alt.TopLevelMixin:
    rows = [
        {
            "row": key,
            "name": part.group.name,
            "measure": measure,
            "change": float(value) * 100,
            "label": points(value).removesuffix(" pts"),
        }
        for key, part in zip(row_keys([part.group.name for part in parts], 30), parts, strict=True)
        for measure, value in zip(_MEASURES, (part.overall, part.average), strict=True)
    ]
    base = chart_of(rows).encode(
        rows_axis(190),
        alt.YOffset("measure:N", sort=list(_MEASURES)),
        tooltip=[alt.Tooltip("name:N", title="Group"), alt.Tooltip("label:N", title="Points added")],
    )
    across = alt.X("change:Q", title="Points added to the change", scale=alt.Scale(padding=34))
    side = alt.ExprRef("datum.change < 0 ? 'right' : 'left'")
    return alt.layer(
        _zero_line(),
        base.mark_bar().encode(across, colours("measure", _MEASURES, (GREY, AMBER))),
        base.mark_text(align=side, dx=alt.ExprRef("datum.change < 0 ? -3 : 3"), fontSize=11, color=INK).encode(
            across, text="label:N"
        ),
    ).properties(height=alt.Step(12))


def _zero_line() -> alt.Chart:
    line: alt.Chart = chart_of([{"change": 0}]).mark_rule(color=INK, opacity=0.5).encode(alt.X("change:Q"))
    return line


def distributions(runs: Sequence[Distribution], percentile: Fraction, limit: Fraction | None) -> alt.TopLevelMixin:
    named, unit = list(zip(RUNS, runs, strict=True)), runs[0].side.latency_unit
    curves = [{"run": name, "ms": ms, "share": share} for name, run in named for ms, share in run.curve()]
    share, label = float(percentile / 100), percentile_name(percentile)
    gated = [
        {"run": name, "ms": approximate(ms), "share": share, "label": duration(ms, unit)}
        for name, run in named
        if (ms := run.at(run.rank(percentile))) is not None
    ]
    spread = [row["ms"] for row in curves if isinstance(row["ms"], float)]
    logarithmic = max(spread) > 20 * min(spread)
    scale = alt.Scale(type="log" if logarithmic else "linear", zero=False, nice=False, padding=24)
    across = alt.X(
        "ms:Q",
        title=("Latency, ms" if unit else "Latency") + (" (log scale)" if logarithmic else ""),
        scale=scale,
        axis=alt.Axis(tickCount=6),
    )
    up = alt.Y("share:Q", title="Answers at least this fast", axis=alt.Axis(format="%", tickCount=5))
    colour = colours("run", RUNS, (GREY, BLUE)).legend(orient="top", title=None, symbolType="stroke")
    level = chart_of([{"share": share, "label": label}]).encode(up)
    layers = [
        chart_of(curves)
        .mark_line(interpolate="step-after")
        .encode(
            across,
            up,
            colour,
            alt.Order("share:Q"),
            alt.StrokeDash("run:N", scale=alt.Scale(range=[[4, 2], [1, 0]]), title=None),
        ),
        level.mark_rule(color=INK, opacity=0.4),
        level.mark_text(align="left", dx=4, dy=9, color=INK).encode(x=alt.value(0), text="label:N"),
        chart_of(gated)
        .mark_point(filled=True, size=90, opacity=1)
        .encode(across, up, colour, tooltip=[alt.Tooltip("run:N", title="Run"), alt.Tooltip("label:N", title=label)]),
    ]
    if limit is not None:
        line = chart_of([{"ms": approximate(limit), "label": f"limit {duration(limit, unit)}"}]).encode(across)
        layers += [
            line.mark_rule(color=RED, strokeDash=[5, 3], strokeWidth=2),
            line.mark_text(align="right", dx=-5, dy=-10, color=INK).encode(y=alt.value("height"), text="label:N"),
        ]
    return alt.layer(*layers).properties(height=300)


_Bar = tuple[str, tuple[Fraction, Fraction], list[str]]


def mean_bars(figures: Figures, measure: Measure, most_groups: int) -> alt.TopLevelMixin:
    bars = _bars(figures, measure, most_groups)
    rows = [
        {
            "row": key,
            "name": name,
            "run": run,
            "mean": float(mean),
            "end": float(max(mean, Fraction(0))),
            "label": text + counts + (_mark(measure, means[1] - means[0]) if run == "Candidate" else ""),
        }
        for key, (name, means, both_counts) in zip(row_keys([bar[0] for bar in bars], 20), bars, strict=True)
        for run, mean, text, counts in zip(RUNS, means, amounts(measure, *means), both_counts, strict=True)
    ]
    ends = [0.0, *(float(mean) for _, means, _ in bars for mean in means), *([1.0] if measure.unit == "rate" else [])]
    room = 6 * max(len(str(row["label"])) for row in rows) + 4
    scale = alt.Scale(domain=[min(ends), max(ends) or 1], range=[0, alt.ExprRef(f"max(20, width - {room})")])
    base = chart_of(rows).encode(
        rows_axis(130),
        alt.YOffset("run:N", scale=alt.Scale(paddingInner=0.1)),
        tooltip=[alt.Tooltip("name:N", title="Questions"), alt.Tooltip("label:N", title="Mean")],
    )
    return alt.layer(
        base.mark_bar(cornerRadiusEnd=2).encode(
            alt.X("mean:Q", axis=None, scale=scale), colours("run", RUNS, (GREY, BLUE))
        ),
        base.mark_text(align="left", dx=4, fontSize=11, color=INK).encode(alt.X("end:Q", axis=None), text="label:N"),
    ).properties(height=alt.Step(15))


def _bars(figures: Figures, measure: Measure, most_groups: int) -> list[_Bar]:
    def counted(part: Slice, name: str) -> _Bar:
        counts = [f" ({score(passed)}/{part.questions:,})" for passed in (part.base_total, part.candidate_total)]
        return name, (part.base, part.candidate), counts if measure.unit == "rate" else ["", ""]

    means = figures.means(measure)
    bars = [counted(means.overall, "Overall")]
    if means.group_average != (means.overall.base, means.overall.candidate):
        bars.append(("Group average", means.group_average, ["", ""]))
    if len(means.groups) > 1:
        bars += [counted(group, group.name) for group in worst_groups(figures, measure)[:most_groups]]
    return bars


def _mark(measure: Measure, change: Fraction) -> str:
    """An arrow the way that it moved, where that is for the worse."""
    if measure.better is None or measure.worsening(change) <= 0:
        return ""
    return " ▼" if change < 0 else " ▲ worse"
