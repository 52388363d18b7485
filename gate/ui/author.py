"""Who is writing: the signed-in visitor, or else a typed name."""

from typing import Any
from urllib.parse import unquote

import streamlit as st

from gate.review.log import LONGEST_NAME, Author
from gate.ui import access, scripts, show

_KEY = "author"
_COOKIE = "gate_author"


def ask(**looks: Any) -> None:
    """A cookie takes the name across a reload. The URL would pass it on to whoever is sent the link."""
    if identity := access.current().identity:
        show.text(f"Recorded as {identity}.", quiet=True)
        return
    kept = unquote(st.context.cookies.get(_COOKIE, ""))[:LONGEST_NAME]
    name = st.text_input("Your name", kept, max_chars=LONGEST_NAME, key=_KEY, persist_state="session", **looks)
    if name or kept:
        scripts.set_cookie(_COOKIE, name)


def current() -> Author:
    identity = access.current().identity
    return Author(identity, signed_in=True) if identity else Author(st.session_state.get(_KEY) or "")
