"""The setups that this visitor has confirmed: one for each source, so a look at a sample loses nothing."""

from dataclasses import replace

import streamlit as st

from gate.policy.model import Policy
from gate.setup.carry_over import Confirmed, Mark
from gate.setup.layout import Files


def for_files(source: str, files: Files) -> Confirmed | None:
    """Also settles what the other functions here speak of."""
    st.session_state["_setup_source"] = source
    found = last()
    if st.session_state.pop("_carry_setup", False) and found:
        keep(found := replace(found, mark=Mark.of(files)))
    st.session_state["_setup_in_force"] = found if found and found.holds_for(files) else None
    return in_force()


def in_force() -> Confirmed | None:
    found: Confirmed | None = st.session_state.get("_setup_in_force")
    return found


def policy_for(files: Files) -> Policy:
    setup = in_force()
    return setup.policy if setup else files.policy


def last() -> Confirmed | None:
    """It may be for other files."""
    return _by_source().get(st.session_state["_setup_source"])


def keep(setup: Confirmed | None) -> None:
    _by_source()[st.session_state["_setup_source"]] = setup


def replace_outside_the_form(setup: Confirmed | None) -> None:
    """The form starts from it, and not from what was last typed there."""
    keep(setup)
    st.session_state["_setup_round"] = st.session_state.get("_setup_round", 0) + 1


def forget(source: str) -> None:
    _by_source().pop(source, None)


def carry_to_next_files() -> None:
    """The setup in force has already judged them, and must give the same verdict whatever columns they have."""
    st.session_state["_carry_setup"] = in_force() is not None


def _by_source() -> dict[str, Confirmed | None]:
    found: dict[str, Confirmed | None] = st.session_state.setdefault("_setups", {})
    return found
