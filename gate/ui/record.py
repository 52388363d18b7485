"""The log's entries for the runs on screen, for the modules that `reviews` itself imports."""

import streamlit as st

from gate.review.log import Entry


def known_entries() -> list[Entry]:
    """As the banner read them at the start of this run."""
    return list(st.session_state.get("_entries", ()))
