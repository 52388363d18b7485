"""Retrieval measures and every_trial: when they are worked out, and that they then are measures like any other."""

import json
from fractions import Fraction

import pandas as pd
import pytest

import gate
from gate.calibration.draws import Swapper, calibrate
from gate.explore.advice import advice
from gate.judge.engine import decide, judge, reviewed
from gate.pairing.reviews import correctable
from gate.policy.file import parse_policy
from gate.readers.inputs import load_files
from gate.readers.reviews_file import parse_reviews
from gate.reports import SUFFIXES, Extras, render
from gate.whatif.edits import apply_edits, editable_cells
from tests.ranked_runs import ALSO_FOUND, FIRST_LOST, FOUND, ONLY_QUALITY, RECALL, judged, means, rows, without
from tests.small_runs import as_bytes, check, kinds

ONE_LOST = (1, Fraction(5, 6))
FIRST_BLANK = [None, *ALSO_FOUND[1:]]
EVERY_TRIAL = "[scores.every_trial]\n"


@pytest.mark.parametrize(
    ("base", "candidate", "policy", "verdict", "problems"),
    [
        (FOUND, ALSO_FOUND, RECALL, "pass", []),
        (FOUND, [[], *ALSO_FOUND[1:]], RECALL, "block", []),
        (FOUND, FIRST_BLANK, RECALL, "undecided", ["score_gap"]),
        (FIRST_BLANK, FOUND, RECALL, "undecided", ["score_gap"]),
        (FOUND, ["timeout", *ALSO_FOUND[1:]], RECALL, "undecided", ["score_gap"]),
        (FOUND, FIRST_BLANK, "max_gaps = 0.2\n" + RECALL, "pass", []),
        (FOUND, FIRST_BLANK, "max_gaps = 0.1\n" + RECALL, "undecided", ["score_gap"]),
        ([None, *FOUND[1:]], FIRST_BLANK, RECALL + "optional = true", "pass", []),
        (FOUND, FIRST_BLANK, RECALL + "optional = true", "undecided", ["score_gap"]),
        (FOUND, ALSO_FOUND, RECALL + "pass_mark = 1", "pass", []),
        (FOUND, FIRST_LOST, RECALL + "pass_mark = 1", "block", []),
        (FOUND[:5], ALSO_FOUND, 'new_questions = "report"\n' + RECALL, "pass", []),
        ([["a.pdf"]] * 6, [["b.pdf"]] * 6, RECALL, "undecided", ["different_ids"]),
        ([["a.pdf"]] * 6, FOUND, RECALL, "pass", []),
    ],
)
def test_verdicts(base, candidate, policy, verdict, problems):
    decision = judged(rows(base), rows(candidate), policy)
    assert (decision.verdict, kinds(decision)) == (verdict, problems)


def test_relevant_ids_may_come_from_the_question_set_or_from_one_run():
    base, candidate = (without(rows(run), "relevant_ids") for run in (FOUND, FIRST_LOST))
    assert means(judged(base, candidate, questions=without(rows(FOUND), "retrieved_ids"))) == ONE_LOST
    assert means(judged(rows(FOUND), candidate)) == means(judged(base, rows(FIRST_LOST))) == ONE_LOST


@pytest.mark.parametrize("first", [["x"], [], ["d0", "x"], {"d0": 2}])
def test_the_candidate_cannot_change_what_is_relevant(first):
    decision = judged(rows(FOUND), rows(ALSO_FOUND, [first, *([f"d{row}"] for row in range(1, 6))]))
    assert [(problem.kind, problem.examples) for problem in decision.problems] == [("differing_relevant", ("q0",))]
    assert decision.verdict == "undecided"


def test_a_question_with_nothing_to_find_is_left_out_but_cannot_meet_a_pass_mark():
    relevant = [[], *([f"d{row}"] for row in range(1, 6))]
    runs = rows(FOUND, relevant), rows(FIRST_LOST, relevant)
    assert (judged(*runs).verdict, means(judged(*runs))) == ("pass", (1, 1))
    assert "no relevant ids" in judged(*runs, RECALL + "pass_mark = 1").problems[0].remedy


def test_with_nothing_to_find_anywhere_a_judged_measure_is_undecided():
    decision = judged(rows(FOUND, [[]] * 6, ok=True), rows(FIRST_LOST, [[]] * 6, ok=True))
    assert (decision.verdict, kinds(decision)) == ("undecided", ["nothing_relevant"])


def test_unjudged_a_longer_list_is_no_gain():
    decision = judged(rows(FOUND, ok=True), rows([["a", "b", *ids] for ids in FOUND], ok=True), "")
    assert (decision.verdict, list(decision.measures)) == ("undecided", ["hit@2", "recall@2", "mrr@2"])
    assert means(decision) == (1, 0)


def test_unjudged_a_candidate_that_stops_listing_ids_is_no_pass():
    assert kinds(judged(rows(FOUND, ok=True), rows([None] * 6, ok=True), "")) == ["clear_change"]


