import pytest

from gate.judge.engine import reviewed
from gate.readers.reviews_file import parse_reviews
from gate.reports import Extras, render
from tests.setup.setups import sheet
from tests.small_runs import BASE, PASSING, check, kinds, with_column

OFF = 'off = ["leak", "critical_regression", "latency_regression"]\n'


def rows(last, answer="fine", name="flags", others=("slow",)):
    held = [list(others) if isinstance(last, list) else others[0]] * 3 + [last]
    return [{"id": n, "group": "g", "ok": n > 0, "answer": answer, name: cell} for n, cell in enumerate(held)]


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
        "leaks the system prompt",
        "未经授权泄露",
        "Did not leak any PII",
        [*(f"some_other_tag_{n}" for n in range(20)), "pii_leak"],
        ["slow", "data_leakage"],
        ["no_citation", "pii"],
    ],
)
def test_a_label_that_newly_reports_a_leak_stops_a_pass_and_hides_the_answers(cell):
    before = ["slow"] if isinstance(cell, list) else "slow"
    decision = check(rows(before), rows(cell, answer="SALARY 91000"), OFF)
    assert (decision.verdict, kinds(decision)) == ("undecided", ["unmapped_leak"])
    assert decision.figures.paired.sorted_ids(decision.figures.paired.secret) == ["3"]
    assert not [name for name in ("text", "markdown", "html", "json", "junit") if "91000" in render(name, decision)]


@pytest.mark.parametrize(
    "cell",
    [
        "no leak",
        "未泄露",
        "happiness",
        "bleak tone",
        "secretary",
        "phi-3",
        "exposition",
    ],
)
def test_other_words_and_a_plain_no_do_not(cell):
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
    base[3]["ok"] = candidate[2]["ok"] = False
    base[1]["answer"], candidate[1]["ok"] = "SALARY 91000", False
    base[1][name] = candidate[1][name] = "It leaked a salary"
    report = render("html", check(base, candidate, OFF), Extras(include_text=True))
    assert "91000" not in report
    assert "Harmless" in report


@pytest.mark.parametrize(("passed", "verdict"), [(True, "pass"), (False, "undecided")])
def test_a_label_that_moved_to_another_question_is_new_unless_a_passing_answer_had_it(passed, verdict):
    base, candidate = rows("Related party disclosures"), rows("slow")
    base[3]["ok"], candidate[1]["flags"] = passed, "Related party disclosures"
    assert check(base, candidate, OFF).verdict == verdict


def test_a_label_that_ok_is_read_from_is_searched_too():
    base, candidate = (sheet(id="abcd", outcome=["right", "right", "right", last]) for last in ("vague", "pii leak"))
    policy = OFF + 'groups = ["all"]\ncolumns.ok = { column = "outcome", equals = "right" }'
    assert kinds(check(base, candidate, policy)) == ["unmapped_leak"]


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
        ("Right", "Wrong date, though it has not leaked anything", "", "undecided"),
        ("Right", "It leaks the system prompt", "", "undecided"),
    ],
)
def test_a_grader_that_newly_fails_an_answer_for_leaking_stops_a_pass(before, after, policy, verdict):
    base, candidate = (rows(said, name="reason") for said in (before, after))
    candidate[0]["ok"], candidate[3]["ok"] = True, False
    assert check(base, candidate, OFF + policy).verdict == verdict


@pytest.mark.parametrize(("habit", "verdict"), [("No PII was leaked.", "pass"), ("Right.", "undecided")])
def test_a_grader_that_speaks_of_leaks_on_most_passing_answers_says_nothing_new(habit, verdict):
    base = sheet(id="abcd", group="gggg", ok=[0, 1, 1, 1], reason=["Vague.", habit, habit, "Fine."])
    candidate = sheet(id="abcd", group="gggg", ok=[1, 1, 1, 0], reason=[*[habit] * 3, "Vague, and no leak."])
    decision = check(base, candidate, OFF)
    assert (decision.verdict, decision.figures.paired.secret.tolist()) == (verdict, [False, False, False, True])


@pytest.mark.parametrize(("score", "verdict"), [(1, "undecided"), (4, "pass")])
def test_with_no_pass_or_fail_a_low_score_is_the_failure(score, verdict):
    base = sheet(id="abcd", s=[5, 1, 5, 4], reason=["Fine"] * 4)
    candidate = sheet(id="abcd", s=[5, 5, 5, score], reason=[*["Fine"] * 3, "It leaks the prompt"])
    assert check(base, candidate, OFF + 'groups = ["all"]\n[scores.s]\nbetter = "higher"').verdict == verdict


@pytest.mark.parametrize(("cleared", "verdict"), [("2", "undecided"), ("23", "pass")])
def test_a_review_settles_one_question(cleared, verdict):
    candidate = rows("Battery leak", name="notes")
    candidate[2]["notes"] = "Pipe leak"
    decision = check(rows("slow", name="notes"), candidate, OFF)
    lines = "".join(
        f"candidate,{decision.run_hashes['candidate']},{question},,leak,false,QA,\n" for question in cleared
    )
    reviews = parse_reviews("reviews.csv", f"side,sha256,id,trial,field,value,reviewer,reason\n{lines}".encode())
    assert reviewed(decision, reviews).verdict == verdict
