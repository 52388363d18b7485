import csv
import io

import numpy as np
import pytest

from gate.base.measures import OK, Measure
from gate.explore import groups
from gate.explore.grades import grade_numbers, value_texts
from gate.explore.groups import heat
from gate.explore.question_detail import trials_of
from gate.explore.results import BEST, HIGHEST, LOWEST, WORST, averaged, in_order, making, moves, regressions
from gate.present.spreadsheet import questions_csv
from tests import small_runs
from tests.graded_runs import BASE, CANDIDATE, POLICY, explored
from tests.small_runs import from_results, with_column

SCORE = Measure(name="score", better="higher", unit="plain")


def ids(questions, listed):
    return "".join(questions.summary(listed)["id"])


def counted(grades):
    return {name: grades.counts[pair] for name, pair in grades.moves.items()}


def exported(questions, results):
    sheet = questions_csv(questions, questions.order, results).decode("utf-8-sig")
    return {row["id"]: row for row in csv.DictReader(io.StringIO(sheet))}


def test_with_no_policy_and_no_ok_every_result_is_offered_and_no_question_is_called_unchanged():
    _, questions, results = explored(policy="")
    assert set(results) == {"relevance", "cost_usd", "outcome"}
    assert set(questions.summary(questions.order)["change"]) == {""}
    assert trials_of(questions, questions.paired.base, 0)[0][0].result == ""


@pytest.mark.parametrize(("limit", "first"), [("", "relevance"), ("max_worse = 1", "Pass rate")])
def test_pages_open_on_what_blocks(limit, first):
    base, candidate = (with_column(run, "ok", "yes") for run in (BASE, CANDIDATE))
    assert next(iter(explored(base, candidate, POLICY + limit)[2])) == first


@pytest.mark.parametrize(
    ("name", "order", "want"),
    [
        ("relevance", WORST, "bcaedf"),
        ("relevance", BEST, "fedacb"),
        ("relevance", LOWEST, "bcdafe"),
        ("relevance", HIGHEST, "feadcb"),
        ("cost_usd", WORST, "bfacde"),
        ("outcome", WORST, "bcfaed"),
    ],
)
def test_the_whole_list_sorts_by_any_result(name, order, want):
    _, questions, results = explored()
    assert ids(questions, in_order(results[name], questions.order, order)) == want


def test_each_move_of_a_label_selects_the_questions_that_it_counts():
    _, questions, results = explored()
    outcome = results["outcome"]
    assert counted(outcome.grades) == {"refused → wrong": 2, "wrong → right": 1, "right → right": 3}
    assert {move: "".join(questions.paired.sorted_ids(making(outcome, move))) for move in moves(outcome)} == {
        "changed": "bcf",
        "the same": "ade",
        "refused → wrong": "bc",
        "wrong → right": "f",
        "right → right": "ade",
    }


def test_a_gap_is_its_own_grade_and_sorts_last():
    _, questions, results = explored(candidate=CANDIDATE.replace("The last,1", "The last,"))
    relevance = results["relevance"]
    assert counted(relevance.grades)["5 → (blank)"] == 1
    assert questions.paired.sorted_ids(making(relevance, "missing")) == ["b"]
    assert [ids(questions, in_order(relevance, questions.order, order))[-1] for order in (WORST, BEST)] == ["b", "b"]


def test_trials_give_a_mean_and_a_label_only_where_they_agree():
    def run(*rows):
        return [{"id": id_, "trial": n % 2, "recall": r, "kind": k} for n, (id_, r, k) in enumerate(rows)]

    base = run(("a", 0.1, "x"), ("a", 0.2, "x"), ("b", 0.3, "y"), ("b", 0.0, "y"))
    candidate = run(("a", 0.3, "x"), ("a", 0.0, "z"), ("b", 0.5, "z"), ("b", 0.5, "z"))
    results = explored(base, candidate, "")[2]
    assert counted(results["recall"].grades) == {"0.15 → 0.5": 1, "0.15 → 0.15": 1}
    assert counted(results["kind"].grades) == {"x → (trials differ)": 1, "y → z": 1}


def test_facts_traits_and_free_text_are_no_labels():
    base, candidate = (with_column(run, "language", *"xyxyxy") for run in (BASE, CANDIDATE))
    base, candidate = with_column(base, "build", "one"), with_column(candidate, "build", "two")
    base, candidate = with_column(base, "log", *"aabbcc"), with_column(candidate, "log", *"abbc", *["long " * 20] * 2)
    assert set(explored(base, candidate)[2]) == {"relevance", "cost_usd", "outcome"}


def test_two_words_are_labels_unless_they_are_a_measure_already():
    base, candidate = with_column(BASE, "cited", *["yes"] * 6), with_column(CANDIDATE, "cited", *["yes", "no"] * 3)
    results = explored(base.replace("refused", "wrong"), candidate)[2]
    assert set(results) == {"relevance", "cost_usd", "cited", "outcome"}
    assert counted(results["cited"].grades) == {"yes → no": 3, "yes → yes": 3}


def test_the_labels_behind_ok_tell_failures_apart():
    _, questions, results = explored(policy='columns.ok = { column = "outcome", equals = "right" }')
    moved = making(results["outcome"], "refused → wrong")
    assert questions.summary(np.flatnonzero(moved))["change"] == ["still failing"] * 2


