"""How often the policy would block an unchanged system, and a policy that allows for that."""

from uuid import uuid4

import streamlit as st

from gate.base.display import percent, sentence
from gate.calibration import words
from gate.calibration.draws import Calibration, calibrate, doubts
from gate.calibration.noise_aware import FALSE_BLOCKS, FEWEST_QUESTIONS, noise_aware
from gate.judge.decision import Decision
from gate.measure.figures import Figures
from gate.policy.changes import differences
from gate.present import policy_words
from gate.present.markup import join, tag
from gate.ui import session, show
from gate.ui.policy import download


def draw(decision: Decision | None) -> None:
    if decision is None or decision.figures is None:
        show.text("Calibration needs two runs that can be compared, both of the same system.", quiet=True)
        return
    figures = decision.figures
    with st.spinner("Swapping the two runs at random…"):
        found = session.derived("calibration", lambda: calibrate(figures.paired, decision.policy))
    against = list(doubts(decision, figures, found))
    assumption = (
        " Each draw swaps the two sides of every question on a coin toss, and the gate judges the result. "
        "None of this changes the verdict above."
    )
    show.note(join([tag("b", "This assumes that both runs are of the same system."), assumption]))
    if against:
        warning = f" {sentence('; '.join(against))} If they are, the figures below count real changes as noise."
        show.note(join([tag("b", "These runs look like two different systems."), warning]), "undecided")
    left, right = st.columns(2, gap="medium")
    with left:
        show.text(tag("span", words.headline(found, doubted=bool(against)), classes="pg-question"))
        show.html(words.rates_table({"Blocks by chance (95% range)": found}))
        show.text(words.precision(found), " Leaks are left out: a leak is never noise.", quiet=True)
        # "Chance could explain it" would excuse a real regression.
        if not against:
            show.bullets(words.explanation(decision, figures, found))
    with right:
        _chart(decision, found)
    show.heading("A noise-aware policy, for future releases")
    _proposal(figures, found, doubted=bool(against))


def _chart(decision: Decision, found: Calibration) -> None:
    if rules := words.charted_rules(decision, found):
        title = st.selectbox("The draws of one rule", list(rules), filter_mode=None, width=260)
        about = f"{title}: how much room each draw left before the limit, and where these runs fall"
        session.chart("calibration", lambda: words.room_chart(found, rules[title]), about, title)


def _proposal(figures: Figures, found: Calibration, doubted: bool) -> None:
    # New runs get new widgets: what was confirmed or written for the last ones does not carry over.
    token = session.derived("calibration token", lambda: uuid4().hex)
    if len(figures.paired) < FEWEST_QUESTIONS:
        show.text(f"None is offered: it takes at least {FEWEST_QUESTIONS} questions to set limits from their noise.")
        return
    if doubted:
        show.text(
            "Limits set from a real change would let that change through. Run the baseline twice, and load those."
        )
        if not st.checkbox("Both runs are of the same system, unchanged", key=f"same_{token}", persist_state="session"):
            return
    with st.spinner("Calibrating the new limits on fresh draws…"):
        proposed = session.derived("noise-aware", lambda: noise_aware(figures, found))
    if proposed is None:
        show.text(
            f"None is offered: no limit that may move blocks more than {percent(FALSE_BLOCKS)} of the draws. "
            "Rules on leaks and critical questions, floors, ceilings and a rule with groups' own limits never move."
        )
        return
    left, right = st.columns([3, 2], gap="medium")
    with left:
        show.html(policy_words.changes(differences(found.policy, proposed.policy)))
        show.html(words.rates_table({"This policy": found, "Noise-aware, on fresh draws": proposed}))
        show.text(words.small_print(figures), quiet=True)
    with right:
        download.with_reason(found.policy, proposed.policy, f"reason_{token}", "Download the noise-aware policy")
