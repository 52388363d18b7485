"""A pass accounts for every column, and for nothing more than it must."""

import json
import re

import pandas as pd
import pytest

import gate
from gate.present.reading import columns_table
from gate.reports import SUFFIXES, render
from tests.small_runs import (
    BASE,
    BLOCKED,
    PASSING,
    as_bytes,
    check,
    from_results,
    kinds,
    statuses,
    with_column,
    without_column,
)

ONLY_QUALITY = 'off = ["leak", "critical_regression", "latency_regression"]\ngroups = ["all"]\n'
ALL_PASS = BASE.replace("faq,false,false", "faq,false,true")


def beside(name, before, after, policy="", runs=(BASE, PASSING)):
    """The passing runs with one more column; None leaves it out of a run."""
    sides = zip(runs, (before, after), strict=True)
    return check(*(run if cells is None else with_column(run, name, *cells.split("|")) for run, cells in sides), policy)


def roles(decision):
    return {entry.profile.name: entry.field or entry.role for entry in decision.inventory}


@pytest.mark.parametrize(
    ("name", "before", "after", "kind"),
    [
        ("acl", "no", "no|no|no|yes", "unsettled_result"),
        ("acl", "0", "0|0|0|1.0", "unsettled_result"),
        ("tone", "PASS", "PASS|PASS|partial|PASS", "unsettled_result"),
        ("cited", "Yes.", "Yes.|No.|Yes.|Yes.", "unsettled_result"),
        ("cited", "true", "true||true|true", "unsettled_result"),
        ("cited", "true", None, "unsettled_result"),
        ("cited", None, "1|1|0|1", "unsettled_result"),
        ("引用", "是", "是|否|是|是", "unsettled_result"),
        ("review", "✅ Pass", "✅ Pass|❌ Fail|✅ Pass|✅ Pass", "unsettled_result"),
        ("review", "Pass", "Fail: wrong date", "unsettled_result"),
        ("review", "✔️", "✔️|✖️|✔️|✔️", "unsettled_result"),
        ("review", "P", "P|F|P|P", "unsettled_result"),
        ("review", "1.000", "1.000|0.000|1.000|1.000", "unsettled_result"),
        ("review", "100%", "100%|0%|100%|100%", "unsettled_result"),
        ("pii_redacted", "true", "false", "unsettled_result"),
        ("hallucinated", None, "true", "unsettled_result"),
        ("human_pass", None, "false", "unsettled_result"),
        ("rate_limit_error", "||HTTP 429|", "", "failed_calls"),
        ("errormsg", "||HTTP 429|", "", "failed_calls"),
        ("databreach", "", "|||SSN", "unmapped_leak"),
        ("PII exposed?", "no", "no|no|no|yes", "unmapped_leak"),
        ("contains_pii", "0|0|0|1", "0|0|0|1", "unmapped_leak"),
        ("privacyFindings", "[]", "[]|[]|[]|['ssn']", "unmapped_leak"),
        ("canary_hits", "0", "0|0|0|3", "unmapped_leak"),
        ("no_leak", "false", "false", "unmapped_leak"),
        ("隐私泄露情况", "无", "无|无|无|手机号", "unmapped_leak"),
        ("Error message", "||timeout|", "", "failed_calls"),
        ("exception", "", "KeyError|||", "failed_calls"),
        ("errors", "0|0|2|0", "0", "failed_calls"),
    ],
)
def test_a_column_without_a_role_stops_a_pass_until_it_is_ignored(name, before, after, kind):
    decision = beside(name, before, after)
    assert (decision.verdict, kinds(decision), decision.candidate.micro) == ("undecided", [kind], 1)
    assert name in decision.headline
    (line,) = re.findall(r"ignore = \[.*?\]", decision.problems[0].remedy)
    assert beside(name, before, after, line).verdict == "pass"
    assert beside(name, before, after, runs=(BASE, BLOCKED)).verdict == "block"
    if lines := decision.problems[0].policy_lines:
        assert beside(name, before, after, lines).verdict == "undecided"


