"""The dashboard: `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware

from gate.ui import access, frame, navigation
from gate.ui.guard import Guard
from gate.ui.return_to_link import ReturnToLink
from gate.ui.sign_ins import SignInRecorder


def main() -> None:
    st.set_page_config("Paired Gate", "⚖️", layout="wide", initial_sidebar_state=260)
    page = st.navigation(navigation.pages(), position="top")
    frame.draw()
    page.run()


# As a plain script beside a pages/ folder, a deep link on a cold server would run its page without this file.
app = st.App(
    main,
    middleware=[
        Middleware(Guard, lambda: st.get_option("server.allowedHosts")),
        Middleware(ReturnToLink),
        Middleware(SignInRecorder, access.sign_ins),
    ],
)