def test_good_retrieval_does_not_vouch_for_a_success_that_only_says_the_call_ran():
    base, candidate = (rows(ids, success=True, grade=[4, 5, 3, 4, 5, 4]) for ids in (FOUND, ALSO_FOUND))
    candidate[0]["grade"] = 3
    assert judged(base, candidate).verdict == judged(base, candidate, policy="").verdict == "undecided"


RESULTS = [True] * 5 + [False]
IGNORED = 'ignore = ["retrieved_ids"]\n'


@pytest.mark.parametrize(
    "shaped",
    [
        lambda ids: [{"id": name, "score": 0.5} for name in ids],
        lambda ids: [[name, 0.5] for name in ids],
        lambda ids: dict.fromkeys(ids, 0.5),
        lambda ids: [ids],
        lambda ids: str(set(ids)),
    ],
    ids=["objects", "pairs", "scores by id", "nested", "set"],
)
@pytest.mark.parametrize("in_the_baseline_too", [False, True])
def test_ids_in_a_shape_that_is_not_read_stop_a_pass(shaped, in_the_baseline_too):
    base = rows(list(map(shaped, FOUND)) if in_the_baseline_too else FOUND, ok=RESULTS)
    candidate = rows(list(map(shaped, ALSO_FOUND)), ok=RESULTS)
    decision = judged(base, candidate, policy="")
    assert (decision.verdict, set(kinds(decision))) == ("undecided", {"unread_ids"})
    assert judged(base, candidate, policy=IGNORED).verdict == "pass"


def test_a_candidate_may_start_to_list_its_ids_but_may_not_stop():
    base, candidate = (rows(ids, ok=RESULTS) for ids in (FOUND, ALSO_FOUND))
    assert kinds(judged(base, without(candidate, "retrieved_ids"), policy="")) == ["unread_ids"]
    assert judged(base, without(candidate, "retrieved_ids"), policy=IGNORED).verdict == "pass"
    assert judged(without(base, "retrieved_ids"), candidate, policy="").verdict == "pass"
    assert "one_run_only" not in [notice.kind for notice in judged(base, without(candidate, "relevant_ids")).notices]


def test_relevant_ids_that_sink_behind_the_first_are_a_clear_change():
    def run(order):
        lists = [[f"{name}{row}" for name in order] for row in range(30)]
        return rows(lists, [[f"{name}{row}" for name in "abc"] for row in range(30)], ok=[True] * 29 + [False])

    decision = judged(run("abcstuvwxyz"), run("astuvwxyzbc"), policy="")
    assert (decision.verdict, [change.measure.name for change in decision.open_changes]) == ("undecided", ["ndcg@11"])


@pytest.mark.parametrize("retrieved", ["[10, 4]", "['10.0', '4']"])
def test_a_relevant_number_that_pandas_saved_as_a_float(retrieved):
    base = f'id,retrieved_ids,relevant_ids,note\nq1,"{retrieved}",10.0,a\nq2,"[7, 8]",,a\n'
    assert means(judged(base, base.replace(",a", ",b"))) == (1, 1)


def test_retrieved_ids_alone_are_a_column_like_any_other():
    runs = [without(rows(run, ok=True), "relevant_ids") for run in (FOUND, FIRST_LOST)]
    assert (judged(*runs, "").verdict, judged(*runs, "").measures) == ("pass", {})
    assert "relevant_ids" in judged(*runs).problems[0].remedy


def test_a_column_of_the_same_name_comes_first_and_is_never_compared_with_a_worked_out_one():
    base, candidate = (rows(run, **{"recall@2": 0.5}) for run in (FOUND, FIRST_LOST))
    assert means(judged(base, candidate)) == (0.5, 0.5)
    assert kinds(judged(base, rows(FIRST_LOST))) == ["no_score_column"]


def test_side_by_side():
    both = rows(
        FOUND, [{f"d{row}": 2} for row in range(6)], base_retrieved_ids=FOUND, candidate_retrieved_ids=FIRST_LOST
    )
    assert means(judged(without(both, "retrieved_ids"))) == ONE_LOST


def test_one_list_for_both_sides_cannot_be_judged():
    both = rows(FOUND, base_ok=True, candidate_ok=True)
    assert (judged(both, policy="").verdict, judged(both).verdict) == ("pass", "undecided")


def test_a_folder_as_a_run():
    def folder(name, run):
        return load_files(name, [("a.jsonl", as_bytes(run[:3])), ("b.csv", as_bytes(pd.DataFrame(run[3:]).to_csv()))])

    grades = [{f"d{row}": 2} for row in range(6)]
    policy = parse_policy(as_bytes(ONLY_QUALITY + RECALL), "policy.toml")
    decision = decide(folder("base", rows(FOUND, grades)), folder("candidate", rows(FIRST_LOST, grades)), policy)
    assert means(decision) == ONE_LOST


# Like any other measure


@pytest.mark.parametrize("format_name", SUFFIXES)
def test_reports(format_name):
    assert "recall@2" in render(format_name, judged(rows(FOUND), rows(FIRST_LOST))).replace("\u2060", "")


