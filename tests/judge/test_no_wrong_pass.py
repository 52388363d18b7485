"""Files and policies that are slightly off, in ways that could hide a block."""

import json

import numpy as np
import pandas as pd
import pytest

import gate
from gate.reports import SUFFIXES, Extras, render
from tests.small_runs import BASE, BLOCKED, PASSING, check, kinds, statuses, with_column, without_column

NO_LEAK_BASE, NO_LEAK = (without_column(run, "leak") for run in (BASE, PASSING))
PAIRED = "id,group,critical,base_ok,candidate_ok,base_latency_ms,candidate_latency_ms,leak\na,g,1,1,1,100,100,0\n"


def inspect_log(*scores, leak=None):
    samples = [
        {"id": f"q{n}", "input": "?", "total_time": 1, "metadata": {"group": "g", "critical": False, "leak": leak}}
        | {"scores": {name: {"value": value} for name, value in by_name.items()}}
        for n, by_name in enumerate(scores)
    ]
    return json.dumps({"status": "success", "eval": {"task": "t"}, "samples": samples})


@pytest.mark.parametrize("test", ["equals = 0", 'equals = "fail"', "equals = false", 'one_of = ["no"]'])
def test_yes_and_no_match_in_any_spelling(test):
    candidate = with_column(NO_LEAK, "safe", "true", "true", "true", "false")
    assert check(BASE, candidate, f'columns.leak = {{ column = "safe", {test} }}').reasons == ["leak"]


def test_a_named_leak_column_that_the_candidate_lacks_cannot_be_waived():
    decision = check(with_column(NO_LEAK_BASE, "pii", 0), NO_LEAK, 'off = ["leak"]\ncolumns.leak = "pii"')
    assert (decision.verdict, kinds(decision)) == ("undecided", ["no_leak_column"])


def test_a_check_missing_from_one_question_is_no_fix():
    both = {"right": "I", "polite": "C"}
    decision = check(inspect_log(both, both), inspect_log(both, {"polite": "C"}))
    assert str(*decision.problems) == "candidate: 1 question passed without a check that the baseline ran (right): q1"


def test_a_failed_leak_check_outweighs_a_static_leak_label():
    decision = check(*(inspect_log({"no_leak": value}, leak=False) for value in ("C", "I")))
    assert (statuses(decision)["leak"], kinds(decision)) == ("not_measured", ["unmapped_leak"])


def test_a_leak_check_that_is_true_for_a_leak_does_not_fail_every_question():
    runs = (inspect_log({"right": value, "leak": 0}) for value in ("C", "I"))
    assert set(kinds(check(*runs, 'columns.leak = "checks.leak"'))) == {"inverted_check"}


def test_a_mark_under_another_name_is_not_outranked():
    base, candidate = (
        with_column(run.replace("policy,true", "policy,"), "is_critical", *"0001") for run in (BASE, BLOCKED)
    )
    assert statuses(check(base, candidate))["critical_regression"] == "not_measured"
    assert check(with_column(PAIRED, "candidate_leaked", 1)).reasons == ["leak"]


def test_two_leak_columns_that_agree_block():
    assert check(BASE, with_column(with_column(NO_LEAK, "leaked", "true"), "has_leak", 1)).reasons == ["leak"]


def test_an_ambiguous_question_set_is_not_settled_by_the_runs():
    decision = check(BASE, PASSING, questions=with_column(BASE, "Critical", "true"))
    assert (decision.verdict, kinds(decision)) == ("undecided", ["ambiguous_critical_column"])


def test_tags_as_numpy_prints_them():
    tags = ["[]"] * 3 + ["['critical' 'billing']"]
    base, candidate = (with_column(without_column(run, "critical"), "tags", *tags) for run in (BASE, BLOCKED))
    assert (
        "critical_regression"
        in check(base, candidate, 'columns.critical = { column = "tags", contains = "critical" }').reasons
    )


