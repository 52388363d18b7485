"""Putting things on a page. Streamlit reads labels, captions and alerts as Markdown, so users' text goes here."""

from collections.abc import Iterable
from typing import Any

import streamlit as st
from markupsafe import Markup

from gate.present import banner, markup

ROW_HEIGHT = 30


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


def table_height(rows: int, most_rows: int) -> int:
    return ROW_HEIGHT * min(rows, most_rows) + 38