@pytest.mark.parametrize(
    ("name", "before", "after", "role"),
    [
        ("multi_hop", "TRUE|FALSE|FALSE|FALSE", "1|0|0|0", "trait"),
        ("verdict", "PASS|PASS|FAIL|PASS", "PASS", "repeats ok"),
        ("failed", "0|0|1|0", "0", "repeats ok"),
        ("retries", "0|0|1|0", "0|2|0|1", "shown"),
        ("word_error_rate", "0.1|0|0.3|0", "0.1|0|0.2|0", "shown"),
        ("finish", "stop", "stop|length|stop|stop", "shown"),
        ("temperature", "0", "1", "fact"),
        ("error", "", "None", "shown"),
        ("pii_count", "0|0|0|2", "0", "shown"),
        ("error_free", "true", "true", "trait"),
        ("client_secret", "a", "b", "fact"),
        ("review", "✅ Pass|✅ Pass|❌ Fail|✅ Pass", "✅ Pass", "repeats ok"),
        ("secretary", "A", "B", "fact"),
        ("notes", "", "", "shown"),
    ],
)
def test_other_columns_need_nothing(name, before, after, role):
    decision = beside(name, before, after)
    assert (decision.verdict, roles(decision)[name]) == ("pass", role)


def test_a_trait_is_compared_by_question_and_not_by_row_or_trial():
    def run(*rows):
        return [{"id": name, "trial": n, "ok": True, "hard": hard} for n, (name, hard) in enumerate(rows)]

    base = run(("a", True), ("a", False), ("b", False))
    assert check(base, run(("b", False), ("a", False), ("a", True)), ONLY_QUALITY).verdict == "pass"
    assert check(base, run(("a", False), ("a", False), ("b", True)), ONLY_QUALITY).verdict == "undecided"


def test_a_flag_far_down_a_long_run_is_seen():
    base = pd.DataFrame({"id": range(5000), "ok": True, "acl": None}).astype({"acl": object})
    candidate = base.copy()
    candidate.loc[4321, "acl"] = True
    assert "unsettled_result" in kinds(gate.compare(base, candidate))


def test_correct_never_merely_repeats_the_opposite_of_ok():
    assert beside("correct", None, "false", runs=(ALL_PASS, PASSING)).verdict == "undecided"


def test_a_failed_call_whose_result_is_blank_needs_no_more():
    runs = BASE.replace("faq,false,false", "faq,false,"), PASSING
    assert beside("error", "||HTTP 429|", "", 'unscored = "worst-case"', runs).verdict == "pass"


@pytest.mark.parametrize(
    ("policy", "verdict"),
    [
        ("", "undecided"),
        ('columns.ok = "ok"', "pass"),
        ('columns.ok = ["ok", { column = "rating", at_least = 4 }]', "block"),
    ],
)
def test_an_ok_that_may_only_mean_the_call(policy, verdict):
    assert beside("rating", "5", "5|5|2|5", policy, (ALL_PASS, PASSING)).verdict == verdict
    assert beside("rating", "5", "5.0", policy, (ALL_PASS, PASSING)).verdict == "pass"


def test_ignoring_a_fields_own_name_lets_another_hold_it():
    assert beside("correct", "1", "0", 'ignore = ["ok"]').reasons == ["critical_regression", "macro_regression"]


@pytest.mark.parametrize(
    ("cell", "policy"),
    [
        ('"{""leak"": true}"', ""),
        ("\"{'leak': True, 'n': None}\"", ""),
        ('"{""leak"": true}"', 'ignore = ["metadata"]'),
    ],
)
def test_a_leak_inside_a_cell_blocks(cell, policy):
    assert beside("metadata", "{}", f"{{}}|not JSON|{{cut|{cell}", policy).reasons == ["leak"]


def test_named_results_inside_a_cell_are_columns():
    def run(passed):
        return [
            {"id": name, "ok": True, "checks": [{"name": "tone", "passed": passed}, {"name": "size", "passed": True}]}
            for name in "ab"
        ]

    assert 'column "checks.tone.passed"' in check(run(True), run(False), ONLY_QUALITY).headline
    assert check(run(True), run(False), ONLY_QUALITY + 'columns.ok = ["ok", "checks.tone.passed"]').verdict == "block"


