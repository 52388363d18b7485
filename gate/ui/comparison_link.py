"""The URL as a link to the comparison. Only a widget that is bound to it keeps a value there across page switches."""

from collections.abc import Iterable, Mapping

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx


def was_followed_back() -> bool:
    """Whether this run is for the browser's Back or Forward. Every bound widget then takes the URL's value."""
    context = get_script_run_ctx()
    return bool(context and context.is_history_navigation)


def write(values: Mapping[str, str]) -> None:
    """Call it before their widgets. A widget writes a value set from code to the URL only if it was drawn before."""
    # In one step: each is an entry in the browser's history, and Back must not find the runs without their policy.
    if undrawn := {key: value for key, value in values.items() if value and key not in st.session_state}:
        st.query_params.update(undrawn)
    for key, value in values.items():
        st.session_state[key] = value


def choose_next(values: Mapping[str, str]) -> None:
    """For widgets that this run has already drawn."""
    st.session_state["_to_choose"] = values


def apply_next_choice() -> None:
    st.session_state.update(st.session_state.pop("_to_choose", {}))


def carry(key: str, value: str) -> None:
    """A value that the link holds and the page does not show."""
    write({key: value})
    with st.sidebar.container(key=f"link-only-{key}"):
        st.text_input(key, key=key, bind="query-params", persist_state="session")


def keep_for_sign_in(keys: Iterable[str]) -> None:
    """A visitor who may not see the folder yet gets none of its widgets, so a page switch would drop the link."""
    unbound = [key for key in keys if key not in st.session_state]
    arrived = st.session_state.setdefault("_arrived", st.query_params.to_dict())
    if lost := {key: arrived[key] for key in unbound if key in arrived and key not in st.query_params}:
        st.query_params.update(lost)
