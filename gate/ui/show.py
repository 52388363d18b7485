"""Putting things on a page. Streamlit reads labels, captions and alerts as Markdown, so users' text goes here."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pyarrow as pa
import streamlit as st
from markupsafe import Markup

from gate.present import banner, markup
from gate.present.score_charts import PICK
from gate.present.sortable import Numbers

ROW_HEIGHT = 30
_GRID_LABELS, _GRID_COLUMN = 170, 56


def html(*parts: Markup | None) -> None:
    if body := markup.join(parts):
        st.html(str(body))


def text(*parts: object, quiet: bool = False) -> None:
    html(markup.tag("p", *parts, classes="pg-text pg-quiet pg-small" if quiet else "pg-text"))


def explained(line: str, numbers: str) -> None:
    """A plain sentence, with figures behind a help mark. Those are read as Markdown, so hold our own words only."""
    st.text(line, help=numbers)


def note(content: object, tone: str = "neutral") -> None:
    html(banner.note(content, tone))


def bullets(items: Iterable[object]) -> None:
    if listed := list(items):
        html(markup.bullets(listed))


def heading(title: str, about: str | None = None) -> None:
    """Our own words only."""
    st.subheader(title, anchor=False, help=about)


def title(name: str) -> None:
    """A heading that may hold text from the runs."""
    html(markup.tag("h3", name, classes="pg-title"))


def chart(spec: dict[str, Any], alt: str) -> None:
    st.vega_lite_chart(spec=spec, width="stretch", alt=alt)


def pick_square(spec: dict[str, Any], alt: str, key: str, columns: int) -> int | None:
    """A grid in which a click picks a square. It scrolls sideways where the screen is too narrow for it."""
    least = _GRID_LABELS + _GRID_COLUMN * columns
    html(markup.tag("style", Markup(".st-key-grid_{} > * {{ min-width: {}px; }}").format(key, least)))
    with st.container(key=f"grid_{key}"):
        event = st.vega_lite_chart(spec=spec, width="stretch", alt=alt, key=key, on_select="rerun")
    return next((int(point[PICK]) for point in event["selection"].get(PICK, ()) if PICK in point), None)


def table_height(rows: int, most_rows: int) -> int:
    return ROW_HEIGHT * min(rows, most_rows) + 38


def pick_row(
    columns: Mapping[str, Sequence[object] | Numbers],
    key: str,
    most_rows: int,
    about: Mapping[str, str] | None = None,
    *,
    pinned: str = "",
) -> int | None:
    """A table in which a click on any cell picks its row. `about` explains some columns, in our own words."""
    data = pa.table({name: own.values if isinstance(own, Numbers) else own for name, own in columns.items()})
    column_config = {name: st.column_config.Column(help=text) for name, text in (about or {}).items()} | {
        name: st.column_config.NumberColumn(format=own.pattern)
        for name, own in columns.items()
        if isinstance(own, Numbers)
    }
    if pinned:
        column_config[pinned] = st.column_config.Column(pinned=True)
    picked = st.dataframe(
        data,
        # Under one key, a table keeps its column widths and its selection when its rows change.
        key=f"{key}_{hash(str(columns))}",
        on_select="rerun",
        selection_mode="single-cell",
        hide_index=True,
        row_height=ROW_HEIGHT,
        height=table_height(len(data), most_rows),
        column_config=column_config,
        placeholder="",
    )
    return next((row for row, _ in picked["selection"]["cells"] if row < len(data)), None)
