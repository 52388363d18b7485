"""The setups that this visitor has confirmed: one for each source, so a look at a sample loses nothing."""

import streamlit as st

from gate.setup.carry_over import Confirmed
from gate.setup.layout import Files


def for_files(source: str, files: Files) -> Confirmed | None:
    """Also settles what the other functions here speak of."""
    st.session_state["_setup_source"] = source
    found = last()
    st.session_state["_setup_in_force"] = found if found and found.holds_for(files) else None
    return in_force()


def in_force() -> Confirmed | None:
    found: Confirmed | None = st.session_state.get("_setup_in_force")
    return found


def last() -> Confirmed | None:
    """It may be for other files."""
    return _by_source().get(st.session_state["_setup_source"])


def keep(setup: Confirmed | None) -> None:
    _by_source()[st.session_state["_setup_source"]] = setup


def _by_source() -> dict[str, Confirmed | None]:
    found: dict[str, Confirmed | None] = st.session_state.setdefault("_setups", {})
    return found