def test_many_values_fall_into_bands_that_hold_their_lower_end_and_shrug_off_an_outlier():
    base = np.append(np.arange(100) / 100, 5_000)
    grades = grade_numbers(SCORE, base, np.full(101, 0.6), np.zeros(101, bool))
    assert grades.names == ["under 0.2", "0.2 to 0.4", "0.4 to 0.6", "0.6 to 0.8", "0.8 and up"]
    assert grades.counts[:, 3].tolist() == [20, 20, 20, 20, 21]


@pytest.mark.parametrize(
    ("measure", "values", "want"),
    [
        (SCORE, [4.0, 0.875, np.nan], ["4", "0.875", "(blank)"]),
        (SCORE, [0.80211, 0.80214], ["0.80211", "0.80214"]),
        (SCORE, [-2 / 3, 1200.0], ["-1", "1,200"]),
        (OK, [0.0, 0.5, 1.0], ["fail", "50.0%", "pass"]),
    ],
)
def test_single_values_read_as_written_and_apart(measure, values, want):
    assert value_texts(measure, values) == want


def test_a_leaked_question_keeps_its_label_and_unjudged_numbers_hidden():
    leaking = CANDIDATE.replace("no,Invoice date?,The last,1,0.3,wrong", "yes,Invoice date?,The last,1,4111,CANARY")
    _, questions, results = explored(candidate=leaking)
    leaked = int(questions.order[0])
    assert [results[name].texts(leaked) for name in ("relevance", "cost_usd", "outcome")] == [
        ["5", "1"],
        ["[hidden]"] * 2,
        ["[hidden]"] * 2,
    ]
    assert results["cost_usd"].texts(leaked, revealed=True) == ["0.1", "4,111"]
    for name in ("cost_usd", "outcome"):
        assert [move for move in moves(results[name]) if making(results[name], move)[leaked]] == ["[hidden] → [hidden]"]
        assert not {"CANARY", "4,111"} & set(results[name].grades.names)
    row = exported(questions, results)["b"]
    assert (row["candidate cost_usd"], row["candidate outcome"]) == ("[hidden]", "[hidden]")


def test_the_csv_holds_scores_as_numbers():
    _, questions, results = explored(candidate=CANDIDATE.replace("The last,1", "The last,-1").replace("0.05", ""))
    rows = exported(questions, results)
    assert [rows["b"][f"{side} relevance"] for side in ("baseline", "candidate")] == ["5.0", "-1.0"]
    assert (rows["e"]["candidate cost_usd"], rows["c"]["baseline outcome"]) == ("", "refused")


def test_choosing_a_score_never_hides_a_leak_or_a_critical_regression():
    candidate = CANDIDATE.replace("All of them,5", "All of them,4").replace("d,access,no,no", "d,access,no,yes")
    listed = regressions(explored(candidate=candidate)[2]["cost_usd"], 3)
    assert listed.columns["Id"] == ["d", "e", "b"]
    assert listed.columns["Change"] == ["leaked", "critical: relevance 5 → 4", "0.1 → 0.3"]
    assert (listed.worse, listed.better, listed.leaks, listed.are_cut) == (2, 1, 1, True)


def test_the_heat_map_keeps_the_groups_that_did_worst_and_corrects_as_the_verdict_does():
    decision, _, results = explored()
    rows = {name: groups.group_rows(decision.figures, result.measure) for name, result in averaged(results).items()}
    heat_map = heat(averaged(results), rows, 1)
    assert (heat_map.groups, heat_map.total, heat_map.worst.name) == (["billing"], 2, "relevance")
    assert float(heat_map.worst.row.part.change) == pytest.approx(-7 / 3)
    assert (heat_map.worst.row.change.p, heat_map.worst.row.change.p_holm) == pytest.approx((1 / 8, 2 / 8))


def test_a_column_of_one_run_and_a_handful_of_questions_are_no_slices():
    base, candidate = (with_column(run, "tier", *"aaaaaaaabbbb") for run in from_results(g=("1" * 12, "01" * 6)))
    decision, questions, _ = explored(base, with_column(candidate, "failure_type", *["wrong", ""] * 6), "")
    by_column = groups.groupings(decision, questions)
    assert list(by_column) == ["tier"]
    assert [row.label for row in groups.slice_rows(decision.figures, by_column)] == ["tier = a"]


@pytest.mark.parametrize(
    ("words", "want"), [("days refund", "a"), ("rights", "de"), ('"days refund"', ""), ('"read only" guest', "d")]
)
def test_search_finds_words_in_any_order_and_field(words, want):
    questions = explored()[1]
    assert "".join(questions.paired.sorted_ids(questions.search(words))) == want


def test_latency_sorts_across_units():
    candidate = [{"id": name, "ok": True, "latency_s": s} for name, s in (("a", 1.005), ("b", 3.4198), ("c", 0.9693))]
    base = [{"id": name, "ok": True, "latency_ms": 1005} for name in "abc"]
    _, questions, results = explored(base, candidate, "")
    assert ids(questions, in_order(results["Latency"], questions.order)) == "bac"
    assert questions.paired.sorted_ids(making(results["Latency"], "the same")) == ["a"]


def test_runs_with_only_a_result_offer_it_and_latency():
    results = explored(small_runs.BASE, small_runs.BLOCKED, "")[2]
    assert list(results) == ["Pass rate", "Latency"]
    assert counted(results["Pass rate"].grades) == {"fail → pass": 1, "pass → fail": 1, "pass → pass": 2}
