"""Choosing the measure that a page shows."""

from collections.abc import Iterable

import streamlit as st


def choose(names: Iterable[str], key: str, label: str = "Measure", *, labelled: bool = True) -> str:
    """The first is the default. With only one, nothing is drawn."""
    options = list(names)
    if len(options) == 1:
        return options[0]
    return st.selectbox(
        label,
        options,
        key=key,
        bind="query-params",
        persist_state="session",
        label_visibility="visible" if labelled else "collapsed",
    )