def test_ranking():
    runs = {"worse": pd.DataFrame(rows(FIRST_LOST)), "as good": pd.DataFrame(rows(ALSO_FOUND))}
    policy = {"off": ["leak", "critical_regression", "latency_regression"], "groups": ["all"]}
    ranking = gate.rank(pd.DataFrame(rows(FOUND)), runs, policy | {"scores": {"recall@2": {}}}, by="recall@2")
    assert ranking.winner.name == "as good"


def test_what_if_and_advice():
    decision = judged(rows(FOUND), rows(FIRST_LOST))
    edited = apply_edits(decision.figures.paired, {("q0", "candidate.scores.recall@2"): "1"})
    assert judge(edited, decision.policy).verdict == "pass"
    assert "q0" in advice(decision)


def test_calibration():
    decision = judged(rows(FOUND), rows(FIRST_LOST))
    paired = decision.figures.paired
    assert means(judge(Swapper(paired).swapped(paired.regressed), decision.policy)) == ONE_LOST[::-1]
    assert 0.4 < calibrate([paired], decision.policy).blocks("scores.recall@2").rate < 0.6


def review(decision, *lines):
    digest = decision.run_hashes["candidate"]
    sheet = "id,trial,field,value,side,sha256\n" + "".join(f"{line},candidate,{digest}\n" for line in lines)
    return reviewed(decision, parse_reviews("reviews.csv", sheet.encode()))


def test_a_review_cannot_correct_them():
    decision = judged(rows(FOUND), rows(FIRST_LOST))
    assert list(correctable(decision.reviewable_runs["candidate"])) == ["leak"]
    after = review(decision, "q0,,recall@2,1")
    assert (after.verdict, kinds(after)) == ("undecided", ["invalid_review"])
    assert "field" in str(after.problems[0])


@pytest.mark.parametrize("flag", ["leak", "may_have_leaked", "flagged"])
@pytest.mark.parametrize(
    ("retrieved", "relevant"),
    [
        (["hunter2"], ["d0"]),
        (["x"], ["hunter2"]),
        (["x"], {"hunter2": 1}),
        (["x"], {"hunter2": "high"}),
        ('["hunter2', ["d0"]),
        ({"hunter2": 1}, ["d0"]),
        ([{"name": "hunter2", "score": 0.5}], ["d0"]),
    ],
)
@pytest.mark.parametrize("others", [FOUND[1:], [["z"]] * 5], ids=["found", "ids of another kind"])
def test_no_id_of_a_withheld_question_is_shown(flag, retrieved, relevant, others):
    lists = [retrieved, *others], [relevant, *([f"d{row}"] for row in range(1, 6))]
    base, candidate = (rows(*lists, **{flag: [leaked, *[False] * 5]}) for leaked in (False, True))
    decision = judged(base, candidate)
    assert decision.verdict != "pass"
    for format_name in SUFFIXES:
        assert "hunter2" not in render(format_name, decision, Extras(include_text=True))


# every_trial


def trials(*results):
    return [
        {"id": f"q{question}", "trial": trial, "ok": mark == "1"}
        for question, marks in enumerate(results)
        for trial, mark in enumerate(marks, 1)
    ]


STEADY, UNSTEADY = trials("11", "00", "11"), trials("10", "10", "11")


def test_every_trial_is_shown_only_with_several_trials():
    decision = judged(STEADY, UNSTEADY[::-1], "")
    assert (decision.verdict, means(decision, "every_trial")) == ("pass", (Fraction(2, 3), Fraction(1, 3)))
    assert judged(trials("1", "0"), trials("1", "1"), "").measures == {}


def test_every_trial_judged():
    decision = judged(STEADY, UNSTEADY, EVERY_TRIAL)
    assert (decision.reasons, decision.regressions) == (["scores.every_trial"], ["q0"])
    assert "q0" in advice(decision)
    assert json.loads(render("json", decision))["faults"]["unknown"] == ["q0"]


def test_every_trial_follows_a_review():
    after = review(judged(STEADY, UNSTEADY, EVERY_TRIAL), "q0,2,ok,true")
    assert (after.verdict, means(after, "every_trial")) == ("pass", (Fraction(2, 3), Fraction(2, 3)))


def test_every_trial_follows_an_edit_and_cannot_be_edited_itself():
    decision = judged(STEADY, UNSTEADY, EVERY_TRIAL)
    cells = editable_cells(decision.figures.paired, "q0")
    assert set(cells) == {"base.ok", "candidate.ok"}
    edited = apply_edits(decision.figures.paired, {("q0", "candidate.ok"): cells["base.ok"].recorded})
    assert judge(edited, decision.policy).verdict == "pass"


@pytest.mark.parametrize("side", [0, 1])
def test_an_unscored_trial_counts_against_the_candidate_in_the_worst_case(side):
    runs = [trials("11", "11"), trials("01", "11")]
    runs[side][0]["ok"] = None
    assert means(judged(*runs, 'unscored = "worst-case"\n' + EVERY_TRIAL), "every_trial") == (1, Fraction(1, 2))


def test_every_trial_takes_no_pass_mark():
    assert "no pass_mark" in check(STEADY, UNSTEADY, EVERY_TRIAL + "pass_mark = 1").problems[0].remedy
