"""What-if on scores, costs and the number of regressions."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gate.policy.file import parse_policy, to_toml
from gate.whatif.edits import PolicyDraft, editable_cells
from gate.whatif.panel import panel
from tests.small_runs import check, kinds, statuses
from tests.whatif.test_what_if import NONSENSE, what_if

BASE = "id,group,critical,relevance,x,cost_usd\na,g,yes,5,1,0.1\nb,g,no,4,2,0.1\nc,h,no,2,,0.1\n"
CANDIDATE = "id,group,critical,relevance,x,cost_usd\na,g,yes,4,2,0.2\nb,g,no,4,2,0.2\nc,h,no,3,1,0.2\n"
OFF = 'off = ["leak", "latency_regression"]\n'
POLICY = f'{OFF}[scores.relevance]\nbetter = "higher"\n'
RELEVANCE = ("scores", "relevance")


def reasons(trial):
    return trial.result().decision.reasons


def test_a_draft_starts_as_the_policy_itself():
    text = f'{POLICY}column = "x"\npass_mark = 4\n[scores."a.b"]\nbetter = "lower"\n[costs.c]\nceiling = "1/3"'
    policy = parse_policy(text.encode())
    assert PolicyDraft(policy).policy() == policy


def test_a_shown_measure_is_judged_and_dropped_again():
    trial = what_if(BASE, CANDIDATE, OFF)
    assert set(trial.unjudged) == {"relevance", "x", "cost_usd"}
    trial.draft.add("scores", trial.unjudged["relevance"])
    trial.draft.add("costs", trial.unjudged["cost_usd"])
    assert reasons(trial) == ["critical_regression", "costs.cost_usd"]
    trial.draft.switch("costs.cost_usd", False)
    trial.draft.switch("scores.relevance", False)
    assert not trial.result().edited and trial.result().decision.verdict == "undecided"


def test_an_unknown_direction_is_asked_for():
    trial = what_if(BASE, CANDIDATE, POLICY)
    trial.draft.add("scores", trial.unjudged["x"])
    assert trial.result().mistakes == ["The better direction for “x” must be one of 'higher', 'lower'."]
    trial.draft.set(("scores", "x", "better"), "lower")
    assert "scores.x" in reasons(trial)


def test_dropping_a_yes_no_score_leaves_its_column_unaccounted_for():
    base, candidate = (f"id,group,ok,polite\na,g,1,yes\nb,g,1,{word}\n" for word in ("yes", "no"))
    policy = 'off = ["leak", "latency_regression", "critical_regression"]\n[scores.polite]\nbetter = "higher"'
    trial = what_if(base, candidate, policy)
    trial.draft.switch("scores.polite", False)
    decision = trial.result().decision
    assert decision.verdict == "undecided"
    assert kinds(decision) == kinds(check(base, candidate, to_toml(decision.policy)))


def test_taking_a_ceiling_away_reopens_the_doubt_about_the_scale():
    base, candidate = (
        "id,group,critical,relevance\n" + "".join(f"{n},g,no,{(n % 5 + 1) * times}\n" for n in range(10))
        for times in (1, 20)
    )
    trial = what_if(base, candidate, f"{POLICY}max_worse = 0\nceiling = 100")
    assert trial.result().decision.verdict == "pass"
    trial.draft.set((*RELEVANCE, "ceiling"), None)
    decision = trial.result().decision
    assert (decision.verdict, kinds(decision)) == ("undecided", ["different_scale"])


def test_a_questions_score_is_edited_with_no_pass_rates():
    trial = what_if(BASE, CANDIDATE, f'{POLICY}[scores.x]\nbetter = "higher"')
    assert list(editable_cells(trial.paired, "c")) == [
        "critical",
        "base.scores.relevance",
        "candidate.scores.relevance",
        "candidate.scores.x",
    ]
    trial.edit("a", "candidate.scores.relevance", "5")
    assert trial.result().question_changes == ["a: candidate relevance from 4 to 5"]
    assert (reasons(trial), trial.original.reasons) == ([], ["critical_regression"])


def test_an_edit_rests_while_the_policy_reads_no_such_cell():
    trial = what_if(BASE, CANDIDATE, f"{POLICY}pass_mark = 5")
    trial.edit("a", "candidate.ok", "pass")
    assert reasons(trial) == []
    trial.draft.set((*RELEVANCE, "pass_mark"), None)
    assert (reasons(trial), trial.result().question_changes) == (["critical_regression"], [])
    trial.draft.set((*RELEVANCE, "pass_mark"), "5")
    assert reasons(trial) == []


@pytest.mark.parametrize("typed", [text for text in NONSENSE if text != "-1"] + ["1e99"], ids=lambda typed: typed[:10])
def test_nonsense_for_a_score_gets_a_message_in_plain_words_and_no_verdict(typed):
    trial = what_if(BASE, CANDIDATE, POLICY)
    trial.edit("a", "candidate.scores.relevance", typed)
    trial.draft.set((*RELEVANCE, "alpha"), typed)
    result = trial.result()
    assert result.decision is None
    assert [text.partition(" must ")[0] for text in result.mistakes] == [
        "The significance level for “relevance”",
        "a: candidate relevance",
    ]


def test_the_panel_names_no_key():
    trial = what_if(BASE, CANDIDATE, POLICY)
    trial.draft.set((*RELEVANCE, "group_max_worse"), "0.25")
    trial.draft.set(("rules", "macro_regression", "max_drop"), "0.5")
    page = panel(trial.original, trial.result(), "")
    assert "the worsening allowed in a group for “relevance” set to 0.25" in page and "max_" not in page


@settings(max_examples=25)
@given(st.randoms(use_true_random=True))
def test_a_what_if_on_scores_is_what_the_gate_says_under_the_same_policy(random):
    trial = what_if(BASE, CANDIDATE, f"{POLICY}[costs.cost_usd]\n[rules.regression_count]\nmax = 0")
    choices = {
        (*RELEVANCE, "better"): ["higher", "lower"],
        (*RELEVANCE, "pass_mark"): [None, "3", "5"],
        (*RELEVANCE, "question_tolerance"): ["0", "1"],
        (*RELEVANCE, "max_worse"): [None, "0", "1"],
        (*RELEVANCE, "alpha"): [None, "0.9"],
        ("costs", "cost_usd", "max_ratio"): [None, "2"],
        ("rules", "regression_count", "max"): ["0", "1"],
    }
    for _ in range(8):
        if random.random() < 0.75:
            key = random.choice(list(choices))
            trial.draft.set(key, random.choice(choices[key]))
        else:
            rule = random.choice(["scores.relevance", "costs.cost_usd", "regression_count", "leak"])
            trial.draft.switch(rule, rule not in trial.draft.on)
        result = trial.result()
        real = check(BASE, CANDIDATE, to_toml(result.policy))
        assert (result.decision.verdict, statuses(result.decision)) == (real.verdict, statuses(real))