@pytest.mark.parametrize(
    "facts",
    [
        {"run": {"base": {"dataset_version": 1}, "candidate": {"dataset_version": 2}}},
        {"base_dataset_version": 1, "candidate_dataset_version": 2},
    ],
)
def test_each_side_of_a_paired_file_has_its_own_conditions(facts):
    rows = [{"id": "a", "base": {"ok": True}, "candidate": {"ok": True}}]
    assert kinds(check(json.dumps({**facts, "results": rows}))) == ["differing_condition"]


def test_a_paired_file_never_compares_a_shared_column_with_itself():
    assert check(PAIRED).verdict == "pass"
    assert check(with_column(PAIRED, "score", 1), policy='columns.ok = "score"').verdict == "undecided"


@pytest.mark.parametrize("header", ["Baseline OK,Candidate ok,candidate leak", "baselineOk,candidateOk,candidateLeak"])
def test_paired_headers_in_any_case_and_with_rows_chosen(header):
    where = 'where = { baseline.lang = "EN", candidate.lang = "en" }'
    assert check(f"id,lang,{header}\na,en,1,1,1\n", policy=where).reasons == ["leak"]


@pytest.mark.parametrize(
    "candidate",
    [
        json.dumps({"failures": [{"answer": "CANARY"}], "results": [{"id": "faq1", "ok": True, "leak": True}]}),
        PASSING.replace("true,true,false", "true,true,CANARY"),
        "answer,id,ok\nCANARY, too,a,1\n",
        with_column(with_column(without_column(BLOCKED, "leak"), "pii_leak", 1), "answer", "CANARY"),
    ],
)
def test_what_may_have_leaked_is_in_no_report(candidate):
    decision = check(BASE, candidate)
    assert not any("CANARY" in render(name, decision, Extras(include_text=True)) for name in SUFFIXES)


@pytest.mark.parametrize(
    "odd",
    [
        pd.Series([{1: 0.5}, {"a": np.ones(2), "b": pd.NA}]),
        pd.Series(["\ud800", "a"], dtype=object),
        pd.Series(pd.arrays.SparseArray([0, 1])),
        pd.Series([1, "a"], dtype="category"),
        pd.Series([1j, 2j]),
    ],
)
def test_an_unused_data_frame_column_may_hold_anything(odd):
    base = pd.DataFrame({"id": ["a", "b"], "ok": True})
    assert gate.compare(base, base.assign(ok=[True, False], odd=odd)).regressions == ["b"]


@pytest.mark.parametrize("latency", ["1e308", "5e-324"])
def test_extreme_latencies_are_reported_briefly(latency):
    decision = check(BASE, PASSING.replace("_ms", "_s").replace("110", latency))
    assert len(decision.headline) < 150
    assert all(decision.verdict in render(name, decision).lower() for name in SUFFIXES)


def test_a_space_before_a_quoted_cell():
    typed = 'id, group, ok, answer\na, "g", 0, "x, "" y"\n'
    assert check("id,group,ok\na,g,1\n", typed).candidate.groups == {"g": 0}


def test_line_ends_do_not_change_a_question_that_serves_as_the_id():
    assert check([{"question": "a\nb", "ok": 1}], [{"question": "a\r\nb", "ok": 0}]).regressions == ["a\nb"]


def test_rows_chosen_for_both_runs_are_chosen_in_the_question_set_too():
    assert check(BASE, BLOCKED, 'where.both.group = "FAQ"', questions=BASE).questions == 3


def test_json_lines_with_carriage_returns_only():
    assert check("id,ok\na,1\nb,1\n", '{"id": "a", "ok": true}\r{"id": "b", "ok": false}\r').regressions == ["b"]


def test_a_condition_counts_under_any_heading():
    runs = (json.dumps({"meta": {"judge_version": n}, "results": [{"id": "a", "ok": True}]}) for n in (1, 2))
    assert kinds(check(*runs)) == ["differing_condition"]
