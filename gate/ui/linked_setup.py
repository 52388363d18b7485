"""The setup in a link. The sender's is written to the URL; for the reader it stands in for the policy file."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import streamlit as st

from gate.policy.model import Policy
from gate.setup import carry_over
from gate.ui import comparison_link, files, session
from gate.ui.files import Choice
from gate.ui.setup import confirmed

KEY = "setup"

_UNREADABLE = (
    "This link carries a setup that cannot be read: it was cut short, or was too long for a link. "
    "Ask for the link again or for its policy file, or drop the setup in the sidebar."
)
_NOT_IN_THE_LINK = "Your setup is too long for a link. To share it, save the policy from Setup into the folder."


@dataclass(frozen=True)
class _Linked:
    source: str
    text: str


def taken_from_link(choice: Choice) -> Choice:
    state, in_url = st.session_state, st.query_params.get(KEY, "")
    if "_linked" not in state:
        state["_linked"] = _Linked(choice.source, in_url)
    elif comparison_link.was_followed_back() and in_url != state.get("_setup_in_link"):
        # The page shows what its address would show anyone else.
        state["_linked"] = _Linked(choice.source, in_url)
        confirmed.forget(choice.source)
    if not (text := _text_for(choice)) or choice.waiting:
        return choice
    st.button("Drop the link's setup", on_click=drop)
    policy = session.keep("linked", text, lambda: carry_over.from_link_text(text))
    return replace(choice, linked=policy, waiting="" if policy else _UNREADABLE)


def drop() -> None:
    st.session_state["_linked"] = _Linked("", "")


def put_in_link(choice: Choice, policy: Policy | None) -> Iterator[str]:
    """Yields the banner's warnings about it."""
    own = None if choice.waiting else confirmed.in_force()
    text = session.keep("own link", own, lambda: carry_over.to_link_text(own.policy)) if own else _text_for(choice)
    st.session_state["_setup_in_link"] = text
    comparison_link.carry(KEY, text)
    if own and text == carry_over.TOO_LONG:
        yield _NOT_IN_THE_LINK
    if choice.linked and policy and not policy.problem:
        file = choice.files.get("policy")
        origin = (
            f"These runs are judged by a setup from the link, in place of {file.name if file else 'the default rules'}."
        )
        yield f"{origin} {carry_over.departures(files.loaded_policy(), policy)}".strip()


def _text_for(choice: Choice) -> str:
    linked: _Linked = st.session_state["_linked"]
    return linked.text if linked.source == choice.source else ""
