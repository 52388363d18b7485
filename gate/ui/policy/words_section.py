"""The policy in force, in plain words."""

import streamlit as st

from gate.judge.decision import Decision
from gate.policy.changes import differences
from gate.policy.file import to_toml
from gate.policy.model import Policy
from gate.present import policy_words
from gate.present.banner import problem_note
from gate.ui import downloads, show


def draw(decision: Decision | None) -> None:
    if decision is None:
        show.text("Load two runs to read their policy here. The examples under What-if work without.", quiet=True)
        return
    policy = decision.policy
    if policy.problem:
        show.html(problem_note(policy.problem))
        return
    left, right = st.columns([2, 1], gap="large")
    with left:
        show.heading("The rules")
        show.html(policy_words.rules_table(decision))
        show.text(policy_words.unused_rules(policy), quiet=True)
        show.heading("Undecided if")
        show.bullets(policy_words.undecided_if(policy))
        show.heading("How results are counted")
        show.bullets(policy_words.counting(policy))
    with right:
        show.heading(
            "This policy", "The fingerprint is a hash of what the policy does. Comments and order don't count."
        )
        show.html(policy_words.identity(policy))
        show.heading("What differs from the defaults")
        if changed := differences(Policy(), policy):
            show.html(policy_words.changes(changed))
        else:
            show.text("Nothing. The default limits are examples, not standards; gate init RUN starts your own.")
        downloads.button("Download this policy", lambda: to_toml(policy), "policy.toml")
