"""The styles that only this page needs."""

from pathlib import Path

import streamlit as st


def draw() -> None:
    st.html(Path(__file__).with_name("policy.css"))
