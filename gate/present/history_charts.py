"""Rates and latency across runs."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from pathlib import PurePath

import altair as alt

from gate.base.display import duration, percent
from gate.present.charts import ROW_LABEL, chart_of, row_keys

Series = Mapping[str, Sequence[Fraction | None]]


def trend(runs: Sequence[str], series: Series, *, rates: bool) -> alt.TopLevelMixin:
    rows = [
        {
            "step": key,
            "run": run,
            "line": name,
            "value": float(value),
            "label": percent(value) if rates else duration(value),
        }
        for name, values in series.items()
        for key, run, value in zip(row_keys([PurePath(run).stem for run in runs], 22), runs, values, strict=True)
        if value is not None
    ]
    legend = alt.Legend(orient="top", title=None, columns=3, labelLimit=120, offset=4)
    base = chart_of(rows).encode(
        alt.X(
            "step:O",
            title=None,
            axis=alt.Axis(labelExpr=ROW_LABEL, labelAngle=-30, labelLimit=140, labelOverlap=len(runs) > 12),
        ),
        alt.Y("value:Q", title=None, scale=alt.Scale(zero=False), axis=alt.Axis(format="%" if rates else ",~f")),
        alt.Color("line:N", sort=list(series), scale=alt.Scale(scheme="tableau10"), legend=legend),
        tooltip=[alt.Tooltip(f"{field}:N", title=field.capitalize()) for field in ("run", "line", "label")],
    )
    marks = base.mark_point(filled=True, size=70, opacity=1).encode(
        alt.Shape("line:N", sort=list(series), legend=legend)
    )
    return alt.layer(base.mark_line(), marks).properties(height=320)
