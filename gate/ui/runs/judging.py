"""Every candidate on offer, judged once under the setup in force, and the way from one of them to its pair."""

from dataclasses import replace
from typing import NoReturn

import streamlit as st

from gate.judge.decision import Decision
from gate.policy.model import Policy
from gate.ranking.candidates import Candidate, RankedRun, with_rows, within
from gate.ranking.ranking import judge_each
from gate.readers.folder import Version
from gate.review.reviewed import under_review
from gate.setup.carry_over import Confirmed, Mark
from gate.setup.layout import Files
from gate.ui import access, comparison_link, files, session, show, uploads
from gate.ui.files import File
from gate.ui.setup import confirmed

MOST_RUNS = 50


def outcomes(loaded: Files) -> list[RankedRun]:
    policy = confirmed.policy_for(loaded)
    # Where the policy takes both runs from one file, so does the ranking.
    is_one_file = loaded.candidate is None and "base" in policy.where
    offered = {} if is_one_file else _other_files()
    if len(offered) > MOST_RUNS:
        show.note(f"Only the last {MOST_RUNS} of {len(offered):,} runs by name are ranked here; gate rank takes any.")
        offered = dict(list(offered.items())[-MOST_RUNS:])
    terms = _without_candidate(policy) if is_one_file else policy

    log, standing = access.current().log, files.loaded_reviews()

    def review(as_judged: Decision) -> Decision:
        return under_review(as_judged, standing, log).official

    def judge() -> list[RankedRun]:
        candidates = [Candidate(name, file.as_run) for name, file in offered.items()] or within(loaded.base, policy)
        found: list[RankedRun] = []
        progress = st.progress(0, "Judging each run…")
        for outcome in judge_each(loaded.base, candidates, policy, loaded.questions, review=review):
            found.append(outcome)
            progress.progress(len(found) / len(candidates), "Judging each run…")
        progress.empty()
        return found

    # Opening a row changes only the candidate, and coming back must not judge them all again.
    questions = loaded.questions and loaded.questions.sha256
    on_record = Version.of(log.path) if log and log.path.exists() else None, standing
    return session.keep("outcomes", (loaded.base.sha256, loaded.base.name, questions, terms, offered, on_record), judge)


def open_pair(loaded: Files, outcome: RankedRun) -> NoReturn:
    choice = files.chosen()
    if outcome.rows:
        _choose_rows(loaded, outcome)
    elif outcome.name in choice.runs:
        confirmed.carry_to_next_files()
        comparison_link.choose_next({"candidate" if choice.from_folder else uploads.CANDIDATE_KEY: outcome.name})
    st.switch_page("pages/review.py")


def _other_files() -> dict[str, File]:
    choice = files.chosen()
    others = [file for slot, file in choice.files.items() if slot != "candidate"]
    candidate = {file.name: file for slot, file in choice.files.items() if slot == "candidate"}
    return {name: file for name, file in {**choice.runs, **candidate}.items() if file not in others}


def _without_candidate(policy: Policy) -> Policy:
    return with_rows(policy, dict.fromkeys(policy.where["base"], ""))


def _choose_rows(loaded: Files, outcome: RankedRun) -> None:
    """Rows are chosen by the policy, so another candidate in the same file is another setup."""
    policy = with_rows(confirmed.policy_for(loaded), outcome.rows)
    setup = confirmed.in_force() or Confirmed(policy, Mark.of(loaded), None)
    layout = setup.layout and replace(setup.layout, candidate=outcome.rows.get(setup.layout.by))
    confirmed.replace_outside_the_form(
        None if policy == loaded.policy else replace(setup, policy=policy, layout=layout)
    )
