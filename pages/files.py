"""How were the files read?"""

import streamlit as st

from gate.base.names import FIELDS
from gate.policy.file import to_toml
from gate.present.markup import table
from gate.present.reading import columns_table, inputs_table
from gate.ui import answers, column_form, downloads, session, show

decision = session.require_decision()

show.heading("How each file was read")
show.html(table(inputs_table(decision)))

left, right = st.columns([3, 2], gap="medium")
with left:
    show.heading(
        "Every column, and its role", "A pass accounts for all of them. Review asks about any that needs a role."
    )
    if decision.inventory:
        show.html(table(session.derived("columns", lambda: columns_table(decision))))
    else:
        show.text("The columns show here once the candidate can be read.", quiet=True)
with right:
    show.heading("The same reading in CI")
    if decision.policy.problem:
        show.text("Fix the policy first; Review says how.", quiet=True)
    else:
        policy = to_toml(decision.policy)
        show.text(
            "This policy holds any answers that you gave here. With it, gate check gives this verdict.", quiet=True
        )
        st.code(policy, "toml", wrap_lines=True)
        with st.container(horizontal=True):
            downloads.button("Download policy.toml", lambda: policy, "policy.toml")
            st.button("Forget my answers", disabled=not answers.current().any, on_click=answers.forget)

show.heading("Read a field from another column")
field = st.selectbox("Field", FIELDS, None, placeholder="Choose a field", width=300, label_visibility="collapsed")
if field:
    with st.container(border=True):
        column_form.ask(decision, field)
