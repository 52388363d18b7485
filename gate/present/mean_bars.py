"""One measure's mean in both runs: overall, as the group average and in the groups that did worst."""

from fractions import Fraction

import altair as alt

from gate.base.display import amounts, score
from gate.base.measures import Measure
from gate.measure.figures import Figures
from gate.measure.means import Slice
from gate.present.charts import BLUE, GREY, INK, RUNS, chart_of, colours, row_keys, rows_axis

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
        worst = sorted(means.groups, key=lambda group: -measure.worsening(float(group.change)))
        bars += [counted(group, group.name) for group in worst[:most_groups]]
    return bars


def _mark(measure: Measure, change: Fraction) -> str:
    """An arrow the way that it moved, where that is for the worse."""
    if measure.better is None or measure.worsening(change) <= 0:
        return ""
    return " ▼" if change < 0 else " ▲ worse"
