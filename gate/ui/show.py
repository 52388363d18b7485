"""Putting things on a page. Streamlit reads labels, captions and alerts as Markdown, so users' text goes here."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pyarrow as pa
import streamlit as st
from markupsafe import Markup

from gate.present import banner, markup

ROW_HEIGHT = 30


def html(*parts: Markup | None) -> None:
    if body := markup.join(parts):
        st.html(str(body))


def text(*parts: object, quiet: bool = False) -> None:
    html(markup.tag("p", *parts, classes="pg-text pg-quiet pg-small" if quiet else "pg-text"))


def note(content: object, tone: str = "neutral") -> None:
    html(banner.note(content, tone))


def bullets(items: Iterable[object]) -> None:
    if listed := list(items):
        html(markup.bullets(listed))


def heading(title: str, about: str | None = None) -> None:
    """Our own words only."""
    st.subheader(title, anchor=False, help=about)


def chart(spec: dict[str, Any], alt: str) -> None:
    st.vega_lite_chart(spec=spec, width="stretch", alt=alt)


def table_height(rows: int, most_rows: int) -> int:
    return ROW_HEIGHT * min(rows, most_rows) + 38


def pick_row(
    columns: Mapping[str, Sequence[object]], key: str, most_rows: int, column_config: Mapping[str, Any] | None = None
) -> int | None:
    """A table in which a click on any cell picks its row."""
    data = pa.table(dict(columns))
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
