"""Putting things on a page. Streamlit reads labels, captions and alerts as Markdown, so users' text goes here."""

from collections.abc import Callable, Iterable

import altair as alt
import streamlit as st
from markupsafe import Markup

from gate.present import banner, markup
from gate.present.charts import spec_of
from gate.ui import session

ROW_HEIGHT = 30


def html(*parts: Markup | None) -> None:
    if body := markup.join(parts):
        st.html(str(body))


def text(*parts: object, quiet: bool = False) -> None:
    html(markup.tag("p", *parts, classes="pg-text pg-quiet pg-small" if quiet else "pg-text"))


def explained(line: str, numbers: str) -> None:
    """A plain sentence, with figures behind a help mark. Those are read as Markdown, so no text from the runs."""
    st.text(line, help=numbers)


def note(content: object, tone: str = "neutral") -> None:
    html(banner.note(content, tone))


def bullets(items: Iterable[object]) -> None:
    if listed := list(items):
        html(markup.bullets(listed))


def heading(title: str, about: str | None = None) -> None:
    """It is read as Markdown, so it must hold no text from the runs."""
    st.subheader(title, anchor=False, help=about)


def title(name: str) -> None:
    """A heading that may hold text from the runs."""
    html(markup.tag("h3", name, classes="pg-title"))


def chart(name: str, build: Callable[[], alt.TopLevelMixin], description: str, key: object = None) -> None:
    """It is built once for this decision and key."""
    spec = session.derived(f"{name} chart", lambda: spec_of(build()), key)
    st.vega_lite_chart(spec=spec, width="stretch", alt=description)


def table_height(rows: int, most_rows: int) -> int:
    return ROW_HEIGHT * min(rows, most_rows) + 38
