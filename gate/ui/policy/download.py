"""Taking a changed policy away, with a written reason."""

import streamlit as st

from gate.policy.changes import differences
from gate.policy.model import Policy
from gate.present import policy_words
from gate.present.markup import tag
from gate.ui import downloads, show
from gate.whatif.edits import successor_file


def with_reason(old: Policy, new: Policy, key: str, label: str) -> None:
    reason = st.text_input(
        "Reason for the change",
        key=key,
        max_chars=2000,
        placeholder="Why the new limits are right",
        autocomplete="off",
        persist_state="session",
    )
    # A dialog, for the reason that `downloads.after_typing` gives.
    if st.button(label, icon=":material/save:", key=f"{key}_save"):
        if file := successor_file(old, new, reason):
            _dialog(old, new, reason, file)
        else:
            show.note("Write a reason first.", "block")


@st.dialog("The new policy", width="medium")
def _dialog(old: Policy, new: Policy, reason: str, file: str) -> None:
    show.html(policy_words.changes(differences(old, new)))
    show.text(tag("b", "Reason: "), reason)
    show.note(
        "For future releases only. Limits chosen after seeing these results prove nothing about them: "
        "commit the policy, then rerun on a fresh evaluation.",
        "undecided",
    )
    show.text(f"The file records that {new.short_fingerprint} replaces {old.short_fingerprint}.", quiet=True)
    downloads.button("Download policy.toml", lambda: file, "policy.toml", type="primary")
