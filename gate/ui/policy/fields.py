"""Widgets that show a value held elsewhere and hand each change back, so that an edit outlasts its widget."""

from collections.abc import Callable, Sequence

import streamlit as st

from gate.ui import show


def text(
    label: str, key: str, value: str, save: Callable[[str], None], about: str | None = None, blank: str = ""
) -> None:
    st.text_input(
        label,
        value,
        key=key,
        help=about,
        placeholder=blank,
        autocomplete="off",
        live="400ms",
        on_change=lambda: save(st.session_state[key]),
    )


def choice(
    label: str, key: str, options: Sequence[str], value: str, save: Callable[[str], None], about: str | None = None
) -> None:
    st.selectbox(
        label,
        options,
        options.index(value) if value in options else None,
        key=key,
        help=about,
        placeholder="Choose",
        filter_mode=None,
        on_change=lambda: save(st.session_state[key]),
    )


def toggle(label: str, key: str, value: bool, save: Callable[[bool], None]) -> None:
    st.toggle(label, value, key=key, on_change=lambda: save(st.session_state[key]))


def mistake(subject: str, message: str | None) -> None:
    if message:
        show.note(f"{subject} {message}.", "block")
