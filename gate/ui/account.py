"""Signing in and out, in the sidebar."""

import streamlit as st

from gate.ui import access, show

_SECONDS_BETWEEN_CHECKS = 5


def draw(granted: access.Access) -> None:
    if not access.has_sign_in():
        return
    end = access.sign_ins().ends_at(st.context.cookies)
    if end is None or not st.user.get("is_logged_in"):
        st.button("Sign in", on_click=st.login, type="primary")
        return
    signed_in = f"Signed in as {granted.identity} until {end:%Y-%m-%d %H:%M} UTC"
    show.text(signed_in if granted.identity else granted.refusal, quiet=True)
    st.button("Sign out", on_click=_sign_out)
    _redraw_when_changed(granted.identity)


def _sign_out() -> None:
    # Streamlit only sends the browser to its sign-out page, and the browser may never get there.
    access.sign_ins().end(st.context.cookies)
    st.logout()


@st.fragment(run_every=_SECONDS_BETWEEN_CHECKS)
def _redraw_when_changed(identity: str | None) -> None:
    """Takes the team's data off a tab that nobody clicks in."""
    if access.current().identity != identity:
        st.rerun()
