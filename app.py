"""The dashboard: `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware

from gate.ui import access, frame, links, sidebar
from gate.ui.internals import EarlyScripts
from gate.ui.server import Guard, ReturnToLink, SignInRecorder


def main() -> None:
    st.set_page_config("Paired Gate", "⚖️", layout="wide", initial_sidebar_state=260)
    page = links.navigate(sidebar.sources(), sidebar.default_source())
    frame.draw()
    page.run()


# As a plain script beside a pages/ folder, a deep link on a cold server would run its page without this file.
app = st.App(
    main,
    middleware=[
        Middleware(Guard, lambda: st.get_option("server.allowedHosts")),
        Middleware(ReturnToLink),
        Middleware(SignInRecorder, access.sign_ins),
        Middleware(EarlyScripts, links.COMPARISON),
    ],
)
