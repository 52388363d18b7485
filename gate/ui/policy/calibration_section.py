"""How often the policy would block an unchanged system, and a policy that allows for that."""

from uuid import uuid4

import streamlit as st

from gate.base.display import sentence
from gate.base.problems import merged
from gate.calibration import chart, proposal, words
from gate.calibration.draws import Calibration, calibrate
from gate.calibration.proposal import for_releases, noise_aware, what_is_left_to_say
from gate.judge.decision import Decision
from gate.policy.changes import differences
from gate.present import policy_words
from gate.present.markup import join, tag
from gate.ui import files, session, show
from gate.ui.policy import download


def draw(decision: Decision | None) -> None:
    if decision is None or decision.figures is None:
        show.text("Calibration needs two runs that can be compared, both of the same system.", quiet=True)
        return
    figures = decision.figures
    if not figures.paired.judges_questions:
        show.text("Nothing is judged yet, so there are no limits to calibrate. Say which score or result decides.")
        return
    with st.spinner("Swapping the two runs at random…"):
        found = session.derived("calibration", lambda: calibrate([figures.paired], decision.policy))
        against = session.derived("doubts", lambda: list(proposal.doubts(decision, figures, found)))
    if against:
        warning = f" {sentence('; '.join(against))} If so, the figures below count real changes as noise."
        show.note(join([tag("b", "These runs look like two different systems."), warning]), "undecided")
    left, right = st.columns(2, gap="medium")
    with left:
        show.text(tag("span", words.headline(found, doubted=bool(against)), classes="pg-question"))
        assumption = (
            " Each draw swaps the two sides of every question on a coin toss, and the gate judges the result. "
            "None of this changes the verdict above."
        )
        show.text(tag("b", "This assumes that both runs are of the same system."), assumption)
        show.html(words.rates_table({"Blocks by chance (95% range)": found}))
        show.text(words.precision(found), " Leaks are left out: a leak is never noise.", quiet=True)
        # "Chance alone does that" would excuse a real regression.
        show.bullets(
            [*words.never_noise(decision, figures), *(() if against else words.explanation(decision, figures))]
        )
    with right:
        _chart(decision, found)
    show.heading("A noise-aware policy, for future releases")
    _proposal(decision, found, doubted=bool(against))


def _chart(decision: Decision, found: Calibration) -> None:
    if rules := chart.charted_rules(decision, found):
        title = st.selectbox("The draws of one rule", list(rules), filter_mode=None, width=260)
        about = f"{title}: how much room each draw left before the limit, and where these runs fall"
        session.chart("calibration", lambda: chart.room_chart(found, rules[title]), about, title)


def _proposal(decision: Decision, found: Calibration, doubted: bool) -> None:
    # New runs get new widgets: what was confirmed or written for the last ones does not carry over.
    token = session.derived("calibration token", lambda: uuid4().hex)
    if obstacles := merged(proposal.obstacles(decision)):
        show.text("None is offered until this is settled:")
        show.bullets(join([tag("div", problem), problem.remedy]) for problem in obstacles)
        return
    if doubted:
        show.text(proposal.RERUN)
        if not st.checkbox("Both runs are of the same system, unchanged", key=f"same_{token}", persist_state="session"):
            return
    with st.spinner("Calibrating the new limits on fresh draws…"):
        proposed = session.derived("noise-aware", lambda: noise_aware(found))
    if proposed is None:
        show.text(words.NOTHING_TO_WIDEN)
        return
    left, right = st.columns([3, 2], gap="medium")
    with left:
        show.html(policy_words.changes(differences(found.policy, proposed.policy)))
        show.html(words.rates_table({"This policy": found, "Noise-aware, on fresh draws": proposed}))
        show.text(" ".join([words.SMALL_PRINT, *words.unmeasured(decision)]), quiet=True)
    with right:
        old, new = (for_releases(own.policy, files.loaded_policy(), decision) for own in (found, proposed))
        download.with_reason(old, new, f"reason_{token}", "Save the noise-aware policy")
        if advice := what_is_left_to_say(new, decision):
            show.text(advice, quiet=True)