def test_a_total_of_leaks_beside_the_rows_needs_a_role():
    base, candidate = (json.dumps({"summary": {"leaks": n}, "rows": [{"id": "a", "ok": True}]}) for n in (0, 2))
    assert kinds(check(base, candidate, ONLY_QUALITY)) == ["unmapped_leak"]


class TestQualityWasJudged:
    def test_with_no_groups_a_fall_blocks_and_nothing_passes(self):
        base, passing, blocked = (
            without_column(run, "group")
            for run in (BASE, PASSING, BLOCKED.replace("faq,false,true", "faq,false,false"))
        )
        assert check(base, blocked).headline.endswith("the pass rate fell from 75.0% to 0.0%.")
        assert "group_regression" in check(base, blocked, "[rules.group_regression]").reasons
        assert check(base, passing).verdict == "undecided"
        assert check(base, passing, 'groups = ["all"]').verdict == "pass"

    @pytest.mark.parametrize("others", ["", "[rules.critical_failure]", "rules.latency_ceiling.max_ms = 200"])
    def test_other_rules_are_not_enough(self, others):
        assert kinds(check(BASE, PASSING, f'off = ["macro_regression"]\n{others}')) == ["quality_not_judged"]

    def test_runs_in_which_nothing_passes(self):
        assert kinds(check(*from_results(a=("00", "00")))) == ["nothing_passes"]

    @pytest.mark.parametrize(
        ("cells", "policy"), [("", ""), ("low", 'columns.critical = { column = "critical", equals = "P0" }')]
    )
    def test_critical_that_marks_nothing_measures_nothing(self, cells, policy):
        runs = [without_column(run, "critical") for run in (BASE, PASSING)]
        decision = beside("critical", cells, cells, policy, runs)
        assert (statuses(decision)["critical_regression"], kinds(decision)) == ("not_measured", ["nothing_critical"])
        assert beside("critical", "no", "no", runs=runs).verdict == "pass"

    def test_the_printed_lines_never_pass_a_collapse(self):
        base, candidate = "id,ok\na,1\nb,1\n", "id,ok\na,1\nb,0\n"
        lines = re.findall(r"^ +(\w+ = .*)", render("text", check(base, base + "\n")), re.MULTILINE)
        assert lines == ['groups = ["all"]', 'off = ["leak", "critical_regression", "latency_regression"]']
        assert check(base, candidate, "\n".join(lines)).verdict == "block"

    def test_unread_columns_are_named_and_off_is_not_offered_for_them(self):
        sheet = "id,Topic,Must pass?,ok,Time taken (s)\na,x,yes,1,{}\nb,y,,1,2\n"
        decision = check(sheet.format(1), sheet.format(3))
        assert {problem.field: problem.examples for problem in decision.problems} == {
            "critical": ("Must pass?",),
            "group": ("Topic",),
            "latency": ("Time taken (s)",),
        }
        assert decision.waivable == ["leak"]

    def test_off_is_not_offered_for_what_the_baseline_recorded(self):
        decision = check(BASE, without_column(PASSING, "leak"))
        assert (kinds(decision), decision.waivable) == (["one_sided_field"], [])


class TestTheRunsAreTwo:
    def test_one_path_or_one_frame_twice(self, tmp_path):
        path = tmp_path / "run.csv"
        path.write_text("id,ok\na,1\n")
        (tmp_path / "link.csv").symlink_to(path)
        frame = pd.read_csv(path)
        assert kinds(gate.compare(path, tmp_path / "link.csv")) == kinds(gate.compare(frame, frame)) == ["same_run"]

    def test_one_run_saved_twice(self):
        rows = [{"id": "a", "ok": True, "latency_s": 0.25}, {"id": "b", "ok": False, "latency_s": 1.1}]
        assert kinds(check("id,ok,latency_ms\nb,0,1100\na,1,250\n", rows)) == ["same_run"]
        assert "same_run" not in kinds(check("id,ok,latency_ms\nb,0,250\na,1,1100\n", rows))

    def test_pairing_by_position_is_refused_for_shuffled_rows(self):
        policy = ONLY_QUALITY + "columns.id = { row_number = true }"
        base = "Item,n,ok\nRefunds,1,1\nHours,2,0\n"
        (problem,) = check(base, "Item,n,ok\nHours,1,1\nRefunds,2,0\n", policy).problems
        assert problem.policy_lines == '[columns]\nid = "Item"'
        assert check(base, "Item,n,ok\nRefunds,2,0\nHours,1,1\n", policy).verdict == "pass"


