"""Keeping a page's choices in its URL.

Streamlit's own `bind` leaves an entry without them in the browser's history when the page is left, and Back then
clears them. Here a URL that names a choice sets it, and one that does not leaves it as it was.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st


def read(key: str, parse: Callable[[str], object]) -> None:
    """Comes before the widget of this key is drawn. `parse` gives None for text that is no valid choice."""
    text = st.query_params.get(key)
    if text is not None and text != _written().get(key) and (value := parse(text)) is not None:
        st.session_state[key] = value


def write(choices: Mapping[str, str | None]) -> None:
    """None is a default, which the URL leaves out. They go in one step, since each step is an entry in the history."""
    _written().update(choices)
    if changed := {key: text for key, text in choices.items() if text and st.query_params.get(key) != text}:
        st.query_params.update(changed)
    for key in [key for key, text in choices.items() if not text and key in st.query_params]:
        del st.query_params[key]


def selectbox(label: str, options: Sequence[str], key: str, **looks: Any) -> str | None:
    """The caller writes its value, with the page's other choices."""
    read(key, lambda text: text if text in options else None)
    chosen: str | None = st.selectbox(label, options, key=key, persist_state="session", **looks)
    return chosen


def choose(label: str, options: Sequence[str], key: str, **looks: Any) -> str:
    """The first option is the default. With only one, nothing is drawn."""
    defaults = st.session_state.setdefault("_defaults", {})
    # Whoever never chose follows the default, which a new policy can change.
    if defaults.get(key, options[0]) != options[0] and st.session_state.get(key) == defaults[key]:
        st.session_state[key] = options[0]
    defaults[key] = options[0]
    chosen = selectbox(label, options, key, **looks) if len(options) > 1 else None
    write({key: None if chosen == options[0] else chosen})
    return chosen or options[0]


def _written() -> dict[str, str | None]:
    written: dict[str, str | None] = st.session_state.setdefault("_link", {})
    return written
