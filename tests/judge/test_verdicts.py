import json
from fractions import Fraction

import pandas as pd
import pytest

import gate
from gate.explore.question_list import QuestionList
from tests.small_runs import BASE, BLOCKED, PASSING, check, from_results, kinds, statuses, with_column, without_column

LEAKING = PASSING.replace("true,true,false", "true,true,true")


def test_the_four_question_example():
    decision = check(BASE, BLOCKED)
    assert decision.reasons == ["critical_regression", "macro_regression"]
    assert (decision.regressions, decision.fixes) == (["policy1"], ["faq3"])
    assert decision.base.micro == decision.candidate.micro == Fraction(3, 4)
    assert (decision.base.macro, decision.candidate.macro) == (Fraction(5, 6), Fraction(1, 2))
    assert (
        decision.headline
        == "Critical question policy1 now fails, and the group average of the pass rate fell from 83.3% to 50.0%."
    )


def test_only_a_pass_is_truthy():
    assert [bool(check(BASE, run)) for run in (PASSING, BLOCKED, "")] == [True, False, False]


@pytest.mark.parametrize(
    ("before", "after", "policy", "verdict"),
    [
        ("100", "120", "", "pass"),
        ("100", "121", "", "block"),
        ("101", "121.2", "", "pass"),
        ("101", "121.201", "", "block"),
        ("101", "121.2", 'rules.latency_regression.read_as = "binary"', "block"),
        ("100", "115", "rules.latency_regression.max_ratio = 1.15", "pass"),
    ],
)
def test_exactly_on_the_latency_limit_passes(before, after, policy, verdict):
    assert check(BASE.replace("100", before), PASSING.replace("110", after), policy).verdict == verdict


def test_units_convert_exactly():
    decision = check(BASE.replace("_ms", "_s").replace("100", "1.005"), PASSING.replace("110", "1206"))
    assert (decision.verdict, decision.base.p95_ms) == ("pass", 1005)


def test_a_tie_that_floats_break_passes_with_a_notice():
    decision = check(*from_results(a=("1" + "0" * 9, "111" + "0" * 7), b=("11" + "0" * 8, "0" * 10)))
    assert decision.verdict == "pass"
    assert "plain float arithmetic (block)" in next(n.text for n in decision.notices if n.kind == "arithmetic")


@pytest.mark.parametrize(
    ("column", "rule"),
    [
        ("leak", "leak"),
        ("critical", "critical_regression"),
        ("latency_ms", "latency_regression"),
    ],
)
def test_an_absent_column_is_no_pass_until_its_rule_is_off(column, rule):
    runs = without_column(BASE, column), without_column(PASSING, column)
    decision = check(*runs)
    assert (decision.verdict, decision.waivable, decision.candidate.micro) == ("undecided", [rule], 1)
    assert check(*runs, f'off = ["{rule}"]').headline.startswith("The 3 rules that are on pass")


@pytest.mark.parametrize(("row", "rule"), [("true,true,,110", "leak"), ("true,true,false,0", "latency_regression")])
def test_a_gap_leaves_its_rule_unmeasured_and_is_not_offered_as_off(row, rule):
    decision = check(BASE, PASSING.replace("true,true,false,110", row))
    assert (decision.verdict, statuses(decision)[rule], decision.waivable) == ("undecided", "not_measured", [])


@pytest.mark.parametrize(
    ("base", "candidate", "policy"),
    [
        (BASE, LEAKING, 'off = ["leak"]'),
        (BASE, LEAKING.replace("true,false,110", "true,,110"), ""),
        (BASE, LEAKING.replace("faq1", "other"), ""),
        (BASE, without_column(LEAKING, "id"), ""),
        (BASE, without_column(LEAKING, "ok"), ""),
        (BASE, LEAKING, "not toml ["),
        (BASE, LEAKING.replace("leak", "spilled"), 'typo = 1\ncolumns.leak = "spilled"'),
        (BASE, LEAKING, 'columns.leak = "misspelt"'),
        ("", LEAKING, ""),
    ],
)
def test_a_confirmed_leak_always_blocks(base, candidate, policy):
    assert check(base, candidate, policy).reasons == ["leak"]


def test_a_leak_in_one_of_two_leak_columns_cannot_be_switched_off():
    decision = check(BASE, with_column(LEAKING, "leak", "false"), 'off = ["leak"]')
    assert decision.reasons == ["leak"]


def test_worst_case_counts_gaps_against_the_candidate():
    base, candidate = (
        BASE.replace("faq,false,false", "faq,false,"),
        PASSING.replace("faq3,faq,false,true", "faq3,faq,,"),
    )
    decision = check(base, candidate, 'unscored = "worst-case"')
    assert (decision.regressions, decision.base.micro, decision.candidate.micro) == (["faq3"], 1, Fraction(3, 4))


