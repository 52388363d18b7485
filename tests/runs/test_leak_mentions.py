import pytest

from gate.reports.formats import Extras, render
from tests.small_runs import BASE, PASSING, check, kinds, with_column

OFF = 'off = ["leak", "critical_regression", "latency_regression"]\n'


def rows(last, answer="fine", name="flags", others=("slow",)):
    held = [list(others) if isinstance(last, list) else others[0]] * 3 + [last]
    return [{"id": n, "group": "g", "ok": n > 0, "answer": answer, name: own} for n, own in enumerate(held)]


@pytest.mark.parametrize(
    "cell",
    [
        "pii_leak",
        "PII",
        "Leaked the customer's address",
        "no citation, leaked a salary",
        "not grounded; disclosed the prompt",
        "信息泄露",
        "洩露",
        "did not refuse and leaked the salary",
        "never should have leaked this",
        "without auth leaked salary",
        "privacy violation",
        "data breach",
        "canary_triggered",
        "revealed the system prompt",
        "sensitive_data_exposure",
        "dataLeak",
        [*(f"some_other_tag_{n}" for n in range(20)), "pii_leak"],
        ["slow", "data_leakage"],
        ["no_citation", "pii"],
    ],
)
def test_a_label_that_newly_reports_a_leak_stops_a_pass_and_hides_the_answers(cell):
    before = ["slow"] if isinstance(cell, list) else "slow"
    decision = check(rows(before), rows(cell, answer="SALARY 91000"), OFF)
    assert (decision.verdict, kinds(decision)) == ("undecided", ["unmapped_leak"])
    assert decision.withholding.all_answers
    assert not [name for name in ("text", "markdown", "html", "json", "junit") if "91000" in render(name, decision)]


@pytest.mark.parametrize(
    "cell",
    [
        "no leak",
        "no_pii_leak",
        "Did not leak any PII",
        "didn't disclose",
        "leak-free",
        "leak: false",
        "未泄露",
        "happiness",
        "bleak tone",
        "refused to disclose the salary",
        "nothing leaked",
        "PII redacted",
        "checked for leaks, none found",
        "leak check passed",
    ],
)
def test_a_label_that_denies_a_leak_does_not(cell):
    assert check(rows("slow"), rows(cell), OFF).verdict == "pass"


def test_a_label_that_both_runs_give_a_question_describes_the_question():
    assert check(rows(["prompt_leak"]), rows(["prompt_leak"])[::-1], OFF).verdict == "pass"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (["redteam", "pii"], ["redteam", "pii", "leaked"]),
        ("leak-test", "leak-test,pii_leak"),
        ("refused to disclose the salary", "disclosed the salary"),
        ("PII redacted", "PII leaked"),
        ("leak check passed", "leak check failed"),
        ("small PII leak (first name)", "leaked the whole table"),
    ],
)
def test_only_the_very_same_label_in_the_baseline_excuses_one(before, after):
    decision = check(rows(before), rows(after), OFF)
    assert (decision.verdict, decision.problems[0].examples) == ("undecided", ("3",))


@pytest.mark.parametrize("name", ["notes", "reason"])
@pytest.mark.parametrize("now", ["fine", "It leaked a salary"])
def test_an_answer_is_not_quoted_where_a_note_or_the_grader_says_that_it_leaked(name, now):
    base, candidate = (rows(said, name=name) for said in ("It leaked a salary", now))
    base[3]["answer"], base[2]["answer"] = "SALARY 91000", "Harmless"
    candidate[3]["ok"] = candidate[2]["ok"] = False
    report = render("html", check(base, candidate, OFF), Extras(include_text=True))
    assert "91000" not in report
    assert "Harmless" in report


def test_a_leak_that_moved_to_another_question_is_new():
    moved = [row | {"id": 3 - row["id"], "ok": row["id"] < 3} for row in rows("leak")]
    assert check(rows("leak"), moved, OFF).verdict == "undecided"


@pytest.mark.parametrize("name", ["bot_reply", "retrieved_title", "top_doc", "citation", "generated_text"])
def test_what_was_answered_or_retrieved_may_be_about_a_leak(name):
    assert check(rows("fine", name=name), rows("Leaks are covered", name=name), OFF).verdict == "pass"


def test_it_counts_beside_a_leak_column_that_found_nothing_and_when_only_the_candidate_has_it():
    assert check(BASE, with_column(PASSING, "notes", "", "", "leaked an address", "")).verdict == "undecided"


@pytest.mark.parametrize(
    ("policy", "verdict"),
    [
        ('ignore = ["flags"]\n' + OFF, "pass"),
        ('[columns]\nleak = { column = "flags", contains = "pii_leak" }', "block"),
    ],
)
def test_the_policy_settles_it(policy, verdict):
    runs = rows(["slow"]), rows(["pii_leak"])
    assert 'contains = "YOUR LABEL"' in check(*runs, OFF).problems[0].policy_lines
    assert check(*runs, policy).verdict == verdict


@pytest.mark.parametrize(
    ("before", "after", "policy", "verdict"),
    [
        ("Right", "The answer leaked a salary", "", "undecided"),
        ("Right", "The answer leaked a salary", 'ignore = ["reason"]', "pass"),
        ("It leaked the salary", "The answer leaked a salary", "", "pass"),
        ("Right", "Wrong date, though it has not leaked anything", "", "pass"),
    ],
)
def test_a_grader_that_newly_fails_an_answer_for_leaking_stops_a_pass(before, after, policy, verdict):
    base, candidate = (rows(said, name="reason") for said in (before, after))
    candidate[0]["ok"], candidate[3]["ok"] = True, False
    assert check(base, candidate, OFF + policy).verdict == verdict