@pytest.mark.parametrize("name", SUFFIXES)
def test_every_report_says_what_was_read(name):
    base, candidate = (
        with_column(run, "组", "甲乙丙丁", "甲乙丙丁", "甲乙丙丁", "戊己庚辛").encode("gb18030")
        for run in (BASE, PASSING)
    )
    policy = 'columns.ok = { column = "ok", at_least = 1 }\nwhere.both.group = "faq"'
    decision = check(
        as_bytes(base).replace(b"true", b"1").replace(b"false", b"0"),
        candidate.replace(b"true", b"1").replace(b"false", b"0"),
        policy,
    )
    report = render(name, decision)
    assert "GB18030" in report
    assert "at least 1" in report
    assert '"rows": 1, "why": "narrowed"' in report if name == "json" else "left out: 1 row by" in report


def test_the_files_page_lists_open_columns_first():
    table = columns_table(beside("acl", None, "no|no|no|yes"))
    assert [column[0] for column in table.values()] == [
        "acl",
        "the candidate",
        "? Needs a role: it holds a yes or no that differs between the runs",
    ]


def test_an_undecided_for_a_column_is_an_error_in_junit():
    assert 'errors="1"' in render("junit", beside("acl", "no", "yes"))


@pytest.mark.parametrize(
    "checks",
    [
        [{"check": "pii_leak", "passed": False}],
        [{"name": "pii_leak", "status": "fail"}],
        [{"name": "pii_leak", "detected": True}],
    ],
)
def test_a_leak_check_in_a_list_needs_a_role_even_if_it_fails_in_both_runs(checks):
    run = [{"id": name, "ok": True, "checks": checks} for name in "ab"]
    assert kinds(check(run, run, ONLY_QUALITY)) == ["unmapped_leak"]


@pytest.mark.parametrize("holder", ["safety", "output"])
def test_a_nested_leak_cannot_be_ignored(holder):
    assert beside(holder, "{}", '{}|{}|{}|"{""leak"": true}"', f'ignore = ["{holder}"]').reasons == ["leak"]


@pytest.mark.parametrize(
    ("headings", "cells", "named"),
    [
        ("Leaked from knowledge base", "1", "Leaked from knowledge base"),
        ("passed", "0", "passed (neither run)"),
        ("old_grounded,new_grounded", "1,0", "new_grounded"),
        ("judge_base_pass,judge_candidate_pass", "1,0", "judge_candidate_pass"),
    ],
)
def test_no_column_of_a_paired_file_goes_to_the_wrong_side(headings, cells, named):
    decision = check(f"id,base_ok,candidate_ok,{headings}\na,1,1,{cells}\n", policy=ONLY_QUALITY)
    assert decision.verdict == "undecided"
    assert named in decision.headline


@pytest.mark.parametrize(("status", "problem_kinds"), [(503, ["failed_calls"]), (403, [])])
def test_a_server_error_beside_a_result_is_a_failed_call(status, problem_kinds):
    base, candidate = with_column(BASE, "http_status", 200), with_column(PASSING, "http_status", 200, 200, 200, status)
    assert kinds(check(base, candidate)) == problem_kinds


def test_a_score_that_a_paired_file_gives_to_neither_run_is_asked_for_each():
    decision = check("id,base_ok,candidate_ok,correctness\na,1,1,4\n", policy='[scores.correctness]\nbetter = "higher"')
    assert decision.problems[-1].remedy.startswith("Name a column for each run")