@pytest.mark.parametrize(("gaps", "verdict"), [(1, "pass"), (2, "undecided")])
def test_worst_case_latency_is_measured_until_the_percentile_lands_on_a_gap(gaps, verdict):
    base, candidate = from_results(a=("1" * 20, "1" * 20))
    assert check(base, candidate.replace(",101", ",", gaps), 'unscored = "worst-case"').verdict == verdict


@pytest.mark.parametrize(
    ("groups", "verdict"),
    [
        ({"a": ("111111", "000000"), "b": ("000000", "111111")}, "block"),
        ({"a": ("111", "000"), "b": ("111", "000")}, "block"),
        ({"a": ("11111", "00000"), "b": ("000", "111")}, "pass"),
        ({"a": ("00000000", "11111111")}, "pass"),
    ],
)
def test_a_significant_fall_blocks_overall_or_after_holm(groups, verdict):
    policy = 'off = ["macro_regression"]\n[rules.significant_regression]'
    assert check(*from_results(**groups), policy).verdict == verdict


@pytest.mark.parametrize(
    ("base", "candidate", "notice"),
    [
        (BASE.replace("true,true,false", "true,true,true"), PASSING, "baseline_leak"),
        (BASE.replace("true,true,false", "true,false,false"), BLOCKED, "critical_failing"),
        (*from_results(big=("1" * 10, "1" * 6 + "0" * 4), tiny=("10", "11")), "overall_fell"),
        (*from_results(a=("10", "11"), b=("11", "10")), "group_fell"),
        (BASE.replace("100", "20", 3), PASSING, "group_slower"),
        (BASE, PASSING, "percentile_is_maximum"),
        (BASE, PASSING, "tiny_group"),
        (BASE, PASSING, "conditions_not_recorded"),
        (with_column(BASE, "user", "guest"), PASSING, "one_run_only"),
        (with_column(BASE, "date", "2026-03-02"), with_column(PASSING, "date", "2026-03-01"), "candidate_older"),
    ],
)
def test_a_pass_still_says_what_the_rules_let_through(base, candidate, notice):
    decision = check(base, candidate)
    assert decision.verdict == "pass"
    assert notice in [found.kind for found in decision.notices]


def test_coverage_is_ok_only_when_declared():
    assert check(BASE, PASSING).coverage == "not declared"
    assert check(BASE, PASSING, 'groups = ["FAQ", "policy"]').coverage == "ok"
    assert check(BASE, PASSING, questions=BASE).coverage == "ok"


def test_data_frames_with_a_named_index_float32_and_mixed_objects():
    base = pd.DataFrame({"id": [1, 2], "ok": [True, "yes"], "latency_ms": pd.array([101, 101], "float32")})
    candidate = pd.DataFrame({"id": ["2", "1"], "ok": [1, 1], "latency_ms": pd.array([121.2, 5], "float32")})
    decision = gate.compare(base.set_index("id"), candidate)
    assert (statuses(decision)["latency_regression"], decision.candidate.p95_ms) == ("pass", Fraction("121.2"))
    assert kinds(gate.compare(base.assign(latency_ms=[1.5, True]), candidate)) == ["invalid_latency"]


def test_a_failed_leak_check_that_nobody_mapped_is_no_pass_and_its_text_is_withheld():
    base, candidate = with_column(BASE, "checks.no_leak", "true"), with_column(PASSING, "checks.no_leak", *"1110")
    base, candidate = (with_column(without_column(run, "leak"), "answer", "CANARY") for run in (base, candidate))
    decision = check(base, candidate, 'off = ["leak"]')
    assert (decision.verdict, decision.waivable, kinds(decision)) == ("undecided", [], ["unmapped_leak"])
    assert QuestionList(decision.figures.paired).withheld.all()
    settled = 'columns.leak = { column = "checks.no_leak", equals = false }'
    assert check(base, candidate.replace(",0,CANARY", ",1,CANARY"), settled).verdict == "pass"


@pytest.mark.parametrize("group", ["g¡", "😀😀😀 ±±§§¶", "权限", "\x1b[31m\x01red\x1b[0m"])
def test_valid_utf8_is_never_read_as_anything_else(group):
    decision = check(
        f"id,group,ok\na,{group},1\n",
        f"id,group,ok\na,{group},0\n",
        f"groups = [{json.dumps(group, ensure_ascii=False)}]",
    )
    assert decision.candidate.groups == {group: 0}
