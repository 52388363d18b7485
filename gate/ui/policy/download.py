"""Taking a changed policy away, with a written reason."""

import streamlit as st

from gate.policy.model import Policy
from gate.ui import downloads, show
from gate.whatif.draft import successor_file


def with_reason(old: Policy, new: Policy, key: str, label: str) -> None:
    reason = st.text_input(
        "Reason for the change",
        key=key,
        max_chars=2000,
        placeholder="Why the new limits are right",
        autocomplete="off",
        live=True,
        persist_state="session",
    )
    file = successor_file(old, new, reason)
    with st.container(horizontal=True, vertical_alignment="center"):
        downloads.button(label, lambda: file or "", "policy.toml", disabled=file is None)
        record = f"The file records your reason, and that {new.short_fingerprint} replaces {old.short_fingerprint}."
        show.text(record if file else "Write a reason first.", quiet=True)
    show.note(
        "For future releases only. Limits chosen after seeing these results prove nothing about them: "
        "commit the policy, then rerun on a fresh evaluation.",
        "undecided",
    )
